// What has been typed and not yet applied. The server keeps it with the edits, word by word.

import { kept } from "../page/storage.js";

/** @import { Page } from "../page/app.js" */

export class Drafts {
  /** Each text, by the JSON of its word and box. @type {Map<string, string>} */
  #texts;
  /** The same for those that the server lacks, as when it is stopped. @type {Map<string, string>} */
  #unsent;
  #sending = false;
  #source;
  #place;

  /** @param {Pick<Page, "source" | "summary">} page */
  constructor({ source, summary }) {
    this.#source = source;
    this.#place = `drafts-${summary.fingerprint}`;
    this.#unsent = new Map(JSON.parse((source.live && kept("localStorage", this.#place)) || "[]"));
    const stored = (summary.drafts ?? []).map(
      ([word, box, text]) => /** @type {const} */ ([JSON.stringify([word, box]), text]),
    );
    this.#texts = new Map([...stored, ...this.#unsent]);
    this.#send();
  }

  /** @param {string} word @param {string} box */
  get(word, box) {
    return this.#texts.get(JSON.stringify([word, box])) ?? "";
  }

  /** An empty text ends the draft. @param {string} word @param {string} box @param {string} text */
  set(word, box, text) {
    if (text === this.get(word, box)) return;
    for (const texts of [this.#texts, this.#unsent]) texts.set(JSON.stringify([word, box]), text);
    this.#remember();
    this.#send();
  }

  /** The boxes of a word that hold something. @param {string} word @returns {string[]} */
  boxes(word) {
    const filled = [...this.#texts].flatMap(([key, text]) => (text ? [JSON.parse(key)] : []));
    return filled.flatMap(([own, box]) => (own === word ? box : []));
  }

  /**
   * Put the draft in a control, and keep what is typed there.
   * @template {HTMLInputElement | HTMLTextAreaElement} Control
   * @param {string} word @param {string} box @param {Control} control
   */
  bind(word, box, control, otherwise = "") {
    control.value = this.get(word, box) || otherwise;
    control.addEventListener("input", () => this.set(word, box, control.value));
    return control;
  }

  #remember() {
    kept("localStorage", this.#place, JSON.stringify([...this.#unsent]));
  }

  async #send() {
    if (this.#sending) return;
    this.#sending = true;
    try {
      while (this.#unsent.size) {
        const [[key, text]] = this.#unsent;
        const [word, box] = JSON.parse(key);
        await this.#source.send("draft", { word, box }, text);
        if (this.#unsent.get(key) === text) this.#unsent.delete(key);
        this.#remember();
      }
    } catch {
      // The browser holds them until the next key press, or the next visit.
    }
    this.#sending = false;
  }
}
