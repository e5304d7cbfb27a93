"""Which words are worth reading with the encoder: a screen of all, by their cheap contexts."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from .._progress import Progress, Report
from ..model import Model
from ._contexts import Contexts
from ._design import Design
from ._permutation import Floats, Integers

FEWEST_USES, _FEWEST_UNITS = 30, 6
SIDE = 2.5  # units' worth of uses, on either side of a contrast
_MOST_UNITS = 40  # on a side, of which a sample can hold uses
_MOST_CONTRASTS = 24
_CHANCE = 1.3  # times the squared distance that chance adds, which is taken off besides
_QUOTED, _NAMED = 12, 0.9  # uses; and the share of them with a capital that makes a name
_TRIED, _NOUNS = 60, 0.3  # words; and the share of them that shows a capital to mark nouns


class Contrast(NamedTuple):
    """Two sides' mean vectors. Each array is (contrasts, words)."""

    distance: Floats  # squared, from pairs of different cells, and so free of chance on average
    noise: Floats  # what chance adds to the plain squared distance
    lengths: Floats  # the sum of their squared lengths, likewise free of it
    units: Floats  # the effective number, on the side that has fewer


def contrasts(design: Design) -> Floats:
    """(contrasts, cells): the cells from each period on, or those of each category."""
    groups = design.cells.group
    used = np.unique(groups)
    if not design.cells.ordered:
        largest = used[np.argsort(-np.bincount(groups)[used])][:_MOST_CONTRASTS]
        return (groups == largest[:, None]).astype(np.float32)
    step = -(-len(used) // _MOST_CONTRASTS)
    return (groups >= used[step::step, None]).astype(np.float32)


def contrast(marked: Floats, weights: Floats, means: Floats) -> Contrast:
    """From (contrasts, cells), and the cells' weights (cells, words) and mean vectors."""
    centres, own, plain, units = [], [], [], []
    for side in (marked, 1 - marked):
        total, squares = np.maximum(side @ weights, 1e-6), np.maximum(side @ weights**2, 1e-6)
        centres.append(np.tensordot(side, weights[..., None] * means, 1) / total[..., None])
        plain.append(np.vecdot(centres[-1], centres[-1]))
        pairs = plain[-1] * total**2 - side @ (weights**2 * np.vecdot(means, means))
        own.append(pairs / np.maximum(total**2 - squares, 1e-6))
        units.append(total**2 / squares)
    lengths = own[0] + own[1]
    distance = lengths - 2 * np.vecdot(*centres)
    return Contrast(distance, plain[0] + plain[1] - lengths, lengths, np.minimum(*units))


def screen(model: Model, design: Design, progress: Report) -> Integers:
    """The words that have enough uses, by the surest change of their company."""
    contexts, marked = Contexts(model.vectors.vectors, design), contrasts(design)
    uses, units = contexts.counts.sum(axis=0), (contexts.counts > 0).sum(axis=0)
    enough = (uses >= FEWEST_USES) & (units >= min(_FEWEST_UNITS, len(design.tokens)))
    words, scores = np.flatnonzero(enough), [np.empty(0)]
    for done, batch in enumerate(batches := contexts.batches(words), 1):
        found = contexts.means(batch)
        distance, noise, lengths, units = contrast(
            marked, found.weights, found.means - contexts.centre
        )
        shift = (distance - _CHANCE * noise) / (np.maximum(lengths, 0) + contexts.spread)
        # The power of a test grows with the shift and with the units.
        power = shift * np.minimum(units, _MOST_UNITS)
        scores.append(np.where(units >= SIDE, power, -np.inf).max(axis=0))
        progress(Progress("Screening words", done, len(batches)))
    return words[np.argsort(-np.concatenate(scores), kind="stable")]


def without_names(model: Model, design: Design, words: Integers) -> Iterator[str]:
    """Leave out numbers, and words that have a capital nearly always, unless nouns have one."""
    corpus = model.corpus

    def has_capital(word: int) -> bool:
        quoted = corpus.passages(design.spread(corpus.positions(word))[:_QUOTED], 0)
        return bool(np.mean([passage.word[:1].isupper() for passage in quoted]) >= _NAMED)

    tried = np.sort(words)[:: len(words) // _TRIED + 1].tolist()
    marks_names = sum(map(has_capital, tried)) < _NOUNS * len(tried)
    for word in words.tolist():
        spelling = corpus.vocabulary.words[word]
        if not spelling[0].isdigit() and not (marks_names and has_capital(word)):
            yield spelling
