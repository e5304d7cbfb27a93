"""A date or a year in a piece of text. Months in words are read by dateparser."""

import calendar
import re
from collections import defaultdict
from collections.abc import Iterable, Set
from functools import cache, lru_cache
from typing import Any

Date = tuple[int, ...]  # A year, and as much of month and day as is known. 405 BC is -405.

YEARS = range(500, 2200)  # A bare number may be a year if it is one of these.
FIRST_DIGITAL_YEAR = 1971  # No earlier date can be that of a digital edition.
DIGITAL_ONLY = (
    "it has no year: its only date, {}, is that of the digital edition. Give the work's year in a "
    "--metadata table."
)

_LANGUAGES = "en de fr es it pt nl sv da nb fi is pl cs sk sl ru uk bg el hu ro ca tr hr"
_MONTHS = "january february march april may june july august september october november december"
_LONGEST = 80  # characters
_LONGEST_SPAN = 10  # years

_CLOCK = re.compile(
    r"(?:T|,? (?:at |um |à )?)\d\d?:\d\d[\d:.]*(?i: ?[ap]\.?m\b\.?| Uhr)?(?: ?[A-Z]{1,4}\b)?"
    r"(?: ?[-+]\d\d:?\d*)?"
)
_YEAR = re.compile(r"(?<![0-9])[0-9]{4}(?![.,]?[0-9]|'?s\b)")
_WHOLE = re.compile(r"(-?[0-9]{1,4})(?:\.0)?")
_YEAR_FIRST = re.compile(
    r"(-?[0-9]{4})[-/.年] ?(\d\d?)(?:[-/.月] ?(\d\d?))?[.月日]?(?:[T ]\d.*|,? \D*)?"
)
_YEAR_LAST = re.compile(r"(?:(\d\d?)([-/]|\. ?))?(\d\d?)(?:[-/]|\. ?)([0-9]{4}),?(?:[T ].*)?")
_PACKED = re.compile(r"(1\d{3}|20\d\d)(0\d|1[0-2])(?:([0-2]\d|3[01])(?:T?\d{4}(?:\d\d)?Z?)?)?")
_ERA = re.compile(
    r"(?:^|(?<=\d) ?)(?:(?P<before>b\.? ?c\.?(?: ?e\.?)?|[vf]\. ?(?:chr|kr)\.?|v\. ?u\. ?z\.?"
    r"|av(?:\.|ant)? ?j\.?-?c\.?|a\. ?(?:de )?c\.?|p\.n\.e\.?|(?:г\. )?до н\. ?э\.?|π\. ?χ\.?)"
    r"|a\.? ?d\.?|c\.?e\.?|n\. ?chr\.?|apr?\. ?j\.?-?c\.?|d\. ?c\.?)(?![^\W\d])",
    re.IGNORECASE,
)
_DOUBT = re.compile(r"^\W*(?:c[. ]|ca\b\.?|circa|about|approx\.?|um|vers)|[][()?~©]|\.$", re.I)
_SPAN = re.compile(r"([0-9]{3,4}) ?[-–—/] ?([0-9]{1,4})")


def date(
    text: str, day_first: bool | None = None, languages: Set[str] = frozenset()
) -> Date | None:
    """The date or the year that is the whole of `text`.

    Of a date like 03/04/1850 only the year is known, unless `day_first` gives the order. One whose
    month has a name that languages disagree on is not read, unless `languages` narrows them.
    """
    if len(text) > _LONGEST:
        return None
    text = _CLOCK.sub("", text)
    if found := _WHOLE.fullmatch(text):
        return (int(found[1]),)
    if found := _YEAR_FIRST.fullmatch(text) or _PACKED.fullmatch(text):
        return None if int(found[2]) > 12 and not found[3] else _valid(*found.groups())
    if found := _YEAR_LAST.fullmatch(text):
        first, _, second, year = found.groups()
        if (own := _day_first(found)) is not None or first is None or int(first) == int(second):
            day_first = own is not False
        if day_first is None:
            return (int(year),)
        return _valid(year, second, first) if day_first else _valid(year, first, second)
    readings = _in_words(text)
    values = [value for value in readings if readings[value] & languages] or list(readings)
    return values[0] if len(values) == 1 else None


def day_comes_first(texts: Iterable[str]) -> bool | None:
    """The order of day and month in dates like 16/10/1847, if they show one and agree on it."""
    orders = {_day_first(found) for found in map(_YEAR_LAST.fullmatch, texts) if found} - {None}
    return orders.pop() if len(orders) == 1 else None


def month_languages(texts: Iterable[str]) -> set[str]:
    """The languages that have the name of every month in these dates."""
    readings = (_in_words(_CLOCK.sub("", text)) for text in texts if len(text) <= _LONGEST)
    known = [set[str]().union(*reading.values()) for reading in readings if any(reading.values())]
    return set.intersection(*known) if known else set()


def is_placeholder(value: Date) -> bool:
    """As databases write for no date: 9999-12-31, 0001-01-01, or Calibre's 0101-01-01."""
    return not -9999 < value[0] < YEARS.stop or not value[0] or value in ((1, 1, 1), (101, 1, 1))


