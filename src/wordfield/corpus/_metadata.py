"""What is known of each document, as named columns, and how that is stored."""

import json
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .._errors import WordfieldError, some
from .._tables import Table
from ..reading import column_key
from ._column import Codes, Column
from ._vocabulary import pack_words


class Origin(NamedTuple):
    """An input: its name in reports, its path, and its book and group if no column decides."""

    file: str
    place: tuple[str, ...]
    book: str
    group: str
    columns: Sequence[str] = ()  # Those that its own rows fill.


class Inputs(NamedTuple):
    sources: Sequence[Origin]
    of_documents: Codes

    def source_of(self, document: int) -> Origin:
        return self.sources[self.of_documents[document]]

    def taken(self, documents: NDArray[Any]) -> "Inputs":
        return Inputs(self.sources, self.of_documents[documents])


@dataclass(frozen=True)
class MetadataTable:
    """A table to attach. `key` names the column to join on; `quiet` attaches it with no warning."""

    name: str
    columns: list[str]
    rows: list[list[str]]
    key: str | None = None
    lines: Sequence[int] = ()  # Of the file, for each row.
    path: Path | None = None
    quiet: bool = False

    @classmethod
    def read(cls, source: str | os.PathLike[str], wanted: Sequence[str] = ()) -> "MetadataTable":
        """From a path, which may end in #COLUMN. The header should have a `wanted` column."""
        from ..reading import read_table

        path, key = table_path(source)
        names, rows = read_table(path, wanted or ["group"])
        return cls(path.name, names, [r.cells for r in rows], key, [r.line for r in rows], path)

    def line(self, row: int) -> int:
        return self.lines[row] if self.lines else row + 2


def table_path(source: str | os.PathLike[str]) -> tuple[Path, str | None]:
    """A table's file, and the column that is named after it."""
    path, mark, key = os.fspath(source).rpartition("#")
    named = mark and Path(path).is_file() and not Path(source).is_file()
    return (Path(path), key) if named else (Path(source), None)


if TYPE_CHECKING:
    _Dict = Mapping[str, list[Any]]
else:

    class _Dict(Mapping, dict):
        """pandas reads a mapping as columns only if it is a dict."""


class Metadata(_Dict, Table):
    """Maps each column's name to a list with a value for each document, in the order of `spans`.

    A value is text, a number, a date as ISO text, or None where it is missing. A name matches in
    any case, and an unknown one raises `KeyError`.

    >>> corpus.metadata["year"][:3], corpus.metadata.types["year"]
    ([1790, 1790, 1791], 'number')
    """

    def __init__(self, columns: Iterable[Column]) -> None:
        """A column takes the place of an earlier one of the same name."""
        self._by_key = {column_key(column.name): column for column in columns}
        self._columns = list(self._by_key.values())
        # What tests a dict's size directly must find it.
        dict.__init__(self, dict.fromkeys(list(self)))  # type: ignore[call-overload]

    def __getitem__(self, name: str) -> list[Any]:
        if name not in self:
            raise KeyError(name)
        return self._column(name).per_document

    def __contains__(self, name: object) -> bool:
        return isinstance(name, str) and column_key(name) in self._by_key

    def __iter__(self) -> Iterator[str]:
        return (column.name for column in self._columns)

    def __len__(self) -> int:
        return len(self._columns)

    __ne__ = object.__ne__

    def __repr__(self) -> str:
        return f"<Metadata: {some(list(self))}>"

    @property
    def columns(self) -> list[str]:
        """The names of the columns."""
        return list(self)

    def records(self) -> Iterator[dict[str, Any]]:
        """A row for each document."""
        return (dict(zip(self, row, strict=True)) for row in zip(*self.values(), strict=True))

    @property
    def types(self) -> dict[str, str]:
        """Each column's type: "text", "number" or "date"."""
        return {column.name: column.values.type for column in self._columns}

    @property
    def sources(self) -> dict[str, str]:
        """For each column that a table gave: that table, and the column on which it was joined."""
        return {column.name: column.source for column in self._columns if column.source}

    @property
    def missing(self) -> dict[str, int]:
        """How many documents have no value in each column."""
        return {column.name: int(column.missing().sum()) for column in self._columns}

    def _column(self, name: str) -> Column:
        if name not in self:
            raise WordfieldError(
                f'There is no column "{name}". The columns: {some(list(self))}. '
                "Another needs a table, or a pattern for file names: give it with --metadata."
            )
        return self._by_key[column_key(name)]

    def _beside(self, others: Iterable[Column]) -> "Metadata":
        """With those of `others` whose names are free."""
        return Metadata(self._columns + [column for column in others if column.name not in self])


def pack_columns(columns: Sequence[Column]) -> tuple[dict[str, NDArray[Any]], list[dict[str, Any]]]:
    """The arrays that hold the columns, and the header's entry for each."""
    if not columns:
        return {}, []
    cells = [pack_words(column.cells) for column in columns]
    edges = np.cumsum([0, *map(len, cells)]).tolist()
    entries = [
        {"name": column.name, "cells": edges[k : k + 2], "places": column.places}
        | ({"source": column.source} if column.source else {})
        for k, column in enumerate(columns)
    ]
    codes = np.stack([column.codes for column in columns])
    return {"metadata_cells": np.concatenate(cells), "metadata_codes": codes}, entries


def unpack_columns(arrays: Mapping[str, NDArray[Any]], entries: list[dict[str, Any]]) -> Metadata:
    """The reverse of `packed`."""
    columns = []
    for k, entry in enumerate(entries):
        cells = json.loads(arrays["metadata_cells"][slice(*entry["cells"])].tobytes())
        codes = np.asarray(arrays["metadata_codes"][k])
        columns.append(Column(entry["name"], cells, codes, entry["places"], entry.get("source")))
    return Metadata(columns)
