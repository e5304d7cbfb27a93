"""A word's senses, as a user sees them."""

from __future__ import annotations

import warnings
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, overload

import numpy as np
from threadpoolctl import threadpool_limits

from .._errors import WordfieldError, WordfieldWarning, require_at_least
from .._tables import Row, write_csv
from .._workers import ranges
from ._contexts import Array, Contexts, Surroundings, evenly
from ._induction import Induction, Prototypes
from ._places import Places
from ._tagger import Tagger
from ._telling import clearest, telling_words

if TYPE_CHECKING:
    from .._files import PathLike
    from ..corpus import Corpus, Passage
    from ..fields import Fields
    from ..markov._vectors import Vectors

Books = Iterable[str] | str | None

_SAMPLE = 2000
_ENOUGH = 30
_STABLE = 0.6


@dataclass(frozen=True, eq=False)
class Sense:
    """One sense of a word."""

    label: str
    count: int
    share: float
    group_shares: dict[str, float]
    words: list[str]
    passages: list[Passage]
    location: Array | None
    stability: float


class Senses(Sequence[Sense]):
    """The senses of `word`, commonest first."""

    def __init__(self, corpus: Corpus, vectors: Vectors, fields: Fields | None, word: str) -> None:
        word_id = corpus.vocabulary.lookup(word)
        self._corpus, self._vectors = corpus, vectors.vectors
        self.word = corpus.vocabulary.words[word_id]
        self.positions = corpus.positions(word_id)
        self._around = around = Surroundings(corpus, word_id)
        contexts, self._weights = Contexts.of(
            around, evenly(self.positions, _SAMPLE), self._vectors
        )
        places = Places.of(self.word, vectors, fields)
        induction = Induction(around.probabilities, places.directions)
        found = induction.senses(contexts)
        labels = Tagger(around, self._weights, self._vectors, found).in_corpus(self.positions)
        order = np.argsort(-np.bincount(labels), kind="stable")[: len(np.unique(labels))]
        self._prototypes = Prototypes(found.centres[order], found.shares[order])
        self._tagger = Tagger(around, self._weights, self._vectors, self._prototypes)
        self.labels = self._tagger.in_corpus(self.positions)
        sampled = evenly(self.labels, _SAMPLE)
        stability = induction.stability(contexts, sampled)
        by_group = {group: self.shares(books) for group, books in corpus.groups.items()}
        self._senses = []
        for i, count in enumerate(np.bincount(self.labels).tolist()):
            ids = telling_words(around, contexts, self._weights, sampled == i, 10)
            words = [corpus.vocabulary.words[j] for j in ids]
            self._senses.append(
                Sense(
                    ", ".join(words[:3]) or self.word,
                    count,
                    count / len(self.labels),
                    {group: shares[i] for group, shares in by_group.items()},
                    words,
                    self.passages(i),
                    places.nearest(self._prototypes.centres[i]),
                    float(stability[i]),
                )
            )
        self.verdict = (
            "Too little evidence." if len(self.labels) < _ENOUGH else f"{len(self)} senses."
        )

    def __len__(self) -> int:
        return len(self._prototypes)

    @overload
    def __getitem__(self, index: int) -> Sense: ...
    @overload
    def __getitem__(self, index: slice) -> list[Sense]: ...
    def __getitem__(self, index: int | slice) -> Sense | list[Sense]:
        return self._senses[index]

    def _inside(self, books: Books) -> Array:
        book_of = self._corpus.book_starts.searchsorted(self.positions, "right") - 1
        return np.isin(book_of, self._corpus.select(books))

    def counts(self, books: Books = None) -> list[int]:
        """Each sense's occurrences in these books or groups."""
        return np.bincount(self.labels[self._inside(books)], minlength=len(self)).tolist()

    def shares(self, books: Books = None) -> list[float]:
        """Each sense's share of the occurrences in these books or groups; zeros if none."""
        counts = self.counts(books)
        return [count / max(sum(counts), 1) for count in counts]

    def passages(self, sense: int, books: Books = None, topn: int = 5) -> list[Passage]:
        """The clearest passages of a sense in these books or groups."""
        require_at_least(0, topn=topn)
        positions = self.positions[self._inside(books) & (self.labels == sense)]
        if not len(positions):
            return []
        positions = evenly(positions, _SAMPLE)
        windows = self._around.in_corpus(positions)
        centres = self._prototypes.centres
        rows = clearest(windows, self._weights, self._vectors, centres, sense, topn)
        return self._corpus.passages(positions[rows])

    def assign(self, texts: Iterable[str]) -> list[int]:
        """The index of the sense that the word has in each text."""
        if isinstance(texts, str):
            raise WordfieldError("assign takes a list of texts: put a single one in brackets.")
        encoded = [self._corpus.vocabulary.encode(text) for text in texts]
        if lacking := sum(self._around.word_id not in ids for ids in encoded):
            warnings.warn(
                f'"{self.word}" is not in {lacking:,} of the {len(encoded):,} texts. '
                "Those are tagged by all their words.",
                WordfieldWarning,
                stacklevel=2,
            )
        return [self._tagger.in_text(ids) for ids in encoded]

    def to_csv(self, path: PathLike) -> None:
        """Write every occurrence, with its sense and its passage."""
        write_csv(path, self._rows())

    def _rows(self) -> Iterator[Row]:
        for start, stop in ranges(len(self.positions), 1000):
            passages = self._corpus.passages(self.positions[start:stop])
            for passage, sense in zip(passages, self.labels[start:stop].tolist(), strict=True):
                yield {"sense": sense, "label": self[sense].label, **vars(passage)}


def find_senses(corpus: Corpus, vectors: Vectors, fields: Fields | None, word: str) -> Senses:
    """The senses of a word. Without `fields` nothing is proposed, and senses have no location."""
    with threadpool_limits(1):
        return Senses(corpus, vectors, fields, word)
