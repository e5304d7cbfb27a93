"""A table of texts: each row is a document."""

from collections.abc import Iterable, Iterator, Sequence

from .._cleaning import on_one_line, prose
from .._documents import Document, ReadLog, Segment
from .._unpacking import decode, lines, whole
from ._json import json_table
from ._tables import RawTable, delimited, workbook

TABLES = {".csv": "CSV", ".tsv": "TSV", ".xlsx": "Excel"}
TABLES |= dict.fromkeys((".jsonl", ".ndjson", ".json"), "JSON Lines")
_TEXT_COLUMNS = ("text", "content", "body", "full_text")


def open_table(
    data: Iterable[bytes],
    suffix: str,
    wanted: Sequence[str],
    record: ReadLog,
    excluded: Sequence[str] = (),
) -> RawTable:
    """Its header should name a `wanted` column, and its encoding is none of the `excluded`."""
    record.format = TABLES.get(suffix, "CSV")
    if record.format == "Excel":
        return workbook(whole(data), wanted, record.warnings)
    text = lines(decode(data, record, excluded))
    return json_table(text, wanted) if record.format == "JSON Lines" else delimited(text, wanted)


def row_documents(data: Iterable[bytes], suffix: str, record: ReadLog) -> Iterator[Document]:
    settings = record.settings
    wanted = [settings.text_column] if settings.text_column else _TEXT_COLUMNS
    table = open_table(data, suffix, wanted, record)
    text = table.column(wanted, "--text-column")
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


def _plain(cell: str, record: ReadLog) -> str:
    # Excel's carriage return outlives the workbook, in every table made from it.
    cell = cell.replace("_x000D_", " ")
    if "<" not in cell and ("&" not in cell or ";" not in cell):
        return cell
    from ._html import without_markup  # lxml is slow to import

    return without_markup(cell, record)
