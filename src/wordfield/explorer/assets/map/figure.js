// Paints the map: points, labels, the chosen word, and the walk's path.

import { lifted, mix } from "../draw/colour.js";
import { Labeller } from "../draw/labels.js";
import { legend, wordType } from "../draw/scales.js";
import { Tween } from "../draw/tween.js";
import { integer } from "../page/dom.js";
import { paintAxes } from "./axes.js";
import { Cloud } from "./cloud.js";

/** @import { Group, Summary } from "../data/types.js" */
/** @import { Projection } from "../draw/camera.js" */
/** @import { Pen, Point, Type } from "../draw/pen.js" */
/** @import { Figure } from "../draw/plot.js" */
/** @import { Theme } from "../page/theme.js" */

/** @typedef {{id: number, copied: boolean}} Step `copied` is true of the move to this word */

const LEFT_EMS = 2.9;
const SQUARE_EMS_A_LABEL = 30;
const STEP_MS = 70;

/** @implements {Figure} */
export class MapFigure {
  /** @type {string[][][] | null} */
  axes = null;
  /** For each hue in use, the groups of that hue that have a book on. @type {Group[][]} */
  hues = [];
  chosen = -1;
  /** @type {number[]} */
  neighbours = [];
  hovered = -1;
  /** The labels last written. @type {Labeller | undefined} */
  labels;
  /** @type {Step[]} */
  #steps = [];
  #tracing = new Tween();

  /** @param {Summary} summary */
  constructor(summary) {
    this.words = summary.words;
    this.cloud = new Cloud(summary.words.length, summary.groups);
  }

  /** @param {Step[]} steps */
  trace(steps) {
    this.#steps = steps;
    this.#tracing.start(1 + STEP_MS * steps.length);
  }

  moving() {
    return this.cloud.glide.running || this.#tracing.running;
  }

  /** @param {number} width @param {Theme} theme */
  margins(width, theme) {
    return [this.#legend(width - LEFT_EMS * theme.em, theme).ems + 0.3, 0, 2.9, LEFT_EMS];
  }

  /** @param {Pen} pen @param {Projection} projection @param {Theme} theme */
  paint(pen, projection, theme) {
    const { box } = projection;
    const subdued = this.cloud.has(this.chosen) || this.#steps.length > 0;
    pen.dots(this.cloud.project(projection, theme, subdued ? 0.3 : 0.6), box);
    if (!this.axes) return;
    paintAxes(pen, projection, theme, this.cloud.extent, this.axes);
    this.#legend(box.right - box.left, theme).paint(pen, [box.left, 0]);
    pen.clipped(box, () => {
      const walked = this.#paintWalk(pen, theme);
      this.#paintChosen(pen, theme);
      this.#paintLabels(pen, projection, theme, walked);
      if (this.cloud.has(this.hovered)) this.#ring(pen, this.hovered, theme.ink);
    });
  }

  /** @param {number} width @param {Theme} theme */
  #legend(width, theme) {
    /** @param {string} text @param {string} fill */
    const entry = (text, fill) => ({
      text,
      /** @param {Pen} pen @param {Point} at */
      mark: (pen, at) => pen.circle(at, 0.3 * theme.em, { fill }),
    });
    const entries = this.hues.map((alike) =>
      entry(
        alike.length > 1 ? `one of ${integer(alike.length)} others` : alike[0].name,
        lifted(alike[0].colour, theme),
      ),
    );
    if (this.hues.length > 1 || this.hues[0]?.length > 1) {
      entries.splice(entries.length === 2 ? 1 : entries.length, 0, entry("shared", theme.shared));
    }
    return legend(entries, width, theme);
  }

