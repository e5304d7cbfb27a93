"""How alike two groups of a word's uses are: in topic, and in the words that could replace it."""

from typing import NamedTuple

import numpy as np

from ..._compile import kernel
from ...vectors._contexts import Array
from ._rows import FAST, columns, largest, normalise, products, tally, totals, zeros

_CHANCE_LIKENESS = 3.0  # over the dimensions: the mean cosine in groups that k-means finds in noise
_BINS = 512


class Candidates(NamedTuple):
    """Words that might stand in a word's place, with their mean contexts."""

    words: Array
    syntax: Array  # each one's cosine with the word itself
    topics: Array
    grammars: Array


@kernel(**FAST)
def cosines(rows: Array, lengths: Array, direction: Array) -> Array:
    """Of rows of bytes, whose `lengths` are given, with a direction of length one."""
    found = np.zeros(len(rows), np.float32)
    for i in range(len(rows)):
        total = np.float32(0)
        for d in range(len(direction)):
            total += np.float32(rows[i, d]) * direction[d]
        found[i] = total / lengths[i]
    return found


@kernel("_rows", **FAST)
def candidates(syntax: Array, topics: Array, grammars: Array, most: int) -> Candidates:
    """About `most` common words of the highest `syntax`, but none where that is -1."""
    heights = np.zeros(_BINS + 1, np.int64)
    for cosine in syntax:
        heights[min(max(int((1 - cosine) * _BINS / 2), 0), _BINS)] += 1
    count = last = 0
    while last < _BINS and count < most:
        count, last = count + heights[last], last + 1
    words, own = np.zeros(count, np.int64), np.zeros(count, np.float32)
    found = Candidates(words, own, zeros(count, topics.shape[1]), zeros(count, grammars.shape[1]))
    at = 0
    for word in range(len(syntax)):
        if at < count and int((1 - syntax[word]) * _BINS / 2) < last:
            words[at], own[at] = word, syntax[word]
            for d in range(topics.shape[1]):
                found.topics[at, d] = topics[word, d]
            for d in range(grammars.shape[1]):
                found.grammars[at, d] = grammars[word, d]
            at += 1
    return found


@kernel("_rows", **FAST)
def fits(sums: Array, sizes: Array, usual: Array, among: Candidates) -> tuple[Array, Array]:
    """The cosine of each group with each candidate, in topic and in grammar."""
    size = among.topics.shape[1]
    topics, grammars = columns(sums, 0, size), columns(sums, size, sums.shape[1])
    for group in range(len(sums)):
        for d in range(len(usual)):
            grammars[group, d] -= sizes[group] * usual[d]
    return products(normalise(topics), among.topics), products(normalise(grammars), among.grammars)


@kernel("_rows", **FAST)
def overlap(topical: Array, grammatical: Array, syntax: Array, mix: Array) -> Array:
    """The Bhattacharyya coefficient of each two groups' distributions over the candidates.

    A distribution is the softmax of the three cosines, weighted by `mix`.
    """
    roots = zeros(len(topical), len(syntax))
    for group in range(len(roots) if len(syntax) else 0):
        row = roots[group]
        for k in range(len(row)):
            row[k] = (
                mix[0] * topical[group, k] + mix[1] * grammatical[group, k] + mix[2] * syntax[k]
            )
        top = row[largest(row)]
        for k in range(len(row)):
            # exp(x / 2) as (1 + x / 64) ** 32, which the compiler can vectorise.
            root = max(np.float32(1) + (row[k] - top) / np.float32(64), np.float32(0.5))
            for _ in range(5):
                root *= root
            row[k] = root
    return products(normalise(roots), roots)


@kernel("_rows", **FAST)
def relatedness(sums: Array, masses: Array, groups: Array, count: int, size: int) -> Array:
    """For each two groups, the mean cosine of topics between them as a share of that within them.

    One means alike, and near zero no more in common than two random passages. Chance likeness is
    added above and below, so that groups which hardly hang together are not told apart.
    """
    topics = columns(totals(sums, masses, groups, count), 0, size)
    means, sizes = products(topics, topics), tally(masses, groups, count)
    own = np.zeros(count, np.float32)  # A use's cosine with itself is left out.
    for i in range(len(groups)):
        own[groups[i]] += masses[i] * masses[i]
    chance = _CHANCE_LIKENESS / size
    for a in range(count):
        within = (means[a, a] - own[a]) / max(sizes[a] * sizes[a] - own[a], 1e-4)
        own[a] = np.sqrt(min(max(within, 0), 1) + chance)
    for a in range(count):
        for b in range(count):
            between = means[a, b] / max(sizes[a] * sizes[b], 1e-4) + chance
            means[a, b] = 1 if a == b else min(max(between / (own[a] * own[b]), -1), 1)
    return means
