"""One word's way through a series of groups, such as decades."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any

import numpy as np

from .. import plots
from .._errors import UnknownWordError, WordfieldError
from .._files import PathLike
from .._progress import Progress, Report, silent
from .._tables import Table
from .._workers import one_thread
from ..corpus import Corpus, Passage
from ..model import Model
from ..plots import Size, Waypoint
from ._comparison import Comparison, Places, Setup, plane
from ._design import Names, between
from ._groups import FEWEST_UNITS
from ._occurrences import corpus_of
from ._permutation import LEVEL, permutation_test
from ._results import cited, stated

_MOST_GROUPS = 500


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
        return {name: getattr(self, name) for name in names} | {"passage": passage}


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
    setup = Setup(texts, seed, fdr, min_each, threads, progress or silent)
    corpus = corpus_of(texts)
    index, given = corpus.vocabulary.lookup(word), corpus.groups if groups is None else groups
    names = [given] if isinstance(given, str) else list(given)
    if len(names) > _MOST_GROUPS:
        raise WordfieldError(
            f"A path goes through {_MOST_GROUPS} groups at most, not {len(names):,}. "
            "Group them in wider bins, or follow the word's senses with trend."
        )
    if len(names) < 2:
        raise _no_path(word, min_each, len(names))
    places = Places(setup, between(corpus, names, unit, ordered=True))
    if len(placed := np.flatnonzero(places.usable[:, index]).tolist()) < 2:
        raise _no_path(word, min_each, len(placed))
    places.locate(setup.progress)
    with one_thread():
        steps = _steps(places, placed, index, min_each)
        tally = places.means(np.array([index])).tally(0)
        p = float(permutation_test(places.design.cells, tally, seed=seed).p[0])
    for done, (before, here) in enumerate(pairwise(placed)):
        setup.progress(Progress("Comparing neighbours", done, len(placed) - 1))
        try:
            pair = between(corpus, (names[before], names[here]), unit)
            row = Comparison(setup, pair, silent).row(word)
            steps[here] = replace(
                steps[here], shift=row.shift, significant=row.significant, q=row.q
            )
        except (UnknownWordError, WordfieldError) as reason:
            steps[here] = replace(steps[here], note=str(reason))
    return WordPath(corpus.vocabulary.words[index], steps, p)


def _no_path(word: str, min_each: int, found: int) -> WordfieldError:
    return WordfieldError(
        f'"{word}" has no path: it must occur {min_each} times or more, in {FEWEST_UNITS} '
        f"units or more, in at least two groups, and does so in {found}. "
        "Form other groups, or follow a more frequent word."
    )


def _steps(places: Places, placed: list[int], word: int, min_each: int) -> list[Step]:
    """The word and its neighbours in one plane, in each group in which it is `placed`."""
    spelling = places.corpus.vocabulary.words
    near = [places.nearest(word, g) for g in placed]
    clouds = [places.places[g, [word, *rows]] for g, rows in zip(placed, near, strict=True)]
    way = places.places[placed, word]
    axes = plane(way - way.mean(axis=0), np.vstack(clouds) - way.mean(axis=0))
    note = f"needs {min_each} occurrences in {FEWEST_UNITS} units"
    groups = zip(places.design.names, places.uses[:, word].tolist(), strict=True)
    steps = [Step(name, count, note=note) for name, count in groups]
    for g, rows, cloud in zip(placed, near, clouds, strict=True):
        xy, *points = ((x, y) for x, y in ((cloud - way.mean(axis=0)) @ axes).tolist())
        landmarks = tuple(zip((spelling[row] for row in rows), points, strict=True))
        passage = places.typical(word, g, 1)[0]
        steps[g] = replace(steps[g], note="", xy=xy, landmarks=landmarks, passage=passage)
    return steps
