// The field view: one field, or two side by side.

import { Camera } from "../draw/camera.js";
import { listen } from "../draw/gestures.js";
import { Plot } from "../draw/plot.js";
import { bind } from "../page/controls.js";
import { byId, decimal, el, fill, inputById, listed, reason, reveal } from "../page/dom.js";
import { latest } from "../page/latest.js";
import { note, part, scoredList, wordRun } from "../page/parts.js";
import { FieldFigure } from "./figure.js";
import { mountProbe } from "./probe.js";
import { fieldRows } from "./rows.js";
import { Scale } from "./scale.js";

/** @import { FieldCard, Plane, Source } from "../data/types.js" */
/** @import { Point } from "../draw/pen.js" */
/** @import { Page, View } from "../page/app.js" */
/** @import { State } from "../page/state.js" */

/** @typedef {{key: "field" | "beside", figure: FieldFigure, plot: Plot}} Panel */
/** @typedef {{text: string, card: FieldCard | null, problem: string}} Reading */

const OF_ALL_BOOKS = "The fields are of all the books, and the senses' uses of those named below.";
const CAPTIONS = {
  senses: [
    "Each peak is a sense. ",
    "It stands where its kindred words live. Click one for its passages, or anywhere else for the words that respond there.",
  ],
  word: [
    "A word is a landscape over a plane of topics. ",
    "The peaks of a word field serve similarity, and need not be senses. Click anywhere for the words that respond there.",
  ],
};

/** @param {Page} page @returns {Promise<View>} */
export async function mountField(page) {
  const { store, source } = page;
  const plane = await source.ask("plane", {});
  const [camera, scale] = [new Camera(store, "fieldzoom"), new Scale()];
  scale.fit([], plane);
  const key = new Plot(byId("field-key"), scale);
  const shown = () => panels.filter(({ key }) => key === "field" || !byId("beside-panel").hidden);
  /** @type {Panel[]} */
  const panels = /** @type {const} */ (["field", "beside"]).map((name) => {
    const figure = new FieldFigure(plane, scale, () => shown().map(({ figure }) => figure.title));
    const panel = { key: name, figure, plot: new Plot(byId(`${name}-canvas`), figure, camera) };
    listen(panel.plot, camera, {
      pick: (point) => pick(page, panel, point),
      hover: (point) =>
        panel.plot.canvas.classList.toggle("pointing", Boolean(point && figure.peakAt(point))),
    });
    bind(store, `${name}-input`, name, "typed");
    return panel;
  });
  bind(store, "draw", "draw");
  suggest(page, plane);
  const responding = mountProbe(page, (place) => {
    for (const { figure, plot } of panels) {
      figure.probe = place;
      plot.redraw();
    }
  });
  const similarity = mountLoading(page, panels, () => {
    scale.fit(
      panels.flatMap(({ figure }) => figure.card ?? []),
      plane,
    );
    for (const plot of [key, ...panels.map((panel) => panel.plot)]) plot.redraw();
  });
  return () => {
    const [first, second] = shown().map(({ figure }) => (figure.card ? figure.text : ""));
    const [senses, score] = [page.senses.forDownload(), similarity()];
    const pair =
      score === null ? [] : [{ field: first, kind: "similarity", words: second, value: score }];
    return {
      settings: {
        field: first,
        beside: second ?? "",
        drawn: panels[0].figure.card?.drawn ?? "",
        open: store.state.sense,
      },
      switched: senses.rows.length > 0,
      plots: [...shown().map(({ plot }) => plot), key],
      notes: [
        ...senses.notes,
        ...pair.map(({ value }) => `Similarity: ${decimal(value)}.`),
        senses.rows.length && page.shelf.describe(store.state) !== "all" ? OF_ALL_BOOKS : "",
      ],
      rows: () => [
        ...[...shown().flatMap(({ figure }) => fieldRows(figure)), ...pair, ...responding()].map(
          (row) => ({ ...row, books: "all" }),
        ),
        ...senses.rows,
      ],
    };
  };
}

/** Show another word's field, from wherever its name was listed. @param {Page} page @param {string} field */
function choose({ store }, field) {
  store.set({ field });
  reveal(byId("field-figure"));
}

/** Examples come from the corpus's own words. @param {Page} page @param {Plane} plane */
function suggest(page, { regions, ambiguous }) {
  const commonplace = new Set(page.summary.words.slice(0, page.summary.words.length / 25));
  const keywords = regions.flatMap(
    ({ words }) => words.slice(0, 3).find((word) => !commonplace.has(word)) ?? [],
  );
  // A saved page has senses only for the words that it lists.
  const others = page.summary.saved && ambiguous.length ? [] : keywords;
  const words = [...new Set([...ambiguous, ...others])].slice(0, 12);
  inputById("beside-input").placeholder = `${keywords.slice(0, 2).join(" + ")}, or a sentence`;
  fill(
    byId("field-starters"),
    wordRun(words, (word) => choose(page, word)),
  );
}

