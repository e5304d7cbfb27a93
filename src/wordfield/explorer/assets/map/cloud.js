// The map's points: where each word is, and where it is going.

import { Extent } from "../draw/camera.js";
import { lifted, mix, toRgb } from "../draw/colour.js";
import { inside } from "../draw/pen.js";
import { Tween } from "../draw/tween.js";

/** @import { Group, WordMap } from "../data/types.js" */
/** @import { Projection } from "../draw/camera.js" */
/** @import { Dots, Point } from "../draw/pen.js" */
/** @import { Theme } from "../page/theme.js" */

const GLIDE_MS = 900;
const REACH_PIXELS = 14;
const SHADES = 8;
const FEWEST_IN_SIGHT = 30;

// What glides, for each word: its place in the unit square, its size and its opacity.
const [U, V, SIZE, OPACITY, STRIDE] = [0, 1, 2, 3, 4];

export class Cloud {
  glide = new Tween();
  extent = new Extent([0, 0], [1, 1]);
  /** The ids on the map, in the order in which they get labels. */
  ranked = new Uint32Array(0);
  /** The group that stands out from the rest, or -1. */
  spotlight = -1;
  #from;
  #to;

  /** @param {number} size of the vocabulary @param {Group[]} groups */
  constructor(size, groups) {
    this.groups = groups;
    /** When the hues run out, the last stands for all further groups. */
    this.hues = [...new Set(groups.map(({ colour }) => colour))];
    this.counts = new Uint32Array(size);
    this.source = new Uint32Array(size);
    this.shade = new Uint8Array(size);
    this.#from = new Float32Array(STRIDE * size);
    this.#to = new Float32Array(STRIDE * size);
    const numbers = () => new Float32Array(size);
    /** @type {Dots} */
    this.dots = {
      x: numbers(),
      y: numbers(),
      radius: numbers(),
      alpha: numbers(),
      rgb: new Uint8Array(3 * size),
    };
  }

