// The map's axes: ticks, and the next words that drive each end.

import { textWidth } from "../draw/pen.js";
import { smallType, ticks } from "../draw/scales.js";

/** @import { Extent, Projection } from "../draw/camera.js" */
/** @import { Pen, Point } from "../draw/pen.js" */
/** @import { Theme } from "../page/theme.js" */

/**
 * @param {Pen} pen @param {Projection} projection @param {Theme} theme
 * @param {Extent} extent @param {string[][][]} drivers
 */
export function paintAxes(pen, projection, theme, extent, drivers) {
  const { left, top, right, bottom } = projection.box;
  const low = extent.fromUnit(projection.toUnit([left, bottom]));
  const high = extent.fromUnit(projection.toUnit([right, top]));
  const [width, height] = [right - left, bottom - top];
  /** @type {Axis[]} */
  const axes = [
    { length: width, upwards: false, at: (along, out) => [left + along, bottom + out] },
    { length: height, upwards: true, at: (along, out) => [left - out, bottom - along] },
  ];
  for (const [i, axis] of axes.entries()) {
    paintTicks(pen, axis, theme, low[i], high[i]);
    paintTitle(pen, axis, theme, `component ${i + 2}`, drivers[i]);
  }
}

/**
 * @typedef {object} Axis
 * @property {number} length
 * @property {boolean} upwards
 * @property {(along: number, out: number) => Point} at
 */

/** @param {Pen} pen @param {Axis} axis @param {Theme} theme @param {number} low @param {number} high */
function paintTicks(pen, { length, upwards, at }, theme, low, high) {
  const type = { ...smallType(theme), size: 0.7 * theme.em, upwards };
  const lines = [[at(0, 0), at(length, 0)]];
  for (const { value, text } of ticks(low, high, length / (5 * theme.em))) {
    const along = (length * (value - low)) / (high - low);
    lines.push([at(along, 0), at(along, 4)]);
    const fits = along + textWidth(text, type) / 2 < length;
    if (fits) pen.text(text, at(along, 0.9 * theme.em), { ...type, align: "center" });
  }
  pen.path(lines, { stroke: theme.muted, width: 0.6 });
}

/** @param {Pen} pen @param {Axis} axis @param {Theme} theme @param {string} name @param {string[][]} ends */
function paintTitle(pen, { length, upwards, at }, theme, name, ends) {
  const plain = { ...smallType(theme), upwards };
  const italic = { ...plain, family: theme.serif, size: 0.9 * theme.em, italic: true };
  const out = 2.1 * theme.em;
  const named = length > 34 * theme.em;
  if (named) pen.text(name, at(length / 2, out), { ...plain, align: "center" });
  const room = (length - (named ? textWidth(name, plain) : 0)) / 2 - 0.6 * theme.em;
  for (const [end, words] of ends.entries()) {
    const [before, after] = end ? ["followed by", "→"] : ["← followed by", ""];
    const lead = textWidth(before, plain) + 0.3 * theme.em;
    const tail = after ? textWidth(after, plain) + 0.3 * theme.em : 0;
    const lists = words.map((_, i) => words.slice(0, i + 1).join(", "));
    const list = lists.findLast((text) => lead + textWidth(text, italic) + tail <= room);
    if (!list) continue;
    const start = end ? length - lead - textWidth(list, italic) - tail : 0;
    pen.text(before, at(start, out), plain);
    pen.text(list, at(start + lead, out), { ...italic, colour: theme.ink });
    if (after) pen.text(after, at(length, out), { ...plain, align: "right" });
  }
}
