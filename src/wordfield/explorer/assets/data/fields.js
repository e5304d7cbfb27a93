// The twin of the library's similarity, for a saved page. A test holds it to the library.

import { planar } from "../field/planar.js";
import { remember } from "./memory.js";

/** @import { Term } from "./phrases.js" */
/** @import { Field } from "./types.js" */

/**
 * Every word's parameters, one word after another.
 * @typedef {object} Parameters
 * @property {Float32Array} layers
 * @property {Float32Array} locations
 * @property {Float32Array} weights
 * @property {Float32Array} levels what each word adds to any integral that it is part of
 * @property {number} unit the integral that stands for an overlap of one
 */

const [COMMON, SHORTEST] = [0.2, 0.02];

/**
 * The places of the `count` highest scores, best first; a tie goes to the earlier place.
 * @param {ArrayLike<number>} scores @param {number} count
 */
export function best(scores, count) {
  const least = Float64Array.from(scores).sort().at(-count) ?? -Infinity;
  const contenders = [...Array(scores.length).keys()].filter((i) => scores[i] >= least);
  return contenders.sort((a, b) => scores[b] - scores[a]).slice(0, count);
}

export class Fields {
  #table;
  /** Recent words' overlaps with every word, so that typing on costs one word's work. */
  #rows = new Map();

  /** @param {Parameters} table @param {number} ranked how many of its rows `scores` scores */
  constructor(table, ranked) {
    this.ranked = ranked;
    this.#table = table;
    this.size = table.levels.length;
  }

  /**
   * A weighted sum of words as one field.
   * @param {Term[]} terms @returns {Field}
   */
  sum(terms) {
    const { layers, locations, weights } = this.#table;
    /** @param {Float32Array} all @param {number} id */
    const own = (all, id) => [
      ...all.subarray((id * all.length) / this.size, ((id + 1) * all.length) / this.size),
    ];
    return {
      coefficients: terms.map(([, factor]) => factor),
      layers: Float32Array.from(terms.flatMap(([id]) => own(layers, id))),
      locations: terms.flatMap(([id]) => own(locations, id)),
      weights: terms.flatMap(([id, factor]) => own(weights, id).map((weight) => factor * weight)),
    };
  }

  /**
   * One word's field at a point.
   * @param {number} id @param {number} x @param {number} y
   */
  value(id, x, y) {
    const length = this.#table.layers.length / this.size;
    return planar(this.#table.layers, id * length, (id + 1) * length, x, y);
  }

  /**
   * The integral of one word's field over another's locations.
   * @param {number} a @param {number} b
   */
  #over(a, b) {
    const { locations, weights } = this.#table;
    const count = weights.length / this.size;
    let sum = 0;
    for (let k = b * count; k < (b + 1) * count; k++) {
      if (weights[k]) sum += weights[k] * this.value(a, locations[2 * k], locations[2 * k + 1]);
    }
    return sum;
  }

  /**
   * A word's weight near a point. A location `reach` away counts a quarter.
   * @param {number} id @param {number} x @param {number} y @param {number} reach
   */
  weightNear(id, x, y, reach) {
    const { locations, weights } = this.#table;
    const count = weights.length / this.size;
    let sum = 0;
    for (let k = id * count; k < (id + 1) * count; k++) {
      const gap = ((locations[2 * k] - x) ** 2 + (locations[2 * k + 1] - y) ** 2) / reach ** 2;
      sum += weights[k] / (1 + gap) ** 2;
    }
    return sum;
  }

  /**
   * The weighted total of the overlaps of a sum's words with one word.
   * @param {Term[]} terms @param {number} word
   */
  #overlap(terms, word) {
    const { levels, unit } = this.#table;
    let total = 0;
    for (const [id, factor] of terms) {
      const raw = this.#over(id, word) + this.#over(word, id);
      total += factor * (COMMON + (id === word ? 1 : (raw - levels[id] - levels[word]) / unit));
    }
    return total;
  }

  /** @param {Term[]} a @param {Term[]} b */
  #total(a, b) {
    return b.reduce((sum, [word, factor]) => sum + factor * this.#overlap(a, word), 0);
  }

  /** @param {Term[]} terms */
  #length(terms) {
    const squares = merged(terms).reduce((sum, [, factor]) => sum + factor ** 2, 0);
    if (!squares) throw new Error("The terms cancel out, so there is nothing to compare with.");
    return Math.sqrt(Math.max(this.#total(terms, terms), SHORTEST * squares));
  }

  /** @param {Term[]} a @param {Term[]} b */
  similarity(a, b) {
    return calibrated(this.#total(a, b), this.#length(a) * this.#length(b));
  }

  /**
   * The similarity of a sum to every word.
   * @param {Term[]} terms
   */
  scores(terms) {
    const lengths = this.#length(terms) * Math.sqrt(1 + COMMON);
    const totals = new Float64Array(this.ranked);
    for (const [id, factor] of merged(terms)) {
      const row = this.#row(id);
      for (let word = 0; word < this.ranked; word++) totals[word] += factor * row[word];
    }
    return totals.map((total) => calibrated(total, lengths));
  }

  /** @param {number} id @returns {Float64Array} */
  #row(id) {
    const work = () =>
      new Float64Array(this.ranked).map((_, word) => this.#overlap([[id, 1]], word));
    return remember(this.#rows, id, this.#rows.get(id) ?? work());
  }
}

/**
 * Each word once, with its factors added.
 * @param {Term[]} terms @returns {Term[]}
 */
function merged(terms) {
  const factors = new Map();
  for (const [id, factor] of terms) factors.set(id, (factors.get(id) ?? 0) + factor);
  return [...factors];
}

/** @param {number} total @param {number} lengths */
const calibrated = (total, lengths) => ((1 + COMMON) * total) / lengths - COMMON;
