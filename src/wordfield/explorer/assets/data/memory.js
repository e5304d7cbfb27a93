/** @import { Source } from "./types.js" */

const REMEMBERED = 100;

/**
 * Make `value` the newest in `memory`, which forgets its oldest when it is full.
 * @template Value
 * @param {Map<unknown, Value>} memory @param {unknown} key @param {Value} value
 */
export function remember(memory, key, value) {
  memory.delete(key);
  memory.set(key, value);
  if (memory.size > REMEMBERED) memory.delete(memory.keys().next().value);
  return value;
}

/**
 * A source that answers at once what it was asked lately, until the user's edits change.
 * @param {Source} source @returns {Source}
 */
export function remembering(source) {
  let [answers, edits] = [new Map(), ""];
  return {
    ...source,
    async ask(name, question) {
      const [known, key] = [answers, JSON.stringify([name, question])];
      const answer = known.get(key) ?? (await source.ask(name, question));
      if (name !== "status") return remember(known, key, answer);
      if (answer.edits !== edits) [answers, edits] = [new Map(), answer.edits];
      return answer;
    },
  };
}
