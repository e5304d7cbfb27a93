"""What the readers of tables share: finding the header, and a column by its name."""

import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from itertools import chain, islice
from typing import NamedTuple

from .._errors import WordfieldError
from ._limits import UnreadableError

HEAD_LINES = 200  # The header is looked for this far down, below any title.


class Row(NamedTuple):
    line: int
    cells: list[str]


class RawTable(NamedTuple):
    columns: list[str]
    rows: Iterator[Row]

    def column(self, names: Sequence[str], flag: str) -> int:
        """The index of the first of `names` that is a column."""
        for name in names:
            exact = [k for k, column in enumerate(self.columns) if column == name]
            found = exact or [
                k for k, c in enumerate(self.columns) if column_key(c) == column_key(name)
            ]
            if len(found) > 1:
                raise WordfieldError(f'it has {len(found)} columns "{name}". Rename all but one.')
            if found:
                return found[0]
        columns = ", ".join(column[:40] for column in self.columns[:30] if column) or "none"
        raise UnreadableError(
            f'it has no column "{names[0]}". Its columns: {columns}. Name one with {flag}.'
        )

    def names(self) -> list[str]:
        """The columns' names, made different from each other. An unnamed column has none."""
        seen: Counter[str] = Counter()
        names = []
        for name in (" ".join(column.split()) for column in self.columns):
            seen[key := column_key(name)] += 1
            names.append(f"{name} ({seen[key]})" if name and seen[key] > 1 else name)
        return names


def column_key(name: str) -> str:
    """The form in which names, and values, are the same whatever their case and spacing."""
    return " ".join(unicodedata.normalize("NFC", name).casefold().split())


def filled(row: Row) -> int:
    return sum(bool(cell.strip()) for cell in row.cells)


def _width(row: Row) -> int:
    """pandas and R leave the name of the first column empty."""
    return filled(row) + (len(row.cells) > 1 and not row.cells[0].strip())


def rank(row: Row, wanted: Sequence[str]) -> tuple[bool, int]:
    """How like a header a row is: it names a wanted column, and it has many cells."""
    return not {*map(column_key, wanted)}.isdisjoint(map(column_key, row.cells)), _width(row)


def header_of(rows: Sequence[Row], wanted: Sequence[str]) -> Row:
    """The row that names a wanted column, or else the widest.

    If that has numbers, it is a row that fills a column with no name, and the header is above it.
    """
    if named := next((row for row in rows if rank(row, wanted)[0]), None):
        return named
    widest = max(rows[:10], key=_width, default=Row(0, []))
    above = rows[: rows.index(widest)] if _has_numbers(widest.cells) else []
    names = [row for row in above if 2 * _width(row) > _width(widest)]
    names = [row for row in names if not _has_numbers(row.cells)]
    return max(names, key=_width, default=widest)


def _has_numbers(cells: Iterable[str]) -> bool:
    return any(cell.strip()[:1].isdigit() for cell in cells)


def table_of(rows: Iterator[Row], wanted: Sequence[str]) -> RawTable:
    """Find the header, and give every row below it a cell for each column."""
    head = list(islice(filter(filled, rows), HEAD_LINES))
    if head and _lacks_row_names(head):
        head[0].cells.insert(0, "")
    header = header_of(head, wanted)
    width = len(header.cells)

    def body() -> Iterator[Row]:
        for row in chain(head, filter(filled, rows)):
            if row.line > header.line and row.cells != header.cells:
                if "".join(row.cells[width:]).strip():
                    raise UnreadableError(
                        f"line {row.line:,} has more cells than the header has ({width}). Put "
                        "quotes around a cell that holds the separator, or name every column."
                    )
                yield Row(row.line, row.cells[:width] + [""] * (width - len(row.cells)))

    return RawTable([cell.strip() for cell in header.cells], body())


def _lacks_row_names(rows: Sequence[Row]) -> bool:
    """R's write.table puts no cell at all over the names of the rows."""
    header, *body = (row.cells for row in rows)
    return (
        {len(cells) for cells in body} == {len(header) + 1}
        and len({cells[0] for cells in body}) == len(body) > 1
        and any(cells[-1] for cells in body)
        and not _has_numbers(header)
        and (len(header) > 1 or _has_numbers(body[0]))  # Or else it is a title.
        and not any(cell[:1] == " " for row in rows for cell in row.cells)  # A comma in a text.
    )


def cell_text(value: object) -> str:
    """A value of JSON or of a workbook. Half an emoji cannot be stored."""
    if isinstance(value, datetime):
        return str(value).removesuffix(" 00:00:00")
    if value is None or value != value:
        return ""
    text = str(value).replace("\r\n", "\n").replace("\r", "\n")
    return text if text.isascii() else text.encode(errors="replace").decode()
