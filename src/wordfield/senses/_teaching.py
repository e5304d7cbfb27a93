"""Fitting a tagger to examples."""

from dataclasses import replace

import numpy as np

from ..vectors import unit
from ..vectors._contexts import Array
from ._encoder import Encoder, in_pieces
from ._entry import SURE, Entry, tag_all
from ._tagger import NO_PHRASE, Encoded, Tagger, mean_points

_FEW = 5  # examples of a sense
_CORRECTIONS = 15


def examples_of(encoder: Encoder, entry: Entry, rows: Array) -> tuple[Encoded, Array]:
    """These uses and the senses' example texts, with the sense of each."""
    texts = [(text, i) for i, sense in enumerate(entry.senses) for text in sense.examples]
    parts, labels = list(in_pieces(encoder, rows)), entry.tags[rows].astype(np.intp)
    if texts:
        uses, owners = encoder.encode_texts([text for text, _ in texts])
        parts.append(uses)
        labels = np.append(labels, np.array([sense for _, sense in texts])[owners])
    return Encoded(*map(np.concatenate, zip(*parts, strict=True))), labels


def retagged(encoder: Encoder, entry: Entry, tagger: Tagger, settled: Array) -> Entry:
    """With this tagger's tags for all uses but the `settled`."""
    tags, confidence = tag_all(encoder, tagger, len(entry.tags))
    tags = np.where(settled, entry.tags, tags)
    confidence = np.where(entry.by_user, SURE, np.where(settled, entry.confidence, confidence))
    return replace(entry, tags=tags, confidence=confidence, tagger=tagger).ordered()


def learn(encoder: Encoder, examples: Encoded, labels: Array, count: int) -> Tagger:
    """Each sense's centre starts at its examples, and moves toward the uses that it wins."""
    learning, others = encoder.learning, encoder.encode(encoder.sample)
    sizes = np.bincount(labels, minlength=count)[:, None]
    taught = mean_points(examples.points, labels, count)
    tagger = Tagger.of(taught, np.zeros(count), learning.taught_sharpness)
    masses = _novelties(others.points, learning.uncrowded)
    # The first few examples are chosen to show each sense, and say nothing of how common it is.
    prior = learning.taught_prior * np.clip(len(labels) / (_FEW * count) - 1, 0, 1)
    for _ in range(learning.rounds):
        chances = tagger.probabilities(others)
        won = unit(chances.T * masses @ others.points)
        centres = unit(sizes * taught + learning.borrowed * won)
        tagger = Tagger.of(centres, prior * np.log(chances.mean(axis=0)), tagger.sharpness)
    return corrected(tagger, examples, labels, learning.correction)


def corrected(start: Tagger, examples: Encoded, labels: Array, rate: float) -> Tagger:
    """Some steps of logistic regression on the examples, held near the centres of `start`."""
    count, centres = start.owners.max() + 1, start.centres.astype(np.float32)
    wanted = np.float32(labels[:, None] == np.arange(count))
    step = 1 / (1 + rate * start.sharpness * len(labels) / (12 * count))
    for _ in range(_CORRECTIONS if rate else 0):
        errors = wanted - replace(start, centres=centres).probabilities(examples)
        errors = errors[:, start.owners]
        centres = centres + step * (rate * errors.T @ examples.points + start.centres - centres)
    return replace(start, centres=centres.astype(np.float16))


def _novelties(points: Array, nearest: int) -> Array:
    """Many copies of one formula should not pull a centre as so many different uses would."""
    if not 0 < nearest < len(points):
        return np.ones(len(points), np.float32)
    distances = np.sort(1 - points @ points.T, axis=1)[:, 1 : nearest + 1]
    return distances.mean(axis=1) ** 2 + np.float32(1e-4)


def refit(
    encoder: Encoder, uses: Encoded, labels: Array, shares: Array, phrases: list[list[int]]
) -> Tagger:
    """The tagger of senses that have many tagged uses. One with set `phrases` takes only those."""
    owners = np.array([i for i, own in enumerate(phrases) for _ in own or [NO_PHRASE]])
    centres = mean_points(uses.points, labels, len(shares))[owners]
    biases = encoder.learning.prior * np.log(np.maximum(shares / max(shares.sum(), 1), 1e-3))
    fixed = np.array([phrase for own in phrases for phrase in own or [NO_PHRASE]])
    tagger = Tagger.of(centres, biases[owners], encoder.learning.sharpness, fixed)
    return tagger.renumbered(owners)
