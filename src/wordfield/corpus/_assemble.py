"""From the tokens that were read to a corpus: which words are kept, and in which books."""

import json
from collections.abc import Sequence
from dataclasses import asdict, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .._errors import WordfieldError, some, warn
from ..reading._settings import Settings
from ._corpus import Corpus
from ._duplicates import duplicates
from ._merge import Layout
from ._shard import Shard
from ._spool import Spool
from ._vocabulary import pack_words

_MOST_WARNINGS = 30


class Assignment(NamedTuple):
    """The book that a part of the input belongs to, and that book's group."""

    book: str
    group: str


def filled_parts(shard: Shard) -> list[int]:
    """The parts that have words, of the inputs that were read to the end."""
    tokens = np.bincount(shard.blocks["part"], shard.blocks["tokens"], len(shard.parts))
    failed = [record.failure is not None for record in shard.records]
    return [k for k, part in enumerate(shard.parts) if tokens[k] and not failed[part.input]]


def assemble(
    shard: Shard,
    files: Sequence[str],
    assigned: dict[int, Assignment],
    settings: Settings,
    passed_over: Sequence[tuple[str, str]],
) -> Corpus:
    """`files` names each input, and `assigned` places each part, in the order of the books."""
    inputs, skipped = _accounts(shard, files, assigned)
    if not assigned:
        reasons = some([f"{entry['file']}: {entry['reason']}" for entry in skipped], "\n  ")
        raise WordfieldError(
            "No words were found: 0 tokens were read. Give files or folders that hold text."
            + (f"\n  {reasons}" if reasons else "")
        )
    _warn_of_inputs(shard, files, skipped)
    skipped += [{"file": file, "reason": reason} for file, reason in passed_over]
    books = {place.book: place.group for place in assigned.values()}
    numbers = {book: number for number, book in enumerate(books)}
    book_of_part = np.full(len(shard.parts), -1)
    book_of_part[list(assigned)] = [numbers[place.book] for place in assigned.values()]
    layout = Layout(shard, book_of_part)
    arrays = layout.arrays()
    n_tokens = int(arrays["book_starts"][-1])
    settings = replace(settings, min_count=settings.min_count_for(n_tokens))
    arrays |= _number_words(shard.types, layout, settings)
    groups: dict[str, list[str]] = {}
    for book, group in books.items():
        groups.setdefault(group, []).append(book)
    header = {
        "books": list(books),
        "groups": list(groups.items()),
        "n_tokens": n_tokens,
        "has_text": True,
        "settings": asdict(settings),
        "inputs": inputs,
        "skipped": skipped,
    }
    corpus = Corpus(arrays, json.loads(json.dumps(header)))
    if pairs := duplicates(corpus):
        listed = some([f'"{a}" and "{b}"' for a, b in pairs], "; ")
        warn(f"Duplicate books, with the same or nearly the same text, count twice: {listed}.")
    return corpus


def _accounts(
    shard: Shard, files: Sequence[str], assigned: dict[int, Assignment]
) -> tuple[list[dict[str, Any]], list[dict[str, str]]]:
    """An entry for each input: among those that were read, or among those skipped."""
    books: list[dict[str, None]] = [{} for _ in files]
    for part, place in assigned.items():
        books[shard.parts[part].input][place.book] = None
    inputs, skipped = [], []
    for file, record, its_books in zip(files, shard.records, books, strict=True):
        if its_books:
            facts = {"format": record.format, "encoding": record.encoding, "sha256": record.sha256}
            notes = {"removed": dict(+record.removed), "warnings": record.warnings}
            inputs.append({"file": file, **facts, "books": list(its_books), **notes})
        else:
            skipped.append({"file": file, "reason": record.failure or "it has no words."})
    return inputs, skipped


def _warn_of_inputs(shard: Shard, files: Sequence[str], skipped: list[dict[str, str]]) -> None:
    notes = [f"Skipped {entry['file']}: {entry['reason']}" for entry in skipped]
    for file, record in zip(files, shard.records, strict=True):
        notes += [f"{file}: {warning}" for warning in record.warnings if not record.failure]
    for note in notes[:_MOST_WARNINGS]:
        warn(note)
    if len(notes) > _MOST_WARNINGS:
        warn(f"And {len(notes) - _MOST_WARNINGS:,} more; `wordfield inspect` lists every file.")


def _number_words(types: list[str], layout: Layout, settings: Settings) -> dict[str, NDArray[Any]]:
    """Give the kept words the first ids, and write the corpus in those ids."""
    counts = np.zeros(len(types), np.int64)
    for ids in layout.ids():
        counts += np.bincount(ids, minlength=len(types))
    kept = _choose_words(types, counts, settings)
    others = counts > 0
    others[kept] = False
    order = np.append(kept, np.flatnonzero(others))
    renumber = np.empty(len(types), np.int32)
    renumber[order] = np.arange(len(order))
    spool = Spool(np.int32)
    for ids in layout.ids():
        spool.append(renumber.take(ids))
    words = [types[i] for i in order.tolist()]
    return {
        "ids": spool.finish(),
        "words": pack_words(words[: len(kept)]),
        "other_words": pack_words(words[len(kept) :]),
        "counts": counts[order],
    }


def _choose_words(types: list[str], counts: NDArray[np.int64], settings: Settings) -> list[int]:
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
    types: list[str], counts: NDArray[np.int64], settings: Settings, *, all_stopped: bool
) -> WordfieldError:
    commonest = int(counts.argmax())
    outside = " outside the stop list" if all_stopped else ""
    return WordfieldError(
        f"{counts.sum():,} tokens were read, but 0 words{outside} reach the minimum count of "
        f'{settings.min_count}: the commonest, "{types[commonest]}", has {counts[commonest]:,}. '
        f"Lower --min-count (min_count){', shorten the stop list' * all_stopped}, or add text."
    )
