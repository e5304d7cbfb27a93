"""Decides, from the whole corpus, which hyphens at the ends of lines break one word in two."""

from bisect import bisect
from collections import Counter
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._workers import ranges
from ..reading import Tokenizer
from ._shard import CHUNK, Shard, Spool

_SYLLABLE = 3  # Letters.
_FEWEST_JOINS = 5  # In one file, to show that its printer hyphenated words.


def rejoined(shard: Shard, tokenizer: Tokenizer) -> Shard:
    """The shard with each broken word as one token. Its `hyphens` are then those tokens.

    A pair is one word if the corpus has that word more often than it has the two side by side.
    Where it has neither, the pair is one word only in a file whose hyphens mostly prove to break
    words, and only if a half looks like a mere part of a word.
    """
    at = shard.hyphens
    if not len(at):
        return shard
    size = len(shard.types)
    pairs, which = np.unique(_keys(shard.ids[at - 1], shard.ids[at], size), return_inverse=True)
    counts, together = _evidence(shard, pairs)
    counts -= np.bincount(shard.ids[np.union1d(at - 1, at)], minlength=size)
    together -= np.bincount(which)
    numbers: dict[Any, int] = {word: k for k, word in enumerate(shard.types)}
    halves = np.column_stack([pairs // size, pairs % size])
    words = [tokenizer.normalize(f"{shard.types[a]}{shard.types[b]}") for a, b in halves.tolist()]
    whole = np.array([counts[numbers[word]] if word in numbers else 0 for word in words])
    joins, splits = (whole > together)[which], ((together >= whole) & (together > 0))[which]

    blocks = shard.blocks[:, 1].cumsum().searchsorted(at, "right")
    inputs = shard.inputs[shard.blocks[blocks, 0]]
    for_, against = (np.bincount(inputs, votes) for votes in (joins, splits))
    hyphenating = (for_ >= _FEWEST_JOINS) & (for_ > against)
    if (unsure := ~joins & ~splits & hyphenating[inputs]).any():
        joins |= unsure & _has_a_fragment(shard.types, counts, halves)[which]
    joins[1:] &= ~(joins[:-1] & (np.diff(at) == 1))  # A half can be joined on one side only.

    if not len(at := at[joins]):
        return replace(shard, hyphens=at)
    ids = np.array([numbers.setdefault(words[k], len(numbers)) for k in which[joins].tolist()])
    for number, count in Counter(inputs[joins].tolist()).items():
        shard.records[number].removed["hyphens at line ends"] += count
    return replace(_without(shard, at, ids, blocks[joins]), types=list(numbers))


def _has_a_fragment(types: list[Any], counts: NDArray[Any], halves: NDArray[Any]) -> NDArray[Any]:
    """Neither half is ever a word; or one is not, and is short, or begins or ends other words."""
    words = [types[k] for k in np.flatnonzero(counts).tolist() if isinstance(types[k], str)]
    forward, backward = sorted(words), sorted(word[::-1] for word in words)

    def is_part(half: str, wholes: list[str]) -> bool:
        at = bisect(wholes, half)
        return len(half) <= _SYLLABLE or any(w.startswith(half) for w in wholes[at : at + 1])

    return np.array(
        [
            not (counts[a] or counts[b])
            or (not counts[a] and is_part(types[a], forward))
            or (not counts[b] and is_part(types[b][::-1], backward))
            for a, b in halves.tolist()
        ]
    )


def _keys(first: NDArray[Any], second: NDArray[Any], size: int) -> NDArray[np.int64]:
    return first.astype(np.int64) * size + second


def _evidence(shard: Shard, pairs: NDArray[np.int64]) -> tuple[NDArray[Any], NDArray[Any]]:
    """How often each type occurs, and each of the sorted `pairs` side by side."""
    size = len(shard.types)
    counts, together = np.zeros(size, np.int64), np.zeros(len(pairs), np.int64)
    is_first, is_second = np.zeros((2, size), bool)
    is_first[pairs // size] = is_second[pairs % size] = True
    for start, stop in ranges(len(shard.ids), CHUNK):
        counts += np.bincount(shard.ids[start:stop], minlength=size)
        ids = shard.ids[start : stop + 1]
        places = np.flatnonzero(is_second.take(ids[1:]))
        places = places[is_first.take(ids[places])]
        keys = _keys(ids[places], ids[places + 1], size)
        found = pairs.searchsorted(keys).clip(max=len(pairs) - 1)
        together += np.bincount(found[pairs[found] == keys], minlength=len(pairs))
    return counts, together


def _without(shard: Shard, at: NDArray[Any], wholes: NDArray[Any], blocks: NDArray[Any]) -> Shard:
    """Delete the tokens `at`, which lie in these blocks, and put `wholes` before each gap."""
    spool = Spool(np.int32)
    for start, stop in ranges(len(shard.ids), CHUNK):
        ids = shard.ids[start:stop].copy()
        firsts = slice(*at.searchsorted([start + 1, stop + 1]))
        ids[at[firsts] - 1 - start] = wholes[firsts]
        spool.append(np.delete(ids, at[slice(*at.searchsorted([start, stop]))] - start))
    shorter = shard.blocks.copy()
    shorter[:, 1] -= np.bincount(blocks, minlength=len(shorter))
    lines = shard.lines.copy()
    lines[:, 0] -= at.searchsorted(lines[:, 0])
    lines = lines[np.diff(lines[:, 0], append=len(spool)) > 0]
    joined = at - 1 - np.arange(len(at))
    return replace(shard, ids=spool.finish(), blocks=shorter, lines=lines, hyphens=joined)
