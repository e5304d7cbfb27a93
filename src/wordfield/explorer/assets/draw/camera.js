// Which part of a figure is in sight. A figure's data lie in the unit square, y upwards.

/** @import { Box, Point } from "./pen.js" */
/** @import { Store } from "../page/state.js" */

const [LEAST_ZOOM, MOST_ZOOM] = [0.25, 2000];

export class Camera {
  zoom = 1;
  x = 0.5;
  y = 0.5;
  /** @type {Set<() => void>} */
  listeners = new Set();
  #save;

  /**
   * @param {Store} store
   * @param {"zoom" | "fieldzoom" | "comparezoom"} key where the state keeps this camera
   */
  constructor(store, key) {
    /** @param {string} text */
    this.#save = (text) => store.set({ [key]: text });
    store.watch([key], (state) => {
      const numbers = state[key].split("_").map(Number);
      const valid = numbers.length === 3 && numbers.every(Number.isFinite);
      const [zoom, x, y] = valid ? numbers : [1, 0.5, 0.5];
      Object.assign(this, { zoom: limited(zoom), x, y });
      for (const listener of this.listeners) listener();
    });
  }

  /** @param {number} zoom @param {number} x @param {number} y */
  moveTo(zoom, x, y) {
    this.#save([zoom.toFixed(3), x.toFixed(6), y.toFixed(6)].map(Number).join("_"));
  }

  /**
   * Zoom by `factor`, keeping a point of the unit square where it is on screen.
   * @param {number} factor @param {Point} [fixed]
   */
  zoomBy(factor, [u, v] = [this.x, this.y]) {
    const zoom = limited(this.zoom * factor);
    const shrink = this.zoom / zoom;
    this.moveTo(zoom, u + shrink * (this.x - u), v + shrink * (this.y - v));
  }

  reset() {
    this.#save("");
  }
}

/** @param {number} zoom */
const limited = (zoom) => Math.min(MOST_ZOOM, Math.max(LEAST_ZOOM, zoom));

/** The unit square as one camera sees it in one box of the screen. */
export class Projection {
  /**
   * @param {{zoom: number, x: number, y: number}} camera
   * @param {Box} box
   * @param {number} [aspect] the square's width over its height; without it, it fills the box
   */
  constructor(camera, box, aspect) {
    let [width, height] = [box.right - box.left, box.bottom - box.top];
    if (aspect)
      [width, height] = [Math.min(width, height * aspect), Math.min(height, width / aspect)];
    this.box = box;
    this.zoom = camera.zoom;
    this.scaleX = camera.zoom * width;
    this.scaleY = -camera.zoom * height;
    this.originX = (box.left + box.right) / 2 - camera.x * this.scaleX;
    this.originY = (box.top + box.bottom) / 2 - camera.y * this.scaleY;
  }

  /** @param {Point} point @returns {Point} */
  toScreen([u, v]) {
    return [this.originX + u * this.scaleX, this.originY + v * this.scaleY];
  }

  /** @param {Point} point @returns {Point} */
  toUnit([x, y]) {
    return [(x - this.originX) / this.scaleX, (y - this.originY) / this.scaleY];
  }
}

/** The rectangle of a figure's own coordinates that becomes the unit square. */
export class Extent {
  /** @param {Point} low @param {Point} high */
  constructor(low, high) {
    this.low = low;
    this.size = [high[0] - low[0] || 1, high[1] - low[1] || 1];
    this.aspect = this.size[0] / this.size[1];
  }

  /** @param {Point} point @returns {Point} */
  toUnit([x, y]) {
    return [(x - this.low[0]) / this.size[0], (y - this.low[1]) / this.size[1]];
  }

  /** @param {Point} point @returns {Point} */
  fromUnit([u, v]) {
    return [this.low[0] + u * this.size[0], this.low[1] + v * this.size[1]];
  }
}
