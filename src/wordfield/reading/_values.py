"""The cells of a column to group by, as the names of groups."""

import math
import re
import unicodedata
from collections.abc import Iterable

from .._errors import WordfieldError

UNGROUPED = "ungrouped"

_NUMBER = re.compile(r"-?[0-9]+(?:[.,][0-9]+)?")
_AMBIGUOUS = re.compile(r"-?[1-9][0-9]{0,2}[.,][0-9]{3}")
# Of a date, the year counts, so the order of day and month does not matter.
_DATE = re.compile(
    r"(?:([0-9]{4})[-/.]\d\d?(?:[-/.]\d\d?)?|\d\d?[-/.]\d\d?[-/.]([0-9]{4}))(?:[T ].*)?"
)
_MONTH_AND_YEAR = re.compile(
    r"(?:\d\d?[ -])?(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?,?[ -]"
    r"(?:\d\d?,? )?([0-9]{4})",
    re.IGNORECASE,
)
_LEADING_NUMBER = re.compile(r"-?[0-9]+(?:[.,][0-9]+)?(?=$|s$|-| to )")


def group_name(cell: str, width: int | None, line: int) -> str:
    """A cell's text; given a `width`, the range that its number falls in, as in 1850-1859."""
    text = " ".join(unicodedata.normalize("NFC", cell).split())
    if not text:
        return UNGROUPED
    if width is None:
        return re.sub(r"^(-?[0-9]+)[.,]0$", r"\1", text)
    low = math.floor(_number(text.replace("−", "-"), line) / width) * width
    if width == 1:
        return str(low)
    return f"{low}{'-' if low >= 0 else ' to '}{low + width - 1}"


def _number(text: str, line: int) -> float:
    if _AMBIGUOUS.fullmatch(text):
        raise WordfieldError(
            f'"{text}" on line {line:,} could be thousands or a fraction. Write it with no '
            "thousands separator, or with another number of decimals."
        )
    if _NUMBER.fullmatch(text) and len(text) < 100:
        return float(text.replace(",", "."))
    if date := _DATE.fullmatch(text) or _MONTH_AND_YEAR.fullmatch(text):
        return int(date[1] or date[2])
    raise WordfieldError(
        f'"{text[:40]}" on line {line:,} is not a number or a date, so --bin cannot place it. '
        "Correct the cell, or leave it empty."
    )


def in_order(groups: Iterable[str]) -> list[str]:
    """Numbers and ranges in rising order; other names in the order in which they came."""
    names = [name for name in dict.fromkeys(groups) if name != UNGROUPED]
    numbers = {name: _LEADING_NUMBER.match(name) for name in names}
    values = {name: float(found[0].replace(",", ".")) for name, found in numbers.items() if found}
    if len(values) == len(names):
        names.sort(key=lambda name: (values[name], name))
    return [*names, UNGROUPED]
