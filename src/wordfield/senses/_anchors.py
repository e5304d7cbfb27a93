"""A use's name in an edits file: the words around it, which a rebuild does not change."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
from xxhash import xxh3_64_intdigest

from .._workers import ranges
from ..contexts import Array
from ..corpus import Corpus, Hits, document_bounds

Anchor = dict[str, Any]

NOWHERE = -1
_REACH = 8  # tokens each way


class Anchors:
    """`hashes` has a hash of each use's words, and `order` sorts the uses by it."""

    def __init__(self, corpus: Corpus, hits: Hits) -> None:
        self._corpus, self._hits = corpus, hits
        pieces = (self._texts(np.arange(a, b)) for a, b in ranges(len(hits.positions), 10_000))
        self.hashes = np.concatenate([_hashes(texts) for texts in pieces])
        self.order = np.argsort(self.hashes, kind="stable")
        self._sorted = self.hashes[self.order]
        self._books = corpus.books_of(hits.positions)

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

    @cached_property
    def _book_numbers(self) -> dict[str, int]:
        return {book: number for number, book in enumerate(self._corpus.books)}

    def _alike(self, hashes: Array) -> list[Array]:
        """For each hash, the rows of the uses with those words, in order."""
        starts = self._sorted.searchsorted(hashes)
        stops = self._sorted.searchsorted(hashes, "right")
        return [self.order[a:b] for a, b in zip(starts.tolist(), stops.tolist(), strict=True)]

    def name(self, rows: Array) -> list[Anchor]:
        """`copy` counts from one among the uses with the same words, where there are several.

        It is given for the book, and then for the corpus, in case the books are renamed.
        """
        anchors: list[Anchor] = []
        groups = self._alike(self.hashes[rows])
        for row, text, alike in zip(rows.tolist(), self._texts(rows), groups, strict=True):
            anchors.append({"text": text, "book": self._corpus.books[self._books[row]]})
            if len(alike) > 1:
                same_book = self._books[alike[alike <= row]] == self._books[row]
                anchors[-1]["copy"] = [int(same_book.sum()), len(same_book), len(alike)]
        return anchors

    def find(self, anchors: Sequence[Anchor]) -> list[int]:
        """The row of the use that each anchor names, or NOWHERE if that cannot be told."""
        groups = self._alike(_hashes([anchor["text"] for anchor in anchors]))
        return list(map(self._choose, anchors, groups))

    def _choose(self, anchor: Anchor, alike: Array) -> int:
        in_book, in_corpus, copies = anchor.get("copy", (1, 1, 1))
        if len(alike) > 1 or copies > 1:
            own = alike[self._books[alike] == self._book_numbers.get(anchor.get("book", ""), -1)]
            if 0 < in_book <= len(own):
                return int(own[in_book - 1])
        return int(alike[in_corpus - 1]) if 0 < in_corpus <= len(alike) == copies else NOWHERE


def _hashes(texts: Sequence[str]) -> Array:
    spelled = (text.casefold().encode(errors="replace") for text in texts)
    return np.array(list(map(xxh3_64_intdigest, spelled)), np.uint64)
