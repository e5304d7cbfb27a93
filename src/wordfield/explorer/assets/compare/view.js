// The comparison view: which words are used differently on two sides.

import { Camera } from "../draw/camera.js";
import { listen } from "../draw/gestures.js";
import { Plot } from "../draw/plot.js";
import { bind } from "../page/controls.js";
import { byId, el, fill, percent } from "../page/dom.js";
import { latest } from "../page/latest.js";
import { link, needsServer, wordButton } from "../page/parts.js";
import { mountEvidence } from "../trend/axis.js";
import { mountShiftCard } from "./card.js";
import { ShiftFigure } from "./figure.js";
import { mountKeywords } from "./keywords.js";
import { asked, mountSides, settingsOf } from "./sides.js";

/** @import { Comparison, SenseShift, Sides } from "../data/types.js" */
/** @import { Point } from "../draw/pen.js" */
/** @import { Page, View } from "../page/app.js" */
/** @import { State } from "../page/state.js" */
/** @import { Shown } from "../page/download.js" */

/** @typedef {{comparison: Comparison, question: Sides, names: string[]}} Result */

const REACH_PIXELS = 45;

/** @param {Page} page @returns {View} */
export function mountCompare(page) {
  const { source, store, summary } = page;
  if (summary.saved?.pairs.length === 0) {
    const why = summary.books.length > 1 ? "" : ", as its texts are one book with no groups";
    throw new Error(`This page holds no comparison${why}. ${needsServer("make one")}`);
  }
  const figure = new ShiftFigure();
  const camera = new Camera(store, "comparezoom");
  const plot = new Plot(byId("compare"), figure, camera);
  /** The chosen word's. @type {SenseShift[]} */
  let senses = [];
  /** @type {Result | null} */
  let result = null;
  const sides = mountSides(page);
  const showUnit = mountEvidence(page, "compare", "within");
  bind(store, "stratum", "stratum");
  store.watch(["within"], ({ within }) => {
    const column = summary.columns.find(({ name }) => name === within);
    byId("stratum").hidden = (column?.type ?? "text") === "text";
  });
  mountKeywords(page, sides);
  const loadCard = mountShiftCard(page, (word, found) => {
    [figure.chosen, senses] = [word, found];
    plot.redraw();
    markRow(figure.chosen);
  });
  const choose = () => {
    const drawn = result?.comparison.arrows.map(({ word }) => word) ?? [];
    const word = store.state.moved;
    loadCard(result && { word, question: result.question, sides: result.names, drawn });
  };
  /** @param {Result | null} found @param {string} message */
  const show = (found, message) => {
    result = found;
    figure.show(found?.comparison ?? null, found?.names ?? ["", ""]);
    fill(byId("compare-message"), message);
    describe(page, figure.comparison);
    showUnit(found?.comparison.unit);
    choose();
  };
  const load = latest(byId("compare-figure"), {
    async ask(/** @type {State} */ state) {
      const { question, names } = asked(page, sides(state), state);
      return { comparison: await source.ask("comparison", question), question, names };
    },
    show: (found) => show(found, ""),
    fail: (message) => show(null, message),
  });
  /** @param {State} state */
  const compare = (state) => {
    show(null, "Comparing, and shuffling the text to see what chance alone would do…");
    load(state);
  };
  store.watch(["a", "b", "unit", "within", "stratum"], compare, "compare");
  store.watch(["moved", "edits"], choose, "compare");
  bind(store, "compare-search", "moved");
  listen(plot, camera, {
    pick: (point) =>
      store.set({ moved: wordAt(figure, plot, point), comparezoom: store.state.comparezoom }),
  });
  return () => result && shown(page, result, plot, figure.chosen, senses);
}

/** @param {Page} page @param {Comparison | null} comparison */
function describe({ source, store }, comparison) {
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
  const [within, step] = comparison?.confounder ?? [];
  const remedy = () => store.set({ within, stratum: `${step ?? ""}` });
  fill(byId("compare-remedy"), source.live && within && link(`Compare within ${within}`, remedy));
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

/**
 * @param {Page} page @param {Result} result @param {Plot} plot
 * @param {string} chosen @param {SenseShift[]} senses @returns {Shown}
 */
function shown({ source }, { comparison, question, names }, plot, chosen, senses) {
  const shares = senses.map(
    ({ label, share_a, share_b, sampled }) =>
      `${label}${sampled ? ", in a sample" : ""}: ${percent(share_a)} in ${names[0]}, ${percent(share_b)} in ${names[1]}.`,
  );
  return {
    settings: { ...settingsOf(names, question, comparison.unit), chosen },
    switched: false,
    plots: [plot],
    notes: [byId("compare-caption").textContent, ...shares],
    method: comparison.method,
    rows: () => source.ask("allShifts", question),
  };
}
