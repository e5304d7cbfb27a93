"""The edits. Each takes a word and gives a new one; none overrules a tag of the user's."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from .._errors import WordfieldError, warn
from .._workers import one_thread
from ..contexts import Array, Encoder, EncoderUnavailable
from ..senses import (
    ASIDE,
    MOST_SENSES,
    PENDING,
    SURE,
    UNLABELLED,
    Entry,
    Identity,
    Tagger,
    Word,
    as_bytes,
    cluster,
    jaccard,
)
from ..vectors import unit


class Lesson(NamedTuple):
    """The examples of one sense. `known` is the index of the present sense that it goes on from."""

    known: int | None
    rows: Array
    texts: tuple[str, ...]


def _edited(entry: Entry, **changes: Any) -> Entry:
    origin = "taught" if entry.origin == "taught" else "edited"
    return replace(entry, **changes, origin=origin)


def rename(word: Word, sense: int, name: str) -> Word:
    senses = list(word.entry.senses)
    senses[sense] = senses[sense]._replace(name=name)
    return word.changed(_edited(word.entry, senses=tuple(senses)))


def retag(word: Word, rows: Array, sense: int, learn: bool = False) -> Word:
    """`sense` may be ASIDE."""
    entry = _superseded(word, word.entry, rows)
    tags, confidence, by_user = entry.tags.copy(), entry.confidence.copy(), entry.by_user.copy()
    tags[rows], confidence[rows], by_user[rows] = sense, SURE, True
    if (tags == ASIDE).all():
        raise WordfieldError("That would set every use aside. Leave at least one.")
    word = word.changed(_edited(entry, tags=tags, confidence=confidence, by_user=by_user))
    if not learn:
        return word.ordered()
    own = np.flatnonzero(by_user & (tags != ASIDE))
    if entry.origin == "taught" or not np.isin(tags[own], word.tagger.owners).all():
        return _retrained(word, [] if entry.origin == "taught" else range(len(entry.senses)))
    # The machine's senses move only as far as the user's tags ask.
    with one_thread():
        tagger = word.tagger.corrected(*word.examples(own))
    return word.changed(word.entry.with_tagger(tagger, word.encoder)).ordered()


def restore(word: Word, rows: Array) -> Word:
    """Give uses that were set aside the machine's tags."""
    tags, by_user = word.entry.tags.copy(), word.entry.by_user.copy()
    tags[rows], by_user[rows] = PENDING, False
    word = word.changed(_edited(word.entry, tags=tags, by_user=by_user))
    word.tags_at(rows)
    return word.ordered()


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
        f"{len(rows):,} of your tags had a sense that is not among the new ones, and will be "
        "listed as unfitted. To keep them, teach their senses too."
    )
    anchors = [
        {"sense": word.keys[tag], "name": word.labels[tag]} | anchor
        for tag, anchor in zip(entry.tags[rows], word.anchors.name(rows), strict=True)
    ]
    return replace(entry, left_over=(*entry.left_over, *anchors))


def _joined(word: Word, into: Sequence[int]) -> Entry:
    """The entry with sense i made part of `into[i]`, which keeps its key and any name."""
    entry, senses, absent = word.entry, [], {}
    kept, numbers = np.unique(into, return_inverse=True)
    for heir in kept.tolist():
        parts = [entry.senses[i] for i in [heir, *range(len(into))] if into[i] == heir]
        number, names = parts[0].number, [part.name for part in parts if part.name]
        examples = tuple(dict.fromkeys(text for part in parts for text in part.examples))
        joined = Identity(number, name=[*names, None][0], examples=examples)
        senses.append(joined if len(parts) > 2 else parts[0])
        # What belongs to texts that are absent follows, for when they are back.
        absent[number] = tuple(sorted(m for p in parts[1:] for m in entry.absent.get(p.number, ())))
    keys = {key: word.keys[heir] for key, heir in zip(word.keys, into, strict=True)}
    left_over = tuple(
        anchor | {"sense": keys[anchor["sense"]]} if anchor.get("sense") in keys else anchor
        for anchor in entry.left_over
    )
    return _edited(entry.renumbered(numbers, tuple(senses)), left_over=left_over, absent=absent)


