"""From the tokens that were read to a corpus: which words are kept, and in which books."""

import json
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._errors import WordfieldError, some, warn
from ..reading import NO_FILES, ReadSettings
from ._attach import MetadataSource, attached
from ._column import Column
from ._corpus import Corpus
from ._duplicates import duplicates
from ._filter import passing
from ._grouping import (
    Inputs,
    Origin,
    Partition,
    books_by,
    columns_to_group_by,
    default_books,
    names_of,
)
from ._hyphens import rejoined
from ._merge import Layout
from ._metadata import Metadata, packed
from ._numbering import number_words
from ._shard import Shard

_MOST_WARNINGS = 30

HeaderEntry = dict[str, Any]


def assemble(
    shard: Shard,
    sources: Sequence[Origin],
    settings: ReadSettings,
    passed_over: Sequence[tuple[str, str]] = (),
    tables: Sequence[MetadataSource] = (),
    order: Sequence[str] = (),
) -> Corpus:
    """`sources` has one entry an input, `tables` the metadata's, and `order` some groups."""
    files = [source.file for source in sources]
    shard = rejoined(shard, settings.tokenizer)
    parts = _included_files(shard, sources)
    documents = _filled_documents(shard)
    skipped = _skipped(shard, files, documents)
    empty = [{"file": file, "reason": why} for file, why in passed_over if why == NO_FILES]
    if not len(documents):
        reasons = some([f"{entry['file']}: {entry['reason']}" for entry in skipped + empty], "\n  ")
        raise WordfieldError(
            "No words were found: 0 tokens were read. Give files or folders that hold text."
            + (f"\n  {reasons}" if reasons else "")
        )
    _warn_of_inputs(shard, files, [e for e in skipped if e["file"] not in parts] + empty)
    skipped += [{"file": file, "reason": reason} for file, reason in passed_over]
    inputs = Inputs(sources, [r.columns for r in shard.records], shard.inputs[documents])
    books = default_books(inputs, order)
    by = names_of(settings.group_by)
    metadata, added = attached(_metadata(shard, files, documents), books.columns(), tables, inputs)
    known = metadata._beside(books.columns())
    kept = np.arange(len(documents))
    if settings.where:
        kept = np.flatnonzero(passing(known, settings.where))
        inputs = inputs._replace(of_documents=inputs.of_documents[kept])
        books = default_books(inputs, order)
    if by := columns_to_group_by(by, settings.bin, added):
        columns = [_own_cells(known._column(name).taken(kept)) for name in by]
        books = books_by(columns, settings.bin, inputs, others_stay=not tables)
    layout = Layout(shard, documents[kept], books.of_documents)
    arrays = layout.arrays()
    in_order = kept[books.of_documents.argsort(kind="stable")]
    columns = [_own_cells(metadata._column(name).taken(in_order)) for name in metadata]
    for note in (note for c in columns if c.name not in added for note in c.doubts()):
        warn(note)
    of_metadata, entries = packed(Metadata({})._with(columns))
    arrays |= of_metadata
    n_tokens = int(arrays["book_starts"][-1])
    settings = replace(settings, min_count=settings.min_count_for(n_tokens))
    arrays |= number_words(shard.types, layout, settings)
    header = {
        "books": books.names,
        "groups": list(books.groups.items()),
        "columns": entries,
        "n_tokens": n_tokens,
        "has_text": True,
        "has_lemmas": "lemmas" in arrays,
        "has_places": "places" in arrays,
        "n_joins": len(arrays["joins"]),
        "settings": asdict(settings),
        "inputs": _accounts(shard, inputs, books),
        "skipped": skipped,
    }
    corpus = Corpus(arrays, json.loads(json.dumps(header)))
    if pairs := duplicates(corpus):
        listed = some([f'"{a}" and "{b}"' for a, b in pairs], "; ")
        warn(f"Duplicate books, with the same or nearly the same text, count twice: {listed}.")
    return corpus


def _included_files(shard: Shard, sources: Sequence[Origin]) -> set[str]:
    """A file that another includes is read there, and not a second time by itself."""
    pairs = list(zip(sources, shard.records, strict=True))
    wholes = {
        p: source.file for source, record in pairs if not record.failure for p in record.parts
    }
    for source, record in pairs:
        if source.place in wholes:
            record.failure = f"it was read as a part of {wholes[source.place]}."
    return {source.file for source in sources if source.place in wholes}


def _filled_documents(shard: Shard) -> NDArray[np.int64]:
    """The documents that have words, of the inputs that were read to the end."""
    tokens = np.bincount(shard.blocks[:, 0], shard.blocks[:, 1], len(shard.inputs))
    whole = np.array([record.failure is None for record in shard.records], bool)
    return np.flatnonzero((tokens > 0) & whole[shard.inputs])


def _metadata(shard: Shard, files: Sequence[str], documents: NDArray[np.int64]) -> Metadata:
    """The columns that came with the texts."""

    def place(row: int) -> str:
        blocks = shard.blocks[: shard.blocks[:, 0].searchsorted(documents[row])]
        line = shard.lines[shard.lines[:, 0].searchsorted(blocks[:, 1].sum()), 1]
        return f"in {files[shard.inputs[documents[row]]]} on line {line:,}"

    columns = []
    for cells in shard.columns.values():
        cells.pad(len(shard.inputs))
        codes = np.asarray(cells.codes)[documents]
        if codes.max() >= 0:
            columns.append(Column.of(cells.name, list(cells.numbers), codes, place))
    return Metadata({})._with(columns)


def _own_cells(column: Column) -> Column:
    """Without the values of documents that were left out."""
    if len(np.unique(column.codes[column.codes >= 0])) == len(column.cells):
        return column
    own = column.trimmed()
    own.places = {cell: place for cell, place in column.places.items() if cell in own.cells}
    return own


def _skipped(shard: Shard, files: Sequence[str], documents: NDArray[np.int64]) -> list[HeaderEntry]:
    read = set(np.unique(shard.inputs[documents]).tolist())
    return [
        {"file": files[k], "reason": record.failure or "it has no words."}
        for k, record in enumerate(shard.records)
        if k not in read
    ]


def _accounts(shard: Shard, inputs: Inputs, books: Partition) -> list[HeaderEntry]:
    """An entry for each input that gave a document."""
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
        notes = {
            "paged": record.paged,
            "removed": dict(+record.removed),
            "warnings": record.warnings,
        }
        entries.append({"file": source.file, **facts, **names, **notes})
    return entries


def _warn_of_inputs(shard: Shard, files: Sequence[str], skipped: list[HeaderEntry]) -> None:
    notes = [f"Skipped {entry['file']}: {entry['reason']}" for entry in skipped]
    for file, record in zip(files, shard.records, strict=True):
        notes += [f"{file}: {warning}" for warning in record.warnings if not record.failure]
    for note in notes[:_MOST_WARNINGS]:
        warn(note)
    if len(notes) > _MOST_WARNINGS:
        warn(f"And {len(notes) - _MOST_WARNINGS:,} more; `wordfield inspect` lists every file.")
