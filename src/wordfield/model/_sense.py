"""A word's senses as a corpus shows them, through its filter: their uses, counts and passages."""

import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from math import isnan
from numbers import Integral
from typing import Any, cast, overload

import numpy as np

from .._errors import WordfieldError, require_at_least, some
from .._tables import Record
from ..contexts import CLOSENESS, OFFSETS, Array, Uses, without_revision
from ..corpus import Books, Corpus, Passage, count_forms, hidden_words
from ..fields import Field, one_peak_places
from ..senses import ASIDE, PENDING, SURE, Word, books_of
from ._inventory import Inventory

Use = int | Passage  # a position, or the passage at one

UNSURE = 0.7  # a tag of less confidence than this

_SHOWN = np.abs(OFFSETS) <= 10  # about as much of a window as a passage shows
_ALIKE = 0.5  # of their words; two passages that share more are one formula
_CHOICE = 8  # uses, for each passage shown


def without_hidden(word: Word, corpus: Corpus) -> Word:
    """The word, described with no word or phrase that only the documents out of view have."""
    if not corpus.filtered:
        return word
    hidden, senses, descriptions = hidden_words(corpus), [], []

    def shown(*texts: str | None) -> tuple[str, ...]:
        return tuple(text for text in texts if text and not hidden.within(text, 2))

    for index, old in enumerate(word.descriptions):
        phrase, name = (next(iter(shown(text)), None) for text in (old.phrase, old.name))
        senses.append(
            word.entry.senses[index]._replace(substitutes=shown(*word.substitutes[index]))
        )
        new = old._replace(keywords=shown(*old.keywords), phrase=phrase, name=name)
        descriptions.append(new._replace(fixed=old.fixed and bool(phrase)))
    return word.changed(replace(word.entry, senses=tuple(senses), descriptions=tuple(descriptions)))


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

    def __init__(self, senses: "Shown", index: int, rows: Array, weights: Array) -> None:
        """It is counted among these rows of the word's hits, each standing for so many uses."""
        self._senses, self._word, self._index = senses, senses._word, index
        self._rows, self._weights = rows, weights
        self.key, self.stability = self._word.keys[index], self._word.entry.senses[index].stability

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
        return (
            self._word.entry.senses[self._index].name or self._senses._described.labels[self._index]
        )

    @property
    def words(self) -> list[str]:
        """The words that are commoner near this sense than elsewhere."""
        return list(self._senses._described.descriptions[self._index].keywords)

    @property
    def substitutes(self) -> list[str]:
        """Words of this corpus that could stand in its place."""
        return list(self._senses._described.substitutes[self._index])

    @property
    def phrase(self) -> str | None:
        """The word with its most typical neighbour, if it has one."""
        return self._senses._described.descriptions[self._index].phrase

    @property
    def fixed(self) -> bool:
        """Whether it is a set phrase: nearly all its uses stand in its `phrase`."""
        return self._senses._described.descriptions[self._index].fixed

    @cached_property
    def _own(self) -> Array:
        return self._word.tags_at(self._rows) == self._index

    @cached_property
    def positions(self) -> Array:
        """Where its uses stand."""
        return self._word.hits.positions[self._rows[self._own]]

    @property
    def count(self) -> int:
        """Its number of uses."""
        return round(self._weights[self._own].sum())

    @property
    def share(self) -> float:
        """Its share of the word's uses."""
        return float(self._weights[self._own].sum() / max(self._weights.sum(), 1))

    @cached_property
    def _in_books(self) -> Array:
        return np.bincount(books_of(self._senses._corpus, self.positions), self._weights[self._own])

    @property
    def n_books(self) -> int:
        """How many books it comes from. In one table, each title or else each row is a book."""
        return int(np.count_nonzero(self._in_books))

    @property
    def largest_book_share(self) -> float:
        """The share of its uses that come from the one book that has most."""
        return float(self._in_books.max(initial=0) / max(self._in_books.sum(), 1e-9))

    def group_counts(self, unsure: bool = False) -> Array:
        """Its uses in each group of books, or only those whose tags are `unsure`."""
        counted = self._own & self._senses._is_unsure(self._rows) if unsure else self._own
        return self._senses._in_groups(self._rows[counted], self._weights[counted])

    @cached_property
    def group_shares(self) -> dict[str, float]:
        """Its share of the word's uses in each group of books; zero where the word is absent."""
        totals = np.maximum(self._senses._in_groups(self._rows, self._weights), 1e-9)
        shares = (self.group_counts() / totals).tolist()
        return dict(zip(self._senses._corpus.groups, shares, strict=True))

    @property
    def field(self) -> Field:
        """Its field, which has one peak."""
        whole = self._senses.field
        return Field(whole.shape, whole.rows[[self._index]], np.ones(1), [self.key])

    @property
    def location(self) -> Array | None:
        """The place of its peak."""
        if (fields := self._senses._inventory.fields) is None:
            return None
        return one_peak_places(fields.shape, self._senses.field.rows)[0][self._index]

    @cached_property
    def passages(self) -> list[Passage]:
        """Its five clearest passages."""
        return self._senses.passages_at(self._senses.examples(self._index, None, 5))


