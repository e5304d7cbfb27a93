/** @typedef {[number, number, number]} Rgb */

/** @param {string} hex as in "#0072b2" */
export function toRgb(hex) {
  return /** @type {Rgb} */ ([1, 3, 5].map((at) => Number.parseInt(hex.slice(at, at + 2), 16)));
}

/** @param {Iterable<number>} rgb */
export function toHex(rgb) {
  return `#${Array.from(rgb, (part) => Math.round(part).toString(16).padStart(2, "0")).join("")}`;
}

/**
 * The colour a share `t` of the way from one colour to another.
 * @param {string} from @param {string} to @param {number} t
 */
export function mix(from, to, t) {
  const end = toRgb(to);
  return toHex(toRgb(from).map((part, i) => part + t * (end[i] - part)));
}

/**
 * A hue, lightened where it must show on dark paper.
 * @param {string} hue @param {{lift: number}} theme
 */
export const lifted = (hue, theme) => mix(hue, "#ffffff", theme.lift);

/**
 * The colour at `t`, from 0 to 1, along evenly spaced stops.
 * @param {string[]} stops @param {number} t
 */
export function along(stops, t) {
  const position = t * (stops.length - 1);
  const below = Math.min(Math.floor(position), stops.length - 2);
  return mix(stops[below], stops[below + 1], position - below);
}
