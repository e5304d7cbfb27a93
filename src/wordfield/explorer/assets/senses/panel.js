// The senses of the word that a view is about: their shares in the enabled books, their passages,
// and the controls that edit them.

import { byId, counted, el, fill, percent, reveal, sum } from "../page/dom.js";
import { latest } from "../page/latest.js";
import { badge, bars, formsNote, link, needsServer, note, passageList } from "../page/parts.js";
import { Editor } from "./editor.js";

/** @import { Sense, Senses } from "../data/types.js" */
/** @import { Page } from "../page/app.js" */

const VIEWS = ["field", "concordance", "teach", "trend"];
const ABSENT = "It does not occur in the books that are switched on.";

export class SensesPanel {
  /** What is on screen. @type {Senses | null} */
  shown = null;
  /** Each view's word or query. @type {Map<string, string>} */
  #subjects = new Map();
  #page;
  #load;
  #tagging = el("div", { class: "tagging" });

  /** @param {Omit<Page, "senses">} page */
  constructor(page) {
    const { source, store, shelf } = page;
    const panel = byId("senses");
    this.#page = page;
    this.editor = new Editor(page);
    /** @param {Senses | null} found @param {string} [message] */
    const show = (found, message) => {
      this.shown = found;
      const failure = message ? [el("h2", {}, "Senses"), note(message)] : [];
      fill(panel, ...(found ? this.#describe(found) : failure));
      this.#open();
      tag(found?.pending ? found.word : "");
    };
    // The senses come from a sample, and the other uses are tagged behind them.
    const tag = latest(this.#tagging, {
      ask: async (/** @type {string} */ word) => word && source.ask("tagging", { word }),
      show: (tagged) => tagged && this.#reload(),
      fail: (message) => fill(this.#tagging, note(message)),
    });
    this.#load = latest(panel, {
      ask: async (/** @type {string} */ word) => {
        const { random, view } = store.state;
        // A trend has no switches, and is of all the books.
        const books = shelf.enabled(view === "trend" ? { off: [], only: [] } : store.state);
        return word ? source.ask("senses", { word, books, random }) : null;
      },
      show: (found) => show(found),
      fail: (message) => show(null, message),
    });
    store.watch(["view", "off", "only", "random", "edits"], () => this.#reload(), ...VIEWS);
    store.watch(["sense"], () => {
      const opened = this.#open();
      if (opened && store.state.view === "field") reveal(opened);
    });
  }

  /** Say which word or query a view is about; "" for none. @param {string} view @param {string} word */
  about(view, word) {
    if (word === (this.#subjects.get(view) ?? "")) return;
    this.#subjects.set(view, word);
    this.#reload();
  }

  #reload() {
    this.#load(this.#subjects.get(this.#page.store.state.view) ?? "");
  }

  #open() {
    const buttons = [...byId("senses").querySelectorAll(".sense > button")];
    const chosen = this.shown?.senses.findIndex(({ key }) => key === this.#page.store.state.sense);
    for (const [i, button] of buttons.entries()) button.ariaExpanded = String(i === chosen);
    return buttons[chosen ?? -1]?.parentElement;
  }

  /** @param {Senses} found */
  #describe(found) {
    const [shares, total] = [split(found), sum(found.senses.map(uses))];
    const unsure = sum(found.unsure.map(([, count]) => count)) / total;
    const facts = [
      found.verdict,
      total > 0 && found.senses.length > 1 && `${percent(unsure)} of the tags are unsure.`,
      found.aside > 0 && `${counted(found.aside, "passage")} set aside.`,
      `Encoder: ${found.encoder}.`,
    ];
    const estimate = `The shares are a sample's, until ${counted(found.pending, "more use")} are tagged.`;
    fill(this.#tagging, found.pending > 0 && note(estimate));
    return [
      el("h2", {}, "Senses of ", el("i", { dir: "auto" }, found.word)),
      formsNote(found.word, found.forms),
      note(facts.filter(Boolean).join(" ")),
      this.#tagging,
      this.#recutting(found),
      this.editor.history(found),
      found.unfitted.length > 0 &&
        el(
          "details",
          { class: "note" },
          el(
            "summary",
            {},
            `No place in these texts for ${counted(found.unfitted.length, "edit")}`,
          ),
          ...found.unfitted.map(note),
        ),
      total ? this.#sampling(found) : !found.pending && note(ABSENT),
      ...(total ? found.senses.map((sense, i) => this.#item(found, sense, shares[i], total)) : []),
    ];
  }

  /** Fewer or more senses, from the same tree. @param {Senses} found */
  #recutting(found) {
    const { source, store } = this.#page;
    const { length } = found.senses;
    /** @param {string} text @param {number} count */
    const button = (text, count) => {
      const onclick = () => this.editor.send(found, { action: "recut", count });
      return el("button", { class: "plain", "data-key": text, disabled: !count, onclick }, text);
    };
    const teach = () => store.set({ view: "teach", task: "teach", field: found.word });
    return (
      source.live &&
      el(
        "div",
        { class: "recut" },
        button("Fewer senses", length - 1),
        button("More senses", length + 1),
        store.state.view !== "teach" && link("Teach your own", teach, "teach"),
      )
    );
  }

  /** @param {Senses} found */
  #sampling({ senses }) {
    const { source, store } = this.#page;
    const usual = source.live || senses.length > 1 ? "The clearest passages. " : "";
    const { random } = store.state;
    const drawAgain = () =>
      source.live
        ? store.set({ random: random + 1 })
        : this.editor.say(needsServer("draw passages"));
    return el(
      "p",
      { class: "note" },
      random && source.live ? `Random passages (seed ${random}). ` : usual,
      link(random ? "Draw again" : "Draw at random", drawAgain, "random"),
      random > 0 && " · ",
      random > 0 && link("Show the clearest", () => store.set({ random: 0 }), "random"),
    );
  }

  /** @param {Senses} found @param {Sense} sense @param {Share[]} shares @param {number} total */
  #item(found, sense, shares, total) {
    const { store, summary } = this.#page;
    const { key, label, phrase, fixed, stability, n_books: books, passages } = sense;
    const toggle = () => store.set({ sense: store.state.sense === key ? "" : key });
    const rows = shares.map(({ group, share }) => {
      const { name, colour } = summary.groups[group];
      return { label: name, colour, share, value: percent(share) };
    });
    const facts = [
      `${found.pending ? "about " : ""}${counted(uses(sense), "use")}`,
      !found.pending &&
        books &&
        `${counted(books, "book")}${books > 1 ? `, ${percent(sense.largest_book_share)} in the largest` : ""}`,
      phrase && !label.includes(phrase) && `“${phrase}”`,
      fixed && "a set phrase or name",
      found.senses.length > 1 && stability !== null && `stability ${stability.toFixed(2)}`,
    ];
    return el(
      "div",
      { class: "sense" },
      el(
        "button",
        { onclick: toggle, "data-key": key },
        badge(key),
        el("bdi", {}, label),
        el("span", { class: "number share" }, percent(uses(sense) / total)),
      ),
      el(
        "div",
        {},
        note(facts.filter(Boolean).join(" · ")),
        rows.length > 1 && found.senses.length > 1 && bars(rows),
        this.editor.controls(found, sense),
        passageList(passages, (passage) => this.editor.tags(found, passage)),
      ),
    );
  }

  /** The senses on screen, as lines under a figure and as rows of a table. */
  forDownload() {
    const found = this.shown;
    if (!found) return { notes: [], rows: [] };
    const [shares, total] = [split(found), sum(found.senses.map(uses))];
    const name = (/** @type {Share} */ { group }) => this.#page.summary.groups[group].name;
    const notes = found.senses.map((sense, i) => {
      const groups = shares[i].slice(0, 40).map((one) => `${percent(one.share)} in ${name(one)}`);
      const whole = total
        ? `${counted(uses(sense), "use")}, ${percent(uses(sense) / total)}`
        : "none";
      return `${sense.key}, ${sense.label}: ${[whole, ...groups].join("; ")}.`;
    });
    const rows = found.senses.flatMap((sense, i) => {
      const named = { field: found.word, sense: sense.key, words: sense.label };
      return [
        { ...named, kind: "sense", value: uses(sense), share: total ? uses(sense) / total : null },
        ...shares[i].map((one) => ({
          ...named,
          kind: "sense in group",
          value: one.count,
          share: one.share,
          group: name(one),
        })),
      ];
    });
    return { notes: [...notes, `Encoder: ${found.encoder}.`], rows };
  }
}

/** @param {Sense} sense */
const uses = ({ counts }) => sum(counts.map(([, count]) => count));

/** @typedef {{group: number, count: number, share: number}} Share */

/**
 * For each sense, its share of the word's uses in each group that has any.
 * @param {Senses} found @returns {Share[][]}
 */
function split({ senses }) {
  /** @type {Map<number, number>} */
  const totals = new Map();
  for (const [group, count] of senses.flatMap(({ counts }) => counts))
    totals.set(group, (totals.get(group) ?? 0) + count);
  const groups = [...totals].sort(([a], [b]) => a - b);
  return senses.map((sense) => {
    const counts = new Map(sense.counts);
    return groups.map(([group, total]) => {
      const count = counts.get(group) ?? 0;
      return { group, count, share: count / total };
    });
  });
}
