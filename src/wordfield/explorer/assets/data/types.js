// What the page can ask, and what it is told. The server and the saved page both answer these.

/** @import { Point } from "../draw/pen.js" */
/** @import { Row } from "../page/download.js" */

/** @typedef {[word: string, value: number]} Scored */

/**
 * @typedef {object} Passage
 * @property {string} book
 * @property {string} work its author, title and date, as far as they are known
 * @property {string} place in that work
 * @property {string} before
 * @property {string} word
 * @property {string} after
 * @property {number} [position] by which an edit names it; a saved page has none
 * @property {string} [details] its document's metadata
 * @property {string | null} [sense]
 * @property {number} [confidence]
 * @property {boolean} [byUser]
 */

/** @typedef {{name: string, colour: string, books: number[]}} Group */

/**
 * @typedef {object} Summary
 * @property {{name: string, tokens: number}[]} books
 * @property {Group[]} groups
 * @property {string[]} words by id: the most frequent first
 * @property {import("./lexicon.js").Spelling} spelling
 * @property {string[]} colours
 * @property {number[]} orders
 * @property {string[]} weightings
 * @property {string} fingerprint
 * @property {Grouping} grouping that the address asked for
 * @property {{name: string, type: string, missing: number}[]} columns
 * @property {{count: number, reasons: string[]}} leftOut the files that reading skipped
 * @property {Saved | null} saved
 * @property {{name: string, rows: number, source: string, unmatched: string[], problem: string}[]} [tables]
 * @property {[string, string, string][]} [drafts] each a word, a box and its text
 */

/**
 * What a one-file page holds.
 * @typedef {object} Saved
 * @property {number[][]} selections the sets of books that have maps
 * @property {"any" | "one" | "none"} switches how many groups can be chosen, if not all
 * @property {number[][][]} pairs the sides of its comparisons
 * @property {number} share of the text that it quotes
 */

/** @typedef {{by: string[], bin: string, where: string}} Grouping */
/** @typedef {{stage: string, share: number}} Step how far some work has come */
/** @typedef {Step & {ready: boolean, failure: string, edits: string, warnings: string[]}} Status */
/** @typedef {[group: number, count: number][]} Counts in the enabled books; a zero is left out */

/** @typedef {{books: string, order: number, weighting: string}} MapQuestion */

/**
 * One state of the map. Its arrays have an entry for each word on it, `xy` two.
 * @typedef {object} WordMap
 * @property {ArrayLike<number>} ids
 * @property {ArrayLike<number>} xy
 * @property {ArrayLike<number>} counts
 * @property {ArrayLike<number>} source the group that uses the word at the highest rate
 * @property {ArrayLike<number>} lean from 0, used by all groups alike, to 255, by its source alone
 * @property {ArrayLike<number>} rank 0 is labelled first
 * @property {string[][][]} axes for x and y, the next words at the low and the high end
 * @property {[Point, Point]} frame the corners of the part to show first
 */

/**
 * @typedef {object} WordCard
 * @property {string} word as the corpus spells it
 * @property {number} id
 * @property {Counts} counts
 * @property {Scored[]} next
 * @property {Scored[]} neighbours
 * @property {Passage[]} passages
 */

/** @typedef {{order: number, entropy: number, seen_once: number, held_out: number | null}} Rung */
/** @typedef {{start: number, stop: number, work: string, place: string}} Stretch */
/** @typedef {{words: string[], copied: Stretch[]}} Walk */

/** @typedef {{location: Point, words: string[]}} Region */
/** @typedef {{location: Point, height: number, words: string[], sense: string | null, label: string}} Peak */

/**
 * @typedef {object} Plane
 * @property {[Point, Point]} frame the corners of the part that words live in
 * @property {Region[]} regions
 * @property {ArrayLike<number>} homes the place where each frequent word is most at home
 * @property {string[]} ambiguous some words with several senses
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
 * @property {string} word the word or query whose senses belong with it; "" for a sum
 * @property {"senses" | "one sense" | "word field" | "sum"} drawn
 * @property {string[]} unknown the words that were left out of a sentence
 * @property {Field} field
 * @property {Peak[]} peaks
 * @property {Scored[]} nearest
 */

