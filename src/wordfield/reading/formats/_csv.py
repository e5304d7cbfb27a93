"""CSV and TSV, with any separator."""

import csv
import re
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain, count, islice

from .._limits import LARGEST_PARSED, UnreadableError
from .._table import HEAD_LINES, RawTable, Row, header_of, rank, table_of

_ONE_COLUMN = "\x1f"  # A separator that no text holds.
_SPACED = re.compile(r'"[^"]*"(?: "[^"]*")+')  # The header of R's write.table.


def delimited(lines: Iterator[str], wanted: Sequence[str]) -> RawTable:
    """CSV or TSV, whose header should have a `wanted` column."""
    head = list(islice(lines, HEAD_LINES))
    separator = separator_of(head, wanted, spaces=bool(head and _SPACED.fullmatch(head[0].strip())))
    if separator in ",; ":
        return table_of(_csv_rows(chain(head, lines), separator), wanted)
    width = len(header_of(_split(head, separator), wanted).cells)
    return table_of(_tsv_rows(chain(head, lines), separator, width), wanted)


def separator_of(lines: Sequence[str], wanted: Sequence[str] = (), *, spaces: bool = False) -> str:
    """The separator under which the header has a `wanted` column, or else most rows are as wide."""
    csv.field_size_limit(max(csv.field_size_limit(), LARGEST_PARSED))

    def fit(separator: str) -> tuple[bool, int, int]:
        rows = _split(lines, separator)
        top = header_of(rows, wanted)
        named, cells = rank(top, wanted)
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