  /** @param {Pen} pen @param {number} id @param {string} stroke */
  #ring(pen, id, stroke) {
    pen.circle(this.cloud.onScreen(id), this.cloud.dots.radius[id] + 3, { stroke, width: 1.5 });
  }

  /** @param {Pen} pen @param {Theme} theme */
  #paintChosen(pen, theme) {
    const { cloud, chosen } = this;
    if (!cloud.has(chosen)) return;
    const ends = this.neighbours.filter((id) => cloud.has(id)).map((id) => cloud.onScreen(id));
    const spokes = ends.map((end) => [cloud.onScreen(chosen), end]);
    pen.path(spokes, { stroke: theme.ink, width: 0.7, alpha: 0.55 });
    for (const end of ends) pen.circle(end, 2.2, { fill: theme.ink });
    pen.circle(cloud.onScreen(chosen), 3.5, { fill: theme.ink });
    this.#ring(pen, chosen, theme.ink);
  }

  /**
   * Returns the words reached so far.
   * @param {Pen} pen @param {Theme} theme
   */
  #paintWalk(pen, theme) {
    const reached = this.#steps.slice(0, Math.ceil(this.#tracing.linear * this.#steps.length));
    const steps = reached.filter((step) => this.cloud.has(step.id));
    const places = steps.map((step) => this.cloud.onScreen(step.id));
    for (let i = 1; i < steps.length; i++) {
      const paint = steps[i].copied
        ? { stroke: theme.accent, width: 1.2, alpha: 0.75 }
        : { stroke: theme.ink, width: 0.8, alpha: 0.55, dash: [3, 3] };
      pen.path([[places[i - 1], places[i]]], paint);
    }
    for (const place of places) pen.circle(place, 2.4, { fill: theme.ink });
    if (steps.length) this.#ring(pen, steps[0].id, theme.ink);
    return steps.map((step) => step.id);
  }

  /**
   * The chosen word and the walk are named first; then others, by rank, while there is room.
   * @param {Pen} pen @param {Projection} projection @param {Theme} theme @param {number[]} walked
   */
  #paintLabels(pen, projection, theme, walked) {
    const { cloud, words } = this;
    const near = cloud.has(this.chosen) ? [this.chosen, ...this.neighbours] : [];
    const special = new Set([...near, ...walked].filter((id) => cloud.has(id)));
    const labeller = new Labeller(pen, projection.box);
    this.labels = labeller;
    /** @param {number} id @param {Type} type @param {number} gap */
    const write = (id, type, gap) => {
      if (!labeller.beside(words[id], cloud.onScreen(id), type, { gap })) return;
      labeller.reserve(cloud.onScreen(id), 2, 2);
      pen.circle(cloud.onScreen(id), 2.3, { fill: type.colour, stroke: theme.paper, width: 0.8 });
    };
    for (const id of special) {
      if (id === this.chosen) write(id, wordType(theme, { bold: true, size: 1.15 * theme.em }), 10);
      else write(id, wordType(theme, { bold: true }), 6);
    }
    const palette = cloud.palette(theme);
    for (const id of this.#deserving(projection, theme)) {
      if (special.has(id) || !labeller.isFree(...cloud.onScreen(id))) continue;
      const hue = mix(palette[cloud.tint(id)], theme.ink, 0.45);
      write(id, wordType(theme, { colour: mix(hue, theme.paper, special.size ? 0.28 : 0) }), 6);
    }
  }

  /**
   * The words that get labels once the points are at rest, so that labels glide with them.
   * @param {Projection} projection @param {Theme} theme
   */
  #deserving(projection, theme) {
    const { box } = projection;
    const most =
      ((box.right - box.left) * (box.bottom - box.top)) / (SQUARE_EMS_A_LABEL * theme.em ** 2);
    const [trial, type] = [new Labeller(null, box), wordType(theme)];
    /** @type {number[]} */
    const chosen = [];
    let tries = 0;
    this.cloud.inSight(projection, (id, x, y) => {
      if (!trial.isFree(x, y) || !this.cloud.isLit(id)) return false;
      if (trial.beside(this.words[id], [x, y], type, { gap: 6, air: 0.9 * theme.em }))
        chosen.push(id);
      return chosen.length >= most * Math.min(1.5, projection.zoom ** 0.25) || ++tries > 800;
    });
    return chosen;
  }
}
