"""The machine's senses of every word with enough uses, as arrays: see docs/file-format.md."""

from collections.abc import Iterator, Mapping
from functools import cached_property
from itertools import pairwise

import numpy as np

from .._progress import Progress, Report
from .._workers import Workers
from ..corpus import Corpus
from ..corpus._search import Hits
from ..fields import Fields, fit_senses
from ..vectors._contexts import Array, from_bytes, to_bytes
from ._entry import ENOUGH, Description, Entry, Identity, Search
from ._tagger import NO_PHRASE, Tagger

Arrays = dict[str, Array]

_LEAST_SHARE = 5e-6
_USES_IN_A_BATCH, _COST_OF_A_WORD = 60_000, 300
_OF_EVERY_SENSE = "keywords", "substitutes", "phrases"


def least_stored(corpus: Corpus) -> float:
    """The uses that a word needs for stored senses. The others are found on demand."""
    return max(ENOUGH, _LEAST_SHARE * corpus.n_tokens)


def find_all(
    corpus: Corpus, vectors: Array, tables: Mapping[str, Array], workers: Workers, report: Report
) -> Arrays:
    """Every array of the inventory but the senses' fields."""
    from ..vectors._compiled_contexts import CompiledContexts
    from ._describing import KEYWORDS, SUBSTITUTES
    from ._finding import Finder

    finder, words = Finder(CompiledContexts(corpus, vectors, tables)), corpus.vocabulary.words
    counts = corpus.vocabulary.counts[corpus.vocabulary.counts >= least_stored(corpus)]
    size = finder.contexts.topic_size + len(tables["grammar_mean"])
    parts: dict[str, list[Array]] = {
        "starts": [np.zeros(1, np.int64)],
        "searches": [np.zeros((0, len(Search._fields) + 1), np.float32)],
        "stability": [np.zeros(0, np.float32)],
        "keywords": [np.zeros((0, KEYWORDS), np.int32)],
        "substitutes": [np.zeros((0, SUBSTITUTES), np.int32)],
        "phrases": [np.zeros(0, np.int32)],
        "centres": [np.zeros((0, size), np.float16)],
        "biases": [np.zeros(0, np.float32)],
        "fixed": [np.zeros(0, bool)],
        "vectors": [np.zeros((0, vectors.shape[1]), np.int8)],
        "tags": [np.zeros(0, np.uint8)],
        "confidence": [np.zeros(0, np.uint8)],
    }

    def batch(span: tuple[int, int]) -> list[tuple[str, Array]]:
        found: list[tuple[str, Array]] = []
        for word in range(*span):
            positions = corpus._index.of(word)
            forms = {words[word]: len(positions)}
            hits = Hits(words[word], positions, np.ones_like(positions), forms, word)
            found += _parts(finder.find(hits))
        return found

    corpus._index.by_word  # noqa: B018 (sorts the positions once, before the threads ask)
    costs = np.cumsum(counts + _COST_OF_A_WORD)
    edges = [*np.unique(costs // _USES_IN_A_BATCH, return_index=True)[1].tolist(), len(counts)]
    for done, found in enumerate(workers.map(batch, pairwise(edges)), 1):
        for name, part in found:
            parts[name].append(part)
        report(Progress("Finding senses", done, len(edges) - 1))
    arrays = {n: np.concatenate(p, dtype=p[0].dtype, casting="unsafe") for n, p in parts.items()}
    return {**tables, **arrays, "starts": arrays["starts"].cumsum()}


def _parts(entry: Entry) -> Iterator[tuple[str, Array]]:
    """A word of one sense needs no tagger, no tags and no vector but its own."""
    tagger, description = entry.tagger, entry.description
    assert description
    yield "starts", np.array([len(entry.senses)])
    yield "searches", np.array([[*entry.search, tagger.sharpness if tagger else 0]])
    yield "stability", np.array([sense.stability for sense in entry.senses])
    yield from ((name, getattr(description, name)) for name in _OF_EVERY_SENSE)
    if tagger:
        yield from {"centres": tagger.centres, "biases": tagger.biases}.items()
        yield from {"tags": entry.tags, "confidence": entry.confidence}.items()
        yield "fixed", tagger.phrases != NO_PHRASE
        yield "vectors", to_bytes(description.vectors)


def with_fields(arrays: Mapping[str, Array], fields: Fields, vectors: Array) -> Arrays:
    """The arrays of `find_all`, and a field for each sense."""
    sizes = np.diff(arrays["starts"])
    wanted = vectors[np.arange(len(sizes)).repeat(sizes)]
    wanted[(sizes > 1).repeat(sizes)] = from_bytes(arrays["vectors"])
    rows = fit_senses(fields, vectors, wanted, arrays["starts"], np.arange(len(sizes)))
    return {**arrays, "fields": rows}


class Stored:
    """Reads one word's entry from the arrays. The stored words are the commonest."""

    def __init__(self, arrays: Mapping[str, Array], counts: Array, vectors: Array) -> None:
        self.arrays, self._counts, self._vectors = arrays, counts, vectors

    def __len__(self) -> int:
        return len(self.sizes)

    @cached_property
    def sizes(self) -> Array:
        """How many senses each word has."""
        return np.diff(self.arrays["starts"])

    @cached_property
    def _ends(self) -> Array:
        """Where each word ends among the senses of ambiguous words, and among their uses."""
        return np.cumsum(np.stack([self.sizes, self._counts[: len(self)]]) * (self.sizes > 1), 1).T

    @property
    def polysemy(self) -> Array:
        return self.arrays["searches"][:, Search._fields.index("polysemy")]

    def entry(self, word: int) -> Entry:
        arrays, count, uses = self.arrays, int(self.sizes[word]), int(self._counts[word])
        senses = slice(*arrays["starts"][word : word + 2])
        starts, splits, margin, polysemy, sharpness = arrays["searches"][word].tolist()
        search = Search(int(starts), int(splits), margin, polysemy)
        words = [arrays[name][senses] for name in _OF_EVERY_SENSE]
        whole, tagger = Entry.whole(uses, 0, search), None
        tags, confidence, vectors = whole.tags, whole.confidence, self._vectors[[word]]
        if count > 1:
            ends = self._ends[word]
            own, hits = slice(ends[0] - count, ends[0]), slice(ends[1] - uses, ends[1])
            fixed = np.where(arrays["fixed"][own], words[-1], NO_PHRASE)
            tagger = Tagger.of(arrays["centres"][own], arrays["biases"][own], sharpness, fixed)
            tags, confidence = arrays["tags"][hits], arrays["confidence"][hits]
            vectors = from_bytes(arrays["vectors"][own])
        identities = tuple(map(Identity, range(count), arrays["stability"][senses].tolist()))
        described = Description(*words, vectors), arrays["fields"][senses]  # type: ignore[call-arg]
        return Entry(identities, tags, confidence, whole.by_user, count, search, tagger, *described)

    def table(self, name: str) -> Array:
        """The "fields" or the "vectors" of the ambiguous words' senses, in order."""
        if name == "vectors":
            return from_bytes(self.arrays[name])
        return self.arrays[name][(self.sizes > 1).repeat(self.sizes)]
