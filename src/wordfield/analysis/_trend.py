"""The shares of one query's senses, period by period or category by category."""

from collections.abc import Iterator
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any

import numpy as np

from .._errors import WordfieldError, require_at_least, some
from .._files import PathLike
from .._tables import write_csv
from .._version import __version__
from ..corpus import Passage, Periods
from ..model import UNSURE, Model, Senses
from ..plots import Course, Plotted
from ..reading import Bin
from ._intervals import intervals
from ._shares import FEWEST_DOCUMENTS, Integers, change_p, stated, tally
from ._step import Split, rises, standing_out

LEVEL = 0.05
_CONFIDENT = 0.9
_CLEAR = 4.0  # standard errors: more than usual, since the time of a step is chosen to fit
_RARE, _FOLD = 0.1, 5  # A new sense had under this share before, and has this many times more.
_MILLION = 1e6


@dataclass(frozen=True)
class TrendRow:
    """One sense in one period. `low` and `high` bound its share, at 95%.

    `documents` hold the word in that period, and `unsure` is the share of its tags there that are
    unsure. What cannot be known is None: shares where the word is absent, and rates too where
    there is no text.
    """

    period: str
    sense: str
    label: str
    count: int
    share: float | None
    low: float | None
    high: float | None
    per_million: float | None
    per_million_low: float | None
    per_million_high: float | None
    documents: int
    unsure: float | None


@dataclass(frozen=True)
class Change:
    """A sense's rise, as one step: `at` is its first time, and `low` to `high` its interval.

    The sense with the key `rising` goes from the share `before` to the share `after`, at the cost
    above all of `falling`, which goes from `falling_before` to `falling_after`. `kind` is "new"
    (the rising sense), "dying" (the falling one), "replaced" (both of those) or "shift".
    """

    at: str
    low: str
    high: str
    rising: str
    falling: str
    before: float
    after: float
    kind: str
    falling_before: float
    falling_after: float

    @property
    def _dies(self) -> bool:
        return self.kind in ("dying", "replaced")


