import { toRgb } from "./colour.js";
import { cssFont, HALO } from "./pen.js";

/** @import { Box, Dots, Paint, Pen, Point, Type } from "./pen.js" */

/** @implements {Pen} */
export class CanvasPen {
  #context;
  #paper = "";
  #ratio = 1;
  /** @type {ImageData | undefined} */
  #image;

  /** @param {HTMLCanvasElement} canvas */
  constructor(canvas) {
    this.#context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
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
    const pixels = new Uint8Array(image.data.buffer);
    for (let i = 0; i < x.length; i++) {
      if (alpha[i] === 0) continue;
      const cx = x[i] * ratio - left - 0.5;
      const cy = y[i] * ratio - top - 0.5;
      const reach = radius[i] * ratio + 0.5;
      const firstColumn = Math.max(0, Math.ceil(cx - reach));
      const lastColumn = Math.min(width - 1, Math.floor(cx + reach));
      const lastRow = Math.min(height - 1, Math.floor(cy + reach));
      for (let row = Math.max(0, Math.ceil(cy - reach)); row <= lastRow; row++) {
        const dy = row - cy;
        for (let column = firstColumn; column <= lastColumn; column++) {
          const dx = column - cx;
          const depth = reach - Math.sqrt(dx * dx + dy * dy);
          if (depth <= 0) continue;
          const cover = alpha[i] * Math.min(1, depth);
          const at = 4 * (row * width + column);
          pixels[at] += cover * (rgb[3 * i] - pixels[at]) + 0.5;
          pixels[at + 1] += cover * (rgb[3 * i + 1] - pixels[at + 1]) + 0.5;
          pixels[at + 2] += cover * (rgb[3 * i + 2] - pixels[at + 2]) + 0.5;
        }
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
