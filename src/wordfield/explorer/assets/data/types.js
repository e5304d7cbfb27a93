// What the page can ask, and what it is told. The server and the saved page both answer these.

/** @import { Point } from "../draw/pen.js" */

/** @typedef {[word: string, value: number]} Scored */
/** @typedef {{book: string, line: number, before: string, word: string, after: string}} Passage */
/** @typedef {{name: string, colour: string, books: number[]}} Group */

/**
 * @typedef {object} Summary
 * @property {{name: string, tokens: number}[]} books
 * @property {Group[]} groups
 * @property {string[]} words by id: the most frequent first
 * @property {number[]} orders
 * @property {string[]} weightings
 * @property {{selections: number[][]} | null} saved for a one-file page, the sets of books it holds
 */

/** @typedef {{books: string, order: number, weighting: string}} MapQuestion */

/**
 * One state of the map. Its arrays have an entry for each word on it, `xy` two.
 * @typedef {object} WordMap
 * @property {ArrayLike<number>} ids
 * @property {ArrayLike<number>} xy
 * @property {ArrayLike<number>} counts
 * @property {ArrayLike<number>} source the group that uses the word most
 * @property {ArrayLike<number>} lean from 0, used by all groups alike, to 255, by its source alone
 * @property {ArrayLike<number>} rank 0 is labelled first
 * @property {string[][][]} axes for x and y, the next words at the low and the high end
 * @property {[Point, Point]} frame the corners of the part to show first
 */

/**
 * @typedef {object} WordCard
 * @property {string} word as the corpus spells it
 * @property {number} id
 * @property {number[]} counts in the enabled books of each group
 * @property {Scored[]} next
 * @property {Scored[]} neighbours
 * @property {Passage[]} passages
 */

/** @typedef {{order: number, entropy: number, seen_once: number, held_out: number | null}} Rung */
/** @typedef {{start: number, stop: number, book: string, line: number}} Stretch */
/** @typedef {{words: string[], copied: Stretch[]}} Walk */

/** @typedef {{location: Point, words: string[]}} Region */
/** @typedef {{location: Point, height: number, words: string[]}} Peak */

/**
 * @typedef {object} Plane
 * @property {[Point, Point]} frame the corners of the part that words live in
 * @property {Region[]} regions
 * @property {ArrayLike<number>} homes the place where each frequent word is most at home
 * @property {string[]} [withSenses] in a saved page, the words whose senses it holds
 */

/**
 * A weighted sum of words' fields.
 * @typedef {object} Field
 * @property {ArrayLike<number>} layers for each term and layer: v, u and b, five numbers
 * @property {ArrayLike<number>} coefficients one a term
 * @property {ArrayLike<number>} locations two numbers each
 * @property {ArrayLike<number>} weights one a location
 */

/**
 * @typedef {object} FieldCard
 * @property {string} word the one word that was typed, or "" for a sum
 * @property {Field} field
 * @property {Peak[]} peaks
 * @property {Scored[]} nearest
 */

/**
 * @typedef {object} Sense
 * @property {string} label
 * @property {Point | null} location
 * @property {number} stability
 * @property {number[]} counts in the enabled books of each group
 * @property {Passage[]} passages
 */

/**
 * @typedef {object} Senses
 * @property {string} word
 * @property {string} verdict
 * @property {Sense[]} senses
 * @property {number[]} atPeaks for each peak of the word's field, the sense that its words suggest
 */

/**
 * @typedef {object} Shift
 * @property {string} word
 * @property {number} shift
 * @property {number} q
 * @property {boolean} significant
 * @property {[number, number]} counts on each side
 */

/**
 * @typedef {object} Comparison
 * @property {Shift[]} rows the largest shifts
 * @property {string} summary
 * @property {string} method
 * @property {{word: string, from: Point, to: Point, significant: boolean}[]} arrows
 * @property {{word: string, at: Point}[]} background
 */

/**
 * @typedef {object} ShiftCard
 * @property {Shift} row
 * @property {[string[], string[]]} neighbours
 * @property {[Passage[], Passage[]]} passages
 * @property {{label: string, shares: [number, number]}[]} senses
 */

/**
 * Each question's name, with its parameters and its answer. `books`, `a` and `b` are ranges.
 * @typedef {object} Questions
 * @property {[{}, Summary]} summary
 * @property {[{}, {ready: boolean, failure: string, stage: string, share: number}]} training
 * @property {[MapQuestion, WordMap]} map
 * @property {[MapQuestion & {word: string}, WordCard]} word
 * @property {[{books: string}, Rung[]]} ladder
 * @property {[{books: string, order: number, seed: number}, Walk]} walk
 * @property {[{}, Plane]} plane
 * @property {[{text: string}, FieldCard]} field
 * @property {[{first: string, second: string}, number]} similarity
 * @property {[{x: number, y: number}, Scored[]]} responding
 * @property {[{word: string, books: string}, Senses]} senses
 * @property {[{a: string, b: string}, Comparison]} comparison
 * @property {[{a: string, b: string, word: string}, ShiftCard]} shift
 */

/**
 * A failed question rejects with an error whose message is meant for the reader.
 * @typedef {object} Source
 * @property {<K extends keyof Questions>(name: K, question: Questions[K][0]) =>
 *   Promise<Questions[K][1]>} ask
 */

export {};
