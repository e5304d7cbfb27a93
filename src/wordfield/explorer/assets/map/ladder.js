// The H(L) readout and the entropy ladder.

import { Plot } from "../draw/plot.js";
import { legend, smallType, ticks } from "../draw/scales.js";
import { byId, decimal, el, fill, percent } from "../page/dom.js";
import { latest } from "../page/latest.js";

/** @import { Rung } from "../data/types.js" */
/** @import { Projection } from "../draw/camera.js" */
/** @import { Pen, Point } from "../draw/pen.js" */
/** @import { Page } from "../page/app.js" */
/** @import { Theme } from "../page/theme.js" */

/**
 * Returns the function that loads the ladder of some books.
 * @param {Page} page
 */
export function mountLadder({ source, store, summary }) {
  /** @type {Rung[]} */
  let rungs = [];
  const plot = new Plot(byId("ladder"), {
    margins: () => [1.9, 0.5, 2.6, 1.6],
    paint: (pen, projection, theme) => paint(pen, projection, theme, rungs, store.state.order),
  });
  const update = () => {
    showReadout(rungs.find((rung) => rung.order === store.state.order));
    plot.redraw();
  };
  store.watch(["order"], update);
  plot.canvas.addEventListener("click", (event) => {
    const [along] = plot.projection().toUnit([event.offsetX, event.offsetY]);
    const order = Math.round(along * (rungs.length - 1));
    if (summary.orders.includes(order)) store.set({ order });
  });
  /** @param {Rung[]} answer */
  const show = (answer) => {
    rungs = answer;
    update();
  };
  return latest(byId("entropy"), {
    ask: (/** @type {string} */ books) => source.ask("ladder", { books }),
    show,
    fail: () => show([]),
  });
}

/** @param {Rung | undefined} rung */
function showReadout(rung) {
  if (!rung) {
    fill(byId("readout"), "–");
    return fill(byId("ladder-note"));
  }
  const value = el("strong", {}, decimal(rung.entropy));
  const unit = el("small", {}, " bits a word");
  fill(byId("readout"), el("i", {}, "H"), `(${rung.order}) = `, value, unit);
  fill(
    byId("ladder-note"),
    rung.held_out !== null && `On held-out text: ${decimal(rung.held_out)} bits. `,
    `${percent(rung.seen_once)} of the contexts occur only once.`,
  );
}

/** @param {Pen} pen @param {Projection} projection @param {Theme} theme @param {Rung[]} rungs @param {number} order */
function paint(pen, projection, theme, rungs, order) {
  if (rungs.length < 2) return;
  const { left, right, top, bottom } = projection.box;
  const type = { ...smallType(theme), size: 0.72 * theme.em };
  const most = Math.ceil(
    Math.max(1, ...rungs.flatMap((rung) => [rung.entropy, rung.held_out ?? 0])),
  );
  /** @param {number} length @param {number} bits */
  const at = (length, bits) => projection.toScreen([length / (rungs.length - 1), bits / most]);
  for (const { value, text } of ticks(0, most, 4)) {
    pen.path([[at(0, value), [right, at(0, value)[1]]]], { stroke: theme.rule });
    pen.text(text, [left - 8, at(0, value)[1]], { ...type, align: "right" });
  }
  const [x] = at(order, 0);
  pen.path(
    [
      [
        [x, top],
        [x, bottom],
      ],
    ],
    { stroke: theme.accent },
  );
  for (const rung of rungs) {
    const mark = rung.order === order ? { colour: theme.accent, bold: true } : {};
    const place = /** @type {Point} */ ([at(rung.order, 0)[0], bottom + 0.9 * theme.em]);
    pen.text(String(rung.order), place, { ...type, align: "center", ...mark });
  }
  pen.text("order L", [(left + right) / 2, bottom + 2 * theme.em], { ...type, align: "center" });
  const heldOut = rungs.flatMap((rung) =>
    rung.held_out === null ? [] : [at(rung.order, rung.held_out)],
  );
  const curves = [
    {
      text: "H(L)",
      points: rungs.map((rung) => at(rung.order, rung.entropy)),
      fill: theme.ink,
      dash: [],
    },
    { text: "held out", points: heldOut, fill: theme.paper, dash: [2, 3] },
  ].map(({ text, points, fill, dash }) => {
    /** @param {Pen} pen @param {Point} point */
    const mark = (pen, point) => pen.circle(point, 2.6, { fill, stroke: theme.ink });
    pen.path([points], { stroke: theme.ink, width: 1.2, dash });
    for (const point of points) mark(pen, point);
    return { text, mark };
  });
  legend(curves, right, theme).paint(pen, [0, 0]);
}
