"""What the cells of a column mean: text, numbers, dates, or nothing."""

import datetime
import re
import unicodedata
from collections.abc import Sequence
from statistics import median_high
from typing import Any, NamedTuple

from . import _dates
from ._dates import YEARS, date, doubted_date

_MISSING = re.compile(r"|NA|NaN|NaT|NULL|<NA>|\\N|(?i:#?n/a|n\.a\.|\[?n\. ?d\.?\]?)")
# Each of these may be a real name or category, so it is missing only among numbers or dates.
_NO_NUMBER = re.compile(
    r"[-–—?.]+|\[?(?:na|nan|nd|null|none|unknown|undated|no date|missing|s\. ?[ad]\.?|o\. ?j\.?)]?"
    r"|(?:0000[-/.]00[-/.]00|00[-/.]00[-/.]0000)[0:.TZ ]*",
    re.IGNORECASE,
)
_NUMBER = re.compile(r"[-+]?(?:[0-9]{1,30}(?:[.,][0-9]{1,30})?|\.[0-9]{1,30})(?:[eE][-+]?\d\d?)?")
_AMBIGUOUS = re.compile(r"[-+]?[1-9][0-9]{0,2}[.,][0-9]{3}")
_THOUSANDS = re.compile(r"[-+]?[0-9]{1,3}([., '])[0-9]{3}(?:\1[0-9]{3})*(?:[.,][0-9]+)?")
_PADDED = re.compile(r"0[0-9]")
_SECTIONS = re.compile(r"\.[1-9]$"), re.compile(r"\.[0-9]+0$")
# Only its name tells a column of Unix times from one of ids or telephone numbers.
_TIME_NAME = re.compile(
    r"(?!.*(?i:id)$)(?:.*(?:[\W_]|(?<=[a-z])(?=[A-Z])))?(?i:date|datum|data|fecha|(?:date)?time"
    r"|zeit|timestamp|ts|year|jahr|when|created|modified|posted|published|sent|epoch|unix\w*|utc|at)"
    r"(?![a-z])"
)
_DATE_NAME = re.compile(r"(?i)(?:.*[\W_])?(?:(?P<year>year|jahr|année|año|anno)|date|datum|fecha)")
_PERIOD = re.compile(r"[0-9]{3}0(?:'?s|[-–][0-9]{1,4})")
_NO_CENTURY = re.compile(r"(?:\d\d?([-/])(?:\d\d?|[A-Za-z]{3})\1|\d\d\.\d\d\.)\d\d(?:,? .*)?")
_EPOCH = datetime.date(1970, 1, 1)
_NO_YEAR = re.compile(r"-?(?:[01]|9+|[2-9]999|999\d|([3-8])\1{3})")  # Codes for "unknown".
_BARE = re.compile(r"[1-9][0-9]{0,3}(?:\.0)?")
_USUAL_YEARS = range(1000, YEARS.stop)
_LATEST_YEAR = 2600  # In a column of dates. The Buddhist calendar is 543 years ahead.
_FAR = 500  # Years.
_CELLS_TRIED = 50
_NEITHER = "is not a number or a date"
_DAY_COUNT = "may be a spreadsheet's count of days, and is no date"


class Values(NamedTuple):
    """Cells as numbers or dates, with None for a missing one; or else why they are neither.

    `odd` is the first cell that is no number or date, and `spoiled` says what most are, if
    "numbers" or "times". Among dates, `odd` is the first whose day and month cannot be told apart,
    so that only its year is known. `approximate` lists cells such as "c. 1803", and placeholders.
    """

    type: str
    parsed: list[Any] | None
    odd: int | None = None
    reason: str = ""
    spoiled: str = ""
    approximate: Sequence[int] = ()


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


