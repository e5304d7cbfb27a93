"""The shares of one query's senses, period by period, and the steps that date a change."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from .. import plots
from .._errors import WordfieldError, counted, require_at_least, some
from .._progress import Report
from .._tables import Record, attributes, columns_of, rows_of
from ..contexts import COUNTS
from ..corpus import Passage
from ..model import UNSURE, Audit, Model, Senses, query_of
from ..reading import Bin
from ._design import FEWEST_UNITS, Design, PeriodDesign
from ._intervals import by_period, corrected
from ._permutation import (
    LEVEL,
    Cells,
    Fit,
    Floats,
    Integers,
    Outcome,
    Regression,
    Tally,
    permutation_test,
    scales,
)
from ._results import INTERVALS, OverPeriods, method_of, stated

DATING = "A rise is dated by its least-squares single step, with a likelihood-ratio interval."
_CORRECTION = (
    "Corrected shares are by prediction-powered inference (Angelopoulos and others, 2023), "
    "stratified by period and tag, from {}; their 95% intervals join a score "
    "interval for the tagging error with that for the sampling of texts. Tests and dates use the "
    "uncorrected tags."
)
_CONFIDENT = 0.9
_CLEAR = 4.0  # standard errors: more than usual, since the time of a step is chosen to fit
_RARE, _FOLD = 0.1, 5  # A new sense had under this share before, and has this many times more.
_RAW_DIFFERENCE = 0.15  # between a rise and that of the raw counts, which is then reported
_LIKELIHOOD_95 = 7.35  # bounds twice the log-likelihood ratio of the true change point
_MOST_CUTS = 400
_WIDEST_INTERVAL = 0.8  # of the time in which the word is used: an interval so long dates nothing


@dataclass(frozen=True)
class TrendRow:
    """One sense in one period. `low` and `high` bound its share, at 95%.

    So many `documents` and `units` hold the word in that period, and `unsure` is the share of its
    tags there that are unsure. What cannot be known is None: shares where the word is absent, and
    rates too where there is no text. `corrected` is the share as audits correct it, if any does.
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
    units: int
    corrected: float | None
    corrected_low: float | None
    corrected_high: float | None


@dataclass(frozen=True)
class Change:
    """A sense's rise, as one step: `at` is its first time, and `low` to `high` its interval.

    Those are None if it cannot be dated. Shares weigh each unit as the test does.
    The sense with the key `rising` goes from the share `before` to the share `after`, at the cost
    above all of `falling`, which goes from `falling_before` to `falling_after`. `kind` is "new"
    (the rising sense), "dying" (the falling one), "replaced" (both of those) or "shift".
    """

    at: str | None
    low: str | None
    high: str | None
    rising: str
    falling: str
    before: float
    after: float
    kind: str
    falling_before: float
    falling_after: float


class Split(NamedTuple):
    """`at` is the first time after a step, or the category that stands out."""

    at: int
    before: Floats  # each sense's share
    after: Floats
    size: float  # the share of uses that change sense, less two standard errors
    rising: int
    falling: int
    score: float = 0  # the rise, in standard errors
    interval: tuple[int, int] | None = None  # it comes after the first time, and by the second


def best_steps(cells: Cells, counts: Integers) -> list[Split]:
    """Each sense's least-squares step up, with the times that a likelihood ratio cannot rule out.

    The largest rise, less two standard errors, is first. Senses are dated one by one, since they
    seldom rise together.
    """
    used = counts.any(axis=1)
    times = np.unique(cells.group[used])
    times = times[np.unique(np.linspace(0, len(times) - 1, _MOST_CUTS).round().astype(int))]
    later = cells.group[:, None] >= times[1:]
    inner = np.minimum(later[used].sum(axis=0), (~later[used]).sum(axis=0)) >= FEWEST_UNITS
    fit, found = _fit(cells, counts, later), []
    for sense, rise in enumerate((fit.after - fit.before).T):
        gain = np.sign(rise) * fit.gain[:, sense]
        best = int(np.argmax(np.where(inner | ~inner.any(), gain, -np.inf)))
        if rise[best] > 1e-9:
            near = np.flatnonzero(gain >= gain[best] - _LIKELIHOOD_95 * fit.spread[best, sense])
            low, high = times[[near[0], near[-1] + 1]].tolist()
            interval = (low, high) if high - low < _WIDEST_INTERVAL * np.ptp(times) else None
            error, split = np.sqrt(fit.variance[best, sense]), _split(fit, best, times[best + 1])
            split = split._replace(rising=sense, score=rise[best] / error, interval=interval)
            found.append((round(2 * error - rise[best], 9), split))
    return [split for _, split in sorted(found, key=lambda pair: pair[0])]


