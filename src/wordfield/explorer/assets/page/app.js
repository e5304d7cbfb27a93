// Puts the page together around a source of answers.

import { mountCompare } from "../compare/view.js";
import { mountConcordance } from "../concordance/view.js";
import { mountField } from "../field/view.js";
import { mountMap } from "../map/view.js";
import { mountSenseKeys } from "../senses/keys.js";
import { SensesPanel } from "../senses/panel.js";
import { mountTeach } from "../teach/view.js";
import { mountTrend } from "../trend/view.js";
import { mountBooks } from "./books.js";
import { mountCopies } from "./copies.js";
import { byId, counted, el, fill, integer, reason } from "./dom.js";
import { mountDownloads } from "./download.js";
import { grouped, mountGrouping, restoreGrouping } from "./grouping.js";
import { attend } from "./latest.js";
import { notify, warnOfAll } from "./notices.js";
import { link } from "./parts.js";
import { showWarnings } from "./remarks.js";
import { Shelf } from "./shelf.js";
import { readAddress, Store } from "./state.js";
import { followStatus } from "./status.js";
import { kept } from "./storage.js";
import { mountTheme } from "./theme.js";

/** @import { Source, Status, Summary } from "../data/types.js" */
/** @import { Shown } from "./download.js" */

/**
 * What every view is given.
 * @typedef {object} Page
 * @property {Source} source
 * @property {Summary} summary
 * @property {Store} store
 * @property {Shelf} shelf
 * @property {SensesPanel} senses
 * @property {Promise<void>} trained resolves once there is a model
 */

/**
 * What every view gives back: the function that says what it shows, for download.
 * @typedef {() => Shown | null} View
 */

const VIEWS = ["map", "field", "concordance", "teach", "trend", "compare", "methods"];
const QUERIED = ["field", "concordance", "teach", "trend"];
const CHOICES = {
  view: VIEWS,
  draw: ["senses", "word"],
  sort: ["place", "left", "right", "confidence"],
  context: ["words", "sentence", "paragraph"],
  score: ["log_dice", "log_likelihood"],
  task: ["teach", "audit"],
  measure: ["share", "rate"],
};

/** @param {Source} plain */
export async function start(plain) {
  mountTheme(byId("theme"));
  await restoreGrouping(plain);
  const source = grouped(plain, readAddress());
  /** @type {Store | undefined} */
  let store;
  let revision = "";
  /** @type {Promise<void>} */
  const trained = new Promise((resolve) =>
    followStatus(plain, (/** @type {Status} */ { ready, edits, warnings }) => {
      warnOfAll(warnings);
      revision = edits;
      if (store && store.state.edits !== edits) store.set({ edits }, "correction");
      if (ready) resolve();
    }),
  );
  try {
    const asked = attend(byId("map-figure"), () => source.ask("summary", {}));
    const summary = await asked.answer;
    warnOfAll(asked.warnings);
    store = new Store(
      { ...CHOICES, order: summary.orders, weighting: summary.weightings },
      revision,
    );
    const page = { source, summary, store, shelf: new Shelf(summary), trained };
    mount({ ...page, senses: new SensesPanel(page) });
  } catch (error) {
    fill(byId("map-message"), reason(error));
    const afresh = () => location.replace(location.href.split("#")[0]);
    const way = link("Start afresh", afresh);
    if (location.hash) notify("address", "The page cannot show what this address names. ", way);
    addEventListener("hashchange", () => location.reload());
  }
}

/** @param {Page} page */
function mount(page) {
  showTitle(page.summary);
  reportChange(page.summary);
  mountTabs(page.store);
  const { view: map, spotlight } = mountMap(page);
  mountBooks(page, spotlight);
  mountGrouping(page);
  mountCopies(page);
  mountDownloads(page, {
    map,
    field: whenShown(page, "field", mountField, page.trained),
    concordance: whenShown(page, "concordance", mountConcordance, page.trained),
    teach: whenShown(page, "teach", mountTeach, page.trained),
    trend: whenShown(page, "trend", mountTrend, page.trained),
    compare: whenShown(page, "compare", mountCompare),
  });
  mountShortcuts();
  mountSenseKeys(page.store);
  page.store.watch(["view", "field", "word", "moved"], () => byId("details").scrollTo(0, 0));
}