/** @typedef {{key: string, label: string}} Named */

/**
 * The senses of a word or a query, as far as an edit must know them.
 * @typedef {object} Inventory
 * @property {string} word
 * @property {string} revision changes with every edit of them
 * @property {Named[]} senses
 */

/** @typedef {{action: string} & Record<string, unknown>} Edit */

/**
 * @typedef {object} Sense
 * @property {string} key
 * @property {string} label
 * @property {string | null} phrase
 * @property {boolean} fixed
 * @property {number | null} stability
 * @property {Counts} counts
 * @property {number} n_books 0 if it is not known
 * @property {number} largest_book_share
 * @property {Passage[]} passages
 */

/**
 * @typedef {object} Senses
 * @property {string} word
 * @property {string} revision
 * @property {Sense[]} senses
 * @property {Scored[]} forms
 * @property {string} verdict
 * @property {string} encoder
 * @property {number} pending uses with no tag yet; until none are, the counts are estimates
 * @property {Counts} unsure
 * @property {number} aside
 * @property {boolean} edited
 * @property {string[]} unfitted edits that these texts have no place for
 * @property {Passage[]} [asidePassages]
 * @property {History["undo"]} [undo]
 * @property {History["redo"]} [redo]
 */

/** @typedef {{text: string, books: string, sort: string, context: string, sample: number, seed: number}} LinesQuestion */

/**
 * `total` counts the hits, and `size` those that are left after sampling. `why` explains no hits.
 * For a sense that is gone, there is only the `word`, and `instead` the key that took its uses.
 * @typedef {Inventory & {query: string, total: number, size: number, forms: Scored[], lines: Passage[], why: string, instead?: string}} Concordance
 */

/** @typedef {{text: string[], books: string, score: string, over: string, step: string}} CollocatesQuestion */
/** @typedef {{word: string, count: number, log_dice: number, log_likelihood: number}} Collocate */
/** @typedef {{title: string, total: number, rows: Collocate[]} & Record<"gained" | "lost", [word: string, significant: boolean][]>} CollocateList */

/** @typedef {{word: string, significant: boolean} & Record<"count_a" | "count_b" | "log_ratio", number> & Record<"dispersion_a" | "dispersion_b", number | null>} Keyword */

/** @typedef {Partial<Record<"undo" | "redo", {action: string, author: string} | null>>} History */
/** @typedef {Inventory & History & {passages: Passage[], tagged: number, unsure: number}} Lesson */

/** @typedef {Named & {judged: number, right: number, precision: number | null, low: number, high: number, recall: number | null, recall_low: number, recall_high: number}} Precision */
/** @typedef {{name: string, auditor: string, drawn: string}} Signed */
/** @typedef {Signed & {word: string, senses: Named[], passages: Passage[], size: number, answered: number[], rows: Precision[], sentence: string, others: (Signed & {answered: number, agreement: string})[]}} Audit */

/** @typedef {{unit: string, within: string}} Evidence "" leaves a choice to the library */
/** @typedef {Evidence & {over: string, step: string}} Axis the column of a trend, and its bin */
/** @typedef {{by: string, bin: string | number | string[] | null, unit: string, summary: string, method: string}} Used */
/** @typedef {[column: string, bin: string | number | null] | null} Confounder what to test within */

/**
 * Rows run through the senses, or the queries, of each period. In a gap the numbers are null.
 * @typedef {{period: string} & Record<"count" | "share" | "low" | "high" | "per_million" | "per_million_low" | "per_million_high" | "units", number | null> & Partial<Record<"unsure" | "corrected" | "corrected_low" | "corrected_high", number | null>>} TrendRow
 */

/** @typedef {Used & {ordered: boolean, periods: string[], rows: TrendRow[], confounder: Confounder}} Course */

/**
 * `earliest` has passages for each sense. A `rise` has its place and its interval among the periods.
 * @typedef {Inventory & Course & {earliest: Passage[][], rise?: [name: string, at: number, low: number, high: number] | null, queries?: string[]}} Trend
 */

