// Paints one field: contours, topic names, locations, peaks and senses.

import { along, mix, toRgb } from "../draw/colour.js";
import { d3 } from "../draw/d3.js";
import { Labeller } from "../draw/labels.js";
import { outline, wrapped } from "../draw/pen.js";
import { smallType, wordType } from "../draw/scales.js";
import { letter } from "../page/parts.js";
import { sample } from "./planar.js";
import { isOfSenses, paintSummit } from "./scale.js";

/** @import { FieldCard, Peak, Plane } from "../data/types.js" */
/** @import { Projection } from "../draw/camera.js" */
/** @import { Box, Pen, Point } from "../draw/pen.js" */
/** @import { Figure } from "../draw/plot.js" */
/** @import { Theme } from "../page/theme.js" */
/** @import { Scale } from "./scale.js" */

// Points along a side of the grid. A long sentence gets fewer, so that typing stays quick.
const [FINEST_GRID, COARSEST_GRID, MOST_SAMPLES] = [170, 70, 250_000];
const REACH_PIXELS = 36;
const SQUARE_EMS_A_TOPIC = 62;
const [TITLE_EMS, BADGE_EMS] = [1.45, 0.62];

/** @implements {Figure} */
export class FieldFigure {
  /** @type {FieldCard | null} */
  card = null;
  text = "";
  title = "";
  /** Where each peak and its name were last drawn. @type {{peak: Peak, at: Point, name: Point | null}[]} */
  #targets = [];
  /** @type {Labeller | undefined} */
  #labels;
  /** The key of the open sense. */
  sense = "";
  /** The place that was clicked. @type {Point | null} */
  probe = null;
  /** The last grid, since senses, clicks and themes repaint the same field. */
  #grid = { field: {}, corners: "", size: 0, values: new Float32Array(0) };

  /** @param {Plane} plane @param {Scale} scale @param {() => string[]} titles of all the panels */
  constructor(plane, scale, titles) {
    this.titles = titles;
    this.homes = plane.homes;
    this.regions = plane.regions;
    this.scale = scale;
  }

  get extent() {
    return this.scale.extent;
  }

  /** @param {number} width @param {Theme} theme */
  margins(width, theme) {
    const lines = this.titles().map((title) => wrapped(title, titleType(theme), width - 4).length);
    return [0.45 + TITLE_EMS * Math.max(...lines), 0.1, 0.1, 0.1];
  }

  aspect() {
    return this.extent.aspect;
  }

