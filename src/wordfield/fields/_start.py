"""Where training begins. From a random start fields become tangles of thin ridges; from the
spectral start each word already has ridges and locations at the topics that it belongs to."""

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from .._workers import Workers, ranges
from ..markov._vectors import unit
from ._shape import Floats, Shape

_TOPIC_WORDS = 15_000
_SPREAD = 3.0  # the standard deviation of the topics' places
_PURSUIT_STEP = 0.6


def random_start(shape: Shape, n_words: int, rng: np.random.Generator) -> Floats:
    """The paper's start."""
    rows = rng.standard_normal((n_words, shape.size), np.float32)
    shape.layers(rows)[..., shape.dim : -1] *= 0.3
    shape.weights(rows)[:] = 1 / shape.n_locations
    return rows


def spectral_start(
    shape: Shape, vectors: Floats, rng: np.random.Generator, workers: Workers
) -> Floats:
    """Lay topics out in the plane, and write each word as a weighted sum of a few of them."""
    topics = _topics(vectors[:_TOPIC_WORDS], rng)
    places = _layout(topics, shape.dim, rng)
    steps = max(shape.n_layers, shape.n_locations)
    pieces = (vectors[start:stop] for start, stop in ranges(len(vectors), 2048))
    found = list(workers.map(lambda piece: _pursue(piece, topics, steps), pieces))
    chosen, amounts = (np.concatenate(part) for part in zip(*found, strict=True))

    rows = np.zeros((len(vectors), shape.size), np.float32)
    homes = places[chosen[:, : shape.n_locations]]
    shape.locations(rows)[:] = homes + rng.normal(0, 0.1, homes.shape)
    shape.weights(rows)[:] = amounts[:, : shape.n_locations]
    # A layer with u against v raises a ridge where v.x + b = 0.
    homes = places[chosen[:, : shape.n_layers]]
    v = unit(rng.standard_normal(homes.shape))
    u = -2 * amounts[:, : shape.n_layers, None] * v
    shape.layers(rows)[:] = np.concatenate([v, u, -(v * homes).sum(-1, keepdims=True)], axis=-1)
    return rows


def _topics(vectors: Floats, rng: np.random.Generator) -> Floats:
    """Spherical k-means. (scikit-learn's is Euclidean, and takes a second to import.)"""
    n = len(vectors)
    centres = vectors[rng.choice(n, min(n, int(np.clip(1.6 * n**0.5, 8, 200))), replace=False)]
    for _ in range(10):
        nearest = (vectors @ centres.T).argmax(axis=1)
        members = csr_array((np.ones(n, np.float32), (nearest, np.arange(n))), (len(centres), n))
        centres = unit(members @ vectors + 1e-3 * centres)
    return centres


def _layout(topics: Floats, dim: int, rng: np.random.Generator) -> Floats:
    from sklearn.manifold import TSNE

    start = 1e-4 * rng.standard_normal((len(topics), dim))
    layout = TSNE(
        dim, perplexity=min(len(topics) / 6, 20), init=start, method="exact", max_iter=500
    )
    places = layout.fit_transform(topics.astype(np.float64))
    places -= places.mean(axis=0)
    return _SPREAD * places / max(places.std(), 1e-12)


def _pursue(vectors: Floats, topics: Floats, steps: int) -> tuple[NDArray[np.intp], Floats]:
    """Matching pursuit: take the topic that explains most of what is left, again and again."""
    left, overlap = vectors @ topics.T, topics @ topics.T
    chosen, amounts = [], []
    for _ in range(steps):
        chosen.append(left.argmax(axis=1))
        amounts.append(_PURSUIT_STEP * np.maximum(left.max(axis=1), 0))
        left -= amounts[-1][:, None] * overlap[chosen[-1]]
    return np.stack(chosen, axis=1), np.stack(amounts, axis=1)
