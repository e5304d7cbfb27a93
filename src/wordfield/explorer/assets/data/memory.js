import { currentWaiter } from "../page/latest.js";

/** @import { Reply, Source, Waiter } from "./types.js" */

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
 * Each answer's warnings go to whoever waits for it.
 * @param {boolean} live
 * @param {(name: string, question: object, waiter?: Waiter, body?: BodyInit) => Promise<Reply>} reply
 * @returns {Source}
 */
export function remembering(live, reply) {
  let [replies, edits] = [new Map(), ""];
  return {
    live,
    async send(name, question, body) {
      const waiter = currentWaiter();
      const { answer, warnings } = await reply(name, question, waiter, body);
      waiter?.warnings.push(...warnings);
      return answer;
    },
    async ask(name, question) {
      const [known, key, waiter] = [replies, JSON.stringify([name, question]), currentWaiter()];
      const { answer, warnings } = known.get(key) ?? (await reply(name, question, waiter));
      waiter?.warnings.push(...warnings);
      if (answer?.pending) return answer; // An estimate, until the tagging ends.
      if (name !== "status") remember(known, key, { answer, warnings });
      else if (answer.edits !== edits) [replies, edits] = [new Map(), answer.edits];
      return answer;
    },
  };
}
