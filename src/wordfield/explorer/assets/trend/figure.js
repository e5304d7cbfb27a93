// Paints a trend: each sense's share or rate in each period, with its interval.

import { lifted } from "../draw/colour.js";
import { outline, textWidth, wrapped } from "../draw/pen.js";
import { legend, smallType, ticks, wordType } from "../draw/scales.js";
import { integer } from "../page/dom.js";

/** @import { Trend, TrendRow } from "../data/types.js" */
/** @import { Projection } from "../draw/camera.js" */
/** @import { Box, Paint, Pen, Point } from "../draw/pen.js" */
/** @import { Figure } from "../draw/plot.js" */
/** @import { Theme } from "../page/theme.js" */

/** @typedef {{point: Point, low: Point, high: Point, bar: Point[], single: boolean, firm: boolean}} Mark */
/** @typedef {{stroke: string, alpha: number}} Line */

const [LEFT_EMS, LONGEST_EMS] = [3.8, 9];
const HEADROOM = 1.7; // An interval that ends above this many times the highest value is cut off.
const DASHES = [[], [7, 3], [2, 3], [8, 3, 2, 3]];

/** @implements {Figure} */
export class TrendFigure {
  /** @type {Trend | null} */
  trend = null;
  chosen = "";
  period = "";
  sense = "";

  /** @param {string[]} colours */
  constructor(colours) {
    this.colours = colours;
  }

  /** One sense has all the uses, so only its rate tells anything. */
  get measure() {
    const usual = this.trend?.queries ? "rate" : "share";
    return this.trend?.senses.length === 1 ? "rate" : this.chosen || usual;
  }

  /** Whether the shares that are drawn allow for an audit. */
  get corrected() {
    const audited = this.trend?.rows.some((row) => typeof row.corrected === "number");
    return this.measure === "share" && Boolean(audited);
  }

