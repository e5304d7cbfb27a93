"""One word's way through a series of groups, such as decades."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from itertools import pairwise
from typing import Any

import numpy as np

from ..._errors import UnknownWordError, WordfieldError
from ..._files import PathLike
from ..._progress import Progress, Report, silent
from ..._tables import write_csv
from ..._workers import Workers, one_thread
from ...corpus import Corpus
from ...model import Model
from ...plots import Size, Step
from ...vectors import unit
from .._occurrences import corpus_of
from .._shares import groups_p, stated
from ._alignment import ANCHORS, Motion, align
from ._comparison import Comparison
from ._contexts import Contexts
from ._evidence import Nearest, typical_passages
from ._measure import Settings
from ._picture import plane
from ._sides import FEWEST_UNITS, Side, estimate, worth
from ._source import Group, Names, choose_groups, source_of
from ._units import Integers, divide

_MOST_GROUPS = 500


@dataclass(frozen=True)
class WordPath:
    """A word and its `steps`, one for each group. Made by `trace`.

    `p` tests the whole path, and so finds a change that is too slow for any one step.
    """

    word: str
    steps: list[Step]
    p: float = 1.0

    @property
    def summary(self) -> str:
        """In a sentence: whether the word moved over the whole path."""
        verdict = "moved" if self.p <= 0.05 else "did not move more than chance allows"
        return f'Over the whole path, "{self.word}" {verdict}: {stated(self.p)}.'

    def to_csv(self, path: PathLike) -> None:
        """Write a row for each group."""
        write_csv(path, self.records())

    def records(self) -> list[dict[str, Any]]:
        """The steps as rows of a table, each with the `path_p` of them all."""
        return [step.record() | {"path_p": self.p} for step in self.steps]

    def plot(self, path: PathLike, *, size: Size = None, greyscale: bool = False) -> None:
        """Draw the path among the word's neighbours: PNG, SVG or PDF."""
        from ...plots import plot_path

        plot_path(self.word, self.steps, path, size, greyscale)


def trace(
    texts: Corpus | Model,
    word: str,
    groups: Sequence[Names] | None = None,
    *,
    seed: int = 0,
    fdr: float = Settings.fdr,
    min_each: int = Settings.min_each,
    threads: int | None = None,
    progress: Report | None = None,
) -> WordPath:
    """Follow a word through `groups` in the order given; by default all groups of the corpus.

    The other arguments and the errors are those of `compare`.

    >>> way = trace(model, "lord", ["Genesis", "Psalms", "Matthew"])
    >>> way.p, [step.neighbours for step in way.steps]
    """
    settings, report = Settings(fdr, min_each, seed), progress or silent
    corpus = corpus_of(texts)
    index = corpus.vocabulary.lookup(word)
    names = (
        [groups] if isinstance(groups, str) else [*(corpus.groups if groups is None else groups)]
    )
    if len(names) > _MOST_GROUPS:
        raise WordfieldError(
            f"A path goes through {_MOST_GROUPS} groups at most, not {len(names):,}. "
            "Group them in wider bins, or follow the word's senses with trend."
        )
    chosen = choose_groups(corpus, names)
    _require_two([group for group in chosen if group.counts[index] >= min_each], word, min_each)

    with Workers(threads) as workers:
        source = source_of(texts, workers, report)
        units = divide(corpus, [group.indices for group in chosen])
        with one_thread():
            contexts = Contexts(corpus, source.vectors.vectors, units)
            steps, p = _steps(contexts, chosen, index, min_each, workers)
        placed = [number for number, step in enumerate(steps) if step.xy]
        for done, (before, here) in enumerate(pairwise(placed)):
            report(Progress("Comparing", done, len(placed) - 1))
            pair = [chosen[before], chosen[here]]
            try:
                row = Comparison(source, pair, settings, workers, silent).row(word)
                step = replace(steps[here], shift=row.shift, significant=row.significant, q=row.q)
            except (UnknownWordError, WordfieldError) as reason:
                step = replace(steps[here], note=str(reason))
            steps[here] = step
    return WordPath(corpus.vocabulary.words[index], steps, p)


def _require_two(found: Sequence[object], word: str, min_each: int) -> None:
    if len(found) < 2:
        raise WordfieldError(
            f'"{word}" has no path: it must occur {min_each} times or more, in {FEWEST_UNITS} '
            f"books or blocks or more, in at least two groups, and does so in {len(found)}. "
            "Form other groups, or follow a more frequent word."
        )


def _steps(
    contexts: Contexts, groups: list[Group], word: int, min_each: int, workers: Workers
) -> tuple[list[Step], float]:
    """Place the word and its neighbours wherever it is frequent enough, and test the path."""
    spelling = contexts.corpus.vocabulary.words
    words = np.flatnonzero(np.max([group.counts for group in groups], axis=0) >= min_each)
    sides, motion = _aligned(contexts, words, min_each, workers)
    at = int(np.searchsorted(words, word))
    placed = np.flatnonzero(sides.enough(min_each)[:, at]).tolist()
    _require_two(placed, spelling[word], min_each)

    near = [Nearest(sides.place[g], sides.enough(min_each)[g])(np.array([at]))[0] for g in placed]
    way = unit(sides.place[placed, at])
    around = [unit(sides.place[g, rows]) for g, rows in zip(placed, near, strict=True)]
    centre = way.mean(axis=0)
    axes = plane(way - centre, np.vstack(around) - centre)

    note = f"needs {min_each} occurrences in {FEWEST_UNITS} books or blocks"
    steps = [Step(group.name, int(group.counts[word]), note=note) for group in groups]
    for g, place, rows, others in zip(placed, way, near, around, strict=True):
        points = [(x, y) for x, y in ((np.vstack([place, others]) - centre) @ axes).tolist()]
        landmarks = tuple(zip((spelling[w] for w in words[rows]), points[1:], strict=True))
        passage = typical_passages(contexts, word, g)[0]
        steps[g] = replace(steps[g], note="", xy=points[0], landmarks=landmarks, passage=passage)
    return steps, _path_p(contexts, word, motion)


def _path_p(contexts: Contexts, word: int, motion: Motion) -> float:
    """Deal the word's aligned contexts, unit by unit, out among the groups: the test of `trend`."""
    cells = contexts.cells(np.array([word]))
    used = np.flatnonzero(cells.counts[:, 0])
    group, root = contexts.units.group[used], np.sqrt(worth(cells.counts[used, 0]))
    means = ((cells.means[used] - motion.centre_b[group]) @ motion.rotation[group])[:, 0]
    left, lengths, _ = np.linalg.svd(root[:, None] * (means - root @ means / root.sum()), False)
    p = groups_p(left * lengths, group, ordered=True)
    return 1.0 if p is None else p


def _aligned(
    contexts: Contexts, words: Integers, min_each: int, workers: Workers
) -> tuple[Side, Motion]:
    """The words in each group, every group aligned onto all of them together."""
    group = contexts.units.group
    members = group == np.arange(group.max() + 1)[:, None]

    def in_groups(some: Integers) -> Side:
        return estimate(contexts.cells(some), members)

    parts = list(workers.map(in_groups, contexts.batches(words)))
    sides = Side(*(np.hstack([getattr(part, f.name) for part in parts]) for f in fields(Side)))
    anchors = contexts.cells(words[:ANCHORS])
    motion = align(estimate(anchors, np.ones_like(members)), estimate(anchors, members), min_each)
    return replace(sides, place=motion.apply(sides.place, sides.place)[1]), motion
