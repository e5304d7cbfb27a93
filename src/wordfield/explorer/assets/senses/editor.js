// The controls that edit senses, and the queue through which every change reaches the server.

import { byId, counted, el, fill, percent, reason } from "../page/dom.js";
import { attend } from "../page/latest.js";
import {
  badge,
  byLetter,
  closableHeading,
  link,
  needsServer,
  note,
  passageList,
} from "../page/parts.js";
import { kept } from "../page/storage.js";
import { Drafts } from "./drafts.js";

/** @import { Child } from "../page/dom.js" */
/** @import { Edit, History, Inventory, Passage, Sense, Senses } from "../data/types.js" */
/** @import { Page } from "../page/app.js" */

export class Editor {
  #page;
  /** Names this tab as the author of its edits, across reloads too. */
  #tab = kept("sessionStorage", "tab") || kept("sessionStorage", "tab", `${Math.random()}`);
  /** @type {Promise<unknown>} */
  #queue = Promise.resolve();
  #waiting = 0;
  /** What failed or warned since the queue was last empty. @type {Child[]} */
  #problems = [];
  #asideOpen = false;

  /** @param {Pick<Page, "source" | "store" | "summary">} page */
  constructor(page) {
    this.#page = page;
    this.drafts = new Drafts(page);
    page.store.watch(["view", "field"], () => this.#waiting || this.say(""));
    addEventListener("beforeunload", (event) => this.#waiting && event.preventDefault());
  }

  /** Say what came of the last control, wherever the page is scrolled to. @param {Child} message */
  say(message, failed = false) {
    const line = byId("edit-status");
    line.classList.toggle("failed", failed);
    fill(line, message && closableHeading(el("p", {}, message), () => this.say("")));
  }

  /**
   * Send a change after all those before it. The server answers once it is on disk.
   * @param {string} name @param {object} question @param {BodyInit} body
   * @param {(problem: string) => Child} [remedy] to offer if it is refused
   * @returns {Promise<boolean>} whether it was made
   */
  post(name, question, body, remedy) {
    const { source, store } = this.#page;
    const line = byId("edit-status");
    if (!this.#waiting++) this.#problems = [];
    line.ariaBusy = "true";
    this.say(this.#waiting > 1 ? `Saving ${counted(this.#waiting, "change")}…` : "Saving…");
    const work = async () => {
      const { answer, warnings } = attend(line, () => source.send(name, question, body));
      const done = await answer.then(
        (said) => (typeof said === "string" ? said : "Saved."),
        (error) => void this.#problems.push(`${reason(error)} `, remedy?.(reason(error))),
      );
      this.#problems.push(...warnings.map((warning) => `${warning} `));
      if (!--this.#waiting) {
        this.say(el("span", {}, ...this.#problems, done), this.#problems.length > 0);
        const status = await source.ask("status", {}).catch(() => store.state);
        store.set({ edits: status.edits }, "correction");
        line.ariaBusy = String(this.#waiting > 0);
      }
      return done !== undefined;
    };
    const made = this.#queue.then(work);
    this.#queue = made;
    return made;
  }

  /** Edit the senses as they were shown. @param {Inventory} shown @param {Edit} edit */
  send(shown, edit) {
    const { word, revision } = shown;
    /** @param {string} problem @returns {Child} */
    const remedy = (problem) =>
      problem.startsWith(`That would ${edit.action}`) &&
      link("Do it all the same", () => this.send(shown, { ...edit, anyway: true }));
    return this.post("edit", { word, revision, tab: this.#tab }, JSON.stringify(edit), remedy);
  }

  /** What Undo or Redo would do, if anything. @param {History} found @param {"undo" | "redo"} way */
  step(found, way) {
    const step = found[way];
    const whose = step?.author === this.#tab ? "" : " (not made in this tab)";
    return step && `${way === "undo" ? "Undo" : "Redo"} ${step.action}${whose}`;
  }

  /** Undo, redo and revert, and the passages that were set aside. @param {Senses} found */
  history(found) {
    const { live } = this.#page.source;
    const ways = /** @type {const} */ (["undo", "redo"]).map((action) => [
      this.step(found, action),
      action,
    ]);
    const revert = found.edited && ["Return to the machine's senses", "revert"];
    const links = [...ways, revert || []].flatMap(([text, action]) =>
      live && text && action ? link(text, () => this.send(found, { action }), action) : [],
    );
    if (!found.edited && !links.length) return null;
    const state = found.edited ? "Edited." : "These are the machine's.";
    return el("div", {}, el("p", { class: "note history" }, state, ...links), this.#aside(found));
  }

  /** @param {Senses} found */
  #aside(found) {
    if (!found.asidePassages?.length) return null;
    const ontoggle = () => {
      this.#asideOpen = list.open;
    };
    const list = el(
      "details",
      { class: "set-aside", open: this.#asideOpen, ontoggle },
      el("summary", { class: "note" }, "The passages set aside"),
      passageList(found.asidePassages, (passage) => this.tags(found, passage)),
      found.aside > found.asidePassages.length && note("The concordance marks the others."),
    );
    return list;
  }

  /** Rename, merge and split. @param {Senses} found @param {Sense} sense */
  controls(found, { key: sense, label }) {
    if (!this.#page.source.live)
      return el("div", { class: "edits" }, note(needsServer("edit senses")));
    /** @param {string} text @param {HTMLElement | null} box @param {() => unknown} act */
    const form = (text, box, act) => {
      /** @param {Event} event */
      const onsubmit = (event) => {
        event.preventDefault();
        act();
      };
      box?.setAttribute("data-key", `${text} ${sense} box`);
      const button = el("button", { class: "plain", "data-key": `${text} ${sense}` }, text);
      return el("form", { onsubmit }, box, button);
    };
    const name = el("input", { type: "text", "aria-label": "Name", dir: "auto" });
    this.drafts.bind(found.word, sense, name, label);
    const rename = async () => {
      const typed = name.value;
      const made = await this.send(found, { action: "rename", sense, label: typed });
      if (made && this.drafts.get(found.word, sense) === typed)
        this.drafts.set(found.word, sense, "");
    };
    const others = found.senses.filter(({ key }) => key !== sense);
    const other = el(
      "select",
      { "aria-label": `The sense to merge into “${label}”` },
      ...others.map(({ key, label }) => el("option", { value: key }, `${key}: ${label}`)),
    );
    const merge = () => this.send(found, { action: "merge", sense, other: other.value });
    return el(
      "div",
      { class: "edits" },
      form("Rename", name, rename),
      others.length > 0 && form("Merge into this", other, merge),
      form("Split in two", null, () => this.send(found, { action: "split", sense })),
    );
  }

  /**
   * A passage's tag: whose it is, and a button for each sense that it could have.
   * @param {Inventory} found @param {Passage} passage
   */
  tags(found, { position, sense: own, confidence = -1, byUser }) {
    const [sure, aside] = [found.senses.length > 1 && confidence >= 0, byUser && !own];
    const whose = byUser
      ? aside
        ? "set aside"
        : "your tag"
      : sure && `${percent(confidence)} sure`;
    const tags = el(
      "span",
      { class: aside ? "tags aside" : "tags" },
      whose && el("span", {}, whose),
    );
    if (position === undefined) return tags;
    /** @param {string} title @param {Edit} edit @param {Node | string} face */
    const button = (title, edit, face) => {
      const onclick = () => this.send(found, { ...edit, position });
      const key = `${position} ${edit.sense ?? ""}`;
      return el("button", { title, "aria-label": title, "data-key": key, onclick }, face);
    };
    const senses = byLetter(found.senses).map(({ key, label }) => {
      const made = button(`Tag as ${key}: ${label}`, { action: "retag", sense: key }, badge(key));
      made.ariaPressed = String(key === own);
      return made;
    });
    tags.append(
      ...(senses.length > 1 ? senses : []),
      aside
        ? button("Restore", { action: "restore" }, "Restore")
        : button("Set aside", { action: "aside" }, "×"),
    );
    return tags;
  }
}
