"""Reading tables of words and a number, as their authors and as spreadsheets save them."""

import csv
import re
import unicodedata
from collections.abc import Sequence
from pathlib import Path
from statistics import median_low

from .. import reading
from .._errors import WordfieldError, some, warn

Lines = dict[int, list[str]]  # the cells of each line, by its number

_WORD_HEADING = re.compile(r"#? ?(word|term|lemma|w)[ _]?[12ab]?", re.IGNORECASE)
_SCORE_HEADING = re.compile(r"sim|score|rating|relatedness|mean|average|gold|senses", re.IGNORECASE)
# What stands in the place of a score, and so is no heading: n/a, #DIV/0!, ~7 or 7.5*.
_FAULTY_SCORE = re.compile(r"\W*(|n/?a|nan|null|none|inf|infinity|\d.*)|#\S+[!?]", re.IGNORECASE)
_PART_OF_SPEECH = re.compile(r"(.+)-[nvjar]")
_SHAPE = "Each row needs two words and a score, or one word and its number of senses."


def decimal(cell: str) -> float | None:
    """The value of a cell, with a decimal point or comma. `nan` and `inf` are words."""
    value = reading.number(unicodedata.normalize("NFKC", cell).strip().removesuffix("."))
    return None if value is None else float(value)


def read_ratings(lines: Sequence[str], path: Path) -> list[tuple[tuple[str, ...], float]]:
    """The one or two words of each row, and its number. A row that lacks one is reported."""
    sample = [line[:1000] for line in lines[:500] if not line.startswith("# ")]
    separator = reading.separator_of(sample, spaces=True)
    rows = _split(lines, separator, path)
    scored = [row for row in rows.values() if any(decimal(cell) is not None for cell in row)]
    if not scored:
        raise WordfieldError(f"{path} has no row with a number. {_SHAPE}")
    blank = [""] * (median_low(map(len, scored)) + 1)
    for row in rows.values():
        row += blank[len(row) :]
    columns = [[row[at] for row in scored] for at in range(len(blank) - 1)]
    header, body = _split_header(rows, *_choose_columns(columns, blank, path))
    words, score = _choose_columns(columns, header or blank, path)
    # In `cat,dog,7,5` the score may be 7 or 7.5, unless the last column has a heading.
    may_be_split = separator == "," and not (header or blank)[score + 1]
    ratings, faulty = [], []
    for line, row in body.items():
        if may_be_split and row[score].lstrip("-").isdecimal() and row[score + 1].isdecimal():
            raise WordfieldError(
                f"{path}, line {line}: is the score {row[score]} or {row[score]},{row[score + 1]}? "
                "Write decimal points, separate the columns with semicolons or tabs, or give every "
                "column a heading."
            )
        entry, value = tuple(row[at] for at in words), decimal(row[score])
        if all(entry) and value is not None:
            ratings.append((entry, value))
        elif (any(entry) or row[score]) and not row[0].startswith("#"):
            faulty.append(str(line))
    if not ratings:
        raise WordfieldError(f"{path} has no whole row. {_SHAPE}")
    if faulty:
        warn(
            f"{path}: left out {len(faulty):,} of {len(ratings) + len(faulty):,} rows "
            f"for want of a word or a number (line {some(faulty)})."
        )
    # MEN writes every word as `sun-n`. A hyphen in only some words is part of those words.
    if all(_PART_OF_SPEECH.fullmatch(word) for entry, _ in ratings for word in entry):
        return [(tuple(word[:-2] for word in entry), value) for entry, value in ratings]
    return ratings


def _split(lines: Sequence[str], separator: str, path: Path) -> Lines:
    rows = {}
    for at, line in enumerate(lines, 1):
        text = " ".join(line.split()) if separator == " " else line
        try:
            cells = next(csv.reader([text], delimiter=separator, skipinitialspace=True), [])
        except csv.Error as error:
            raise WordfieldError(f"{path} is not a table: {error}. {_SHAPE}") from error
        rows[at] = [cell.strip() for cell in cells]
    return rows


def _choose_columns(
    columns: list[list[str]], header: list[str], path: Path
) -> tuple[list[int], int]:
    """The columns of the words and of the score: by their headings, else by what they hold."""
    half = len(columns[0]) / 2
    filled = [at for at, cells in enumerate(columns) if sum(map(bool, cells)) >= half]
    numeric = [at for at in filled if sum(decimal(cell) is not None for cell in columns[at]) > half]
    words = [at for at in filled if _WORD_HEADING.fullmatch(header[at])]
    if len(words) != 2:
        # Parts of speech and names of relations repeat; words vary.
        texts = [at for at in filled if at not in numeric]
        words = sorted(sorted(texts, key=lambda at: -len(set(columns[at])))[:2])
    scores = [at for at in numeric if at not in words and (at > 0 or not _is_index(columns[0]))]
    if not words or not scores:
        raise WordfieldError(f"{path} has no column of {'scores' if words else 'words'}. {_SHAPE}")
    named = [at for at in scores if _SCORE_HEADING.search(header[at])]
    after = [at for at in scores if at > words[-1]]
    return words, (named or after or scores[::-1])[0]


def _is_index(column: list[str]) -> bool:
    """Whether it counts up from 0 or 1."""
    cells = [cell for cell in column if cell.isdecimal()]
    counting = [str(at) for at in range(len(cells) + 1)]
    return len(cells) > 1 and cells in (counting[:-1], counting[1:])


def _split_header(rows: Lines, words: list[int], score: int) -> tuple[list[str] | None, Lines]:
    """The row of headings, if there is one, and the rows of data. Titles above them go."""
    first = next(line for line, row in rows.items() if decimal(row[score]) is not None)
    above = [line for line in range(1, first) if all(rows[line][at] for at in words)]
    headings = [line for line in above if not _FAULTY_SCORE.fullmatch(rows[line][score])]
    named = [line for line in headings if _SCORE_HEADING.search(rows[line][score])]
    if not headings:  # What was taken for the scores may be an index that has no heading.
        before = [at for at in range(score) if decimal(rows[first][at]) is not None]
        named = [n for n in above if any(_SCORE_HEADING.search(rows[n][at]) for at in before)]
    header = max(named or headings, default=0)
    body = [*(line for line in above if line > header), *range(first, len(rows) + 1)]
    return rows.get(header), {line: rows[line] for line in body}
