// The controls that edit senses, and the sending of an edit.

import { byId, el, fill, percent, reason } from "../page/dom.js";
import { attend } from "../page/latest.js";
import { badge, byLetter, closableHeading, link, needsServer, note } from "../page/parts.js";

/** @import { Edit, Inventory, Passage, Sense, Senses } from "../data/types.js" */
/** @import { Page } from "../page/app.js" */

export class Editor {
  #page;

  /** @param {Pick<Page, "source" | "store">} page */
  constructor(page) {
    this.#page = page;
    page.store.watch(["view", "field"], () => this.say(""));
  }

  /** Say what came of the last control, wherever the page is scrolled to. @param {string} message */
  say(message, failed = false) {
    const line = byId("edit-status");
    line.classList.toggle("failed", failed);
    fill(line, message && closableHeading(el("p", {}, message), () => this.say("")));
  }

  /**
   * Make an edit to the senses as they were shown, and say whether it was made. The server
   * answers once it is on disk, and refuses it if those senses have been edited since.
   * @param {Inventory} shown @param {Edit} edit
   */
  async send({ word, revision }, edit) {
    const { source, store } = this.#page;
    const line = byId("edit-status");
    if (line.ariaBusy === "true") return false;
    line.ariaBusy = "true";
    this.say("Saving…");
    const { answer, warnings } = attend(line, () =>
      source.send("edit", { word, revision }, JSON.stringify(edit)),
    );
    const made = await answer.then(
      (done) => [true, this.say([done, ...warnings].join(" "))],
      (error) => [false, this.say(reason(error), true)],
    );
    const status = await source.ask("status", {}).catch(() => store.state);
    store.set({ edits: status.edits }, "correction");
    line.ariaBusy = "false";
    return made[0];
  }

  /** @param {Senses} found */
  history(found) {
    if (!found.edited && !found.undoable) return null;
    return el(
      "p",
      { class: "note" },
      found.edited ? "Edited. " : "These are the machine's. ",
      found.undoable && link("Undo", () => this.send(found, { action: "undo" }), "undo"),
      found.undoable && found.edited && " · ",
      found.edited &&
        link(
          "Return to the machine's senses",
          () => this.send(found, { action: "revert" }),
          "undo",
        ),
    );
  }

  /** Rename, merge and split. @param {Senses} found @param {Sense} sense */
  controls(found, { key: sense, label }) {
    if (!this.#page.source.live)
      return el("div", { class: "edits" }, note(needsServer("edit senses")));
    /** @param {string} text @param {HTMLElement | null} box @param {() => Edit} edit */
    const form = (text, box, edit) => {
      /** @param {Event} event */
      const onsubmit = (event) => {
        event.preventDefault();
        this.send(found, edit());
      };
      box?.setAttribute("data-key", `${text} ${sense} box`);
      const button = el("button", { class: "plain", "data-key": `${text} ${sense}` }, text);
      return el("form", { onsubmit }, box, button);
    };
    const name = el("input", { type: "text", value: label, "aria-label": "Name", dir: "auto" });
    const others = found.senses.filter(({ key }) => key !== sense);
    const other = el(
      "select",
      { "aria-label": "The sense to merge it with" },
      ...others.map(({ key, label }) => el("option", { value: key }, `${key}: ${label}`)),
    );
    return el(
      "div",
      { class: "edits" },
      form("Rename", name, () => ({ action: "rename", sense, label: name.value })),
      others.length > 0 &&
        form("Merge", other, () => ({ action: "merge", sense, other: other.value })),
      form("Split in two", null, () => ({ action: "split", sense })),
    );
  }

  /**
   * A passage's tag: whose it is, and a button for each sense that it could have.
   * @param {Inventory} found @param {Passage} passage
   */
  tags(found, { position, sense: own, confidence, byUser }) {
    const sure = found.senses.length > 1 && confidence !== undefined;
    const whose = byUser ? "your tag" : sure && `${percent(confidence)} sure`;
    const told = whose && el("span", {}, whose);
    if (position === undefined) return el("span", { class: "tags" }, told);
    /** @param {string} title @param {Edit} edit @param {Node | string} face */
    const button = (title, edit, face) => {
      const onclick = () => this.send(found, edit);
      return el(
        "button",
        { title, "aria-label": title, "data-key": `${position} ${title}`, onclick },
        face,
      );
    };
    const senses = byLetter(found.senses).map(({ key, label }) => {
      const made = button(
        `Tag as ${key}: ${label}`,
        { action: "retag", position, sense: key },
        badge(key),
      );
      made.ariaPressed = String(key === own);
      return made;
    });
    const aside = button("Set aside", { action: "aside", position }, "×");
    return el("span", { class: "tags" }, told, ...(senses.length > 1 ? senses : []), aside);
  }
}
