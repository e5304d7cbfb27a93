// Answers from the server that `wordfield explore` started.

import { parse } from "./arrays.js";
import { remembering } from "./memory.js";

/** @import { Source } from "./types.js" */

const STAMP = "Wordfield-Stamp";
const STOPPED =
  "The explorer has stopped. Run “wordfield explore” again, and this page will carry on.";

/**
 * Every answer is stamped with the fingerprint of its corpus and the run of its server. One
 * with another stamp than the first is never shown: the page loads afresh.
 * @returns {Source}
 */
export function liveSource() {
  let stamp = "";

  /** @param {string} name @param {object} question @param {RequestInit} [options] */
  async function request(name, question, options) {
    const pairs = Object.entries(question).flatMap(([key, values]) =>
      [values].flat().map((value) => [key, String(value)]),
    );
    const [response, text] = await fetch(`api/${name}?${new URLSearchParams(pairs)}`, options)
      .then(async (response) => /** @type {const} */ ([response, await response.text()]))
      .catch(() => Promise.reject(new Error(STOPPED)));
    if (response.status === 503 || !response.headers.has(STAMP)) throw new Error(STOPPED);
    stamp ||= response.headers.get(STAMP) ?? "";
    if (response.headers.get(STAMP) !== stamp) return new Promise(() => location.reload());
    if (!response.ok) throw new Error(text);
    return parse(text);
  }

  return remembering({
    live: true,
    ask: request,
    send: (name, question, body) =>
      request(name, question, { method: "POST", headers: { [STAMP]: stamp }, body }),
  });
}