/** @typedef {{word: string, shift: number, significant: boolean, at?: string, kind?: string, what?: string, passages?: Passage[]}} Change */
/** @typedef {Used & {rows: Change[], more: number}} Trends `more` words could be asked for, or 0 */

/** @typedef {Evidence & {a: string, b: string, stratum: string}} Sides */

/**
 * @typedef {object} Shift
 * @property {string} word
 * @property {number} shift
 * @property {number} q
 * @property {boolean} significant
 * @property {number} count_a
 * @property {number} count_b
 */

/**
 * @typedef {object} Comparison
 * @property {Shift[]} rows the largest shifts
 * @property {string} summary
 * @property {string} method
 * @property {string} unit
 * @property {Confounder} confounder
 * @property {{word: string, from: Point, to: Point, significant: boolean}[]} arrows
 * @property {{word: string, at: Point}[]} background
 */

/** @typedef {Shift & Record<`neighbours_${"a" | "b"}`, string[]> & Record<`passages_${"a" | "b"}`, Passage[]>} ShiftCard */
/** @typedef {Named & {share_a: number, share_b: number, sampled: boolean}} SenseShift */

/**
 * Each question's name, with its parameters and its answer. `books`, `a` and `b` are ranges.
 * @typedef {object} Questions
 * @property {[{}, Summary]} summary
 * @property {[{}, Status]} status
 * @property {[MapQuestion, WordMap]} map
 * @property {[MapQuestion & {word: string}, WordCard]} word
 * @property {[{books: string}, Rung[]]} ladder
 * @property {[{books: string, order: number, seed: number}, Walk]} walk
 * @property {[{}, Plane]} plane
 * @property {[{text: string, draw: string}, FieldCard]} field
 * @property {[{first: string, second: string, draw: string}, number]} similarity
 * @property {[{x: number, y: number}, Scored[]]} responding
 * @property {[{word: string, books: string, random: number}, Senses]} senses
 * @property {[{word: string}, number]} tagging
 * @property {[LinesQuestion & {follow: string, tagged: number, start: number, count: number}, Concordance]} concordance
 * @property {[LinesQuestion, Row[]]} hits
 * @property {[CollocatesQuestion & {count: number}, {lists: CollocateList[], method: string}]} collocates
 * @property {[CollocatesQuestion, Row[]]} allCollocates
 * @property {[Sides & {count: number}, Pick<Used, "unit" | "summary" | "method"> & {lists: Keyword[][]}]} keywords
 * @property {[Sides, Row[]]} allKeywords
 * @property {[{text: string, count: number}, Lesson]} lesson
 * @property {[{}, Partial<Grouping>]} grouping
 * @property {[{kind: string, text: number, more: number, at: number}, {ticket: string, name: string, notice: string}]} copy
 * @property {[{text: string, books: string, by: string, step: string, seed: number, auditor: string, name: string}, Audit]} audit
 * @property {[Axis & {text: string, earliest: number}, Trend]} trend
 * @property {[Axis & {text: string}, Course & {queries: string[]}]} frequency
 * @property {[Axis & {text: string, period: string}, Passage[][]]} period
 * @property {[Axis & {words: number}, Trends]} trends
 * @property {[Sides, Comparison]} comparison
 * @property {[Sides & {word: string}, ShiftCard]} shift
 * @property {[Sides & {word: string}, SenseShift[]]} shiftSenses
 * @property {[Sides, Row[]]} allShifts
 */

/** @typedef {{answer: any, warnings: string[]}} Reply */

/**
 * The part of the page that waits for an answer.
 * @typedef {object} Waiter
 * @property {() => boolean} wanted false once it has asked something else
 * @property {(step: Step) => void} progress
 * @property {string[]} warnings the source adds the answer's
 */

/**
 * A failed question rejects with an error whose message is meant for the reader.
 * @typedef {object} Source
 * @property {boolean} live whether a server is behind it
 * @property {(name: string, question: object, body: BodyInit) => Promise<unknown>} send a change
 * @property {<K extends keyof Questions>(name: K, question: Questions[K][0]) =>
 *   Promise<Questions[K][1]>} ask
 */

export {};
