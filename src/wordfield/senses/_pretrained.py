"""The uses of one word as a pretrained encoder sees them."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from .._files import PathLike
from .._progress import Progress, Report
from ..corpus._search import Hits
from ..vectors import _pretrained, unit
from ..vectors._contexts import Array, Contexts
from ._encoder import BuiltIn, Learning, uses_in
from ._tagger import NO_PHRASE, Encoded

_SAMPLE = 600
_CONTEXT = 0.5  # the length of a point's context, beside a target of length one
_BUILT_IN = 0.55  # the length of the built-in point, beside the sum of those two at length one
_LEAST_VARIANCE = 0.05  # of a dimension, as a share of the mean; a few uses show too little


class Pretrained:
    """A use's point is its target's vector plus its context's, both standardised.

    Encoders differ in the offset that all their vectors share, and some have a few dimensions far
    larger than the rest. Taking out the mean context and each dimension's spread, over the word's
    own uses, lets one rule serve them all. The built-in point stands beside it, and brings what
    this corpus's own words say of the topic.
    """

    learning = Learning(
        sharpness=18.0, prior=0.02, taught_sharpness=18.0, rounds=5, borrowed=10.0, uncrowded=5
    )

    def __init__(
        self, contexts: Contexts, hits: Hits, name: PathLike, download: bool, progress: Report
    ) -> None:
        self._corpus, self._hits, self._progress = contexts.corpus, hits, progress
        self._network = _pretrained.Pretrained(name, download)
        self.name: str | None = self._network.name
        self.fingerprint: str | None = self._network.fingerprint
        self._built_in = BuiltIn(contexts, hits)
        self.sample = self._built_in.sample[:_SAMPLE]
        self._vectors: dict[int, Array] = {}

    def _vectors_of(self, rows: Array) -> Array:
        new, hits = np.setdiff1d(rows, list(self._vectors)), self._hits

        def report(progress: Progress) -> None:
            done = len(self._vectors) + len(new) * progress.done / progress.total
            self._progress(replace(progress, done=done, total=len(hits.positions)))

        if len(new):
            found = self._network.in_corpus(
                self._corpus, hits.positions[new], hits.lengths[new], report
            )
            self._vectors.update(zip(new.tolist(), found, strict=True))
        return np.array([self._vectors[row] for row in rows.tolist()])

    @cached_property
    def _frame(self) -> tuple[Array, Array]:
        vectors = self._vectors_of(self.sample).astype(np.float32)
        variances = vectors.var(axis=0).sum(axis=0)
        spreads = np.sqrt(variances + _LEAST_VARIANCE * variances.mean() + 1e-12)
        return vectors[:, 1].mean(axis=0), spreads

    def _encoded(self, vectors: Array, built_in: Array) -> Encoded:
        mean, spreads = self._frame
        parts = unit((vectors.reshape(-1, 2, len(mean)) - mean) / spreads).astype(np.float32)
        points = unit(parts[:, 0] + np.float32(_CONTEXT) * parts[:, 1])
        points = unit(np.hstack([points, np.float32(_BUILT_IN) * built_in]))
        return Encoded(points, np.full((len(points), 2), NO_PHRASE))

    def encode(self, rows: Array) -> Encoded:
        return self._encoded(self._vectors_of(rows), self._built_in.encode(rows).points)

    def encode_texts(self, texts: Sequence[str]) -> tuple[Encoded, Array]:
        parts = []
        for text in texts:
            starts, lengths = uses_in(self._corpus.vocabulary.tokenize(text), self._hits)
            parts.append(
                _pretrained.passages_in(self._corpus, text, starts, lengths) or [("", text, "")]
            )
        vectors = self._network.vectors(
            [use for part in parts for use in part],
            lambda progress: self._progress(replace(progress, stage="Encoding new texts")),
        )
        sizes = [len(part) for part in parts]
        # The built-in encoder reads a long text without the word in several windows.
        built_in, owners = self._built_in.encode_texts(texts)
        firsts = owners.searchsorted(np.arange(len(parts)))
        rows = np.concatenate(
            [at + np.arange(size) for at, size in zip(firsts, sizes, strict=True)]
        )
        return self._encoded(vectors, built_in.points[rows]), owners[rows]
