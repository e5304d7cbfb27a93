"""Tables as CSV that a spreadsheet opens rightly."""

import csv
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain

from ._files import PathLike, replacing

Row = Mapping[str, object]

_FORMULA_STARTS = ("=", "+", "-", "@", "＝", "＋", "－", "＠")


def write_csv(path: PathLike, rows: Iterable[Row], columns: Sequence[str] | None = None) -> None:
    """Write rows under `columns` (by default the first row's keys).

    The byte order mark tells Excel that the file is UTF-8.
    """
    rest = iter(rows)
    first = next(rest, None)
    header = list(columns or first or ())
    with replacing(path) as partial, partial.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(map(_cell, header))
        for row in rest if first is None else chain([first], rest):
            writer.writerow(_cell(row.get(name)) for name in header)


def _cell(value: object) -> object:
    """Numbers stay numbers. Text that would run as a formula gets an apostrophe in front."""
    if isinstance(value, list | tuple):
        value = ", ".join(map(str, value))
    if isinstance(value, str) and value.lstrip().startswith(_FORMULA_STARTS):
        return "'" + value
    return value
