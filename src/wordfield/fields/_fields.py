"""The fields of a whole vocabulary, and the queries on them."""

from collections.abc import Callable, Mapping, Sequence
from copy import copy
from functools import cached_property, partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .._errors import WordfieldError, require_at_least
from .._query import SenseRows, WordQueries, at_most_one, best
from .._workers import ranges
from ..corpus import Corpus, Vocabulary, secrets_of
from . import _landmarks
from ._calibration import COMMON, calibrated, calibration, length, overlaps
from ._field import Field, total
from ._integrals import integrals
from ._phrases import read_sentence, sentence_words, weighted_words
from ._planar import field_values
from ._shape import Floats, Shape

_SPARE_CANDIDATES = 8
_PAIRS_AT_ONCE = 1 << 19


class Fields(WordQueries):
    """A `Field` for each word, with the query names of gensim's KeyedVectors."""

    def __init__(
        self,
        vocabulary: Vocabulary,
        shape: Shape,
        arrays: Mapping[str, NDArray[Any]],
        senses: SenseRows | None = None,
    ) -> None:
        super().__init__(vocabulary, senses)
        self.shape = shape
        self._arrays = arrays
        self.table, self.levels = arrays["parameters"], arrays["levels"]
        self._offset, self.unit = map(float, arrays["scale"])
        self.reference = arrays["reference"]
        self._compiled = False  # see `warm_up`
        self._sense_levels: tuple[Floats, Floats] | None = None  # rows, and their levels
        self.withheld: Callable[[str], bool] = _never

    def named_from(self, corpus: Corpus) -> "Fields":
        """The same fields, with no landmark named by a word that the corpus's filter hides."""
        if not corpus.filtered and self.withheld is _never:
            return self
        fields = copy(self)
        fields.withheld = secrets_of(corpus).within
        vars(fields).pop("regions", None)
        return fields

    @classmethod
    def from_table(cls, vocabulary: Vocabulary, shape: Shape, table: Floats) -> "Fields":
        """Fields from bare parameters, a row for each word."""
        if not np.isfinite(table).all():
            raise WordfieldError("Some parameters of these fields are not finite numbers.")
        return cls(vocabulary, shape, calibration(table, partial(integrals, shape, table)))

    def __repr__(self) -> str:
        return f"<Fields: {len(self):,} words, {self.shape.size} parameters each>"

    @property
    def layers(self) -> Floats:
        """(V, L, 2D + 1): every word's layers as [v, u, b]."""
        return self.shape.layers(self.table)

    @property
    def locations(self) -> Floats:
        """(V, K, D)"""
        return self.shape.locations(self.table)

    @property
    def weights(self) -> Floats:
        """(V, K)"""
        return self.shape.weights(self.table)

    def __getitem__(self, word: str) -> Field:
        """The field of a word, or of the sense with this key, such as "bank/b".

        Raises UnknownWordError, a KeyError that says why the word is missing.
        """
        if sense := self._sense(word):
            return Field(self.shape, sense[1][None], [1.0], [sense[0]])
        return Field(self.shape, self.table[[self._lookup(word)]], [1.0])

    def _is_learned(self, row: int) -> bool:
        return "vectors" not in self._arrays or bool(self._arrays["vectors"][row].any())

    def sentence(self, text: str) -> Field:
        """The sum of the text's known words and keys, each weighted by 0.001 / (0.001 + p(word)).

        Raises UnknownWordError if no word is known.
        """
        if isinstance(text, str) and "/" in text:
            return self.sum(read_sentence(text, self.vocabulary, self.sense_key)[0])
        return self.sum(sentence_words(text, self.vocabulary))

    def parse(self, text: str) -> Field:
        """The field of a word, a key, a sentence, or a sum such as "bank/b + 0.5 * boat".

        Warns of a sentence's unknown words. Raises UnknownWordError for any other unknown word,
        and WordfieldError for a sum that is ill formed.
        """
        return self.sum(weighted_words(text, self.vocabulary, self.sense_key))

    def sum(self, terms: Sequence[tuple[str | Field, float]]) -> Field:
        """The sum of (term, weight) pairs, each term a word, a key or a field."""
        return total(weight * self._field(term) for term, weight in terms)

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
        return at_most_one(calibrated(totals[: len(a)], both))

    def integrals(self, a: Sequence[str | Field], b: Sequence[str | Field]) -> Floats:
        """The matrix of raw two-way integrals, `x @ y`, for every x in `a` and y in `b`.

        Raises UnknownWordError for an unknown word or key.
        """
        _require_lists(a, b)
        if not len(a) or not len(b):
            return np.zeros((len(a), len(b)))
        table, terms = self._pooled([*a, *b])
        sides = terms[: len(a)], terms[len(a) :]
        first, second = (np.concatenate([rows for rows, _ in side]) for side in sides)
        sims = integrals(self.shape, table, first[:, None], second)
        for side in sides:
            weights = np.concatenate([weights for _, weights in side])
            starts = np.cumsum([0, *(len(rows) for rows, _ in side[:-1])])
            sims = np.add.reduceat(weights[:, None] * sims, starts).T
        return sims

    def most_similar(
        self,
        positive: Any = None,
        negative: Any = None,
        topn: int | None = 10,
        *,
        restrict_vocab: int | None = None,
        senses: bool = False,
        words: int | None = None,
    ) -> Any:
        """(word, similarity) pairs, nearest first, for the sum of `positive` less `negative`.

        Each is a word, a key or a field, or a list of these and of (term, weight) pairs. The
        words named are left out. `restrict_vocab` ranks only so many of the commonest words, and
        `senses` ranks senses too: those found so far, and those of the nearest `words`, by default
        `topn`. With `topn=None` the result is an array of every word's score.
        Raises UnknownWordError, or WordfieldError if the terms cancel out.

            model.fields.most_similar("river", senses=True)
        """
        terms = self._terms(positive, negative)
        among = self._candidates(terms, topn, restrict_vocab, senses, words)
        query = self.sum(terms)
        table, levels = self.table[: among.n_words], self.levels[: among.n_words]
        if among.sense_rows is not None:
            table = np.concatenate([table, among.sense_rows])
            levels = np.concatenate([levels, self._levels_of_senses(among.sense_rows)])
        everyone = self._scores(query, table, levels)
        if topn is None:
            return at_most_one(everyone)
        # The short list is scored again in double precision, so that the answer does not
        # depend on the route that the long one took.
        short = np.sort(best(everyone, topn + _SPARE_CANDIDATES, among.without))
        scores = self._scores(query, table[short], levels[short], exact=True)
        order = best(scores, topn)
        return among.named(short[order], scores[order])

    def _levels_of_senses(self, rows: Floats) -> Floats:
        kept = self._sense_levels
        if kept is None or kept[0] is not rows:
            kept = self._sense_levels = rows, self.levels_of(rows, exact=False)
        return kept[1]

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

    def _pooled(self, items: Sequence[str | Field]) -> tuple[Floats, list[tuple[Any, Floats]]]:
        """A table of the items' distinct terms, and each item as its rows and their weights."""
        fields = [self._field(item) for item in items]
        rows = total([self[self.index_to_key[0]], *fields]).rows[1:]
        whole_rows = rows.view(f"V{rows.itemsize * rows.shape[1]}").ravel()
        _, firsts, index = np.unique(whole_rows, return_index=True, return_inverse=True)
        indices = np.split(index, np.cumsum([len(field.rows) for field in fields[:-1]], dtype=int))
        sums: list[tuple[Any, Any]] = []
        for field, terms in zip(fields, indices, strict=True):
            distinct, which = np.unique(terms, return_inverse=True)
            sums.append((distinct, np.bincount(which, field.coefficients)))
        return rows[firsts], sums

    def levels_of(self, table: Floats, exact: bool) -> Floats:
        with_reference = np.concatenate([table, self.table[self.reference]])
        own, reference = np.split(np.arange(len(with_reference)), [len(table)])
        profiles = integrals(self.shape, with_reference, own[:, None], reference, exact=exact)
        return profiles.mean(axis=1) - self._offset

    def _overlaps(
        self, table: Floats, levels: Floats, first: Any, second: Any, exact: bool = False
    ) -> Floats:
        raw = integrals(self.shape, table, first, second, exact=exact, compiled=self._compiled)
        # Only rows that begin alike need comparing whole.
        i, j = np.broadcast_arrays(first, second)
        same = table[i, 0] == table[j, 0]
        same[same] = (table[i[same]] == table[j[same]]).all(axis=1)
        return overlaps(raw, levels[i] + levels[j], same, self.unit)

    @cached_property
    def extent(self) -> tuple[Floats, Floats]:
        """The low and high corners of the part of the plane that words live in."""
        return _landmarks.extent(self)

    @cached_property
    def regions(self) -> list[_landmarks.Region]:
        """The busiest parts of the plane, largest first, each named by the words found there."""
        return _landmarks.regions(self, self.extent)

    def peaks(self, field: str | Field) -> list[_landmarks.Peak]:
        """A `Peak` for each summit of a word's field, a sense's or any other, highest first.

        Raises UnknownWordError, or WordfieldError for a field whose terms cancel out.

            [peak.sense for peak in model.fields.peaks(model.senses("bank").field)]
        """
        field, common = self._field(field), slice(_landmarks.COMMON_WORDS)
        similarities = self._scores(field, self.table[common], self.levels[common])
        return _landmarks.peaks(self, self.extent, field, similarities)

    def responding(self, point: ArrayLike, topn: int = 10) -> list[tuple[str, float]]:
        """(word, value) pairs for the words whose fields are highest at a point.

        Raises WordfieldError unless the point has D coordinates.
        """
        require_at_least(0, topn=topn)
        if np.shape(point) != (self.shape.dim,):
            raise WordfieldError(f"A point must have {self.shape.dim} coordinates.")
        values = -self.shape.rest * field_values(self.layers, np.asarray(point, np.float32))
        rows = best(values, topn)
        return [(self.index_to_key[row], float(values[row])) for row in rows]


def bare_arrays(fields: Fields, senses: Sequence[Floats]) -> tuple[dict[str, Floats], float]:
    """All that similarity needs, of the words and then of these senses' rows; and its unit."""
    table, shape = np.concatenate([fields.table, *senses]), fields.shape
    levels = np.r_[fields.levels, fields.levels_of(table[len(fields) :], exact=False)]
    parts = {name: getattr(shape, name)(table) for name in ("layers", "locations", "weights")}
    return parts | {"levels": levels}, fields.unit


def warm_up(fields: Fields) -> None:
    """For a server, which asks small questions without end: use kernels, and load them now."""
    fields._compiled = True
    fields.most_similar(fields.index_to_key[0])


def _never(word: str) -> bool:
    return False


def _require_lists(*sides: object) -> None:
    if any(isinstance(side, str | Field) for side in sides):
        raise TypeError("Give two lists of words or fields. For one pair, use `similarity` or @.")
