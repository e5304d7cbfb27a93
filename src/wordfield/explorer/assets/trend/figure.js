// Paints a trend: each sense's share or rate in each period, with its interval.

import { lifted } from "../draw/colour.js";
import { outline, textWidth, wrapped } from "../draw/pen.js";
import { legend, smallType, ticks, wordType } from "../draw/scales.js";
import { integer } from "../page/dom.js";

/** @import { Trend, TrendRow } from "../data/types.js" */
/** @import { Projection } from "../draw/camera.js" */
/** @import { Box, Pen, Point } from "../draw/pen.js" */
/** @import { Figure } from "../draw/plot.js" */
/** @import { Theme } from "../page/theme.js" */

const [LEFT_EMS, LONGEST_EMS] = [3.8, 9];
const DASHES = [[], [7, 3], [2, 3], [8, 3, 2, 3]];

/** @implements {Figure} */
export class TrendFigure {
  /** @type {Trend | null} */
  trend = null;
  chosen = "share";
  period = "";
  sense = "";

  /** @param {string[]} colours */
  constructor(colours) {
    this.colours = colours;
  }

  /** One sense has all the uses, so only its rate tells anything. */
  get measure() {
    return this.trend?.senses.length === 1 ? "rate" : this.chosen;
  }

  /** @param {number} width @param {Theme} theme */
  margins(width, theme) {
    const room = width - LEFT_EMS * theme.em;
    const below = this.#periodNames(room, theme).ems + 1.9;
    return [this.#legend(room, theme).ems + 0.7, 0.3, below, LEFT_EMS];
  }

  /** The period at a point of the screen. @param {Projection} projection @param {Point} point */
  periodAt(projection, point) {
    const periods = this.trend?.periods ?? [];
    return periods[Math.floor(projection.toUnit(point)[0] * periods.length)] ?? "";
  }

  /** A row's value and interval; null in a gap. @param {TrendRow} row */
  #values(row) {
    const values =
      this.measure === "share"
        ? [row.share, row.low, row.high]
        : [row.per_million, row.per_million_low, row.per_million_high];
    const [value] = values;
    return value === null ? null : values.map((bound) => bound ?? value);
  }

