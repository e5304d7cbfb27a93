// Ticks and legends.

import { decimal } from "../page/dom.js";
import { d3 } from "./d3.js";
import { textWidth, wrapped } from "./pen.js";

/** @import { Theme } from "../page/theme.js" */
/** @import { Pen, Point, Type } from "./pen.js" */

/**
 * The type of ticks, legends and axis titles.
 * @param {Theme} theme @returns {Type}
 */
export const smallType = ({ sans, em, muted }) => ({ family: sans, size: 0.8 * em, colour: muted });

/**
 * The type of the corpus's own words.
 * @param {Theme} theme @param {Partial<Type>} [changes] @returns {Type}
 */
export const wordType = ({ serif, em, ink, paper }, changes) => ({
  family: serif,
  size: 0.9 * em,
  colour: ink,
  halo: paper,
  ...changes,
});

/**
 * Round values from `low` to `high`, at most about `count` of them.
 * @param {number} low @param {number} high @param {number} count
 */
export function ticks(low, high, count) {
  if (!(high > low)) return [];
  const fewer = count / 1.4; // d3 takes the nearest round step, which may be the smaller one
  const [step, values] = [d3.tickStep(low, high, fewer), d3.ticks(low, high, fewer)];
  const digits = Math.min(20, Math.max(0, -Math.floor(Math.log10(step) + 1e-9)));
  return values.map((value) => ({ value, text: decimal(value, value ? digits : 0) }));
}

/** @typedef {{text: string, mark: (pen: Pen, at: Point) => void}} LegendEntry */

const [MARK_EMS, GAP_EMS, ROW_EMS] = [1.1, 1.2, 1.4];

/**
 * Lay a legend out in rows no wider than `width`.
 * @param {LegendEntry[]} entries @param {number} width @param {Theme} theme
 */
export function legend(entries, width, theme) {
  const { em } = theme;
  const type = { ...smallType(theme), colour: theme.ink };
  let [x, row] = [0, 0];
  const placed = entries.map(({ text, mark }) => {
    const lines = wrapped(text, type, Math.max(4 * em, width - MARK_EMS * em));
    const length = lines.length > 1 ? width : MARK_EMS * em + textWidth(lines[0], type);
    if (x > 0 && x + length > width) [x, row] = [0, row + 1];
    const place = { lines, mark, x, y: (row + 0.5) * ROW_EMS * em };
    [x, row] = [x + length + GAP_EMS * em, row + lines.length - 1];
    return place;
  });
  return {
    ems: (row + 1) * ROW_EMS,
    /** @param {Pen} pen @param {Point} corner */
    paint(pen, [left, top]) {
      for (const { lines, mark, x, y } of placed) {
        mark(pen, [left + x + 0.4 * em, top + y]);
        for (const [i, line] of lines.entries())
          pen.text(line, [left + x + MARK_EMS * em, top + y + i * ROW_EMS * em], type);
      }
    },
  };
}
