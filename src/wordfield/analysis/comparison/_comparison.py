"""The result of comparing two groups of books, and the function that makes it."""

from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from functools import cached_property
from itertools import repeat
from typing import Any

import numpy as np
from scipy.stats import false_discovery_control

from ..._errors import UnknownWordError, WordfieldError, require_at_least
from ..._files import PathLike
from ..._progress import Report, silent
from ..._tables import Record, Table, write_csv
from ..._version import __version__
from ..._workers import Workers, one_thread
from ...corpus import Corpus, Passage
from ...model import Model, Senses, senses_by_counts
from ...plots import Picture, Size
from ...reading import Bin
from .._contexts import WINDOW, Contexts, Means
from .._design import Names, between
from .._occurrences import cited, corpus_of
from .._permutation import (
    TEST,
    Floats,
    Integers,
    Regression,
    Tally,
    permutation_test,
    require_rate,
    scales,
)
from .._sampling import sampled_tags
from .._units import FEWEST_UNITS
from ._places import Places, plane, vectors_of

_PASSAGES = 3
_BACKGROUND = 600
_CHANCE = 2  # times the squared distance that chance gives on average, which is not counted
_NEGLIGIBLE = 0.005  # a shift that the change of other words' frequencies can cause
_EVIDENCE = ("sense_change", "senses", "passages_a", "passages_b", "sense_p")


@dataclass(frozen=True)
class SenseChange:
    """One sense of a word, with its `key` and its share of the occurrences on each side."""

    label: str
    share_a: float
    share_b: float
    key: str

    def __str__(self) -> str:
        return f"{self.label}: {self.share_a:.0%} → {self.share_b:.0%}"


@dataclass(frozen=True)
class _Scored:
    word: str
    shift: float
    significant: bool
    p: float
    q: float
    count_a: int
    count_b: int
    _id: int = field(repr=False)
    _of: "Comparison" = field(repr=False, compare=False)


class Shift(_Scored, Record):
    """How far one word moved between two groups, and the evidence.

    `shift` is 0 for a move that chance explains and about 1 for unrelated contexts. `q` is the
    lowest false-discovery rate at which the word is `significant`. Neighbours, passages and
    senses are worked out on first use.
    """

    def _neighbours(self, side: int) -> list[str]:
        return [self._of._vocabulary.words[k] for k in self._of._places.nearest(self._id, side)]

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
        return self._of._places.contexts.typical(self._id, 0, _PASSAGES)

    @cached_property
    def passages_b(self) -> list[Passage]:
        """Passages that show how the second group uses the word."""
        return self._of._places.contexts.typical(self._id, 1, _PASSAGES)

    @cached_property
    def _senses(self) -> tuple[list[SenseChange], float | None]:
        senses, design = self._of._senses(self.word), self._of._design
        counts = design.count(*sampled_tags(senses, design), len(senses))
        tally, scale = Tally.of_kinds(counts), scales(counts)
        fit = Regression(design.cells, tally, design.cells.group[:, None]).fit()
        a, b = ((side[0] / scale).clip(0, 1).round(9).tolist() for side in (fit.before, fit.after))
        p = float(permutation_test(design.cells, tally).p[0])
        changes = [SenseChange(s.label, a[k], b[k], s.key) for k, s in enumerate(senses)]
        return changes, None if np.isnan(p) else p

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

    def _numbers(self) -> dict[str, Any]:
        names = ("word", "shift", "significant", "p", "q", "count_a", "count_b")
        return {name: getattr(self, name) for name in names}

    def record(self, evidence: bool = False) -> dict[str, Any]:
        """Its numbers and neighbours. Senses and passages, which are slow, need `evidence`."""
        row = self._numbers() | {
            "neighbours_a": ", ".join(self.neighbours_a),
            "neighbours_b": ", ".join(self.neighbours_b),
        }
        row |= {"group_a": self._of.name_a, "group_b": self._of.name_b}
        if not evidence:
            return row | dict.fromkeys(_EVIDENCE)
        senses = "; ".join(map(str, self.senses))
        quoted = map(cited, (self.passages_a, self.passages_b))
        return row | dict(
            zip(_EVIDENCE, (self.sense_change, senses, *quoted, self.sense_p), strict=True)
        )

    def details(self) -> dict[str, Any]:
        """The numbers with neighbours, senses and passages, ready for JSON."""
        return self._numbers() | {
            "neighbours_a": self.neighbours_a,
            "neighbours_b": self.neighbours_b,
            "group_a": self._of.name_a,
            "group_b": self._of.name_b,
            "sense_change": self.sense_change,
            "sense_p": self.sense_p,
            "senses": [asdict(sense) for sense in self.senses],
            "passages_a": [asdict(each) | {"text": each.text} for each in self.passages_a],
            "passages_b": [asdict(each) | {"text": each.text} for each in self.passages_b],
        }