def merge(word: Word, merged: Sequence[int]) -> Word:
    """The first sense takes the uses of the others, and keeps its key."""
    entry, count = word.entry, len(word.keys)
    rows = np.flatnonzero(np.isin(entry.tags, merged) & ~entry.by_user)
    confidence = entry.confidence.copy()
    if len(merged) == count:
        confidence[rows] = SURE
    else:
        with suppress(EncoderUnavailable):  # The confidence before is then a lower bound.
            for piece, report in word.in_pieces(rows):
                chances = word.tagger.probabilities(word.points(piece, report), count)
                together = as_bytes(chances[:, merged].sum(axis=1))
                confidence[piece] = np.maximum(together, confidence[piece])
    into = [merged[0] if sense in merged else sense for sense in range(count)]
    return word.changed(replace(_joined(word, into), confidence=confidence)).ordered()


def split(word: Word, sense: int, into: int) -> Word:
    """The part with most of the user's tags, or else the largest, keeps the key."""
    _require_room(len(word.keys) + into - 1)
    word.tags_of_sample()
    entry, count = word.entry, len(word.keys)
    rows = np.flatnonzero((entry.tags == sense) & ~entry.by_user)
    sampled = int(np.isin(word.sample.rows, rows).sum())
    points = word.points(word.subsample(rows, max(sampled, 10 * into)))
    with one_thread():
        labels = _level(points, into, "This sense")
        parts = Tagger.fit(points, labels, np.ones(len(labels)), word.encoder.geometry)
    examples, senses = word.examples(np.flatnonzero((entry.tags == sense) & entry.by_user))
    votes = np.bincount(np.r_[labels, parts.tags(examples[senses == sense])[0].repeat(len(labels))])
    parts = parts.renumbered(np.r_[sense, count : count + into - 1][(-votes).argsort().argsort()])

    tags, confidence = entry.tags.copy(), entry.confidence.copy()
    if count == 1:  # Its uses were tagged without being read.
        tags[rows], tagger = PENDING, parts
    else:
        tagger = word.tagger.divided(sense, parts)
        for piece, report in word.in_pieces(rows):
            tags[piece], chances = parts.tags(word.points(piece, report))
            confidence[piece] = np.rint(confidence[piece] * chances)
    first = word.next_number
    identities = [*entry.senses, *map(Identity, range(first, first + into - 1))]
    identities[sense] = identities[sense]._replace(stability=float("nan"))
    entry = _edited(
        entry,
        senses=tuple(identities),
        tags=tags,
        confidence=confidence,
        tagger=tagger,
        next_number=first + into - 1,
        absent={**entry.absent, identities[sense].number: ()},  # Their parts cannot be told.
    )
    return word.changed(entry.undescribed()).ordered()


def _level(points: Array, count: int, what: str) -> Array:
    levels = cluster(points, count).levels
    if count > len(levels):
        raise WordfieldError(f"{what} has too few different uses to cut into {count}.")
    return levels[count - 1]


def recut(word: Word, count: int) -> Word:
    """The word's tree, cut into so many senses.

    Each goes on from the present sense that it overlaps most. A present sense that none goes on
    from is merged, with the user's tags, into the one that has most of its uses.
    """
    from scipy.optimize import linear_sum_assignment

    _require_room(count)
    present, reading = word.tags_of_sample(), word.reading
    with one_thread():
        labels = _level(reading.points, count, f'"{word.hits.query}"')
    shared = jaccard(labels, np.minimum(present, len(word.keys)).astype(np.intp))
    shared = np.pad(shared, [(0, 0), (0, len(word.keys))])[:, : len(word.keys)]
    pairs = zip(*linear_sum_assignment(shared, maximize=True), strict=True)
    heirs = {new: old for new, old in pairs if shared[new, old] > 0}
    entry, into = word.entry, []
    for old, sense in enumerate(entry.senses):
        # A sense with no use in the sample stays as it is, if the user has put anything in it.
        taught = sense.examples or old in entry.tags[entry.by_user]
        stays = old in heirs.values() or (taught and not shared[:, old].any())
        nearest = heirs.get(shared[:, old].argmax(), next(iter(heirs.values()), 0))
        into.append(old if stays else nearest)
    entry, kept, number = _joined(word, into), sorted(set(into)), word.next_number
    senses = [sense._replace(stability=float("nan")) for sense in entry.senses]
    owners = np.zeros(count, np.intp)
    for new in range(count):
        owners[new] = kept.index(heirs[new]) if new in heirs else len(senses)
        if new not in heirs:
            senses.append(Identity(number))
            number += 1
    with one_thread():
        tagger = Tagger.fit(reading.points, owners[labels], word.sample.weights, reading.geometry)
    entry = replace(entry, senses=tuple(senses), next_number=number, absent={}, origin="edited")
    return word.changed(entry.with_tagger(tagger)).ordered(reading)


