"""The fields of a whole vocabulary, and the queries on them."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any, Self

import numpy as np

from .._errors import WordfieldError
from .._query import Array, SenseRows, Sum, best, word_row
from .._workers import ranges
from ..corpus import Vocabulary
from ._calibration import COMMON, calibrated, calibration, length, overlaps
from ._field import Field, integral_matrix, total
from ._landmarks import COMMON_WORDS, Peak, Plane
from ._phrases import read_sentence, weighted_words
from ._planar import integrals
from ._shape import Floats, Shape

_SPARE_CANDIDATES = 8
_PAIRS_AT_ONCE = 1 << 19
_ROUNDING = 1e-12  # a weight so small beside its parts is only what rounding left of them


class Fields(Plane):
    """A `Field` for each word, with the query names of gensim's KeyedVectors."""

    def __init__(
        self,
        vocabulary: Vocabulary,
        shape: Shape,
        arrays: Mapping[str, Array],
        senses: SenseRows | None = None,
    ) -> None:
        super().__init__(vocabulary, senses)
        self.shape, self.table, self._arrays = shape, arrays["parameters"], arrays
        self.levels, self.reference = arrays["levels"], arrays["reference"]
        self._offset, self.unit = map(float, arrays["scale"])
        self._kernel = False  # see `warm_up`
        self._sense_levels: tuple[Floats, Floats] | None = None  # rows, and their levels

    @classmethod
    def from_table(cls, vocabulary: Vocabulary, shape: Shape, table: Floats) -> Self:
        """Fields from bare parameters, a row for each word."""
        if not np.isfinite(table).all():
            raise WordfieldError("Some parameters of these fields are not finite numbers.")
        return cls(vocabulary, shape, calibration(table, partial(integrals, shape, table)))

    def __repr__(self) -> str:
        return f"<Fields: {len(self):,} words, {self.shape.size} parameters each>"

    def __getitem__(self, word: str) -> Field:
        """The field of a word, or of the sense with this key, such as "bank/b".

        Raises UnknownWordError, a KeyError that says why the word is missing.
        """
        if sense := self._sense(word):
            return Field(self.shape, sense[1][None], [1.0], [sense[0]])
        return Field(self.shape, self.table[[word_row(word, self.vocabulary)]], [1.0])

    def _is_learned(self, row: int) -> bool:
        return "vectors" not in self._arrays or bool(self._arrays["vectors"][row].any())

    def sentence(self, text: str) -> Field:
        """The sum of the text's known words and keys, each weighted by 0.001 / (0.001 + p(word)).

        Raises UnknownWordError if no word is known.
        """
        return self.sum(read_sentence(text, self.vocabulary, self.sense_key)[0])

    def parse(self, text: str) -> Field:
        """The field of a word, a key, a sentence, or a sum such as "bank/b + 0.5 * boat".

        Warns of a sentence's unknown words. Raises UnknownWordError for any other unknown word,
        and WordfieldError for a sum that is ill formed.
        """
        return self.sum(weighted_words(text, self.vocabulary, self.sense_key))

    def sum(self, terms: Sequence[tuple[str | Field, float]]) -> Field:
        """The sum of (term, weight) pairs, each term a word, a key or a field."""
        return total([weight * self._field(term) for term, weight in terms])

    def _field(self, term: str | Field) -> Field:
        return term if isinstance(term, Field) else self[term]

    def similarity(self, w1: str | Field, w2: str | Field) -> float:
        """The two-way integral, calibrated: at most 1, and about 0 for unrelated words.

        Each side is a word, a key or a field. Raises UnknownWordError, or WordfieldError for a
        field whose terms cancel out or a word that never stands near another.

            model.fields.similarity("bank/b", model.fields.sentence("a boat on the river"))
        """
        for word in (w1, w2):
            self.require_learned([word])
        return float(self.pair_similarities([w1], [w2])[0])

    def pair_similarities(self, a: Sequence[str | Field], b: Sequence[str | Field]) -> Floats:
        """An array of the `similarity` of each item of `a` with the matching item of `b`.

        Raises WordfieldError if the lists differ in length.
        """
        _require_lists(a, b)
        if len(a) != len(b):
            raise WordfieldError(f"The lists must be equally long, not {len(a)} and {len(b)}.")
        if not len(a):
            return np.zeros(0)
        table, sums = self._pooled([*a, *b])
        pairs = [*zip(sums[: len(a)], sums[len(a) :], strict=True), *zip(sums, sums, strict=True)]
        first = np.concatenate([np.repeat(i, len(j)) for (i, _), (j, _) in pairs])
        second = np.concatenate([np.tile(j, len(i)) for (i, _), (j, _) in pairs])
        weights = [np.outer(x, y).ravel() for (_, x), (_, y) in pairs]
        levels = self.levels_of(table, exact=len(a) == 1)
        terms = self._overlaps(table, levels, first, second) * np.concatenate(weights)
        totals = np.add.reduceat(terms, np.cumsum([0, *map(len, weights[:-1])]))
        lengths = [length(own, x) for own, (_, x) in zip(totals[len(a) :], sums, strict=True)]
        both = np.prod(np.reshape(lengths, (2, -1)), axis=0)
        return np.minimum(calibrated(totals[: len(a)], both), 1)

    def integrals(self, a: Sequence[str | Field], b: Sequence[str | Field]) -> Floats:
        """The matrix of raw two-way integrals, `x @ y`, for every x in `a` and y in `b`.

        Raises UnknownWordError for an unknown word or key.
        """
        _require_lists(a, b)
        if not len(a) or not len(b):
            return np.zeros((len(a), len(b)))
        return integral_matrix([*map(self._field, a)], [*map(self._field, b)])

    def peaks(self, field: str | Field) -> list[Peak]:
        """A `Peak` for each summit of a word's field, a sense's or any other, highest first.

        Raises UnknownWordError, or WordfieldError for a field whose terms cancel out.

            [peak.sense for peak in model.fields.peaks(model.senses("bank").field)]
        """
        field, common = self._field(field), slice(COMMON_WORDS)
        return self._peaks(field, self._scores(field, self.table[common], self.levels[common]))

    def _similarities(self, terms: Sum, n_words: int, senses: Array | None, top: int) -> Array:
        query, table, levels = self.sum(terms), self.table[:n_words], self.levels[:n_words]
        if senses is not None:
            kept = self._sense_levels
            if kept is None or kept[0] is not senses:
                kept = self._sense_levels = senses, self.levels_of(senses, exact=False)
            table, levels = np.concatenate([table, senses]), np.concatenate([levels, kept[1]])
        scores = self._scores(query, table, levels)
        # The best are scored again in double precision, so that a list of them does not depend on
        # the route that the rest took.
        if top:
            short = best(scores, top + _SPARE_CANDIDATES)
            scores[short] = self._scores(query, table[short], levels[short], exact=True)
        return scores

    def _scores(self, query: Field, rows: Floats, levels: Floats, exact: bool = False) -> Floats:
        """The similarity of one field to each of these rows of parameters."""
        distinct, [(terms, weights)] = self._pooled([query])
        table = np.concatenate([distinct, rows])
        levels = np.concatenate([self.levels_of(distinct, exact=True), levels])
        words = np.arange(len(distinct), len(table))
        totals = np.zeros(len(rows))
        for start, stop in ranges(len(terms), max(_PAIRS_AT_ONCE // max(len(rows), 1), 1)):
            each = self._overlaps(table, levels, terms[start:stop, None], words, exact)
            totals += (weights[start:stop, None] * each).sum(axis=0)
        own = weights @ self._overlaps(table, levels, terms[:, None], terms, True) @ weights
        return calibrated(totals, length(float(own), weights) * np.sqrt(1 + COMMON))

    def _pooled(self, items: Sequence[str | Field]) -> tuple[Floats, list[tuple[Any, Any]]]:
        """A table of the items' distinct terms, and each item as its rows and their weights."""
        fields = [self._field(item) for item in items]
        rows = total([self[self.index_to_key[0]], *fields]).rows[1:]
        whole_rows = rows.view(f"V{rows.itemsize * rows.shape[1]}").ravel()
        _, firsts, index = np.unique(whole_rows, return_index=True, return_inverse=True)
        indices = np.split(index, np.cumsum([len(field.rows) for field in fields[:-1]], dtype=int))
        sums = []
        for field, terms in zip(fields, indices, strict=True):
            distinct, which = np.unique(terms, return_inverse=True)
            weights = np.bincount(which, field.coefficients)
            cancelled = abs(weights) < _ROUNDING * np.bincount(which, abs(field.coefficients))
            sums.append((distinct, np.where(cancelled, 0, weights)))
        return rows[firsts], sums

    def levels_of(self, table: Floats, exact: bool) -> Floats:
        """The level of each row of parameters: see `_calibration`."""
        with_reference = np.concatenate([table, self.table[self.reference]])
        own, reference = np.split(np.arange(len(with_reference)), [len(table)])
        profiles = integrals(self.shape, with_reference, own[:, None], reference, exact=exact)
        return profiles.mean(axis=1) - self._offset

    def _overlaps(
        self, table: Floats, levels: Floats, first: Any, second: Any, exact: bool = False
    ) -> Floats:
        raw = integrals(self.shape, table, first, second, exact, self._kernel)
        # Only rows that begin alike need comparing whole.
        i, j = np.broadcast_arrays(first, second)
        same = table[i, 0] == table[j, 0]
        same[same] = (table[i[same]] == table[j[same]]).all(axis=1)
        return overlaps(raw, levels[i] + levels[j], same, self.unit)


def bare_arrays(fields: Fields, senses: Sequence[Floats]) -> tuple[dict[str, Floats], float]:
    """All that similarity needs, of the words and then of these senses' rows; and its unit."""
    table, shape = np.concatenate([fields.table, *senses]), fields.shape
    levels = np.r_[fields.levels, fields.levels_of(table[len(fields) :], exact=False)]
    parts = {name: getattr(shape, name)(table) for name in ("layers", "locations", "weights")}
    return parts | {"levels": levels}, fields.unit


def warm_up(fields: Fields) -> None:
    """For a server, which asks small questions without end: use kernels, and load them now."""
    fields._kernel = True
    fields.most_similar(fields.index_to_key[0])


def _require_lists(*sides: object) -> None:
    if any(isinstance(side, str | Field) for side in sides):
        raise TypeError("Give two lists of words or fields. For one pair, use `similarity` or @.")
