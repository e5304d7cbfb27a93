"""What scoring needs to know of a model's words, and how to know it of a file of vectors."""

from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from .._errors import warn
from ..corpus import Corpus
from ..reading import Tokenizer

# An order that is alphabetical for this many words is no accident.
_SURELY_SORTED = 20


class Lexicon(Protocol):
    """The part of a corpus's vocabulary that scoring uses."""

    @property
    def words(self) -> list[str]: ...

    @property
    def counts(self) -> NDArray[Any]: ...

    def find(self, query: str) -> int | None: ...

    def tokenize(self, text: str) -> list[str]: ...

    def encode(self, text: str) -> NDArray[np.int32]: ...


class OutsideLexicon:
    """The words of another tool's vectors. A word is found as written, or else in any case."""

    def __init__(self, words: list[str], corpus: Corpus | None) -> None:
        self.words = words
        self._tokenizer = Tokenizer()
        # Where spellings collide the earlier word, which is the more frequent, is written last.
        backwards = list(enumerate(words))[::-1]
        self._exact = {word: row for row, word in backwards}
        self._folded = {self._tokenizer.normalize(word): row for row, word in backwards}
        self.counts = _zipf(words) if corpus is None else _counted(words, corpus)

    def find(self, query: str) -> int | None:
        row = self._exact.get(query)
        return self._folded.get(self._tokenizer.normalize(query)) if row is None else row

    def tokenize(self, text: str) -> list[str]:
        return self._tokenizer.tokenize(text)

    def encode(self, text: str) -> NDArray[np.int32]:
        rows = (self.find(token) for token in self.tokenize(text))
        return np.array([-1 if row is None else row for row in rows], dtype=np.int32)


def _zipf(words: list[str]) -> NDArray[np.float64]:
    """Counts by Zipf's law, 1 / rank: word2vec, GloVe and fastText list frequent words first."""
    if len(words) >= _SURELY_SORTED and words == sorted(words):
        warn(
            "The vectors are in alphabetical order, so the frequency of a word cannot be told "
            "from its place. Scores for sentences and senses will be off, unless you give a "
            "corpus to count the words in (--corpus)."
        )
    return len(words) / np.arange(1, len(words) + 1)


def _counted(words: list[str], corpus: Corpus) -> NDArray[np.float64]:
    """Counts in a corpus. A word that it did not keep counts as seen once."""
    vocabulary = corpus.vocabulary
    rows = (vocabulary.find(word) for word in words)
    return np.array([1.0 if row is None else vocabulary.counts[row] for row in rows], dtype=float)
