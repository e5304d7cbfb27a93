"""Adds columns to the metadata: from a table, or from a pattern on the names of the files."""

import os
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from .._errors import WordfieldError, some, warn
from ..reading._dates import date
from ..reading._side_files import read_table
from ..reading._sources import stem
from ..reading._table import Row, column_key
from ..reading._values import number, tidy
from ._column import Codes, Column, spread
from ._grouping import Inputs
from ._metadata import Columns, Metadata

_FIELD = re.compile(r"\{([^{}/\\]*)\}")
_MOST_FIELDS = 8


def sources_of(metadata: Any) -> list[str]:
    """The argument `metadata` as a list of paths and patterns."""
    single = metadata is None or isinstance(metadata, str | os.PathLike)
    given = [metadata] if single or not isinstance(metadata, list | tuple) else metadata
    if odd := [item for item in given if not isinstance(item, str | os.PathLike | None)]:
        raise WordfieldError(
            "metadata is the path of a table, or a pattern like {year}_{author}, not "
            f"{type(odd[0]).__name__}."
        )
    return [os.fspath(item) for item in given if item is not None]


def is_pattern(source: str) -> bool:
    return _FIELD.search(source) is not None and not Path(source).is_file()


def attached(
    metadata: Metadata, keys: Columns, sources: Iterable[str], inputs: Inputs, by: Sequence[str]
) -> tuple[Metadata, list[str]]:
    """`metadata` with the columns of these sources, and their names. `keys` help to join."""
    names = []
    for source in sources:
        if is_pattern(source):
            columns = _from_pattern(source, inputs)
        else:
            columns = _from_table(Path(source), metadata._beside(keys), inputs, by)
        metadata = metadata._with(_over(metadata, column) for column in columns)
        names += [column.name for column in columns]
    return metadata, names


def _over(metadata: Metadata, new: Column) -> Column:
    """A document keeps its old value where the new column of that name has none."""
    if new.name not in metadata:
        return new
    old = metadata._column(new.name)
    codes = np.where((new.codes < 0) & (old.codes >= 0), old.codes + len(new.cells), new.codes)
    column = Column.of(new.name, new.cells + old.cells, codes)
    column.places = old.places | new.places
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
    return [
        Column.of(
            name,
            [fit[k] if fit else "" for fit in found],
            inputs.of_documents,
            lambda document: f"in the name {inputs.sources[inputs.of_documents[document]].file}",
        )
        for k, name in enumerate(names, 1)
        if name
    ]


class _Join(NamedTuple):
    """Rows describe units, which are files or else the distinct values of shared columns."""

    columns: list[int]  # Those of the table that name the unit.
    units: Codes  # Of each document.
    named: list[list[int]]  # The units that each row could mean.
    files: Sequence[str] | None = None

    def reach(self) -> int:
        return len({unit for units in self.named for unit in units})

    def key(self, row: Row) -> str:
        return ", ".join(row.cells[k] for k in self.columns)[:200]


def _from_table(path: Path, known: Metadata, inputs: Inputs, by: Sequence[str]) -> list[Column]:
    """A row describes a file, or else the documents that share its value in a column."""
    deciding = by or ["group"]
    with read_table(path, deciding) as (names, rows, notes):
        joins = chain(_by_file(rows, len(names), inputs), _by_value(rows, names, known))
        join = max(joins, key=_Join.reach, default=None)
        if join is None or not join.reach():
            raise WordfieldError(
                "no column names the files. Add one with names like "
                f'"{inputs.sources[0].place[-1]}", or one that the texts have too: '
                f"{some(list(known))}."
            )
        strict = [
            k for k, name in enumerate(names) if column_key(name) in map(column_key, deciding)
        ]
        codes = spread(_row_of_each_unit(join, rows, strict, notes), join.units)
    return [
        Column.of(
            name,
            [row.cells[k] for row in rows],
            codes,
            lambda document: f"in {path.name} on line {rows[codes[document]].line:,}",
        )
        for k, name in enumerate(names)
        if name and (join.files or k not in join.columns)
    ]


def _row_of_each_unit(
    join: _Join, rows: list[Row], strict: list[int], notes: list[str]
) -> list[int]:
    """Two rows for one unit may not differ in the `strict` columns, which make the groups."""
    chosen: dict[int, int] = {}
    lost, repeated = [], []
    for at, (row, units) in enumerate(zip(rows, join.named, strict=True)):
        cited = f'"{join.key(row)}" (line {row.line:,})'
        if join.files and len(units) > 1:
            raise WordfieldError(
                f"{cited} could be {' or '.join(join.files[unit] for unit in units[:3])}. "
                "Write it with its folder and extension."
            )
        lost += [cited] * (not units)
        for unit in units:
            first = rows[chosen.setdefault(unit, at)].cells
            differing = [k for k, cell in enumerate(row.cells) if tidy(cell) != tidy(first[k])]
            if k := [k for k in differing if k in strict]:
                raise WordfieldError(
                    f"line {row.line:,} puts {join.files[unit] if join.files else join.key(row)} "
                    f'in "{row.cells[k[0]]}", but an earlier line put it in "{first[k[0]]}". '
                    "Keep one row for each."
                )
            repeated += [cited] * bool({*differing} - {*join.columns})
    if lost:
        notes.append(f"no {'file' if join.files else 'document'} was found for {some(lost)}.")
    if repeated:
        notes.append(f"an earlier row was used in the place of {some(repeated)}.")
    return [chosen.get(unit, -1) for unit in range(join.units.max() + 1)]


def _by_file(rows: list[Row], width: int, inputs: Inputs) -> Iterator[_Join]:
    """A cell means the files that share its longest ending: it may come from another machine."""
    index = defaultdict(list)
    for unit, (*folders, name) in enumerate(source.place for source in inputs.sources):
        for spelling in {name, Path(name).stem, stem(name)}:
            key = tuple(map(column_key, [*folders, spelling]))
            for start in range(len(key)):
                index[key[start:]].append(unit)

    @cache
    def meant(cell: str) -> list[int]:
        key = tuple(map(column_key, re.split(r"[/\\]", cell)))
        endings = (key[start:] for start in range(len(key)))
        return next((index[ending] for ending in endings if ending in index), [])

    files = [source.file for source in inputs.sources]
    for k in range(width):
        yield _Join([k], inputs.of_documents, [meant(row.cells[k]) for row in rows], files)


def _by_value(rows: list[Row], names: list[str], known: Metadata) -> Iterator[_Join]:
    """By each column that the table and the documents share, and then by all of those at once."""
    shared = [k for k, name in enumerate(names) if name in known]
    for key in [[k] for k in shared] + [shared] * (len(shared) > 1):
        columns = [known._column(names[k]) for k in key]
        values, units = np.unique([c.codes for c in columns], axis=1, return_inverse=True)
        index = defaultdict(list)
        for unit, codes in enumerate(values.T.tolist()):
            if min(codes) >= 0:
                cells = (column.cells[code] for column, code in zip(columns, codes, strict=True))
                index[tuple(map(_comparable, cells))].append(unit)
        named = [index.get(tuple(_comparable(row.cells[k]) for k in key), []) for row in rows]
        yield _Join(key, units.ravel().astype(np.int32), named)


def _comparable(cell: str) -> object:
    """A spreadsheet writes 007 as 7, pandas 1815 as 1815.0, and each has its way with dates."""
    value = number(cell.strip())
    return (date(cell.strip(), True) or column_key(cell)) if value is None else value