def standing_out(cells: Cells, counts: Integers, groups: Integers) -> Split:
    """The one of these groups that differs most surely from all others."""
    fit = _fit(cells, counts, cells.group[:, None] == groups)
    best = int(fit.gain.sum(axis=1).argmax())
    return _split(fit, best, groups[best])


def _fit(cells: Cells, counts: Integers, marked: Floats) -> Fit:
    """By the regression that the test uses, and so with its weights; in shares."""
    fit = Regression(cells, Tally.of_kinds(counts), marked, dating=cells.ordered).fit()
    scale = scales(counts)
    return Fit(fit.before / scale, fit.after / scale, fit.variance / scale**2, fit.gain, fit.spread)


def _split(fit: Fit, column: int, at: int) -> Split:
    before, after = (side[column].clip(0, 1).round(9) + 0.0 for side in (fit.before, fit.after))
    change, error = after - before, np.sqrt(fit.variance[column] @ (after > before))
    size = max(float(change @ (after > before) - 2 * error), 0)
    return Split(at, before, after, size, int(change.argmax()), int(change.argmin()))


class Trend(OverPeriods, Record):
    """How the senses of `word` are shared out in each of the `periods`. Made by `trend`.

    `p` tests for any change in the shares; it is 1 where there is nothing to test. `q` is `p`
    adjusted for all the words of `trends`, and `significant` says whether it is within the rate.
    """

    def __init__(self, senses: Senses, design: PeriodDesign, audits: Sequence[Audit]) -> None:
        super().__init__(design)
        self.senses, self.word, self._design, self._audits = senses, senses.word, design, audits
        self.p = self.q = float(self._outcome.p[0])
        self.significant = self.p <= LEVEL

    def __repr__(self) -> str:
        return f"<Trend of {self.word!r} by {self.by}: p = {self.p:.2g}>"

    @property
    def forms(self) -> dict[str, int]:
        """How often each wording of the query matched."""
        return self.senses.forms

    @cached_property
    def _codes(self) -> Integers:
        """The period of each of the senses' positions, or -1."""
        return self._design.group_of(self.senses.positions)

    @cached_property
    def _tags(self) -> tuple[Integers, Integers]:
        """The positions and the senses of the uses that are tested and dated."""
        return self.senses.positions, self.senses.labels

    @cached_property
    def _outcome(self) -> Outcome:
        counts = self._design.count(*self._tags, len(self.senses))
        return permutation_test(self._design.cells, Tally.of_kinds(counts))

    @cached_property
    def _figures(self) -> list[Floats]:
        senses, design = self.senses, self._design
        return by_period(design, design.count(senses.positions, senses.labels, len(senses)))

    @cached_property
    def _sources(self) -> Integers:
        pieces = np.unique(self._design.piece_of(self.senses.positions))
        return self._design.sources(pieces[pieces >= 0])

    @cached_property
    def _corrected(self) -> tuple[Floats, int]:
        return corrected(self._audits, self.senses, self._codes, np.array(self._figures[1:4]))

    @property
    def unsure(self) -> float:
        """The share of the counted tags that are unsure."""
        unsure = self.senses.confidence[self._codes >= 0] < UNSURE
        return float(unsure.sum() / max(len(unsure), 1))

    @cached_property
    def rows(self) -> list[TrendRow]:
        """A row for each period and sense."""
        doubted = self._codes[(self._codes >= 0) & (self.senses.confidence < UNSURE)]
        uses = self._figures[0].sum(axis=1)
        with np.errstate(invalid="ignore"):
            unsure = np.bincount(doubted, minlength=len(uses)) / uses
        names = [sense.key for sense in self.senses], [sense.label for sense in self.senses]
        periods, (documents, units) = np.array(self.periods)[:, None], self._sources
        numbers = *self._figures, documents, unsure[:, None], units, *self._corrected[0]
        return rows_of(TrendRow, periods, *names, *numbers)

    @cached_property
    def _splits(self) -> list[Split]:
        if not self._outcome.tested[0]:
            return []
        design = self._design.fine
        cells, counts = design.cells, design.count(*self._tags, len(self.senses))
        if self.ordered:
            return best_steps(cells, counts)
        return [standing_out(cells, counts, np.unique(cells.group[counts.any(axis=1)]))]

    @property
    def size(self) -> float:
        """The share of uses that change sense at the step of `change`, less two standard errors.

        For categories, the step is from all the others to the one that stands out.
        """
        return self._splits[0].size if self._splits else 0.0

    @cached_property
    def changes(self) -> list[Change]:
        """The largest rise of a sense, and then each other clear one.

        There are none for categories, or unless `p` is 0.05 or less.
        """
        splits = self._splits if self.ordered and self.p <= LEVEL else []
        return [self._change(each) for k, each in enumerate(splits) if not k or each.score > _CLEAR]

    @property
    def change(self) -> Change | None:
        """The first of the `changes`."""
        return next(iter(self.changes), None)

    def _change(self, split: Split) -> Change:
        up, down, times = split.rising, split.falling, self._design.periods.fine.labels
        before, after = split.before.tolist(), split.after.tolist()
        new = before[up] < min(_RARE, after[up] / _FOLD)
        dying = after[down] < min(_RARE, before[down] / _FOLD)
        kind = ("shift", "dying", "new", "replaced")[2 * new + dying]
        dates = [times[k] for k in (split.at, *split.interval)] if split.interval else [None] * 3
        (at, low, high), keys = dates, (self.senses[up].key, self.senses[down].key)
        return Change(at, low, high, *keys, before[up], after[up], kind, before[down], after[down])

    def positions(self, period: int | str, sense: int | str | None = None) -> Integers:
        """Where the word, or one sense, occurs in a period, given by its label or its index.

        Raises WordfieldError for an unknown period or sense.
        """
        here = self._codes == self._design.periods.index(period)
        if sense is not None:
            here &= self.senses.labels == self.senses.index(sense)
        return self.senses.positions[here]

    def earliest(self, sense: int | str, topn: int = 3) -> list[Passage]:
        """The first confident passages of a sense, each the surest of another document.

        Confident is 0.9 or more, or the surer half of the sense's tags if that is more of them.
        Raises WordfieldError for an unknown sense.
        """
        require_at_least(0, topn=topn)
        own = (self.senses.labels == self.senses.index(sense)) & (self._codes >= 0)
        positions, confidence = self.senses.positions[own], self.senses.confidence[own]
        if not len(positions):
            return []
        sure = confidence >= max(min(_CONFIDENT, np.median(confidence)), UNSURE)
        documents = self._design.corpus.documents_of(positions[sure])
        order = np.lexsort(
            (-confidence[sure], documents, self._design.periods.fine.codes[documents])
        )
        firsts = order[np.diff(documents[order], prepend=-1) != 0]
        return self.senses.passages_at(positions[sure][firsts[:topn]])

    def time_of(self, position: int) -> str:
        """The date of the document that holds a position, as finely as the column gives it."""
        return self._design.periods.time_of(position)

    @cached_property
    def summary(self) -> str:  # type: ignore[override]
        word, verb = f'"{self.word}"', "change" if self.ordered else "differ"
        shares, how = f"The shares of the senses of {word}", f"{verb} with {self.by}"
        if len(self.senses) == 1:
            said = f"{word} has one sense, so it has no shares to test."
        elif not self._outcome.tested[0]:
            said = (
                f"The senses of {word} cannot be tested. That takes units ({self.unit}) that "
                f"differ in its senses, some with the same {self.by} and some with another."
            )
        elif self.p > LEVEL:
            said = f"{shares} were not found to {how} ({stated(self.p)})."
            said += self._design.too_few(self._outcome.least)
        else:
            said = " ".join([f"{shares} {how} ({stated(self.p)}).", *map(self._text, self.changes)])
        if self.changes and self._raw_differs(self._splits[0]):
            said += " These shares weigh each unit as the test does, and raw counts give others."
        if self._outcome.tested[0] and self._audits and self._corrected[1]:
            said += " That is by the tags as they stand; the rows also have corrected shares."
        return self.caution + said + self._one_unit(self._sources[1])

    def _text(self, step: Change) -> str:
        said = (
            f'{step.rising}, "{self.senses[step.rising].label}", rises from {step.before:.0%} to '
            f"{step.after:.0%} of uses"
        )
        if step.at:
            said += f" at {step.at} (95% interval {step.low} to {step.high})"
        if step.kind in ("dying", "replaced"):
            said += f', while {step.falling}, "{self.senses[step.falling].label}", falls from '
            said += f"{step.falling_before:.0%} to {step.falling_after:.0%}"
        return said + ("." if step.at else ". It cannot be dated.")

    def _sides(self, split: Split) -> tuple[Integers, Integers]:
        """Which of the tested uses come before a step, and which after it."""
        times = self._design.fine.group_of(self._tags[0])
        later = times >= split.at if self.ordered else times == split.at
        return np.flatnonzero(~later & (times >= 0)), np.flatnonzero(later)

    def _raw_differs(self, split: Split) -> bool:
        raw = [np.mean(self._tags[1][side] == split.rising) for side in self._sides(split)]
        return abs(raw[1] - raw[0] - (split.after - split.before)[split.rising]) > _RAW_DIFFERENCE

    @cached_property
    def method(self) -> str:  # type: ignore[override]
        design, senses, documents = self._design, self.senses, self._sources[0].sum()
        placed, audited = self._codes >= 0, self._corrected[1]
        forms = f" (forms: {some(list(self.forms))})" if list(self.forms) != [self.word] else ""
        outside = f"in documents with no {self.by}"
        outside += " in these periods" * isinstance(self.bin, str)
        outside += " or outside the strata" * bool(self.within)
        reasons = {outside: (~placed).sum(), "set aside by the user": len(senses.aside)}
        left = " and ".join(f"{count:,} {why}" for why, count in reasons.items() if count)
        done = (
            f'counted {counted(placed.sum(), "use")} of "{self.word}"{forms} in {documents:,} of '
            f"{design.n_documents:,} documents, in {design.periods.describe()}. "
            f"Senses: {len(senses)}, {senses.origin}. The user set "
            f"{senses.by_user[placed].sum():,} of the tags, and the machine the rest; "
            f"{self.unsure:.0%} have a confidence under {UNSURE:g}."
        )
        done += f" Uses left out: {left}." * bool(left)
        steps = [
            INTERVALS,
            _CORRECTION.format(counted(audited, "audited passage")) * bool(audited),
            self._test("Shares were") * bool(self._outcome.tested[0]),
            DATING * bool(self.changes),
        ]
        return method_of(design, done, steps, self.summary.removeprefix(self.caution))

    def record(self) -> dict[str, Any]:
        """The word, its test and its change, as a row of a table."""
        row = {"word": self.word, "count": int(np.sum(self._codes >= 0))}
        row |= attributes(self, "size", "p", "q", "significant")
        if not self.ordered:
            return row | {"stands_out": next((self.periods[s.at] for s in self._splits), None)}
        return row | {name: getattr(self.change, name, None) for name in columns_of(Change)}

    @property
    def rise(self) -> tuple[str, float, float, float] | None:
        """The dated `change` as a figure marks it: see `plots.Course`."""
        if not ((step := self.change) and step.at and step.low and step.high):
            return None
        at, low, high = map(self._design.periods.place, (step.at, step.low, step.high))
        name = f"“{self.senses[step.rising].label}” rises at {step.at} ({step.low} to {step.high})"
        return name, at, low, high

    def _course(self) -> "plots.Course":
        lines = self.periods, self.ordered, [sense.label for sense in self.senses], self.rows
        note = stated(self.p) if self._outcome.tested[0] else ""
        return plots.Course(
            self.word, self.by, *lines, "Share of the word’s uses", note, self.rise, self.unit
        )


