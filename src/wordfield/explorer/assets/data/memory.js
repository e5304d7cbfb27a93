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
 * A source that answers at once what it was asked lately.
 * @param {Source} source @returns {Source}
 */
export function remembering(source) {
  const answers = new Map();
  return {
    async ask(name, question) {
      if (name === "training") return source.ask(name, question);
      const key = JSON.stringify([name, question]);
      return remember(answers, key, answers.get(key) ?? (await source.ask(name, question)));
    },
  };
}
