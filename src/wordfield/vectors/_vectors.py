"""Word vectors, and the queries on them."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._errors import WordfieldError
from .._query import WordQueries, best, nothing_left
from ..corpus import Vocabulary


def unit(rows: NDArray[Any]) -> NDArray[Any]:
    """Rows scaled to length one. A row of zeros stays so."""
    return rows / np.maximum(np.linalg.norm(rows, axis=-1, keepdims=True), 1e-20)


class Vectors(WordQueries):
    """A vector of length one for each word, with the query names of gensim's KeyedVectors."""

    def __init__(self, vocabulary: Vocabulary, vectors: NDArray[np.float32]) -> None:
        super().__init__(vocabulary)
        self.vectors = vectors

    def __repr__(self) -> str:
        return f"<Vectors: {len(self):,} words, {self.vectors.shape[1]} dimensions>"

    def __getitem__(self, word: str | list[str]) -> NDArray[np.float32]:
        """A word's vector, or for a list of words a row for each."""
        if isinstance(word, list):
            return self.vectors[[self._vocabulary.lookup(each) for each in word]]
        return self.vectors[self._vocabulary.lookup(word)].copy()

    def similarity(self, w1: str, w2: str) -> float:
        """The cosine of two words."""
        return float(self[w1] @ self[w2])

    def most_similar(
        self, positive: Any = None, negative: Any = None, topn: int = 10
    ) -> list[tuple[str, float]]:
        """The words nearest to the sum of `positive` less `negative`, those themselves left out.

        Each is a word or a vector, or a list of these and of (word, weight) pairs.
        """
        terms = self._terms(positive, negative, topn)
        query = np.sum([w * self._vector(term) for term, w in terms], axis=0, dtype=np.float32)
        if len(terms) > 1 and not query.any():
            raise nothing_left()
        cosines = self.vectors @ unit(np.asarray(query))
        rows = best(cosines, topn, self._rows_named(terms))
        return self._named(rows, cosines[rows])

    def _vector(self, term: Any) -> NDArray[Any]:
        if isinstance(term, str):
            return self[term]
        if np.shape(term) != self.vectors.shape[1:]:
            raise WordfieldError(f"Give a word, or a vector of {self.vectors.shape[1]} numbers.")
        return np.asarray(term)
