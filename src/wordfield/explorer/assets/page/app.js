// Puts the page together around a source of answers.

import { mountCompare } from "../compare/view.js";
import { toSvg } from "../draw/svg-pen.js";
import { mountField } from "../field/view.js";
import { mountMap } from "../map/view.js";
import { mountBooks } from "./books.js";
import { byId, counted, integer, reason } from "./dom.js";
import { download, toCsv } from "./download.js";
import { complement } from "./ranges.js";
import { Store } from "./state.js";
import { mountTheme } from "./theme.js";
import { followTraining } from "./training.js";

/** @import { Source, Summary } from "../data/types.js" */
/** @import { Plot } from "../draw/plot.js" */
/** @import { Row } from "./download.js" */
/** @import { State } from "./state.js" */

/**
 * What every view is given.
 * @typedef {object} Page
 * @property {Source} source
 * @property {Summary} summary
 * @property {Store} store
 * @property {(state: State) => string} enabled the books that are on, as ranges
 * @property {Promise<boolean>} trained whether fields can be asked for, once that is known
 */

/**
 * What every view gives back: its figures and its table, for download.
 * @typedef {{plots: () => Plot[], rows: () => Row[]}} View
 */

const VIEWS = ["map", "field", "compare", "methods"];

/** @param {Source} source */
export async function start(source) {
  mountTheme(byId("theme"));
  try {
    mount(source, await source.ask("summary", {}));
  } catch (error) {
    byId("map-message").textContent = reason(error);
  }
}

/** @param {Source} source @param {Summary} summary */
function mount(source, summary) {
  const store = new Store({ view: VIEWS, order: summary.orders, weighting: summary.weightings });
  /** @type {Page} */
  const page = {
    source,
    summary,
    store,
    enabled: (state) => complement(state.off, summary.books.length),
    trained: followTraining(source),
  };
  showTitle(summary);
  mountTabs(store);
  const map = mountMap(page);
  mountBooks(page, map.spotlight);
  mountDownloads(store, { map, field: mountField(page), compare: mountCompare(page) });
  mountShortcuts();
}

/** @param {Summary} summary */
function showTitle({ groups, books, words }) {
  const names = groups.map((group) => group.name);
  const subject =
    names.length <= 3 ? new Intl.ListFormat("en-GB").format(names) : counted(books.length, "book");
  document.title = `${subject} · wordfield`;
  byId("subject").textContent = subject;
  byId("subject").title = `${integer(words.length)} different words`;
}

/** @param {Store} store */
function mountTabs(store) {
  for (const view of VIEWS)
    byId(`${view}-tab`).addEventListener("click", () => store.set({ view }));
  store.watch(["view"], (state) => {
    document.body.dataset.view = state.view;
    for (const view of VIEWS) {
      byId(`${view}-tab`).setAttribute("aria-current", view === state.view ? "page" : "false");
    }
  });
}

/** @param {Store} store @param {Record<string, View>} views */
function mountDownloads(store, views) {
  byId("save-svg").addEventListener("click", () => {
    const { view } = store.state;
    const plots = views[view].plots();
    if (plots.length) download(`wordfield-${view}.svg`, "image/svg+xml", toSvg(plots));
  });
  byId("save-csv").addEventListener("click", () => {
    const { view } = store.state;
    download(`wordfield-${view}.csv`, "text/csv", toCsv(views[view].rows()));
  });
}

/** A key works the visible control that names it in `aria-keyshortcuts`. */
function mountShortcuts() {
  const controls = /** @type {HTMLElement[]} */ ([
    ...document.querySelectorAll("[aria-keyshortcuts]"),
  ]);
  addEventListener("keydown", (event) => {
    const target = /** @type {HTMLElement} */ (event.target);
    if (target.matches("input[type=search], select") || event.metaKey) return;
    // Many keyboards type brackets with AltGr, which Windows reports as Ctrl and Alt together.
    if (event.ctrlKey && !event.altKey) return;
    const control = controls.find(
      (node) => node.getAttribute("aria-keyshortcuts") === event.key && node.offsetParent,
    );
    if (!control) return;
    event.preventDefault();
    if (control instanceof HTMLInputElement) control.select();
    else control.click();
  });
}
