// The trend view: how a word's senses, or several words, rise and fall along a column.

import { Plot } from "../draw/plot.js";
import { bind } from "../page/controls.js";
import { byId, el, fill } from "../page/dom.js";
import { latest } from "../page/latest.js";
import { link } from "../page/parts.js";
import { AXIS, axisOf, mountAxis, settingsOf } from "./axis.js";
import { mountDiscovery } from "./discovery.js";
import { TrendFigure } from "./figure.js";
import { mountPeriod, showEarliest } from "./passages.js";

/** @import { Axis, Trend } from "../data/types.js" */
/** @import { Page, View } from "../page/app.js" */
/** @import { State } from "../page/state.js" */

/** @typedef {{trend: Trend, axis: Axis}} Result */

/** @param {Page} page @returns {View} */
export function mountTrend(page) {
  const { store } = page;
  // The first hues already stand for the first groups, in the panel beside the figure.
  const { colours } = page.summary;
  const figure = new TrendFigure([...colours.slice(2), ...colours.slice(0, 2)]);
  const plot = new Plot(byId("trend"), figure);
  bind(store, "trend-input", "field");
  bind(store, "measure", "measure");
  const showAxis = mountAxis(page);
  const [loadPeriod, discovery] = [mountPeriod(page), mountDiscovery(page, showAxis)];
  /** @type {Result | null} */
  let result = null;
  const redraw = () => {
    const { measure, period, sense } = store.state;
    Object.assign(figure, { trend: result?.trend ?? null, chosen: measure, period, sense });
    for (const radio of byId("measure").querySelectorAll("input"))
      radio.checked = radio.value === figure.measure;
    describe(page, figure);
    plot.redraw();
  };
  /** @param {Result | null} found @param {string} message */
  const show = (found, message) => {
    result = found;
    redraw();
    fill(byId("trend-message"), message);
    byId("measure").hidden = found?.trend.senses.length === 1;
    if (found) showAxis(found.trend);
    showEarliest(page, figure.trend);
    page.senses.about("trend", found?.trend.queries ? "" : (found?.trend.word ?? ""));
    loadPeriod(found);
  };
  const prompt = page.source.live
    ? "Type a word, or several: liberty, freedom."
    : "Type a word, or choose one under “Largest changes”.";
  const load = latest(byId("trend-figure"), {
    ask: async (/** @type {State} */ state) =>
      state.field.trim() ? { trend: await ask(page, state), axis: axisOf(state) } : null,
    show: (found) => show(found, found ? "" : prompt),
    fail: (message) => show(null, message),
  });
  store.watch(["field", ...AXIS, "earliest", "edits"], load, "trend");
  store.watch(["measure", "period", "sense"], redraw);
  store.watch(["period"], () => loadPeriod(result), "trend");
  mountChoosing(page, figure, plot);
  return () => {
    if (!result) return discovery();
    const { trend, axis } = result;
    return {
      settings: { word: trend.word, ...settingsOf(trend, axis), measure: figure.measure },
      switched: false,
      plots: [plot],
      notes: [byId("trend-caption").textContent],
      method: trend.method,
      rows: () => trend.rows,
    };
  };
}

/**
 * Queries with commas between them are drawn as a word's senses are, a line for each.
 * @param {Page} page @param {State} state @returns {Promise<Trend>}
 */
async function ask({ source }, state) {
  const question = { text: state.field.trim(), ...axisOf(state) };
  // A comma between digits is part of a number.
  if (!/\D,|,\D/.test(question.text))
    return source.ask("trend", { ...question, earliest: state.earliest });
  const found = await source.ask("frequency", question);
  const senses = found.queries.map((query) => ({ key: query, label: query }));
  return { ...found, word: found.queries.join(", "), revision: "", senses, earliest: [] };
}

/** @param {Page} page @param {TrendFigure} figure */
function describe({ source, store }, figure) {
  const { trend, corrected } = figure;
  const key = [
    ` Bands and bars are 95% intervals, with the ${trend?.unit} as the unit.`,
    corrected && " The shares are corrected by the audit, and thin lines are the tags as they are.",
    figure.unaudited && " Crosses are uncorrected, as no audit covers their period.",
    trend?.rows.some(({ units }) => units === 1) && ` A hollow point rests on one ${trend.unit}.`,
  ];
  fill(byId("trend-caption"), ...(trend ? [el("b", {}, trend.summary), ...key] : []));
  const [trendwithin, step] = trend?.confounder ?? [];
  const remedy = () => store.set({ trendwithin, step: `${step ?? ""}` });
  fill(
    byId("trend-remedy"),
    source.live && trendwithin && link(`Test within ${trendwithin}`, remedy),
  );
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
