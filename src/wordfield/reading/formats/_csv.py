"""CSV and TSV, with any separator."""

import csv
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice

from .._limits import LARGEST_PARSED, UnreadableError
from .._table import HEAD_LINES, Row, Table, header_of, rank, table_of

_ONE_COLUMN = "\x1f"  # A separator that no text holds.


def delimited(lines: Iterator[str], wanted: Sequence[str]) -> Table:
    """CSV or TSV. The separator is the one under which the header has a `wanted` column."""
    csv.field_size_limit(max(csv.field_size_limit(), LARGEST_PARSED))
    head = list(islice(lines, HEAD_LINES))

    def fit(separator: str) -> tuple[bool, int]:
        rows = [Row(0, cells) for cells in csv.reader(head, delimiter=separator)]
        return rank(header_of(rows, wanted), wanted)

    separator = max([_ONE_COLUMN, ",", ";", "\t", "|"], key=fit)
    quoted = separator in ",;" or _quotes_are_regular(head, separator)
    return table_of(_csv_rows(chain(head, lines), separator, quoted), wanted)


def _quotes_are_regular(lines: list[str], separator: str) -> bool:
    """Excel quotes the cells of a TSV file; most programs do not, and a quote is then text."""
    try:
        list(csv.reader(lines, delimiter=separator, strict=True))
    except csv.Error as error:
        return len(lines) == HEAD_LINES and "end of data" in str(error)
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
