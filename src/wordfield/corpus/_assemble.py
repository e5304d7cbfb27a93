"""From the tokens that were read to a corpus: which words are kept, and in which books."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import asdict, replace
from typing import Any

import numpy as np

from .._errors import WordfieldError, some, warn
from ..reading import NO_FILES, ReadSettings
from ._attach import MetadataSource, attached
from ._column import Column
from ._corpus import Corpus
from ._filter import passing
from ._hyphens import rejoined
from ._layout import Array, Layout, distinct, starts_of
from ._metadata import Inputs, Metadata, Origin
from ._shard import Shard
from ._view import Partition, books_by, columns_to_group_by, default_books, names_of

Skipped = Sequence[tuple[str, str]]  # Files, each with the reason.

_MOST_WARNINGS = 30
_PHRASE = 8  # Words in a phrase: too many to recur by chance.
_SKETCH = 128  # Phrases that stand for a book.
_ALIKE = 0.75  # The share of their sketches that two copies have in common.
_LONGEST = 1 << 21  # Tokens of a book that are sketched.
_POWERS = np.full(_PHRASE, 0x9E3779B97F4A7C15, np.uint64).cumprod()


def assemble(
    shard: Shard,
    sources: Sequence[Origin],
    settings: ReadSettings,
    passed_over: Skipped = (),
    tables: Sequence[MetadataSource] = (),
    order: Sequence[str] = (),
) -> Corpus:
    """`sources` has one entry an input, `tables` the metadata's, and `order` some groups."""
    shard = rejoined(shard, settings.tokenizer)
    firsts, offsets = starts_of(shard.blocks[:, 1:]).T
    starts = firsts[shard.blocks[:, 0].searchsorted(np.arange(len(shard.inputs) + 1))]
    documents, skipped = _documents_read(shard, starts, sources, passed_over)
    inputs = Inputs(sources, shard.inputs[documents])
    books = default_books(inputs, order)
    own = _metadata(shard, documents, starts, inputs)
    metadata, added = attached(own, books.columns(), tables, inputs)
    known = metadata._beside(books.columns())
    kept = np.arange(len(documents))
    if settings.where:
        kept = np.flatnonzero(passing(known, settings.where))
        inputs = inputs.taken(kept)
        books = default_books(inputs, order)
    if by := columns_to_group_by(names_of(settings.group_by), settings.bin, added):
        columns = [known._column(name).trimmed(kept) for name in by]
        books = books_by(columns, settings.bin, inputs, others_stay=not tables)
    kept = kept[books.of_documents.argsort(kind="stable")]
    columns = [column.trimmed(kept) for column in metadata._columns]
    for note in (note for c in columns if c.name not in added for note in c.doubts()):
        warn(note)

    layout = Layout(starts, documents[kept])
    settings = replace(settings, min_count=settings.min_count_for(layout.n_tokens))
    _add_tokens(layout, shard, settings)
    layout.add_places(firsts[:-1], shard.places)
    filled = np.flatnonzero(np.diff(firsts))
    layout.arrays |= {
        "lines": layout.table(*shard.lines.T),
        "joins": layout.table(shard.hyphens)[0],
        "blocks": layout.table(firsts[filled], offsets[filled], offsets[filled + 1]),
        "frames": starts_of(shard.frames).T.copy(),
        "text": shard.text,
    }
    header = {
        "settings": asdict(settings),
        "inputs": _accounts(shard, inputs, books),
        "skipped": [{"file": file, "reason": why} for file, why in (*skipped, *passed_over)],
    }
    corpus = layout.corpus(books, columns, header)
    _warn_of_duplicates(corpus)
    return corpus


def _documents_read(
    shard: Shard, starts: Array, sources: Sequence[Origin], passed_over: Skipped
) -> tuple[Array, Skipped]:
    """The documents with words of the inputs that were read to the end; and the other inputs."""
    pairs = list(zip(sources, shard.records, strict=True))
    # A file that another includes is read there, and not a second time by itself.
    wholes = {part: s.file for s, record in pairs if not record.failure for part in record.parts}
    for source, record in pairs:
        if source.place in wholes:
            record.failure = f"it was read as a part of {wholes[source.place]}."
    whole = np.array([record.failure is None for record in shard.records], bool)
    documents = np.flatnonzero((np.diff(starts) > 0) & whole[shard.inputs])
    unread = [pairs[k] for k in np.setdiff1d(np.arange(len(pairs)), shard.inputs[documents])]
    skipped = [(source.file, record.failure or "it has no words.") for source, record in unread]
    empty = [(file, why) for file, why in passed_over if why == NO_FILES]
    if not len(documents):
        reasons = some([f"{file}: {why}" for file, why in skipped + empty], "\n  ")
        raise WordfieldError(
            "No words were found: 0 tokens were read. Give files or folders that hold text."
            + (f"\n  {reasons}" if reasons else "")
        )
    parts = {source.file for source in sources if source.place in wholes}
    notes = [f"Skipped {file}: {why}" for file, why in skipped + empty if file not in parts]
    notes += [f"{s.file}: {note}" for s, log in pairs if not log.failure for note in log.warnings]
    for note in notes[:_MOST_WARNINGS]:
        warn(note)
    if len(notes) > _MOST_WARNINGS:
        warn(f"And {len(notes) - _MOST_WARNINGS:,} more; `wordfield inspect` lists every file.")
    return documents, skipped


