"""The words whose meaning changed most: all are screened, and the encoder reads the likeliest."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
from scipy.stats import false_discovery_control

from .._errors import WordfieldError, require_at_least, some
from .._progress import Progress, Report, ambient
from .._tables import Table, columns_of
from .._version import __version__
from .._workers import one_thread
from ..contexts import COUNTS
from ..corpus import Passage, Periods, parse
from ..model import Audit, Model, Senses, Words, edited_words, sense_threshold
from ..reading import Bin
from ..senses import cluster
from ._course import OverPeriods
from ._design import MANY_WORDS, Design, along
from ._occurrences import cited
from ._permutation import TEST, Integers, Tally, permutation_test, require_rate
from ._sampling import sample_size, sampled_tags
from ._screen import FEWEST_USES, SIDE, contrast, contrasts, screen, without_names
from ._trend import DATING, Change, Trend, require_model

_CANDIDATES, _DESCRIBED = 240, 20
_GLANCE, _KEPT = 24, 4  # uses that are read first; then one word in so many is read on
_CHANCE = 0.5  # times the squared distance that chance adds, which is taken off besides
_LIKELY = 0.01  # the p-value of a word that comes before the rest, though not significant
_CLUSTERED = 300  # points


class _Reading(NamedTuple):
    """What a sample of a word's uses shows. `least` is the smallest p that it could have given."""

    shift: float
    p: float = 1.0
    least: float = 0.0


class Discovery(Trend):
    """A word of `Trends`. Its senses are found when they are first needed.

    `shift` is the distance between its mean meanings on the two sides of its largest change. That,
    `p` and the change rest on a sample of its uses, and `rows` on them all. It `moved` if it was
    read in full and shows a shift, significant or not.
    """

    def __init__(
        self, model: Model, word: str, reading: _Reading, periods: Periods, design: Design
    ) -> None:
        OverPeriods.__init__(self, periods, design)
        self._model, self._described = model, False
        self.moved = reading.shift > 0 and reading.p < 1
        self.word = word
        self.shift, self.p, self.q, self.significant = reading.shift, reading.p, 1.0, False

    @cached_property
    def senses(self) -> Senses:  # type: ignore[override]
        """The senses that are counted. A word that changed is cut in two at least."""
        senses = self._model.senses(self.word)
        return senses.recut(2) if len(senses) == 1 and self.moved else senses

    @cached_property
    def _audits(self) -> Sequence[Audit]:  # type: ignore[override]
        return self._model.audits(self.word)

    @cached_property
    def _tags(self) -> tuple[Integers, Integers]:
        return sampled_tags(self.senses, self._design)

    @property
    def what(self) -> str:
        """In words: from which sense to which, and when or where."""
        if not self._splits:
            return "Its senses show no change."
        split = self._splits[0]
        change = split.after - split.before
        old, new = (
            f'"{self.senses[k].label}" ({split.before[k]:.0%} → {split.after[k]:.0%})'
            for k in (int(change.argmin()), split.sense)
        )
        cut = " The model counts these as one sense, until you recut it in two."
        cut *= len(self._model.senses(self.word)) < len(self.senses)
        if not self.ordered:
            return f"From {old} to {new}, in {self.periods[split.at]}.{cut}"
        step = self._change(split)
        when = f"at {step.at} ({step.low} to {step.high})" if step.at else "at no clear date"
        return f"From {old} to {new}, {when}.{cut}"

    @cached_property
    def passages(self) -> list[Passage]:
        """A typical use of the falling sense before the change, and of the rising one after it."""
        if not self._splits:
            return []
        split, (positions, labels) = self._splits[0], self._tags
        points, chosen = self._model.points(self.word, positions), []
        kinds = (split.after - split.before).argmin(), split.sense
        for side, kind in zip(self._sides(split), kinds, strict=True):
            typical = points[side] @ points[labels == kind].sum(axis=0)
            chosen.append(positions[side[np.lexsort((typical, labels[side] == kind))[-1]]])
        return self.senses.passages_at(chosen)

    def record(self, described: bool = False) -> dict[str, Any]:
        """The word and its test; and its change, if it is `described` or among the first 20."""
        count = np.sum(self._design.cell_of(self._design.corpus.find(self.word)) >= 0)
        row: dict[str, Any] = dict.fromkeys(_columns(self.ordered))
        if described or self._described:
            row |= super().record() | {"what": self.what}
            row |= dict(zip(_QUOTED, (cited([each]) for each in self.passages), strict=False))
        own = {name: getattr(self, name) for name in ("word", "shift", "p", "q", "significant")}
        return row | own | {"count": int(count)}


