"""What the cells of a column mean: text, numbers, dates, or nothing."""

import calendar
import re
import unicodedata
from collections.abc import Sequence
from typing import Any, NamedTuple

from .._errors import WordfieldError, require_at_least

Date = tuple[int, ...]  # A year, and as much of month and day as is known.
Bin = int | str | None

UNITS = ("year", "month", "day")

_MISSING = re.compile(r"|NA|NaN|NaT|NULL|<NA>|\\N|(?i:#?n/a|n\.a\.|\[?n\. ?d\.?\]?)")
# Each of these may be a real name or category, so it is missing only among numbers or dates.
_NO_NUMBER = re.compile(
    r"[-–—?.]+|\[?(?:na|nan|nd|null|none|unknown|undated|no date|missing|s\. ?[ad]\.?|o\. ?j\.?)]?",
    re.IGNORECASE,
)
_NUMBER = re.compile(r"[-+]?(?:[0-9]{1,30}(?:[.,][0-9]{1,30})?|\.[0-9]{1,30})(?:[eE][-+]?\d\d?)?")
_AMBIGUOUS = re.compile(r"[-+]?[1-9][0-9]{0,2}[.,][0-9]{3}")
_PADDED = re.compile(r"0[0-9]")
_TIME = r"(?:[T ].*)?"
_YEAR_FIRST = re.compile(rf"(-?[0-9]{{4}})[-/.](\d\d?)(?:[-/.](\d\d?))?{_TIME}")
_YEAR_LAST = re.compile(rf"(?:(\d\d?)([-/]|\. ?))?(\d\d?)(?:[-/]|\. ?)([0-9]{{4}}),?{_TIME}")
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_DAY = r"(\d\d?)(?:st|nd|rd|th|\.)?"
_SPELLED = re.compile(
    rf"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?(?:{_DAY}[ -])?({'|'.join(_MONTHS)})[a-z]*\.?,?"
    rf"[ -](?:{_DAY},? )?(?:[\d:]{{8}} \S+ )?([0-9]{{4}})(?:,? \d\d?:.*)?",
    re.IGNORECASE,
)


class Values(NamedTuple):
    """Cells as numbers or dates, with None for a missing one; or else why they are neither.

    `odd` is the first cell that is no number or date. Among dates, it is the first whose day and
    month cannot be told apart; of such dates only the year is known.
    """

    type: str
    parsed: list[Any] | None
    odd: int | None = None
    reason: str = ""


def tidy(cell: str) -> str | None:
    """A cell as it is kept, or None for a missing value."""
    text = " ".join(unicodedata.normalize("NFC", cell).split())
    return None if _MISSING.fullmatch(text) else text


def number(text: str) -> int | float | None:
    text = text.replace("−", "-")
    if not _NUMBER.fullmatch(text):
        return None
    if text.lstrip("+-").isdigit():
        return int(text)
    value = float(text.replace(",", "."))
    return int(value) if value.is_integer() else value


def date(text: str, day_first: bool | None = None) -> Date | None:
    if found := _YEAR_FIRST.fullmatch(text):
        return _valid(*found.groups())
    if found := _YEAR_LAST.fullmatch(text):
        first, _, second, year = found.groups()
        if (own := _day_first(found)) is not None or first is None or int(first) == int(second):
            day_first = own is not False
        if day_first is None:
            return (int(year),)
        return _valid(year, second, first) if day_first else _valid(year, first, second)
    if found := _SPELLED.fullmatch(text):
        return _valid(found[4], _MONTHS.index(found[2].lower()) + 1, found[1] or found[3])
    value = number(text)
    return (value,) if isinstance(value, int) and abs(value) < 10_000 else None


def _day_first(found: re.Match[str]) -> bool | None:
    """What one date like 16/10/1847 shows of the order of day and month."""
    if found[1] is None:
        return None
    if int(found[3]) > 12:
        return False
    return True if int(found[1]) > 12 or "." in found[2] else None


def _valid(year: Any, month: Any, day: Any) -> Date:
    """Catalogues write 00 for an unknown month or day."""
    year, month, day = int(year), int(month), int(day or 0)
    if not 1 <= month <= 12:
        return (year,)
    return (year, month, day) if 1 <= day <= calendar.monthrange(year, month)[1] else (year, month)


def date_text(value: Date) -> str:
    return "-".join([f"{value[0]:04}", *(f"{part:02}" for part in value[1:])])


def date_cells(text: str) -> dict[str, str]:
    """The columns for a date in a header, which may be as loose as "London, 1847"."""
    year = re.search(r"(?<![0-9])[0-9]{4}(?![0-9])", text)
    value = date(text.strip()) or (year and date(year[0]))
    if not value:
        return {}
    return {"date": date_text(value) if value[1:] else str(value[0]), "year": str(value[0])}


def interpret(cells: Sequence[str]) -> Values:
    """A column is numbers if every cell is one, dates if each is a date or a year, or else text."""
    numbers = []
    for cell in cells:
        numbers.append(number(cell))
        if numbers[-1] is None and not _NO_NUMBER.fullmatch(cell):
            return _as_dates(cells, len(numbers) - 1)
    if all(value is None for value in numbers):
        return Values("text", numbers if not cells else None, 0, "is not a number or a date")
    plain = [cell for cell in cells if not _AMBIGUOUS.fullmatch(cell)]
    decimal = {mark for mark in ".," if any(mark in cell[1:] for cell in plain)}
    for k, cell in enumerate(cells):
        if _AMBIGUOUS.fullmatch(cell) and cell[-4] not in decimal:
            return Values("text", None, k, "could be thousands or a fraction")
    # A code such as 007 keeps its zeros, though it sorts and compares as a number.
    return Values("text" if any(map(_PADDED.match, cells)) else "number", numbers)


def _as_dates(cells: Sequence[str], first_other: int) -> Values:
    if date(cells[first_other]) is None:
        return Values("text", None, first_other, "is not a number or a date")
    unordered = {k: found for k, cell in enumerate(cells) if (found := _YEAR_LAST.fullmatch(cell))}
    orders = set(map(_day_first, unordered.values())) - {None}
    day_first = orders.pop() if len(orders) == 1 else None
    dates = []
    for k, cell in enumerate(cells):
        dates.append(date(cell, day_first))
        if dates[-1] is None and not _NO_NUMBER.fullmatch(cell):
            return Values("text", None, k, "is not a number or a date")
    doubtful = (k for k in unordered if dates[k] != date(cells[k], True))
    odd = next(doubtful, None) if day_first is None else None
    return Values("date", dates, odd, "could have its day or its month first")


def checked_bin(bin: object) -> Any:
    """A width, as a whole number, or the name of a unit of time."""
    if isinstance(bin, str):
        if (unit := bin.strip().lower().removesuffix("s")) in UNITS:
            return unit
        if not re.fullmatch(r"\s*-?[0-9]{1,18}\s*", bin):
            raise WordfieldError(f'A bin is a whole number, year, month or day, not "{bin}".')
        bin = int(bin)
    if bin is None:
        return None
    require_at_least(1, bin=bin)  # type: ignore[arg-type]
    return int(bin)  # type: ignore[call-overload]
