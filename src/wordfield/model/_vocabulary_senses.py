"""Senses over the whole vocabulary: which words are most ambiguous, and reading many at once."""

from collections.abc import Iterable
from typing import Any, Literal

import numpy as np

from .._errors import WordfieldError, counted, require_at_least
from .._progress import Progress, Report, in_stages, reporting, silent
from .._query import best
from .._workers import one_thread, thread_count
from ..contexts import COUNTS, Array, Pretrained, Uses
from ..corpus import Hits, Vocabulary, position_index
from ..senses import ENOUGH, PENDING, SAMPLE, sense_spread
from ..vectors import function_words
from ._inventory import Inventory

Words = int | Literal["all"] | Iterable[str]

MOST_AMBIGUOUS = 100  # words, in an output over the whole vocabulary

_LEAST_RANKED_COUNT = 50
_SCREENED, RANKED_USES = 8, 40  # uses of a word, to shortlist it and to judge its polysemy
_CANDIDATES = 400  # beside two for each word of a ranking
_USES_AT_ONCE = 8192
_A_CORE_SECOND = 50  # passages: about what a laptop reads


def polysemy(inventory: Inventory, query: str, progress: Report, uses: int = RANKED_USES) -> float:
    hits = inventory.hits(query)
    if reading := inventory.kept_reading(hits):
        geometry, points = reading.geometry, reading.points[:uses]
    else:
        geometry, points = inventory.points(hits, inventory.sample(hits).rows[:uses], progress)
    with one_thread():
        return sense_spread(points, geometry.threshold)


def candidates(vocabulary: Vocabulary, count: int) -> list[str]:
    """Content words that are common and short, since those have most meanings (Zipf, 1945)."""
    ranked = int(np.sum(vocabulary.counts >= _LEAST_RANKED_COUNT))
    words = [w for w in vocabulary.words[function_words(vocabulary) : ranked] if "'" not in w]
    if not words:
        return []
    lengths = np.array(list(map(len, words)))
    logs = np.log([vocabulary.counts[vocabulary.index[w]] for w in words])
    # The very shortest are mostly fragments and interjections.
    length = np.abs(lengths - np.quantile(lengths, 0.1)) / (lengths.std() + 1e-9)
    scores = logs / (logs.std() + 1e-9) - length
    return [words[row] for row in best(scores, count)]


def likely_ambiguous(inventory: Inventory, count: int) -> list[str]:
    """Words that may have several senses, with no reading: those known to, and then likely ones."""
    likely = candidates(inventory.corpus.vocabulary, MOST_AMBIGUOUS)
    entries = {word: inventory.lookup("senses", word) for word in likely}
    sizes = {word: len(entry.senses) for word, entry in entries.items() if entry}
    return sorted(likely, key=lambda word: -min(sizes.get(word, 1.5), 2))[:count]


def most_ambiguous(
    inventory: Inventory, topn: int, progress: Report, client: Any = None
) -> list[tuple[str, float]]:
    """A few uses of many candidates make a shortlist, and more uses rank that."""
    require_at_least(0, topn=topn)
    words = candidates(inventory.corpus.vocabulary, (_CANDIDATES + 2 * topn) * bool(topn))
    position_index(inventory.corpus).sort()
    for stage, uses, kept in (
        ("Screening words", _SCREENED, topn * 3 // 2 + 20),
        ("Ranking words", RANKED_USES, topn),
    ):
        wanted = [(hits, inventory.sample(hits).rows[:uses]) for hits in map(inventory.hits, words)]
        _read_together(inventory, wanted, stage, False, progress, client)
        each = reporting(stage, words, progress)
        scores = np.array([polysemy(inventory, word, silent, uses) for word in each])
        order = best(scores, kept)
        words = [words[row] for row in order]
    return list(zip(words, scores[order].tolist(), strict=True))


def find_senses(inventory: Inventory, words: Words, progress: Report, client: Any) -> list[str]:
    vocabulary, known = inventory.corpus.vocabulary, inventory.known()
    earlier = known
    if isinstance(words, str):
        if words != "all":
            raise WordfieldError(f'words is a number, a list of words or "all", not "{words}".')
        queries = vocabulary.words[: int(np.sum(vocabulary.counts >= ENOUGH))]
        position_index(inventory.corpus).sort()
    elif isinstance(words, Iterable):
        queries, earlier = list(map(inventory.spelling, words)), []
    else:
        if words and inventory.encoders.name != COUNTS:
            # A common word has about as many uses again as its sample.
            time = _estimate(_SCREENED * _CANDIDATES + 2 * SAMPLE * words, client)
            progress(Progress(f"The senses of {counted(words, 'word')}: {time}", 0, 1))
        queries = [word for word, _ in most_ambiguous(inventory, words, progress, client)]
    new = map(inventory.hits, sorted(set(queries) - set(known)))
    samples = ((hits, inventory.sample(hits).rows) for hits in new)
    _read_together(inventory, samples, "Finding senses", True, progress, client)
    queries, pending = list(dict.fromkeys([*queries, *earlier])), []
    for query in reporting("Finding senses", queries, progress):
        word = inventory.word(query, silent)
        if len(rows := np.flatnonzero(word.entry.tags == PENDING)):
            pending.append((word.hits, rows))
    _read_together(inventory, pending, "Tagging uses", False, progress, client)
    for hits, rows in reporting("Tagging uses", pending, progress):
        inventory.word(hits.query, silent).tags_at(rows)
    return queries


def _estimate(passages: int, client: Any) -> str:
    cores = thread_count() if client is None else sum(client.nthreads().values())
    minutes = passages / (60 * _A_CORE_SECOND * max(cores, 1))
    return f"about {max(round(minutes), 1):,} min if none is cached"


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
    places = [
        np.stack([hits.positions[rows], hits.lengths[rows]])
        for hits, rows in wanted
        if substitutes or not inventory.has_points(hits, rows)
    ]
    if places and isinstance(encoder := inventory.encoders.own(progress), Pretrained):
        positions, lengths = np.unique(np.hstack(places), axis=1)
        total = len(positions)
        stage = f"{purpose}: {total:,} uses, {_estimate(len(np.unique(positions // 8)), client)}"
        for part, report in in_stages(total, _USES_AT_ONCE, stage, progress):
            quotes = Uses.at(inventory.corpus, positions[part], lengths[part]).quotes()
            encoder.read(quotes, substitutes, report, client)
