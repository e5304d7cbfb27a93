// The twin of the library's similarity, for a saved page. A test holds it to the library.

import { planar } from "../field/planar.js";

/** @import { Term } from "./phrases.js" */
/** @import { Field } from "./types.js" */

/**
 * Every word's parameters, one word after another.
 * @typedef {object} Parameters
 * @property {Float32Array} layers
 * @property {Float32Array} locations
 * @property {Float32Array} weights
 * @property {ArrayLike<number>} reference the words that every field is measured against
 * @property {Float32Array} moments each word's centre and scale over the reference words
 */

/** @param {number[]} numbers */
const mean = (numbers) => numbers.reduce((sum, number) => sum + number, 0) / numbers.length;

/**
 * The places of the `count` highest scores, best first; a tie goes to the earlier place.
 * @param {ArrayLike<number>} scores @param {number} count
 */
export const best = (scores, count) =>
  [...Array(scores.length).keys()].sort((a, b) => scores[b] - scores[a]).slice(0, count);

export class Fields {
  #table;

  /** @param {Parameters} table */
  constructor(table) {
    this.#table = table;
    this.size = table.moments.length / 2;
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
      layers: terms.flatMap(([id]) => own(layers, id)),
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
   * The two-way integral of a sum with a word.
   * @param {Term[]} terms @param {number} word
   */
  #integral(terms, word) {
    return terms.reduce(
      (sum, [id, factor]) => sum + factor * (this.#over(id, word) + this.#over(word, id)),
      0,
    );
  }

  /** @param {Term[]} terms */
  #moments(terms) {
    const profile = Array.from(this.#table.reference, (word) => this.#integral(terms, word));
    const centre = mean(profile);
    return [centre, Math.max(1e-12, Math.sqrt(mean(profile.map((raw) => (raw - centre) ** 2))))];
  }

  /** @param {Term[]} a @param {Term[]} b */
  similarity(a, b) {
    const raw = b.reduce((sum, [word, factor]) => sum + factor * this.#integral(a, word), 0);
    return calibrated(raw, this.#moments(a), this.#moments(b));
  }

  /**
   * The similarity of a sum to every word.
   * @param {Term[]} terms
   */
  scores(terms) {
    const own = this.#moments(terms);
    return Float64Array.from({ length: this.size }, (_, word) =>
      calibrated(this.#integral(terms, word), own, this.#table.moments.subarray(2 * word)),
    );
  }
}

/**
 * The mean of the integral's standard scores on the two sides.
 * @param {number} raw @param {ArrayLike<number>} a @param {ArrayLike<number>} b
 */
const calibrated = (raw, a, b) => ((raw - a[0]) / a[1] + (raw - b[0]) / b[1]) / 2;
