"""Finds books that are in a corpus twice, even as two editions or in two formats."""

import hashlib
from collections import Counter

import numpy as np
from numpy.typing import NDArray

from ._corpus import Corpus

_PHRASE = 8  # Words in a phrase: too many to recur by chance.
_SKETCH = 128  # Phrases that stand for a book.
_ALIKE = 0.75  # The share of their sketches that two copies have in common.
_LONGEST = 1 << 21  # Tokens of a book that are looked at.
_POWERS = np.full(_PHRASE, 0x9E3779B97F4A7C15, np.uint64).cumprod()


def duplicates(corpus: Corpus) -> list[tuple[str, str]]:
    """Each book that repeats an earlier one, as (earlier, later)."""
    first_with: dict[int, int] = {}
    sizes, pairs = [], []
    for number, ids in enumerate(np.split(corpus.ids, corpus.book_starts[1:-1])):
        sketch = _sketch(ids[:_LONGEST])
        sizes.append(len(sketch))
        owners = Counter(first_with.setdefault(phrase, number) for phrase in sketch)
        del owners[number]
        for earlier, shared in owners.most_common(1):
            if shared >= _ALIKE * max(sizes[earlier], len(sketch)):
                pairs.append((corpus.books[earlier], corpus.books[number]))
    return pairs


def _sketch(ids: NDArray[np.int32]) -> list[int]:
    """The smallest hashes of a book's phrases. Copies pick the same ones, wherever they stand."""
    starts = np.flatnonzero(ids[:-_PHRASE] & 31 == 31)
    hashes = ids[starts[:, None] + np.arange(_PHRASE)].astype(np.uint64) @ _POWERS
    smallest = np.unique(hashes)[:_SKETCH]
    if len(smallest) < _SKETCH // 8:  # Too short to sample: only an exact copy counts.
        return [int.from_bytes(hashlib.sha256(ids.data).digest())]
    return smallest.tolist()
