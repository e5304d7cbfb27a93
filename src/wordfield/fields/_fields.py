"""The fields of a whole vocabulary, and the queries on them."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .._errors import WordfieldError, require_at_least
from .._query import WordQueries, best, nothing_left
from . import _landmarks
from ._calibration import calibrated, moments
from ._field import Field, total
from ._integrals import integrals
from ._phrases import sentence_words, weighted_words
from ._planar import field_values
from ._shape import Floats, Shape

if TYPE_CHECKING:
    from ..corpus import Vocabulary

_SPARE_CANDIDATES = 8


class Fields(WordQueries):
    """A `Field` for each word, with the query names of gensim's KeyedVectors."""

    def __init__(
        self, vocabulary: Vocabulary, shape: Shape, arrays: Mapping[str, NDArray[Any]]
    ) -> None:
        super().__init__(vocabulary)
        self._shape = shape
        self._arrays = arrays
        self._table, self._moments = arrays["parameters"], arrays["moments"]
        self._reference = arrays["reference"]

    def __repr__(self) -> str:
        return f"<Fields: {len(self):,} words, {self._shape.size} parameters each>"

    @property
    def layers(self) -> Floats:
        """(V, L, 2D + 1): every word's layers as [v, u, b]."""
        return self._shape.layers(self._table)

    @property
    def locations(self) -> Floats:
        """(V, K, D)"""
        return self._shape.locations(self._table)

    @property
    def weights(self) -> Floats:
        """(V, K)"""
        return self._shape.weights(self._table)

    def __getitem__(self, word: str) -> Field:
        return Field(self._shape, self._table[[self._vocabulary.lookup(word)]], [1.0])

    def sentence(self, text: str) -> Field:
        """The sum of the text's known words, each weighted by 0.001 / (0.001 + p(word))."""
        return self._sum(sentence_words(text, self._vocabulary))

    def parse(self, text: str) -> Field:
        """The field of a word, a sentence, or a sum such as "river + 0.5 * financial"."""
        return self._sum(weighted_words(text, self._vocabulary))

    def _sum(self, terms: Sequence[tuple[str | Field, float]]) -> Field:
        return total(weight * self._field(term) for term, weight in terms)

    def _field(self, term: str | Field) -> Field:
        return term if isinstance(term, Field) else self[term]

    def similarity(self, w1: str | Field, w2: str | Field) -> float:
        """How far the two-way integral stands above the usual, in standard deviations."""
        return float(self.pair_similarities([w1], [w2])[0])

    def pair_similarities(self, a: Sequence[str | Field], b: Sequence[str | Field]) -> Floats:
        """`similarity` of each item of `a` with the matching item of `b`."""
        _require_lists(a, b)
        if len(a) != len(b):
            raise WordfieldError(f"The lists must be equally long, not {len(a)} and {len(b)}.")
        if not len(a):
            return np.zeros(0)
        table, terms = self._pooled([*a, *b])
        pairs = list(zip(terms[: len(a)], terms[len(a) :], strict=True))
        first = np.concatenate([np.repeat(i, len(j)) for (i, _), (j, _) in pairs])
        second = np.concatenate([np.tile(j, len(i)) for (i, _), (j, _) in pairs])
        weights = [np.outer(x, y).ravel() for (_, x), (_, y) in pairs]
        sims = integrals(self._shape, table, first, second) * np.concatenate(weights)
        raw = np.add.reduceat(sims, np.cumsum([0, *map(len, weights[:-1])]))
        own = self._moments_of(table, terms)
        return calibrated(raw, own[: len(a)], own[len(a) :])

    def integrals(self, a: Sequence[str | Field], b: Sequence[str | Field]) -> Floats:
        """The raw two-way integral, `x @ y`, of every x in `a` with every y in `b`."""
        _require_lists(a, b)
        if not len(a) or not len(b):
            return np.zeros((len(a), len(b)))
        table, terms = self._pooled([*a, *b])
        sides = terms[: len(a)], terms[len(a) :]
        first, second = (np.concatenate([rows for rows, _ in side]) for side in sides)
        sims = integrals(self._shape, table, first[:, None], second)
        for side in sides:
            weights = np.concatenate([weights for _, weights in side])
            starts = np.cumsum([0, *(len(rows) for rows, _ in side[:-1])])
            sims = np.add.reduceat(weights[:, None] * sims, starts).T
        return sims

    def most_similar(
        self, positive: Any = None, negative: Any = None, topn: int = 10
    ) -> list[tuple[str, float]]:
        """The words nearest to the sum of `positive` less `negative`, those themselves left out.

        Each is a word or a field, or a list of these and of (word, weight) pairs.
        """
        terms = self._terms(positive, negative, topn)
        query = self._sum(terms)
        if not np.bincount(*self._pooled([query])[1][0]).any():
            raise nothing_left()
        everyone = self._scores(query, np.arange(len(self)))
        # The short list is scored again in double precision, so that the answer does not
        # depend on the route that the long one took.
        short = np.sort(best(everyone, topn + _SPARE_CANDIDATES, self._rows_named(terms)))
        scores = self._scores(query, short, exact=True)
        order = best(scores, topn)
        return self._named(short[order], scores[order])

    def _scores(self, query: Field, rows: NDArray[np.intp], exact: bool = False) -> Floats:
        """The similarity of one field to the words in `rows`."""
        distinct, terms = self._pooled([query])
        table = np.concatenate([distinct, self._table[rows]])
        words = np.arange(len(distinct), len(table))
        raw = np.zeros(len(rows))
        for term, weight in enumerate(np.bincount(*terms[0])):
            raw += weight * integrals(self._shape, table, term, words, exact=exact)
        return calibrated(raw, self._moments_of(distinct, terms)[0], self._moments[rows])

    def _pooled(self, items: Sequence[str | Field]) -> tuple[Floats, list[tuple[Any, Floats]]]:
        """A table of the items' distinct terms, and each item as its rows and their weights."""
        fields = [self._field(item) for item in items]
        rows = total([self[self.index_to_key[0]], *fields])._rows[1:]
        whole_rows = rows.view(f"V{rows.itemsize * rows.shape[1]}").ravel()
        _, firsts, index = np.unique(whole_rows, return_index=True, return_inverse=True)
        indices = np.split(index, np.cumsum([len(field._rows) for field in fields[:-1]], dtype=int))
        return rows[firsts], [(i, f.coefficients) for i, f in zip(indices, fields, strict=True)]

    def _moments_of(self, table: Floats, terms: Sequence[tuple[Any, Floats]]) -> Floats:
        with_reference = np.concatenate([table, self._table[self._reference]])
        own, reference = np.split(np.arange(len(with_reference)), [len(table)])
        profiles = integrals(
            self._shape, with_reference, own[:, None], reference, exact=len(terms) <= 2
        )
        return moments(np.array([weights @ profiles[rows] for rows, weights in terms]))

    @cached_property
    def extent(self) -> tuple[Floats, Floats]:
        """The low and high corners of the part of the plane that words live in."""
        return _landmarks.extent(self)

    @cached_property
    def regions(self) -> list[_landmarks.Region]:
        """The busiest parts of the plane, largest first, each named by the words found there."""
        return _landmarks.regions(self)

    def peaks(self, field: str | Field) -> list[_landmarks.Peak]:
        """A field's peaks, the one that matters most first, with the words that live on each."""
        return _landmarks.peaks(self, self._field(field))

    def responding(self, point: ArrayLike, topn: int = 10) -> list[tuple[str, float]]:
        """The words whose fields are highest at a point, with their values there."""
        require_at_least(0, topn=topn)
        if np.shape(point) != (self._shape.dim,):
            raise WordfieldError(f"A point must have {self._shape.dim} coordinates.")
        values = field_values(self.layers, np.asarray(point, np.float32))
        rows = best(values, topn)
        return self._named(rows, values[rows])


def _require_lists(*sides: object) -> None:
    if any(isinstance(side, str | Field) for side in sides):
        raise TypeError("Give two lists of words or fields. For one pair, use `similarity` or @.")
