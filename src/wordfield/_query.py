"""The queries that vectors and fields share, under gensim's names."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator
from numbers import Real
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from ._errors import WordfieldError, require_at_least

if TYPE_CHECKING:
    from .corpus import Vocabulary


class WordQueries:
    """A table with one entry for each word of a vocabulary."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary

    @property
    def index_to_key(self) -> list[str]:
        """The words, most frequent first."""
        return self._vocabulary.words

    @property
    def key_to_index(self) -> dict[str, int]:
        """Each word's row."""
        return self._vocabulary.index

    def __len__(self) -> int:
        return len(self._vocabulary)

    def __iter__(self) -> Iterator[str]:
        return iter(self.index_to_key)

    def __contains__(self, word: object) -> bool:
        return isinstance(word, str) and self._vocabulary.find(word) is not None

    def _terms(self, positive: Any, negative: Any, topn: int) -> list[tuple[Any, float]]:
        """The arguments of `most_similar` as (word or entry, weight) pairs."""
        require_at_least(0, topn=topn)
        terms = [*_weighted(positive, 1.0), *_weighted(negative, -1.0)]
        if not terms:
            raise WordfieldError("Give at least one word to compare with.")
        for _, weight in terms:
            if not isinstance(weight, Real) or not math.isfinite(weight):
                raise WordfieldError(f"A word's weight must be a finite number, not {weight!r}.")
        return terms

    def _rows_named(self, terms: Iterable[tuple[Any, float]]) -> list[int]:
        return [self._vocabulary.lookup(term) for term, _ in terms if isinstance(term, str)]

    def _named(self, rows: Iterable[int], scores: Iterable[float]) -> list[tuple[str, float]]:
        words = self.index_to_key
        return [(words[row], float(score)) for row, score in zip(rows, scores, strict=True)]


def nothing_left() -> WordfieldError:
    """The error for a query such as "king - king", whose neighbours would be arbitrary."""
    return WordfieldError("The terms cancel out, so there is nothing to compare with.")


def best(scores: NDArray[Any], topn: int, without: Iterable[int] = ()) -> NDArray[np.intp]:
    """The rows of the `topn` highest scores, best first; a tie goes to the more frequent word."""
    rows = np.delete(np.arange(len(scores)), list(without))
    if 0 < topn < len(rows):
        rows = rows[scores[rows] >= np.partition(scores[rows], -topn)[-topn]]
    return rows[np.argsort(-scores[rows], kind="stable")][:topn]


def _weighted(given: Any, sign: float) -> list[tuple[Any, float]]:
    """Accept what gensim does: nothing, one term, or a list of terms and (term, weight) pairs.

    As in gensim, a pair's own weight takes the place of `sign`.
    """
    if given is None:
        return []
    single = isinstance(given, str) or not isinstance(given, Iterable)
    vector = isinstance(given, np.ndarray) and given.ndim == 1 and given.dtype.kind == "f"
    pair = isinstance(given, tuple) and len(given) == 2 and isinstance(given[1], Real)
    if single or vector or pair:
        given = [given]
    return [term if isinstance(term, tuple) else (term, sign) for term in given]
