"""The edits. Each takes a word's entry and gives a new one; none overrules a tag of the user's."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from .._errors import WordfieldError, warn
from ..vectors._contexts import Array
from ._encoder import Encoder, in_pieces
from ._entry import ASIDE, MOST_SENSES, SURE, Entry, Identity, as_bytes
from ._records import without_senses
from ._tagger import NO_PHRASE, Tagger, mean_points
from ._teaching import examples_of, learn, refit, retagged
from ._word import Word

_SPLIT_STARTS, _SPLIT_SWEEPS, _SPLIT_SAMPLE = 8, 12, 2000
_KEPT_EXAMPLES = 40  # of a sense that is taught without new ones


class Lesson(NamedTuple):
    """The examples of one sense. `known` is the index of the present sense that it goes on from."""

    known: int | None
    rows: Array
    texts: tuple[str, ...]


def _edited(entry: Entry, **changes: object) -> Entry:
    origin = "taught" if entry.origin == "taught" else "edited"
    return replace(entry, **changes, origin=origin)  # type: ignore[arg-type]


def rename(entry: Entry, sense: int, name: str) -> Entry:
    senses = list(entry.senses)
    senses[sense] = senses[sense]._replace(name=name)
    return _edited(entry, senses=tuple(senses))


def retag(entry: Entry, rows: Array, sense: int) -> Entry:
    """`sense` may be ASIDE."""
    tags, confidence, by_user = entry.tags.copy(), entry.confidence.copy(), entry.by_user.copy()
    tags[rows], confidence[rows], by_user[rows] = sense, SURE, True
    if (tags == ASIDE).all():
        raise WordfieldError("That would set every use aside. Leave at least one.")
    return _edited(entry, tags=tags, confidence=confidence, by_user=by_user).ordered()


def merge(word: Word, merged: Sequence[int]) -> Entry:
    """The first sense takes the uses of the others, and keeps its key."""
    entry, senses = word.entry, list(word.entry.senses)
    names = [senses[i].name for i in merged if senses[i].name]
    examples = tuple(text for i in merged for text in senses[i].examples)
    senses[merged[0]] = Identity(
        senses[merged[0]].number, name=[*names, None][0], examples=examples
    )
    numbers = np.arange(ASIDE + 1)
    numbers[merged] = merged[0]
    tags, confidence = numbers.astype(np.uint8)[entry.tags], entry.confidence.copy()
    rows = np.flatnonzero((tags == merged[0]) & ~entry.by_user)
    if len(rows):
        parts = (word.tagger.probabilities(uses) for uses in in_pieces(word.encoder, rows))
        together = np.concatenate([part[:, merged].sum(axis=1) for part in parts])
        confidence[rows] = np.maximum(as_bytes(np.minimum(together, 1)), confidence[rows])
    tagger = word.tagger.renumbered(numbers)
    entry = _edited(entry, senses=tuple(senses), tags=tags, confidence=confidence, tagger=tagger)
    return entry.renumbered(np.delete(np.arange(len(senses)), merged[1:])).ordered()


def split(word: Word, sense: int, into: int) -> Entry:
    """By k-means. The part with most of the user's tags, or else the largest, keeps the key."""
    entry, encoder, count = word.entry, word.encoder, len(word.entry.senses)
    rows = np.flatnonzero((entry.tags == sense) & ~entry.by_user)
    _require_room(count + into - 1)
    too_few = WordfieldError(f"This sense has too few different uses to split into {into}.")
    if len(rows) < into:
        raise too_few
    drawn = rows[word.source.contexts.sample(word.hits.positions[rows], _SPLIT_SAMPLE)]
    points = encoder.encode(drawn).points
    labels = _k_means(points, into)
    shares = np.maximum(np.bincount(labels, minlength=into), 1) / len(labels)
    learning = encoder.learning
    parts = Tagger.of(
        mean_points(points, labels, into), learning.prior * np.log(shares), learning.sharpness
    )
    chances = np.concatenate([parts.probabilities(uses) for uses in in_pieces(encoder, rows)])
    votes = np.bincount(chances.argmax(axis=1), minlength=into).astype(float)
    if not votes.all():
        raise too_few
    if len(own := np.flatnonzero((entry.tags == sense) & entry.by_user)):
        votes += len(rows) * parts.probabilities(encoder.encode(own)).sum(axis=0)
    numbers = np.array([sense, *range(count, count + into - 1)])[np.argsort(np.argsort(-votes))]

    tags, confidence = entry.tags.copy(), entry.confidence.copy()
    tags[rows] = numbers[chances.argmax(axis=1)]
    confidence[rows] = np.rint(confidence[rows] * chances.max(axis=1))
    senses = [*entry.senses, *map(Identity, range(entry.next_number, entry.next_number + into - 1))]
    senses[sense] = senses[sense]._replace(stability=float("nan"))
    return _edited(
        entry,
        senses=tuple(senses),
        tags=tags,
        confidence=confidence,
        tagger=_with_parts(word.tagger, sense, parts, numbers),
        next_number=entry.next_number + into - 1,
    ).ordered()