class Trend(Plotted):
    """How the senses of `word` are shared out in each of the `periods`. Made by `trend`.

    `p` tests for any change in the shares, with the document as the unit; it is 1 where there is
    nothing to test. `q` is `p` adjusted for all the words of `trends`, and `significant` says
    whether it is within the rate. `by` and `bin` made the periods, which are categories unless
    they are `ordered`.
    """

    def __init__(self, model: Model, senses: Senses, periods: Periods) -> None:
        self._model, self._periods = model, periods
        self.word, self.periods, self.ordered = senses.word, periods.labels, periods.ordered
        self.by, self.bin = periods.by, periods.bin
        documents = model.corpus._documents_of(senses.positions)
        placed = periods.codes[documents] >= 0
        self._documents, self._counts = tally(documents[placed], senses.labels[placed], len(senses))
        p = change_p(self._counts, periods.codes[self._documents], self.ordered)
        self._tested = p is not None
        self._edited = senses._word.entry.origin in ("edited", "taught")
        self.p = self.q = 1.0 if p is None else p
        self.significant = self.p <= LEVEL

    def __repr__(self) -> str:
        return f"<Trend of {self.word!r} by {self.by}: p = {self.p:.2g}>"

    @cached_property
    def senses(self) -> Senses:
        """The senses that are counted."""
        return self._model.senses(self.word)

    @cached_property
    def forms(self) -> dict[str, int]:
        """How often each wording of the query matched."""
        return self.senses.forms

    @cached_property
    def _codes(self) -> Integers:
        """The period of each of the senses' positions, or -1."""
        return self._periods.codes[self._model.corpus._documents_of(self.senses.positions)]

    @property
    def unsure(self) -> float:
        """The share of the counted tags that are unsure."""
        unsure = self.senses.confidence[self._codes >= 0] < UNSURE
        return float(unsure.sum() / max(len(unsure), 1))

    def _numbers(self) -> tuple[Any, Any]:
        periods, size, counts = self._periods, len(self.periods), self._counts
        codes, everywhere = periods.codes[self._documents], periods.codes[periods.documents]
        lengths = periods.lengths[periods.documents]
        in_all = np.zeros((len(lengths), counts.shape[1]), np.int64)
        in_all[periods.documents.searchsorted(self._documents)] = counts
        totals = np.column_stack([np.bincount(codes, column, size) for column in counts.T])
        with np.errstate(invalid="ignore"):
            share = totals / totals.sum(axis=1, keepdims=True)
            rate = totals / np.bincount(everywhere, lengths, size)[:, None]
        # The only sense has all the uses, whatever the documents.
        ends = intervals(counts, counts.sum(axis=1), codes, size) if counts.shape[1] > 1 else None
        shares = [share, *([share] * 2 if ends is None else ends)]
        rates = _MILLION * np.array([rate, *intervals(in_all, lengths, everywhere, size)])
        return totals.astype(np.int64), np.concatenate([shares, rates]).transpose(1, 2, 0)

    @cached_property
    def rows(self) -> list[TrendRow]:
        """A row for each period and sense."""
        return list(self._rows())

    def _rows(self) -> Iterator[TrendRow]:
        (totals, numbers), size, placed = self._numbers(), len(self.periods), self._codes >= 0
        documents = np.bincount(self._periods.codes[self._documents], minlength=size).tolist()
        unsure = np.bincount(self._codes[placed], self.senses.confidence[placed] < UNSURE, size)
        for k, period in enumerate(self.periods):
            counts = totals[k].tolist()
            doubt = float(unsure[k] / sum(counts)) if documents[k] else None
            for sense, count, values in zip(self.senses, counts, numbers[k].tolist(), strict=True):
                known: Any = [None if np.isnan(value) else value for value in values]
                known += [documents[k], doubt]
                yield TrendRow(period, sense.key, sense.label, count, *known)

    @cached_property
    def _splits(self) -> list[Split]:
        if not self._tested:
            return []
        if self.ordered:
            return rises(self._counts, self._periods.fine.codes[self._documents].astype(np.int64))
        return [standing_out(self._counts, self._periods.codes[self._documents])]

    @property
    def size(self) -> float:
        """The share of uses that change sense at the largest step, less two standard errors."""
        return max((split.size for split in self._splits), default=0.0)

    @cached_property
    def changes(self) -> list[Change]:
        """The largest rise of a sense, and then each other clear one.

        There are none for categories, or unless `p` is 0.05 or less.
        """
        if not self.ordered or self.p > LEVEL:
            return []
        clear = self._splits[:1] + [split for split in self._splits[1:] if split.score > _CLEAR]
        return list(map(self._change, clear))

    @property
    def change(self) -> Change | None:
        """The first of the `changes`."""
        return next(iter(self.changes), None)

    def _change(self, split: Split) -> Change:
        _, later, up, _, earliest, latest = split
        sides = (self._counts[side].sum(axis=0) for side in (~later, later))
        before, after = (side / side.sum() for side in sides)
        down = int(np.argmin(after - before))
        new = before[up] < min(_RARE, after[up] / _FOLD)
        dying = after[down] < min(_RARE, before[down] / _FOLD)
        labels, codes, _ = self._periods.fine
        return Change(
            at=labels[codes[self._documents[later]].min()],
            low=labels[earliest],
            high=labels[latest],
            rising=self.senses[up].key,
            falling=self.senses[down].key,
            before=float(before[up]),
            after=float(after[up]),
            kind=("shift", "dying", "new", "replaced")[2 * int(new) + int(dying)],
            falling_before=float(before[down]),
            falling_after=float(after[down]),
        )

    def positions(self, period: int | str, sense: int | str | None = None) -> Integers:
        """Where the word, or one sense, occurs in a period, given by its label or its index.

        Raises WordfieldError for an unknown period or sense.
        """
        here = self._codes == self._periods.index(period)
        return self.senses.positions[here if sense is None else here & self._of(sense)]

    def _of(self, sense: int | str) -> Any:
        return self.senses.labels == self.senses._index(sense)

    def earliest(self, sense: int | str, topn: int = 3) -> list[Passage]:
        """The first confident passages of a sense, each the surest of another document.

        Confident is 0.9 or more, or the surer half of the sense's tags if that is more of them.
        Raises WordfieldError for an unknown sense.
        """
        return self.senses[0]._quote(self.senses._rows_at(self._earliest(sense, topn).tolist()))

    def _earliest(self, sense: int | str, topn: int) -> Integers:
        require_at_least(0, topn=topn)
        own = self._of(sense) & (self._codes >= 0)
        positions, confidence = self.senses.positions[own], self.senses.confidence[own]
        if not len(positions):
            return positions
        sure = confidence >= max(min(_CONFIDENT, np.median(confidence)), UNSURE)
        documents = self._model.corpus._documents_of(positions[sure])
        order = np.lexsort((-confidence[sure], documents, self._periods.fine.codes[documents]))
        return positions[sure][order[np.diff(documents[order], prepend=-1) != 0][:topn]]

    @property
    def summary(self) -> str:
        """In a sentence or two: whether the shares changed, and when."""
        word, across = f'"{self.word}"', "change" if self.ordered else "differ"
        if self._counts.shape[1] == 1:
            return f"{word} has one sense, so it has no shares to test."
        if not self._tested:
            return f"The senses of {word} cannot be tested. {needs_of_test(self.by)}"
        shares, how = f"The shares of the senses of {word}", f"{across} with {self.by}"
        if self.p > LEVEL:
            return f"{shares} were not found to {how} ({stated(self.p)})."
        return " ".join([f"{shares} {how} ({stated(self.p)}).", *map(self._told, self.changes)])

    def _told(self, step: Change) -> str:
        rise = (
            f'{step.rising}, "{self.senses[step.rising].label}", rises from {step.before:.0%} to '
            f"{step.after:.0%} of uses at {step.at} (95% interval {step.low} to {step.high})"
        )
        fall = (
            f', while {step.falling}, "{self.senses[step.falling].label}", falls from '
            f"{step.falling_before:.0%} to {step.falling_after:.0%}"
        )
        return f"{rise}{fall * step._dies}."

    @property
    def method(self) -> str:
        """A paragraph for a methods section."""
        senses, placed = self.senses, self._codes >= 0
        uses, own = int(placed.sum()), int(senses.by_user[placed].sum())
        forms = f" (forms: {some(list(self.forms))})" if list(self.forms) != [self.word] else ""
        left = [
            f"{count:,} {what}"
            for count, what in (
                (len(placed) - uses, f"in documents with no {self.by}"),
                (len(senses.aside), "set aside by the user"),
            )
            if count
        ]
        return (
            f'wordfield {__version__} counted {uses:,} uses of "{self.word}"{forms} in '
            f"{len(self._documents):,} of {len(self._periods.documents):,} documents, in "
            f"{self._periods.describe()}. {self._periods.describe_filter()}Senses: {len(senses)}, "
            f"{_origin(senses)}. The user set {own:,} of the tags, and the machine the rest; "
            f"{self.unsure:.0%} have a confidence under {UNSURE:g}. "
            + (f"Uses left out: {' and '.join(left)}. " if left else "")
            + "The document is the unit, and the tags are taken as given. Intervals are Wilson's "
            "at 95%, widened by the design effect of uses that cluster in documents. "
            f"{method_of_test(self.ordered)} {self.summary}"
        )

    def record(self) -> dict[str, Any]:
        """The word, its test and its change, as a row of a table."""
        row = {"word": self.word, "count": int(self._counts.sum())}
        row |= {name: getattr(self, name) for name in ("size", "p", "q", "significant")}
        if not self.ordered:
            apart = (self._periods.codes[self._documents[s.later][0]] for s in self._splits)
            return row | {"stands_out": next((self.periods[k] for k in apart), None)}
        return row | {part.name: getattr(self.change, part.name, None) for part in fields(Change)}

    def to_csv(self, path: PathLike) -> None:
        """Write the rows. A gap is an empty cell."""
        write_csv(path, map(vars, self.rows))

    def _drawn(self) -> Course:
        rise = None
        if step := self.change:
            at, low, high = map(self._periods.place, (step.at, step.low, step.high))
            name = f"“{self.senses[step.rising].label}” rises at {step.at}"
            rise = f"{name} ({step.low} to {step.high})", at, low, high
        return Course(
            self.word,
            self.by,
            self.periods,
            self.ordered,
            names=[sense.label for sense in self.senses],
            rows=self.rows,
            units=[row.documents for row in self.rows[:: len(self.senses)]],
            share_title="Share of the word’s uses",
            note=stated(self.p) if self._tested else "",
            rise=rise,
        )


