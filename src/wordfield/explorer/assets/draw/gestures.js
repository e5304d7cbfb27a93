// Mouse, touch and keyboard on a figure.

/** @import { Camera } from "./camera.js" */
/** @import { Point } from "./pen.js" */
/** @import { Plot } from "./plot.js" */

/**
 * @typedef {object} Reactions
 * @property {(point: Point) => void} pick a click, a tap, or Enter on the centre
 * @property {(point: Point | null) => void} [hover]
 */

const DRAG_PIXELS = 5;
const ARROW_PIXELS = 30;

/** @type {Record<string, Point>} */
const ARROWS = { ArrowLeft: [1, 0], ArrowRight: [-1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };

/** @param {Point} a @param {Point} b */
const distance = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1]);

/** @param {MouseEvent} event @returns {Point} */
const place = (event) => [event.offsetX, event.offsetY];

/** @param {Plot} plot @param {Camera} camera @param {Reactions} reactions */
export function listen(plot, camera, reactions) {
  listenToPointers(plot, camera, reactions);
  listenToKeys(plot, camera, reactions);
  const markZoom = () => plot.canvas.classList.toggle("zoomed", camera.zoom > 1);
  camera.listeners.add(markZoom);
  markZoom();
  /** @param {WheelEvent} event */
  const scroll = (event) => {
    event.preventDefault();
    // A touchpad reports a pinch as a slow wheel with Ctrl held.
    const rate = event.deltaMode ? 0.05 : event.ctrlKey ? 0.01 : 0.002;
    camera.zoomBy(Math.exp(-rate * event.deltaY), plot.projection().toUnit(place(event)));
  };
  plot.canvas.addEventListener("wheel", scroll, { passive: false });
  for (const button of plot.canvas.closest("figure")?.querySelectorAll("[data-zoom]") ?? []) {
    const factor = Number(button.getAttribute("data-zoom"));
    /** @type {HTMLElement} */ (button).onclick = () =>
      factor ? camera.zoomBy(factor) : camera.reset();
  }
}

/** @param {Plot} plot @param {Camera} camera @param {Point} pixels */
function pan(plot, camera, [dx, dy]) {
  const { scaleX, scaleY } = plot.projection();
  camera.moveTo(camera.zoom, camera.x - dx / scaleX, camera.y - dy / scaleY);
}

/** @param {Plot} plot @param {Camera} camera @param {Reactions} reactions */
function listenToPointers(plot, camera, { pick, hover }) {
  const { canvas } = plot;
  /** @type {Map<number, Point>} */
  const pressed = new Map();
  let dragging = false;
  let before = { ...camera };
  canvas.addEventListener("pointerdown", (event) => {
    if (event.button !== 0) return;
    canvas.setPointerCapture(event.pointerId);
    if (!pressed.size) before = { ...camera };
    pressed.set(event.pointerId, place(event));
    dragging = pressed.size > 1;
  });
  canvas.addEventListener("pointermove", (event) => {
    const [was, now] = [pressed.get(event.pointerId), place(event)];
    if (!was) return hover?.(now);
    dragging ||= distance(was, now) > DRAG_PIXELS;
    if (!dragging) return;
    const other = [...pressed.values()].find((point) => point !== was);
    pressed.set(event.pointerId, now);
    if (!other) return pan(plot, camera, [now[0] - was[0], now[1] - was[1]]);
    const spread = distance(now, other) / Math.max(1, distance(was, other));
    camera.zoomBy(spread, plot.projection().toUnit(other));
  });
  canvas.addEventListener("pointerup", (event) => {
    if (pressed.delete(event.pointerId) && !dragging) pick(place(event));
  });
  // The browser has taken the touch for a scroll of the page, so it was no drag.
  canvas.addEventListener("pointercancel", (event) => {
    if (pressed.delete(event.pointerId)) camera.moveTo(before.zoom, before.x, before.y);
  });
  canvas.addEventListener("pointerleave", () => hover?.(null));
}

/** @param {Plot} plot @param {Camera} camera @param {Reactions} reactions */
function listenToKeys(plot, camera, { pick, hover }) {
  plot.canvas.addEventListener("focus", () => {
    const [x, y] = plot.projection().toScreen([camera.x, camera.y]);
    plot.canvas.parentElement?.style.setProperty("--centre-x", `${x}px`);
    plot.canvas.parentElement?.style.setProperty("--centre-y", `${y}px`);
  });
  plot.canvas.addEventListener("keydown", (event) => {
    const { key } = event;
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const centre = plot.projection().toScreen([camera.x, camera.y]);
    const step = event.shiftKey ? ARROW_PIXELS / 6 : ARROW_PIXELS;
    if (key in ARROWS) pan(plot, camera, [step * ARROWS[key][0], step * ARROWS[key][1]]);
    else if (key === "+" || key === "=") camera.zoomBy(1.5);
    else if (key === "-") camera.zoomBy(1 / 1.5);
    else if (key === "0") camera.reset();
    else if (key === "Enter") pick(centre);
    else return;
    event.preventDefault();
    requestAnimationFrame(() => hover?.(centre));
  });
}
