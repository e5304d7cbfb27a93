"""Tables as people save them: CSV with any separator, Excel workbooks and JSON Lines."""

import csv
import io
import json
import unicodedata
import warnings
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from itertools import chain, islice
from typing import Any, NamedTuple

from .._errors import WordfieldError
from ._limits import LARGEST_PARSED, UnreadableError
from ._unpacking import open_container

_HEAD_LINES = 200  # The header is looked for this far down, below any title.
_ONE_COLUMN = "\x1f"  # A separator that no text holds.


class Row(NamedTuple):
    line: int
    cells: list[str]


class Table(NamedTuple):
    columns: list[str]
    rows: Iterator[Row]

    def column(self, names: Sequence[str], flag: str) -> int:
        """The index of the first of `names` that is a column."""
        for name in names:
            exact = [k for k, column in enumerate(self.columns) if column == name]
            found = exact or [k for k, c in enumerate(self.columns) if _key(c) == _key(name)]
            if len(found) > 1:
                raise WordfieldError(f'it has {len(found)} columns "{name}". Rename all but one.')
            if found:
                return found[0]
        columns = ", ".join(column[:40] for column in self.columns[:30] if column) or "none"
        raise UnreadableError(
            f'it has no column "{names[0]}". Its columns: {columns}. Name one with {flag}.'
        )


def _key(name: str) -> str:
    return " ".join(unicodedata.normalize("NFC", name).casefold().split())


def _filled(row: Row) -> int:
    return sum(bool(cell.strip()) for cell in row.cells)


def _rank(row: Row, wanted: Sequence[str]) -> tuple[bool, int]:
    """How like a header a row is: it names a wanted column, and it has many cells."""
    return not {*map(_key, wanted)}.isdisjoint(map(_key, row.cells)), _filled(row)


def _header(rows: Sequence[Row], wanted: Sequence[str]) -> Row:
    named = (row for row in rows if _rank(row, wanted)[0])
    return next(named, None) or max(rows[:10], key=_filled, default=Row(0, []))


def _table(rows: Iterator[Row], wanted: Sequence[str]) -> Table:
    """Find the header, and give every row below it a cell for each column."""
    head = list(islice(filter(_filled, rows), _HEAD_LINES))
    header = _header(head, wanted)
    width = len(header.cells)

    def body() -> Iterator[Row]:
        for row in chain(head, filter(_filled, rows)):
            if row.line > header.line and row.cells != header.cells:
                if "".join(row.cells[width:]).strip():
                    raise UnreadableError(
                        f"line {row.line:,} has more cells than the header has ({width}). Put "
                        "quotes around a cell that holds the separator, or name every column."
                    )
                yield Row(row.line, row.cells[:width] + [""] * (width - len(row.cells)))

    return Table([cell.strip() for cell in header.cells], body())


def delimited(lines: Iterator[str], wanted: Sequence[str]) -> Table:
    """CSV or TSV. The separator is the one under which the header has a `wanted` column."""
    csv.field_size_limit(max(csv.field_size_limit(), LARGEST_PARSED))
    head = list(islice(lines, _HEAD_LINES))

    def rank(separator: str) -> tuple[bool, int]:
        rows = [Row(0, cells) for cells in csv.reader(head, delimiter=separator)]
        return _rank(_header(rows, wanted), wanted)

    separator = max([_ONE_COLUMN, ",", ";", "\t", "|"], key=rank)
    quoted = separator in ",;" or _quotes_are_regular(head, separator)
    return _table(_csv_rows(chain(head, lines), separator, quoted), wanted)


def _quotes_are_regular(lines: list[str], separator: str) -> bool:
    """Excel quotes the cells of a TSV file; most programs do not, and a quote is then text."""
    try:
        list(csv.reader(lines, delimiter=separator, strict=True))
    except csv.Error as error:
        return len(lines) == _HEAD_LINES and "end of data" in str(error)
    return True


def _csv_rows(lines: Iterable[str], separator: str, quoted: bool) -> Iterator[Row]:
    reader = csv.reader(lines, delimiter=separator, quotechar='"' if quoted else None, strict=True)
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


def workbook(data: bytes, wanted: Sequence[str], notes: list[str]) -> Table:
    """The first sheet of an Excel file whose header has a `wanted` column."""
    import openpyxl

    open_container(data).close()
    try:
        with warnings.catch_warnings(action="ignore", category=UserWarning):  # Of lost styles.
            book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
            sheets = {sheet.title: _sheet_rows(sheet) for sheet in book.worksheets}
    except (KeyError, OSError, SyntaxError, TypeError, ValueError) as error:
        raise UnreadableError(f"it is not a whole Excel file ({error}). Save it again.") from None
    sheets = {title: rows for title, rows in sheets.items() if rows} or {"": []}
    title = max(sheets, key=lambda t: _rank(_header(sheets[t][:_HEAD_LINES], wanted), wanted)[0])
    if len(sheets) > 1:
        notes.append(f'of its {len(sheets)} sheets, only "{title}" was read.')
    return _table(iter(sheets[title]), wanted)


def _sheet_rows(sheet: Any) -> list[Row]:
    sheet.reset_dimensions()  # Some programs state a wrong size, which would hide rows.
    rows = enumerate(sheet.iter_rows(values_only=True), 1)
    return list(filter(_filled, (Row(line, list(map(_cell, values))) for line, values in rows)))


def _cell(value: object) -> str:
    if isinstance(value, datetime):
        return str(value).removesuffix(" 00:00:00")
    return "" if value is None else str(value)


def json_lines(lines: Iterable[str]) -> Table:
    """One object a line, or one array of objects. The first objects give the columns."""
    objects = _objects(lines)
    head = list(islice(objects, _HEAD_LINES))
    columns = list(dict.fromkeys(key for _, entry in head for key in entry))
    rows = (
        Row(line, [_json_cell(e.get(key)) for key in columns]) for line, e in chain(head, objects)
    )
    return Table(columns, rows)


def _objects(lines: Iterable[str]) -> Iterator[tuple[int, dict[str, Any]]]:
    rest = iter(lines)
    for number, line in enumerate(rest, 1):
        if not line.strip():
            continue
        array = number == 1 and line.lstrip().startswith("[")
        try:
            value = json.loads("".join([line, *rest]) if array else line)
        except (ValueError, RecursionError) as error:
            raise UnreadableError(
                f"line {number:,} is not JSON ({error}). JSON Lines has one object on each line."
            ) from None
        for place, entry in enumerate(value if array else [value], number):
            if not isinstance(entry, dict):
                raise UnreadableError(f'entry {place:,} is not an object like {{"text": "..."}}.')
            yield place, entry


def _json_cell(value: object) -> str:
    """A list of strings is a text's words or sentences. Half an emoji cannot be stored."""
    text = " ".join(map(_cell, value)) if isinstance(value, list) else _cell(value)
    return text.encode(errors="replace").decode()