def _metadata(shard: Shard, documents: Array, starts: Array, inputs: Inputs) -> Metadata:
    """The columns that came with the texts."""

    def place(row: int) -> str:
        line = shard.lines[shard.lines[:, 0].searchsorted(starts[documents[row]]), 1]
        return f"in {inputs.source_of(row).file} on line {line:,}"

    columns = []
    for cells in shard.columns.values():
        cells.pad(len(shard.inputs))
        codes = np.asarray(cells.codes)[documents]
        if codes.max() >= 0:
            columns.append(Column.of(cells.name, list(cells.numbers), codes, place))
    return Metadata(columns)


def _add_tokens(layout: Layout, shard: Shard, settings: ReadSettings) -> None:
    """A token of the shard is a word, or a word with its lemma."""
    tokens: list[Any] = shard.types
    uses = layout.counts(shard.ids, len(tokens))
    types, forms = tokens, np.arange(len(tokens), dtype=np.int32)
    if tuple in set(map(type, tokens)):
        types, forms = distinct(t if isinstance(t, str) else t[0] for t in tokens)
        lemmas = {k: t[1] for k, t in enumerate(tokens) if isinstance(t, tuple) and uses[k]}
        layout.add_lemmas(shard.ids, len(tokens), lemmas)
    counts = np.bincount(forms, uses).astype(np.int64)
    kept = np.array(_kept_words(types, counts, settings))
    layout.add_words(shard.ids, forms, types, counts, kept)


def _kept_words(types: list[str], counts: Array, settings: ReadSettings) -> list[int]:
    """The types to keep, most frequent first, and ties by spelling."""
    tally, stopped, listed = counts.tolist(), set(settings.stop_words), set(settings.keep_words)
    always = {i for i, word in enumerate(types) if word in listed and tally[i]} if listed else set()
    if missing := sorted(listed - {types[i] for i in always}):
        warn(f"These words of the keep list are not in the texts: {some(missing)}.")
    frequent = np.flatnonzero(counts >= settings.min_count_for(0)).tolist()
    others = [i for i in frequent if types[i] not in stopped and i not in always]
    if not others and not always:
        commonest = int(counts.argmax())
        outside = " outside the stop list" if frequent else ""
        shorten = ", shorten the stop list" if frequent else ""
        raise WordfieldError(
            f"{counts.sum():,} tokens were read, but 0 words{outside} reach the minimum count of "
            f'{settings.min_count}: the commonest, "{types[commonest]}", has {tally[commonest]:,}. '
            f"Lower --min-count (min_count){shorten}, or add text."
        )

    def ranked(words: list[int]) -> list[int]:
        return sorted(sorted(words, key=types.__getitem__), key=tally.__getitem__, reverse=True)

    room = max(0, settings.max_words - len(always))
    if len(others) > room:
        warn(
            f"{len(others):,} words reach the minimum count; the {room:,} most frequent are kept. "
            "Raise --max-words to keep more."
        )
        others = ranked(others)[:room]
    return ranked([*others, *always])


def _accounts(shard: Shard, inputs: Inputs, books: Partition) -> list[dict[str, Any]]:
    """The header's entry for each input that gave a document."""
    of_books = np.empty(len(books.names), np.int64)
    of_books[books.of_documents] = inputs.of_documents
    its_books = defaultdict(list)
    for name, number in zip(books.names, of_books.tolist(), strict=True):
        its_books[number].append(name)
    entries = []
    for number in sorted(its_books):
        source, record = inputs.sources[number], shard.records[number]
        facts = {"format": record.format, "encoding": record.encoding, "sha256": record.sha256}
        names = {"name": source.book, "books": its_books[number], "columns": record.columns}
        notes = {"paged": record.paged, "removed": +record.removed, "warnings": record.warnings}
        entries.append({"file": source.file, **facts, **names, **notes})
    return entries


def _warn_of_duplicates(corpus: Corpus) -> None:
    """Of books that are in a corpus twice, even as two editions or in two formats."""
    first_with: dict[int, int] = {}
    sizes, pairs = [], []
    for number, ids in enumerate(np.split(corpus.ids, corpus.book_starts[1:-1])):
        sketch = _sketch(ids[:_LONGEST])
        sizes.append(len(sketch))
        owners = Counter(first_with.setdefault(phrase, number) for phrase in sketch)
        del owners[number]
        for earlier, shared in owners.most_common(1):
            if shared >= _ALIKE * max(sizes[earlier], len(sketch)):
                pairs.append(f'"{corpus.books[earlier]}" and "{corpus.books[number]}"')
    if pairs:
        listed = some(pairs, "; ")
        warn(f"Duplicate books, with the same or nearly the same text, count twice: {listed}.")


def _sketch(ids: Array) -> list[int]:
    """The smallest hashes of a book's phrases. Copies pick the same ones, wherever they stand."""
    starts = np.flatnonzero(ids[:-_PHRASE] & 31 == 31)
    hashes = ids[starts[:, None] + np.arange(_PHRASE)].astype(np.uint64) @ _POWERS
    smallest = np.unique(hashes)[:_SKETCH]
    if len(smallest) < _SKETCH // 8:  # Too short to sample: only an exact copy counts.
        return [int.from_bytes(hashlib.sha256(ids.data).digest())]
    return smallest.tolist()
