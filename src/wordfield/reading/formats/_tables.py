"""CSV, TSV and Excel files as tables: finding the separator, the sheet and the header."""

import csv
import io
import re
import unicodedata
import warnings
from collections import Counter, deque
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from datetime import datetime
from itertools import chain, count, islice
from typing import Any, NamedTuple

from ..._errors import WordfieldError
from .._limits import PARSED, UnreadableError
from .._unpacking import open_container

HEAD_LINES = 200  # The header is looked for this far down, below any title.
_ONE_COLUMN = "\x1f"  # A separator that no text holds.
_SPACED = re.compile(r'"[^"]*"(?: "[^"]*")+')  # The header of R's write.table.


class Row(NamedTuple):
    line: int
    cells: list[str]


class RawTable(NamedTuple):
    columns: list[str]
    rows: Iterator[Row]

    def column(self, names: Sequence[str], flag: str) -> int:
        """The index of the first of `names` that is a column."""
        keys = list(map(column_key, self.columns))
        for name in names:
            exact = [k for k, column in enumerate(self.columns) if column == name]
            found = exact or [k for k, key in enumerate(keys) if key == column_key(name)]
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


def cell_text(value: object) -> str:
    """A value of JSON or of a workbook. Half an emoji cannot be stored."""
    if isinstance(value, datetime):
        return str(value).removesuffix(" 00:00:00")
    if value is None or value != value:
        return ""
    text = str(value).replace("\r\n", "\n").replace("\r", "\n")
    return text if text.isascii() else text.encode(errors="replace").decode()


def delimited(lines: Iterator[str], wanted: Sequence[str]) -> RawTable:
    """CSV or TSV, whose header should have a `wanted` column."""
    head = list(islice(lines, HEAD_LINES))
    separator = separator_of(head, wanted, spaces=bool(head and _SPACED.fullmatch(head[0].strip())))
    if separator in ",; ":
        return _table(_csv_rows(chain(head, lines), separator), wanted)
    width = len(_header(_split(head, separator), wanted).cells)
    return _table(_tsv_rows(chain(head, lines), separator, width), wanted)


def separator_of(lines: Sequence[str], wanted: Sequence[str] = (), *, spaces: bool = False) -> str:
    """The separator under which the header has a `wanted` column, or else most rows are as wide."""
    csv.field_size_limit(max(csv.field_size_limit(), PARSED.most))

    def fit(separator: str) -> tuple[bool, int, int]:
        rows = _split(lines, separator)
        top = _header(rows, wanted)
        named, cells = names_any(top.cells, wanted), _width(top)
        alike = sum(len(row.cells) == len(top.cells) for row in rows)
        regular = not named and cells > 1 and 2 * alike > len(rows)
        return named, alike * regular, min(cells, 3) if separator == " " else cells  # Or phrases.

    return max(_ONE_COLUMN + "\t;,|" + " " * spaces, key=fit)


def _split(lines: Sequence[str], separator: str) -> list[Row]:
    if separator == " ":
        lines = [" ".join(line.split()) for line in lines]
    return [Row(0, cells) for cells in csv.reader(lines, delimiter=separator) if cells]


def _csv_rows(lines: Iterable[str], separator: str) -> Iterator[Row]:
    reader = csv.reader(lines, delimiter=separator, strict=True)
    line = 1
    try:
        for cells in reader:
            yield Row(line, cells)
            line = reader.line_num + 1
    except csv.Error as error:
        raise UnreadableError(
            f"the row on line {line:,} has a stray or unclosed quote ({error}). Put quotes "
            "around that cell, and double those inside it."
        ) from None


