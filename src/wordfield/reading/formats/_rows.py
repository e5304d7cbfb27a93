"""A table of texts: each row is a document."""

from collections.abc import Iterable, Iterator, Sequence

from .._cleaning import on_one_line, prose
from .._decoding import decode, lines
from .._documents import Document, ReadLog, Segment
from .._settings import ReadSettings
from .._table import RawTable
from .._unpacking import whole
from ._cells import without_markup
from ._csv import delimited
from ._excel import workbook
from ._json import json_table

TABLES = {
    ".csv": "CSV",
    ".tsv": "TSV",
    ".xlsx": "Excel",
    **dict.fromkeys((".jsonl", ".ndjson", ".json"), "JSON Lines"),
}
_TEXT_COLUMNS = ("text", "content", "body", "full_text")


def open_table(
    data: Iterable[bytes], suffix: str, wanted: Sequence[str], encoding: str | None, record: ReadLog
) -> RawTable:
    """Read a table whose header should name one of the `wanted` columns."""
    record.format = TABLES.get(suffix, "CSV")
    if record.format == "Excel":
        return workbook(whole(data), wanted, record.warnings)
    text = lines(decode(data, encoding, record))
    return json_table(text, wanted) if record.format == "JSON Lines" else delimited(text, wanted)


def row_documents(
    data: Iterable[bytes], suffix: str, settings: ReadSettings, record: ReadLog
) -> Iterator[Document]:
    wanted = [settings.text_column] if settings.text_column else _TEXT_COLUMNS
    table = open_table(data, suffix, wanted, settings.encoding, record)
    text = table.column(wanted, "--text-column")
    names: list[str] = []
    breaks = 0  # Within the cells so far. A spreadsheet does not count them as rows.
    for line, cells in table.rows:
        row, breaks = line - breaks, breaks + "".join(cells).count("\n")
        if len(names) < len(cells):  # A JSON object may bring a new column at any time.
            names = table.names()
            names[text] = ""
            record.columns = list(filter(None, names))
        cell = cells[text]
        if not settings.tokenized:
            # Excel's carriage return outlives the workbook, in every table made from it.
            cell = without_markup(cell.replace("_x000D_", " "), record)
        if not any(map(str.isalnum, cell)) and not (settings.tokenized and cell.strip()):
            record.removed["rows without words"] += 1
            continue
        segments = prose([cell], record, exact=settings.tokenized)
        if record.format in ("CSV", "TSV"):
            line += sum(before.count("\n") for before in cells[:text])
            segments = _from_line(segments, line, f"row {row}")
        else:
            segments = _on_line(segments, line)
        yield Document(segments, zip(names, cells, strict=False))
    if empty := record.removed["rows without words"]:
        record.warnings.append(
            f'rows skipped for having no words in "{table.columns[text]}": {empty:,}.'
        )


def _from_line(segments: Iterable[Segment], line: int, place: str) -> Iterator[Segment]:
    return (Segment(segment.text, line + segment.line - 1, place=place) for segment in segments)


def _on_line(segments: Iterable[Segment], line: int) -> Iterator[Segment]:
    """Line ends inside a cell are not lines of the file."""
    return (Segment(on_one_line(s.text), line) for s in segments)