  /**
   * The peak whose name covers a point of the screen, or else the sense's peak that is close by.
   * @param {Point} point
   */
  peakAt([x, y]) {
    const [label, targets] = [this.#labels?.at([x, y]), this.card ? this.#targets : []];
    const named = targets.find(({ name }) => name && name[0] === label?.x && name[1] === label.y);
    /** @param {{at: Point}} target */
    const distance = ({ at }) => Math.hypot(at[0] - x, at[1] - y);
    const near = targets.filter((target) => target.peak.sense && distance(target) < REACH_PIXELS);
    return (named ?? near.sort((a, b) => distance(a) - distance(b))[0])?.peak;
  }

  /**
   * The field between two corners of the plane.
   * @param {Point} low @param {Point} high
   */
  #sampled(low, high) {
    const { field } = /** @type {FieldCard} */ (this.card);
    const affordable = Math.round(Math.sqrt(MOST_SAMPLES / field.coefficients.length));
    const size = Math.max(COARSEST_GRID, Math.min(FINEST_GRID, affordable));
    const corners = [low, high].join();
    if (this.#grid.field !== field || this.#grid.corners !== corners)
      this.#grid = { field, corners, size, values: sample(field, low, high, size) };
    return this.#grid;
  }

  /** @param {Pen} pen @param {Projection} projection @param {Theme} theme */
  paint(pen, projection, theme) {
    const { box } = projection;
    /** @param {Point} point */
    const place = (point) => projection.toScreen(this.extent.toUnit(point));
    for (const [i, line] of wrapped(this.title, titleType(theme), box.right - 3).entries())
      pen.text(line, [box.left, (0.85 + i * TITLE_EMS) * theme.em], titleType(theme));
    this.#paintHomes(pen, box, place, theme);
    pen.clipped(box, () => {
      const labeller = new Labeller(pen, box);
      if (this.card) {
        this.#paintContours(pen, projection, theme);
        const dots = isOfSenses(this.card)
          ? []
          : this.#paintLocations(pen, this.card, place, theme);
        this.#paintPeaks(pen, labeller, this.card.peaks, place, theme);
        for (const { centre, radius } of dots) labeller.reserve(centre, radius, radius / 2);
      }
      this.#paintTopics(labeller, projection, place, theme);
      if (this.probe) paintCross(pen, place(this.probe), theme);
    });
    pen.path([outline(box)], { stroke: theme.rule });
  }

  /**
   * A speck for each frequent word.
   * @param {Pen} pen @param {Box} box @param {(point: Point) => Point} place @param {Theme} theme
   */
  #paintHomes(pen, box, place, theme) {
    const { homes } = this;
    const count = homes.length / 2;
    const [x, y, radius, alpha] = [0, 0, 0.9, 0.26].map((n) => new Float32Array(count).fill(n));
    const [colour, rgb] = [toRgb(theme.shared), new Uint8Array(3 * count)];
    for (let i = 0; i < count; i++) {
      [x[i], y[i]] = place([homes[2 * i], homes[2 * i + 1]]);
      rgb.set(colour, 3 * i);
    }
    pen.dots({ x, y, radius, alpha, rgb }, box);
  }

  /** @param {Pen} pen @param {Projection} projection @param {Theme} theme */
  #paintContours(pen, projection, theme) {
    const { box } = projection;
    // Sampled a little beyond the box, so that the lines that close the shapes are out of sight.
    const [left, top, right, bottom] = [box.left - 2, box.top - 2, box.right + 2, box.bottom + 2];
    const low = this.extent.fromUnit(projection.toUnit([left, bottom]));
    const high = this.extent.fromUnit(projection.toUnit([right, top]));
    const { size, values } = this.#sampled(low, high);
    const grid = d3.contours().size([size, size]);
    const [across, up] = [(right - left) / (size - 1), (bottom - top) / (size - 1)];
    /** d3 puts each value in the middle of its cell. @param {Point} point @returns {Point} */
    const place = ([x, y]) => [left + (x - 0.5) * across, bottom - (y - 0.5) * up];
    for (const { value, strength } of this.scale.levels) {
      const rings = grid.contour(values, value).coordinates.flat();
      const lines = rings.map((ring) => ring.map(place));
      const fill = along(theme.ramp, strength);
      if (lines.length) pen.path(lines, { fill, stroke: mix(fill, theme.ink, 0.16), width: 0.6 });
    }
  }

  /** @param {Pen} pen @param {FieldCard} card @param {(point: Point) => Point} place @param {Theme} theme */
  #paintLocations(pen, { field: { locations, weights } }, place, theme) {
    const dots = Array.from(weights, (weight, k) => ({
      centre: place([locations[2 * k], locations[2 * k + 1]]),
      radius: 0.5 * theme.em * Math.sqrt(Math.abs(weight) / this.scale.heaviest),
      paint: weight > 0 ? { fill: theme.accent, stroke: theme.paper } : { stroke: theme.accent },
    })).filter(({ radius }) => radius > 1);
    dots.sort((a, b) => b.radius - a.radius);
    for (const { centre, radius, paint } of dots)
      pen.circle(centre, radius, { ...paint, alpha: 0.85 });
    return dots;
  }

  /**
   * A sense's peak carries its letter. A name stands off its peak, so that the summit's contours
   * stay in sight, and a line joins them.
   * @param {Pen} pen @param {Labeller} labeller @param {Peak[]} peaks
   * @param {(point: Point) => Point} place @param {Theme} theme
   */
  #paintPeaks(pen, labeller, peaks, place, theme) {
    const radius = BADGE_EMS * theme.em;
    for (const { location } of peaks) labeller.reserve(place(location), radius, radius);
    [this.#targets, this.#labels] = [[], labeller];
    for (const peak of peaks) {
      const [{ words, sense, label }, at] = [peak, place(peak.location)];
      const names = sense ? label.split(", ") : words.slice(0, 3);
      this.#targets.push({ peak, at, name: paintName(pen, labeller, at, names, theme) });
      if (!sense) {
        paintSummit(pen, at, theme);
        continue;
      }
      const [fill, colour] =
        sense === this.sense ? [theme.ink, theme.paper] : [theme.paper, theme.ink];
      pen.circle(at, radius, { fill, stroke: theme.ink });
      pen.text(letter(sense), at, { ...smallType(theme), colour, bold: true, align: "center" });
    }
  }

  /** @param {Labeller} labeller @param {Projection} projection @param {(point: Point) => Point} place @param {Theme} theme */
  #paintTopics(labeller, { box, zoom }, place, theme) {
    const type = wordType(theme, {
      size: 0.87 * theme.em,
      italic: true,
      colour: mix(theme.muted, theme.ink, 0.55),
      halo: undefined,
    });
    let room =
      ((box.right - box.left) * (box.bottom - box.top)) / (SQUARE_EMS_A_TOPIC * theme.em ** 2) + 8;
    for (const { location, words } of this.regions) {
      const name = words.slice(0, zoom > 1.8 ? 3 : 2).join(", ");
      const [x, y] = place(location);
      const fits = (/** @type {number} */ ems) =>
        labeller.centred(name, [x, y + ems * theme.em], type, 0.7 * theme.em);
      if (room > 0 && [0, 1, -1].some(fits)) room--;
    }
  }
}

