import { inside, textWidth } from "./pen.js";

/** @import { Box, Pen, Point, Type } from "./pen.js" */

const CELL = 4;
const LINE_HEIGHT = 1.4;

/** Writes labels inside a box, refusing any that would touch one already written. */
export class Labeller {
  #pen;
  #box;
  #columns;
  #taken;
  /** @type {{text: string, x: number, y: number, dx: number, dy: number}[]} */
  #written = [];

  /** @param {Pen | null} pen null only finds out what would fit @param {Box} box */
  constructor(pen, box) {
    this.#pen = pen;
    this.#box = box;
    this.#columns = Math.max(0, Math.ceil(box.right / CELL)) + 1;
    this.#taken = new Uint8Array(this.#columns * (Math.max(0, Math.ceil(box.bottom / CELL)) + 1));
  }

  /** The label that covers a point. @param {Point} point */
  at([px, py]) {
    return this.#written.find(
      ({ x, y, dx, dy }) => Math.abs(px - x) <= dx && Math.abs(py - y) <= dy,
    );
  }

  /** @param {number} x @param {number} y */
  isFree(x, y) {
    const cell = Math.floor(y / CELL) * this.#columns + Math.floor(x / CELL);
    return inside(this.#box, x, y) && !this.#taken[cell];
  }

  /**
   * Write `text` next to a mark: to its right, or else left, above or below.
   * Returns the label's centre, or null if there was no room.
   * @param {string} text @param {Point} mark @param {Type} type
   * @param {{gap?: number, air?: number}} [room] distance from the mark; space kept clear around
   */
  beside(text, [x, y], type, { gap = 4, air = 1 } = {}) {
    const across = gap + textWidth(text, type) / 2;
    const up = gap + type.size / 2;
    const half = across - gap + 1;
    const within = Math.max(this.#box.left + half, Math.min(this.#box.right - half, x));
    if (!inside(this.#box, x, y)) return null;
    return (
      this.centred(text, [x + across, y], type, air) ||
      this.centred(text, [x - across, y], type, air) ||
      this.centred(text, [within, y - up], type, air) ||
      this.centred(text, [within, y + up], type, air)
    );
  }

  /**
   * @param {string} text @param {Point} centre @param {Type} type @param {number} [air]
   * @returns {Point | null}
   */
  centred(text, [x, y], type, air = 1) {
    const [dx, dy] = [textWidth(text, type) / 2, (LINE_HEIGHT * type.size) / 2];
    if (!inside(this.#box, x - dx, y - dy) || !inside(this.#box, x + dx, y + dy)) return null;
    if (this.#touches(x, y, dx, dy, false)) return null;
    this.reserve([x, y], dx + air, dy + air / 2);
    this.#written.push({ text, x, y, dx, dy });
    this.#pen?.text(text, [x, y], { ...type, align: "center" });
    return [x, y];
  }

  /**
   * Keep labels off a rectangle.
   * @param {Point} centre @param {number} dx half its width @param {number} dy half its height
   */
  reserve([x, y], dx, dy) {
    this.#touches(x, y, dx, dy, true);
  }

  /**
   * Whether a rectangle meets a taken cell; or else, with `take`, take all its cells.
   * @param {number} x @param {number} y @param {number} dx @param {number} dy @param {boolean} take
   */
  #touches(x, y, dx, dy, take) {
    const first = Math.max(0, Math.floor((x - dx) / CELL));
    const last = Math.min(this.#columns - 1, Math.floor((x + dx) / CELL));
    const lastRow = Math.min(y + dy, this.#box.bottom) / CELL;
    for (let row = Math.max(0, Math.floor((y - dy) / CELL)); row <= lastRow; row++) {
      for (let cell = row * this.#columns + first; cell <= row * this.#columns + last; cell++) {
        if (take) this.#taken[cell] = 1;
        else if (this.#taken[cell]) return true;
      }
    }
    return false;
  }
}