def _origin(senses: Senses) -> str:
    """Who made the senses, and with what."""
    entry = senses._word.entry
    encoder = f" with the encoder {senses.encoder}" if senses.encoder else ""
    if entry.origin == "taught":
        return f"taught by the user from examples{encoder}"
    how = "edited and partly taught" if any(sense.examples for sense in entry.senses) else "edited"
    return f"found by the machine{encoder}" + f" and {how} by the user" * (entry.origin == "edited")


def needs_of_test(by: str) -> str:
    """Why a test may be impossible."""
    return (
        f"A test takes {FEWEST_DOCUMENTS} documents that use the word and differ in its senses, "
        f"some with the same {by} and some with another."
    )


def method_of_test(ordered: bool) -> str:
    """The sentences of a methods section that describe the test."""
    start = (
        "Shares were tested by Pillai's trace under permutation of the documents, with p from a "
        "beta curve fitted to its first three exact moments"
    )
    if not ordered:
        return f"{start}."
    return (
        f"{start}; Simes's rule joins a test of any difference between periods with one of a "
        "linear trend. A sense's rise is dated by its least-squares single step, with a "
        "likelihood-ratio interval."
    )


def require_model(model: object) -> None:
    if not isinstance(model, Model):
        raise WordfieldError(
            f"Senses are stored in a model, not in a {type(model).__name__}. "
            "Make one with wordfield.build, or open one with wordfield.load."
        )


def trend(model: Model, query: str, by: str | None = None, bin: Bin = None) -> Trend:
    """The shares of a query's senses in each period or category of the metadata column `by`.

    `bin` is the width of a period, or "year", "month" or "day". With no `by`, the first column of
    dates or years is taken, with a round bin; or else the groups. Raises `WordfieldError` for a
    bad query, column or bin, and `UnknownWordError` for a word that the texts lack.

    >>> power = trend(model, "power", by="year", bin=20)
    >>> power.p, power.change.at, power.rows[0].share
    >>> power.plot("power.pdf")
    """
    require_model(model)
    periods = Periods(model.corpus, by, bin)
    named = model._sense(query)
    senses = named[0] if named else model.senses(query)
    found = Trend(model, senses, periods)
    if not len(found._documents):
        raise WordfieldError(f'"{found.word}" occurs in no document that has a {periods.by}.')
    found.senses = senses
    return found
