"""Chooses the words to keep, and gives every word and lemma its id."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import count
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._errors import WordfieldError, some, warn
from ..reading import ReadSettings, Token
from ._merge import Layout
from ._shard import Spool
from ._vocabulary import pack_words


def number_words(
    tokens: list[Token], layout: Layout, settings: ReadSettings
) -> dict[str, NDArray[Any]]:
    """Give the kept words the first ids, and write the corpus in those ids."""
    uses = np.zeros(len(tokens), np.int64)
    for ids in layout.ids():
        uses += np.bincount(ids, minlength=len(tokens))
    types: list[Any] = tokens
    forms = np.arange(len(tokens), dtype=np.int32)
    if lemmatised := tuple in set(map(type, tokens)):
        types, forms = _distinct(t if isinstance(t, str) else t[0] for t in tokens)
    counts = np.bincount(forms, uses).astype(np.int64)
    kept = _choose_words(types, counts, settings)
    others = counts > 0
    others[kept] = False
    order = np.append(kept, np.flatnonzero(others))
    renumber = np.empty(len(types), np.int32)
    renumber[order] = np.arange(len(order))
    words = [types[i] for i in order.tolist()]
    return {
        "ids": _written(renumber[forms], layout),
        "words": pack_words(words[: len(kept)]),
        "other_words": pack_words(words[len(kept) :]),
        "counts": counts[order],
    } | (_lemmas(tokens, uses, layout) if lemmatised else {})


def _lemmas(
    tokens: list[Token], uses: NDArray[np.int64], layout: Layout
) -> dict[str, NDArray[Any]]:
    given = {k: token[1] for k, token in enumerate(tokens) if isinstance(token, tuple) and uses[k]}
    if not given:
        return {}
    numbers = np.full(len(tokens), -1, np.int32)
    lemmas, numbers[list(given)] = _distinct(given.values())
    return {"lemmas": pack_words(lemmas), "lemma_ids": _written(numbers, layout)}


def _distinct(words: Iterable[str]) -> tuple[list[str], NDArray[np.int32]]:
    numbers: dict[str, int] = defaultdict(count().__next__)
    codes = np.fromiter(map(numbers.__getitem__, words), np.int32)
    return list(numbers), codes


def _written(numbers: NDArray[np.int32], layout: Layout) -> NDArray[np.int32]:
    spool = Spool(np.int32)
    for ids in layout.ids():
        spool.append(numbers.take(ids))
    return spool.finish()


def _choose_words(types: list[str], counts: NDArray[np.int64], settings: ReadSettings) -> list[int]:
    """The types to keep, most frequent first, and ties by spelling."""
    tally, stopped, listed = counts.tolist(), set(settings.stop_words), set(settings.keep_words)
    always = {i for i, word in enumerate(types) if word in listed and tally[i]} if listed else set()
    if missing := sorted(listed - {types[i] for i in always}):
        warn(f"These words of the keep list are not in the texts: {some(missing)}.")
    frequent = np.flatnonzero(counts >= settings.min_count_for(0)).tolist()
    others = [i for i in frequent if types[i] not in stopped and i not in always]

    def ranked(words: list[int]) -> list[int]:
        return sorted(sorted(words, key=types.__getitem__), key=tally.__getitem__, reverse=True)

    room = max(0, settings.max_words - len(always))
    if len(others) > room:
        warn(
            f"{len(others):,} words reach the minimum count; the {room:,} most frequent are kept. "
            "Raise --max-words to keep more."
        )
        others = ranked(others)[:room]
    if not others and not always:
        raise _nothing_kept(types, counts, settings, all_stopped=bool(frequent))
    return ranked([*others, *always])


def _nothing_kept(
    types: list[str], counts: NDArray[np.int64], settings: ReadSettings, *, all_stopped: bool
) -> WordfieldError:
    commonest = int(counts.argmax())
    outside = " outside the stop list" if all_stopped else ""
    return WordfieldError(
        f"{counts.sum():,} tokens were read, but 0 words{outside} reach the minimum count of "
        f'{settings.min_count}: the commonest, "{types[commonest]}", has {counts[commonest]:,}. '
        f"Lower --min-count (min_count){', shorten the stop list' * all_stopped}, or add text."
    )