_QUOTED = "passage_before", "passage_after"


def _columns(ordered: bool) -> list[str]:
    change = columns_of(Change) if ordered else ["stands_out"]
    return ["word", "count", "shift", "size", "p", "q", "significant", *change, "what", *_QUOTED]


class Trends(list[Discovery], Table):
    """The words that were read: the significant first, and each part by shift. Made by `trends`.

    `screened` counts the words that `q` allows for, and `unread` those that `words` left out.
    """

    def __init__(
        self,
        model: Model,
        readings: dict[str, _Reading],
        screened: int,
        unread: int,
        periods: Periods,
        design: Design,
        fdr: float,
    ) -> None:
        self._model, self._periods, self._design, self._fdr = model, periods, design, fdr
        self.by = periods.by
        self.bin = periods.bin
        self.unit = design.unit
        self.warning = design.warning
        self.screened, self.unread = screened, unread
        self._least = min((each.least for each in readings.values() if each.least), default=0)
        found = [Discovery(model, *pair, periods, design) for pair in readings.items()]
        # A word's p does not depend on why it was read. So with p = 1 for each of the others, the
        # rate holds however the screen chose.
        p = np.pad([each.p for each in found], (0, screened - len(found)), constant_values=1)
        p[: len(found)][[not each.moved for each in found]] = 1
        for each, q in zip(
            found, false_discovery_control(p).tolist() if found else (), strict=False
        ):
            each.q, each.significant = q, q <= fdr
        super().__init__(
            sorted(
                found, key=lambda t: (not t.significant, not t.moved, t.p > _LIKELY, -t.shift, t.p)
            )
        )
        for each in self[:_DESCRIBED]:
            each._described = each.moved

    @property
    def columns(self) -> list[str]:
        """The names of the columns."""
        return _columns(self._periods.ordered)

    @property
    def summary(self) -> str:
        """How many words changed, and at what error rate."""
        changed, design = sum(each.significant for each in self), self._design
        return (
            f"{design.caution}Meaning {'changes' if self._periods.ordered else 'differs'} with "
            f"{self.by} for {changed:,} of the {len(self):,} words read, at a false-discovery rate "
            f"of {100 * self._fdr:g}%.{design.too_few(self._least, self._fdr / 2) * (not changed)}"
        ).removesuffix(".")

    @property
    def method(self) -> str:
        """A paragraph for a methods section."""
        design, model = self._design, self._model
        edited = sorted({*edited_words(model)} & {each.word for each in self})
        screened = (
            f"It screened the {self.screened:,} words of {FEWEST_USES} uses or more by the change "
            "of the words around them, and read the likeliest, but for names and numbers."
        )
        said = [
            f"{design.caution}wordfield {__version__} sorted {len(np.unique(design.documents)):,} "
            f"documents into {self._periods.describe()}. {design.describe()}",
            screened * (self.screened > len(self)),
            f"The encoder {COUNTS if model.encoder == COUNTS else model.describe()['encoder']} "
            f"read up to {sample_size(model.encoder):,} uses of a word, spread over the units, and "
            "these were clustered into senses.",
            f"The user edited or taught the senses of {some(edited)}." * bool(edited),
            f"Their shares were tested by {TEST}. Benjamini and Hochberg's adjustment covers all "
            f"{self.screened:,} words, with p = 1 for any that was not read in full.",
            DATING * (self._periods.ordered and any(each.moved for each in self)),
            f"{self.summary.removeprefix(design.caution)}.",
        ]
        return " ".join(filter(None, said))


