"""CSV, Excel and JSON files as tables, and a table of texts as a document for each row."""

import csv
import io
import json
import re
import unicodedata
import warnings
from collections import Counter, deque
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from datetime import datetime
from itertools import chain, count, islice, tee
from typing import Any, NamedTuple

from ..._errors import WordfieldError
from .._documents import Document, Segment, on_one_line, prose
from .._limits import COLUMNS, DEPTH, PARSED, UnreadableError
from .._settings import ReadLog
from .._unpacking import as_lines, decode, open_container, whole
from ._chats import account_messages, as_message

TABLES = {".csv": "CSV", ".tsv": "TSV", ".xlsx": "Excel"}
TABLES |= dict.fromkeys((".jsonl", ".ndjson", ".json"), "JSON Lines")
_TEXT_COLUMNS = ("text", "content", "body", "full_text")
_HEAD_LINES = 200  # The header is looked for this far down, below any title.
_ONE_COLUMN = "\x1f"  # A separator that no text holds.
_SPACED = re.compile(r'"[^"]*"(?: "[^"]*")+')  # The header of R's write.table.


class RawRow(NamedTuple):
    line: int
    cells: list[str]


class RawTable(NamedTuple):
    columns: list[str]
    rows: Iterator[RawRow]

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


def open_table(
    data: Iterable[bytes], suffix: str, wanted: Sequence[str], record: ReadLog
) -> RawTable:
    """Its header should name a `wanted` column."""
    record.format = TABLES.get(suffix, "CSV")
    if record.format == "Excel":
        return _table(_sheet_rows(whole(data), wanted, record), wanted)
    text = as_lines(decode(data, record))
    if record.format == "JSON Lines":
        return _json_table(text, wanted)
    head = list(islice(text, _HEAD_LINES))
    separator = separator_of(head, wanted, spaces=bool(head and _SPACED.fullmatch(head[0].strip())))
    if separator in ",; ":
        return _table(_csv_rows(chain(head, text), separator), wanted)
    width = len(_header(_split(head, separator), wanted).cells)
    return _table(_tsv_rows(chain(head, text), separator, width), wanted)


def row_documents(data: Iterable[bytes], suffix: str, record: ReadLog) -> Iterator[Document]:
    settings = record.settings
    wanted = [settings.text_column] if settings.text_column else _TEXT_COLUMNS
    table = open_table(data, suffix, wanted, record)
    text = _text_column(table.columns, wanted)
    names: list[str] = []
    breaks = 0  # Within the cells so far. A spreadsheet does not count them as rows.
    for line, cells in table.rows:
        place, breaks = f"row {line - breaks}", breaks + "".join(cells).count("\n")
        if len(names) < len(cells):  # A JSON object may bring a new column at any time.
            names = table.names()
            names[text] = ""
            record.columns = list(filter(None, names))
        cell = cells[text] if settings.tokenized else _plain(cells[text], record)
        if not any(map(str.isalnum, cell)) and not (settings.tokenized and cell.strip()):
            record.removed["rows without words"] += 1
            continue
        if record.format in ("CSV", "TSV"):
            first = line + "".join(cells[:text]).count("\n")
            segments = [Segment(s.text, s.line, place=place) for s in prose([cell], record, first)]
        else:  # Line ends inside a cell are not lines of the file.
            segments = [Segment(on_one_line(s.text), line) for s in prose([cell], record)]
        yield Document(segments, zip(names, cells, strict=False))
    if empty := record.removed["rows without words"]:
        record.warnings.append(
            f'rows skipped for having no words in "{table.columns[text]}": {empty:,}.'
        )


def _text_column(columns: list[str], wanted: Sequence[str]) -> int:
    """The index of the first of the `wanted` that is a column."""
    for name in wanted:
        alike = [k for k, column in enumerate(columns) if column_key(column) == column_key(name)]
        found = [k for k in alike if columns[k] == name] or alike
        if len(found) > 1:
            raise WordfieldError(f'it has {len(found)} columns "{name}". Rename all but one.')
        if found:
            return found[0]
    listed = ", ".join(column[:40] for column in columns[:30] if column) or "none"
    raise UnreadableError(
        f'it has no column "{wanted[0]}". Its columns: {listed}. Name one with --text-column.'
    )


def _plain(cell: str, record: ReadLog) -> str:
    # Excel's carriage return outlives the workbook, in every table made from it.
    cell = cell.replace("_x000D_", " ")
    if "<" not in cell and ("&" not in cell or ";" not in cell):
        return cell
    from ._html import without_markup  # lxml is slow to import

    return without_markup(cell, record)


