"""Reading tables of words and a number, as their authors and as spreadsheets save them."""

import csv
import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import median_low

from .. import reading
from .._errors import WordfieldError, some, warn

_WORD_HEADING = re.compile(r"#? ?(word|term|lemma|w)[ _]?[12ab]?", re.IGNORECASE)
_SCORE_HEADING = re.compile(r"sim|score|rating|relatedness|mean|average|gold|senses", re.IGNORECASE)
# What stands in the place of a score, and so is no heading: n/a, #DIV/0!, ~7 or 7.5*.
_FAULTY_SCORE = re.compile(r"\W*(|n/?a|nan|null|none|inf|infinity|\d.*)|#\S+[!?]", re.IGNORECASE)
_PART_OF_SPEECH = re.compile(r"(.+)-[nvjar]")
_SHAPE = "Each row needs two words and a score, or one word and its number of senses."


@dataclass(frozen=True)
class Ratings:
    """One or two words, and a number, for each row."""

    words: list[tuple[str, ...]]
    numbers: list[float]


@dataclass(frozen=True)
class _SetLine:
    line: int
    cells: list[str]

    def __getitem__(self, column: int) -> str:
        return self.cells[column] if column < len(self.cells) else ""


def number(cell: str) -> float | None:
    """The value of a cell, with a decimal point or comma. `nan` and `inf` are words."""
    value = reading.number(unicodedata.normalize("NFKC", cell).strip().removesuffix("."))
    return None if value is None else float(value)


def parse_table(lines: Sequence[str], path: Path) -> Ratings:
    """Find the words and the number in each line. A row that lacks one is reported."""
    sample = [line[:1000] for line in lines[:500] if not line.startswith("# ")]
    delimiter = reading.separator_of(sample, spaces=True)
    rows = _rows(lines, delimiter, path)
    scored = [row for row in rows if any(number(cell) is not None for cell in row.cells)]
    if not scored:
        raise WordfieldError(f"{path} has no row with a number. {_SHAPE}")
    words, score = _columns(scored, None, path)
    header, body = _split_header(rows, words, score)
    words, score = _columns(scored, header, path)
    if delimiter == ",":
        _refuse_split_decimals(header, body, score, path)
    return _collect(body, words, score, path)


def _cells(line: str, delimiter: str) -> list[str]:
    if delimiter == " ":
        line = " ".join(line.split())
    row = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
    return [cell.strip() for cell in row]


def _rows(lines: Sequence[str], delimiter: str, path: Path) -> list[_SetLine]:
    try:
        rows = [_SetLine(at, _cells(line, delimiter)) for at, line in enumerate(lines, 1)]
    except csv.Error as error:
        raise WordfieldError(f"{path} is not a table: {error}. {_SHAPE}") from error
    return [row for row in rows if any(row.cells)]


def _columns(rows: list[_SetLine], header: _SetLine | None, path: Path) -> tuple[list[int], int]:
    """The columns of the words and of the score: by their headings, else by what they hold."""
    width = median_low(len(row.cells) for row in rows)
    filled = [at for at in range(width) if 2 * sum(bool(row[at]) for row in rows) >= len(rows)]
    numeric = [at for at in filled if _is_numeric(rows, at)]
    headings = header or _SetLine(0, [])
    words = [at for at in filled if _WORD_HEADING.fullmatch(headings[at])]
    if len(words) != 2:
        # Parts of speech and names of relations repeat; words vary.
        texts = [at for at in filled if at not in numeric]
        words = sorted(sorted(texts, key=lambda at: -len({row[at] for row in rows}))[:2])
    scores = [at for at in numeric if at not in words and not _numbers_rows(rows, at)]
    if not words or not scores:
        raise WordfieldError(f"{path} has no column of {'scores' if words else 'words'}. {_SHAPE}")
    named = [at for at in scores if _SCORE_HEADING.search(headings[at])]
    after = [at for at in scores if at > words[-1]]
    return words, (named or after or scores[::-1])[0]


def _is_numeric(rows: list[_SetLine], column: int) -> bool:
    return 2 * sum(number(row[column]) is not None for row in rows) > len(rows)


def _numbers_rows(rows: list[_SetLine], column: int) -> bool:
    """Whether a column is an index: the first one, counting up from 0 or 1."""
    cells = [row[column] for row in rows if row[column].isdecimal()]
    counting = ([str(at) for at in range(first, first + len(cells))] for first in (0, 1))
    return column == 0 and len(cells) > 1 and cells in counting


def _split_header(
    rows: list[_SetLine], words: list[int], score: int
) -> tuple[_SetLine | None, list[_SetLine]]:
    """The row of headings, if there is one, and the rows of data. Titles above them go."""
    first = next(at for at, row in enumerate(rows) if number(row[score]) is not None)
    above = [row for row in rows[:first] if all(row[at] for at in words)]
    headings = [row for row in above if not _FAULTY_SCORE.fullmatch(row[score])]
    header = headings[0] if len(headings) == 1 else None
    if len(headings) > 1:
        named = [row for row in headings if _SCORE_HEADING.search(row[score])]
        header = (named or headings)[-1]
    start = header.line if header else 0
    return header, [row for row in above if row.line > start] + rows[first:]


def _refuse_split_decimals(
    header: _SetLine | None, body: list[_SetLine], score: int, path: Path
) -> None:
    """In `cat,dog,7,5` the score may be 7 or 7.5, unless the last column has a heading."""
    if header and header[score + 1]:
        return
    for row in body:
        if row[score].lstrip("-").isdecimal() and row[score + 1].isdecimal():
            raise WordfieldError(
                f"{path}, line {row.line}: is the score {row[score]} or "
                f"{row[score]},{row[score + 1]}? Write decimal points, separate the columns "
                "with semicolons or tabs, or give every column a heading."
            )


def _collect(body: list[_SetLine], words: list[int], score: int, path: Path) -> Ratings:
    found, numbers, faulty = [], [], []
    for row in body:
        entry, value = tuple(row[at] for at in words), number(row[score])
        if all(entry) and value is not None:
            found.append(entry)
            numbers.append(value)
        elif (any(entry) or row[score]) and not row[0].startswith("#"):
            faulty.append(row.line)
    if not found:
        raise WordfieldError(f"{path} has no whole row. {_SHAPE}")
    if faulty:
        where = some(list(map(str, faulty)))
        warn(
            f"{path}: left out {len(faulty):,} of {len(found) + len(faulty):,} rows "
            f"for want of a word or a number (line {where})."
        )
    return Ratings(_untagged(found), numbers)


def _untagged(entries: list[tuple[str, ...]]) -> list[tuple[str, ...]]:
    """MEN writes every word as `sun-n`. A hyphen in only some words is part of those words."""
    if all(_PART_OF_SPEECH.fullmatch(word) for entry in entries for word in entry):
        return [tuple(word[:-2] for word in entry) for entry in entries]
    return entries
