// The trend view: how a word's senses rise and fall along a column of the metadata.

import { Plot } from "../draw/plot.js";
import { bind, offer } from "../page/controls.js";
import { byId, el, fill, inputById } from "../page/dom.js";
import { latest } from "../page/latest.js";
import { mountDiscovery } from "./discovery.js";
import { TrendFigure } from "./figure.js";
import { mountPeriod, showEarliest } from "./passages.js";

/** @import { Trend } from "../data/types.js" */
/** @import { Page, View } from "../page/app.js" */
/** @import { State } from "../page/state.js" */

/** @param {Page} page @returns {View} */
export function mountTrend(page) {
  const { source, store } = page;
  // The first hues already stand for the first groups, in the panel beside the figure.
  const { colours } = page.summary;
  const figure = new TrendFigure([...colours.slice(2), ...colours.slice(0, 2)]);
  const plot = new Plot(byId("trend"), figure);
  bind(store, "trend-input", "field");
  for (const key of /** @type {const} */ (["over", "step", "measure"])) bind(store, key, key);
  const [loadPeriod, discovery] = [
    mountPeriod(page),
    mountDiscovery(page, (found) => showColumn(page, found)),
  ];
  /** @param {Trend | null} trend @param {string} message */
  const show = (trend, message) => {
    figure.trend = trend;
    plot.redraw();
    fill(byId("trend-message"), message);
    byId("measure").hidden = trend?.senses.length === 1;
    describe(trend);
    if (trend) showColumn(page, trend);
    showEarliest(page, trend);
    page.senses.about("trend", trend?.word ?? "");
    loadPeriod(trend);
  };
  const load = latest(byId("trend-figure"), {
    ask: async (/** @type {State} */ { field, over, step }) =>
      field.trim() ? source.ask("trend", { text: field.trim(), over, step }) : null,
    show: (trend) =>
      show(trend, trend ? "" : "Type a word, or choose one of those that changed most."),
    fail: (message) => show(null, message),
  });
  store.watch(["over"], ({ over }) => showColumn(page, { by: over, bin: "" }));
  store.watch(["field", "over", "step", "edits"], load, "trend");
  store.watch(["measure", "period", "sense"], ({ measure, period, sense }) => {
    Object.assign(figure, { chosen: measure, period, sense });
    plot.redraw();
  });
  store.watch(["period"], () => loadPeriod(figure.trend), "trend");
  mountChoosing(page, figure, plot);
  return () => {
    const { trend } = figure;
    if (!trend) return discovery();
    return {
      settings: {
        word: trend.word,
        over: trend.by,
        in_steps_of: `${trend.bin ?? ""}`,
        measure: figure.measure,
      },
      switched: false,
      plots: [plot],
      method: trend.method,
      notes: [byId("trend-caption").textContent],
      rows: () => trend.rows.map((row) => ({ ...row, p: trend.p })),
    };
  };
}

/**
 * The column and the step that were used, which the library chooses if the address does not.
 * @param {Page} page @param {Pick<Trend, "by" | "bin">} used
 */
function showColumn({ summary }, { by, bin }) {
  offer(
    "over",
    summary.columns.map(({ name }) => [name]),
    by,
  );
  inputById("step").placeholder = `${bin ?? ""}`;
  const type = summary.columns.find(({ name }) => name === by)?.type ?? "text";
  byId("step-label").hidden = type === "text";
}

/** @param {Trend | null} trend */
function describe(trend) {
  const key = " Bands and bars are 95% intervals, with the document as the unit.";
  fill(byId("trend-caption"), trend && el("b", {}, trend.summary), trend && key);
  fill(byId("trend-method"), trend?.method);
  byId("trend").ariaLabel = trend?.summary ?? "";
}

/** A click or the arrow keys choose a period. @param {Page} page @param {TrendFigure} figure @param {Plot} plot */
function mountChoosing({ store }, figure, plot) {
  plot.canvas.addEventListener("click", ({ offsetX, offsetY }) =>
    store.set({ period: figure.periodAt(plot.projection(), [offsetX, offsetY]) }),
  );
  plot.canvas.addEventListener("keydown", (event) => {
    const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    const periods = figure.trend?.periods;
    if (!step || !periods || event.altKey || event.metaKey) return;
    event.preventDefault();
    const now = periods.indexOf(store.state.period);
    store.set(
      { period: periods.at(now < 0 ? Math.min(0, step) : (now + step) % periods.length) },
      "typing",
    );
  });
}