  /** @param {number} index of a sense @param {Theme} theme */
  #stroke(index, theme) {
    // By the order of the keys, since an edit may change the order of the senses.
    const keys = (this.trend?.senses ?? []).map(({ key }) => key);
    const rank = keys.filter((key) => key < keys[index]).length;
    const stroke = lifted(this.colours[rank % this.colours.length], theme);
    return { stroke, dash: DASHES[rank % DASHES.length], width: 1.8 };
  }

  /** @param {number} width @param {Theme} theme */
  #legend(width, theme) {
    const entries = (this.trend?.senses ?? []).map(({ key, label }, i) => ({
      text: `${key}: ${label}`,
      /** @param {Pen} pen @param {Point} at */
      mark: (pen, at) => pen.circle(at, 0.3 * theme.em, { fill: this.#stroke(i, theme).stroke }),
    }));
    return legend(entries, width, theme);
  }

  /**
   * Periods may go unnamed where they crowd. Categories have no order to tell them by, so their
   * names turn upright first.
   * @param {number} width @param {Theme} theme
   */
  #periodNames(width, theme) {
    const { periods = [], ordered = true } = this.trend ?? {};
    const [type, slot] = [smallType(theme), width / periods.length];
    const widest = periods.reduce((most, name) => Math.max(most, textWidth(name, type)), 0);
    const upwards = widest + 6 > (ordered ? 3 * slot : slot);
    const lines = periods.map((name) =>
      upwards ? wrapped(name, type, LONGEST_EMS * theme.em) : [name],
    );
    const across = upwards
      ? 1.2 * type.size * lines.reduce((most, one) => Math.max(most, one.length), 1)
      : widest + 8;
    const ems = upwards ? Math.min(LONGEST_EMS, widest / theme.em) + 0.4 : 1.3;
    return { type: { ...type, upwards }, lines, every: Math.ceil(across / slot), ems };
  }

  /** @param {Pen} pen @param {Projection} projection @param {Theme} theme */
  paint(pen, projection, theme) {
    const { trend } = this;
    if (!trend) return;
    const { box } = projection;
    const highest = trend.rows.reduce(
      (most, row) => Math.max(most, this.#values(row)?.[2] ?? 0),
      0,
    );
    const top = this.measure === "share" ? 1 : 1.03 * highest || 1;
    /** @param {number} period @param {number} value */
    const at = (period, value) =>
      projection.toScreen([(period + 0.5) / trend.periods.length, value / top]);
    const chosen = trend.periods.indexOf(this.period);
    if (chosen >= 0) {
      const [left, right] = [-0.5, 0.5].map((half) => at(chosen + half, 0)[0]);
      pen.path([outline({ ...box, left, right })], { fill: theme.rule, alpha: 0.6 });
    }
    this.#legend(box.right - box.left, theme).paint(pen, [box.left, 0]);
    this.#paintAxes(pen, box, at, top, theme);
    const columns = new Map(trend.periods.map((period, i) => [period, i]));
    for (const [i, { key }] of trend.senses.entries()) {
      const shift = trend.ordered ? 0 : (0.6 * (i + 0.5)) / trend.senses.length - 0.3;
      /** @type {Point[][][]} */
      const runs = [[]];
      for (const row of trend.rows.filter((row) => row.sense === key)) {
        const points = this.#values(row)?.map((value) =>
          at((columns.get(row.period) ?? 0) + shift, value),
        );
        if (points) runs[runs.length - 1].push(points);
        if (!points || !trend.ordered) runs.push([]);
      }
      const faint = trend.senses.some(({ key }) => key === this.sense) && key !== this.sense;
      for (const run of runs) paintRun(pen, run, this.#stroke(i, theme), faint ? 0.3 : 1, theme);
    }
  }

  /**
   * @param {Pen} pen @param {Box} box @param {(period: number, value: number) => Point} at
   * @param {number} top @param {Theme} theme
   */
  #paintAxes(pen, box, at, top, theme) {
    const { word, by } = /** @type {Trend} */ (this.trend);
    const [small, shares] = [smallType(theme), this.measure === "share"];
    for (const { value, text } of ticks(0, top, 6)) {
      const y = at(0, value)[1];
      pen.path(
        [
          [
            [box.left, y],
            [box.right, y],
          ],
        ],
        { stroke: theme.rule },
      );
      const written = shares
        ? `${Math.round(100 * value)}%`
        : value >= 1000
          ? integer(value)
          : text;
      pen.text(written, [box.left - 5, y], { ...small, size: 0.72 * theme.em, align: "right" });
    }
    const title = shares ? `share of the uses of “${word}”` : "uses per million words";
    const middle = (box.top + box.bottom) / 2;
    pen.text(title, [0.6 * theme.em, middle], { ...small, align: "center", upwards: true });
    const { type, lines, every, ems } = this.#periodNames(box.right - box.left, theme);
    for (let i = 0; i < lines.length; i += every) {
      const [x] = at(i, 0);
      pen.path(
        [
          [
            [x, box.bottom],
            [x, box.bottom + 4],
          ],
        ],
        { stroke: theme.muted },
      );
      const half = type.upwards ? 0 : textWidth(lines[i][0], type) / 2;
      if (x + half > box.right) continue; // moved to the left, it would run into the name before
      for (const [n, line] of lines[i].entries()) {
        const across = x + 1.2 * type.size * (n - (lines[i].length - 1) / 2);
        const align = type.upwards ? "right" : "center";
        pen.text(line, [across, box.bottom + (type.upwards ? 0.5 : 1) * theme.em], {
          ...type,
          align,
        });
      }
    }
    const name = wordType(theme, { align: "center", italic: true, colour: theme.muted });
    pen.text(by, [(box.left + box.right) / 2, box.bottom + (ems + 1.1) * theme.em], name);
  }
}

/**
 * Neighbouring periods as a line in a band; one alone as a point on a bar.
 * @param {Pen} pen @param {Point[][]} run each period's value, low and high
 * @param {{stroke: string}} line @param {number} alpha @param {Theme} theme
 */
function paintRun(pen, run, line, alpha, theme) {
  const [values, lows, highs] = [0, 1, 2].map((part) => run.map((points) => points[part]));
  if (run.length === 1) pen.path([[lows[0], highs[0]]], { stroke: line.stroke, width: 1.5, alpha });
  if (run.length > 1) {
    pen.path([[...lows, ...highs.toReversed()]], { fill: line.stroke, alpha: 0.16 * alpha });
    pen.path([values], { ...line, alpha });
  }
  const radius = run.length > 60 ? 1.5 : 3.5;
  for (const point of values)
    pen.circle(point, radius, { fill: line.stroke, stroke: theme.paper, alpha });
}