class Comparison(list[Shift], Table):
    """The words that could be scored: the significant first, each part by shift. Made by `compare`.

    `name_a` and `name_b` name the sides, `unit` what counts as one piece of evidence, and
    `unscored` counts the other words that they use. Where the sides differ strongly in a column of
    metadata, `warning` says so, and `confounder` is the `within` and `bin` that would allow for it.
    """

    def __init__(
        self,
        texts: Corpus | Model,
        vectors: Floats,
        contexts: Contexts,
        seed: int,
        fdr: float,
        min_each: int,
        workers: Workers,
        progress: Report,
    ) -> None:
        design, self._vocabulary = contexts.design, contexts.corpus.vocabulary
        self._texts, self._vectors, self._design = texts, vectors, design
        self._seed, self._fdr, self._min_each = seed, fdr, min_each
        (self.name_a, self.name_b), self.unit = design.names, design.unit
        self.warning, self.confounder = design.warning, design.confounder
        self._places = places = Places(contexts, min_each)
        shift, p, least = np.full((3, len(self._vocabulary)), np.nan)

        def score(words: Integers, found: Means) -> None:
            for k in np.flatnonzero(places.usable[:, words].all(axis=0)).tolist():
                outcome = permutation_test(design.cells, found.tally(k), many=True, seed=seed)
                if outcome.regression:
                    fit, word = outcome.regression.fit(), words[k]
                    beyond = ((fit.after - fit.before) ** 2).sum() * (
                        1 - _CHANCE / max(outcome.statistic, _CHANCE)
                    )
                    # With the usual length too, or words of no company in particular would lead.
                    lengths = ((np.array(fit[:2]) - contexts.centre) ** 2).sum()
                    shift[word] = beyond / (2 / 3 * (lengths + contexts.spread))
                    p[word] = outcome.p[0]
                    least[word] = outcome.least

        places.locate(workers, progress, score)
        if not len(scored := np.flatnonzero(~np.isnan(shift))):
            raise WordfieldError(
                f"No word can be compared: none occurs {min_each} times or more, in {FEWEST_UNITS} "
                "units or more, in each group. Give each group more text, in one language."
            )
        shift, p = shift[scored].round(6), np.nan_to_num(p[scored], nan=1)
        q = false_discovery_control(np.where(shift < _NEGLIGIBLE, 1, p))
        self._least = float(least[scored].min())
        columns = scored, shift, q <= fdr, p, q, *places.counts[:, scored]
        order = np.lexsort((p, -shift, q > fdr))
        ids, *numbers = (column[order].tolist() for column in columns)
        words = [self._vocabulary.words[k] for k in ids]
        super().__init__(map(Shift, words, *numbers, ids, repeat(self)))
        self._by_id = dict(zip(ids, self, strict=True))
        self.unscored = int(np.count_nonzero(places.counts.sum(axis=0))) - len(self)

    @cached_property
    def _senses(self) -> Callable[[str], Senses]:
        texts = self._texts
        return texts.senses if isinstance(texts, Model) else senses_by_counts(texts, self._vectors)

    def __repr__(self) -> str:
        return f"<Comparison of {self.name_a} with {self.name_b}: {self.summary}>"

    @property
    def summary(self) -> str:
        """How many words moved, and at what error rate."""
        moved = sum(row.significant for row in self)
        few = self._design.too_few(self._least, self._fdr / 2) * (not moved)
        return (
            f"{self._design.caution}{moved:,} of {len(self):,} scored words moved, at a "
            f"false-discovery rate of {100 * self._fdr:g}%.{few}"
        ).removesuffix(".")

    @property
    def method(self) -> str:
        """A paragraph for a methods section."""
        design = self._design
        a, b = (
            f"{name} ({design.tokens[design.cells.group == side].sum():,.0f} words in "
            f"{design.units_in(side)} units)"
            for side, name in enumerate(design.names)
        )
        return (
            f"{design.caution}wordfield {__version__} compared {a} with {b}. {design.describe()} "
            f"A word's place in a unit is the mean spectral vector of the {WINDOW} words on either "
            f"side of it, in {self._places.places.shape[-1]} dimensions, less the unit's style. "
            f"Words with {self._min_each} or more occurrences, in {FEWEST_UNITS} or more units of "
            f"each group, were tested by {TEST} (seed {self._seed}), with Benjamini and Hochberg's "
            f"adjustment: {self.summary.removeprefix(design.caution)}. Too rare on one side or "
            f"both: {self.unscored:,} words."
        )

    def row(self, word: str) -> Shift:
        """One word's row. A `KeyError` says why a word has none."""
        index = self._vocabulary.lookup(word)
        if index not in self._by_id:
            raise UnknownWordError(self._why_unscored(index))
        return self._by_id[index]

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

    def _why_unscored(self, word: int) -> str:
        start, names = f'"{self._vocabulary.words[word]}" cannot be scored:', self._design.names
        counts, units = self._places.counts[:, word], self._places.units[:, word]
        if counts.min() == 0:
            absent = [name for name, count in zip(names, counts, strict=True) if not count]
            return f"{start} it does not occur in {' or in '.join(absent)}."
        if counts.min() < self._min_each:
            return (
                f"{start} its count is {counts[0]:,} in {names[0]} and {counts[1]:,} in "
                f"{names[1]}, and each side needs {self._min_each}."
            )
        side = int(units.argmin())
        return (
            f"{start} it occurs in only {units[side]} of the {self._design.units_in(side)} units "
            f"({self.unit}) of {names[side]}, and each side needs {FEWEST_UNITS}."
        )

    def to_csv(self, path: PathLike, topn: int = 20) -> None:
        """Write every row, and the first `topn` with senses and passages."""
        require_at_least(0, topn=topn)
        write_csv(path, (row.record(rank < topn) for rank, row in enumerate(self)))

    def picture(self, topn: int = 10) -> Picture:
        """The first `topn` words at both their places in one plane, among the least moved half."""
        require_at_least(1, topn=topn)
        rows = self[:topn]
        steady = sorted(row._id for row in self[max(len(rows), len(self) // 2) :])[:_BACKGROUND]
        moved, background = (self._places.places[:, ids] for ids in ([r._id for r in rows], steady))
        axes = plane(moved[0] - moved[1], background.mean(axis=0))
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
            background=[self._vocabulary.words[word] for word in steady],
            background_a=background[0] @ axes,
            background_b=background[1] @ axes,
        )

    def plot(
        self, path: PathLike, topn: int = 10, *, size: Size = None, greyscale: bool = False
    ) -> None:
        """Draw the two maps, with an arrow for each of `topn` words: PNG, SVG or PDF."""
        from ...plots import plot_shifts

        plot_shifts(self.picture(topn), path, size, greyscale)


def require_settings(seed: int, fdr: float, min_each: int) -> None:
    require_at_least(0, seed=seed)
    require_at_least(1, min_each=min_each)
    require_rate(fdr)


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
    require_settings(seed, fdr, min_each)
    design = between(corpus_of(texts), a, b, unit=unit, within=within, bin=bin)
    # BLAS rounds differently with each number of threads.
    with Workers(threads) as workers:
        vectors = vectors_of(texts, workers, report := progress or silent)
        with one_thread():
            result = Comparison(
                texts, vectors, Contexts(vectors, design), seed, fdr, min_each, workers, report
            )
    design.warn()
    return result
