// The field view: one field, or two side by side.

import { Camera } from "../draw/camera.js";
import { listen } from "../draw/gestures.js";
import { Plot } from "../draw/plot.js";
import { byId, decimal, el, fill, inputById, reason } from "../page/dom.js";
import { latest } from "../page/latest.js";
import { part, scoredList, wordRun } from "../page/parts.js";
import { FieldFigure } from "./figure.js";
import { mountProbe } from "./probe.js";
import { fieldRows } from "./rows.js";
import { Scale } from "./scale.js";
import { mountSenses } from "./senses.js";

/** @import { FieldCard, Plane, Source } from "../data/types.js" */
/** @import { Point } from "../draw/pen.js" */
/** @import { Page, View } from "../page/app.js" */
/** @import { State } from "../page/state.js" */

/** @typedef {{key: "field" | "beside", figure: FieldFigure, plot: Plot}} Panel */
/** @typedef {{text: string, card: FieldCard | null, problem: string}} Reading */

/** @param {Page} page @returns {View} */
export function mountField(page) {
  /** @type {View} */
  let view = { plots: () => [], rows: () => [] };
  const open = async () => {
    try {
      if (await page.trained) view = mountPanels(page, await page.source.ask("plane", {}));
    } catch (error) {
      fill(byId("field-waiting"), reason(error));
    }
  };
  // Once, when the view is first shown, so that the first map has the machine to itself.
  page.store.watch([], open, "field");
  return { plots: () => view.plots(), rows: () => view.rows() };
}

/** @param {Page} page @param {Plane} plane @returns {View} */
function mountPanels(page, plane) {
  const { store } = page;
  byId("field-waiting").hidden = true;
  byId("field-figure").hidden = false;
  const [camera, scale] = [new Camera(store, "fieldzoom"), new Scale()];
  const key = new Plot(byId("field-key"), scale);
  const panels = /** @type {const} */ (["field", "beside"]).map((name) => {
    const figure = new FieldFigure(plane, scale);
    const panel = { key: name, figure, plot: new Plot(byId(`${name}-canvas`), figure, camera) };
    listen(panel.plot, camera, {
      pick: (point) => pick(page, panel, point),
      hover: (point) =>
        panel.plot.canvas.classList.toggle("pointing", Boolean(point && figure.senseAt(point))),
    });
    mountInput(page, name);
    return panel;
  });
  suggest(page, plane);
  const responding = mountProbe(page, (place) => {
    for (const { figure, plot } of panels) {
      figure.probe = place;
      plot.redraw();
    }
  });
  mountLoading(page, panels, () => {
    scale.fit(
      panels.flatMap(({ figure }) => figure.card ?? []),
      plane,
    );
    for (const plot of [key, ...panels.map((panel) => panel.plot)]) plot.redraw();
  });
  const shown = () => panels.filter(({ plot }) => plot.canvas.offsetParent);
  return {
    plots: () => [...shown().map(({ plot }) => plot), key],
    rows: () => [...shown().flatMap(({ figure }) => fieldRows(figure)), ...responding()],
  };
}

/** @param {Page} page @param {"field" | "beside"} key */
function mountInput({ store }, key) {
  const box = inputById(`${key}-input`);
  box.addEventListener("input", () =>
    store.set({ [key]: box.value, ...(key === "field" && { sense: 0 }) }),
  );
  store.watch([key], (state) => {
    if (box.value !== state[key]) box.value = state[key];
  });
}

/** Examples come from the corpus's own topics. @param {Page} page @param {Plane} plane */
function suggest({ store, summary }, { regions, withSenses = [] }) {
  const commonplace = new Set(summary.words.slice(0, summary.words.length / 25));
  const keywords = regions.flatMap(
    ({ words }) => words.slice(0, 3).find((word) => !commonplace.has(word)) ?? [],
  );
  const words = (withSenses.length ? withSenses : keywords).slice(0, 12);
  inputById("beside-input").placeholder = `${keywords.slice(0, 2).join(" + ")}, or a sentence`;
  fill(
    byId("field-starters"),
    wordRun(words, (field) => store.set({ field, sense: 0 })),
  );
}

/** @param {Source} source @param {string} typed @returns {Promise<Reading>} */
async function read(source, typed) {
  const text = typed.trim();
  try {
    return { text, card: text ? await source.ask("field", { text }) : null, problem: "" };
  } catch (error) {
    return { text, card: null, problem: reason(error) };
  }
}

/** @param {Page} page @param {Panel[]} panels @param {() => void} redraw */
function mountLoading(page, panels, redraw) {
  const { source, store } = page;
  const [first] = panels;
  const loadSenses = mountSenses(page, (senses) => {
    first.figure.senses = senses;
    first.plot.redraw();
  });
  const senses = () => loadSenses(first.figure.card?.word ?? "");
  const load = latest(byId("field-figure"), {
    async ask(/** @type {State} */ state) {
      const readings = await Promise.all(panels.map(({ key }) => read(source, state[key])));
      const both = readings.every(({ card }) => card);
      const question = { first: readings[0].text, second: readings[1].text };
      return { readings, similarity: both ? await source.ask("similarity", question) : null };
    },
    show({ readings, similarity }) {
      for (const [i, reading] of readings.entries()) showReading(panels[i], reading);
      byId("beside-panel").hidden = !readings[1].text;
      showSimilarity(similarity);
      showNearest(page, panels);
      redraw();
      senses();
    },
    fail: (message) => fill(byId("field-problem"), message),
  });
  store.watch(["field", "beside"], load, "field");
  store.watch(["off"], senses, "field");
  store.watch(["sense"], ({ sense }) => {
    first.figure.sense = sense;
    first.plot.redraw();
  });
}

/**
 * Half a word is usually no word, so the last field stays, dimmed, while the next is typed.
 * @param {Panel} panel @param {Reading} reading
 */
function showReading({ key, figure, plot }, { text, card, problem }) {
  fill(byId(`${key}-problem`), problem);
  plot.canvas.classList.toggle("stale", Boolean(problem));
  if (problem) return;
  figure.card = card;
  figure.title = text || (key === "field" ? "The plane and its topics" : "");
  const peaks = card?.peaks.map((peak) => `A peak at ${peak.words.join(", ")}.`) ?? [];
  plot.canvas.setAttribute("aria-label", [`${figure.title}.`, ...peaks].join(" "));
}

/** @param {number | null} similarity */
function showSimilarity(similarity) {
  const panel = byId("similarity");
  if (similarity === null) return fill(panel);
  const unit = el("small", {}, " where 1 is the same, and 0 unrelated");
  fill(
    panel,
    el("h2", {}, "Similarity of the two"),
    el("p", { class: "readout" }, el("strong", {}, decimal(similarity)), unit),
  );
}

/** @param {Page} page @param {Panel[]} panels */
function showNearest({ store }, panels) {
  /** @param {string} field */
  const choose = (field) => store.set({ field, sense: 0 });
  const lists = panels.flatMap(({ figure: { card, title } }) =>
    card ? [part(title, scoredList(card.nearest, decimal, choose))] : [],
  );
  const content = [el("h2", {}, "Nearest words"), el("div", { class: "columns" }, ...lists)];
  fill(byId("nearest"), ...(lists.length ? content : []));
}

/**
 * A click asks who responds there. On a peak of the first field it also opens its sense.
 * @param {Page} page @param {Panel} panel @param {Point} point
 */
function pick({ store }, { figure, plot }, point) {
  const place = figure.extent.fromUnit(plot.projection().toUnit(point));
  store.set({ at: place.map((value) => value.toFixed(3)).join("_"), sense: figure.senseAt(point) });
}
