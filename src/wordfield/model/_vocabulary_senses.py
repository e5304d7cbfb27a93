"""Senses over the whole vocabulary: which words are most ambiguous, and reading many at once."""

from collections.abc import Iterable
from typing import Any, Literal

import numpy as np

from .._errors import WordfieldError, require_at_least
from .._progress import Progress, Report
from .._query import best
from .._workers import one_thread, ranges, thread_count
from ..contexts import COUNTS, Array, Pretrained, Uses
from ..corpus import Hits
from ..senses import ENOUGH, PENDING
from ..senses import polysemy as polysemy_of
from ..vectors import function_words, unit
from ._inventory import Inventory

Words = int | Literal["all"] | Iterable[str]

MOST_AMBIGUOUS = 100  # words, in an output over the whole vocabulary

_LEAST_RANKED_COUNT, _MOST_RANKED = 50, 10_000
_GLANCE = 40  # uses of a word, to judge its polysemy
_NEIGHBOURS = 12
_FEWEST_READ, _READ_FOR_EACH = 100, 2  # candidates, for each word of a ranking
_USES_AT_ONCE = 8192
_A_CORE_SECOND = 50  # passages: about what a laptop reads


def polysemy(inventory: Inventory, query: str, progress: Report) -> float:
    hits = inventory.hits(query)
    rows = inventory.sample(hits).rows
    if not (reading := inventory.found.reading(query, rows)):
        encoder = inventory.encoders.own(progress)
        points = encoder.encode(Uses.in_corpus(inventory.corpus, hits, rows[:_GLANCE]), progress)
    geometry = reading.geometry if reading else encoder.geometry(progress)
    with one_thread():
        return polysemy_of(reading.points[:_GLANCE] if reading else points, geometry.threshold)


def candidates(inventory: Inventory, count: int) -> list[str]:
    """By counts alone: common content words whose nearest words fall into unrelated groups."""
    vocabulary = inventory.corpus.vocabulary
    ranked = min(int(np.sum(vocabulary.counts >= _LEAST_RANKED_COUNT)), _MOST_RANKED)
    vectors, scores = inventory.vectors[:ranked], np.zeros(ranked)
    near = min(_NEIGHBOURS, ranked - 1)
    with one_thread():
        for start, stop in ranges(ranked if near > 0 else 0, 512):
            cosines = vectors[start:stop] @ vectors.T
            cosines[np.arange(stop - start), np.arange(start, stop)] = -1
            nearest = vectors[np.argpartition(-cosines, near - 1, axis=1)[:, :near]]
            own = np.vecdot(nearest, vectors[start:stop, None])
            rest = unit(nearest - own[..., None] * vectors[start:stop, None])
            scores[start:stop] = (rest @ rest.swapaxes(1, 2)).std(axis=(1, 2))
    rows = best(scores, count, range(min(function_words(vocabulary), ranked)))
    return [vocabulary.words[row] for row in rows if vocabulary.words[row].isalpha()]


def most_ambiguous(
    inventory: Inventory, topn: int, progress: Report, client: Any = None
) -> list[tuple[str, float]]:
    require_at_least(0, topn=topn)
    words = candidates(inventory, max(_FEWEST_READ, _READ_FOR_EACH * topn) * bool(topn))
    wanted = [(hits, inventory.sample(hits).rows[:_GLANCE]) for hits in map(inventory.hits, words)]
    _read_together(inventory, wanted, "Ranking words", False, progress, client)
    scores = []
    for done, word in enumerate(words):
        progress(Progress("Ranking words", done, len(words)))
        scores.append(polysemy(inventory, word, progress))
    return [(words[row], scores[row]) for row in best(np.array(scores), topn)]


def find_senses(inventory: Inventory, words: Words, progress: Report, client: Any) -> list[str]:
    vocabulary = inventory.corpus.vocabulary
    if isinstance(words, str):
        if words != "all":
            raise WordfieldError(f'words is a number, a list of words or "all", not "{words}".')
        queries = vocabulary.words[: int(np.sum(vocabulary.counts >= ENOUGH))]
        inventory.corpus.positions_of(np.arange(len(queries)))  # sorts the positions, once for all
    elif isinstance(words, Iterable):
        queries = list(map(inventory.spelling, words))
    else:
        queries = [word for word, _ in most_ambiguous(inventory, words, progress, client)]
    known = inventory.known()
    new = map(inventory.hits, sorted(set(queries) - set(known)))
    samples = ((hits, inventory.sample(hits).rows) for hits in new)
    _read_together(inventory, samples, "Finding senses", True, progress, client)
    queries, pending = list(dict.fromkeys([*queries, *known])), []
    for done, query in enumerate(queries):
        progress(Progress("Finding senses", done, len(queries)))
        word = inventory.word(
            query, lambda _, done=done: progress(Progress("Finding senses", done, len(queries)))
        )  # type: ignore[misc]
        if len(rows := np.flatnonzero(word.entry.tags == PENDING)):
            pending.append((word.hits, rows))
    _read_together(inventory, pending, "Tagging uses", False, progress, client)
    for done, (hits, rows) in enumerate(pending):
        progress(Progress("Tagging uses", done, len(pending)))
        inventory.word(hits.query).tags_at(rows)
    return queries


def _read_together(
    inventory: Inventory,
    wanted: Iterable[tuple[Hits, Array]],
    purpose: str,
    substitutes: bool,
    progress: Report,
    client: Any,
) -> None:
    """Fill the encoder's cache in the order of the text, so that words share their passages."""
    if inventory.encoders.name == COUNTS:
        return
    places = [np.stack([hits.positions[rows], hits.lengths[rows]]) for hits, rows in wanted]
    if places and isinstance(encoder := inventory.encoders.own(progress), Pretrained):
        positions, lengths = np.unique(np.hstack(places), axis=1)
        hits, total = Hits("", positions, lengths, {}, None), len(positions)
        cores = thread_count() if client is None else sum(client.nthreads().values())
        minutes = len(np.unique(positions // 8)) / (60 * _A_CORE_SECOND * max(cores, 1))
        stage = f"{purpose}: {total:,} uses, about {max(round(minutes), 1):,} min if none is cached"
        for start, stop in ranges(total, _USES_AT_ONCE):

            def report(step: Progress, start: int = start, size: int = stop - start) -> None:
                progress(Progress(stage, start + size * step.done / step.total, total))

            report(Progress(stage, 0, 1))
            quotes = Uses.in_corpus(inventory.corpus, hits, np.arange(start, stop)).quotes()
            encoder.read(quotes, substitutes, report, client)
