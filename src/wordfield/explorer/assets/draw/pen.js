// Figures are drawn with a pen, so that the same code paints the canvas and writes the SVG.

/** @typedef {[number, number]} Point */
/** @typedef {{left: number, top: number, right: number, bottom: number}} Box */

/**
 * @typedef {object} Paint
 * @property {string} [fill]
 * @property {string} [stroke]
 * @property {number} [width]
 * @property {number} [alpha]
 * @property {number[]} [dash]
 */

/**
 * @typedef {object} Type
 * @property {string} family
 * @property {number} size
 * @property {string} colour
 * @property {"left" | "center" | "right"} [align]
 * @property {boolean} [italic]
 * @property {boolean} [bold]
 * @property {boolean} [upwards] turned to read from bottom to top
 * @property {string} [halo] a colour to outline the letters with
 */

/**
 * Many small discs, in screen pixels. Later ones cover earlier ones.
 * @typedef {object} Dots
 * @property {Float32Array} x
 * @property {Float32Array} y
 * @property {Float32Array} radius
 * @property {Float32Array} alpha
 * @property {Uint8Array} rgb three numbers a dot
 */

/**
 * @typedef {object} Pen
 * @property {(dots: Dots, box: Box) => void} dots drawn first: they replace what is under them
 * @property {(lines: Point[][], paint: Paint) => void} path filled by the even-odd rule
 * @property {(centre: Point, radius: number, paint: Paint) => void} circle
 * @property {(text: string, at: Point, type: Type) => void} text centred vertically on `at`
 * @property {(box: Box, draw: () => void) => void} clipped
 */

export const HALO = 4;

const ruler = /** @type {CanvasRenderingContext2D} */ (
  document.createElement("canvas").getContext("2d")
);

/** @type {Map<string, number>} */
const widths = new Map();

/** @param {Type} type */
export const cssFont = ({ italic, bold, size, family }) =>
  `${italic ? "italic " : ""}${bold ? "600 " : ""}${size}px ${family}`;

/** @param {string} text @param {Type} type */
export function textWidth(text, type) {
  const font = cssFont(type);
  const key = `${font}\n${text}`;
  let width = widths.get(key);
  if (width === undefined) {
    ruler.font = font;
    width = ruler.measureText(text).width;
    widths.set(key, width);
  }
  return width;
}

/**
 * `text` in lines no wider than `room`, broken at spaces where it can be.
 * @param {string} text @param {Type} type @param {number} room
 */
export function wrapped(text, type, room) {
  const pieces = text
    .split(/(?<=\s)/)
    .flatMap((word) => (textWidth(word, type) > room ? [...word] : word));
  const lines = [""];
  for (const piece of pieces) {
    const line = lines[lines.length - 1];
    if (line && textWidth((line + piece).trimEnd(), type) > room) lines.push(piece);
    else lines[lines.length - 1] += piece;
  }
  return lines.map((line) => line.trimEnd());
}

/** @param {Box} box @param {number} x @param {number} y */
export const inside = (box, x, y) =>
  x >= box.left && x <= box.right && y >= box.top && y <= box.bottom;

/** @param {Box} box @returns {Point[]} */
export const outline = ({ left, top, right, bottom }) => [
  [left, top],
  [right, top],
  [right, bottom],
  [left, bottom],
  [left, top],
];

/**
 * An arrow whose head ends at `to`.
 * @param {Pen} pen @param {Point} from @param {Point} to @param {Paint} paint
 */
export function arrow(pen, from, to, paint) {
  const angle = Math.atan2(to[1] - from[1], to[0] - from[0]);
  const length = 5 + 2.5 * (paint.width ?? 1);
  /** @param {number} turn @returns {Point} */
  const back = (turn) => [
    to[0] - length * Math.cos(angle + turn),
    to[1] - length * Math.sin(angle + turn),
  ];
  pen.path([[from, back(0)]], paint);
  pen.path([[back(-0.38), to, back(0.38), back(0)]], { fill: paint.stroke, alpha: paint.alpha });
}
