"""Tables as CSV that a spreadsheet opens rightly."""

import csv
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from pathlib import Path
from types import SimpleNamespace

from ._errors import WordfieldError
from ._files import PathLike, check_writable, replacing

Row = Mapping[str, object]

_FORMULA_STARTS = ("=", "+", "-", "@", "＝", "＋", "－", "＠")
_WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods", ".numbers")


def check_csv_path(path: PathLike) -> None:
    """Refuse a destination that cannot be written, or whose name promises a workbook."""
    if (suffix := Path(path).suffix).lower() in _WORKBOOKS:
        raise WordfieldError(
            f"Tables are written as CSV, not as {suffix}. Name the file "
            f"{Path(path).with_suffix('.csv')}, which a spreadsheet opens."
        )
    check_writable(path)


def write_csv(path: PathLike, rows: Iterable[Row], columns: Sequence[str] | None = None) -> None:
    """Write rows under `columns` (by default the first row's keys).

    The byte order mark tells Excel that the file is UTF-8.
    """
    check_csv_path(path)
    rest = iter(rows)
    first = next(rest, None)
    header = list(columns or first or ())
    with replacing(path) as partial, partial.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(map(_cell, header))
        for row in rest if first is None else chain([first], rest):
            writer.writerow(_cell(row.get(name)) for name in header)


def csv_cells(texts: Iterable[str]) -> list[str]:
    """Each text as `write_csv` spells it, for a writer that joins many rows of the same cells."""
    cells: list[str] = []
    # A second column keeps an empty text from being quoted, and is cut off again.
    csv.writer(SimpleNamespace(write=cells.append)).writerows((_cell(text), "") for text in texts)
    return [cell.removesuffix(",\r\n") for cell in cells]


def _cell(value: object) -> object:
    """Numbers stay numbers. Text that would run as a formula gets an apostrophe in front."""
    if isinstance(value, list | tuple):
        value = ", ".join(map(str, value))
    if isinstance(value, str) and value.lstrip().startswith(_FORMULA_STARTS):
        return "'" + value
    return value