def interpret(cells: Sequence[str], name: str = "") -> Values:
    """A column is numbers if every cell is one, dates if each is a date or a year, or else text."""
    numbers = []
    for cell in cells:
        numbers.append(number(cell))
        if numbers[-1] is None and not _NO_NUMBER.fullmatch(cell):
            values = _as_dates(cells, name)
            break
    else:
        values = _as_times(numbers, name) or _as_numbers(cells, numbers)
    values = _without_placeholders(values, name)
    return _unless_day_counts(cells, values) if values.type == "date" else values


def _unless_day_counts(cells: Sequence[str], values: Values) -> Values:
    """A spreadsheet's 731 is a day of 1901. A bare number far from all other dates may be one."""
    dates = {k: value for k, value in enumerate(values.parsed or ()) if value}
    bare = {k for k in dates if _BARE.fullmatch(cells[k])}
    if 2 * len(bare) > len(dates):  # Then it is a column of years, and the usual ones are trusted.
        bare = {k for k in bare if dates[k][0] not in _USUAL_YEARS}
    years = [value[0] for k, value in dates.items() if k not in bare]
    near = range(min(years) - _FAR, max(years) + _FAR) if years else YEARS
    far = [k for k in bare if not dates[k][1:] and dates[k][0] not in near]
    return Values("text", None, min(far), _DAY_COUNT, "times") if far else values


def _without_placeholders(values: Values, name: str) -> Values:
    """A code such as 9999 or -1 is a missing year, if it is far from every real one."""
    timed = values.type == "date" or _DATE_NAME.fullmatch(name)
    if values.type == "text" or not values.parsed or not (timed or 9999 in values.parsed):
        return values
    known = ((k, value) for k, value in enumerate(values.parsed) if value is not None)
    dates = {k: value if values.type == "date" else (value,) for k, value in known}
    rare = {k: value for k, value in dates.items() if value[0] not in _USUAL_YEARS}
    codes = {k for k, value in rare.items() if _NO_YEAR.fullmatch(str(value[0]))}
    codes |= {k for k, value in rare.items() if value[1:] and _dates.is_placeholder(value)}
    years = [value[0] for k, value in dates.items() if k not in codes]
    if not timed and not (years and 1000 <= min(years) <= max(years) < YEARS.stop):
        return values
    low, high = (min(years) - _FAR, max(years) + _FAR) if years else (-9998, 9998)
    unknown = {k for k in codes if not low <= dates[k][0] <= high}
    parsed = [None if k in unknown else value for k, value in enumerate(values.parsed)]
    return values._replace(parsed=parsed, approximate=sorted({*values.approximate, *unknown}))


def _as_numbers(cells: Sequence[str], numbers: list[int | float | None]) -> Values:
    if all(value is None for value in numbers):
        return Values("text", numbers if not cells else None, 0, _NEITHER)
    plain = [cell for cell in cells if not _AMBIGUOUS.fullmatch(cell)]
    decimal = {mark for mark in ".," if any(mark in cell[1:] for cell in plain)}
    for k, cell in enumerate(cells):
        if _AMBIGUOUS.fullmatch(cell) and cell[-4] not in decimal:
            return Values("text", None, k, "could be thousands or a fraction", _mostly(cells))
    # Codes such as 007, or 1.1 beside 1.10, stay as written, though they compare as numbers.
    codes = any(map(_PADDED.match, cells)) or all(any(map(p.search, cells)) for p in _SECTIONS)
    return Values("text" if codes else "number", numbers)


