/** @import { Source } from "./types.js" */

const REMEMBERED = 100;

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
      const answer = answers.get(key) ?? (await source.ask(name, question));
      answers.delete(key);
      answers.set(key, answer);
      if (answers.size > REMEMBERED) answers.delete(answers.keys().next().value);
      return answer;
    },
  };
}
