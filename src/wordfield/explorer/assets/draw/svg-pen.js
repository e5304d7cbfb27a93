import { readTheme } from "../page/theme.js";
import { toHex } from "./colour.js";
import { HALO, inside, wrapped } from "./pen.js";
import { smallType } from "./scales.js";
import { finishTweens } from "./tween.js";

/** @import { Box, Dots, Paint, Pen, Point, Type } from "./pen.js" */
/** @import { Plot } from "./plot.js" */

const ANCHORS = { left: "start", center: "middle", right: "end" };

let outlined = 0; // texts in the document that is being written

/** @param {number} value */
const rounded = (value) => Math.round(100 * value) / 100;

/**
 * @param {Element | null} parent
 * @param {string} tag
 * @param {Record<string, string | number | false | undefined>} attributes
 */
function add(parent, tag, attributes = {}) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "number") node.setAttribute(name, String(rounded(value)));
    else if (value) node.setAttribute(name, value);
  }
  parent?.append(node);
  return node;
}

/** @param {Paint} paint */
const painted = ({ fill = "none", stroke, width, alpha, dash }) => ({
  fill,
  stroke,
  opacity: alpha,
  "stroke-width": width,
  "stroke-dasharray": dash?.join(" "),
});

/** @implements {Pen} */
class SvgPen {
  #parent;
  #root;

  /** @param {Element} root @param {Element} parent */
  constructor(root, parent) {
    this.#root = root;
    this.#parent = parent;
  }

  /** @param {Dots} dots @param {Box} box */
  dots({ x, y, radius, alpha, rgb }, box) {
    const layer = add(this.#parent, "g", { class: "dots" });
    for (let i = 0; i < x.length; i++) {
      if (alpha[i] === 0 || !inside(box, x[i], y[i])) continue;
      const fill = toHex(rgb.subarray(3 * i, 3 * i + 3));
      add(layer, "circle", { cx: x[i], cy: y[i], r: radius[i], fill, "fill-opacity": alpha[i] });
    }
  }

  /** @param {Point[][]} lines @param {Paint} paint */
  path(lines, paint) {
    const d = lines.map((line) => `M${line.map((point) => point.map(rounded)).join(" ")}`).join("");
    add(this.#parent, "path", { d, ...painted(paint) });
  }

  /** @param {Point} centre @param {number} r @param {Paint} paint */
  circle([cx, cy], r, paint) {
    add(this.#parent, "circle", { cx, cy, r, ...painted(paint) });
  }

  /** @param {string} text @param {Point} at @param {Type} type */
  text(text, [x, y], type) {
    const shape = {
      x,
      y: y + 0.3 * type.size,
      transform: type.upwards && `rotate(-90 ${x} ${y})`,
      "text-anchor": ANCHORS[type.align ?? "left"],
      "font-family": type.family,
      "font-size": type.size,
      "font-style": type.italic && "italic",
      "font-weight": type.bold && "600",
    };
    // LibreOffice ignores paint-order, and would hide the letters under their own outline.
    const id = type.halo && `text${++outlined}`;
    if (id) {
      const halo = add(this.#parent, "use", { stroke: type.halo, "stroke-width": HALO });
      halo.setAttributeNS("http://www.w3.org/1999/xlink", "xlink:href", `#${id}`);
    }
    // XML has no way to write control characters.
    const legal = text.replace(/[\p{Cc}\ufffe\uffff]/gu, "\ufffd");
    add(this.#parent, "text", { id, ...shape, fill: type.colour }).textContent = legal;
  }

  /** @param {Box} box @param {() => void} draw */
  clipped({ left, top, right, bottom }, draw) {
    const outer = this.#parent;
    const id = `clip${this.#root.querySelectorAll("clipPath").length}`;
    const rectangle = { x: left, y: top, width: right - left, height: bottom - top };
    add(add(outer, "clipPath", { id }), "rect", rectangle);
    this.#parent = add(outer, "g", { "clip-path": `url(#${id})` });
    draw();
    this.#parent = outer;
  }
}

/**
 * What `plots` show now, laid out as on screen, as one SVG document with `notes` beneath.
 * @param {Plot[]} plots @param {string[]} notes @param {string} [description] is not drawn
 */
export function toSvg(plots, notes, description) {
  finishTweens();
  outlined = 0;
  const places = plots.map((plot) => plot.canvas.getBoundingClientRect());
  const left = Math.min(...places.map((place) => place.left));
  const top = Math.min(...places.map((place) => place.top));
  const width = Math.max(...places.map((place) => place.right)) - left;
  const bottom = Math.max(...places.map((place) => place.bottom)) - top;
  const theme = readTheme();
  const [type, leading] = [{ ...smallType(theme), colour: theme.ink }, 1.25 * theme.em];
  const lines = notes.filter(Boolean).flatMap((note) => wrapped(note, type, width - theme.em));
  const height = bottom + (lines.length + 1) * leading;
  const root = add(null, "svg", {
    width,
    height,
    viewBox: `0 0 ${rounded(width)} ${rounded(height)}`,
    "fill-rule": "evenodd",
    "stroke-linejoin": "round",
    "stroke-linecap": "round",
  });
  if (description) add(root, "desc", {}).textContent = description;
  add(root, "rect", { width, height, fill: theme.paper });
  for (const [i, plot] of plots.entries()) {
    const transform = `translate(${places[i].left - left} ${places[i].top - top})`;
    plot.paintWith(new SvgPen(root, add(root, "g", { transform })));
  }
  const pen = new SvgPen(root, add(root, "g", { class: "notes" }));
  for (const [i, line] of lines.entries()) pen.text(line, [2, bottom + (i + 1) * leading], type);
  return new XMLSerializer().serializeToString(root);
}
