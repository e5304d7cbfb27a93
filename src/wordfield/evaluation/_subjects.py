"""Fields and vectors behind one face, so that each protocol is written once."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from sklearn.cluster import KMeans
from sklearn.decomposition import PCA

from .._query import best
from .._workers import one_thread, ranges
from ..fields import Fields, sentence_weights
from ..model import Model
from ..vectors import unit
from ._lexicon import Lexicon
from ._sets import SenseLabels

Array = NDArray[Any]
Rows = Sequence[int] | Array

_CONTEXT_WIDTH = 10
_NEIGHBOURS = 20
_PAPER_HALF_SIDE = 4.0
_WORDS_AT_ONCE = 1_000


def mixtures(lexicon: Lexicon, sentences: Sequence[Array]) -> csr_array:
    """A row for each encoded sentence: its known words' weights a / (a + p), summing to one."""
    known = [ids[ids >= 0] for ids in sentences]
    words = np.concatenate(known)
    rows = np.repeat(np.arange(len(known)), [len(ids) for ids in known])
    weights = sentence_weights(lexicon.counts)[words]
    shares = weights / np.bincount(rows, weights)[rows]
    shape = (len(known), len(lexicon.words))
    return csr_array((shares.astype(np.float32), (rows, words)), shape=shape)


class FieldSubject:
    """Fields, asked just as a user asks them. Senses need the `model` that they belong to."""

    name = "fields"

    def __init__(self, fields: Fields, model: Model | None = None) -> None:
        self.lexicon: Lexicon = fields._vocabulary
        self._fields = fields
        self._model = model
        self.has_senses = model is not None

    def word_similarities(self, first: Rows, second: Rows) -> Array:
        return self._fields.pair_similarities(self._words(first), self._words(second))

    def sentence_similarities(self, first: Sequence[str], second: Sequence[str]) -> Array:
        a, b = ([self._fields.sentence(text) for text in texts] for texts in (first, second))
        return self._fields.pair_similarities(a, b)

    def raw_similarities(self, rows: Rows) -> Array:
        """The uncalibrated two-way integral of each of these words with each."""
        words = self._words(rows)
        sims = np.empty((len(words), len(words)), dtype=np.float32)
        for start, stop in ranges(len(words), _WORDS_AT_ONCE):
            sims[start:stop, :stop] = self._fields.integrals(words[start:stop], words[:stop])
            sims[:start, start:stop] = sims[start:stop, :start].T
        return sims

    def polysemy(self, row: int) -> float:
        assert self._model is not None
        return self._model.polysemy(self.lexicon.words[row])

    def sense_labels(self, labelled: SenseLabels) -> Array:
        assert self._model is not None
        texts = [" ".join(tokens) for tokens in labelled.sentences]
        return np.asarray(self._model.senses(labelled.word).assign(texts))

    def neighbourhood(self, row: int, among: Array, size: int) -> Array:
        """The places of the words on which this word's field is highest.

        A word with several locations stands at its heaviest one.
        """
        places = self._places[among]
        return places[best(self._fields[self.lexicon.words[row]](places), size)]

    @cached_property
    def _places(self) -> Array:
        heaviest = self._fields.weights.argmax(axis=1)
        return self._fields.locations[np.arange(len(heaviest)), heaviest]

    def _words(self, rows: Rows) -> list[str]:
        return [self.lexicon.words[row] for row in rows]


class VectorSubject:
    """Vectors, compared by cosine and composed by weighted means."""

    name = "vectors"
    has_senses = True

    def __init__(self, lexicon: Lexicon, vectors: Array) -> None:
        self.lexicon = lexicon
        self._vectors = vectors
        self._units = unit(vectors)

    def word_similarities(self, first: Rows, second: Rows) -> Array:
        return np.vecdot(self._units[first], self._units[second])

    def sentence_similarities(self, first: Sequence[str], second: Sequence[str]) -> Array:
        a, b = ([self.lexicon.encode(text) for text in texts] for texts in (first, second))
        return np.vecdot(self._means(a), self._means(b))

    def raw_similarities(self, rows: Rows) -> Array:
        units = self._units[rows]
        return units @ units.T

    def polysemy(self, row: int) -> float:
        """How unlike one another the word's nearest neighbours are."""
        near = best(self._units @ self._units[row], _NEIGHBOURS, without=[row])
        return 1.0 - float(self.raw_similarities(near).mean())

    def sense_labels(self, labelled: SenseLabels) -> Array:
        """k-means on the mean vector of each context, told the true number of senses."""
        contexts = [
            self.lexicon.encode(" ".join(_around(tokens, at)))
            for tokens, at in zip(labelled.sentences, labelled.positions, strict=True)
        ]
        with one_thread():
            kmeans = KMeans(len(set(labelled.gold)), n_init=10, random_state=0)
            return kmeans.fit_predict(self._means(contexts))

    def neighbourhood(self, row: int, among: Array, size: int) -> Array:
        """The nearest words on their two principal components, scaled to the paper's square."""
        near = among[best((self._units @ self._units[row])[among], size)]
        plane = PCA(min(2, len(near), self._units.shape[1]), random_state=0)
        places = plane.fit_transform(self._units[near])
        return places * (_PAPER_HALF_SIDE / (np.abs(places).max() or 1.0))

    def _means(self, sentences: Sequence[Array]) -> Array:
        return unit(mixtures(self.lexicon, sentences) @ self._vectors)


def _around(tokens: list[str], at: int) -> list[str]:
    return tokens[max(0, at - _CONTEXT_WIDTH) : at] + tokens[at + 1 : at + 1 + _CONTEXT_WIDTH]


Subject = FieldSubject | VectorSubject