def separator_of(lines: Sequence[str], wanted: Sequence[str] = (), *, spaces: bool = False) -> str:
    """The separator under which the header has a `wanted` column, or else most rows are as wide."""
    csv.field_size_limit(max(csv.field_size_limit(), PARSED.most))

    def fit(separator: str) -> tuple[bool, int, int]:
        rows = _split(lines, separator)
        top = _header(rows, wanted)
        named, cells = _has_any(top.cells, wanted), _width(top)
        alike = sum(len(row.cells) == len(top.cells) for row in rows)
        regular = not named and cells > 1 and 2 * alike > len(rows)
        return named, alike * regular, min(cells, 3) if separator == " " else cells  # Or phrases.

    return max(_ONE_COLUMN + "\t;,|" + " " * spaces, key=fit)


def _split(lines: Sequence[str], separator: str) -> list[RawRow]:
    if separator == " ":
        lines = [" ".join(line.split()) for line in lines]
    return [RawRow(0, cells) for cells in csv.reader(lines, delimiter=separator) if cells]


def _csv_rows(lines: Iterable[str], separator: str) -> Iterator[RawRow]:
    reader = csv.reader(lines, delimiter=separator, strict=True)
    line = 1
    try:
        for cells in reader:
            yield RawRow(line, cells)
            line = reader.line_num + 1
    except csv.Error as error:
        raise UnreadableError(
            f"the row on line {line:,} has a stray or unclosed quote ({error}). Put quotes "
            "around that cell, and double those inside it."
        ) from None


def _tsv_rows(lines: Iterator[str], separator: str, width: int) -> Iterator[RawRow]:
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
        yield RawRow(number, cells)
        number += used
        for _ in range(used):
            ahead.popleft()


def _sheet_rows(data: bytes, wanted: Sequence[str], record: ReadLog) -> list[RawRow]:
    """The first sheet of an Excel file whose header has a `wanted` column."""
    import openpyxl
    from openpyxl.utils.escape import unescape  # A control character is written as _x000D_.

    def rows_of(sheet: Any) -> Iterator[RawRow]:
        sheet.reset_dimensions()  # Some programs state a wrong size, which would hide rows.
        for line, values in enumerate(sheet.iter_rows(values_only=True), 1):
            yield RawRow(line, [_as_cell(unescape(v) if isinstance(v, str) else v) for v in values])

    open_container(data).close()
    try:
        with warnings.catch_warnings(action="ignore", category=UserWarning):  # Of lost styles.
            book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
            sheets = {s.title: list(filter(_is_filled, rows_of(s))) for s in book.worksheets}
    except (KeyError, OSError, SyntaxError, TypeError, ValueError) as error:
        raise UnreadableError(f"it is not a whole Excel file ({error}). Save it again.") from None
    sheets = {title: rows for title, rows in sheets.items() if rows} or {"": []}
    title = max(sheets, key=lambda t: _has_any(_header(sheets[t], wanted).cells, wanted))
    if len(sheets) > 1:
        record.warnings.append(f'of its {len(sheets)} sheets, only "{title}" was read.')
    return sheets[title]


def _table(rows: Iterable[RawRow], wanted: Sequence[str]) -> RawTable:
    """Find the header, and give every row below it a cell for each column."""
    rows = filter(_is_filled, rows)
    head = list(islice(rows, _HEAD_LINES))
    if head and _lacks_row_names(head):
        head[0].cells.insert(0, "")
    header = _header(head, wanted)
    width = len(header.cells)

    def padded(row: RawRow) -> RawRow:
        if "".join(row.cells[width:]).strip():
            raise UnreadableError(
                f"line {row.line:,} has more cells than the header has ({width}). Put quotes "
                "around a cell that holds the separator, or name every column."
            )
        return RawRow(row.line, row.cells[:width] + [""] * (width - len(row.cells)))

    body = (r for r in chain(head, rows) if r.line > header.line and r.cells != header.cells)
    return RawTable([cell.strip() for cell in header.cells], map(padded, body))


def _header(rows: Sequence[RawRow], wanted: Sequence[str]) -> RawRow:
    """The row that names a wanted column, or else the widest.

    If that has numbers, it is a row that fills a column with no name, and the header is above it.
    """
    if named := next((row for row in rows[:_HEAD_LINES] if _has_any(row.cells, wanted)), None):
        return named
    widest = max(rows[:10], key=_width, default=RawRow(0, []))
    above = rows[: rows.index(widest)] if _has_numbers(widest.cells) else []
    names = [r for r in above if 2 * _width(r) > _width(widest) and not _has_numbers(r.cells)]
    return max(names, key=_width, default=widest)


def _has_any(cells: Iterable[str], wanted: Sequence[str]) -> bool:
    return not set(map(column_key, wanted)).isdisjoint(map(column_key, cells))


def _is_filled(row: RawRow) -> bool:
    return any(map(str.strip, row.cells))