def _k_means(points: Array, count: int) -> Array:
    """The tightest of several starts."""
    rng, found = np.random.default_rng(0), []
    for _ in range(_SPLIT_STARTS):
        centres = points[rng.choice(len(points), count, replace=False)]
        for _ in range(_SPLIT_SWEEPS):
            cosines = points @ centres.T
            centres = mean_points(points, cosines.argmax(axis=1), count)
        found.append((cosines.max(axis=1).sum(), cosines.argmax(axis=1)))
    return max(found, key=lambda start: start[0])[1]


def _with_parts(tagger: Tagger, sense: int, parts: Tagger, numbers: Array) -> Tagger:
    """The parts take the place of the sense's prototypes, and inherit its set phrases."""
    others, phrases = tagger.owners != sense, tagger.fixed(sense) or [NO_PHRASE]
    bias, each = tagger.biases[~others].max(), np.arange(len(numbers)).repeat(len(phrases))
    return Tagger(
        np.concatenate([tagger.centres[others], parts.centres[each]]),
        np.concatenate([tagger.biases[others], parts.biases[each] + bias]),
        np.concatenate([tagger.owners[others], numbers[each]]),
        np.concatenate([tagger.phrases[others], np.tile(phrases, len(numbers))]),
        tagger.sharpness,
    )


def teach(word: Word, encoder: Encoder, lessons: Mapping[str, Lesson]) -> Entry:
    """Exactly these senses. One that goes on from a present sense keeps its key and user's tags."""
    entry, senses, number = word.entry, [], word.entry.next_number
    _require_room(len(lessons))
    numbers = np.full(ASIDE + 1, ASIDE, np.uint8)
    for sense, (name, lesson) in enumerate(lessons.items()):
        if lesson.known is None:
            senses.append(Identity(number, name=name, examples=lesson.texts))
            number += 1
        else:
            old, numbers[lesson.known] = entry.senses[lesson.known], sense
            name = old.name if name == word.keys[lesson.known] else name  # type: ignore[assignment]
            examples = tuple(dict.fromkeys(old.examples + lesson.texts))
            senses.append(Identity(old.number, name=name, examples=examples))
    tags = numbers[entry.tags]
    lost = entry.by_user & (tags == ASIDE) & (entry.tags != ASIDE)
    by_user = entry.by_user & ~lost
    for sense, lesson in enumerate(lessons.values()):
        tags[lesson.rows], by_user[lesson.rows], lost[lesson.rows] = sense, True, False
    if lost.any():
        warn(
            f"{lost.sum():,} of your tags belong to senses that are not among these. They are "
            "listed in `unfitted`; name their senses too to keep them."
        )
        entry = without_senses(word, lost)
    carried = [
        i for i, (_, rows, texts) in enumerate(lessons.values()) if not len(rows) + len(texts)
    ]
    changes = {"senses": tuple(senses), "tags": tags, "by_user": by_user, "next_number": number}
    changes |= {"encoder": encoder.name, "fingerprint": encoder.fingerprint}
    entry = replace(entry, **changes, origin="taught")  # type: ignore[arg-type]
    return retrain(word, encoder, entry, carried)


def retrain(word: Word, encoder: Encoder, entry: Entry, carried: Sequence[int] = ()) -> Entry:
    """Tag every use that is not the user's again, from the user's tags and examples.

    A sense with neither, or that is `carried`, is also taught by the uses that it has now.
    """
    count, rows = len(entry.senses), np.flatnonzero(entry.by_user & (entry.tags != ASIDE))
    for sense, identity in enumerate(entry.senses):
        taught = identity.examples or sense in entry.tags[rows]
        if sense in carried or not taught or entry.origin != "taught":
            own = np.flatnonzero((entry.tags == sense) & ~entry.by_user)
            drawn = word.source.contexts.sample(word.hits.positions[own], _KEPT_EXAMPLES)
            rows = np.append(rows, own[drawn])
    uses, labels = examples_of(encoder, entry, rows)
    if entry.origin == "taught":
        tagger = learn(encoder, uses, labels, count)
    else:
        phrases = [entry.tagger.fixed(sense) if entry.tagger else [] for sense in range(count)]
        tagger = refit(encoder, uses, labels, entry.counts(), phrases)
    return retagged(encoder, entry, tagger, entry.by_user)


def succeeding(word: Word, found: Entry) -> Entry:
    """Senses found anew, to take the place of the word's. Uses that were set aside stay so."""
    old, first = word.entry, word.entry.next_number
    senses = tuple(sense._replace(number=first + sense.number) for sense in found.senses)
    lost = old.by_user & (old.tags != ASIDE)
    old = without_senses(word, lost) if lost.any() else old
    aside = old.tags == ASIDE
    return replace(
        found,
        senses=senses,
        tags=np.where(aside, ASIDE, found.tags),
        by_user=aside,
        next_number=first + len(senses),
        left_over=old.left_over,
        unfitted=old.unfitted,
    ).ordered()


def _require_room(count: int) -> None:
    if count > MOST_SENSES:
        raise WordfieldError(f"A word may have up to {MOST_SENSES} senses, not {count:,}.")
