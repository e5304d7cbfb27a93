"""Excel workbooks."""

import io
import warnings
from collections.abc import Sequence
from typing import Any

from .._limits import UnreadableError
from .._table import HEAD_LINES, RawTable, Row, cell_text, filled, header_of, rank, table_of
from .._unpacking import open_container


def workbook(data: bytes, wanted: Sequence[str], notes: list[str]) -> RawTable:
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
    title = max(sheets, key=lambda t: rank(header_of(sheets[t][:HEAD_LINES], wanted), wanted)[0])
    if len(sheets) > 1:
        notes.append(f'of its {len(sheets)} sheets, only "{title}" was read.')
    return table_of(iter(sheets[title]), wanted)


def _sheet_rows(sheet: Any) -> list[Row]:
    sheet.reset_dimensions()  # Some programs state a wrong size, which would hide rows.
    rows = enumerate(sheet.iter_rows(values_only=True), 1)
    return list(filter(filled, (Row(line, list(map(_text, values))) for line, values in rows)))


def _text(value: object) -> str:
    """Excel writes a control character as _x000D_ and the like."""
    from openpyxl.utils.escape import unescape

    return cell_text(unescape(value) if isinstance(value, str) else value)
