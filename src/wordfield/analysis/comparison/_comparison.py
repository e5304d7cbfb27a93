"""The result of comparing two groups of books, and the function that makes it."""

from collections.abc import Iterator, Sequence
from typing import Any, overload

import numpy as np

from ..._errors import UnknownWordError, WordfieldError, require_at_least, some, warn
from ..._files import PathLike
from ..._progress import Report, silent
from ..._tables import write_csv
from ..._version import __version__
from ..._workers import Workers, one_thread
from ...corpus import Corpus
from ...model import Model
from ...plots import Picture, Size, cited
from ...reading import Bin
from .._occurrences import corpus_of
from ._contexts import WINDOW, Contexts
from ._evidence import Evidence
from ._measure import Settings, measure
from ._picture import picture
from ._shift import Shift
from ._sides import FEWEST_UNITS
from ._source import Group, Names, Source, choose_groups, source_of
from ._strata import Strata, imbalances
from ._units import divide


def compare(
    texts: Corpus | Model,
    a: Names,
    b: Names,
    *,
    within: str | None = None,
    bin: Bin = None,
    seed: int = 0,
    fdr: float = Settings.fdr,
    min_each: int = Settings.min_each,
    threads: int | None = None,
    progress: Report | None = None,
) -> "Comparison":
    """Rank words by how far they moved between the books or groups named in `a` and in `b`.

    A word needs `min_each` occurrences on each side. It is judged against random splits of the
    same books, at a false-discovery rate of `fdr`. With `within`, a column of metadata, like is
    compared with like: inside each of its values, or of its periods of width `bin`. Without it,
    a `WordfieldWarning` names any column in which the two sides differ strongly.

    Raises `WordfieldError` for an unknown book or column, or sides with too little in common.

    >>> result = compare(model, "Democratic", "Republican", within="year", bin=20)
    >>> [row.word for row in result if row.significant]
    """
    settings, corpus = Settings(fdr, min_each, seed), corpus_of(texts)
    if bin is not None and within is None:
        raise WordfieldError("bin sets the periods of within. Name that column too.")
    groups = choose_groups(corpus, [a, b])
    strata = None if within is None else Strata(corpus, groups, within, bin)
    with Workers(threads) as workers:
        source = source_of(texts, workers, progress or silent)
        result = Comparison(source, groups, settings, workers, progress or silent, strata)
    found = [] if strata else imbalances(corpus, groups)
    result._inseparable = [f'"{each.column}"' for each in found if not each.separable]
    if strongest := next((each for each in found if each.separable), None):
        result.confounder = strongest.column, strongest.bin
        result.warning = strongest.warning(result.name_a, result.name_b)
        warn(result.warning)
    return result


