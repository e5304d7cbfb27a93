"""The arrays of a new corpus, from some documents of a shard or of another corpus."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import count
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._column import Column
from ._corpus import Corpus
from ._metadata import pack_columns
from ._shard import CHUNK, Spool
from ._text import packed_places
from ._view import Partition
from ._vocabulary import pack_words

Array = NDArray[Any]


def starts_of(sizes: Array) -> Array:
    """Where things of these sizes start, and then their end. Each column is summed by itself."""
    return np.insert(sizes.cumsum(axis=0), 0, 0, axis=0)


def distinct(words: Iterable[str]) -> tuple[list[str], NDArray[np.int32]]:
    """The words without repeats, and the index of each there."""
    numbers: dict[str, int] = defaultdict(count().__next__)
    codes = np.fromiter(map(numbers.__getitem__, words), np.int32)
    return list(numbers), codes


class Layout:
    """Puts `documents` end to end, and leaves out the others. `starts` are where all now start."""

    def __init__(self, starts: Array, documents: Array) -> None:
        self._old_starts, self._documents = starts, documents
        self._starts = starts_of(np.diff(starts)[documents])
        self._new_starts = np.full(len(starts), -1)
        self._new_starts[documents] = self._starts[:-1]
        self.n_tokens = int(self._starts[-1])
        self.arrays = {"document_starts": self._starts}

    def moved(self, positions: Array) -> Array:
        """The new position of each token, or -1."""
        documents = self._old_starts.searchsorted(positions, "right") - 1
        starts = self._new_starts[documents]
        return np.where(starts < 0, -1, starts + positions - self._old_starts[documents])

    def table(self, positions: Array, *more: Array) -> Array:
        """Rows that describe positions, in the new order and with the new positions."""
        moved = self.moved(positions)
        order = np.flatnonzero(moved >= 0)
        order = order[moved[order].argsort(kind="stable")]
        return np.stack([row[order] for row in (moved, *more)])

    def counts(self, ids: Array, size: int) -> Array:
        """How often the documents have each id below `size`. An id of -1 is not counted."""
        counts = np.zeros(size + 1, np.int64)
        for chunk in self._chunks(ids):
            counts += np.bincount(chunk + 1, minlength=size + 1)
        return counts[1:]

    def add_words(
        self, ids: Array, forms: Array, types: list[str], counts: Array, kept: Array
    ) -> None:
        """Give the `kept` types the first ids. A token's type is `forms[id]`."""
        others = np.setdiff1d(np.flatnonzero(counts), kept, assume_unique=True)
        order = np.append(kept, others)
        numbers = np.empty(len(types), np.int32)
        numbers[order] = np.arange(len(order))
        self.arrays |= {
            "ids": self._renumbered(ids, numbers[forms]),
            "words": pack_words([types[k] for k in kept.tolist()]),
            "other_words": pack_words([types[k] for k in others.tolist()]),
            "counts": counts[order],
        }

    def add_lemmas(self, ids: Array, size: int, lemmas: dict[int, str]) -> None:
        """Some of the ids below `size` have `lemmas`. The others, and -1, get -1."""
        if lemmas:
            numbers = np.full(size + 1, -1, np.int32)
            names, numbers[list(lemmas)] = distinct(lemmas.values())
            self.arrays["lemmas"] = pack_words(names)
            self.arrays["lemma_ids"] = self._renumbered(ids, numbers)

    def add_places(self, starts: Array, places: list[str]) -> None:
        at = np.union1d(starts, self._old_starts[self._documents])
        moved, numbers = self.table(at, starts.searchsorted(at, "right") - 1)
        self.arrays |= packed_places([places[k] for k in numbers.tolist()], moved)

    def corpus(self, books: Partition, columns: Sequence[Column], header: dict[str, Any]) -> Corpus:
        """The books' documents must follow each other, in the order of the books."""
        arrays, entries = pack_columns(columns)
        arrays |= self.arrays
        arrays["book_starts"] = self._starts[starts_of(np.bincount(books.of_documents))]
        header = header | {
            "books": books.names,
            "groups": list(books.groups.items()),
            "columns": entries,
            "n_tokens": self.n_tokens,
            "has_text": "text" in arrays,
            "has_lemmas": "lemmas" in arrays,
            "has_places": "places" in arrays,
            "n_joins": len(arrays.get("joins", ())),
        }
        return Corpus(arrays, json.loads(json.dumps(header)))

    def _renumbered(self, ids: Array, numbers: Array) -> Array:
        spool = Spool(np.int32)
        for chunk in self._chunks(ids):
            spool.append(numbers.take(chunk))
        return spool.finish()

    def _chunks(self, ids: Array) -> Iterator[Array]:
        """The ids in their new order, a few megabytes at a time."""
        starts, stops = self._old_starts[self._documents], self._old_starts[self._documents + 1]
        breaks = np.flatnonzero(starts[1:] != stops[:-1])
        runs = zip(starts[np.append(0, breaks + 1)], stops[np.append(breaks, -1)], strict=True)
        waiting, size = [], 0
        for start, stop in runs:
            for first in range(start, stop, CHUNK):
                waiting.append(ids[first : min(first + CHUNK, stop)])
                size += len(waiting[-1])
                if size >= CHUNK:
                    yield np.concatenate(waiting)
                    waiting, size = [], 0
        if waiting:
            yield np.concatenate(waiting)
