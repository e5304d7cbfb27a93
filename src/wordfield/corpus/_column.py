"""One column of metadata, and its documents sorted into categories or periods."""

import csv
import datetime
import re
from bisect import bisect_right
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .._errors import WordfieldError, some
from ..reading import UNITS, Bin, Date, Values, date_text, interpret, tidy

Codes = NDArray[np.int32]

_MOST_PERIODS = 100_000
_MOST_UNBINNED = 1000  # Whole numbers that span more than this are not taken for years.
_LEADING_NUMBER = re.compile(r"-?[0-9]+(?:[.,][0-9]+)?(?=$|s$|-| to )")


class Classes(NamedTuple):
    """Labels in order, and each document's index among them, or -1 if its value is missing."""

    labels: list[str]
    codes: Codes
    ordered: bool = False

    def filled(self) -> "Classes":
        """Without the labels that no document has."""
        used = np.unique(self.codes[self.codes >= 0])
        codes = np.where(self.codes < 0, -1, used.searchsorted(self.codes)).astype(np.int32)
        return Classes([self.labels[k] for k in used], codes, self.ordered)


def recode(per_cell: Sequence[int], codes: Codes) -> Codes:
    """For each document the entry of its cell, and -1 where it has none."""
    return np.array([*per_cell, -1], np.int32)[codes]


