import { readTheme } from "../page/theme.js";
import { Projection } from "./camera.js";
import { CanvasPen } from "./canvas-pen.js";

/** @import { Theme } from "../page/theme.js" */
/** @import { Camera } from "./camera.js" */
/** @import { Pen } from "./pen.js" */

/**
 * @typedef {object} Figure
 * @property {(pen: Pen, projection: Projection, theme: Theme) => void} paint
 * @property {(width: number, theme: Theme) => number[]} margins in em: top, right, bottom, left
 * @property {() => number} [aspect]
 * @property {() => boolean} [moving] whether it needs another frame
 */

/** A figure on a canvas, painted again when it, its size, its camera or the theme changes. */
export class Plot {
  #pen;
  #figure;
  #camera;
  #frame = 0;
  #theme = readTheme();

  /** @param {HTMLElement} canvas @param {Figure} figure @param {Camera} [camera] */
  constructor(canvas, figure, camera) {
    this.canvas = /** @type {HTMLCanvasElement} */ (canvas);
    this.#pen = new CanvasPen(this.canvas);
    this.#figure = figure;
    this.#camera = camera ?? { zoom: 1, x: 0.5, y: 0.5 };
    const restyle = () => {
      this.#theme = readTheme();
      this.#paint();
    };
    new ResizeObserver(restyle).observe(canvas);
    addEventListener("themechange", restyle);
    camera?.listeners.add(() => this.redraw());
  }

  projection() {
    const { clientWidth: width, clientHeight: height } = this.canvas;
    const margins = this.#figure.margins(width, this.#theme);
    const [top, right, bottom, left] = margins.map((ems) => Math.round(ems * this.#theme.em));
    const box = { left, top, right: width - right, bottom: height - bottom };
    return new Projection(this.#camera, box, this.#figure.aspect?.());
  }

  redraw() {
    this.canvas.setAttribute("aria-busy", "true");
    this.#frame ||= requestAnimationFrame(() => {
      this.#frame = 0;
      const moving = this.#figure.moving?.();
      this.#paint();
      if (moving) this.redraw();
      else this.canvas.setAttribute("aria-busy", "false");
    });
  }

  /** @param {Pen} pen */
  paintWith(pen) {
    this.#figure.paint(pen, this.projection(), this.#theme);
  }

  #paint() {
    const { clientWidth: width, clientHeight: height } = this.canvas;
    if (!width || !height) return;
    this.#pen.begin(width, height, this.#theme.paper);
    this.paintWith(this.#pen);
  }
}
