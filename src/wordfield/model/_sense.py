"""A word as a corpus shows it, through its filter; and one of its senses, as a user sees it."""

from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property
from math import isnan
from typing import Any, NamedTuple, cast

import numpy as np

from .._errors import WordfieldError, some
from .._tables import Record
from ..contexts import CLOSENESS, OFFSETS, Array, Uses, places_of
from ..corpus import Books, Corpus, Passage, secrets_of
from ..fields import Field, one_peak_places
from ..senses import ASIDE, PENDING, SURE, Word, books_of
from ._inventory import Inventory

Use = int | Passage  # a position, or the passage at one

UNSURE = 0.7  # a tag of less confidence than this

_SHOWN = np.abs(OFFSETS) <= 10  # about as much of a window as a passage shows
_ALIKE = 0.5  # of their words; two passages that share more are one formula
_CHOICE = 8  # uses, for each passage shown


def without_secrets(word: Word, corpus: Corpus) -> Word:
    """The word, described with no word or phrase that only the documents out of view have."""
    if not corpus.filtered:
        return word
    secrets, senses, descriptions = secrets_of(corpus), [], []

    def shown(*texts: str | None) -> tuple[str, ...]:
        return tuple(text for text in texts if text and not secrets.within(text, 2))

    for index, old in enumerate(word.descriptions):
        phrase, name = (next(iter(shown(text)), None) for text in (old.phrase, old.name))
        senses.append(
            word.entry.senses[index]._replace(substitutes=shown(*word.substitutes[index]))
        )
        new = old._replace(keywords=shown(*old.keywords), phrase=phrase, name=name)
        descriptions.append(new._replace(fixed=old.fixed and bool(phrase)))
    return word.changed(replace(word.entry, senses=tuple(senses), descriptions=tuple(descriptions)))


class Estimate(NamedTuple):
    """A sense's uses: counted, or while some tags are pending, estimated from the sample."""

    uses: Array  # in each group of books
    unsure: Array  # likewise
    n_books: int
    largest_book_share: float