  /**
   * Glide to another state. Words that leave fade where they are; new ones, where they belong.
   * @param {WordMap | null} map
   */
  show(map) {
    const t = this.glide.eased;
    const from = this.#from.map((value, i) => value + t * (this.#to[i] - value));
    const to = from.map((value, i) => (i % STRIDE === OPACITY ? 0 : value));
    this.counts.fill(0);
    this.ranked = new Uint32Array(map?.ids.length ?? 0);
    if (map) this.extent = new Extent(...map.frame);
    for (let row = 0; map && row < map.ids.length; row++) {
      const id = map.ids[row];
      const at = STRIDE * id;
      to[at + U] = (map.xy[2 * row] - this.extent.low[0]) / this.extent.size[0];
      to[at + V] = (map.xy[2 * row + 1] - this.extent.low[1]) / this.extent.size[1];
      to[at + SIZE] = 0.9 + 0.45 * Math.log10(map.counts[row]);
      to[at + OPACITY] = 1;
      if (from[at + OPACITY] === 0) from.set(to.subarray(at, at + OPACITY), at);
      this.counts[id] = map.counts[row];
      this.source[id] = map.source[row];
      this.shade[id] = Math.round((map.lean[row] / 255) * SHADES);
      this.ranked[map.rank[row]] = id;
    }
    [this.#from, this.#to] = [from, to];
    this.glide.start(GLIDE_MS);
  }

  /** @param {number} id */
  has(id) {
    return this.counts[id] > 0;
  }

  /**
   * Where a word comes to rest, in the unit square.
   * @param {number} id @returns {Point}
   */
  target(id) {
    return [this.#to[STRIDE * id + U], this.#to[STRIDE * id + V]];
  }

  /**
   * Where a word was last drawn.
   * @param {number} id @returns {Point}
   */
  onScreen(id) {
    return [this.dots.x[id], this.dots.y[id]];
  }

  /**
   * For each hue, its shades from the shared colour to its own.
   * @param {Theme} theme
   */
  palette(theme) {
    return this.hues.flatMap((colour) => {
      const own = lifted(colour, theme);
      return Array.from({ length: SHADES + 1 }, (_, i) => mix(theme.shared, own, i / SHADES));
    });
  }

  /** A word's place in the palette. @param {number} id */
  tint(id) {
    return Math.min(this.source[id], this.hues.length - 1) * (SHADES + 1) + this.shade[id];
  }

  /**
   * Call `visit` with each word that comes to rest inside the box, in rank, until it returns true.
   * @param {Projection} projection @param {(id: number, x: number, y: number) => unknown} visit
   */
  inSight({ originX, originY, scaleX, scaleY, box }, visit) {
    const [ranked, to] = [this.ranked, this.#to];
    for (let rank = 0; rank < ranked.length; rank++) {
      const x = originX + scaleX * to[STRIDE * ranked[rank] + U];
      const y = originY + scaleY * to[STRIDE * ranked[rank] + V];
      if (inside(box, x, y) && visit(ranked[rank], x, y) === true) return;
    }
  }

  /** The words that come to rest inside the box. @param {Projection} projection */
  allInSight(projection) {
    /** @type {number[]} */
    const ids = [];
    this.inSight(projection, (id) => ids.push(id));
    return ids;
  }

  /**
   * Where a camera must go to keep to the words that it showed on the last map: to the chosen
   * one, or else to their middle. It zooms out only if it would show next to nothing.
   * Null if most of them are still in sight.
   * @param {number[]} before @param {number} chosen @param {Projection} projection
   * @returns {[zoom: number, x: number, y: number] | null}
   */
  follow(before, chosen, projection) {
    const [left, seen] = [
      before.filter((id) => this.has(id)),
      new Set(this.allInSight(projection)),
    ];
    const followed = left.includes(chosen) ? [chosen] : left;
    const fewest = Math.min(FEWEST_IN_SIGHT, left.length);
    const kept = followed.filter((id) => seen.has(id));
    if (2 * kept.length >= followed.length && seen.size >= fewest) return null;
    const [x, y] = [0, 1].map(
      (axis) =>
        Float32Array.from(followed, (id) => this.target(id)[axis]).sort()[followed.length >> 1],
    );
    const distances = Float32Array.from(this.ranked, (id) => {
      const [u, v] = this.target(id);
      return Math.max(Math.abs(u - x), Math.abs(v - y));
    }).sort();
    return [Math.min(projection.zoom, 0.48 / distances[fewest - 1]), x, y];
  }

  /** @param {number} id */
  isLit(id) {
    return (
      this.spotlight < 0 || (this.source[id] === this.spotlight && 2 * this.shade[id] >= SHADES)
    );
  }

  /**
   * Bring `dots` up to this moment.
   * @param {Projection} projection @param {Theme} theme @param {number} opacity
   */
  project({ originX, originY, scaleX, scaleY, zoom, box }, theme, opacity) {
    const { x, y, radius, alpha, rgb } = this.dots;
    const [from, to, t] = [this.#from, this.#to, this.glide.eased];
    const palette = Uint8Array.from(this.palette(theme).flatMap(toRgb));
    // Dots shrink where there is little room for each, and grow as zooming makes room.
    const room = ((box.right - box.left) * (box.bottom - box.top) * zoom) / x.length;
    const scale = Math.min(1.7, Math.max(0.6, 0.38 * room ** 0.25));
    const now = t < 1 ? from.map((value, at) => value + t * (to[at] - value)) : to;
    for (let id = 0; id < x.length; id++) {
      x[id] = originX + scaleX * now[STRIDE * id + U];
      y[id] = originY + scaleY * now[STRIDE * id + V];
      radius[id] = scale * now[STRIDE * id + SIZE];
      alpha[id] = (this.isLit(id) ? opacity : 0.05) * now[STRIDE * id + OPACITY];
      const tint = 3 * this.tint(id);
      for (let part = 0; part < 3; part++) rgb[3 * id + part] = palette[tint + part];
    }
    return this.dots;
  }

  /**
   * The word drawn nearest to a point of the screen, or -1 if none is close.
   * @param {Point} point @param {Projection} projection
   */
  nearest([px, py], { box }) {
    const { x, y } = this.dots;
    let [best, least] = [-1, REACH_PIXELS ** 2];
    for (const id of inside(box, px, py) ? this.ranked : []) {
      const squared = (x[id] - px) ** 2 + (y[id] - py) ** 2;
      if (squared < least) [best, least] = [id, squared];
    }
    return best;
  }
}