def _width(row: RawRow) -> int:
    """pandas and R leave the name of the first column empty."""
    filled = [bool(cell.strip()) for cell in row.cells]
    return sum(filled) + (len(filled) > 1 and not filled[0])


def _has_numbers(cells: Iterable[str]) -> bool:
    return any(cell.strip()[:1].isdigit() for cell in cells)


def _lacks_row_names(rows: Sequence[RawRow]) -> bool:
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


def _json_table(lines: Iterator[str], wanted: Sequence[str]) -> RawTable:
    """The table's columns grow as later objects bring new ones."""
    columns: list[str] = []

    def rows() -> Iterator[RawRow]:
        known: set[str] = set()
        for line, entry in _entries(lines, wanted):
            if not isinstance(entry, dict):
                raise UnreadableError(f'entry {line:,} is not an object like {{"text": "..."}}.')
            cells = dict(_cells(as_message(entry), "", 1))
            columns.extend(key for key in cells if key not in known)
            known.update(cells)
            COLUMNS.check(len(columns))
            yield RawRow(line, [cells.get(key, "") for key in columns])

    rest = rows()
    head = list(islice(rest, _HEAD_LINES))
    padded = [RawRow(line, cells + [""] * (len(columns) - len(cells))) for line, cells in head]
    return RawTable(columns, chain(padded, rest))


def _entries(lines: Iterator[str], wanted: Sequence[str]) -> Iterable[tuple[int, Any]]:
    """Each with its line, or in a file that is one value, with its place."""
    lines, ahead = tee(lines)
    if not (head := list(islice(filter(str.strip, ahead), 2))):
        return []
    if len(head) > 1:
        with suppress(UnreadableError):
            _parsed(head[0], 1)  # In JSON Lines the first is a whole value.
            return ((k, _parsed(line, k)) for k, line in enumerate(lines, 1) if line.strip())
    is_array = head[0].lstrip().startswith("[")  # Which may be of any size.
    text = "".join(lines if is_array else PARSED.checked(lines))
    return enumerate(_records(_parsed(text, 1), wanted), 1)


def _parsed(text: str, line: int) -> Any:
    try:
        return json.loads(text.rstrip("\n"))
    except RecursionError:
        DEPTH.check(DEPTH.most + 1)
    except ValueError as error:
        line += getattr(error, "lineno", 1) - 1
        raise UnreadableError(
            f"line {line:,} is not JSON ({getattr(error, 'msg', error)}). Give one object on each "
            "line, or one array of objects."
        ) from None


def _records(value: Any, wanted: Sequence[str]) -> list[Any]:
    """The rows of an array, a chat, or a table in any layout that pandas writes."""
    if not isinstance(value, dict):
        return value if isinstance(value, list) else [value]
    if messages := account_messages(value):
        return messages
    parts = list(value.values())
    if isinstance(value.get("columns"), list) and _all(list, value.get("data")):
        return [dict(zip(map(str, value["columns"]), row, strict=False)) for row in value["data"]]
    if _all(dict, parts):
        inner = list(dict.fromkeys(key for part in parts for key in part))
        signs = [(_has_any(k, wanted), not "".join(k).isdigit(), -len(k)) for k in (value, inner)]
        if signs[0] >= signs[1]:  # Its keys are the columns.
            COLUMNS.check(len(value))
            value = {row: {name: cells.get(row) for name, cells in value.items()} for row in inner}
        named = not "".join(value).isdigit()
        return [({"index": key} if named else {}) | row for key, row in value.items()]
    lists = [part for part in parts if _all(dict, part)]
    if lists and not _has_any(value, wanted):
        return max(lists, key=lambda rows: (any(_has_any(row, wanted) for row in rows), len(rows)))
    if _all(list, parts) and len(set(map(len, parts))) == 1:
        return [dict(zip(value, row, strict=True)) for row in zip(*parts, strict=True)]
    return [value]


def _all(kind: type, items: Any) -> bool:
    return isinstance(items, list) and bool(items) and all(isinstance(i, kind) for i in items)


def _cells(entry: dict[str, Any], prefix: str, depth: int) -> Iterator[tuple[str, str]]:
    """An object within gives columns such as user.name. A list is a text's words or sentences."""
    DEPTH.check(depth)
    for key, value in entry.items():
        if isinstance(value, dict):
            yield from _cells(value, f"{prefix}{key}.", depth + 1)
        else:
            text = " ".join(map(_as_cell, value)) if isinstance(value, list) else _as_cell(value)
            yield _as_cell(prefix + key), text


def _as_cell(value: object) -> str:
    """A value of JSON or of a workbook. Half an emoji cannot be stored."""
    if isinstance(value, datetime):
        return str(value).removesuffix(" 00:00:00")
    if value is None or value != value:
        return ""
    text = str(value).replace("\r\n", "\n").replace("\r", "\n")
    return text if text.isascii() else text.encode(errors="replace").decode()
