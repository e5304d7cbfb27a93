// The one scale of places, colours and sizes that both fields are drawn on, and its key.

import { Extent } from "../draw/camera.js";
import { along } from "../draw/colour.js";
import { outline } from "../draw/pen.js";
import { legend, smallType, ticks } from "../draw/scales.js";
import { flat, sample } from "./planar.js";

/** @import { FieldCard, Plane } from "../data/types.js" */
/** @import { Projection } from "../draw/camera.js" */
/** @import { Pen, Point } from "../draw/pen.js" */
/** @import { Figure } from "../draw/plot.js" */
/** @import { LegendEntry } from "../draw/scales.js" */
/** @import { Theme } from "../page/theme.js" */

const MOST_LEVELS = 18;
const MARGIN = 0.06; // of the plane's width

/** A picture of senses has only their peaks, and no locations. @param {FieldCard} card */
export const isOfSenses = ({ drawn }) => drawn === "senses" || drawn === "one sense";

/** @implements {Figure} */
export class Scale {
  /** @type {{value: number, text: string, strength: number}[]} */
  levels = [];
  heaviest = 1;
  /** Whether any peak is no sense's. */
  summits = false;
  located = false;
  extent = new Extent([0, 0], [1, 1]);

  /**
   * Colour starts above the fields' ordinary level, so that the paper stays clear between peaks.
   * @param {FieldCard[]} cards @param {Plane} plane
   */
  fit(cards, plane) {
    const { frame } = plane;
    this.extent = inUse(cards, plane);
    this.located = !cards.every(isOfSenses);
    const grids = cards.map(({ field }) => sample(field, ...frame, 40).sort());
    const low = Math.min(...grids.map((values) => values[Math.floor(0.6 * values.length)]));
    const tops = cards.map(({ field, peaks }, i) =>
      Math.max(...grids[i].slice(-1), ...peaks.map((peak) => peak.height - flat(field))),
    );
    const [lesser, high] = [Math.min(...tops), Math.max(...tops)];
    /** @param {number} from @param {number} to @param {number} count */
    const steps = (from, to, count) => ticks(from + (to - from) / 25, to, count);
    // Beside a much higher field, a low one would get hardly a contour from even steps.
    const values =
      high > 2 * lesser && lesser > high / 30
        ? [...steps(low, lesser, MOST_LEVELS / 2), ...steps(lesser, high, MOST_LEVELS / 2)]
        : steps(low, high, MOST_LEVELS);
    this.levels = values.map((tick, i) => ({
      ...tick,
      strength: ((i + 1) / values.length) ** 0.75,
    }));
    this.summits = cards.some(({ peaks }) => peaks.some(({ sense }) => !sense));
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
    const [start, length] = [box.left + 3 * em, Math.min(14 * em, 0.36 * box.right)];
    const step = length / this.levels.length;
    const [top, bottom] = [box.top + 0.4 * em, box.top + em];
    pen.text("height", [box.left, (top + bottom) / 2], type);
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
    /** @type {LegendEntry[]} */
    const entries = [
      { text: "peak", mark: (pen, at) => paintSummit(pen, at, theme) },
      {
        text: "location, by weight",
        mark: (pen, at) => pen.circle(at, 0.3 * em, { fill: theme.accent }),
      },
    ];
    const left = start + length + 1.2 * em;
    legend(
      entries.filter((_, i) => [this.summits, this.located][i]),
      box.right - left,
      theme,
    ).paint(pen, [left, box.top]);
  }
}

/** The part of the plane that has words or peaks. @param {FieldCard[]} cards @param {Plane} plane */
function inUse(cards, { homes, frame: [low, high] }) {
  const margin = MARGIN * (high[0] - low[0]);
  const [[left, right], [bottom, top]] = [0, 1].map((axis) => {
    const values = [
      ...Array.from(homes).filter((at, i) => i % 2 === axis && low[axis] < at && at < high[axis]),
      ...cards.flatMap(({ peaks }) => peaks.map(({ location }) => location[axis])),
    ];
    return [Math.min(high[axis], ...values) - margin, Math.max(low[axis], ...values) + margin];
  });
  return new Extent([left, bottom], [right, top]);
}

/** @param {Pen} pen @param {Point} centre @param {Theme} theme */
export function paintSummit(pen, [x, y], { em, ink, paper }) {
  const corners = [0, 1, 2, 3].map((corner) => {
    const angle = (2 * Math.PI * corner) / 3;
    return /** @type {Point} */ ([x + 0.4 * em * Math.sin(angle), y - 0.4 * em * Math.cos(angle)]);
  });
  pen.path([corners], { fill: ink, stroke: paper, width: 0.8 });
}
