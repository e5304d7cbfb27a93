// The comparison view: which words are used differently on two sides.

import { Camera } from "../draw/camera.js";
import { listen } from "../draw/gestures.js";
import { Plot } from "../draw/plot.js";
import { bind } from "../page/controls.js";
import { byId, el, fill, percent } from "../page/dom.js";
import { latest } from "../page/latest.js";
import { link, wordButton } from "../page/parts.js";
import { mountShiftCard } from "./card.js";
import { ShiftFigure } from "./figure.js";
import { asked, mountSides } from "./sides.js";

/** @import { Comparison, ShiftCard, Sides } from "../data/types.js" */
/** @import { Point } from "../draw/pen.js" */
/** @import { Page, View } from "../page/app.js" */
/** @import { State } from "../page/state.js" */
/** @import { Shown } from "../page/download.js" */

/** @typedef {{comparison: Comparison, question: Sides, names: string[]}} Result */

const REACH_PIXELS = 45;

/** @param {Page} page @returns {View} */
export function mountCompare(page) {
  const { source, store } = page;
  const figure = new ShiftFigure();
  const camera = new Camera(store, "comparezoom");
  const plot = new Plot(byId("compare"), figure, camera);
  /** @type {ShiftCard | null} */
  let card = null;
  /** @type {Result | null} */
  let result = null;
  const sides = mountSides(page);
  const loadCard = mountShiftCard(page, (shown) => {
    card = shown;
    figure.chosen = card?.row.word ?? "";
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
  store.watch(["a", "b", "within", "stratum"], compare, "compare");
  store.watch(["moved", "edits"], choose, "compare");
  bind(store, "compare-search", "moved");
  listen(plot, camera, {
    pick: (point) =>
      store.set({ moved: wordAt(figure, plot, point), comparezoom: store.state.comparezoom }),
  });
  return () => result && shown(result, plot, card);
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
  const [within, stratum] = comparison?.confounder ?? [];
  const remedy =
    within && source.live && link(`Compare within ${within}`, () => store.set({ within, stratum }));
  fill(byId("compare-warning"), comparison?.warning && `${comparison.warning} `, remedy);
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

/** @param {Result} result @param {Plot} plot @param {ShiftCard | null} card @returns {Shown} */
function shown({ comparison, question: { within, stratum }, names }, plot, card) {
  const senses = card && card.senses.length > 1 ? card.senses : [];
  /** @template Item @param {string} what @param {Item[]} pair */
  const bySide = (what, pair) =>
    Object.fromEntries(pair.map((value, i) => [`${what} in ${names[i]}`, value]));
  const shares = senses.map(
    ({ key, label, shares }) =>
      `${key} (${label}): ${shares.map((share, i) => `${percent(share)} in ${names[i]}`).join(", ")}.`,
  );
  const others =
    card && !comparison.rows.some(({ word }) => word === card.row.word) ? [card.row] : [];
  return {
    settings: {
      from: names[0],
      to: names[1],
      within,
      in_steps_of: stratum,
      chosen: card?.row.word ?? "",
    },
    switched: false,
    plots: [plot],
    method: comparison.method,
    notes: [byId("compare-caption").textContent, comparison.warning ?? [], shares].flat(),
    rows: () => [
      ...[...comparison.rows, ...others].map(({ counts, ...row }) => ({
        ...row,
        ...bySide("count", counts),
        ...(row.word === card?.row.word &&
          bySide(
            "neighbours",
            card.neighbours.map((words) => words.join(" ")),
          )),
      })),
      ...senses.map(({ key, label, shares }) => ({
        word: key,
        sense: label,
        ...bySide("share", shares),
      })),
    ],
  };
}
