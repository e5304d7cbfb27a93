// The one scale of colours and sizes that both fields are drawn on, and its key.

import { along } from "../draw/colour.js";
import { outline } from "../draw/pen.js";
import { legend, smallType, ticks } from "../draw/scales.js";
import { sample } from "./planar.js";

/** @import { FieldCard, Plane } from "../data/types.js" */
/** @import { Projection } from "../draw/camera.js" */
/** @import { Pen, Point } from "../draw/pen.js" */
/** @import { Figure } from "../draw/plot.js" */
/** @import { Theme } from "../page/theme.js" */

const MOST_LEVELS = 18;

/** @implements {Figure} */
export class Scale {
  /** @type {{value: number, text: string, strength: number}[]} */
  levels = [];
  heaviest = 1;

  /**
   * Colour starts above the fields' ordinary level, so that the paper stays clear between peaks.
   * @param {FieldCard[]} cards @param {Plane} plane
   */
  fit(cards, { frame }) {
    const grids = cards.map(({ field }) => sample(field, ...frame, 40).sort());
    const low = Math.max(...grids.map((values) => values[Math.floor(0.6 * values.length)]));
    const heights = cards.flatMap(({ peaks }) => peaks.map((peak) => peak.height));
    const high = Math.max(...heights, ...grids.map((values) => values[values.length - 1]));
    const values = ticks(low + (high - low) / 25, high, MOST_LEVELS);
    this.levels = values.map((tick, i) => ({
      ...tick,
      strength: ((i + 1) / values.length) ** 0.8,
    }));
    this.heaviest = Math.max(
      1e-9,
      ...cards.flatMap(({ field }) => Array.from(field.weights, Math.abs)),
    );
  }

  margins() {
    return [0.5, 0.1, 0, 0.1];
  }

  /** @param {Pen} pen @param {Projection} projection @param {Theme} theme */
  paint(pen, { box }, theme) {
    if (!this.levels.length) return;
    const { em } = theme;
    const type = { ...smallType(theme), colour: theme.ink };
    const [start, length] = [box.left + 2.4 * em, Math.min(14 * em, 0.42 * box.right)];
    const step = length / this.levels.length;
    const [top, bottom] = [box.top + 0.4 * em, box.top + em];
    pen.text("field", [box.left, (top + bottom) / 2], type);
    const every = Math.ceil((2.4 * em) / step);
    for (const [i, { text, strength }] of this.levels.entries()) {
      const left = start + i * step;
      pen.path([outline({ left, top, right: left + step, bottom })], {
        fill: along(theme.ramp, strength),
      });
      if (i % every) continue;
      pen.text(text, [left, bottom + 0.7 * em], {
        ...smallType(theme),
        size: 0.7 * em,
        align: "center",
      });
    }
    /** @param {Pen} pen @param {Point} at */
    const mark = (pen, at) => pen.circle(at, 0.3 * em, { fill: theme.accent });
    legend([{ text: "location, by weight", mark }], box.right, theme).paint(pen, [
      start + length + 1.2 * em,
      box.top,
    ]);
  }
}
