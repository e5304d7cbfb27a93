"""A word's edited senses as a record of JSON that names no token by number, and back."""

from dataclasses import dataclass, replace

import numpy as np

from ..contexts import COUNTS, Array, full_name
from ..senses import (
    ASIDE,
    MOST_SENSES,
    NOWHERE,
    PENDING,
    SURE,
    Entry,
    Identity,
    Word,
    letter_of,
    number_of,
)
from ._computed import Computed, packed, short_hashes, unpacked, uses_digest
from ._schema import Json


@dataclass(frozen=True)
class Unfitted:
    """A part of the user's edits that this corpus has no place for. It stays in the edits file."""

    word: str
    sense: str
    text: str
    reason: str

    def __str__(self) -> str:
        return f"{self.sense or self.word}: {self.reason}" + (self.text and f": {self.text}")


def unfitted(word: Word) -> list[Unfitted]:
    entry, query, found = word.entry, word.hits.query, []
    for key, sense, count in zip(word.keys, entry.senses, entry.counts(), strict=True):
        if not count and not sense.examples and entry.origin != "found":
            reason = "none of its passages is in these texts"
            found.append(Unfitted(query, key, sense.name or "", reason))
    rows = word.anchors.find(entry.left_over) if entry.left_over else []
    for anchor, row in zip(entry.left_over, rows, strict=True):
        key, name = anchor.get("sense", ""), anchor.get("name")
        if key and key not in word.keys:
            reason = f'its sense "{name}" is gone' if name else "its sense is gone"
        elif row == NOWHERE:
            reason = "the passage is not in these texts"
        else:
            reason = "the passage has another tag of yours"
        found.append(Unfitted(query, key, anchor["text"], reason))
    return found


def to_record(word: Word) -> Json:
    senses = []
    for index, sense in enumerate(word.entry.senses):
        own = word.entry.by_user & (word.entry.tags == index)
        parts = {
            "key": word.keys[index],
            "name": sense.name,
            "substitutes": list(word.substitutes[index]),
            "examples": list(sense.examples),
            "tagged": word.anchors.name(np.flatnonzero(own)),
        }
        senses.append({name: value for name, value in parts.items() if value})
    entry = word.entry
    record = {
        "origin": entry.origin,
        "encoder": entry.encoder,
        "fingerprint": entry.fingerprint,
        # In the order of their keys, so that a change of counts moves no line of the file.
        "senses": sorted(senses, key=_number),
        "aside": word.anchors.name(np.flatnonzero(entry.tags == ASIDE)),
        "unfitted": list(entry.left_over),
        "next": letter_of(entry.next_number),
        "computed": packed(word),
    }
    return {name: value for name, value in record.items() if value}


def _number(sense: Json) -> int:
    return number_of(sense["key"].rpartition("/")[2])


def from_record(word: Word, record: Json) -> Word:
    """The record's senses over the uses of `word`, whose own entry is not looked at."""
    computed = unpacked(record["computed"]) if "computed" in record else None
    before: list[int] = computed.numbers.tolist() if computed else []
    stability = dict(zip(before, computed.stability.tolist() if computed else (), strict=True))
    listed = {_number(sense): sense for sense in record["senses"]}
    senses = tuple(
        Identity(
            number,
            stability.get(number, np.nan),
            listed[number].get("name"),
            tuple(listed[number].get("examples", ())),
            _substitutes(word, listed[number]) or None,
        )
        for number in dict.fromkeys([*before, *listed])  # commonest first
        if number in listed
    )
    entry = replace(
        Entry.untagged(senses, len(word.rows), full_name(record.get("encoder", COUNTS))),
        next_number=max(number_of(record["next"]), max(listed) + 1),
        fingerprint=record.get("fingerprint"),
        origin=record.get("origin", "edited"),
    )
    if computed:
        entry = _with_machines_tags(word, entry, computed)
    entry = _with_users_tags(word, _with_phrases(word, entry, listed), record)
    if (entry.tags >= PENDING).all() and not any(sense.examples for sense in senses):
        return _beside_machines_senses(word, entry)
    word = word.changed(entry)
    if not listed.keys() <= set(before):  # A sense added by hand may win any of the machine's uses.
        entry = entry.with_tagger(word.tagger, word.encoder)
        return word.changed(_with_phrases(word, entry, listed)).ordered()
    return word.ordered() if entry.encoder == COUNTS else word


