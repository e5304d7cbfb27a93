// Answers from the server that `wordfield explore` started.

import { parse } from "./arrays.js";
import { remembering } from "./memory.js";

/** @import { Source } from "./types.js" */

/** @param {string} address */
async function request(address) {
  const response = await fetch(address).catch(() => {
    throw new Error("The explorer has stopped. Run “wordfield explore” again, then reload.");
  });
  const text = await response.text();
  if (!response.ok) throw new Error(text);
  return parse(text);
}

/** @returns {Source} */
export const liveSource = () =>
  remembering({
    ask(name, question) {
      const pairs = Object.entries(question).map(([key, value]) => [key, String(value)]);
      return request(`api/${name}?${new URLSearchParams(pairs)}`);
    },
  });