class Shown:
    """A word as a `corpus` shows it. `rows` are its uses that are neither hidden nor set aside."""

    def __init__(self, word: Word, corpus: Corpus) -> None:
        self.word, self.corpus, self.inventory = word, corpus, cast(Inventory, word.store)
        included, aside = corpus.included(word.hits.positions), word.entry.tags == ASIDE
        self.rows, self.aside = np.flatnonzero(included & ~aside), included & aside
        self.positions, self.by_user = word.hits.positions[self.rows], word.entry.by_user[self.rows]

    @cached_property
    def tags(self) -> Array:
        return self.word.tags_at(self.rows).astype(np.intp)

    @cached_property
    def described(self) -> Word:
        return without_secrets(self.word, self.corpus)

    def label(self, sense: int) -> str:
        return self.word.entry.senses[sense].name or self.described.labels[sense]

    def rows_at(self, uses: Iterable[Use]) -> Array:
        """The rows among all the word's hits, those set aside and those filtered out included."""
        given = [use.position if isinstance(use, Passage) else use for use in as_list(uses)]
        for position in given:
            if not isinstance(position, int | np.integer) or isinstance(position, bool):
                raise WordfieldError(f"A use is given by its position, not by {position!r}.")
        hits = self.word.hits
        asked = np.array([min(max(int(position), -1), 2**62) for position in given], np.int64)
        rows = hits.positions[:-1].searchsorted(asked)
        if wrong := [f"{given[k]}" for k in np.flatnonzero(hits.positions[rows] != asked)]:
            raise WordfieldError(f'There is no use of "{hits.query}" at position {some(wrong)}.')
        return rows

    def tags_at(self, uses: Iterable[Use]) -> Array:
        return self.word.tags_at(self.rows_at(uses)).astype(np.intp)

    def occurs_in(self, text: str) -> bool:
        if not isinstance(text, str):
            raise TypeError(f"A text must be a string, not {type(text).__name__}.")
        return bool(places_of(self.word.hits, self.corpus.vocabulary.tokenize(text)))

    def check_example(self, example: Use | str) -> None:
        """Refuse a position at which the word does not stand, or a text without it."""
        if not isinstance(example, str):
            self.rows_at([example])
        elif not self.occurs_in(example):
            query = self.word.hits.query
            raise WordfieldError(f'The example "{example[:200]}" does not have "{query}" in it.')

    def rows_in(self, books: Books) -> Array:
        if books is None:
            return self.rows
        return self.rows[np.isin(self.corpus.books_of(self.positions), self.corpus.select(books))]

    def so_far(self) -> tuple[Array, Array]:
        """Rows with a tag, and how many uses each stands for: all, or until then the sample."""
        self.word.tags_of_sample()
        if PENDING not in self.word.entry.tags[self.rows]:
            return self.rows, np.ones(len(self.rows))
        rows, weights = self.word.sample
        rows, _, sampled = np.intersect1d(self.rows, rows, return_indices=True)
        return rows, weights[sampled] * len(self.rows) / max(weights[sampled].sum(), 1e-9)

    def estimates(self, books: Books = None) -> list[Estimate]:
        """One for each sense, in these books or groups, without waiting for every tag."""
        (rows, weights), estimates = self.so_far(), []
        entry, inside = self.word.entry, np.isin(rows, self.rows_in(books))
        for sense in range(len(self.word.keys)):
            own = inside & (entry.tags[rows] == sense)
            positions, uses = self.word.hits.positions[rows[own]], weights[own]
            unsure = uses * (entry.confidence[rows[own]] < UNSURE * SURE)
            by_group = self.in_groups(positions, uses), self.in_groups(positions, unsure)
            estimates.append(Estimate(*by_group, *self.spread(positions, uses)))
        return estimates

    def in_groups(self, positions: Array, weights: Array | None = None) -> Array:
        groups = self.corpus.book_groups[self.corpus.books_of(positions)]
        return np.bincount(groups, weights, len(self.corpus.groups))

    def spread(self, positions: Array, weights: Array | None = None) -> tuple[int, float]:
        """How many books these uses come from, and the largest one's share of them."""
        counts = np.bincount(books_of(self.corpus, positions), weights)
        return int(np.count_nonzero(counts)), float(counts.max(initial=0) / max(counts.sum(), 1e-9))

    @cached_property
    def fields(self) -> Array:
        return self.inventory.fields_of(self.word)

    def field(self, senses: list[int]) -> Field:
        rows, keys = self.fields[senses], [self.word.keys[i] for i in senses]
        return Field(self.inventory.fields.shape, rows, np.ones(len(senses)), keys)  # type: ignore[union-attr]

    def quote(self, rows: Array, width: int = 12) -> list[Passage]:
        hits = self.word.hits
        return self.corpus.passages(hits.positions[rows], width, hits.lengths[rows])

    def first(self, sense: int, rows: Array, count: int) -> Array:
        """The first `count` of these rows that have a sense. No more is read than that takes."""
        stop = count
        while stop < len(rows) and np.sum(self.word.tags_at(rows[:stop]) == sense) < count:
            stop *= 2
        return rows[:stop][self.word.tags_at(rows[:stop]) == sense][:count]

    def examples(self, sense: int, books: Books, topn: int, seed: int | None = None) -> Array:
        """The rows of the surest uses so far whose words show the sense, or with a `seed` any."""
        word, rows = self.word, self.rows_in(books)
        if seed is not None:
            return np.sort(self.first(sense, np.random.default_rng(seed).permutation(rows), topn))
        sampled = np.intersect1d(word.sample.rows[word.tags_of_sample() == sense], rows)
        most = max(len(sampled), _CHOICE * topn)
        rows = word.subsample(rows[word.entry.tags[rows] == sense], most)
        index = self.corpus.vocabulary.index
        shown = Uses.in_corpus(self.corpus, word.hits, rows).windows()[:, _SHOWN]
        keywords = [index.get(keyword, -1) for keyword in word.descriptions[sense].keywords]
        found = ((shown[:, :, None] == keywords) * CLOSENESS[_SHOWN, None]).max(axis=1)
        scores = 10 * (word.entry.confidence[rows] / SURE) + found.sum(axis=1)
        chosen: dict[int, set[int]] = {}
        for row in np.argsort(-scores, kind="stable").tolist():
            if len(chosen) == topn:
                break
            own = set(shown[row].tolist())
            if all(len(own & other) <= _ALIKE * len(own | other) for other in chosen.values()):
                chosen[row] = own
        return rows[list(chosen)]

    @property
    def origin(self) -> str:
        """Who made the senses, and with what."""
        entry = self.word.entry
        if entry.origin == "taught":
            return f"taught by the user from examples with the encoder {entry.encoder}"
        how = "edited and partly taught" if any(one.examples for one in entry.senses) else "edited"
        edited = f" and {how} by the user" if entry.origin == "edited" else ""
        return f"found by the machine with the encoder {entry.encoder}{edited}"

    def changed_since(self, before: "Shown") -> int:
        """How many of the machine's tags have another key after an edit, in all the texts."""
        old, new, machine = before.word, self.word, self.word.rows[~self.word.entry.by_user]
        was = dict(enumerate(old.keys))  # A use that was set aside had no key.
        pairs = zip(old.tags_at(machine).tolist(), new.tags_at(machine).tolist(), strict=True)
        return sum(was.get(a) != new.keys[b] for a, b in pairs)