def sample_size(encoder: str) -> int:
    """How many uses of a word are read, where reading them all would take minutes."""
    return 1000 if encoder == COUNTS else 96


def uses_to_count(senses: Senses, design: Design) -> tuple[Integers, bool]:
    """All the uses, or a sample if the encoder has yet to tag some; and whether it is a sample."""
    if senses.encoder == COUNTS or not senses.pending:
        return senses.positions, False
    sample = design.sample(senses.positions, sample_size(senses.encoder))
    return sample, len(sample) < int(np.sum(design.cell_of(senses.positions) >= 0))


def require_model(model: object) -> None:
    if not isinstance(model, Model):
        raise WordfieldError(
            f"Senses are stored in a model, not in a {type(model).__name__}. "
            "Make one with wordfield.build, or open one with wordfield.load."
        )


def trend(
    model: Model,
    query: str,
    by: str | None = None,
    bin: Bin = None,
    *,
    unit: str | None = None,
    within: str | None = None,
    progress: Report | None = None,
) -> Trend:
    """The shares of a query's senses in each period or category of the metadata column `by`.

    With no `by`, the first column of dates or years is taken, or else the groups. `bin` is the
    width of a period; "year", "month" or "day"; or a list of edges, or of categories in order.
    `unit` is the column whose values are independent evidence, or "document"; by default it is
    chosen. With `within`, like is compared with like: inside each value or period of that column.

    Warns if categories are confounded with time or another column. Raises `WordfieldError` for a
    bad query, column or bin, and `UnknownWordError` for a word that the texts lack.

    >>> power = trend(model, "power", by="year", bin=20)
    >>> power.p, power.change.at, power.rows[0].share
    >>> power.plot("power.pdf")
    """
    require_model(model)
    design = PeriodDesign(model.corpus, by, bin, unit, within)
    senses = model.senses(query_of(model, query), progress=progress)
    if (design.cell_of(senses.positions) < 0).all():
        raise WordfieldError(f'"{senses.word}" occurs in no document that has a {design.by}.')
    design.warn()
    return Trend(senses, design, model.audits(senses.word))
