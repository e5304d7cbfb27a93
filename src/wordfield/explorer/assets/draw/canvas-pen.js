import { toRgb } from "./colour.js";
import { cssFont, HALO } from "./pen.js";

/** @import { Box, Dots, Paint, Pen, Point, Type } from "./pen.js" */

const FINE = 4; // a dot's place and radius are kept to this part of a pixel

/** @type {Int32Array[]} */
const discs = [];

/**
 * For each pixel that a dot covers: its steps across and down, and its cover from 1 to 256.
 * @param {number} code the radius, then x and y within the pixel, as digits in base FINE
 */
function discOf(code) {
  if (discs[code]) return discs[code];
  const radius = Math.floor(code / FINE ** 2) / FINE;
  const [x, y] = [Math.floor(code / FINE), code].map(
    (digit) => ((digit % FINE) + 0.5) / FINE - 0.5,
  );
  const [found, reach] = [/** @type {number[]} */ ([]), Math.ceil(radius + 1)];
  for (let down = -reach; down <= reach; down++) {
    for (let across = -reach; across <= reach; across++) {
      const depth = Math.min(1, radius + 0.5 - Math.hypot(across - x, down - y));
      if (depth > 0.05) found.push(across, down, Math.round(256 * depth));
    }
  }
  discs[code] = Int32Array.from(found);
  return discs[code];
}

/** @implements {Pen} */
export class CanvasPen {
  #context;
  #paper = "";
  #ratio = 1;
  /** @type {ImageData | undefined} */
  #image;

  /** @param {HTMLCanvasElement} canvas */
  constructor(canvas) {
    this.#context = /** @type {CanvasRenderingContext2D} */ (
      canvas.getContext("2d", { alpha: false })
    );
  }

  /**
   * Start a frame on clean paper.
   * @param {number} width @param {number} height @param {string} paper
   */
  begin(width, height, paper) {
    const context = this.#context;
    const { canvas } = context;
    const ratio = Math.min(devicePixelRatio, 3);
    const size = [Math.round(width * ratio), Math.round(height * ratio)];
    if (canvas.width !== size[0] || canvas.height !== size[1]) [canvas.width, canvas.height] = size;
    context.setTransform(ratio, 0, 0, ratio, 0, 0);
    Object.assign(context, { lineJoin: "round", lineCap: "round", textBaseline: "middle" });
    Object.assign(context, { globalAlpha: 1, fillStyle: paper });
    context.fillRect(0, 0, width + 1, height + 1);
    this.#paper = paper;
    this.#ratio = ratio;
  }

  /**
   * Written straight into pixels: 50,000 canvas arcs would take several frames.
   * @param {Dots} dots @param {Box} box
   */
  dots({ x, y, radius, alpha, rgb }, box) {
    const ratio = this.#ratio;
    const [left, top] = [Math.round(box.left * ratio), Math.round(box.top * ratio)];
    const image = this.#blank(
      Math.max(1, Math.round(box.right * ratio) - left),
      Math.max(1, Math.round(box.bottom * ratio) - top),
    );
    const { width, height } = image;
    const pixels = new Int32Array(image.data.buffer);
    for (let i = 0; i < x.length; i++) {
      const cx = x[i] * ratio - left;
      const cy = y[i] * ratio - top;
      if (alpha[i] === 0 || !(cx >= 0 && cx < width && cy >= 0 && cy < height)) continue;
      const within = (((cx * FINE) | 0) % FINE) * FINE + (((cy * FINE) | 0) % FINE);
      const disc = discOf(((radius[i] * ratio * FINE + 0.5) | 0) * FINE * FINE + within);
      const column = cx | 0;
      const row = cy | 0;
      const even = rgb[3 * i] | (rgb[3 * i + 2] << 16);
      const odd = rgb[3 * i + 1];
      const opacity = (alpha[i] * 256) | 0;
      for (let k = 0; k < disc.length; k += 3) {
        const px = column + disc[k];
        const py = row + disc[k + 1];
        if (px < 0 || px >= width || py < 0 || py >= height) continue;
        // Red and blue are blended in one multiplication, a byte apart.
        const cover = (disc[k + 2] * opacity) >> 8;
        const under = pixels[py * width + px];
        const redBlue =
          Math.imul(under & 0xff00ff, 256 - cover) + Math.imul(even, cover) + 0x800080;
        const green = ((under >> 8) & 0xff) * (256 - cover) + odd * cover + 0x80;
        pixels[py * width + px] = (0xff << 24) | ((redBlue >> 8) & 0xff00ff) | (green & 0xff00);
      }
    }
    this.#context.putImageData(image, left, top);
  }

  /** @param {Point[][]} lines @param {Paint} paint */
  path(lines, paint) {
    const context = this.#context;
    context.beginPath();
    for (const line of lines) {
      for (const [i, [x, y]] of line.entries()) context[i ? "lineTo" : "moveTo"](x, y);
    }
    this.#paint(paint);
  }

  /** @param {Point} centre @param {number} radius @param {Paint} paint */
  circle([x, y], radius, paint) {
    this.#context.beginPath();
    this.#context.arc(x, y, radius, 0, 2 * Math.PI);
    this.#paint(paint);
  }

  /** @param {string} text @param {Point} at @param {Type} type */
  text(text, [x, y], type) {
    const context = this.#context;
    context.save();
    context.translate(x, y);
    if (type.upwards) context.rotate(-Math.PI / 2);
    context.font = cssFont(type);
    context.textAlign = type.align ?? "left";
    context.globalAlpha = 1;
    if (type.halo) {
      Object.assign(context, { strokeStyle: type.halo, lineWidth: HALO });
      context.setLineDash([]);
      context.strokeText(text, 0, 0);
    }
    context.fillStyle = type.colour;
    context.fillText(text, 0, 0);
    context.restore();
  }

  /** @param {Box} box @param {() => void} draw */
  clipped({ left, top, right, bottom }, draw) {
    const context = this.#context;
    context.save();
    context.beginPath();
    context.rect(left, top, right - left, bottom - top);
    context.clip();
    draw();
    context.restore();
  }

  /** @param {number} width @param {number} height */
  #blank(width, height) {
    if (this.#image?.width !== width || this.#image.height !== height) {
      this.#image = new ImageData(width, height);
    }
    const [paper] = new Uint32Array(Uint8Array.of(...toRgb(this.#paper), 255).buffer);
    new Uint32Array(this.#image.data.buffer).fill(paper);
    return this.#image;
  }

  /** @param {Paint} paint */
  #paint({ fill, stroke, width = 1, alpha = 1, dash = [] }) {
    const context = this.#context;
    context.globalAlpha = alpha;
    if (fill) {
      context.fillStyle = fill;
      context.fill("evenodd");
    }
    if (stroke) {
      Object.assign(context, { strokeStyle: stroke, lineWidth: width });
      context.setLineDash(dash);
      context.stroke();
    }
  }
}