/**
 * Mount a view when it is first shown, so that the first map has the machine to itself.
 * @param {Page} page @param {string} name @param {(page: Page) => View | Promise<View>} mountView
 * @param {Promise<void>} [needed]
 * @returns {View}
 */
function whenShown(page, name, mountView, needed) {
  const section = byId(`${name}-view`);
  /** @type {View} */
  let view = () => null;
  const open = async () => {
    await needed;
    section.ariaBusy = "true";
    try {
      const { answer, warnings } = attend(section, async () => mountView(page));
      view = await answer;
      showWarnings(section, warnings);
    } catch (error) {
      fill(section, el("p", { class: "message" }, reason(error)));
    }
    section.classList.remove("waiting");
    section.ariaBusy = "false";
  };
  page.store.watch([], open, name);
  return () => view();
}

/** @param {Summary} summary */
function showTitle({ groups, books, words }) {
  const names = groups.map((group) => group.name);
  const brief = names.length <= 3 && names.join().length <= 40;
  const subject = brief
    ? new Intl.ListFormat("en-GB").format(names)
    : counted(books.length, "book");
  document.title = `${subject} · wordfield`;
  byId("subject").textContent = subject;
  byId("subject").title = `${integer(words.length)} different words`;
}

/** @param {Summary} summary */
function reportChange({ fingerprint, saved }) {
  if (saved) return;
  const before = kept("sessionStorage", "fingerprint");
  kept("sessionStorage", "fingerprint", fingerprint);
  if (before && before !== fingerprint)
    notify("changed", "The texts or their settings have changed. This page shows the new ones.");
}

/** @param {{view: string}} state */
function showParts({ view }) {
  document.body.dataset.view = view;
  for (const part of document.querySelectorAll("[data-in]"))
    part.classList.toggle("elsewhere", !part.matches(`[data-in~="${view}"]`));
}

/** The word last chosen, in whichever view, goes along to those that take a query. @param {Store} store */
function mountTabs(store) {
  let chosen = "";
  for (const key of /** @type {const} */ (["word", "moved", "field"]))
    store.watch([key], (state) => {
      chosen = state[key] || state.field || state.word || state.moved;
    });
  for (const view of VIEWS)
    byId(`${view}-tab`).addEventListener("click", () =>
      store.set(QUERIED.includes(view) ? { view, field: chosen } : { view }),
    );
  store.watch(["view"], (state) => {
    showParts(state);
    scrollTo(0, 0);
    for (const view of VIEWS) {
      byId(`${view}-tab`).setAttribute("aria-current", view === state.view ? "page" : "false");
    }
  });
}

/** A key works the visible control that names it in `aria-keyshortcuts`; the last, if several do. */
function mountShortcuts() {
  addEventListener("keydown", (event) => {
    const target = /** @type {HTMLElement} */ (event.target);
    const typing = target.matches("input:not([type=checkbox], [type=radio]), textarea, select");
    if (typing && event.key === "Escape") {
      event.preventDefault(); // or a search box would be emptied
      return target.blur();
    }
    // Many keyboards type brackets with AltGr, which Windows reports as Ctrl and Alt together.
    if (typing || event.metaKey || (event.ctrlKey && !event.altKey)) return;
    const control = /** @type {HTMLElement[]} */ ([
      ...document.querySelectorAll("[aria-keyshortcuts]"),
    ]).findLast(
      (node) => node.getAttribute("aria-keyshortcuts") === event.key && node.checkVisibility(),
    );
    if (!control) return;
    event.preventDefault();
    if (!(control instanceof HTMLInputElement)) return control.click();
    control.focus();
    control.select();
  });
}
