"""Which words moved between two groups of books, and one word's path through several."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np
from scipy.stats import false_discovery_control

from .. import plots
from .._errors import UnknownWordError, WordfieldError, counted, require_at_least
from .._files import PathLike
from .._progress import Progress, Report, silent
from .._tables import Record, Table, attributes, write_csv
from .._workers import Workers, one_thread
from ..corpus import Corpus, Passage
from ..model import Model, Senses, senses_by_counts
from ..plots import Picture, Size, Waypoint
from ..reading import Bin
from ..vectors import spectral_vectors, with_families
from ._contexts import WINDOW, Means, Places, principal_axes
from ._design import FEWEST_UNITS, Design, Names, between
from ._occurrences import corpus_of
from ._permutation import FEW_SHUFFLES, LEVEL, Floats, Integers, Tally, permutation_test
from ._results import TEST, Result, at_rate, cited, method_of, require_rate, stated
from ._trend import standing_out, uses_to_count

_PASSAGES, _BACKGROUND, _MOST_GROUPS = 3, 600, 500
_CHANCE = 2  # times the squared distance that chance gives on average, which is not counted
_NEGLIGIBLE = 0.005  # a shift that the change of other words' frequencies can cause
_NUMBERS = ("word", "shift", "significant", "p", "q", "count_a", "count_b")
_EVIDENCE = ("sense_change", "senses", "passages_a", "passages_b", "sense_p")


@dataclass(frozen=True)
class _Setup:
    """What the comparisons of one call share."""

    texts: Corpus | Model
    seed: int
    fdr: float
    min_each: int
    threads: int | None
    progress: Report

    def __post_init__(self) -> None:
        require_at_least(0, seed=self.seed)
        require_at_least(1, min_each=self.min_each)
        require_rate(self.fdr)

    @cached_property
    def vectors(self) -> Floats:
        """Those of the whole corpus, which know nothing of any split."""
        if isinstance(self.texts, Model):
            return self.texts.vectors.vectors
        with Workers(self.threads) as workers:
            plain = spectral_vectors(self.texts, workers=workers, progress=self.progress)
        return with_families(self.texts.vocabulary.words, plain)

    @cached_property
    def senses(self) -> Callable[[str], Senses]:
        texts = self.texts
        return texts.senses if isinstance(texts, Model) else senses_by_counts(texts, self.vectors)

    def places(self, design: Design) -> Places:
        return Places(self.vectors, design, self.min_each, self.threads)


@dataclass(frozen=True)
class SenseChange:
    """One sense of a word, with its `key` and share of each side's uses, which may be `sampled`."""

    label: str
    share_a: float
    share_b: float
    key: str
    sampled: bool = False

    def __str__(self) -> str:
        shares = f"{self.label}: {self.share_a:.0%} → {self.share_b:.0%}"
        return shares + " in a sample" * self.sampled


@dataclass(frozen=True)
class _Scored:
    _of: "Comparison" = field(repr=False, compare=False)
    _id: int = field(repr=False)
    word: str
    shift: float
    significant: bool
    p: float
    q: float
    count_a: int
    count_b: int


