"""Shannon's entropy ladder, and beside it the two figures that show memorising.

Places are kept in groups that share their context. Splitting each group by its next word gives
the counts of this order and the groups of the next. A context seen once predicts its one word
with certainty and says nothing of any other place, so it is dropped, and the work soon shrinks.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..corpus import Books, Corpus
from ._text import MAX_ORDER, PlaceIds, Text, check_order

_HELD_OUT_EVERY = 10
_LONGEST_STRETCH = 200


@dataclass(frozen=True)
class Rung:
    order: int
    entropy: float  # H(order), in bits a word
    seen_once: float  # the share of distinct contexts that occur once
    held_out: float | None  # cross-entropy on text that was set aside; None if too short


class _Grams(NamedTuple):
    """Each distinct (context, next word), for the contexts that occur more than once."""

    places: PlaceIds  # of the next word, gram by gram
    starts: NDArray[np.intp]  # where each gram begins in `places`
    counts: NDArray[np.intp]
    contexts: PlaceIds  # a number for each gram's context


def entropy_ladder(
    corpus: Corpus,
    books: Books = None,
    max_order: int = MAX_ORDER,
    *,
    sample: int | None = None,
    seed: int = 0,
) -> list[Rung]:
    """A rung for each order from 0 that the documents are long enough for.

    With `sample`, only a stretch of that many words is used, at a place that `seed` picks.
    """
    check_order(max_order)
    return rungs(Text(corpus, books, sample, seed), max_order)


def rungs(text: Text, max_order: int) -> list[Rung]:
    held_out, ladder = _HeldOut(text), []
    places = np.arange(len(text.tokens), dtype=np.int32)
    groups = np.array([0, len(places)], np.int32)
    for order in range(min(max_order + 1, text.lengths.max(initial=0))):
        grams, total = _split(text, places, groups), int(text.runs(order).sum())
        in_context = np.bincount(grams.contexts, grams.counts)
        # H = -sum over c, w of n(c, w) / N * log2(n(c, w) / n(c))
        entropy = (grams.counts * np.log(in_context[grams.contexts] / grams.counts)).sum()
        once = total - len(grams.places) + np.count_nonzero(in_context == 1)
        seen_once = float(once / (once + np.count_nonzero(in_context > 1)))
        bits = float(entropy / total / np.log(2))
        ladder.append(Rung(order, bits, seen_once, held_out.add_order(order, grams)))
        repeated = grams.counts > 1
        places = grams.places[np.repeat(repeated, grams.counts)] + np.int32(1)
        groups = np.r_[0, grams.counts[repeated].cumsum()].astype(np.int32)
    return ladder


def _split(text: Text, places: PlaceIds, groups: PlaceIds) -> _Grams:
    """Split each group by the word at its places. A document's end is no word."""
    by_word = text.by_word(places, groups)
    size = by_word.indptr[text.end]
    contexts = by_word.indices[:size]
    begins = np.ones(size + 1, bool)
    begins[1:-1] = contexts[1:] != contexts[:-1]
    begins[by_word.indptr[:-1]] = True
    edges = np.flatnonzero(begins)
    return _Grams(by_word.data[:size], edges[:-1], np.diff(edges), contexts[edges[:-1]])


class _HeldOut:
    """Predicts every tenth stretch of the text from the rest, by interpolated discounting."""

    def __init__(self, text: Text) -> None:
        self._text = text
        n_words = int(text.lengths.sum())
        stretch = min(max(n_words // 100, 1), _LONGEST_STRETCH)
        pattern = np.arange(_HELD_OUT_EVERY * stretch) >= (_HELD_OUT_EVERY - 1) * stretch
        self._held = text.tokens != text.end
        self._held[self._held] = np.resize(pattern, n_words)
        self._probabilities = np.ones(np.count_nonzero(self._held))
        self._slots = np.cumsum(self._held, dtype=np.int32) - 1  # among the held-out places
        self._n_training = n_words - len(self._probabilities)

    def add_order(self, order: int, grams: _Grams) -> float | None:
        """Mix this order into the probabilities of the orders below, and give the cross-entropy."""
        if order == 0:
            self._probabilities /= len(grams.counts)
        else:  # the words that have too short a context for this order take no part in it
            long_enough = self._text.lengths >= order
            self._n_training -= np.sum(~self._held[self._text.starts[long_enough] + order - 1])
        if not len(self._probabilities):
            return None
        held = np.flatnonzero(self._held[grams.places])
        gram = grams.starts.searchsorted(held, "right") - 1
        counts = grams.counts - np.bincount(gram, minlength=len(grams.counts))
        # Ney's estimate from the grams seen once and twice, kept off 0 and 1 for tiny texts.
        once, twice = self._n_training - counts[counts > 1].sum(), np.sum(counts == 2)
        discount = (once + 1) / (once + 2 * twice + 2)
        context = grams.contexts[gram]
        n = np.bincount(grams.contexts, counts)[context]
        kinds = np.bincount(grams.contexts, counts > 0)[context]
        slots = self._slots[grams.places[held]]
        lower = self._probabilities[slots]
        mass = np.maximum(counts[gram] - discount, 0) + discount * kinds * lower
        self._probabilities[slots] = np.divide(mass, n, out=lower, where=n > 0)
        return float(np.log2(1 / self._probabilities).mean())