@dataclass(eq=False)
class Column:
    """The distinct `cells` as they were written, and each document's index among them, or -1.

    `places` says where in the user's files a cell stood, for the one that an error may quote.
    `source` is the table that gave the column, and how it was joined.
    """

    name: str
    cells: list[str]
    codes: Codes
    places: dict[str, str] = field(default_factory=dict)
    source: str | None = None

    @classmethod
    def of(
        cls, name: str, raw: Sequence[str], codes: Codes, place: Callable[[int], str] | None = None
    ) -> "Column":
        """From cells that may repeat or be missing. `place` says where a document's cell stood."""
        numbers: dict[str, int] = {}
        used = np.bincount(codes + 1, minlength=len(raw) + 1)[1:].tolist()
        texts = (tidy(cell) if uses else None for cell, uses in zip(raw, used, strict=True))
        kept = [-1 if text is None else numbers.setdefault(text, len(numbers)) for text in texts]
        column = cls(name, list(numbers), recode(kept, codes))
        if place and numbers and (odd := column.values.odd) is not None:
            column.places[column.cells[odd]] = place(int((column.codes == odd).argmax()))
        return column

    @cached_property
    def values(self) -> Values:
        return interpret(self.cells, self.name)

    def taken(self, documents: NDArray[Any]) -> "Column":
        """The column for some of its documents."""
        column = replace(self, codes=self.codes[documents])
        if "values" in vars(self):
            column.values = self.values
        return column

    def trimmed(self, documents: NDArray[Any]) -> "Column":
        """As `taken`, but without the cells that only the other documents have."""
        if len((column := self.taken(documents)).used()) == len(self.cells):
            return column
        column = Column.of(self.name, self.cells, column.codes)
        places = {cell: place for cell, place in self.places.items() if cell in column.cells}
        return replace(column, places=places, source=self.source)

    def used(self) -> list[int]:
        """The cells that its documents have."""
        return np.unique(self.codes[self.codes >= 0]).tolist()

    @cached_property
    def _shown(self) -> list[Any]:
        """Each cell's value, as users are given it."""
        kind, parsed = self.values[:2]
        if kind == "text" or parsed is None:
            return self.cells
        return [value and date_text(value) for value in parsed] if kind == "date" else parsed

    @cached_property
    def per_document(self) -> list[Any]:
        shown = [*self._shown, None]
        return [shown[code] for code in self.codes.tolist()]

    def missing(self) -> NDArray[np.bool_]:
        parsed = self.values.parsed or self.cells
        return np.array([*(value is None for value in parsed), True])[self.codes]

    def refusal(self, consequence: str) -> WordfieldError:
        """The error that names the cell because of which this column is not numbers or dates."""
        cell = self.cells[self.values.odd or 0]
        place = f" {self.places[cell]}" if cell in self.places else ""
        remedy = "Write dates as 1815-12-23" if self.values.type == "date" else "Correct the cell"
        return WordfieldError(
            f'In the column "{self.name}", "{cell[:40]}"{place} {self.values.reason}, so '
            f"{consequence}. {remedy}, or leave it empty."
        )

    def doubts(self) -> list[str]:
        """What the user should be told of how the cells were read."""
        if self.values.spoiled:
            return [str(self.refusal("the column is read as text"))]
        if not (cells := self.values.approximate):
            return []
        count = np.isin(self.codes, cells).sum()
        examples = some([f'"{self.cells[k][:40]}" as {self._shown[k] or "missing"}' for k in cells])
        return [f'Approximate cells in the column "{self.name}": {count:,}. Read: {examples}.']

    def categories(self) -> Classes:
        """Numbers, ranges and dates in rising order, and other values in the order they came."""
        parsed = self.values.parsed
        names = [re.sub(r"^(-?[0-9]+)[.,]0$", r"\1", cell) for cell in self.cells]
        for k in self.values.approximate:
            names[k] = str(self._shown[k])
        keys: list[Any] = parsed or [_leading_number(name) for name in names]
        ordered = parsed is not None or None not in keys
        pairs = zip(keys if ordered else range(len(names)), names, strict=True)
        labels = dict.fromkeys(name for _, name in sorted(p for p in pairs if p[0] is not None))
        index = {name: k for k, name in enumerate(labels)}
        codes = recode([index.get(name, -1) for name in names], self.codes)
        return Classes(list(labels), codes, ordered).filled()

    def classes(self, bin: Any = None, *, gaps: bool = True) -> Classes:
        """Periods, with the empty ones if `gaps`; or categories, for what has no periods."""
        if bin is None and (bin := self._natural_bin()) is None:
            return self.categories()
        if isinstance(bin, str) and "," in bin:
            items = next(csv.reader([bin], skipinitialspace=True))
            return self._listed([item.strip() for item in items], gaps)
        steps, label = self._steps(bin)
        present = {steps[code] for code in self.used()}
        known: Sequence[int] = sorted(step for step in present if step is not None)
        if gaps and known:
            if known[-1] - known[0] >= _MOST_PERIODS:
                raise WordfieldError(
                    f'The column "{self.name}" runs from {label(known[0])} to {label(known[-1])}, '
                    f"past the limit of {_MOST_PERIODS:,} periods. Give a wider bin."
                )
            known = range(known[0], known[-1] + 1)
        index: dict[int | None, int] = {step: k for k, step in enumerate(known)}
        codes = recode([index.get(step, -1) for step in steps], self.codes)
        return Classes(list(map(label, known)), codes, True)

    def _listed(self, items: list[str], gaps: bool) -> Classes:
        """The periods from each edge up to the next, or else these categories in this order."""
        parsed, edges = self.values.parsed, interpret(items).parsed
        if parsed is None or edges is None:
            labels, codes, _ = self.categories()
            if unknown := [item for item in items if item not in labels]:
                if edges:
                    raise self.refusal("it cannot be put in a bin")
                raise WordfieldError(
                    f'The bin lists "{unknown[0]}", which is no value of the column '
                    f'"{self.name}". It has: {some(labels)}.'
                )
            items = list(dict.fromkeys(items))
            order = [items.index(label) if label in items else -1 for label in labels]
            return Classes(items, recode(order, codes), True)
        keys, cuts = (list(map(_as_date, values)) for values in (parsed, edges))
        if not all(cuts) or any(low >= high for low, high in pairwise(cuts)):
            raise WordfieldError(f"The edges of a bin must rise, and {', '.join(items)} do not.")
        whole = all(len(edge) == 1 for edge in cuts) and all(
            isinstance(key[0], int) for key in (*cuts, *keys) if key
        )
        labels = [
            _range(low[0], high[0] - low[0]) if whole else f"{first} to before {last}"
            for (low, first), (high, last) in pairwise(zip(cuts, items, strict=True))
        ]
        steps = [bisect_right(cuts, key) - 1 if key and key < cuts[-1] else -1 for key in keys]
        found = Classes(labels, recode(steps, self.codes), True)
        return found if gaps else found.filled()

    def _natural_bin(self) -> Bin:
        """Years, unless the dates lie within too few of them."""
        kind, parsed = self.values[:2]
        if parsed is None or kind == "text":
            return None
        if not (values := [parsed[code] for code in self.used() if parsed[code] is not None]):
            return None
        if kind == "number":
            whole = all(isinstance(value, int) for value in values)
            return 1 if whole and max(values) - min(values) <= _MOST_UNBINNED else None
        units = UNITS[: min(map(len, values))]
        spread_out = (u for k, u in enumerate(units, 1) if len({v[:k] for v in values}) > 2)
        return next(spread_out, units[-1])

    def _steps(self, bin: int | str) -> tuple[list[int | None], Callable[[int], str]]:
        """Each cell's period as a whole number, and the way from that to a label."""
        kind, parsed = self.values[:2]
        if parsed is None or (self.values.odd is not None and parsed and bin in UNITS[1:]):
            raise self.refusal("it cannot be put in a bin")
        if isinstance(bin, int):
            numbers = [value and value[0] for value in parsed] if kind == "date" else parsed
            steps = [None if value is None else int(value // bin) for value in numbers]
            return steps, lambda step: _range(step * bin, bin)
        dates = parsed if kind == "date" else self._numbers_as_dates(parsed)
        step_of, label = _UNITS[bin]
        size = UNITS.index(bin) + 1
        if not any(value and len(value) >= size for value in dates):
            raise WordfieldError(f'The column "{self.name}" gives no {bin}s. Give a wider bin.')
        return [step_of(value) if value and len(value) >= size else None for value in dates], label

    def _numbers_as_dates(self, numbers: list[Any]) -> list[Any]:
        """A bin such as "year" says that these are times, whatever the column is called."""
        times = interpret(self.cells, "time")
        if times.type == "date" and times.parsed:
            return times.parsed
        if large := [value for value in numbers if value and abs(value) >= 10_000]:
            raise WordfieldError(
                f'In the column "{self.name}", {large[0]} is not a date. Give a number as the bin.'
            )
        return [None if value is None else (int(value // 1),) for value in numbers]


def _as_date(value: Any) -> tuple[Any, ...]:
    """A number is compared as a date of which only the year is known. A missing value is ()."""
    return value if isinstance(value, tuple) else () if value is None else (value,)


def _leading_number(name: str) -> float | None:
    found = _LEADING_NUMBER.match(name)
    return float(found[0].replace(",", ".")) if found else None


def _range(low: int, width: int) -> str:
    return str(low) if width == 1 else f"{low}{'-' if low >= 0 else ' to '}{low + width - 1}"


_UNITS: dict[str, tuple[Callable[[Date], int | None], Callable[[int], str]]] = {
    "year": (lambda date: date[0], str),
    "month": (
        lambda date: 12 * date[0] + date[1] - 1,
        lambda step: date_text((step // 12, step % 12 + 1)),
    ),
    "day": (
        lambda date: datetime.date(*date).toordinal() if date[0] > 0 else None,
        lambda step: datetime.date.fromordinal(step).isoformat(),
    ),
}