class Comparison(Sequence[Shift]):
    """The words that could be scored, largest shift first. Made by `compare`.

    `name_a` and `name_b` name the sides, and `unscored` counts the other words that they use.
    Where the sides differ strongly in a column of metadata, `warning` says so, and `confounder`
    is the `within` and `bin` that would compare like with like.
    """

    warning: str | None = None
    confounder: tuple[str, Bin] | None = None
    _inseparable: Sequence[str] = ()

    def __init__(
        self,
        source: Source,
        groups: list[Group],
        settings: Settings,
        workers: Workers,
        progress: Report,
        strata: Strata | None = None,
    ) -> None:
        self._strata, groups = strata, strata.groups if strata else groups
        units = strata.units if strata else divide(source.corpus, [g.indices for g in groups])
        counts = np.array([group.counts for group in groups])
        # BLAS rounds differently with each number of threads.
        with one_thread():
            contexts = Contexts(source.corpus, source.vectors.vectors, units)
            found = measure(contexts, counts, settings, workers, progress)
        self._evidence = Evidence(source, groups, contexts, found, settings.min_each)
        self._settings = settings
        self._vocabulary = source.corpus.vocabulary
        self._order = np.lexsort((found.p, -found.shift))[: np.count_nonzero(~np.isnan(found.p))]
        self._by_id = {word: self._make_row(word) for word in self._order.tolist()}
        self._rows = list(self._by_id.values())
        self.name_a, self.name_b = (group.name for group in groups)
        self.unscored = int(np.count_nonzero(counts.sum(axis=0))) - len(self)

    def _make_row(self, word: int) -> Shift:
        found = self._evidence.measures
        shift, p, q = (float(values[word]) for values in (found.shift, found.p, found.q))
        count_a, count_b = found.counts[:, word].tolist()
        spelling, significant = self._vocabulary.words[word], q <= self._settings.fdr
        return Shift(spelling, shift, significant, p, q, count_a, count_b, word, self._evidence)

    def __len__(self) -> int:
        return len(self._rows)

    @overload
    def __getitem__(self, index: int) -> Shift: ...
    @overload
    def __getitem__(self, index: slice) -> list[Shift]: ...
    def __getitem__(self, index: int | slice) -> Shift | list[Shift]:
        return self._rows[index]

    def __repr__(self) -> str:
        return f"<Comparison of {self.name_a} with {self.name_b}: {self.summary}>"

    @property
    def summary(self) -> str:
        """How many words moved, and at what error rate."""
        return (
            f"{sum(row.significant for row in self):,} of {len(self):,} scored words moved, "
            f"at a false-discovery rate of {100 * self._settings.fdr:g}%"
        )

    @property
    def method(self) -> str:
        """A paragraph for a methods section."""
        settings, units = self._settings, self._evidence.contexts.units
        a, b = (
            f"{group.name} ({group.n_tokens:,} words in {units.describe(side)})"
            for side, group in enumerate(self._evidence.groups)
        )
        scope = (
            " With blocks, the result holds for these texts and not for others like them."
            if "blocks" in units.kinds
            else ""
        )
        if self._strata:
            scope += f" {self._strata.describe()}"
        if self._inseparable:
            scope += (
                f" The groups share hardly any value of {some(self._inseparable, ' or ')}, so a "
                "shift may be due to that."
            )
        return (
            f"wordfield {__version__} compared {a} with {b}. A word's place in a group is the mean "
            f"spectral vector of the {WINDOW} words on either side of it, in "
            f"{self._evidence.measures.places.shape[-1]} dimensions, after Procrustes alignment. "
            f"Words with {settings.min_each} or more occurrences, in {FEWEST_UNITS} or more units "
            f"of each group, were tested against {settings.shuffles} shuffles of the units "
            f"(seed {settings.seed}): {self.summary} (Benjamini-Hochberg). "
            f"Too rare on one side or both: {self.unscored:,} words.{scope}"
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
        found, least = self._evidence.measures, self._settings.min_each
        start = f'"{self._vocabulary.words[word]}" cannot be scored:'
        names = (self.name_a, self.name_b)
        counts, units = found.counts[:, word], found.units[:, word]
        if counts.min() == 0:
            absent = [name for name, count in zip(names, counts, strict=True) if not count]
            return f"{start} it does not occur in {' or in '.join(absent)}."
        if counts.min() < least:
            return (
                f"{start} its count is {counts[0]:,} in {names[0]} and {counts[1]:,} in "
                f"{names[1]}, and each side needs {least}."
            )
        if units.min() < FEWEST_UNITS:
            side = int(units.argmin())
            return (
                f"{start} it occurs in only {units[side]} of the "
                f"{self._evidence.contexts.units.describe(side)} of {names[side]}, "
                f"and each side needs {FEWEST_UNITS}."
            )
        return f"{start} too few shuffles leave enough of it on both sides to judge it by."

    def to_csv(self, path: PathLike, topn: int = 20) -> None:
        """Write every row with its neighbours, and the first `topn` with senses and passages."""
        require_at_least(0, topn=topn)
        write_csv(path, self._table(topn))

    def _table(self, topn: int) -> Iterator[dict[str, Any]]:
        near_a, near_b = (self._evidence.neighbours(self._order, side) for side in (0, 1))
        for rank, row in enumerate(self):
            cells = row.record() | {"neighbours_a": near_a[rank], "neighbours_b": near_b[rank]}
            cells |= {"group_a": self.name_a, "group_b": self.name_b}
            if rank < topn:
                cells["sense_change"] = row.sense_change
                cells["senses"] = "; ".join(map(str, row.senses))
                cells["passages_a"] = cited(row.passages_a)
                cells["passages_b"] = cited(row.passages_b)
                cells["sense_p"] = row.sense_p
            yield cells

    def _picture(self, topn: int = 10) -> Picture:
        """The `topn` words that moved most, at both their places in one plane."""
        require_at_least(1, topn=topn)
        return picture(self._evidence, self._order, self[:topn])

    def plot(
        self, path: PathLike, topn: int = 10, *, size: Size = None, greyscale: bool = False
    ) -> None:
        """Draw the two aligned maps, with an arrow for each of `topn` words: PNG, SVG or PDF."""
        from ...plots import plot_shifts

        plot_shifts(self._picture(topn), path, size, greyscale)