def _substitutes(word: Word, sense: Json) -> tuple[str, ...]:
    """Edits format 1 has only those that stand in the machine's label."""
    labelled = sense.get("described", "").partition(" (")[0].split(", ")
    known = word.store.corpus.vocabulary.index.keys() - {word.hits.query} if labelled[0] else ()
    return tuple(sense.get("substitutes") or (each for each in labelled if each in known))


def _indices(entry: Entry, computed: Computed) -> Array:
    """The index now of each computed tag, or PENDING for a sense that was deleted by hand."""
    now = {sense.number: index for index, sense in enumerate(entry.senses)}
    indices = np.full(ASIDE + 1, PENDING, np.uint8)
    indices[: len(computed.numbers)] = [now.get(n, PENDING) for n in computed.numbers.tolist()]
    return indices


def _with_machines_tags(word: Word, entry: Entry, computed: Computed) -> Entry:
    """Every tag, if the word has the same uses as it had. Else those of the marked uses."""
    indices, numbers = _indices(entry, computed), [sense.number for sense in entry.senses]
    hashes = short_hashes(word)
    if computed.uses[0] == uses_digest(word) and len(computed.tags) == len(hashes):
        entry = entry.tagged(word.anchors.order, indices[computed.tags], computed.confidence)
    else:
        marked = np.flatnonzero(np.isin(hashes, computed.marks))
        at = computed.marks.searchsorted(hashes[marked])
        entry = entry.tagged(marked, indices[computed.mark_tags[at]], computed.mark_confidence[at])
    absent, elsewhere = {}, ~np.isin(computed.marks, hashes)
    for index, number in enumerate(numbers):
        own = elsewhere & (indices[computed.mark_tags] == index)
        marks, sure = computed.marks[own].tolist(), computed.mark_confidence[own].tolist()
        absent[number] = tuple(zip(marks, sure, strict=True))
    tagger = computed.tagger if numbers == computed.numbers.tolist() else None
    return replace(entry, tagger=tagger, absent=absent)


def _with_phrases(word: Word, entry: Entry, listed: dict[int, Json]) -> Entry:
    """In edits format 1 a sense may claim the uses that have a word before or after them."""
    corpus, hits = word.store.corpus, word.hits
    for index, sense in enumerate(entry.senses):
        for side, other in (
            p for each in listed[sense.number].get("phrases", ()) for p in each.items()
        ):
            beside = hits.positions + hits.lengths if side == "after" else hits.positions - 1
            wanted = corpus.vocabulary.index.get(other, -1)
            rows = np.flatnonzero(corpus.ids.take(beside, mode="clip") == wanted)
            entry = entry.tagged(rows, np.full(len(rows), index), np.full(len(rows), SURE))
    return entry


def _with_users_tags(word: Word, entry: Entry, record: Json) -> Entry:
    """What did not fit before is tried again, as its book or its sense may be back."""
    keys = (f"{word.hits.query}/{letter_of(sense.number)}" for sense in entry.senses)
    indices = {None: ASIDE} | {key: i for i, key in enumerate(keys)}
    wanted = [
        *({"sense": s["key"]} | anchor for s in record["senses"] for anchor in s.get("tagged", ())),
        *record.get("aside", ()),
        *record.get("unfitted", ()),
    ]
    tags, confidence, by_user = entry.tags.copy(), entry.confidence.copy(), entry.by_user.copy()
    left_over = []
    for anchor, row in zip(wanted, word.anchors.find(wanted), strict=True):
        tag = indices.get(anchor.get("sense"))
        if row == NOWHERE or tag is None or (by_user[row] and tags[row] != tag):
            left_over.append(anchor)
        else:
            tags[row], confidence[row], by_user[row] = tag, SURE, True
    return replace(
        entry, tags=tags, confidence=confidence, by_user=by_user, left_over=tuple(left_over)
    )


def _beside_machines_senses(word: Word, entry: Entry) -> Word:
    """No sense of the record has a passage here. They stay, empty, after the machine's."""
    encoder = word.store.encoders.own(word.progress)
    found = Word.found(word.store, word.hits, encoder, word.progress).entry
    new = [sense._replace(number=entry.next_number + sense.number) for sense in found.senses]
    entry = replace(
        found,
        senses=(*new, *entry.senses[: MOST_SENSES - len(new)]),
        tags=np.where(entry.by_user, entry.tags, found.tags),
        by_user=entry.by_user,
        next_number=entry.next_number + len(new),
        origin=entry.origin,
        left_over=entry.left_over,
        absent=entry.absent,
    )
    return word.changed(entry)