class Shift(_Scored, Record):
    """How far one word moved between two groups, and the evidence.

    `shift` is 0 for a move that chance explains and about 1 for unrelated contexts. `q` is the
    lowest false-discovery rate at which the word is `significant`. Neighbours, passages and
    senses are worked out on first use.
    """

    def _neighbours(self, side: int) -> list[str]:
        return [self._of._words[k] for k in self._of._places.nearest(self._id, side)]

    @cached_property
    def neighbours_a(self) -> list[str]:
        """The nearest words in the first group."""
        return self._neighbours(0)

    @cached_property
    def neighbours_b(self) -> list[str]:
        """The nearest words in the second group."""
        return self._neighbours(1)

    @cached_property
    def passages_a(self) -> list[Passage]:
        """Passages that show how the first group uses the word."""
        return self._of._places.typical(self._id, 0, _PASSAGES)

    @cached_property
    def passages_b(self) -> list[Passage]:
        """Passages that show how the second group uses the word."""
        return self._of._places.typical(self._id, 1, _PASSAGES)

    @cached_property
    def _senses(self) -> tuple[list[SenseChange], float | None]:
        senses, design = self._of._setup.senses(self.word), self._of._design
        positions, sampled = uses_to_count(senses, design)
        counts = design.count(positions, senses.labels_at(positions), len(senses))
        split = standing_out(design.cells, counts, np.array([1]))
        a, b = split.before.tolist(), split.after.tolist()
        changes = [SenseChange(s.label, a[k], b[k], s.key, sampled) for k, s in enumerate(senses)]
        outcome = permutation_test(design.cells, Tally.of_kinds(counts))
        return changes, float(outcome.p[0]) if outcome.tested[0] else None

    @property
    def senses(self) -> list[SenseChange]:
        """The word's senses, each with its share in either group."""
        return self._senses[0]

    @property
    def sense_p(self) -> float | None:
        """The p-value of `sense_change`, by the test of `trend`; None for a word of one sense."""
        return self._senses[1]

    @property
    def sense_change(self) -> float:
        """The share of occurrences that must change sense to make the groups alike."""
        return sum(abs(sense.share_a - sense.share_b) for sense in self.senses) / 2

    def record(self, evidence: bool = False) -> dict[str, Any]:
        """Its numbers and neighbours. Senses and passages, which are slow, need `evidence`."""
        row = attributes(self, *_NUMBERS)
        row |= {name: ", ".join(getattr(self, name)) for name in ("neighbours_a", "neighbours_b")}
        row |= {"group_a": self._of.name_a, "group_b": self._of.name_b} | dict.fromkeys(_EVIDENCE)
        if evidence:
            row |= {"sense_change": self.sense_change, "sense_p": self.sense_p}
            row |= {"passages_a": cited(self.passages_a), "passages_b": cited(self.passages_b)}
            row["senses"] = "; ".join(map(str, self.senses))
        return row

    def details(self) -> dict[str, Any]:
        """The numbers with neighbours, senses and passages, ready for JSON."""
        return self.record(evidence=True) | {
            "neighbours_a": self.neighbours_a,
            "neighbours_b": self.neighbours_b,
            "senses": [asdict(sense) for sense in self.senses],
            "passages_a": [asdict(each) | {"text": each.text} for each in self.passages_a],
            "passages_b": [asdict(each) | {"text": each.text} for each in self.passages_b],
        }


