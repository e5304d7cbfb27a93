"""CSV and TSV, with any separator."""

import csv
import re
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain, count, islice

from .._limits import LARGEST_PARSED, UnreadableError
from .._table import HEAD_LINES, Row, Table, header_of, rank, table_of

_ONE_COLUMN = "\x1f"  # A separator that no text holds.
_SPACED = re.compile(r'"[^"]*"(?: "[^"]*")+')  # The header of R's write.table.


def delimited(lines: Iterator[str], wanted: Sequence[str]) -> Table:
    """CSV or TSV. The separator is the one under which the header has a `wanted` column.

    Failing that, it is the one under which most rows are as wide as the header.
    """
    csv.field_size_limit(max(csv.field_size_limit(), LARGEST_PARSED))
    head = list(islice(lines, HEAD_LINES))

    def fit(separator: str) -> tuple[bool, int, int]:
        top = header(separator)
        named, cells = rank(top, wanted)
        widths = [len(row) for row in csv.reader(head, delimiter=separator) if row]
        alike = widths.count(len(top.cells))
        regular = not named and cells > 1 and 2 * alike > len(widths)
        return named, alike * regular, cells

    def header(separator: str) -> Row:
        return header_of([Row(0, cells) for cells in csv.reader(head, delimiter=separator)], wanted)

    spaced = bool(head) and _SPACED.fullmatch(head[0].strip()) is not None
    separator = " " if spaced else max([_ONE_COLUMN, ",", ";", "\t", "|"], key=fit)
    if separator in ",; ":
        return table_of(_csv_rows(chain(head, lines), separator), wanted)
    return table_of(_tsv_rows(chain(head, lines), separator, len(header(separator).cells)), wanted)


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
