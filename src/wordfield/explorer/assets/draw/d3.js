// What the page takes from d3. Its release files, in vendor/, add themselves to one global.

import "../vendor/d3-array.min.js";
import "../vendor/d3-contour.min.js";

/** @import { Point } from "./pen.js" */

/**
 * @typedef {object} D3
 * @property {(low: number, high: number, count: number) => number[]} ticks
 * @property {(low: number, high: number, count: number) => number} tickStep
 * @property {() => {size: (size: Point) => Contours}} contours
 */
/** @typedef {{contour: (values: Float32Array, level: number) => {coordinates: Point[][][]}}} Contours */

/** @type {D3} */
export const d3 = Reflect.get(globalThis, "d3");