class Comparison(list[Shift], Result):
    """The words that could be scored: the significant first, each part by shift. Made by `compare`.

    `name_a` and `name_b` name the sides, `unit` what counts as one piece of evidence, and
    `unscored` counts the other words that they use. Where the sides differ strongly in a column of
    metadata, `warning` says so, and `confounder` is the `within` and `bin` that would allow for it.
    """

    def __init__(self, setup: _Setup, design: Design, progress: Report) -> None:
        Result.__init__(self, design)
        self._setup, self._design, self._places = setup, design, (places := setup.places(design))
        (self.name_a, self.name_b), self._words = design.names, design.corpus.vocabulary.words
        shift, p, least = np.full((3, len(self._words)), np.nan)

        def score(words: Integers, found: Means) -> None:
            for k in np.flatnonzero(places.usable[:, words].all(axis=0)).tolist():
                outcome = permutation_test(
                    design.cells, found.tally(k), many=True, shuffles=FEW_SHUFFLES, seed=setup.seed
                )
                if outcome.regression:
                    fit, word = outcome.regression.fit(), words[k]
                    beyond = 1 - _CHANCE / max(outcome.statistic, _CHANCE)
                    distance = ((fit.after - fit.before) ** 2).sum() * beyond
                    # With the usual length too, or words of no particular context would lead.
                    lengths = ((np.array([fit.before, fit.after]) - places.centre) ** 2).sum()
                    shift[word] = distance / (2 / 3 * (lengths + places.spread))
                    p[word], least[word] = outcome.p[0], outcome.least

        places.locate(progress, score)
        if not len(scored := np.flatnonzero(~np.isnan(shift))):
            raise WordfieldError(
                f"No word can be compared: none occurs {setup.min_each} times or more, in "
                f"{FEWEST_UNITS} units or more, in each group. Give each group more text, in one "
                "language."
            )
        shift, p = shift[scored].round(6), p[scored]
        q = false_discovery_control(np.where(shift < _NEGLIGIBLE, 1, p))
        order = np.lexsort((p, -shift, q > setup.fdr))
        columns = scored, shift, q <= setup.fdr, p, q, *places.uses[:, scored]
        rows = zip(*(column[order].tolist() for column in columns), strict=True)
        self._rows = {k: Shift(self, k, self._words[k], *numbers) for k, *numbers in rows}
        self.extend(self._rows.values())
        self.unscored = int(np.count_nonzero(places.uses.sum(axis=0))) - len(self)

        moved = sum(row.significant for row in self)
        finding = f"{moved:,} of {counted(len(self), 'scored word')} moved, {at_rate(setup.fdr)}."
        finding += design.too_few(float(least[scored].min()), setup.fdr / 2) * (not moved)
        sides = design.names, np.bincount(design.cells.group, design.tokens), design.group_units
        a, b = map("{} ({:,.0f} words in {} units)".format, *sides)
        steps = (
            f"A word's place in a unit is the mean spectral vector of the {WINDOW} words on either "
            f"side of it, in {len(places.centre)} dimensions, less the unit's style. "
            f"Words with {setup.min_each} or more occurrences, in {FEWEST_UNITS} or more units of "
            f"each group, were tested by {TEST} (seed {setup.seed}), with Benjamini and Hochberg's "
            f"adjustment. Too rare on one side or both: {counted(self.unscored, 'word')}."
        )
        self.summary = self.caution + finding.rstrip(".")
        self.method = method_of(design, f"compared {a} with {b}.", [steps], finding)

    def __repr__(self) -> str:
        return f"<Comparison of {self.name_a} with {self.name_b}: {self.summary}>"

    def row(self, word: str) -> Shift:
        """One word's row. A `KeyError` says why a word has none."""
        if (index := self._design.corpus.vocabulary.lookup(word)) in self._rows:
            return self._rows[index]
        names, needed = self._design.names, self._setup.min_each
        counts, units = self._places.uses[:, index], self._places.units[:, index]
        if absent := [name for name, count in zip(names, counts, strict=True) if not count]:
            why = f"it does not occur in {' or in '.join(absent)}"
        elif counts.min() < needed:
            why = f"its count is {counts[0]:,} in {names[0]} and {counts[1]:,} in {names[1]}"
            why += f", and each side needs {needed}"
        else:
            side = units.argmin()
            why = f"it occurs in only {units[side]} of the {self._design.group_units[side]} units "
            why += f"({self.unit}) of {names[side]}, and each side needs {FEWEST_UNITS}"
        raise UnknownWordError(f'"{self._words[index]}" cannot be scored: {why}.')

    def explain(self, word: str) -> str:
        """In a sentence: whether the word moved, or why it could not be scored."""
        try:
            row = self.row(word)
        except UnknownWordError as reason:
            return str(reason)
        verdict = "moved" if row.significant else "did not move more than chance allows"
        return (
            f'"{row.word}" {verdict}: shift {row.shift:.2f}, q = {row.q:.2g}, '
            f"rank {self.index(row) + 1:,} of {len(self):,}."
        )

    def to_csv(self, path: PathLike, topn: int = 20) -> None:
        """Write every row, and the first `topn` with senses and passages."""
        require_at_least(0, topn=topn)
        write_csv(path, (row.record(rank < topn) for rank, row in enumerate(self)))

    def picture(self, topn: int = 10, words: Sequence[str] = ()) -> Picture:
        """`words` and the first `topn` at both their places, among the least moved half."""
        require_at_least(0 if words else 1, topn=topn)
        rows = list(dict.fromkeys([*map(self.row, words), *self[:topn]]))
        steady = sorted(row._id for row in self[len(self) // 2 :] if row not in rows)[:_BACKGROUND]
        moved, background = (self._places.places[:, ids] for ids in ([r._id for r in rows], steady))
        axes = principal_axes(moved[0] - moved[1], background.mean(axis=0))
        return Picture(
            name_a=self.name_a,
            name_b=self.name_b,
            words=[row.word for row in rows],
            xy_a=moved[0] @ axes,
            xy_b=moved[1] @ axes,
            shifts=[row.shift for row in rows],
            significant=[row.significant for row in rows],
            neighbours_a=[row.neighbours_a for row in rows],
            neighbours_b=[row.neighbours_b for row in rows],
            background=[self._words[word] for word in steady],
            background_a=background[0] @ axes,
            background_b=background[1] @ axes,
        )

    def plot(
        self,
        path: PathLike,
        topn: int = 10,
        *,
        words: Sequence[str] = (),
        size: Size = None,
        greyscale: bool = False,
    ) -> None:
        """Draw the two maps, with arrows for `words` and the first `topn`: PNG, SVG or PDF."""
        plots.plot_shifts(self.picture(topn, words), path, size, greyscale)


def compare(
    texts: Corpus | Model,
    a: Names,
    b: Names,
    *,
    unit: str | None = None,
    within: str | None = None,
    bin: Bin = None,
    seed: int = 0,
    fdr: float = 0.05,
    min_each: int = 10,
    threads: int | None = None,
    progress: Report | None = None,
) -> Comparison:
    """Rank words by how far they moved between the books or groups named in `a` and in `b`.

    A word needs `min_each` occurrences on each side. It is judged against shuffles of the units,
    at a false-discovery rate of `fdr`. `unit` is a column, "document" or "block"; by default it is
    chosen. With `within`, a column of metadata, like is compared with like: inside each of its
    values, or of its periods of width `bin`.

    Warns of any column in which the two sides differ strongly. Raises `WordfieldError` for an
    unknown book or column, or sides with too little in common.

    >>> result = compare(model, "Democratic", "Republican", within="year", bin=20)
    >>> [row.word for row in result if row.significant]
    """
    setup = _Setup(texts, seed, fdr, min_each, threads, progress or silent)
    design = between(corpus_of(texts), (a, b), unit, within, bin)
    result = Comparison(setup, design, setup.progress)
    design.warn()
    return result


@dataclass(frozen=True)
class Step(Waypoint):
    """The word in one group. Where it is too rare to have a place, `note` says so.

    `shift`, `significant` and `q` are what `compare` gives for this group and the one before.
    """

    q: float | None = None
    passage: Passage | None = None
    note: str = ""

    def record(self) -> dict[str, Any]:
        """The step as a row of a table."""
        names = ("group", "count", "shift", "significant", "q", "neighbours", "note")
        passage = cited([self.passage]) if self.passage else None
        return attributes(self, *names) | {"passage": passage}


@dataclass(frozen=True)
class WordPath(Table):
    """A word and its `steps`, one for each group. Made by `trace`.

    `p` tests the whole path, and so finds a change that is too slow for any one step.
    """

    word: str
    steps: list[Step]
    p: float = 1.0

    @property
    def summary(self) -> str:
        """In a sentence: whether the word moved over the whole path."""
        verdict = "moved" if self.p <= LEVEL else "did not move more than chance allows"
        return f'Over the whole path, "{self.word}" {verdict}: {stated(self.p)}.'

    def __iter__(self) -> Iterator[dict[str, Any]]:
        return iter(self.records())

    def records(self) -> list[dict[str, Any]]:  # type: ignore[override]
        """The steps as rows of a table, each with the `path_p` of them all."""
        return [step.record() | {"path_p": self.p} for step in self.steps]

    def plot(self, path: PathLike, *, size: Size = None, greyscale: bool = False) -> None:
        """Draw the path among the word's neighbours: PNG, SVG or PDF."""
        plots.plot_path(self.word, self.steps, path, size, greyscale)


def trace(
    texts: Corpus | Model,
    word: str,
    groups: Sequence[Names] | None = None,
    *,
    unit: str | None = None,
    seed: int = 0,
    fdr: float = 0.05,
    min_each: int = 10,
    threads: int | None = None,
    progress: Report | None = None,
) -> WordPath:
    """Follow a word through `groups` in the order given; by default all groups of the corpus.

    The other arguments and the errors are those of `compare`.

    >>> way = trace(model, "lord", ["Genesis", "Psalms", "Matthew"])
    >>> way.p, [step.neighbours for step in way.steps]
    """
    setup = _Setup(texts, seed, fdr, min_each, threads, progress or silent)
    corpus = corpus_of(texts)
    index, given = corpus.vocabulary.lookup(word), corpus.groups if groups is None else groups
    names = [given] if isinstance(given, str) else list(given)
    if not 2 <= len(names) <= _MOST_GROUPS:
        raise WordfieldError(
            f"A path goes through 2 to {_MOST_GROUPS} groups, not {len(names):,}. Form other "
            "groups, or follow the word's senses with trend."
        )
    places = setup.places(between(corpus, names, unit, ordered=True))
    if len(placed := np.flatnonzero(places.usable[:, index]).tolist()) < 2:
        raise WordfieldError(
            f'"{word}" has no path: it must occur {min_each} times or more, in {FEWEST_UNITS} '
            f"units or more, in at least two groups, and does so in {len(placed)}. "
            "Form other groups, or follow a more frequent word."
        )
    places.locate(setup.progress)
    with one_thread():
        steps = _steps(places, placed, index, min_each)
        tally = places.means(np.array([index])).tally(0)
        p = float(permutation_test(places.design.cells, tally, seed=seed).p[0])
    for done, (before, here) in enumerate(pairwise(placed)):
        setup.progress(Progress("Comparing neighbours", done, len(placed) - 1))
        step = steps[here]
        try:
            pair = between(corpus, (names[before], names[here]), unit)
            row = Comparison(setup, pair, silent).row(word)
            steps[here] = replace(step, shift=row.shift, significant=row.significant, q=row.q)
        except (UnknownWordError, WordfieldError) as reason:
            steps[here] = replace(step, note=str(reason))
    return WordPath(corpus.vocabulary.words[index], steps, p)


def _steps(places: Places, placed: list[int], word: int, min_each: int) -> list[Step]:
    """The word and its neighbours in one plane, in each group in which it is `placed`."""
    spelling = places.corpus.vocabulary.words
    near = [places.nearest(word, g) for g in placed]
    clouds = [places.places[g, [word, *rows]] for g, rows in zip(placed, near, strict=True)]
    way = places.places[placed, word]
    axes = principal_axes(way - way.mean(axis=0), np.vstack(clouds) - way.mean(axis=0))
    note = f"needs {min_each} occurrences in {FEWEST_UNITS} units"
    groups = zip(places.design.names, places.uses[:, word].tolist(), strict=True)
    steps = [Step(name, count, note=note) for name, count in groups]
    for g, rows, cloud in zip(placed, near, clouds, strict=True):
        xy, *points = ((x, y) for x, y in ((cloud - way.mean(axis=0)) @ axes).tolist())
        landmarks = tuple(zip((spelling[row] for row in rows), points, strict=True))
        passage = places.typical(word, g, 1)[0]
        steps[g] = replace(steps[g], note="", xy=xy, landmarks=landmarks, passage=passage)
    return steps
