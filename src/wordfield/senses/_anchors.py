"""A use's name in an edits file: the words around it, which a rebuild does not change."""

from collections import defaultdict
from typing import Any

import numpy as np
from xxhash import xxh32_intdigest

from .._workers import ranges
from ..corpus import Corpus
from ..corpus._search import Hits, document_bounds
from ..vectors._contexts import Array

Anchor = dict[str, Any]

_REACH = 8  # tokens each way


class Anchors:
    """`hashes` has a hash of each use's words, and `order` sorts the uses by it."""

    def __init__(self, corpus: Corpus, hits: Hits) -> None:
        self._corpus, self._hits = corpus, hits
        pieces = (self._texts(np.arange(a, b)) for a, b in ranges(len(hits.positions), 10_000))
        self.hashes = np.array([_hash(text) for part in pieces for text in part], np.uint32)
        self.order = np.argsort(self.hashes, kind="stable")
        self._sorted = self.hashes[self.order]

    def _texts(self, rows: Array) -> list[str]:
        corpus, first = self._corpus, self._hits.positions[rows]
        ends, (starts, stops) = first + self._hits.lengths[rows], document_bounds(corpus, first)
        starts, stops = np.maximum(starts, first - _REACH), np.minimum(stops, ends + _REACH)
        spell, texts = corpus.vocabulary.types.__getitem__, []
        for start, at, end, stop in np.column_stack([starts, first, ends, stops]).tolist():
            words = list(map(spell, corpus.ids[start:stop].tolist()))
            words[at - start] = "[" + words[at - start]
            words[end - start - 1] += "]"
            texts.append(" ".join(words))
        return texts

    def _alike(self, text: str) -> Array:
        """The rows of the uses with these words, in order."""
        key = _hash(text)
        rows = self.order[self._sorted.searchsorted(key) : self._sorted.searchsorted(key, "right")]
        return rows[[other.casefold() == text.casefold() for other in self._texts(rows)]]

    def _books(self, rows: Array) -> list[str]:
        return [self._corpus.books[i] for i in self._corpus._books_of(self._hits.positions[rows])]

    def name(self, rows: Array) -> list[Anchor]:
        """`copy` counts from one among the uses with the same words, where there are several.

        It is given for the book, and then for the corpus, in case the books are renamed.
        """
        anchors = []
        for row, text, book in zip(rows, self._texts(rows), self._books(rows), strict=True):
            anchors.append({"text": text, "book": book})
            if len(alike := self._alike(text)) > 1:
                earlier = self._books(alike[alike <= row])
                anchors[-1]["copy"] = [earlier.count(book), len(earlier), len(alike)]
        return anchors

    def find(self, anchor: Anchor) -> int | None:
        """The row of the use that an anchor names, or None if that cannot be told."""
        alike, by_book = self._alike(anchor["text"]), defaultdict(list)
        in_book, in_corpus, copies = anchor.get("copy", (1, 1, 1))
        for row, book in zip(alike.tolist(), self._books(alike), strict=True):
            by_book[book].append(row)
        if 0 < in_book <= len(by_book[anchor.get("book")]):
            return by_book[anchor["book"]][in_book - 1]
        return int(alike[in_corpus - 1]) if 0 < in_corpus <= len(alike) == copies else None


def _hash(text: str) -> int:
    return xxh32_intdigest(text.casefold().encode(errors="replace"))
