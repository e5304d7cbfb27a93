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

  /** @param {Pen | null} pen null only finds out what would fit @param {Box} box */
  constructor(pen, box) {
    this.#pen = pen;
    this.#box = box;
    this.#columns = Math.max(0, Math.ceil(box.right / CELL)) + 1;
    this.#taken = new Uint8Array(this.#columns * (Math.max(0, Math.ceil(box.bottom / CELL)) + 1));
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
    return (
      this.centred(text, [x + across, y], type, air) ||
      this.centred(text, [x - across, y], type, air) ||
      this.centred(text, [x, y - up], type, air) ||
      this.centred(text, [x, y + up], type, air)
    );
  }

  /**
   * @param {string} text @param {Point} centre @param {Type} type @param {number} [air]
   * @returns {Point | null}
   */
  centred(text, [x, y], type, air = 1) {
    const [dx, dy] = [textWidth(text, type) / 2, (LINE_HEIGHT * type.size) / 2];
    if (!inside(this.#box, x - dx, y - dy) || !inside(this.#box, x + dx, y + dy)) return null;
    const rows = this.#rows({ left: x - dx, top: y - dy, right: x + dx, bottom: y + dy });
    if (rows.some((row) => row.includes(1))) return null;
    this.reserve([x, y], dx + air, dy + air / 2);
    this.#pen?.text(text, [x, y], { ...type, align: "center" });
    return [x, y];
  }

  /**
   * Keep labels off a rectangle.
   * @param {Point} centre @param {number} dx half its width @param {number} dy half its height
   */
  reserve([x, y], dx, dy) {
    const rows = this.#rows({ left: x - dx, top: y - dy, right: x + dx, bottom: y + dy });
    for (const row of rows) row.fill(1);
  }

  /** @param {Box} area */
  #rows({ left, top, right, bottom }) {
    const first = Math.max(0, Math.floor(left / CELL));
    const last = Math.min(this.#columns - 1, Math.floor(right / CELL));
    const lastRow = Math.min(bottom, this.#box.bottom) / CELL;
    const rows = [];
    for (let row = Math.max(0, Math.floor(top / CELL)); row <= lastRow && first <= last; row++) {
      rows.push(this.#taken.subarray(row * this.#columns + first, row * this.#columns + last + 1));
    }
    return rows;
  }
}
