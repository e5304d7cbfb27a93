// The twin of the library's field formula, in two dimensions. A test holds it to the library.

/** @import { Field } from "../data/types.js" */

const LAYER = 5;
const SATURATED = 19; // from here tanh is 1 in double precision

/**
 * f(s) = -tr(J(s)) / 2, where J is the Jacobian of the layers x -> x + tanh(v.x + b) u.
 * @param {ArrayLike<number>} layers
 * @param {number} start @param {number} stop the part of `layers` that is one word's
 * @param {number} x @param {number} y
 */
export function planar(layers, start, stop, x, y) {
  let j00 = 1;
  let j01 = 0;
  let j10 = 0;
  let j11 = 1;
  for (let at = start; at < stop; at += LAYER) {
    const v0 = layers[at];
    const v1 = layers[at + 1];
    const u0 = layers[at + 2];
    const u1 = layers[at + 3];
    const z = v0 * x + v1 * y + layers[at + 4];
    const t = Math.abs(z) > SATURATED ? Math.sign(z) : 1 - 2 / (1 + Math.exp(2 * z));
    // J <- (I + (1 - t^2) u v') J
    const r0 = (1 - t * t) * (v0 * j00 + v1 * j10);
    const r1 = (1 - t * t) * (v0 * j01 + v1 * j11);
    j00 += u0 * r0;
    j01 += u0 * r1;
    j10 += u1 * r0;
    j11 += u1 * r1;
    x += t * u0;
    y += t * u1;
  }
  return -(j00 + j11) / 2;
}

/** @param {Field} field @param {number} x @param {number} y */
export function valueAt({ layers, coefficients }, x, y) {
  const length = layers.length / coefficients.length;
  let sum = 0;
  for (let term = 0; term < coefficients.length; term++) {
    sum += coefficients[term] * planar(layers, term * length, (term + 1) * length, x, y);
  }
  return sum;
}

/**
 * A field's value far from all its peaks, where the Jacobian is the identity.
 * @param {Field} field
 */
export const flat = ({ coefficients }) => -Array.from(coefficients).reduce((a, b) => a + b);

/**
 * A field's height above the flat, on `size` by `size` points from one corner to another.
 * @param {Field} field @param {number[]} low @param {number[]} high @param {number} size
 */
export function sample(field, low, high, size) {
  const values = new Float32Array(size * size);
  const [dx, dy] = [0, 1].map((axis) => (high[axis] - low[axis]) / (size - 1));
  const floor = flat(field);
  for (let i = 0; i < values.length; i++) {
    values[i] =
      valueAt(field, low[0] + dx * (i % size), low[1] + dy * Math.floor(i / size)) - floor;
  }
  return values;
}
