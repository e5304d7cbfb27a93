// Marching squares.

/** @import { Point } from "../draw/pen.js" */

/**
 * The closed lines around where `values` exceed `level`, with the grid as the unit square.
 * @param {Float32Array} values `size` rows of `size`
 * @param {number} size
 * @param {number} level
 * @returns {Point[][]}
 */
export function contours(values, size, level) {
  // A margin of low points around the grid closes every line.
  const width = size + 2;
  const above = new Uint8Array(width * width);
  for (let i = 0; i < values.length; i++) {
    if (values[i] > level) above[(Math.floor(i / size) + 1) * width + (i % size) + 1] = 1;
  }
  const next = links(above, width);
  /** @param {number} at */
  const onGrid = (at) =>
    [at % width, Math.floor(at / width)].map((n) => Math.min(size - 1, Math.max(0, n - 1)));
  /** @param {number} edge @returns {Point} */
  const crossing = (edge) => {
    const [[x0, y0], [x1, y1]] = [onGrid(edge >> 1), onGrid((edge >> 1) + (edge & 1 ? width : 1))];
    const [from, to] = [values[y0 * size + x0], values[y1 * size + x1]];
    const t = from === to ? 0 : (level - from) / (to - from);
    return [(x0 + t * (x1 - x0)) / (size - 1), (y0 + t * (y1 - y0)) / (size - 1)];
  };
  const lines = [];
  for (const first of next.keys()) {
    const line = [crossing(first)];
    for (let edge = first; next.has(edge); ) {
      const following = /** @type {number} */ (next.get(edge));
      next.delete(edge);
      line.push(crossing(following));
      edge = following;
    }
    lines.push(line);
  }
  return lines;
}

/**
 * For each grid edge that a line crosses, the edge that it crosses next.
 * Edge 2n runs from point n along its row, and edge 2n + 1 from point n to the next row.
 * @param {Uint8Array} above @param {number} width
 */
function links(above, width) {
  /** @type {Map<number, number>} */
  const next = new Map();
  for (let at = 0; at < above.length - width - 1; at++) {
    if ((above[at] + above[at + 1] + above[at + width + 1] + above[at + width]) % 4 === 0) continue;
    const corners = [at, at + 1, at + width + 1, at + width].map((corner) => above[corner]);
    const edges = [2 * at, 2 * (at + 1) + 1, 2 * (at + width), 2 * at + 1];
    // Going round the cell, a line joins each rise to the fall that follows it.
    for (let rise = 0; rise < 4; rise++) {
      if (corners[rise] || !corners[(rise + 1) % 4]) continue;
      let fall = rise + 1;
      while (corners[(fall + 1) % 4]) fall++;
      next.set(edges[rise], edges[fall % 4]);
    }
  }
  return next;
}
