"""Merges shards into the arrays of one corpus."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._citations import packed_places
from ._shard import Shard

_CHUNK = 1 << 21


class Layout:
    """Puts the blocks of a shard in the order of their books. Other documents are left out."""

    def __init__(self, shard: Shard, documents: NDArray[Any], books_of: NDArray[Any]) -> None:
        self._shard = shard
        sizes = shard.blocks[:, 1]
        book_of_document = np.full(len(shard.inputs), -1)
        book_of_document[documents] = books_of
        books = book_of_document[shard.blocks[:, 0]]
        kept = np.flatnonzero((books >= 0) & (sizes > 0))
        self._order = kept[books[kept].argsort(kind="stable")]
        self._books = books[self._order]
        self._old_starts = _starts(sizes)
        self._new_starts = _starts(sizes[self._order])

    def ids(self) -> Iterator[NDArray[np.int32]]:
        """The shard's ids in their new order, a few megabytes at a time."""
        starts, stops = self._old_starts[self._order], self._old_starts[self._order + 1]
        breaks = np.flatnonzero(starts[1:] != stops[:-1])
        runs = zip(starts[np.append(0, breaks + 1)], stops[np.append(breaks, -1)], strict=True)
        waiting, size = [], 0
        for start, stop in runs:
            for first in range(start, stop, _CHUNK):
                waiting.append(self._shard.ids[first : min(first + _CHUNK, stop)])
                size += len(waiting[-1])
                if size >= _CHUNK:
                    yield np.concatenate(waiting)
                    waiting, size = [], 0
        if waiting:
            yield np.concatenate(waiting)

    def arrays(self) -> dict[str, NDArray[Any]]:
        """Where books, documents, lines, places, blocks and frames start."""
        shard, order = self._shard, self._order
        blocks = shard.blocks[order]
        offsets = _starts(shard.blocks[:, 2])
        return {
            "book_starts": self._where_changes(self._books),
            "document_starts": self._where_changes(blocks[:, 0]),
            "lines": self._lines(),
            "blocks": np.stack([self._new_starts[:-1], offsets[order], offsets[order + 1]]),
            "frames": np.stack([_starts(sizes) for sizes in shard.frames.T]),
            "joins": self._moved(shard.hyphens)[0],
            "text": shard.text,
            **packed_places([shard.places[k] for k in order.tolist()], self._new_starts),
        }

    def _where_changes(self, column: NDArray[np.int64]) -> NDArray[np.int64]:
        changes = column[1:] != column[:-1]
        return self._new_starts[np.concatenate([[True], changes, [True]])]

    def _lines(self) -> NDArray[np.int64]:
        firsts, numbers = self._shard.lines.T
        moved, which = self._moved(firsts)
        return np.stack([moved, numbers[which]])

    def _moved(self, positions: NDArray[np.int64]) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        """The new positions in order, and which of the old each is. Some may be left out."""
        new_starts = np.full(len(self._shard.blocks), -1)
        new_starts[self._order] = self._new_starts[:-1]
        block = self._old_starts.searchsorted(positions, "right") - 1
        moved = positions - self._old_starts[block] + new_starts[block]
        which = np.flatnonzero(new_starts[block] >= 0)
        which = which[moved[which].argsort(kind="stable")]
        return moved[which], which


def _starts(sizes: NDArray[np.int64]) -> NDArray[np.int64]:
    return np.append(0, sizes.cumsum())
