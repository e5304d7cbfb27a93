"""What shows a sense to a reader: its keywords, its substitutes and its phrases.

A *phrase* is the word with one neighbour, as one number: twice the neighbour's id, and one more
if it comes after the word.
"""

import numpy as np

from ..._compile import kernel
from ...vectors._contexts import CLOSENESS, REACH, Array
from ._likeness import Candidates, fits
from ._rows import FAST, largest, tally, totals, zeros

_SET_LIFT, _SET_SHARE, _SET_USES = 20.0, 0.03, 8
_SET_DICE = 0.04
_PARTICLE = 0.002  # a neighbour as common as this, such as "up", needs twice that
_TYPICAL_LIFT, _TYPICAL_SHARE, _TYPICAL_USES = 5.0, 0.06, 3
_TOPIC, _SYNTAX, _CONTRAST = 1.1, 1.0, 0.25


@kernel(**FAST)
def _numbered(words: Array, n_ids: int) -> tuple[Array, Array]:
    """The distinct ids of a matrix, and the matrix with their indices in place of them."""
    index, count = np.zeros(n_ids, np.int32), 0
    distinct, rows = np.zeros(words.size, np.int32), np.zeros(words.shape, np.int32)
    for i in range(words.shape[0]):
        for k in range(words.shape[1]):
            word = np.uint32(words[i, k])
            if not index[word]:
                distinct[count], count = word, count + 1
                index[word] = count
            rows[i, k] = index[word] - 1
    return distinct[:count], rows


@kernel(**FAST)
def _keep_best(score: float, item: np.int64, scores: Array, items: Array) -> None:
    """Put an item in its place in a list of the best, if it beats the last."""
    at = len(scores)
    while at and score > scores[at - 1]:
        at -= 1
        if at + 1 < len(scores):
            scores[at + 1], items[at + 1] = scores[at], items[at]
        scores[at], items[at] = score, item


@kernel("_rows", **FAST)
def _phrase_counts(windows: Array, labels: Array, count: int, n_ids: int) -> tuple[Array, Array]:
    """The distinct phrases of these uses, and how often each label has each."""
    beside = np.zeros((len(windows), 2), np.int32)
    for i in range(len(windows)):
        beside[i, 0], beside[i, 1] = 2 * windows[i, REACH - 1], 2 * windows[i, REACH] + 1
    distinct, rows = _numbered(beside, 2 * n_ids)
    counts = zeros(count, len(distinct))
    for i in range(len(windows)):
        counts[labels[i], rows[i, 0]] += 1
        counts[labels[i], rows[i, 1]] += 1
    return distinct, counts


@kernel("_rows", **FAST)
def set_phrases(windows: Array, probabilities: Array, own: float, phrases: Array) -> Array:
    """Fill `phrases` with those in which a good part of both words' uses stand, the best first.

    `own` is the probability of the word itself. The result is each one's Dice coefficient.
    """
    labels, scores = np.zeros(len(windows), np.int64), np.zeros(len(phrases), np.float32)
    distinct, counts = _phrase_counts(windows, labels, 1, len(probabilities))
    for k in range(len(distinct)):
        share, other = counts[0, k] / len(windows), probabilities[distinct[k] // 2]
        common = counts[0, k] >= _SET_USES and share >= max(_SET_SHARE, _SET_LIFT * other)
        dice = 2 * share * own / (own + other)
        if other and common and dice >= _SET_DICE * (1 + min(other / _PARTICLE, 2) ** 2):
            _keep_best(dice, np.int64(distinct[k]), scores, phrases)
    return scores


@kernel("_rows", **FAST)
def typical_phrases(windows: Array, labels: Array, probabilities: Array, phrases: Array) -> None:
    """Fill in each sense's phrase, if it has one that is common, and commoner than chance."""
    distinct, counts = _phrase_counts(windows, labels, len(phrases), len(probabilities))
    sizes = tally(np.ones(len(labels), np.float32), labels, len(phrases))
    for sense in range(len(phrases)):
        best = 0.0
        for k in range(len(distinct)):
            share, chance = counts[sense, k] / sizes[sense], probabilities[distinct[k] // 2]
            if chance and counts[sense, k] >= max(_TYPICAL_USES, _TYPICAL_SHARE * sizes[sense]):
                elsewhere = -counts[sense, k]
                for other in range(len(phrases)):
                    elsewhere += counts[other, k]
                lift = share / max(chance, elsewhere / max(len(labels) - sizes[sense], 1))
                if lift >= _TYPICAL_LIFT and share * np.log(lift) ** 2 > best:
                    best, phrases[sense] = share * np.log(lift) ** 2, distinct[k]


@kernel("_rows", **FAST)
def keywords(
    windows: Array, labels: Array, masses: Array, weights: Array, probabilities: Array, words: Array
) -> Array:
    """Fill each sense's row of `words` with those commoner near it than in the corpus or near the
    other senses, and return their scores."""
    distinct, rows = _numbered(windows, len(weights))
    count, scores = len(words), zeros(len(words), words.shape[1])
    observed, sizes = zeros(count + 1, len(distinct)), np.zeros(count + 1)
    for i in range(len(rows)):
        for k in range(2 * REACH):
            amount = CLOSENESS[k] * masses[i] * (windows[i, k] < len(weights) - 1)
            observed[labels[i], rows[i, k]] += amount
            observed[count, rows[i, k]] += amount
            sizes[labels[i]] += amount
            sizes[count] += amount
    for sense in range(count):
        others = max(sizes[count] - sizes[sense], 1)
        for k in range(len(distinct)):
            here, word = observed[sense, k], np.int64(distinct[k])
            # No ratio that a corpus can give has a logarithm above 16.
            if 16 * here * weights[word] > scores[sense, -1]:
                chance = max(probabilities[word], (observed[count, k] - here) / others)
                expected = sizes[sense] * chance + 0.02
                if here > expected:
                    surprise = here * np.log(here / expected) - (here - expected)
                    _keep_best(surprise * weights[word], word, scores[sense], words[sense])
    return scores


@kernel("_rows", "_likeness", **FAST)
def substitutes(
    sums: Array, labels: Array, masses: Array, usual: Array, among: Candidates, words: Array
) -> None:
    """Fill each sense's row of `words` with those that fit its uses, and the others' less."""
    count = len(words)
    sizes, scores = tally(masses, labels, count), zeros(count, words.shape[1])
    topical, fit = fits(totals(sums, masses, labels, count), sizes, usual, among)
    rivals = np.zeros(count, np.float32)
    for k in range(len(among.words)):
        for sense in range(count):
            fit[sense, k] += _TOPIC * topical[sense, k]
        for sense in range(count):
            for other in range(count):
                rivals[other] = 0 if other == sense else fit[other, k]
            score = fit[sense, k] + _SYNTAX * among.syntax[k] - _CONTRAST * rivals[largest(rivals)]
            _keep_best(score, among.words[k], scores[sense], words[sense])
