// Paints one field: contours, topic names, locations, peaks and senses.

import { Extent } from "../draw/camera.js";
import { along, mix, toRgb } from "../draw/colour.js";
import { Labeller } from "../draw/labels.js";
import { outline, shortened } from "../draw/pen.js";
import { smallType, wordType } from "../draw/scales.js";
import { contours } from "./contours.js";
import { sample } from "./planar.js";
import { paintSummit } from "./scale.js";

/** @import { FieldCard, Plane, Senses } from "../data/types.js" */
/** @import { Projection } from "../draw/camera.js" */
/** @import { Box, Pen, Point } from "../draw/pen.js" */
/** @import { Figure } from "../draw/plot.js" */
/** @import { Theme } from "../page/theme.js" */
/** @import { Scale } from "./scale.js" */

// Points along a side of the grid. A long sentence gets fewer, so that typing stays quick.
const [FINEST_GRID, COARSEST_GRID, MOST_SAMPLES] = [170, 70, 250_000];
const REACH_PIXELS = 36;
const SQUARE_EMS_A_TOPIC = 62;
const BADGE_ANGLES = [-0.45, 0.45, Math.PI + 0.45, Math.PI - 0.45, -1.2, 1.2, -1.95, 1.95];

/** @implements {Figure} */
export class FieldFigure {
  /** @type {FieldCard | null} */
  card = null;
  title = "";
  /** @type {Senses | null} */
  senses = null;
  /** Where a click opens a sense: its badge, or a peak. @type {{at: Point, sense: number}[]} */
  #targets = [];
  /** The number of the open sense, from 1. */
  sense = 0;
  /** The place that was clicked. @type {Point | null} */
  probe = null;
  /** The last grid, since senses, clicks and themes repaint the same field. */
  #grid = { field: {}, corners: "", size: 0, values: new Float32Array(0) };

  /** @param {Plane} plane @param {Scale} scale */
  constructor(plane, scale) {
    this.homes = plane.homes;
    this.regions = plane.regions;
    this.extent = new Extent(...plane.frame);
    this.scale = scale;
  }

  margins() {
    return [1.9, 0.1, 0.1, 0.1];
  }

  aspect() {
    return this.extent.aspect;
  }

  /**
   * The number of the sense whose badge or peak is at a point of the screen, or 0.
   * @param {Point} point
   */
  senseAt([x, y]) {
    /** @param {{at: Point}} target */
    const distance = ({ at }) => Math.hypot(at[0] - x, at[1] - y);
    const near = this.card ? this.#targets.filter((target) => distance(target) < REACH_PIXELS) : [];
    return near.sort((a, b) => distance(a) - distance(b))[0]?.sense ?? 0;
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
    const heading = wordType(theme, { size: 1.15 * theme.em, italic: true, halo: undefined });
    pen.text(
      shortened(this.title, heading, box.right - box.left),
      [box.left, 0.85 * theme.em],
      heading,
    );
    this.#paintHomes(pen, box, place, theme);
    pen.clipped(box, () => {
      const labeller = new Labeller(pen, box);
      if (this.card) {
        this.#paintContours(pen, projection, theme);
        for (const { centre, radius } of this.#paintLocations(pen, this.card, place, theme))
          labeller.reserve(centre, radius, radius / 2);
        for (const { location } of this.card.peaks)
          labeller.reserve(place(location), 0.4 * theme.em, 0.4 * theme.em);
        this.#paintPeakNames(pen, labeller, this.card, place, theme);
        this.#paintSenses(pen, labeller, place, theme);
        for (const { location } of this.card.peaks) paintSummit(pen, place(location), theme);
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
    /** @param {Point} point @returns {Point} */
    const place = ([u, v]) => [left + u * (right - left), bottom - v * (bottom - top)];
    for (const { value, strength } of this.scale.levels) {
      const lines = contours(values, size, value).map((line) => line.map(place));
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

  /** @param {Pen} pen @param {Labeller} labeller @param {(point: Point) => Point} place @param {Theme} theme */
  #paintSenses(pen, labeller, place, theme) {
    const radius = 0.68 * theme.em;
    const found = this.senses?.word === this.card?.word ? this.senses : null;
    this.#targets = [];
    for (const [i, { location }] of found?.senses.entries() ?? []) {
      if (!location) continue;
      // A badge stands off its place, so that it hides neither the peak nor another badge.
      const [x, y] = place(location);
      const spots = BADGE_ANGLES.map(
        (angle) =>
          /** @type {Point} */ ([
            x + 2.6 * theme.em * Math.sin(angle),
            y - 2.6 * theme.em * Math.cos(angle),
          ]),
      );
      const at = spots.find(([x, y]) =>
        [-radius, radius].every((d) => labeller.isFree(x + d, y) && labeller.isFree(x, y + d)),
      );
      if (!at) continue;
      const [fill, colour] =
        i + 1 === this.sense ? [theme.ink, theme.paper] : [theme.paper, theme.ink];
      pen.path([[[x, y], at]], { stroke: theme.ink, width: 0.7 });
      pen.circle(at, radius, { fill, stroke: theme.ink });
      pen.text(`${i + 1}`, [at[0], at[1] + 0.5], {
        ...smallType(theme),
        colour,
        bold: true,
        align: "center",
      });
      labeller.reserve(at, radius, radius);
      this.#targets.push({ at, sense: i + 1 });
    }
    for (const [i, { location }] of this.card?.peaks.entries() ?? []) {
      if (found) this.#targets.push({ at: place(location), sense: found.atPeaks[i] + 1 });
    }
  }

  /**
   * A name stands off its peak, so that the summit's contours stay in sight, and a line joins them.
   * @param {Pen} pen @param {Labeller} labeller @param {FieldCard} card
   * @param {(point: Point) => Point} place @param {Theme} theme
   */
  #paintPeakNames(pen, labeller, { peaks }, place, theme) {
    const type = wordType(theme, { size: theme.em, bold: true });
    const ways = [3, 2, 1].flatMap((count) => [2, 3.2].map((ems) => [count, ems * theme.em]));
    for (const { location, words } of peaks) {
      const [x, y] = place(location);
      for (const [count, gap] of ways) {
        const at = labeller.beside(words.slice(0, count).join(", "), [x, y], type, { gap, air: 6 });
        if (!at) continue;
        const share = (gap - 4) / Math.hypot(at[0] - x, at[1] - y);
        /** @type {Point} */
        const end = [x + share * (at[0] - x), y + share * (at[1] - y)];
        pen.path([[[x, y], end]], { stroke: theme.ink, width: 0.7 });
        break;
      }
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
