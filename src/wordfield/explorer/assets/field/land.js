// The inhabited part of the plane. Training looks at a field only where words live, so the
// ridges that run on beyond that mean nothing, and are faded.

import { toRgb } from "../draw/colour.js";
import { outline } from "../draw/pen.js";
import { contours } from "./contours.js";

/** @import { Extent, Projection } from "../draw/camera.js" */
/** @import { Pen, Point } from "../draw/pen.js" */
/** @import { Theme } from "../page/theme.js" */

const GRID = 70;
const OVERHANG = 0.2; // of the frame, on each side
const BLUR_CELLS = 2.6;
// The densities, as shares of the typical one, below which another veil is drawn.
const SHORES = [0.16, 0.12, 0.085, 0.06, 0.04, 0.025];

export class Land {
  /** In the unit square. @type {Point[]} */
  #homes;
  #shores;

  /** @param {ArrayLike<number>} homes @param {Extent} extent */
  constructor(homes, extent) {
    this.#homes = Array.from({ length: homes.length / 2 }, (_, i) =>
      extent.toUnit([homes[2 * i], homes[2 * i + 1]]),
    );
    const density = blurred(this.#homes);
    const typical = density.reduce((sum, d) => sum + d * d, 0) / density.reduce((a, b) => a + b);
    /** @param {number} share */
    const unit = (share) => share * (1 + 2 * OVERHANG) - OVERHANG;
    this.#shores = SHORES.map((share) =>
      contours(density, GRID, share * typical).map((line) =>
        line.map(([u, v]) => /** @type {Point} */ ([unit(u), unit(v)])),
      ),
    );
  }

  /**
   * A speck for each word.
   * @param {Pen} pen @param {Projection} projection @param {Theme} theme
   */
  paintHomes(pen, projection, theme) {
    const places = this.#homes.map((home) => projection.toScreen(home));
    const colour = toRgb(theme.shared);
    const dots = {
      x: Float32Array.from(places, ([x]) => x),
      y: Float32Array.from(places, ([, y]) => y),
      radius: new Float32Array(places.length).fill(0.9),
      alpha: new Float32Array(places.length).fill(0.17),
      rgb: new Uint8Array(3 * places.length).map((_, i) => colour[i % 3]),
    };
    pen.dots(dots, projection.box);
  }

  /** @param {Pen} pen @param {Projection} projection @param {Theme} theme */
  fadeTheRest(pen, projection, theme) {
    for (const shore of this.#shores) {
      const lines = shore.map((line) => line.map((point) => projection.toScreen(point)));
      pen.path([outline(projection.box), ...lines], { fill: theme.paper, alpha: 1 / 3 });
    }
  }
}

/** The density of points of the unit square, on the grid. @param {Point[]} points */
function blurred(points) {
  const density = new Float32Array(GRID * GRID);
  const reach = 3 * BLUR_CELLS;
  /** The cells near a coordinate, with their weights. @param {number} unit */
  const near = (unit) => {
    const at = ((unit + OVERHANG) / (1 + 2 * OVERHANG)) * (GRID - 1);
    const cells = [];
    for (let n = Math.max(0, Math.ceil(at - reach)); n < Math.min(GRID, at + reach); n++)
      cells.push({ n, weight: Math.exp(-(((n - at) / BLUR_CELLS) ** 2) / 2) });
    return cells;
  };
  for (const [u, v] of points) {
    const columns = near(u);
    for (const row of near(v)) {
      for (const column of columns) density[row.n * GRID + column.n] += row.weight * column.weight;
    }
  }
  return density;
}
