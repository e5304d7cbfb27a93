"""What is known of each document, as named columns, and how that is stored."""

import json
import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from .._errors import WordfieldError, some
from .._tables import Table
from ..reading import column_key
from ._column import Column
from ._vocabulary import pack_words

Columns = Mapping[str, Callable[[], Column]]

METADATA_ARRAYS = ("metadata_cells", "metadata_codes")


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

    def __init__(self, columns: Columns) -> None:
        self._columns = {name: cache(column) for name, column in columns.items()}
        # What tests a dict's size directly must find it.
        dict.__init__(self, self._columns)  # type: ignore[call-overload]
        self._names = {column_key(name): name for name in columns}
        self._lists: dict[str, list[Any]] = {}

    def __getitem__(self, name: str) -> list[Any]:
        if name not in self:
            raise KeyError(name)
        if name not in self._lists:
            self._lists[name] = self._column(name).tolist()
        return self._lists[name]

    def __contains__(self, name: object) -> bool:
        return isinstance(name, str) and column_key(name) in self._names

    def __iter__(self) -> Iterator[str]:
        return iter(self._columns)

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
        return {name: self._column(name).values.type for name in self}

    @property
    def sources(self) -> dict[str, str]:
        """For each column that a table gave: that table, and the column on which it was joined."""
        return {name: source for name in self if (source := self._column(name).source)}

    @property
    def missing(self) -> dict[str, int]:
        """How many documents have no value in each column."""
        return {name: int(self._column(name).missing().sum()) for name in self}

    def _column(self, name: str) -> Column:
        if name not in self:
            raise WordfieldError(
                f'There is no column "{name}". The columns: {some(list(self))}. '
                "Another needs a table, or a pattern for file names: give it with --metadata."
            )
        return self._columns[self._names[column_key(name)]]()

    def _with(self, columns: Iterable[Column]) -> "Metadata":
        """With these columns added, or in the place of those of the same name."""
        added = {self._names.get(column_key(c.name), c.name): c for c in columns}
        return Metadata(self._columns | {name: partial(_same, c) for name, c in added.items()})

    def _beside(self, others: Columns) -> "Metadata":
        """With those of `others` whose names are free."""
        return Metadata(self._columns | {n: c for n, c in others.items() if n not in self})

    def _taken(self, documents: NDArray[Any]) -> "Metadata":
        def taken(name: str) -> Column:
            return self._column(name).taken(documents)

        return Metadata({name: partial(taken, name) for name in self})


def _same(column: Column) -> Column:
    return column


def packed(metadata: Metadata) -> tuple[dict[str, NDArray[Any]], list[dict[str, Any]]]:
    """The arrays that hold the columns, and the header's entry for each."""
    columns = [metadata._column(name) for name in metadata]
    if not columns:
        return {}, []
    cells = [pack_words(column.cells) for column in columns]
    edges = np.cumsum([0, *map(len, cells)]).tolist()
    entries = [
        {"name": name, "cells": edges[k : k + 2], "places": column.places}
        | ({"source": column.source} if column.source else {})
        for k, (name, column) in enumerate(zip(metadata, columns, strict=True))
    ]
    codes = np.stack([column.codes for column in columns])
    return {"metadata_cells": np.concatenate(cells), "metadata_codes": codes}, entries


def unpacked(arrays: Mapping[str, NDArray[Any]], entries: list[dict[str, Any]]) -> Metadata:
    """The reverse of `packed`. A column is read when it is first used."""

    def column(k: int) -> Column:
        cells = json.loads(arrays["metadata_cells"][slice(*entries[k]["cells"])].tobytes())
        codes = np.asarray(arrays["metadata_codes"][k])
        return Column(
            entries[k]["name"], cells, codes, entries[k]["places"], entries[k].get("source")
        )

    return Metadata({entry["name"]: partial(column, k) for k, entry in enumerate(entries)})