def teach(word: Word, encoder: Encoder, lessons: Mapping[str, Lesson]) -> Word:
    """Exactly these senses. One that goes on from a present sense keeps its key and user's tags."""
    _require_room(len(lessons))
    carried = [i for i, each in enumerate(lessons.values()) if not len(each.rows) + len(each.texts)]
    if carried:
        word.tags_of_sample()
    entry, senses, number = word.entry, [], word.next_number
    numbers = np.r_[np.full(ASIDE, PENDING), ASIDE].astype(np.uint8)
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
    lost = entry.by_user & (tags == PENDING)
    by_user = entry.by_user & ~lost
    for sense, lesson in enumerate(lessons.values()):
        tags[lesson.rows], by_user[lesson.rows], lost[lesson.rows] = sense, True, False
    given = np.concatenate([lesson.rows for lesson in lessons.values()])
    entry = replace(
        _superseded(word, _without_senses(word, lost), given),
        senses=tuple(senses),
        tags=tags,
        confidence=np.where(by_user, np.uint8(SURE), entry.confidence),
        by_user=by_user,
        next_number=number,
        encoder=encoder.name,
        tagger=None,
        # Senses that are carried over go on being taught by their uses, not by one answer alone.
        origin="edited" if carried and entry.origin != "taught" else "taught",
        absent={},
    )
    return _retrained(word.changed(entry), carried)


def with_encoder(word: Word, encoder: Encoder) -> Word:
    """The same senses and tags of the user's, with the machine's tags made by another encoder."""
    with suppress(EncoderUnavailable):
        word.tags_of_sample()
    carried = [] if word.entry.origin == "taught" else range(len(word.keys))
    return _retrained(word.changed(replace(word.entry, encoder=encoder.name, tagger=None)), carried)


def _retrained(word: Word, carried: Sequence[int]) -> Word:
    """With a tagger fitted to the user's tags and examples.

    A sense that is `carried`, or has neither, is also taught by its present uses in the sample.
    """
    entry, (rows, weights) = word.entry, word.sample
    examples, senses = word.examples(np.flatnonzero(entry.by_user & (entry.tags != ASIDE)))
    free = ~entry.by_user[rows]
    points, present = word.reading.points[free], entry.tags[rows[free]]
    new = np.setdiff1d(senses, carried)
    holds = (present < PENDING) & ~np.isin(present, new)
    labels = np.r_[np.where(holds, present.astype(np.intp), UNLABELLED), senses]
    points = np.concatenate([points, examples])
    with one_thread():
        # A present tag does not stand against a sense that is taught now, and lies nearer.
        known = np.unique(labels[labels != UNLABELLED])
        nearest = known[(points @ unit((labels == known[:, None]) @ points).T).argmax(axis=1)]
        labels[: len(present)][np.isin(nearest[: len(present)], new)] = UNLABELLED
        weights = np.r_[weights[free], np.ones(len(senses))]
        tagger = Tagger.fit(points, labels, weights, word.reading.geometry)
        if (tagger.tags(examples)[0] != senses).any():
            tagger = tagger.corrected(examples, senses)
    return word.changed(entry.with_tagger(tagger, word.encoder)).ordered()


def replaced(word: Word, found: Entry, first: int) -> Word:
    """Senses found anew, to take the place of the word's. Uses that were set aside stay so."""
    first, aside = max(first, word.next_number), word.entry.tags == ASIDE
    entry = replace(
        found,
        senses=tuple(sense._replace(number=first + sense.number) for sense in found.senses),
        tags=np.where(aside, np.uint8(ASIDE), found.tags),
        by_user=aside,
        next_number=first + len(found.senses),
        left_over=_without_senses(word, word.entry.by_user & ~aside).left_over,
    )
    return word.changed(entry)


def beside_found(word: Word) -> Word:
    """For senses of which none has a passage here. They stay, empty, after the machine's."""
    encoder, entry = word.store.encoders.own(word.progress), word.entry
    new = replaced(word, Word.found(word.store, word.hits, encoder, word.progress).entry, 0).entry
    senses = (*new.senses, *entry.senses)[:MOST_SENSES]
    return word.changed(replace(new, senses=senses, origin=entry.origin, absent=entry.absent))


def _require_room(count: int) -> None:
    if count > MOST_SENSES:
        raise WordfieldError(f"A word may have up to {MOST_SENSES} senses, not {count:,}.")