def _as_times(numbers: Sequence[float | None], name: str) -> Values | None:
    """Years, dates like 18510304, or Unix seconds or milliseconds. Among these, 0 is missing."""
    if not (known := [value for value in numbers if value]):
        return None
    if re.search("(?i)year|date", name) and all(value in YEARS or value == 9999 for value in known):
        return Values("number", [value or None for value in numbers])
    named, largest = _TIME_NAME.match(name), max(map(abs, known))
    if (dated := _DATE_NAME.fullmatch(name)) and largest < 80_000:
        latest = 10_000 if dated["year"] else _LATEST_YEAR
        if serials := [n for n in known if n > latest and not _NO_YEAR.fullmatch(str(n))]:
            return Values("text", None, numbers.index(serials[0]), _DAY_COUNT, "times")
    if largest < 100_000 or not (named or all(14e6 < value < 21e6 for value in known)):
        return None
    dates = [date(str(value)) if value else None for value in numbers]
    odd = [k for k, value in enumerate(numbers) if value and not dates[k]]
    if not odd:
        return Values("date", dates)
    if named and largest < 5e13 and median_high(map(abs, known)) > 1e8:
        day = 86_400 * (1000 if largest > 2e10 else 1)
        days = [_EPOCH + datetime.timedelta(value // day) if value else None for value in numbers]
        return Values("date", [day and (day.year, day.month, day.day) for day in days])
    spoiled = named and 2 * len(odd) <= len(known)
    return Values("text", None, odd[0], "is not a date", "times") if spoiled else None


def _as_dates(cells: Sequence[str], name: str) -> Values:
    """Dates or years, where the name or half the cells say so, even if among other words."""
    tried = [c for c in cells[:: len(cells) // _CELLS_TRIED + 1] if not _NO_NUMBER.fullmatch(c)]
    plain = [c for c in tried if number(c) is not None or _THOUSANDS.fullmatch(c) or _is_time(c)]
    named = _DATE_NAME.fullmatch(name)
    filled = ((k, cell) for k, cell in enumerate(cells) if not _NO_NUMBER.fullmatch(cell))
    # Decades are categories, whatever their column is called.
    timed = named and any(re.search(r"\d\d", c) and not _PERIOD.fullmatch(c) for c in tried)
    if not timed and (2 * len(plain) < len(tried) or not plain):
        first = next((k for k, cell in filled if number(cell) is None and not date(cell)), 0)
        return Values("text", None, first, _NEITHER)
    day_first = _dates.day_comes_first(cells)
    exact = {k: date(cell, day_first) for k, cell in filled}
    unordered = (k for k in exact if day_first is None and exact[k] != date(cells[k], True))
    odd = next(unordered, None)
    if not all(exact.values()) and (languages := _dates.month_languages(cells)):
        exact = {k: exact[k] or date(cells[k], day_first, languages) for k in exact}
    mostly = "times" if timed else _mostly(plain)
    within = _dates.date_within if mostly == "times" else doubted_date
    dates = {k: exact[k] or doubted_date(cells[k]) or within(cells[k]) or () for k in exact}
    if unread := [k for k in dates if not dates[k]]:
        first = min(unread, key=lambda k: number(cells[k]) is not None)
        several = len(re.findall(r"[0-9]{4}", cells[first])) > 1 and mostly == "times"
        reason = "has no century" if _NO_CENTURY.fullmatch(cells[first]) else _NEITHER
        reason = "names more than one year" if several else reason
        return Values("text", None, first, reason, mostly)
    approximate = [k for k in exact if not exact[k]]
    finer = [k for k in dates if dates[k][1:]]
    parsed = [dates.get(k) for k in range(len(cells))]
    # Among years, 1803-05 may as well end in 1805 as fall in May.
    among_years = (named and named["year"]) or 2 * len(finer) <= len(dates)
    if odd is None and among_years and all(_dates.first_of_span(cells[k]) for k in finer):
        years = [value and value[0] for value in parsed]
        return Values("number", years, approximate=sorted({*approximate, *finer}))
    return Values("date", parsed, odd, "could have its day or its month first", "", approximate)


def _mostly(cells: Sequence[str]) -> str:
    return "times" if 2 * sum(map(_is_time, cells)) >= len(cells) else "numbers"


def _is_time(cell: str) -> bool:
    if (value := number(cell)) is not None:
        return value in YEARS or len(date(cell) or ()) > 2
    return bool(date(cell) or doubted_date(cell) or _NO_CENTURY.fullmatch(cell))
