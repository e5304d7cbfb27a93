// The comparison view: which words are used differently on two sides.

import { Camera } from "../draw/camera.js";
import { listen } from "../draw/gestures.js";
import { Plot } from "../draw/plot.js";
import { byId, el, fill, inputById } from "../page/dom.js";
import { latest } from "../page/latest.js";
import { wordButton } from "../page/parts.js";
import { mountShiftCard } from "./card.js";
import { ShiftFigure } from "./figure.js";
import { mountSides } from "./sides.js";

/** @import { Comparison } from "../data/types.js" */
/** @import { Point } from "../draw/pen.js" */
/** @import { Page, View } from "../page/app.js" */
/** @import { Side } from "./sides.js" */

const REACH_PIXELS = 45;

/** @param {Page} page @returns {View} */
export function mountCompare(page) {
  const { source, store } = page;
  const figure = new ShiftFigure();
  const camera = new Camera(store, "comparezoom");
  const plot = new Plot(byId("compare"), figure, camera);
  const [sides, loadCard] = [mountSides(page), mountShiftCard(page)];
  const choose = () => {
    const word = figure.comparison ? store.state.moved : "";
    figure.chosen = word;
    plot.redraw();
    markRow(word);
    loadCard({ word, sides: sides(store.state) });
  };
  /** @param {Comparison | null} comparison @param {string} message */
  const show = (comparison, message) => {
    figure.show(
      comparison,
      sides(store.state).map((side) => side.name),
    );
    fill(byId("compare-message"), message);
    describe(page, comparison);
    choose();
  };
  const load = latest(byId("compare-figure"), {
    ask: (/** @type {Side[]} */ [a, b]) => source.ask("comparison", { a: a.books, b: b.books }),
    show: (comparison) => show(comparison, ""),
    fail: (message) => show(null, message),
  });
  const compare = () => {
    show(null, "Comparing, and shuffling the text to see what chance alone would do…");
    load(sides(store.state));
  };
  store.watch(["a", "b"], compare, "compare");
  store.watch(["moved"], choose, "compare");
  mountSearch(page);
  listen(plot, camera, { pick: (point) => store.set({ moved: wordAt(figure, plot, point) }) });
  return { plots: () => [plot], rows: () => rows(figure) };
}

/** @param {Page} page */
function mountSearch({ store }) {
  const box = inputById("compare-search");
  box.addEventListener("change", () => store.set({ moved: box.value.trim() }));
  store.watch(["moved"], ({ moved }) => {
    box.value = moved;
  });
}

/** @param {Page} page @param {Comparison | null} comparison */
function describe({ store }, comparison) {
  const items = comparison?.rows.map(({ word, shift, significant }) =>
    el(
      "li",
      {},
      wordButton(word, (moved) => store.set({ moved })),
      el("span", { class: significant ? "number sure" : "number" }, shift.toFixed(2)),
    ),
  );
  fill(byId("ranking"), ...(items ?? []));
  fill(byId("compare-method"), comparison?.method);
  if (!comparison) return fill(byId("compare-caption"));
  fill(
    byId("compare-caption"),
    el("b", {}, `${comparison.summary}. `),
    "Shifts are measured in all dimensions; the arrows show two.",
  );
}

/** @param {string} word */
function markRow(word) {
  for (const button of byId("ranking").querySelectorAll("button")) {
    button.setAttribute("aria-pressed", String(button.textContent === word));
  }
}

/** @param {ShiftFigure} figure @param {Plot} plot @param {Point} point */
function wordAt(figure, plot, [px, py]) {
  let [best, least] = ["", REACH_PIXELS];
  for (const { word, from, to } of figure.arrows) {
    for (const end of [from, to]) {
      const [x, y] = figure.place(plot.projection(), end);
      const distance = Math.hypot(x - px, y - py);
      if (distance < least) [best, least] = [word, distance];
    }
  }
  return best;
}

/** @param {ShiftFigure} figure */
function rows({ comparison, names: [a, b] }) {
  return (comparison?.rows ?? []).map(({ word, shift, q, significant, counts }) => ({
    word,
    shift,
    q,
    significant: significant ? "yes" : "no",
    [`count in ${a}`]: counts[0],
    [`count in ${b}`]: counts[1],
  }));
}
