"""The documents of a corpus, sorted into periods or categories by a column of metadata."""

import re
from functools import cached_property
from itertools import takewhile

import numpy as np

from .._errors import WordfieldError, some, warn
from ..reading import Bin, checked_bin, column_key
from ._column import Classes, Column
from ._corpus import Corpus

_MOST_CHOSEN = 16  # periods, where the bin is not given
_WIDTHS = [width * 10**power for power in range(30) for width in (1, 2, 5)]
_YEARS = (500, 2200)
_WHOLE = re.compile(r"-?[0-9]+")
_NUMBERED = re.compile(r"(\D*)([0-9]+)(\D*)")
_AUTHOR = re.compile(
    r"(author|autor|autore|auteur|verfasser|writer|creator|speaker|sender|user|participant)s?"
    r"[ _-]?(name|id)?",
    re.IGNORECASE,
)
_TITLE = re.compile(
    r"(t[ií]tulo|titolo|titre|titel|title|book|work|novel)[ _-]?(title|name|id)?", re.IGNORECASE
)


class Periods:
    """`codes` has each document's index among the `labels`, or -1 if it has no value.

    With no `by`, the column is the first of dates or years, or else the groups. With no `bin`, a
    round one is chosen. Categories are `ordered` if `bin` lists them, or they are numbered alike.
    """

    def __init__(self, corpus: Corpus, by: str | None = None, bin: Bin = None) -> None:
        self.corpus, self.by = corpus, (name := by or default_column(corpus))
        # A column of times that was misread would have been chosen, had it come first.
        meant = [name] if by else takewhile(lambda other: other != name, corpus.metadata)
        for column in map(corpus.metadata._column, meant):
            if column.values.spoiled == "times":
                spoiled = column.refusal("the column was read as text, and not as times")
                if bin is not None or not by:
                    raise spoiled
                warn(f'{spoiled} The categories of "{name}" are compared as they are written.')
        self.bin = round_bins(corpus, name)[0] if bin is None else checked_bin(bin)
        self.labels, codes, self.ordered = binned(corpus, name, self._listed() or self.bin)
        self.codes = codes.astype(np.int64)
        if len(filled := np.unique(codes[codes >= 0])) < 2:
            found = f"only {self.labels[filled[0]]}" if len(filled) else "no value"
            remedy = "a bin that divides its values, or another" if bin else "another"
            raise WordfieldError(
                f'The column "{name}" gives {found}, and a trend needs two periods or categories. '
                f"Choose {remedy} column. The columns: {some(list(corpus.metadata))}."
            )

    def _listed(self) -> Bin:
        """Edges that begin and end with the texts; or categories such as T1 to T4, in order."""
        if self.bin:
            return _edges(self.corpus, self.by, self.bin)
        labels, _, ordered = binned(self.corpus, self.by)
        if ordered or role(self.by) or not 2 < len(labels) <= _MOST_CHOSEN:
            return None
        parts = [found for label in labels if (found := _NUMBERED.fullmatch(label))]
        if len(parts) < len(labels) or len({(found[1], found[3]) for found in parts}) > 1:
            return None
        return [found[0] for found in sorted(parts, key=lambda found: int(found[2]))]

    @cached_property
    def fine(self) -> Classes:
        """The column in its own unit, such as years, unless the periods are finer still."""
        labels, codes, _ = binned(self.corpus, self.by)
        timed = _axis(self.corpus, self.by).values.type != "text"
        if timed and len(labels) > len(self.labels) and codes[self.codes >= 0].min() >= 0:
            # One year may be cut by the edge of a period, if the edges are days.
            pairs = np.unique(np.column_stack([codes, self.codes])[self.codes >= 0], axis=0)
            if np.diff(pairs[:, 0]).all():
                return Classes(labels, np.where(self.codes < 0, -1, codes), True)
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
        return self.fine.labels[self.fine.codes[self.corpus.documents_of(np.array(position))]]

    def place(self, time: str) -> float:
        """Where a label of `fine` lies on an axis that has each period's middle at its index."""
        labels, codes, _ = self.fine
        code = labels.index(time)
        period = self.codes[np.argmax(codes == code)]
        inside = codes[self.codes == period]
        return float(period + (code - inside.min()) / (np.ptp(inside) + 1) - 0.5)

    def describe(self) -> str:
        """Such as: 12 periods of "year" (1790-1799 to 2000-2019)."""
        if not self.ordered:
            return f'{len(self.labels):,} categories of "{self.by}"'
        return (
            f'{len(self.labels):,} periods of "{self.by}" ({self.labels[0]} to {self.labels[-1]})'
        )


def _axis(corpus: Corpus, name: str) -> Column:
    """The column "group" has the groups as they were read. On an axis it is the present ones."""
    grouped_by = set(map(column_key, (corpus.view or {}).get("by", ())))
    if column_key(name) == "group" and grouped_by - {"group"}:
        return corpus._view.books.columns()[1]
    return corpus.metadata._column(name)


def binned(corpus: Corpus, name: str, bin: Bin = None) -> Classes:
    """A column's periods, the empty ones too, or its categories; and each document's."""
    return _axis(corpus, name).classes(checked_bin(bin))


def _edges(corpus: Corpus, name: str, bin: Bin) -> Bin:
    """A width of whole numbers as edges that begin and end with the texts; any other as it is."""
    labels, bin = binned(corpus, name).labels, checked_bin(bin)
    if not (isinstance(bin, int) and labels and all(map(_WHOLE.fullmatch, labels))):
        return bin
    first, last = int(labels[0]), int(labels[-1])
    binned(corpus, name, bin)  # which refuses too many periods
    return [first, *range((first // bin + 1) * bin, last + 1, bin), last + 1]


def classes(corpus: Corpus, name: str, bin: Bin = None) -> Classes:
    """A column's periods of this `bin`, or without one its very values."""
    if bin:
        return binned(corpus, name, _edges(corpus, name, bin))
    return corpus.metadata._column(name).categories()


def role(name: str) -> str | None:
    """What a column of this name holds, if that is "author" or "title"."""
    return "author" if _AUTHOR.fullmatch(name) else "title" if _TITLE.fullmatch(name) else None


def time_column(corpus: Corpus) -> str | None:
    """The first column of dates or years that has two values."""
    for name, kind in corpus.metadata.types.items():
        labels = binned(corpus, name).labels if kind != "text" else []
        named = kind == "date" or column_key(name) in ("year", "date")  # Perhaps years BC.
        if len(labels) > 1 and (named or all(map(_is_year, (labels[0], labels[-1])))):
            return name
    return None


def default_column(corpus: Corpus) -> str:
    """The column of time, if there is one; or else groups, or books."""
    return time_column(corpus) or ("group" if len(corpus.groups) > 1 else "book")


def _is_year(label: str) -> bool:
    return label.isdecimal() and _YEARS[0] <= int(label) <= _YEARS[1]


def round_bins(corpus: Corpus, name: str) -> list[Bin]:
    """The narrowest width of 1, 2 or 5 and some zeros that leaves few periods, and wider ones."""
    if _axis(corpus, name).values.type == "text":
        return [None]
    labels = binned(corpus, name).labels
    try:
        span = float(labels[-1].replace(",", ".")) - float(labels[0].replace(",", "."))
    except (ValueError, IndexError):  # Months or days, which are natural only over a short span.
        return [None, "month", "year"]
    if len(labels) <= _MOST_CHOSEN:
        return [None, *(width for width in (2, 5) if width < span)]
    return [width for width in _WIDTHS if width * (_MOST_CHOSEN - 1) >= span][:3]