def as_list(given: object) -> list[Any]:
    """One position or text stands for a list of one."""
    if isinstance(given, Iterable) and not isinstance(given, str | Passage):
        return list(given)
    return [given]


class Sense(Record):
    """One sense of a word, with its `key`, such as "bank/a".

    `stability` is how well it survives other samples of the word's uses. Whatever counts its uses
    waits until they are all tagged.
    """

    def __init__(self, shown: Shown, index: int) -> None:
        self._shown, self._index = shown, index
        self.key, self.stability = shown.word.keys[index], shown.word.entry.senses[index].stability

    def __repr__(self) -> str:
        return f"<Sense {self.key}: {self.label}>"

    def record(self) -> dict[str, Any]:
        """Its row in a table of senses."""
        names = "key", "label", "count", "share", "n_books", "largest_book_share", "phrase", "fixed"
        return {
            "sense": self._index,
            **{name: getattr(self, name) for name in names},
            "stability": None if isnan(self.stability) else self.stability,
            "substitutes": ", ".join(self.substitutes),
            "words": ", ".join(self.words),
        }

    @property
    def label(self) -> str:
        """The user's name for it, or else its best substitutes and its typical phrase."""
        return self._shown.label(self._index)

    @property
    def words(self) -> list[str]:
        """The words that are commoner near this sense than elsewhere."""
        return list(self._shown.described.descriptions[self._index].keywords)

    @property
    def substitutes(self) -> list[str]:
        """Words of this corpus that could stand in its place."""
        return list(self._shown.described.substitutes[self._index])

    @property
    def phrase(self) -> str | None:
        """The word with its most typical neighbour, if it has one."""
        return self._shown.described.descriptions[self._index].phrase

    @property
    def fixed(self) -> bool:
        """Whether it is a set phrase: nearly all its uses stand in its `phrase`."""
        return self._shown.described.descriptions[self._index].fixed

    @cached_property
    def positions(self) -> Array:
        """Where its uses stand."""
        return self._shown.positions[self._shown.tags == self._index]

    @property
    def count(self) -> int:
        """Its number of uses."""
        return len(self.positions)

    @property
    def share(self) -> float:
        """Its share of the word's uses."""
        return self.count / max(len(self._shown.rows), 1)

    @property
    def n_books(self) -> int:
        """How many books it comes from. In one table, each title or else each row is a book."""
        return self._shown.spread(self.positions)[0]

    @property
    def largest_book_share(self) -> float:
        """The share of its uses that come from the one book that has most."""
        return self._shown.spread(self.positions)[1]

    @cached_property
    def group_shares(self) -> dict[str, float]:
        """Its share of the word's uses in each group of books; zero where the word is absent."""
        shown = self._shown
        shares = shown.in_groups(self.positions) / np.maximum(shown.in_groups(shown.positions), 1)
        return dict(zip(shown.corpus.groups, shares.tolist(), strict=True))

    @property
    def field(self) -> Field:
        """Its field, which has one peak."""
        return self._shown.field([self._index])

    @property
    def location(self) -> Array | None:
        """The place of its peak."""
        if (fields := self._shown.inventory.fields) is None:
            return None
        return one_peak_places(fields.shape, self._shown.fields)[0][self._index]

    @cached_property
    def passages(self) -> list[Passage]:
        """Its five clearest passages."""
        return self._shown.quote(self._shown.examples(self._index, None, 5))