def doubted_date(text: str) -> Date | None:
    """A date as a catalogue qualifies it: "c. 1803", "1803?", "[1803]" or "1843-45"."""
    if len(text) > _LONGEST or re.search(r"(?<!\d)(?:1\d|20)\d\?", text):  # "180?" lacks a digit.
        return None
    bare = _DOUBT.sub("", text).strip()
    value = date(bare) if bare != text else None
    if value and (abs(value[0]) >= 100 or not bare.isdecimal()):  # "[3]" is no year.
        return value
    if len(readings := _in_words(_CLOCK.sub("", bare))) > 1:  # Its month is in doubt.
        return min(readings)[:1]
    return first_of_span(bare) if re.search(r"\D\d\d?$", bare) else None


def first_of_span(text: str) -> Date | None:
    """The first year of a short span, such as "1803-05" or "1803-1805"."""
    if not (found := _SPAN.fullmatch(text)):
        return None
    first, last = int(found[1]), int(found[1][: -len(found[2])] + found[2])
    return (first,) if 0 < last - first <= _LONGEST_SPAN else None


def date_within(text: str) -> Date | None:
    """The one date in a longer text, such as "London, 1847" or "March 4, 2011, Late Edition"."""
    years = list(_YEAR.finditer(text))
    if value := first_of_span(_DOUBT.sub("", text).strip()):
        return value
    if len(years) != 1 or _SPAN.search(text) or _ERA.search(text):
        return None
    words = text[: years[0].end()].split(" ")[-6:]
    endings = (date(" ".join(words[k:])) or () for k in range(len(words)))
    return next((value for value in endings if value[1:]), (int(years[0][0]),))


def date_cells(text: str) -> dict[str, str]:
    """The columns `date` and `year` for a date in a header: of several years, the first."""
    text = " ".join(text.split())
    value = date(text) or doubted_date(text) or date_within(text)
    if not value and (year := re.search(r"(?<!\d)\d{3,4}(?!\d)", text)):
        era = _ERA.search(text)
        value = date(year[0] + era[0]) if era else date(year[0]) if year[0][3:] else None
    if not value or is_placeholder(value):
        return {}
    return {"date": date_text(value) if value[1:] else str(value[0]), "year": str(value[0])}


def date_text(value: Date) -> str:
    """As in ISO 8601."""
    year = f"{value[0]:0{4 + (value[0] < 0)}}"
    return "-".join([year, *(f"{part:02}" for part in value[1:])])


def _day_first(found: re.Match[str]) -> bool | None:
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


def _in_words(text: str) -> dict[Date, set[str]]:
    """A year with its era, or with a month's name and perhaps a day; and who reads it so."""
    era = _ERA.search(text)
    text = _ERA.sub("", text).strip(" ,")
    numbers = sorted(re.findall(r"[0-9]+", text), key=len)
    if not 1 <= len(numbers) <= 2 or not re.fullmatch(r"(?:[^\W_]++[-,./ ]*+){1,8}+", text):
        return {}
    *day, year = numbers
    if not (1 if era else 3) <= len(year) <= 4 or (day and len(day[0]) > 2):
        return {}
    value = -int(year) if era and era["before"] else int(year)
    if text == year:
        return {(value,): set()}
    # With the numbers fixed, a column of any length asks dateparser a few dozen questions.
    before, _, after = text.rpartition(year)
    months = _months("2000".join(re.sub(r"[0-9]+", "13", part) for part in (before, after)))
    return {_valid(value, month, day[0] if day else 0): months[month] for month in months}


@lru_cache(4096)
def _months(text: str) -> dict[int, set[str]]:
    """Each month that it may name, and in which languages: "listopad" is 11 in pl, 10 in hr."""
    # dateparser takes short words for months: "um" is Portuguese for 1, "år" a Turkish "Ar".
    if not re.search(r"[^\W\d]{3}|\b(?:[IVX]+|[ivx]+)\b", text):
        return {}
    if text.isalnum() and "13" not in text:  # As ENG1872.
        return {}
    parser, names = _dateparser()
    found = parser.get_date_data(text).date_obj
    if not found or found.year != 2000:
        return {}
    meanings = (names.get(word, {}) for word in re.findall(r"[^\W\d_]+", text.lower()))
    return next((months for months in meanings if found.month in months), {found.month: set()})


@cache
def _dateparser() -> tuple[Any, dict[str, dict[int, set[str]]]]:
    """Its parser, and for each name that it knows what `_months` gives."""
    from dateparser.date import DateDataParser
    from dateparser.languages.loader import default_loader

    names: dict[str, dict[int, set[str]]] = defaultdict(dict)
    for locale in default_loader.get_locales(_LANGUAGES.split()):
        for number, month in enumerate(_MONTHS.split(), 1):
            for name in locale.info[month]:
                names[name.lower()].setdefault(number, set()).add(locale.shortname)
    settings: Any = {"PARSERS": ["absolute-time"], "REQUIRE_PARTS": ["month", "year"]}
    parser = DateDataParser(
        _LANGUAGES.split(), try_previous_locales=False, use_given_order=True, settings=settings
    )
    return parser, names
