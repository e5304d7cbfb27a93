"""From a word's uses to its senses: several starts on most of the uses, and their consensus."""

from typing import NamedTuple

import numpy as np

from ..._compile import kernel
from ...vectors._contexts import Array
from ._groups import draw, joined, nearest, small_groups
from ._likeness import Candidates, fits, overlap, relatedness
from ._rows import FAST, largest, normalise, products, renumber, tally, totals, zeros

_INLINED = "_rows", "_groups", "_likeness"


class Rule(NamedTuple):
    """When two groups of uses are one sense. `joined` explains `rarity` and `doubt`."""

    related: float  # the weight of their relatedness in topic
    overlaps: Array  # rows of a weight, and of the `mix` of one overlap of their substitutes
    rarity: float
    doubt: float
    second: float  # a word is ambiguous if some link is weaker than this,
    further: float  # and its senses are then those whose links are weaker than this
    phrase: float  # what a set phrase's links lose, times its firmness
    prior: float  # the weight of a sense's log share against a use's cosine


class Sample(NamedTuple):
    """Some uses of a word. `phrases` numbers the set phrase that each is in, or is -1.

    `firmness` says of each set phrase how much of its two words' uses it has.
    """

    points: Array
    sums: Array
    masses: Array
    phrases: Array
    firmness: Array


STARTS = 5
_PLAIN_BY = 0.15  # over the starts so far: a word that misses a split by more gets no more of them
_KEPT_IN_A_START = 0.85
_MOST_GROUPS, _GROUP_SIZE, MOST_PHRASES = 24, 10, 4
_FEWEST_USES, _SMALLEST_SHARE = 5.0, 0.02  # of a sense, in mass


@kernel(*_INLINED, **FAST)
def _groups(sample: Sample, masses: Array, seed: int) -> tuple[Array, int]:
    """More groups than the word is likely to have senses. Each set phrase is a group."""
    count = min(max(len(masses) // _GROUP_SIZE, 2), _MOST_GROUPS)
    free = np.zeros(len(masses), np.float32)
    for i in range(len(masses)):
        free[i] = masses[i] * (sample.phrases[i] < 0)
    groups = small_groups(sample.points, free, count, seed)
    for i in range(len(masses)):
        if sample.phrases[i] >= 0:
            groups[i] = count + sample.phrases[i]
    return groups, renumber(groups, count + MOST_PHRASES)


@kernel(*_INLINED, **FAST)
def _senses_of(sample: Sample, groups: Array, sense_of: Array, count: int, prior: float) -> Array:
    """Each use's sense, by the senses' centres: the edges of the groups are chance."""
    labels = np.zeros(len(groups), np.int64)
    if count == 1:
        return labels
    for i in range(len(groups)):
        labels[i] = sense_of[groups[i]]
    biases = tally(sample.masses, labels, count)
    for sense in range(count):
        biases[sense] = prior * np.log(biases[sense] + 1e-9)
    centres = normalise(totals(sample.points, sample.masses, labels, count))
    found = nearest(sample.points, centres, biases)
    for i in range(len(groups)):
        labels[i] = labels[i] if sample.phrases[i] >= 0 else found[i]
    return labels


@kernel(*_INLINED, **FAST)
def _start(
    sample: Sample, usual: Array, among: Candidates, rule: Rule, seed: int
) -> tuple[Array, int, Array, float, float]:
    """The small groups and their number, each use's sense, the margin, and the polysemy."""
    masses, total = np.zeros(len(sample.masses), np.float32), 1e-9
    for i in range(len(masses)):
        masses[i] = sample.masses[i] * (draw(seed, i) < _KEPT_IN_A_START)
        total += masses[i]
    groups, count = _groups(sample, masses, seed)
    sizes, in_phrase = tally(masses, groups, count), np.zeros(count, np.float32)
    for i in range(len(groups)):
        if sample.phrases[i] >= 0:
            in_phrase[groups[i]] = sample.firmness[sample.phrases[i]]
    likeness = relatedness(sample.sums, masses, groups, count, among.topics.shape[1])
    polysemy = 0.0
    for a in range(count):
        for b in range(count):
            polysemy += sizes[a] * sizes[b] * min(1 - likeness[a, b], 1) / (total * total)
            likeness[a, b] *= rule.related
            likeness[a, b] -= rule.phrase * max(in_phrase[a], in_phrase[b])
    topical, grammatical = fits(totals(sample.sums, masses, groups, count), sizes, usual, among)
    for row in rule.overlaps:
        shared = overlap(topical, grammatical, among.syntax, row[1:])
        for a in range(count):
            for b in range(count):
                likeness[a, b] += row[0] * shared[a, b]
    least = max(_FEWEST_USES, _SMALLEST_SHARE * total)
    sense_of, n_senses, weakest = joined(likeness, sizes, -1e8, rule.rarity, rule.doubt, least)
    if weakest < rule.second:
        sense_of, n_senses, _ = joined(
            likeness, sizes, rule.further, rule.rarity, rule.doubt, least
        )
    labels = _senses_of(sample, groups, sense_of, n_senses, rule.prior)
    return groups, count, labels, min(weakest - rule.second, 1.0), polysemy


@kernel(*_INLINED, **FAST)
def induce(
    sample: Sample, usual: Array, among: Candidates, rule: Rule, seed: int
) -> tuple[Array, Array, Array, float]:
    """Each use's sense by the consensus, and by each start; each start's margin; the polysemy.

    The consensus joins the groups of the first start whose uses most starts put together.
    """
    n = len(sample.masses)
    starts, margins, polysemy = np.zeros((STARTS, n), np.int64), np.zeros(STARTS), 0.0
    atoms, n_atoms, done, nearest_split = np.zeros(n, np.int64), 1, 0, 1.0
    while done < STARTS and nearest_split * done < _PLAIN_BY:
        groups, count, labels, margins[done], score = _start(
            sample, usual, among, rule, seed * STARTS + done
        )
        if not done:
            atoms, n_atoms = groups, count
        for i in range(n):
            starts[done, i] = labels[i]
        nearest_split, polysemy, done = (
            min(nearest_split, margins[done]),
            polysemy + score,
            done + 1,
        )
    sizes, width = tally(sample.masses, atoms, n_atoms), _MOST_GROUPS + MOST_PHRASES
    mixes, total = zeros(n_atoms, done * width), 0.0
    for i in range(n):
        total += sample.masses[i]
        for start in range(done):
            mixes[atoms[i], start * width + starts[start, i]] += sample.masses[i]
    for atom in range(n_atoms):
        for start in range(done):
            mix = mixes[atom, start * width : (start + 1) * width]
            most = largest(mix)
            for sense in range(width):
                mix[sense] = sense == most
    together = products(normalise(mixes), mixes)
    least = max(_FEWEST_USES, _SMALLEST_SHARE * total)
    sense_of = joined(together, sizes, 0.5, 0.0, 0.0, least)[0]
    for i in range(n):
        atoms[i] = sense_of[atoms[i]]
    return atoms, starts[:done], margins[:done], polysemy / done