/** @param {Source} source @param {string} text @param {string} draw @returns {Promise<Reading>} */
async function read(source, text, draw) {
  try {
    return { text, card: text ? await source.ask("field", { text, draw }) : null, problem: "" };
  } catch (error) {
    return { text, card: null, problem: reason(error) };
  }
}

/**
 * Returns the function that gives the similarity on screen.
 * @param {Page} page @param {Panel[]} panels @param {() => void} redraw
 */
function mountLoading(page, panels, redraw) {
  const { source, store } = page;
  /** @type {number | null} */
  let score = null;
  const load = latest(byId("field-figure"), {
    async ask(/** @type {State} */ state) {
      const [first, second] = panels.map(({ key }) => state[key].trim());
      // The last word's tagging would share the encoder with this one's first reading.
      if (first !== panels[0].figure.text) page.senses.about("field", "");
      const [similarity, ...readings] = await Promise.all([
        // If either cannot be read, its own box says why.
        first && second
          ? source.ask("similarity", { first, second, draw: state.draw }).catch(() => null)
          : null,
        ...[first, second].map((text) => read(source, text, state.draw)),
      ]);
      return { readings, similarity };
    },
    show({ readings, similarity }) {
      for (const [i, reading] of readings.entries()) showReading(panels[i], reading);
      const { card } = panels[0].figure;
      const [lead, rest] = CAPTIONS[card && card.drawn !== "senses" ? "word" : "senses"];
      fill(byId("field-caption"), el("b", {}, lead), rest);
      byId("beside-panel").hidden = !readings[1].text;
      score = similarity;
      showSimilarity(similarity);
      showNearest(page, panels);
      redraw();
      page.senses.about("field", card?.word ?? "");
      const [own] = card?.peaks ?? [];
      if (card?.drawn === "one sense" && !store.state.sense)
        store.set({ sense: own.sense ?? "" }, "correction");
    },
    fail: (message) => fill(byId("field-problem"), message),
  });
  store.watch(["field", "beside", "draw", "edits"], load, "field");
  store.watch(["sense"], ({ sense }) => {
    for (const { figure, plot } of panels) {
      figure.sense = sense;
      plot.redraw();
    }
  });
  return () => score;
}

/**
 * Half a word is usually no word, so the last field stays, dimmed, while the next is typed.
 * @param {Panel} panel @param {Reading} reading
 */
function showReading({ key, figure, plot }, { text, card, problem }) {
  const unknown =
    card?.unknown.length && `Left out, as not in the vocabulary: ${listed(card.unknown, 10)}.`;
  fill(byId(`${key}-problem`), problem || unknown || "");
  plot.canvas.classList.toggle("stale", Boolean(problem));
  if (problem) return;
  const kind = card?.drawn === "word field" ? ": its word field" : "";
  const title = card ? text + kind : key === "field" ? "The plane and its topics" : "";
  Object.assign(figure, { card, text, title });
  const peaks = card?.peaks.map(({ sense, label, words }) =>
    sense ? `A peak for ${sense}: ${label}.` : `A peak at ${words.join(", ")}.`,
  );
  plot.canvas.setAttribute("aria-label", [`${title}.`, ...(peaks ?? [])].join(" "));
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
    note("A word is measured by its word field, and a sense by its own."),
  );
}

/** @param {Page} page @param {Panel[]} panels */
function showNearest(page, panels) {
  const lists = panels.flatMap(({ figure: { card, text } }) =>
    card
      ? [
          part(
            text,
            scoredList(card.nearest, decimal, (word) => choose(page, word)),
          ),
        ]
      : [],
  );
  const content = [el("h2", {}, "Nearest words"), el("div", { class: "columns" }, ...lists)];
  fill(byId("nearest"), ...(lists.length ? content : []));
}

/**
 * A click on a sense's peak or name opens that sense. Anywhere else it asks who responds there.
 * @param {Page} page @param {Panel} panel @param {Point} point
 */
function pick({ store, senses }, { figure, plot }, point) {
  const peak = figure.peakAt(point);
  const sense = peak?.sense ?? "";
  const place = peak?.location ?? figure.extent.fromUnit(plot.projection().toUnit(point));
  if (!sense) return store.set({ at: place.map((value) => value.toFixed(3)).join("_"), sense });
  if (senses.shown?.senses.some(({ key }) => key === sense)) return store.set({ at: "", sense });
  store.set({
    field: sense.slice(0, sense.lastIndexOf("/")),
    sense,
    beside: store.state[figure.text === store.state.field.trim() ? "beside" : "field"],
  });
}