/**
 * As many of a peak's `names` as fit beside it. Returns where they stand.
 * @param {Pen} pen @param {Labeller} labeller @param {Point} peak @param {string[]} names @param {Theme} theme
 */
function paintName(pen, labeller, [x, y], names, theme) {
  for (let count = names.length; count > 0; count--) {
    for (const [size, ems] of [
      [1, 2],
      [1, 3.2],
      [0.8, 1.2],
      [0.8, 2.4],
      [0.8, 4.5],
    ]) {
      const [type, gap] = [wordType(theme, { size: size * theme.em, bold: true }), ems * theme.em];
      const at = labeller.beside(names.slice(0, count).join(", "), [x, y], type, { gap, air: 6 });
      if (!at) continue;
      // A name above or below may have been pushed sideways, so the line runs straight.
      const [across, down] = at[1] === y ? [Math.sign(at[0] - x), 0] : [0, Math.sign(at[1] - y)];
      /** @type {Point} */
      const end = [x + across * (gap - 4), y + down * (gap - 4)];
      pen.path([[[x, y], end]], { stroke: theme.ink, width: 0.7 });
      labeller.reserve(
        [(x + end[0]) / 2, (y + end[1]) / 2],
        Math.abs(end[0] - x) / 2,
        Math.abs(end[1] - y) / 2,
      );
      return at;
    }
  }
  return null;
}

/** @param {Theme} theme */
const titleType = (theme) =>
  wordType(theme, { size: 1.15 * theme.em, italic: true, halo: undefined });

/** @param {Pen} pen @param {Point} centre @param {Theme} theme */
function paintCross(pen, [x, y], theme) {
  const arms = [
    [1, 0],
    [-1, 0],
    [0, 1],
    [0, -1],
  ].map(([dx, dy]) =>
    [0.85, 1.35].map(
      (ems) => /** @type {Point} */ ([x + dx * ems * theme.em, y + dy * ems * theme.em]),
    ),
  );
  pen.path(arms, { stroke: theme.ink, width: 1.5 });
}
