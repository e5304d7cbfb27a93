// Answers from the server that `wordfield explore` started.

import { parse } from "./arrays.js";
import { remembering } from "./memory.js";

/** @import { Reply, Source, Waiter } from "./types.js" */

const STAMP = "Wordfield-Stamp";
const SILENT_WAITS = 3; // before the page shows that it waits for an answer that tells no progress

/**
 * Every answer is stamped with the fingerprint of its corpus and the run of its server. One
 * with another stamp than the first is never shown: the page loads afresh.
 * @returns {Source}
 */
export function liveSource() {
  let [stamp, restart] = ["", ""];
  const stopped = () =>
    new Error(
      `The explorer has stopped. This page will carry on when it is back at ${location.origin}/. ${restart}`,
    );

  /**
   * @param {string} name @param {object} question @param {BodyInit} [body]
   * @returns {Promise<[Response, string]>}
   */
  async function request(name, question, body) {
    const pairs = Object.entries(question).flatMap(([key, values]) =>
      [values].flat().map((value) => [key, String(value)]),
    );
    const headers = { Prefer: "respond-async", [STAMP]: stamp };
    const options = { method: body === undefined ? "GET" : "POST", headers, body };
    const [response, text] = await fetch(`api/${name}?${new URLSearchParams(pairs)}`, options)
      .then(async (response) => /** @type {const} */ ([response, await response.text()]))
      .catch(() => Promise.reject(stopped()));
    if (response.status === 503 || !response.headers.has(STAMP)) throw stopped();
    stamp ||= response.headers.get(STAMP) ?? "";
    if (response.headers.get(STAMP) !== stamp) return new Promise(() => location.reload());
    return [response, text];
  }

  /**
   * @param {string} name @param {object} question @param {Waiter} [waiter] @param {BodyInit} [body]
   * @returns {Promise<Reply>}
   */
  async function reply(name, question, waiter, body) {
    let [response, text] = await request(name, question, body);
    for (let waits = 0; response.status === 202; waits++) {
      const { ticket, ...step } = JSON.parse(text);
      if (waiter && !waiter.wanted()) {
        await request("drop", { ticket });
        throw new Error("A later question has overtaken this one.");
      }
      if (step.stage || waits >= SILENT_WAITS) waiter?.progress(step);
      [response, text] = await request("wait", { ticket });
    }
    // The server takes a tab that the browser froze for closed.
    if (response.status === 410 && body === undefined) return reply(name, question, waiter);
    if (!response.ok) throw new Error(text);
    const answer = parse(text);
    if (name === "status") restart = answer.restart;
    return { answer, warnings: JSON.parse(response.headers.get("Wordfield-Warnings") ?? "[]") };
  }

  return remembering(true, reply);
}
