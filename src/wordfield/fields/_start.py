"""Where training begins. From a random start fields become tangles of thin ridges; from the
spectral start each word already has peaks and locations at the topics that it belongs to."""

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from .._workers import Workers, ranges
from ..vectors import unit
from ._shape import Floats, Shape
from .kernels import _peak_axis

_TOPIC_WORDS, _MOST_TOPICS = 24_000, 170
# The standard deviation of the topics' places: over the root of their number, and at the least.
_SPREAD, _LEAST_SPREAD = 0.43, 3.5
_PURSUIT_STEP, _FEWEST_STEPS = 0.6, 10
_TEMPERATURE = 0.13
_APART = 2.5  # places nearer than this get one peak
_NARROWNESS, _HEIGHT, _LEVEL = 1.3, 21, 0.85
# With high peaks and light weights, a word's total weight sways its raw integrals little.
_WEIGHT_SCALE = 1 / 3


def random_start(shape: Shape, n_words: int, rng: np.random.Generator) -> Floats:
    """The paper's start."""
    rows = rng.standard_normal((n_words, shape.size), np.float32)
    shape.layers(rows)[..., shape.dim : -1] *= 0.03
    shape.weights(rows)[:] = 1 / shape.n_locations
    return rows


def spectral_start(
    shape: Shape, vectors: Floats, rng: np.random.Generator, workers: Workers
) -> Floats:
    """Lay topics out in the plane, and write each word as a weighted sum of a few of them.

    The rows hold peaks and peak axes if the shape `fits` those, and else layers.
    """
    topics = _topics(vectors[:_TOPIC_WORDS], rng)
    places = _layout(topics, shape.dim, rng)
    steps = max(shape.n_layers, shape.n_locations, _FEWEST_STEPS)
    rows = np.zeros((len(vectors), shape.size), np.float32)
    seed = int(rng.integers(1 << 32))

    def start(piece: tuple[int, int]) -> None:
        part, rng = rows[slice(*piece)], np.random.default_rng([seed, *piece])
        chosen, amounts = _pursue(vectors[slice(*piece)], topics, steps)
        homes = places[chosen] + rng.normal(0, 0.1, (*chosen.shape, shape.dim))
        shape.locations(part)[:] = homes[:, : shape.n_locations]
        shape.weights(part)[:] = amounts[:, : shape.n_locations]
        if _peak_axis.fits(shape):
            shape.layers(part)[:] = _peaks(homes, amounts, shape)
            shape.weights(part)[:] *= _WEIGHT_SCALE
        else:
            n = shape.n_layers
            shape.layers(part)[:] = _ridges(homes[:, :n], amounts[:, :n], rng)

    workers.run(start, ranges(len(vectors), 2048))
    return rows


def _ridges(homes: Floats, amounts: Floats, rng: np.random.Generator) -> Floats:
    """A layer with u against v raises a ridge where v.x + b = 0."""
    v = unit(rng.standard_normal(homes.shape))
    b = -(v * homes).sum(-1, keepdims=True)
    return np.concatenate([v, -2 * amounts[..., None] * v, b], axis=-1)


def _peaks(homes: Floats, amounts: Floats, shape: Shape) -> Floats:
    """A peak axis from each word's first topic to the place, well away from that, where its other
    topics weigh most. Peaks go at those two, and then at the best topics on the way."""
    words = np.arange(len(homes))
    gaps = np.linalg.norm(homes[:, :, None] - homes[:, None], axis=-1)
    mass = np.einsum("wij,wj->wi", np.exp(-(gaps**2) / 3), amounts) * amounts**0.25
    second = 1 + ((gaps[:, 0] > _APART) * mass)[:, 1:].argmax(axis=1)
    offsets = homes - homes[:, :1]
    d = unit(offsets[words, second])
    along = np.einsum("wkx,wx->wk", offsets, d)
    apart = np.minimum(gaps[:, 0], gaps[words, second]) > _APART
    gain = amounts * np.exp((along**2 - gaps[:, 0] ** 2) / 2) * np.where(apart, 1, 0.25)
    gain[words, 0], gain[words, second] = amounts[:, 0], amounts[words, second]
    priority = gain.copy()
    priority[words, 0], priority[words, second] = 3, 2
    chosen = np.argsort(-priority, kind="stable")[:, : shape.n_layers - 1]
    place, amount = (np.take_along_axis(each, chosen, axis=1) for each in (along, gain))
    peaks = _peak_axis.AxisPeak(_NARROWNESS, 0.0, place, _HEIGHT * amount, _LEVEL)
    axis = _peak_axis.PeakAxis(homes[:, :1, 0], homes[:, :1, 1], d[:, :1], d[:, 1:], _NARROWNESS)
    return np.concatenate([np.stack(np.broadcast_arrays(*part), -1) for part in (peaks, axis)], 1)


def _topics(vectors: Floats, rng: np.random.Generator) -> Floats:
    """Spherical k-means. (scikit-learn's is Euclidean, and takes a second to import.)"""
    n = len(vectors)
    centres = vectors[
        rng.choice(n, min(n, int(np.clip(1.6 * n**0.5, 8, _MOST_TOPICS))), replace=False)
    ]
    for _ in range(10):
        nearest = (vectors @ centres.T).argmax(axis=1)
        members = csr_array((np.ones(n, np.float32), (nearest, np.arange(n))), (len(centres), n))
        centres = unit(members @ vectors + 1e-3 * centres)
    return centres


def _layout(topics: Floats, dim: int, rng: np.random.Generator) -> Floats:
    """t-SNE (van der Maaten and Hinton, 2008) with one temperature for all topics.

    scikit-learn's takes longer to import and run than the fields of a small corpus take to train.
    """
    wanted = np.exp(topics @ topics.T / _TEMPERATURE) * (1 - np.eye(len(topics), dtype=np.float32))
    wanted /= wanted.sum(axis=1, keepdims=True)
    wanted = (wanted + wanted.T) / 2
    places = 1e-2 * rng.standard_normal((len(topics), dim), np.float32)
    velocity = np.zeros_like(places)
    for exaggeration in np.maximum(np.linspace(6, -4, 1000, dtype=np.float32), 1):
        squares = (places * places).sum(axis=1)
        near = 1 / (1 + squares[:, None] + squares - 2 * places @ places.T)
        np.fill_diagonal(near, 0)
        pull = (exaggeration * wanted - near * (len(near) / near.sum())) * near
        velocity = 0.9 * velocity + (pull @ places - pull.sum(axis=1)[:, None] * places) / 4
        places += velocity
    places -= places.mean(axis=0)
    return (
        max(_LEAST_SPREAD, _SPREAD * len(places) ** (1 / max(dim, 2)))
        * places
        / max(places.std(), 1e-12)
    )


def _pursue(vectors: Floats, topics: Floats, steps: int) -> tuple[NDArray[np.intp], Floats]:
    """Matching pursuit: take the topic that explains most of what is left, again and again."""
    left, overlap = vectors @ topics.T, topics @ topics.T
    chosen, amounts = [], []
    for _ in range(steps):
        chosen.append(left.argmax(axis=1))
        amounts.append(_PURSUIT_STEP * np.maximum(left.max(axis=1), 0))
        left -= amounts[-1][:, None] * overlap[chosen[-1]]
    return np.stack(chosen, axis=1), np.stack(amounts, axis=1)
