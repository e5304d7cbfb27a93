"""A corpus: token ids, and the books, groups and documents that they fall into."""

import hashlib
import json
from collections.abc import Iterable, Mapping, Sequence
from copy import deepcopy
from difflib import get_close_matches
from functools import cached_property
from types import MappingProxyType
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from .._errors import WordfieldError, require_at_least
from .._workers import ranges
from ._index import PositionIndex
from ._text import Passage, TextStore
from ._vocabulary import Vocabulary

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_CHUNK = 1 << 22
_WORD_ARRAYS = ("ids", "words", "other_words", "counts", "document_starts", "book_starts", "lines")
_TEXT_ARRAYS = ("text", "frames", "blocks")


class Corpus:
    """Texts as token ids. Made by `read`, `from_texts` or `sample`.

    `books` lists the names of the books, and `groups` maps each group to its books.
    """

    def __init__(self, arrays: Mapping[str, NDArray[Any]], header: Mapping[str, Any]) -> None:
        self._arrays = arrays
        self._header = header
        self.books: list[str] = list(header["books"])
        self.groups: dict[str, list[str]] = {name: list(books) for name, books in header["groups"]}
        self.n_tokens: int = header["n_tokens"]
        self.vocabulary = Vocabulary(arrays, header["settings"])

    def __repr__(self) -> str:
        return (
            f"<Corpus: {self.n_tokens:,} tokens, {len(self.vocabulary):,} words kept, "
            f"{len(self.books):,} books in {len(self.groups):,} groups>"
        )

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), self._to_arrays(text=True)

    @property
    def counts(self) -> Mapping[str, int]:
        """How often each kept word occurs, most frequent first."""
        return MappingProxyType(self._counts)

    @cached_property
    def _counts(self) -> dict[str, int]:
        return dict(zip(self.vocabulary.words, self.vocabulary.counts.tolist(), strict=True))

    @cached_property
    def ids(self) -> NDArray[np.int32]:
        """Every token in order, read-only. An id below `len(vocabulary)` is a kept word."""
        return np.asarray(self._arrays["ids"])

    @cached_property
    def book_starts(self) -> NDArray[np.int64]:
        """The position of each book's first token, and then the number of tokens."""
        return np.array(self._arrays["book_starts"])

    @cached_property
    def _document_starts(self) -> NDArray[np.int64]:
        return np.asarray(self._arrays["document_starts"])

    @cached_property
    def _group_of(self) -> dict[str, str]:
        return {book: group for group, books in self.groups.items() for book in books}

    @property
    def has_text(self) -> bool:
        """Whether passages have their original spelling: a model can be saved without it."""
        return bool(self._header["has_text"])

    def select(self, names: Iterable[str] | str | None) -> list[int]:
        """The sorted indices of the books that these book or group names cover; None is all."""
        if names is None:
            return list(range(len(self.books)))
        index = {book: i for i, book in enumerate(self.books)}
        members = self.groups | {book: [book] for book in self.books}
        chosen = set()
        for name in [names] if isinstance(names, str) else names:
            chosen.update(members[name if name in members else self._meant(name, members)])
        return sorted(index[book] for book in chosen)

    def _meant(self, name: object, known: Iterable[str]) -> str:
        """The one name that differs from `name` only in case or in a trailing slash."""
        typed = str(name).rstrip("/\\").casefold()
        folded = {other: other.casefold() for other in known}
        same = [other for other in folded if folded[other] == typed]
        if len(same) == 1:
            return same[0]
        close = get_close_matches(typed, list(folded.values()), n=4)
        near = [other for other in folded if folded[other] in close or typed in folded[other]]
        advice = f"Did you mean: {', '.join(near[:6])}? " if near else ""
        groups = ", ".join(list(self.groups)[:12]) + (", ..." if len(self.groups) > 12 else "")
        raise WordfieldError(f'No book or group is called "{name}". {advice}Groups: {groups}.')

    def spans(self, books: Sequence[int] | None = None) -> NDArray[np.int64]:
        """The (start, stop) in `ids` of each document of these books."""
        spans = np.column_stack([self._document_starts[:-1], self._document_starts[1:]])
        if books is None:
            return spans
        return spans[np.isin(self.book_starts.searchsorted(spans[:, 0], "right") - 1, books)]

    def book_counts(self) -> "csr_array":
        """How often each kept word occurs in each book: (books, words)."""
        return self._book_counts

    @cached_property
    def _book_counts(self) -> "csr_array":
        from scipy.sparse import csr_array

        n_words = len(self.vocabulary)
        words, counts = [], []
        for ids in np.split(self.ids, self.book_starts[1:-1]):
            row = np.zeros(n_words, np.int64)
            for start, stop in ranges(len(ids), _CHUNK):
                row += np.bincount(np.minimum(ids[start:stop], n_words), minlength=n_words + 1)[:-1]
            words.append(np.flatnonzero(row))
            counts.append(row[words[-1]])
        starts = np.cumsum([0, *map(len, words)])
        shape = (len(self.books), n_words)
        return csr_array((np.concatenate(counts), np.concatenate(words), starts), shape=shape)

    def positions(self, word: str | int) -> NDArray[np.int64]:
        """Where in `ids` a word occurs, given the word or its id."""
        word_id = self.vocabulary.lookup(word) if isinstance(word, str) else word
        return self._index.of(int(word_id))

    def find(self, query: str) -> NDArray[np.int64]:
        """The sorted positions in `ids` at which a query's hits begin.

        A query is a word, a phrase, alternatives (`bear|bore`), a pattern (`bear*`) or a lemma
        (`{bear}`). Raises `WordfieldError` if it cannot be parsed.

        >>> corpus.passages(corpus.find("social security")[:5])
        """
        from ._search import search

        return search(self, query).positions

    @property
    def _whole(self) -> "Corpus":
        """The corpus without its filter."""
        return self

    def _included(self, positions: NDArray[Any]) -> NDArray[np.bool_]:
        """Which of these positions the filter lets through."""
        return np.ones(len(positions), bool)

    def _documents_of(self, positions: NDArray[Any]) -> NDArray[np.int64]:
        """The document that holds each position, as an index into the metadata's columns."""
        return self._document_starts.searchsorted(positions, "right") - 1

    def _books_of(self, positions: NDArray[Any]) -> NDArray[np.int64]:
        """The index of the book that holds each position."""
        return self.book_starts.searchsorted(positions, "right") - 1

    @cached_property
    def _document_books(self) -> NDArray[np.int64]:
        return self._books_of(self._document_starts[:-1])

    @cached_property
    def _book_sizes(self) -> NDArray[np.int64]:
        return np.diff(self.book_starts)

    @cached_property
    def _book_groups(self) -> NDArray[np.int64]:
        numbers = {group: k for k, group in enumerate(self.groups)}
        return np.array([numbers[self._group_of[book]] for book in self.books], np.int64)

    @cached_property
    def _index(self) -> PositionIndex:
        return PositionIndex(self.ids, len(self.vocabulary.type_counts))

    def passages(self, positions: Iterable[int], width: int = 12) -> list[Passage]:
        """The passage around each position: up to `width` words each way, in one document."""
        require_at_least(0, width=width)
        asked = [int(position) for position in positions]
        # In order of position, each block of text is unpacked once.
        found = {position: self._passage(position, width) for position in sorted(set(asked))}
        return [found[position] for position in asked]

    def _passage(self, position: int, width: int) -> Passage:
        if not 0 <= position < self.n_tokens:
            raise WordfieldError(f"Position {position} is outside 0 to {self.n_tokens - 1}.")
        following = self._document_starts.searchsorted(position, "right")
        start, stop = self._document_starts[following - 1 : following + 1].tolist()
        window = max(position - width, start), position, min(position + width, stop - 1)
        book = self.books[self.book_starts.searchsorted(position, "right") - 1]
        parts = self._store.quote(*window) if self.has_text else self._rebuild(*window)
        return Passage(book, self._group_of[book], self._line(position), position, *parts)

    @cached_property
    def _store(self) -> TextStore:
        return TextStore(self._arrays, self.vocabulary.tokenizer)

    def _line(self, position: int) -> int:
        firsts, numbers = self._arrays["lines"]
        return int(numbers[firsts.searchsorted(position, "right") - 1])

    def _rebuild(self, first: int, position: int, last: int) -> tuple[str, str, str]:
        words = [self.vocabulary.types[i] for i in self.ids[first : last + 1]]
        k = position - first
        return " ".join([*words[:k], ""]), words[k], " ".join(["", *words[k + 1 :]])

    def describe(self) -> dict[str, Any]:
        """How the corpus was read: its settings, each input with its checksum, what was skipped."""
        return deepcopy({key: self._header[key] for key in ("settings", "inputs", "skipped")})

    @cached_property
    def fingerprint(self) -> str:
        """A hash of the tokens, books, groups, inputs and settings: the key for caches."""
        if "fingerprint" in self._header:
            return str(self._header["fingerprint"])
        # What was skipped may be a build's own checkpoint, which must not make it another job.
        read = {key: value for key, value in self._header.items() if key != "skipped"}
        digest = hashlib.sha256(json.dumps(read, sort_keys=True).encode())
        for name in _WORD_ARRAYS:
            digest.update(self._arrays[name].data)
        return digest.hexdigest()

    def _to_arrays(self, text: bool = True) -> tuple[dict[str, NDArray[Any]], dict[str, Any]]:
        """The corpus as arrays and a JSON header. Without `text`, passages show bare tokens."""
        text = text and self.has_text
        arrays = {name: self._arrays[name] for name in _WORD_ARRAYS + _TEXT_ARRAYS * text}
        return arrays, {**self._header, "has_text": text, "fingerprint": self.fingerprint}
