"""The edits. Each takes a word's entry and gives a new one; none overrules a tag of the user's."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from .._errors import WordfieldError, warn
from ..senses._encoder import Encoder, in_pieces
from ..senses._entry import ASIDE, MOST_SENSES, SURE, Entry, Identity, as_bytes
from ..senses._retraining import adjust, retrain
from ..senses._tagger import NO_PHRASE, Tagger, mean_points
from ..senses._word import Word
from ..vectors._contexts import Array

_SPLIT_STARTS, _SPLIT_SWEEPS, _SPLIT_SAMPLE = 8, 12, 2000


class Lesson(NamedTuple):
    """The examples of one sense. `known` is the index of the present sense that it goes on from."""

    known: int | None
    rows: Array
    texts: tuple[str, ...]


def _edited(entry: Entry, **changes: Any) -> Entry:
    origin = "taught" if entry.origin == "taught" else "edited"
    return replace(entry, **changes, origin=origin)


def rename(entry: Entry, sense: int, name: str) -> Entry:
    senses = list(entry.senses)
    senses[sense] = senses[sense]._replace(name=name)
    return _edited(entry, senses=tuple(senses))


def retag(word: Word, rows: Array, sense: int, learn: bool = False) -> Entry:
    """`sense` may be ASIDE."""
    entry = _superseded(word, word.entry, rows)
    tags, confidence, by_user = entry.tags.copy(), entry.confidence.copy(), entry.by_user.copy()
    tags[rows], confidence[rows], by_user[rows] = sense, SURE, True
    if (tags == ASIDE).all():
        raise WordfieldError("That would set every use aside. Leave at least one.")
    entry = _edited(entry, tags=tags, confidence=confidence, by_user=by_user).ordered()
    if not learn:
        return entry
    if entry.origin != "taught" and entry.tagger and word.encoder.learning.correction:
        return adjust(word.encoder, entry, entry.tagger)
    phrases = [entry.fixed(i) for i in range(len(entry.senses))]
    return retrain(word.source.contexts, word.hits, word.encoder, entry, phrases)


def _superseded(word: Word, entry: Entry, rows: Array) -> Entry:
    """Without the unfitted tags of uses that the user is tagging anew."""
    found = word.anchors.find(entry.left_over) if entry.left_over else []
    pairs = zip(entry.left_over, np.isin(found, rows), strict=True)
    return replace(entry, left_over=tuple(anchor for anchor, anew in pairs if not anew))


def _without_senses(word: Word, lost: Array) -> Entry:
    """The entry, with the user's tags at these uses moved among those that do not fit."""
    entry, rows = word.entry, np.flatnonzero(lost)
    if not len(rows):
        return entry
    warn(
        f"{len(rows):,} of your tags belong to senses that are not among the new ones. They are "
        "listed as unfitted. To keep them, teach their senses too."
    )
    anchors = [
        {"sense": word.keys[tag], "name": word.labels[tag]} | anchor
        for tag, anchor in zip(entry.tags[rows], word.anchors.name(rows), strict=True)
    ]
    return replace(entry, left_over=(*entry.left_over, *anchors))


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
    if len(merged) == len(senses):
        confidence[rows] = SURE
    elif len(rows):
        parts = (word.tagger.probabilities(uses) for uses in in_pieces(word.encoder, rows))
        together = np.concatenate([part[:, merged].sum(axis=1) for part in parts])
        confidence[rows] = np.maximum(as_bytes(np.minimum(together, 1)), confidence[rows])
    # What belongs to texts that are absent follows the merge, for when they are back.
    key, keys = word.keys[merged[0]], [word.keys[i] for i in merged]
    marks = sum((entry.absent.get(entry.senses[i].number, ()) for i in merged), ())
    entry = _edited(
        entry,
        senses=tuple(senses),
        tags=tags,
        confidence=confidence,
        tagger=entry.tagger and entry.tagger.renumbered(numbers),
        left_over=tuple(
            anchor | {"sense": key} if anchor.get("sense") in keys else anchor
            for anchor in entry.left_over
        ),
        absent={**entry.absent, senses[merged[0]].number: tuple(sorted(marks))},
    )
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
    own = np.flatnonzero((entry.tags == sense) & entry.by_user)
    for uses in in_pieces(encoder, own):
        votes += len(rows) * parts.probabilities(uses).sum(axis=0)
    if texts := entry.senses[sense].examples:
        votes += len(rows) * parts.probabilities(encoder.encode_texts(texts)[0]).sum(axis=0)
    numbers = np.array([sense, *range(count, count + into - 1)])[np.argsort(np.argsort(-votes))]

    tags, confidence = entry.tags.copy(), entry.confidence.copy()
    tags[rows] = numbers[chances.argmax(axis=1)]
    confidence[rows] = np.rint(confidence[rows] * chances.max(axis=1))
    first = word.next_number
    senses = [*entry.senses, *map(Identity, range(first, first + into - 1))]
    senses[sense] = senses[sense]._replace(stability=float("nan"))
    return _edited(
        entry,
        senses=tuple(senses),
        tags=tags,
        confidence=confidence,
        tagger=_with_parts(word.tagger, sense, parts, numbers),
        next_number=first + into - 1,
        absent={**entry.absent, senses[sense].number: ()},  # Their parts cannot be told.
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
    entry, senses, number = word.entry, [], word.next_number
    _require_room(len(lessons))
    numbers = np.full(ASIDE + 1, ASIDE, np.uint8)
    for sense, (name, lesson) in enumerate(lessons.items()):
        if lesson.known is None:
            senses.append(Identity(number, name=name, examples=lesson.texts))
            number += 1
        else:
            old, numbers[lesson.known] = entry.senses[lesson.known], sense
            label = old.name if name == word.keys[lesson.known] else name
            examples = tuple(dict.fromkeys(old.examples + lesson.texts))
            senses.append(Identity(old.number, name=label, examples=examples))
    tags = numbers[entry.tags]
    lost = entry.by_user & (tags == ASIDE) & (entry.tags != ASIDE)
    by_user = entry.by_user & ~lost
    for sense, lesson in enumerate(lessons.values()):
        tags[lesson.rows], by_user[lesson.rows], lost[lesson.rows] = sense, True, False
    given = np.concatenate([lesson.rows for lesson in lessons.values()])
    carried = [i for i, each in enumerate(lessons.values()) if not len(each.rows) + len(each.texts)]
    # Senses that are carried over go on being taught by their uses, and not by one answer alone.
    origin = "edited" if carried and entry.origin != "taught" else "taught"
    # If none is dropped their shares are known too, so that a new sense takes only what is its own.
    dropped = (tags[entry.tags != ASIDE] == ASIDE).any()
    entry = replace(
        _superseded(word, _without_senses(word, lost), given),
        senses=tuple(senses),
        tags=tags,
        by_user=by_user,
        next_number=number,
        encoder=encoder.name,
        fingerprint=encoder.fingerprint,
        origin="taught" if dropped else origin,
        unfitted=(),
        absent={},
    )
    # A set phrase that is given no example stays one. A pretrained encoder sees no phrases.
    phrases = [
        word.entry.fixed(known) if i in carried and known is not None and not encoder.name else []
        for i, (known, _, _) in enumerate(lessons.values())
    ]
    entry = retrain(word.source.contexts, word.hits, encoder, entry, phrases, carried)
    return replace(entry, origin=origin)


def succeeding(word: Word, found: Entry) -> Entry:
    """Senses found anew, to take the place of the word's. Uses that were set aside stay so."""
    first, aside = word.next_number, word.entry.tags == ASIDE
    return replace(
        found,
        senses=tuple(sense._replace(number=first + sense.number) for sense in found.senses),
        tags=np.where(aside, np.uint8(ASIDE), found.tags),
        by_user=aside,
        next_number=first + len(found.senses),
        left_over=_without_senses(word, word.entry.by_user & ~aside).left_over,
    ).ordered()


def _require_room(count: int) -> None:
    if count > MOST_SENSES:
        raise WordfieldError(f"A word may have up to {MOST_SENSES} senses, not {count:,}.")
