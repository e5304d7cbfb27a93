// Sets of book numbers, written as in "0-36,40" in questions.

/** @param {Iterable<number>} numbers */
export function toRanges(numbers) {
  /** @type {number[][]} */
  const runs = [];
  for (const number of [...numbers].sort((a, b) => a - b)) {
    const run = runs.at(-1);
    if (run?.[1] === number - 1) run[1] = number;
    else runs.push([number, number]);
  }
  return runs.map(([first, last]) => (first === last ? first : `${first}-${last}`)).join(",");
}

/**
 * The numbers below `count` that `text` names.
 * @param {string} text
 * @param {number} count
 */
export function fromRanges(text, count) {
  /** @type {Set<number>} */
  const numbers = new Set();
  for (const [, first, last = first] of text.matchAll(/(\d+)(?:-(\d+))?/g)) {
    for (let n = Number(first); n <= Math.min(Number(last), count - 1); n++) numbers.add(n);
  }
  return numbers;
}
