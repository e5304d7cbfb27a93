"""Adds columns to the metadata: from a table, or from a pattern on the names of the files."""

import os
import re
import unicodedata
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from .._errors import WordfieldError, some, warn
from ..reading import column_key, naming, stem
from ._column import Column
from ._join import best_join
from ._metadata import Inputs, Metadata, MetadataTable

MetadataSource = str | MetadataTable  # A string is a pattern.

_FIELD = re.compile(r"\{([^{}/\\]*)\}")
_MOST_FIELDS = 8


def sources_of(metadata: Any, by: Sequence[str]) -> list[MetadataSource]:
    """The argument `metadata` as patterns and tables. A table's header should have one of `by`."""
    sources: list[MetadataSource] = []
    for item in metadata if isinstance(metadata, list | tuple) else [metadata]:
        if isinstance(item, str | os.PathLike):
            is_pattern = _FIELD.search(text := os.fspath(item)) and not Path(item).is_file()
            sources.append(text if is_pattern else MetadataTable.read(item, by))
        elif isinstance(item, MetadataTable):
            sources.append(item)
        elif item is not None:
            raise WordfieldError(
                "metadata is the path of a table, or a pattern like {year}_{author}, not "
                f"{type(item).__name__}."
            )
    return sources


def files_of(sources: Iterable[MetadataSource]) -> list[Path]:
    return [source.path for source in sources if not isinstance(source, str) and source.path]


def attached(
    metadata: Metadata, keys: list[Column], sources: Iterable[MetadataSource], inputs: Inputs
) -> tuple[Metadata, list[str]]:
    """`metadata` with the columns of these sources, and their names. `keys` help to join."""
    names = []
    for source in sources:
        if isinstance(source, str):
            columns, notes = _from_pattern(source, inputs), list[str]()
        else:
            columns, notes = _from_table(source, metadata._beside(keys), inputs)
        columns = [_over(metadata, column) for column in columns]
        if isinstance(source, str) or not source.quiet:
            for note in notes + [note for column in columns for note in column.doubts()]:
                warn(note)
        metadata = Metadata(metadata._columns + columns)
        names += [column.name for column in columns]
    return metadata, names


def _over(metadata: Metadata, new: Column) -> Column:
    """A document keeps its old value where the new column of that name has none."""
    if new.name not in metadata:
        return new
    old = metadata._column(new.name)
    codes = np.where((new.codes < 0) & (old.codes >= 0), old.codes + len(new.cells), new.codes)
    column = Column.of(new.name, new.cells + old.cells, codes)
    column.places, column.source = old.places | new.places, new.source
    return column


def _from_pattern(pattern: str, inputs: Inputs) -> list[Column]:
    parts = _FIELD.split(unicodedata.normalize("NFC", pattern).replace("\\", "/"))
    names = [name.strip() for name in parts[1::2]]
    named = [column_key(name) for name in names if name]
    if not named or len(set(named)) < len(named) or "" in parts[2:-1:2]:
        raise WordfieldError(
            f'The pattern "{pattern}" needs fields with different names and something between '
            "them, as in {year}_{author}."
        )
    if len(names) > _MOST_FIELDS:
        raise WordfieldError(f"A pattern has at most {_MOST_FIELDS} fields.")
    # Atomic groups: each field but the last ends at the first sight of what follows it.
    fields = [f"(?>([^/]*?){re.escape(after)})" for after in parts[2:-1:2]]
    last = f"([^/]*?){re.escape(parts[-1])}"
    fits = re.compile(f"(?:.*/)?{re.escape(parts[0])}{''.join(fields)}{last}", re.I).fullmatch
    found = []
    for *folders, name in (source.place for source in inputs.sources):
        found.append(fits("/".join([*folders, stem(name)])) or fits("/".join([*folders, name])))
    others = [inputs.sources[k].file for k in np.unique(inputs.of_documents) if not found[k]]
    if not any(found):
        raise WordfieldError(f'No file\'s name fits the pattern "{pattern}": {some(others)}.')
    if others:
        warn(f'These names do not fit the pattern "{pattern}": {some(others)}.')

    def place(document: int) -> str:
        return f"in the name {inputs.source_of(document).file}"

    return [
        Column.of(name, [fit[k] if fit else "" for fit in found], inputs.of_documents, place)
        for k, name in enumerate(names, 1)
        if name
    ]


def _from_table(
    table: MetadataTable, known: Metadata, inputs: Inputs
) -> tuple[list[Column], list[str]]:
    """Its columns, and what the user should be told of the join."""
    with naming(table.path or table.name):
        join, others = best_join(table, known, inputs)
    notes = []
    if lost := join.unmatched:
        what = "file" if join.files else "document"
        notes.append(f"{table.name}: no {what} was found for {some(lost)}, by {join.name}.")
    if rivals := [other.name for other in others if len(other.columns) == 1]:
        notes.append(
            f"{table.name} was joined on {join.name}, and not on {some(rivals, ' or ')}. To choose "
            f"the column, name it after the file: {table.name}#COLUMN."
        )

    def place(document: int) -> str:
        return f"in {table.name} on line {table.line(join.rows[document]):,}"

    columns = [
        Column.of(name, [row[k] for row in table.rows], join.rows, place)
        for k, name in enumerate(table.columns)
        if name and (join.files or k not in join.columns)
    ]
    for column in columns:
        # A row for an author has one year, which is not the year of each of the author's books.
        if column.name in known and not join.files and join.varies(known._column(column.name)):
            own, column.name = column.name, f"{column.name} ({Path(table.name).stem})"
            notes.append(
                f'{table.name}: documents of one {join.name} differ in "{own}", so they keep '
                f'theirs, and the table\'s is the column "{column.name}".'
            )
        column.source = f"{table.name}, joined on {join.name}"
    return columns, notes
