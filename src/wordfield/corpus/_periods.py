"""The documents of a corpus, sorted into periods or categories by a column of metadata."""

import math
from functools import cached_property

import numpy as np

from .._errors import WordfieldError, some, warn
from ..reading import Bin, checked_bin, date
from ._column import Classes
from ._corpus import Corpus

_MOST_CHOSEN = 16  # periods, where the bin is not given
_YEARS = (500, 2200)
_CELLS_TRIED = 1000


class Periods:
    """`codes` has each document's index among the `labels`, or -1 if it has no value."""

    def __init__(self, corpus: Corpus, by: str | None, bin: Bin) -> None:
        meant = [by] if by else []
        if by is None:
            by, chosen = default_column(corpus)
            meant = list(corpus.metadata) if by in ("group", "book") else []
            bin = chosen if bin is None else bin
        if spoiled := _read_as_text(corpus, meant):
            if bin is not None or len(corpus._column(by).labels) < 2:
                raise spoiled
            warn(f'{spoiled} The categories of "{by}" are compared, in no order of time.')
        self.corpus, self.by, self.bin = corpus, by, checked_bin(bin)
        self.lengths = np.diff(corpus.spans())[:, 0]
        self.labels, codes, self.ordered = corpus._column(by, self.bin)
        self.codes = codes.astype(np.int64)
        self.missing = int(np.count_nonzero(codes < 0))
        self.documents = np.flatnonzero(self.codes >= 0)
        if len(filled := np.unique(self.codes[self.documents])) < 2:
            found = f"only {self.labels[filled[0]]}" if len(filled) else "no value"
            remedy = "a narrower bin, or another" if bin else "another"
            raise WordfieldError(
                f'The column "{by}" gives {found}, and a trend needs two periods or categories. '
                f"Choose {remedy} column. The columns: {some(list(corpus.metadata))}."
            )

    @cached_property
    def fine(self) -> Classes:
        """The column in its own unit, such as years, unless the periods are finer still."""
        labels, codes, ordered = self.corpus._column(self.by)
        if ordered and len(labels) > len(self.labels) and codes[self.documents].min() >= 0:
            return Classes(labels, codes, True)
        return Classes(self.labels, self.codes.astype(np.int32), self.ordered)

    def index(self, period: int | str) -> int:
        """The index of a period that is given by its label or its index."""
        if period in self.labels:
            return self.labels.index(str(period))
        if isinstance(period, str) or not 0 <= period < len(self.labels):
            raise WordfieldError(f'There is no period "{period}". There are: {some(self.labels)}.')
        return period

    def time_of(self, position: int) -> str:
        """The label in `fine` of the document that holds a position."""
        return self.fine.labels[self.fine.codes[self.corpus._documents_of(np.array(position))]]

    def place(self, time: str) -> float:
        """Where a label of `fine` lies on an axis that has each period's middle at its index."""
        labels, codes, _ = self.fine
        period = self.codes[self.documents[np.argmax(codes[self.documents] == labels.index(time))]]
        if isinstance(self.bin, int) and time.removeprefix("-").isdecimal():
            return float(period + int(time) % self.bin / self.bin - 0.5)
        return float(period - 0.5)

    def describe(self) -> str:
        """Such as: 12 periods of "year" (1780-1799 to 2000-2019)."""
        if not self.ordered:
            return f'{len(self.labels):,} categories of "{self.by}"'
        return (
            f'{len(self.labels):,} periods of "{self.by}" ({self.labels[0]} to {self.labels[-1]})'
        )

    def describe_filter(self) -> str:
        """A sentence on the filters of reading and of regrouping, if there are any."""
        views = self.corpus._header["settings"], self.corpus._view or {}
        filters = " and ".join(f'"{view["where"]}"' for view in views if view.get("where"))
        return f"Only documents that pass the filter {filters} were used. " if filters else ""


def _read_as_text(corpus: Corpus, names: list[str]) -> WordfieldError | None:
    """Why a column that is mostly of years or dates has no order, if one of these is such."""
    for column in map(corpus.metadata._column, names):
        if column.values.parsed is None:
            cells = column.cells[:_CELLS_TRIED]
            times = sum(_is_year(str(time[0])) for time in map(date, cells) if time)
            if 2 * times >= len(cells) and not column.categories().ordered:
                return column.refusal("the column was read as text, and not as times")
    return None


def default_column(corpus: Corpus) -> tuple[str, Bin]:
    """A column of dates or years with a round bin, if there is one; or else groups, or books."""
    for name, kind in corpus.metadata.types.items():
        labels = corpus._column(name).labels if kind != "text" else []
        if len(labels) > 1 and (kind == "date" or all(map(_is_year, (labels[0], labels[-1])))):
            return name, round_bin(corpus, name)
    return "group" if len(corpus.groups) > 1 else "book", None


def _is_year(label: str) -> bool:
    return label.isdecimal() and _YEARS[0] <= int(label) <= _YEARS[1]


def round_bin(corpus: Corpus, name: str) -> Bin:
    """The narrowest width of 1, 2 or 5 and some zeros that leaves few enough periods."""
    if corpus.metadata.types[name] == "text":
        return None
    labels = corpus._column(name).labels
    if len(labels) <= _MOST_CHOSEN:
        return None
    try:
        least = (float(labels[-1]) - float(labels[0])) / (_MOST_CHOSEN - 1)
    except ValueError:  # Months or days, which are natural only over a short span.
        return None
    power = 10 ** max(math.floor(math.log10(least)), 0)
    return next(width * power for width in (1, 2, 5, 10) if width * power >= least)