  /** Whether some are left uncorrected all the same. */
  get unaudited() {
    return this.corrected && this.trend?.rows.some((row) => row.count && row.corrected === null);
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

  /** A row's value and interval; null in a gap. @param {TrendRow} row @param {boolean} corrected */
  #values(row, corrected) {
    const values =
      this.measure === "rate"
        ? [row.per_million, row.per_million_low, row.per_million_high]
        : corrected
          ? [row.corrected, row.corrected_low, row.corrected_high]
          : [row.share, row.low, row.high];
    const [value] = values;
    return typeof value === "number" ? values.map((bound) => bound ?? value) : null;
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
    const entries = (this.trend?.senses ?? []).map(({ label }, i) => ({
      text: label,
      /** @param {Pen} pen @param {Point} at */
      mark: (pen, at) => pen.circle(at, 0.3 * theme.em, { fill: this.#stroke(i, theme).stroke }),
    }));
    const { rise } = this.trend ?? {};
    if (this.unaudited)
      entries.push({
        text: "not audited",
        mark: (pen, at) => cross(pen, at, { stroke: theme.muted }),
      });
    /** @param {Pen} pen @param {Point} at */
    const mark = (pen, [x, y]) => upright(pen, x, y - 0.5 * theme.em, y + 0.5 * theme.em, theme);
    return legend(rise ? [...entries, { text: rise[0], mark }] : entries, width, theme);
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
    const { corrected } = this;
    const known = trend.rows.map((row) => this.#values(row, corrected)).filter((v) => v !== null);
    const highest = known.reduce((most, [value]) => Math.max(most, value), 0);
    const reach = known.reduce(
      (most, [, , high]) => (high > HEADROOM * highest ? most : Math.max(most, high)),
      highest,
    );
    const top = this.measure === "share" ? 1 : 1.05 * reach || 1;
    /** @param {number} period @param {number} value */
    const at = (period, value) =>
      projection.toScreen([(period + 0.5) / trend.periods.length, Math.min(value / top, 1)]);
    const chosen = trend.periods.indexOf(this.period);
    if (chosen >= 0) {
      const [left, right] = [-0.5, 0.5].map((half) => at(chosen + half, 0)[0]);
      pen.path([outline({ ...box, left, right })], { fill: theme.rule, alpha: 0.6 });
    }
    this.#legend(box.right - box.left, theme).paint(pen, [box.left, 0]);
    this.#paintAxes(pen, box, at, top, theme);
    if (trend.rise) {
      const [x, left, right] = trend.rise.slice(1).map((place) => at(Number(place), 0)[0]);
      pen.path([outline({ ...box, left, right })], { fill: theme.ink, alpha: 0.06 });
      upright(pen, x, box.top, box.bottom, theme);
    }
    const { senses, ordered } = trend;
    const slot = (box.right - box.left) / trend.periods.length;
    const breadth = Math.max(1.5, Math.min(7, (0.4 * slot) / senses.length));
    for (const [i, { key }] of senses.entries()) {
      const rows = trend.rows.filter((_, n) => n % senses.length === i);
      const aside = (ordered ? 0.4 : 0.6) * ((i + 0.5) / senses.length - 0.5);
      /** @param {boolean} corrected @returns {(Mark | null)[]} */
      const marks = (corrected) =>
        rows.map((row, k) => {
          const [value, low, high] = this.#values(row, corrected) ?? [];
          if (value === undefined) return null;
          const [single, x] = [row.units === 1, ordered ? k : k + aside];
          const firm = ordered && !single && Boolean(row.count);
          const bar = [at(k + aside, low), at(k + aside, high)];
          return { point: at(x, value), low: at(x, low), high: at(x, high), bar, single, firm };
        });
      const faint = senses.some(({ key }) => key === this.sense) && key !== this.sense;
      const line = { ...this.#stroke(i, theme), alpha: faint ? 0.3 : 1 };
      if (corrected) paintTagged(pen, marks(false), marks(true), line, ordered);
      paintLine(pen, marks(corrected), line, ordered ? breadth : 0, theme);
    }
  }

  /**
   * @param {Pen} pen @param {Box} box @param {(period: number, value: number) => Point} at
   * @param {number} top @param {Theme} theme
   */
  #paintAxes(pen, box, at, top, theme) {
    const { word, by, queries } = /** @type {Trend} */ (this.trend);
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
    const whole = queries ? "their sum" : `the uses of “${word}”`;
    const title = shares
      ? `${this.corrected ? "corrected " : ""}share of ${whole}`
      : "uses per million words";
    const middle = (box.top + box.bottom) / 2;
    pen.text(title, [0.6 * theme.em, middle], { ...small, align: "center", upwards: true });
    const { type, lines, every, ems } = this.#periodNames(box.right - box.left, theme);
    const last = lines.length - 1;
    const half = (/** @type {number} */ i) => (type.upwards ? 0 : textWidth(lines[i][0], type) / 2);
    const centre = (/** @type {number} */ i) => Math.min(at(i, 0)[0], box.right - half(i));
    for (let i = 0; i <= last; i++) {
      // The last period is always named, and the name before it gives way.
      const meets = i + every > last || centre(i) + half(i) + 4 > centre(last) - half(last);
      if (i < last && (i % every || meets)) continue;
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
      for (const [n, line] of lines[i].entries()) {
        const across = centre(i) + 1.2 * type.size * (n - (lines[i].length - 1) / 2);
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

/** The mark of a dated rise. @param {Pen} pen @param {number} x @param {number} top @param {number} bottom @param {Theme} theme */
function upright(pen, x, top, bottom, theme) {
  /** @type {Point[]} */
  const ends = [top, bottom].map((y) => [x, y]);
  pen.path([ends], { stroke: theme.muted, dash: [4, 3], width: 1.2 });
}

/** The stretches of neighbouring marks that are `kept`. @param {(Mark | null)[]} marks @param {(mark: Mark) => boolean} kept */
function runs(marks, kept = () => true) {
  /** @type {Mark[][]} */
  const all = [[]];
  for (const mark of marks) {
    if (mark && kept(mark)) all[all.length - 1].push(mark);
    else all.push([]);
  }
  return all.filter((run) => run.length > 1);
}

/** @param {Pen} pen @param {Point} at @param {Paint} paint */
function cross(pen, [x, y], paint) {
  for (const up of [-4, 4])
    pen.path(
      [
        [
          [x - 4, y - up],
          [x + 4, y + up],
        ],
      ],
      { ...paint, width: 1.5 },
    );
}

/**
 * The uncorrected shares. A cross stands where no audit corrects them.
 * @param {Pen} pen @param {(Mark | null)[]} marks @param {(Mark | null)[]} corrected @param {Line} line @param {boolean} ordered
 */
function paintTagged(pen, marks, corrected, { stroke, alpha }, ordered) {
  const lines = runs(marks, () => ordered).map((run) => run.map(({ point }) => point));
  pen.path(lines, { stroke, width: 0.7, alpha: 0.7 * alpha });
  for (const [k, mark] of marks.entries()) {
    if (mark && corrected[k]) pen.circle(mark.point, 1.5, { fill: stroke, alpha });
    else if (mark) cross(pen, mark.point, { stroke, alpha });
  }
}

/**
 * A band joins periods that have uses and several texts. Any other interval is a bar, as pale
 * as a band and of this `breadth`; that is 0 for categories, whose bars are lines.
 * @param {Pen} pen @param {(Mark | null)[]} marks @param {Line} line @param {number} breadth @param {Theme} theme
 */
function paintLine(pen, marks, line, breadth, theme) {
  const [{ stroke, alpha }, ordered] = [line, breadth > 0];
  const bands = runs(marks, ({ firm }) => firm);
  for (const run of bands) {
    const edge = [...run.map(({ low }) => low), ...run.map(({ high }) => high).reverse()];
    pen.path([edge], { fill: stroke, alpha: 0.16 * alpha });
  }
  const [banded, drawn] = [new Set(bands.flat()), marks.filter((mark) => mark !== null)];
  const bars = drawn.filter((mark) => !banded.has(mark)).map(({ bar }) => bar);
  const boxes = bars.map(([[x, bottom], [, top]]) =>
    outline({ left: x - breadth / 2, right: x + breadth / 2, top, bottom }),
  );
  pen.path(
    ordered ? boxes : bars,
    ordered ? { fill: stroke, alpha: 0.22 * alpha } : { stroke, width: 1.5, alpha },
  );
  for (const run of runs(marks, () => ordered)) pen.path([run.map(({ point }) => point)], line);
  const radius = marks.length > 60 ? 1.5 : 3.5;
  for (const { point, single } of drawn) {
    const paint = single ? { fill: theme.paper, stroke } : { fill: stroke, stroke: theme.paper };
    pen.circle(point, radius, { ...paint, alpha });
  }
}