def _read(
    model: Model, design: Design, word: str, most: int, progress: Report, test: bool = True
) -> _Reading:
    """Each use stands for the mean point of its sense, so drift inside one counts for nothing."""
    senses = model.senses(word) if word in edited_words(model) else None
    positions = design.spread(senses.positions if senses else model.corpus.find(word))[:most]
    if len(positions) < 2 * SIDE:
        return _Reading(0.0)
    points = model.points(word, positions, progress)
    with one_thread():
        if senses:
            labels = np.unique(senses.labels_at(positions), return_inverse=True)[1]
        else:
            labels = cluster(points[:_CLUSTERED]).cut(sense_threshold(model, word))
        members = np.float32(labels == np.arange(labels.max() + 1)[:, None])
        centres = members @ points[: len(labels)] / members.sum(axis=1, keepdims=True)
        nearest = (points[len(labels) :] @ centres.T - np.vecdot(centres, centres) / 2).argmax(
            axis=1
        )
        if len(centres) < 2:
            return _Reading(0.0)
        counts = design.count(positions, np.append(labels, nearest), len(centres))
        uses = counts.sum(axis=1, keepdims=True)
        means = counts / np.maximum(uses, 1) @ centres
        found = contrast(contrasts(design), 2 * uses / (uses + 1), means[:, None])
        shifts = (found.distance - _CHANCE * found.noise) / np.maximum(found.lengths, 1e-6)
        shift = round(float(np.where(found.units >= SIDE, shifts, 0).clip(0, 1).max()), 6)
        if not test:
            return _Reading(shift)
        outcome = permutation_test(design.cells, Tally.of_kinds(counts), many=True)
    return _Reading(shift, float(np.nan_to_num(outcome.p[0], nan=1)), outcome.least)


def trends(
    model: Model,
    by: str | None = None,
    bin: Bin = None,
    *,
    unit: str | None = None,
    within: str | None = None,
    words: Words | None = None,
    fdr: float = 0.05,
    progress: Report | None = None,
) -> Trends:
    """The words whose meaning changed most, at a false-discovery rate of `fdr`.

    Every word with enough uses is screened. The encoder then reads the best `words` of them, 240 by
    default, and the user's edited queries. `words` may also be "all", or a list of queries. What
    was read is kept, so a later call resumes. The other arguments and the errors are `trend`'s.

    >>> [(t.word, t.what) for t in trends(model, by="year", bin=20)[:10]]
    """
    require_model(model)
    require_rate(fdr)
    periods, design = along(model.corpus, by, bin, unit, within, MANY_WORDS)
    design.warn()
    report, most, glanced = progress or ambient, sample_size(model.encoder), {}
    if isinstance(words, Iterable) and not isinstance(words, str):
        queries = list(dict.fromkeys(parse(model.corpus.vocabulary, w).spelling for w in words))
        screened, unread = len(queries), 0
    else:
        if isinstance(words, str) and words != "all":
            raise WordfieldError(f'words is a number, a list of words or "all", not "{words}".')
        limit = None if isinstance(words, str) else _CANDIDATES if words is None else words
        require_at_least(0, words=limit or 0)
        with one_thread():
            ranked, edited = screen(model, design, report), edited_words(model)
        queries = list(islice(without_names(model, design, ranked), limit))
        spelled = [model.corpus.vocabulary.words[word] for word in ranked]
        unread = (
            len(spelled) - 1 - spelled.index(queries[-1])
            if 0 < len(queries) == limit
            else len(spelled) * (limit == 0)
        )
        screened = len({*spelled, *edited})
        if limit and model.encoder != COUNTS:
            glanced = _read_all(model, design, queries, _GLANCE, report)
            best = sorted(queries, key=lambda word: -glanced[word].shift)
            queries = best[: max(len(best) // _KEPT, _DESCRIBED)]
        queries = list(dict.fromkeys([*edited, *queries]))
    readings = glanced | _read_all(model, design, queries, most, report)
    return Trends(model, readings, screened, unread, periods, design, fdr)


def _read_all(
    model: Model, design: Design, queries: list[str], most: int, progress: Report
) -> dict[str, _Reading]:
    readings, stage = {}, f"Reading {most:,} uses each of {len(queries):,} words"
    for done, query in enumerate(queries):

        def report(_: object = None, done: int = done) -> None:
            progress(Progress(stage, done, len(queries)))

        report()
        readings[query] = _read(model, design, query, most, report, most > _GLANCE)
    return readings