Which = int | str | Sense  # an index, a key or a label


class Shown(Sequence[Sense]):
    """The part of `Senses` that only reads. `_rows` are the hits neither hidden nor set aside."""

    def __init__(self, word: Word, corpus: Corpus) -> None:
        self._word, self._corpus, self._inventory = word, corpus, cast(Inventory, word.store)
        self.word, self.encoder = word.hits.query, without_revision(word.entry.encoder)
        self.revision = word.revision  # of the user's edits, when these were read
        included, aside = corpus.included(word.hits.positions), word.entry.tags == ASIDE
        self._rows = rows = np.flatnonzero(included & ~aside)
        self.positions, self.by_user = word.hits.positions[rows], word.entry.by_user[rows]
        self.aside, ones = word.hits.positions[included & aside], np.ones(len(rows))
        self._senses = [Sense(self, index, rows, ones) for index in range(len(word.keys))]

    def __repr__(self) -> str:
        shares = (f"{sense.label} ({sense.share:.0%})" for sense in self.estimates())
        return f"<Senses of {self.word!r}: {' | '.join(shares)}>"

    def __len__(self) -> int:
        return len(self._senses)

    @overload
    def __getitem__(self, index: int | str) -> Sense: ...
    @overload
    def __getitem__(self, index: slice) -> list[Sense]: ...
    def __getitem__(self, index: int | str | slice) -> Sense | list[Sense]:
        return self._senses[self.index(index) if isinstance(index, str) else index]

    def _known(self, name: str) -> int | None:
        """The sense that has this key, or else this label."""
        name = unicodedata.normalize("NFC", name)
        if name in self._word.keys:
            return self._word.keys.index(name)
        return next((i for i, sense in enumerate(self._senses) if sense.label == name), None)

    def index(self, sense: Which) -> int:  # type: ignore[override]
        """The index of a sense that is given by its key, its label or its index, or as itself."""
        name = sense.key if isinstance(sense, Sense) else sense
        if isinstance(name, str):
            found = self._known(name)
            found = self._known(f"{self.word}/{name}") if found is None else found
        elif isinstance(name, Integral):
            found = int(name) if 0 <= name < len(self) else None
        else:
            raise TypeError(f"A sense is an index, a key or a label, not {type(name).__name__}.")
        if found is None:
            senses = some([f"{i} {each.key} ({each.label})" for i, each in enumerate(self)], "; ")
            shown = f'"{name}"' if isinstance(name, str) else name
            raise WordfieldError(f'"{self.word}" has no sense {shown}. It has: {senses}.')
        return found

    def _rows_at(self, uses: Iterable[Use]) -> Array:
        """The rows among all the word's hits, those set aside and those filtered out included."""
        given = [use.position if isinstance(use, Passage) else use for use in as_list(uses)]
        for position in given:
            if not isinstance(position, int | np.integer) or isinstance(position, bool):
                raise WordfieldError(f"A use is given by its position, not by {position!r}.")
        hits = self._word.hits
        asked = np.array([min(max(int(position), -1), 2**62) for position in given], np.int64)
        rows = hits.positions[:-1].searchsorted(asked)
        if wrong := [f"{given[k]}" for k in np.flatnonzero(hits.positions[rows] != asked)]:
            raise WordfieldError(f'There is no use of "{hits.query}" at position {some(wrong)}.')
        return rows

    def _rows_in(self, books: Books) -> Array:
        if books is None:
            return self._rows
        corpus = self._corpus
        return self._rows[np.isin(corpus.books_of(self.positions), corpus.select(books))]

    @cached_property
    def labels(self) -> Array:
        """The index of each use's sense. It waits until all are tagged, and so does each count."""
        return self._word.tags_at(self._rows).astype(np.intp)

    def labels_at(self, positions: Iterable[Use]) -> Array:
        """The index of the sense at each of these positions. Only these uses are read."""
        return self._word.tags_at(self._rows_at(positions)).astype(np.intp)

    def confidence_at(self, positions: Iterable[Use]) -> Array:
        """The probability of the tag at each of these positions. Only these uses are read."""
        self._word.tags_at(rows := self._rows_at(positions))
        return self._word.entry.confidence[rows] / SURE

    def lengths_at(self, positions: Iterable[Use]) -> Array:
        """How many tokens each of these uses has: more than one for a phrase."""
        return self._word.hits.lengths[self._rows_at(positions)]

    @cached_property
    def confidence(self) -> Array:
        """The probability of each use's tag."""
        self._word.tags_at(self._rows)
        return self._word.entry.confidence[self._rows] / SURE

    @property
    def pending(self) -> int:
        """How many uses have no tag yet."""
        return int(np.sum(self._word.entry.tags[self._rows] == PENDING))

    @property
    def verdict(self) -> str:
        """What was found and how sure that is; for one sense, the best candidate split."""
        return self._word.verdict

    @cached_property
    def forms(self) -> dict[str, int]:
        """How often each wording that the query matched occurs, commonest first."""
        return count_forms(self._corpus, self.positions, self._word.hits.lengths[self._rows])

    @cached_property
    def _described(self) -> Word:
        return without_hidden(self._word, self._corpus)

    def _tagged_so_far(self) -> tuple[Array, Array]:
        """Rows with a tag, and how many uses each stands for: all, or until then the sample."""
        self._word.tags_of_sample()
        if not self.pending:
            return self._rows, np.ones(len(self._rows))
        rows, weights = self._word.sample
        rows, _, sampled = np.intersect1d(self._rows, rows, return_indices=True)
        return rows, weights[sampled] * len(self._rows) / max(weights[sampled].sum(), 1e-9)

    def estimates(self, books: Books = None) -> list[Sense]:
        """The senses, counted in these books or groups without waiting for every tag."""
        rows, weights = self._tagged_so_far()
        inside = np.isin(rows, self._rows_in(books))
        return [Sense(self, index, rows[inside], weights[inside]) for index in range(len(self))]

    def _is_unsure(self, rows: Array) -> Array:
        return self._word.entry.confidence[rows] < UNSURE * SURE

    @property
    def unsure(self) -> float:
        """The share of the tags whose confidence is under 0.7: the sample's, while some pend."""
        rows, weights = self._tagged_so_far()
        return float(weights[self._is_unsure(rows)].sum() / max(weights.sum(), 1))

    def _in_groups(self, rows: Array, weights: Array) -> Array:
        books = self._corpus.books_of(self._word.hits.positions[rows])
        return np.bincount(self._corpus.book_groups[books], weights, len(self._corpus.groups))

    def counts(self, books: Books = None) -> list[int]:
        """Each sense's uses in these books or groups."""
        tags = self._word.tags_at(self._rows_in(books))
        return np.bincount(tags, minlength=len(self)).tolist()

    def shares(self, books: Books = None) -> list[float]:
        """Each sense's share of the uses in these books or groups; zeros if there are none."""
        counts = self.counts(books)
        return [count / max(sum(counts), 1) for count in counts]

    @cached_property
    def field(self) -> Field:
        """The sum of the senses' fields: a peak for each."""
        rows = self._inventory.fields_of(self._word)
        return Field(self._inventory.fields.shape, rows, np.ones(len(rows)), self._word.keys)  # type: ignore[union-attr]

    def passages_at(self, positions: Iterable[Use], width: int = 12) -> list[Passage]:
        """The passage of each of these uses, with up to `width` words on each side."""
        rows, hits = self._rows_at(positions), self._word.hits
        return self._corpus.passages(hits.positions[rows], width, hits.lengths[rows])

    def passages(
        self, sense: Which, books: Books = None, topn: int = 5, seed: int | None = None
    ) -> list[Passage]:
        """A sense's clearest passages in these books or groups, or with a `seed` random ones.

        Raises WordfieldError for an unknown sense or book.
        """
        require_at_least(0, topn=topn, seed=seed or 0)
        index, rows = self.index(sense), self._rows_in(books)
        if seed is None:  # Enough are read to choose from.
            self._first(index, self._word.subsample(rows, len(rows)), topn)
        return self.passages_at(self.examples(index, books, topn, seed))

    def _first(self, sense: int, rows: Array, count: int) -> Array:
        """The first `count` of these rows that have a sense. No more is read than that takes."""
        stop = count
        while stop < len(rows) and np.sum(self._word.tags_at(rows[:stop]) == sense) < count:
            stop *= 2
        return rows[:stop][self._word.tags_at(rows[:stop]) == sense][:count]

    def examples(self, sense: int, books: Books, topn: int, seed: int | None = None) -> Array:
        """The positions of the surest uses so far that show the sense, or with a `seed` of any."""
        word, rows = self._word, self._rows_in(books)
        if seed is not None:
            rows = self._first(sense, np.random.default_rng(seed).permutation(rows), topn)
            return word.hits.positions[np.sort(rows)]
        sampled = np.intersect1d(word.sample.rows[word.tags_of_sample() == sense], rows)
        most = max(len(sampled), _CHOICE * topn)
        rows = word.subsample(rows[word.entry.tags[rows] == sense], most)
        index = self._corpus.vocabulary.index
        shown = Uses.in_corpus(self._corpus, word.hits, rows).windows()[:, _SHOWN]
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
        return word.hits.positions[rows[list(chosen)]]
