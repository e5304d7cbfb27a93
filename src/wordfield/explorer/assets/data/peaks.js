// The twin of the library's search for peaks: climb the field from the locations of its nearest
// words, and see where they gather. A test holds it to the library.

import { flat, valueAt } from "../field/planar.js";
import { best } from "./fields.js";

/** @import { Point } from "../draw/pen.js" */
/** @import { Fields } from "./fields.js" */
/** @import { Field, Plane } from "./types.js" */

/** @typedef {{word: number, place: Point, response: number}} Climber */

const COMMON_WORDS = 8000;
const NAMES = 6;
const RELATIVES = 80;
const LEAST_SHARE = 0.08;
const STRIDES = [2, 2, 1, 1, 1, 1, 0.5, 0.5, 0.25];
const MOVES = [0, 1, -1].flatMap((dx) => [0, 1, -1].map((dy) => [dx, dy]));

/** @param {Climber[]} climbers */
const total = (climbers) => climbers.reduce((sum, { response }) => sum + response, 0);

/**
 * @template T
 * @param {T[]} items @param {(item: T) => number} score
 */
const highest = (items, score) => items[best(items.map(score), 1)[0]];

/**
 * @param {Fields} fields @param {Field} field
 * @param {Float64Array} scores the field's similarity to every word
 * @param {Plane["frame"]} frame
 */
export function findPeaks(fields, field, scores, frame) {
  const width = frame[1][0] - frame[0][0];
  /** @param {Point} place */
  const height = (place) => valueAt(field, ...place);
  const all = climbers(fields, field, scores).map((one) => ({
    ...one,
    place: climb(height, one.place, frame),
  }));
  const peaks = [];
  for (let left = all; left.length; ) {
    const crowds = left.map(({ place: [x, y] }) =>
      left.filter(({ place }) => Math.hypot(place[0] - x, place[1] - y) < width / 12),
    );
    const crowd = highest(crowds, total);
    if (total(crowd) < LEAST_SHARE * total(all)) break;
    const location = highest(
      crowd.map(({ place }) => place),
      height,
    );
    peaks.push({ location, height: height(location), words: names(crowd) });
    left = left.filter((one) => !crowd.includes(one));
  }
  return peaks;
}

/**
 * The locations of the nearest words that respond most.
 * @param {Fields} fields @param {Field} field @param {Float64Array} scores @returns {Climber[]}
 */
function climbers(fields, field, scores) {
  const common = scores.subarray(0, COMMON_WORDS);
  const relatives = best(common, Math.min(RELATIVES, Math.max(common.length >> 1, 1)));
  const floor = flat(field);
  const all = relatives.flatMap((word) => {
    const { locations, weights } = fields.sum([[word, 1]]);
    return Array.from(weights, (weight, k) => {
      const place = /** @type {Point} */ ([locations[2 * k], locations[2 * k + 1]]);
      return { word, place, response: weight * Math.max(valueAt(field, ...place) - floor, 0) };
    });
  });
  const strongest = all.sort((a, b) => b.response - a.response).slice(0, 3 * relatives.length);
  return strongest.filter(({ response }) => response > 0);
}

/** @param {(place: Point) => number} height @param {Point} start @param {Plane["frame"]} frame */
function climb(height, start, [low, high]) {
  let [x, y] = start;
  for (const stride of STRIDES) {
    const size = (stride * (high[0] - low[0])) / 80;
    const tried = MOVES.map(([dx, dy]) => /** @type {Point} */ ([x + size * dx, y + size * dy]));
    [x, y] = highest(tried, height);
  }
  return /** @type {Point} */ (
    [x, y].map((value, i) => Math.min(high[i], Math.max(low[i], value)))
  );
}

/**
 * The words that belong most, with a mild liking for the familiar.
 * @param {Climber[]} crowd
 */
function names(crowd) {
  const words = [...new Set(crowd.map(({ word }) => word))];
  const scores = words.map(
    (id) => total(crowd.filter(({ word }) => word === id)) / (id + 300) ** 0.25,
  );
  return best(scores, NAMES).map((i) => words[i]);
}
