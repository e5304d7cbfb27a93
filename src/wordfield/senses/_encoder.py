"""The uses of one word as points: what any encoder must give, and the built-in one."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple, Protocol

import numpy as np

from .._workers import ranges
from ..corpus._search import Hits
from ..vectors._contexts import REACH, Array, Contexts
from ._tagger import Encoded

SAMPLE = 800  # uses from which a word's senses are found and described
_GRAMMAR = 0.45  # the length of a point's grammar, beside a topic of length one
_SCALE = (1 + _GRAMMAR**2) ** -0.5
_USES_AT_ONCE = 2048


class Learning(NamedTuple):
    """How a tagger is fitted to an encoder's points."""

    sharpness: float  # turns cosines into calibrated log odds
    prior: float  # the weight of a sense's log share against a cosine
    taught_sharpness: float  # the same, for centres made from a few examples
    rounds: int  # of self-training on the uses that have no label
    borrowed: float  # how many examples the uses that a sense wins in a round count for
    uncrowded: int = 0  # if not 0, a use counts by its distance from so many nearest uses
    taught_prior: float = 0.0  # like `prior`, once there are more than a few examples
    correction: float = 0.0  # how far the examples that a tagger gets wrong move its centres


class Encoder(Protocol):
    """The uses of one query. A *row* is the index of a use among its hits."""

    name: str | None
    fingerprint: str | None  # a hash of a pretrained encoder's files
    learning: Learning
    sample: Array  # rows that stand for all

    def encode(self, rows: Array) -> Encoded:
        """These uses in the corpus."""

    def encode_texts(self, texts: Sequence[str]) -> tuple[Encoded, Array]:
        """Every use in the texts, and the text of each. A text with none is taken as one use."""


def in_pieces(encoder: Encoder, rows: Array) -> Iterator[Encoded]:
    """The uses in bounded memory."""
    return (encoder.encode(rows[a:b]) for a, b in ranges(len(rows), _USES_AT_ONCE))


def uses_in(tokens: list[str], hits: Hits) -> tuple[Array, Array]:
    """The first token and the length of each place where one of the query's forms stands."""
    found = {}
    for length in np.unique(hits.lengths).tolist():
        for at in range(len(tokens) - length + 1):
            if " ".join(tokens[at : at + length]) in hits.forms:
                found[at] = length
    starts, lengths = np.array(sorted(found.items()), np.int64).reshape(-1, 2).T
    return starts, lengths


class BuiltIn:
    """A use's point is its topic, and how its grammar differs from that of the word's others."""

    name: str | None = None
    fingerprint: str | None = None
    learning = Learning(
        sharpness=14.0,
        prior=0.042,
        taught_sharpness=16.0,
        rounds=2,
        borrowed=4.0,
        taught_prior=0.025,
        correction=0.05,
    )

    def __init__(self, contexts: Contexts, hits: Hits) -> None:
        self.contexts, self.hits = contexts, hits
        self.sample = contexts.sample(hits.positions, SAMPLE)
        self.windows = self.windows_of(self.sample)
        self.weights = contexts.weights(self.windows)
        if hits.lengths.max() == 1:
            self.weights[np.minimum(contexts.corpus.ids[hits.positions], contexts.blank)] = 0
        self.sums = contexts.sums(self.windows, self.weights)
        self._usual = self.sums[:, contexts.topic_size :].mean(axis=0)
        self._encoded = self.encoded(self.windows, self.sums)

    def windows_of(self, rows: Array) -> Array:
        return self.contexts.windows(self.hits.positions[rows], self.hits.lengths[rows])

    def encoded(self, windows: Array, sums: Array, usual: Array | None = None) -> Encoded:
        """`usual` is the mean grammar, if these are the uses of another word."""
        size, points = self.contexts.topic_size, sums * _SCALE
        grammars = sums[:, size:] - (self._usual if usual is None else usual)
        lengths = np.sqrt(np.einsum("ij,ij->i", grammars, grammars))[:, None] + np.float32(1e-9)
        np.multiply(grammars, _GRAMMAR * _SCALE / lengths, out=points[:, size:])
        return Encoded(points, 2 * windows[:, REACH - 1 : REACH + 1] + np.arange(2, dtype=np.int32))

    def encode(self, rows: Array) -> Encoded:
        if rows is self.sample:
            return self._encoded
        windows = self.windows_of(rows)
        return self.encoded(windows, self.contexts.sums(windows, self.weights))

    def encode_texts(self, texts: Sequence[str]) -> tuple[Encoded, Array]:
        vocabulary, parts, lacking = self.contexts.corpus.vocabulary, [], []
        for text in texts:
            tokens = vocabulary.tokenize(text)
            ids = np.array([*(vocabulary.index.get(token, -1) for token in tokens), -1], np.int32)
            starts, lengths = uses_in(tokens, self.hits)
            lacking.append(not len(starts))
            if not len(starts):
                starts = np.arange(min(len(tokens) // 2, REACH), len(ids), 2 * REACH)
                lengths = np.zeros_like(starts)
            parts.append(self.contexts.cut(ids, starts, lengths, 0, len(ids)))
        owners = np.arange(len(parts)).repeat([len(part) for part in parts])
        windows = np.concatenate([self.windows[:0], *parts])
        uses = self.encoded(windows, self.contexts.sums(windows, self.weights))
        no_word = np.array(lacking, bool)[owners]
        uses.points[no_word, self.contexts.topic_size :] = 0
        uses.phrases[no_word] = 2 * self.contexts.blank
        return uses, owners
