// The twin of the library's search for peaks: the summits of a field, each named by the nearest
// words that live there. A test holds it to the library.

import { flat, planar, valueAt } from "../field/planar.js";
import { best } from "./fields.js";

/** @import { Point } from "../draw/pen.js" */
/** @import { Fields } from "./fields.js" */
/** @import { Field, Named, Peak, Plane } from "./types.js" */

const COMMON_WORDS = 8000;
const NAMES = 6;
const MOST_PEAKS = 8;
const SIDE = 100;
const LEAST_HEIGHT = 0.06;
const REACH = 1 / 28;
const STRIDES = [1, 1, 0.5, 0.5, 0.5, 0.25, 0.25, 0.125, 0.125];

/**
 * @param {Fields} fields @param {string[]} words @param {Field} field
 * @param {(Named | null)[]} senses the sense that each term is, if it is one
 * @param {Float64Array} scores the field's similarity to every word
 * @param {Plane["frame"]} frame
 */
export function findPeaks(fields, words, field, senses, scores, frame) {
  const reach = REACH * (frame[1][0] - frame[0][0]);
  /** @param {Point} place */
  const height = (place) => valueAt(field, ...place);
  const length = field.layers.length / senses.length;
  /** @param {number} term @returns {(place: Point) => number} */
  const rise = (term) => (place) =>
    field.coefficients[term] *
    (planar(field.layers, term * length, (term + 1) * length, ...place) + 1);
  const starts = [
    ...senses.flatMap((sense, term) =>
      sense && field.coefficients[term] > 0 ? summits(rise(term), frame).slice(0, 1) : [],
    ),
    ...(senses.every(Boolean) && field.coefficients[0] > 0 ? [] : summits(height, frame)),
  ];
  const tops = starts.map((start) => climb(height, start, frame));
  const heights = tops.map((top) => height(top) - flat(field));
  const liking = scores
    .subarray(0, Math.min(words.length, COMMON_WORDS))
    .map((score) => Math.max(score, 0.02) ** 2);
  // Neither a word nor its forms name its own peaks.
  const own = words.slice(0, COMMON_WORDS).filter((_, id) => scores[id] > 0.999);
  /** @type {Peak[]} */
  const found = [];
  for (const at of best(heights, heights.length)) {
    const [x, y] = tops[at];
    const sense =
      senses[
        best(
          senses.map((_, term) => rise(term)(tops[at])),
          1,
        )[0]
      ];
    const rivals = found.filter((peak) => peak.sense === (sense?.key ?? null));
    const low = heights[at] <= LEAST_HEIGHT * Math.max(...heights);
    if (found.length && (low || (!sense && rivals.length === MOST_PEAKS))) continue;
    if (rivals.some(({ location }) => Math.hypot(location[0] - x, location[1] - y) <= 2 * reach))
      continue;
    const peak = { location: tops[at], height: height(tops[at]), sense: sense?.key ?? null };
    if (sense) {
      found.push({ ...peak, label: sense.label, words: [] });
      continue;
    }
    const belonging = liking.map(
      (liked, id) =>
        (liked * fields.weightNear(id, x, y, reach) * Math.max(fields.value(id, x, y) + 1, 0.01)) /
        Math.sqrt(id + 300),
    );
    const likely = best(belonging, 4 * NAMES).map((id) => words[id]);
    const names = distinct(likely, own);
    found.push({ ...peak, label: "", words: names.slice(0, NAMES) });
  }
  return found;
}

/**
 * The highest of the grid's points that no neighbour tops.
 * @param {(place: Point) => number} height @param {Plane["frame"]} frame
 */
function summits(height, [low, high]) {
  const grid = Array.from({ length: SIDE * SIDE }, (_, i) => {
    const steps = [Math.floor(i / SIDE), i % SIDE];
    return /** @type {Point} */ (
      steps.map((n, axis) => low[axis] + (n * (high[axis] - low[axis])) / (SIDE - 1))
    );
  });
  const values = grid.map(height);
  const places = [...values.keys()].filter((i) => {
    const around = [i - SIDE, i + SIDE, i % SIDE ? i - 1 : i, (i + 1) % SIDE ? i + 1 : i];
    return around.every((j) => values[i] >= (values[j] ?? values[i]));
  });
  const heights = places.map((i) => values[i]);
  return best(heights, 8 * MOST_PEAKS).map((i) => grid[places[i]]);
}

/** @param {(place: Point) => number} height @param {Point} start @param {Plane["frame"]} frame */
function climb(height, start, [low, high]) {
  let [x, y] = start;
  for (const stride of STRIDES) {
    const size = (stride * (high[0] - low[0])) / SIDE;
    /** @type {Point[]} */
    const tried = [
      [x, y],
      [x + size, y],
      [x, y + size],
      [x - size, y],
      [x, y - size],
    ];
    const heights = tried.map(height);
    [x, y] = tried[heights.indexOf(Math.max(...heights))];
  }
  return /** @type {Point} */ (
    [x, y].map((value, i) => Math.min(high[i], Math.max(low[i], value)))
  );
}

/**
 * Without the words that are a form of an earlier one, or of one of `own`.
 * @param {string[]} words @param {string[]} own
 */
function distinct(words, own) {
  /** @param {string} a @param {string} b */
  const begins = (a, b) => a === b || ([...b].length > 3 && a.startsWith(b));
  const kept = [...own];
  for (const word of words) {
    if (!kept.some((name) => begins(word, name) || begins(name, word))) kept.push(word);
  }
  return kept.slice(own.length);
}