def _tsv_rows(lines: Iterator[str], separator: str, width: int) -> Iterator[Row]:
    """Excel quotes the cells of a TSV file; most programs do not, and a quote is then text.

    So quotes count only where they are regular, and never join two lines that are whole rows.
    """
    ahead: deque[str] = deque()

    def upcoming() -> Iterator[str]:
        for k in count():
            if k == len(ahead):
                ahead.extend(islice(lines, 1))
            if k == len(ahead):
                return
            yield ahead[k]

    number = 1
    while (line := next(upcoming(), None)) is not None:
        cells, used = line.removesuffix("\n").split(separator), 1
        if '"' in line:
            first_two = islice(filter(str.strip, upcoming()), 2)
            whole = width > 1 and all(row.count(separator) + 1 == width for row in first_two)
            reader = csv.reader([line] if whole else upcoming(), delimiter=separator, strict=True)
            with suppress(csv.Error):
                quoted = next(reader)
                if len(quoted) == width or not whole:
                    cells, used = quoted, reader.line_num
        yield Row(number, cells)
        number += used
        for _ in range(used):
            ahead.popleft()


def workbook(data: bytes, wanted: Sequence[str], notes: list[str]) -> RawTable:
    """The first sheet of an Excel file whose header has a `wanted` column."""
    import openpyxl
    from openpyxl.utils.escape import unescape  # A control character is written as _x000D_.

    def rows_of(sheet: Any) -> Iterator[Row]:
        sheet.reset_dimensions()  # Some programs state a wrong size, which would hide rows.
        for line, values in enumerate(sheet.iter_rows(values_only=True), 1):
            yield Row(line, [cell_text(unescape(v) if isinstance(v, str) else v) for v in values])

    open_container(data).close()
    try:
        with warnings.catch_warnings(action="ignore", category=UserWarning):  # Of lost styles.
            book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
            sheets = {s.title: list(filter(_is_filled, rows_of(s))) for s in book.worksheets}
    except (KeyError, OSError, SyntaxError, TypeError, ValueError) as error:
        raise UnreadableError(f"it is not a whole Excel file ({error}). Save it again.") from None
    sheets = {title: rows for title, rows in sheets.items() if rows} or {"": []}
    title = max(sheets, key=lambda t: names_any(_header(sheets[t], wanted).cells, wanted))
    if len(sheets) > 1:
        notes.append(f'of its {len(sheets)} sheets, only "{title}" was read.')
    return _table(iter(sheets[title]), wanted)


def _table(rows: Iterator[Row], wanted: Sequence[str]) -> RawTable:
    """Find the header, and give every row below it a cell for each column."""
    rows = filter(_is_filled, rows)
    head = list(islice(rows, HEAD_LINES))
    if head and _lacks_row_names(head):
        head[0].cells.insert(0, "")
    header = _header(head, wanted)
    width = len(header.cells)

    def padded(row: Row) -> Row:
        if "".join(row.cells[width:]).strip():
            raise UnreadableError(
                f"line {row.line:,} has more cells than the header has ({width}). Put quotes "
                "around a cell that holds the separator, or name every column."
            )
        return Row(row.line, row.cells[:width] + [""] * (width - len(row.cells)))

    body = (r for r in chain(head, rows) if r.line > header.line and r.cells != header.cells)
    return RawTable([cell.strip() for cell in header.cells], map(padded, body))


def _header(rows: Sequence[Row], wanted: Sequence[str]) -> Row:
    """The row that names a wanted column, or else the widest.

    If that has numbers, it is a row that fills a column with no name, and the header is above it.
    """
    if named := next((row for row in rows[:HEAD_LINES] if names_any(row.cells, wanted)), None):
        return named
    widest = max(rows[:10], key=_width, default=Row(0, []))
    above = rows[: rows.index(widest)] if _has_numbers(widest.cells) else []
    names = [r for r in above if 2 * _width(r) > _width(widest) and not _has_numbers(r.cells)]
    return max(names, key=_width, default=widest)


def names_any(cells: Iterable[str], wanted: Sequence[str]) -> bool:
    return not set(map(column_key, wanted)).isdisjoint(map(column_key, cells))


def _is_filled(row: Row) -> bool:
    return any(map(str.strip, row.cells))


def _width(row: Row) -> int:
    """pandas and R leave the name of the first column empty."""
    filled = [bool(cell.strip()) for cell in row.cells]
    return sum(filled) + (len(filled) > 1 and not filled[0])


def _has_numbers(cells: Iterable[str]) -> bool:
    return any(cell.strip()[:1].isdigit() for cell in cells)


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
