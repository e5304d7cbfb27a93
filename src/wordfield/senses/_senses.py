"""A word's senses, as a user sees them."""

import warnings
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import overload

import numpy as np
from threadpoolctl import threadpool_limits

from .._errors import WordfieldError, WordfieldWarning, require_at_least
from .._files import PathLike
from .._tables import Row, write_csv
from .._workers import ranges
from ..corpus import Corpus, Passage
from ..fields import Fields
from ..vectors import Vectors, unit
from ._contexts import Array, Space, evenly
from ._induction import ENOUGH, Prototypes, induce, stability
from ._keywords import clearest, keywords_of
from ._places import Places
from ._tagger import Tagger

Books = Iterable[str] | str | None

_SAMPLE = 2000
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
        self._word_id = corpus.vocabulary.lookup(word)
        self._corpus, self._space = corpus, Space.of(corpus, vectors)
        self.word = corpus.vocabulary.words[self._word_id]
        self.positions = corpus.positions(self._word_id)
        self._books = corpus.book_starts.searchsorted(self.positions, "right") - 1
        places = None if fields is None else Places(fields, self.word)
        proposals = None if places is None else places.proposals(self._space)

        own = evenly(self.positions, _SAMPLE)
        sample = np.concatenate([own, self._borrowed(min(len(own) // 2, _SAMPLE - len(own)))])
        windows = self._space.windows(sample)
        weights = self._space.weights(windows)
        weights[self._word_id] = 0
        contexts = self._space.contexts(windows, weights)
        if len(own) < ENOUGH:
            self._tag(weights, Prototypes.of(unit(contexts), np.zeros(len(sample), np.intp)))
            stabilities = np.zeros(1)
        else:
            sources = self._space.sources(sample)
            self._tag(weights, induce(contexts, sample, sources, proposals))
            labels = self._tagger.in_corpus(sample)
            stabilities = stability(contexts, sample, sources, labels, proposals)
        windows = windows[: len(own)]

        keywords = [
            [corpus.vocabulary.words[i] for i in keywords_of(self._space, windows, weights, rows)]
            for rows in evenly(self.labels, _SAMPLE) == np.arange(len(self))[:, None]
        ]
        locations = [None] * len(self) if places is None else list(places.locate(keywords))
        by_group = self._group_shares()
        self._senses = [
            Sense(
                label=", ".join(keywords[i][:3]) or self.word,
                count=count,
                share=count / len(self.labels),
                group_shares=dict(zip(corpus.groups, by_group[i].tolist(), strict=True)),
                words=keywords[i],
                passages=self.passages(i),
                location=locations[i],
                stability=float(stabilities[i]),
            )
            for i, count in enumerate(self.counts())
        ]
        self.verdict = _verdict(len(self.positions), stabilities)

    def _borrowed(self, most: int) -> Array:
        """Occurrences of the plural, which fill out a sense that is rare in the singular."""
        form = self._space.longer_form(self._word_id) if most else None
        return evenly(self.positions[:0] if form is None else self._corpus.positions(form), most)

    def _tag(self, weights: Array, found: Prototypes) -> None:
        """Tag every occurrence, and number the senses by how many each gets."""
        labels = Tagger(self._space, self._word_id, weights, found).in_corpus(self.positions)
        counts = np.bincount(labels)
        order = np.argsort(-counts, kind="stable")
        self.labels = np.argsort(order)[labels]
        kept = order[: np.count_nonzero(counts)]
        self._n_senses = len(kept)
        ordered = Prototypes(found.centres[kept], found.shares[kept])
        self._tagger = Tagger(self._space, self._word_id, weights, ordered)

    def _group_shares(self) -> Array:
        """(senses, groups); zeros for a group without the word."""
        groups = self._corpus.groups
        columns = self._space.sources(self.positions)
        counts = np.bincount(self.labels * len(groups) + columns, minlength=len(self) * len(groups))
        counts = counts.reshape(len(self), -1)
        return np.asarray(counts / np.maximum(counts.sum(axis=0), 1))

    def __repr__(self) -> str:
        parts = " | ".join(f"{sense.label} ({sense.share:.0%})" for sense in self)
        return f"<Senses of {self.word!r}: {parts}>"

    def __len__(self) -> int:
        return self._n_senses

    @overload
    def __getitem__(self, index: int) -> Sense: ...
    @overload
    def __getitem__(self, index: slice) -> list[Sense]: ...
    def __getitem__(self, index: int | slice) -> Sense | list[Sense]:
        return self._senses[index]

    def _inside(self, books: Books) -> Array:
        return np.isin(self._books, self._corpus.select(books))

    def counts(self, books: Books = None) -> list[int]:
        """Each sense's occurrences in these books or groups."""
        return np.bincount(self.labels[self._inside(books)], minlength=len(self)).tolist()

    def shares(self, books: Books = None) -> list[float]:
        """Each sense's share of the occurrences in these books or groups; zeros if none."""
        counts = self.counts(books)
        return [count / max(sum(counts), 1) for count in counts]

    def passages(self, sense: int, books: Books = None, topn: int = 5) -> list[Passage]:
        """The clearest passages of a sense in these books or groups."""
        require_at_least(0, sense=sense, topn=topn)
        if sense >= len(self):
            raise WordfieldError(
                f'"{self.word}" has no sense {sense}: its last is {len(self) - 1}.'
            )
        positions = self.positions[self._inside(books) & (self.labels == sense)]
        if not len(positions):
            return []
        positions = evenly(positions, _SAMPLE)
        rows = clearest(self._space.windows(positions), self._tagger.votes, sense, topn)
        return self._corpus.passages(positions[rows])

    def assign(self, texts: Iterable[str]) -> list[int]:
        """The index of the sense that the word has in each text."""
        if isinstance(texts, str):
            raise WordfieldError("assign takes a list of texts: put a single one in brackets.")
        encoded = [self._corpus.vocabulary.encode(text) for text in texts]
        if lacking := sum(self._word_id not in ids for ids in encoded):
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


def _verdict(count: int, stabilities: Array) -> str:
    if count < ENOUGH:
        return f"Too little evidence: telling senses apart takes {ENOUGH} occurrences, not {count}."
    found = "One sense" if len(stabilities) == 1 else f"{len(stabilities)} senses"
    shaky = [str(i) for i in np.flatnonzero(stabilities < _STABLE)]
    if len(shaky) == len(stabilities):
        return "Too little evidence: resampling gives other senses each time."
    if shaky:
        which = "sense" if len(shaky) == 1 else "senses"
        return f"{found}; too little evidence for {which} {', '.join(shaky)}."
    return f"{found}."


def find_senses(corpus: Corpus, vectors: Vectors, fields: Fields | None, word: str) -> Senses:
    """The senses of a word. Without `fields` nothing is proposed, and senses have no location."""
    with threadpool_limits(1):
        return Senses(corpus, vectors, fields, word)
