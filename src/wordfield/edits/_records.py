"""A word's edited senses as a record of JSON that names no token by number, and back."""

import base64
import json
import re
import zlib
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Annotated, Any, Literal

import numpy as np
from msgspec import Meta, Struct
from xxhash import xxh3_64_hexdigest, xxh3_64_intdigest

from ..contexts import COUNTS, Array, full_name
from ..senses import (
    ASIDE,
    MOST_SENSES,
    NOWHERE,
    PENDING,
    SURE,
    Entry,
    Identity,
    Tagger,
    Word,
    letter_of,
    number_of,
)
from ._operations import beside_found

Json = dict[str, Any]

LETTER = re.compile("[a-z]{1,3}")

_MARKS = 200  # of each sense
_LARGEST = 1 << 28  # bytes of `computed`, unpacked
_TAGGER = "centres", "biases", "owners", "parents"


class Schema(Struct, forbid_unknown_fields=True):
    """A record is checked against one of these, and stays a plain dict."""


class AnchorRecord(Schema):
    text: str
    book: str = ""
    copy: tuple[int, int, int] = (1, 1, 1)
    sense: str = ""
    name: str = ""


class _SenseRecord(Schema):
    key: str
    name: Annotated[str, Meta(pattern=r"\S")] = ""
    substitutes: tuple[str, ...] = ()
    described: str = ""  # Only edits format 1 has this and `phrases`.
    phrases: tuple[dict[Literal["before", "after"], str], ...] = ()
    examples: tuple[str, ...] = ()
    tagged: tuple[AnchorRecord, ...] = ()


class WordRecord(Schema):
    """Without `senses`, the word has the machine's."""

    next: Annotated[str, Meta(pattern=rf"^{LETTER.pattern}\Z")]
    senses: Annotated[tuple[_SenseRecord, ...], Meta(min_length=1, max_length=MOST_SENSES)] = ()
    origin: Literal["found", "edited", "taught"] = "edited"
    encoder: str = ""
    fingerprint: str = ""
    aside: tuple[AnchorRecord, ...] = ()
    unfitted: tuple[AnchorRecord, ...] = ()
    computed: str | None = None

    def __post_init__(self) -> None:
        if not self.senses and (self.computed or self.aside or self.unfitted):
            raise ValueError('"senses" is missing')
        names = [name for sense in self.senses for name in (sense.key, sense.name) if name]
        if twice := [name for name in names if names.count(name) > 1]:
            raise ValueError(f'"{twice[0]}" stands for two senses')
        if self.computed is not None:
            _unpacked(self.computed)


def revision_of(record: object) -> str:
    return xxh3_64_hexdigest(json.dumps(record, sort_keys=True).encode()) if record else ""


def content_hash(record: Json | None) -> str:
    """A record's hash without its count of letters, which an undo does not take back."""
    return revision_of({name: value for name, value in (record or {}).items() if name != "next"})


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
    entry, senses = word.entry, []
    # In the order of their keys, so that a change of counts moves no line of the file.
    for index, sense in sorted(enumerate(entry.senses), key=lambda pair: pair[1].number):
        parts = {
            "key": word.keys[index],
            "name": sense.name,
            "substitutes": list(word.substitutes[index]),
            "examples": list(sense.examples),
            "tagged": word.anchors.name(np.flatnonzero(entry.by_user & (entry.tags == index))),
        }
        senses.append({name: value for name, value in parts.items() if value})
    record = {
        "origin": entry.origin,
        "encoder": entry.encoder,
        "fingerprint": entry.fingerprint,
        "senses": senses,
        "aside": word.anchors.name(np.flatnonzero(entry.tags == ASIDE)),
        "unfitted": list(entry.left_over),
        "next": letter_of(entry.next_number),
        "computed": _packed(word),
    }
    return {name: value for name, value in record.items() if value}


def _hashes(word: Word) -> tuple[Array, int]:
    """A short hash of each use, in the order of the anchors; and one digest of them all."""
    hashes = word.anchors.hashes[word.anchors.order].astype("<u8")
    return (hashes >> np.uint64(32)).astype(np.uint32), xxh3_64_intdigest(hashes.tobytes())


def _packed(word: Word) -> str:
    """What the machine made of the user's edits, as one line.

    `tags` and `confidence` have an item for each use, in the order of the uses' hashes, and hold
    while the digest of those is `uses`. A use that the user tagged has ASIDE. For any other corpus
    there are the `marks`: short hashes of some uses of each sense, with their tags and confidence.
    """
    from safetensors.numpy import save

    entry, order, (hashes, digest) = word.entry, word.anchors.order, _hashes(word)
    tags = np.where(entry.by_user, np.uint8(ASIDE), entry.tags)[order]
    confidence, marks = entry.confidence[order], []
    for index, sense in enumerate(entry.senses):
        own = np.flatnonzero(tags == index)[:_MARKS]
        here = zip(hashes[own].tolist(), confidence[own].tolist(), strict=True)
        kept = [*here, *entry.absent.get(sense.number, ())][:_MARKS]
        marks += [(mark, index, sure) for mark, sure in kept]
    columns = np.array(sorted(marks), np.uint32).reshape(-1, 3).T
    arrays = {
        "numbers": np.array([sense.number for sense in entry.senses], np.int32),
        "stability": np.array([sense.stability for sense in entry.senses]),
        "uses": np.array([digest], np.uint64),
        "tags": tags,
        "confidence": confidence,
        "marks": columns[0],
        "mark_tags": columns[1].astype(np.uint8),
        "mark_confidence": columns[2].astype(np.uint8),
    }
    if tagger := entry.tagger:
        arrays |= {name: getattr(tagger, name) for name in _TAGGER}
        arrays["sharpness"] = np.array([tagger.sharpness])
        arrays["space"] = np.array([tagger.space], np.uint64)
    whole = {name: np.ascontiguousarray(array) for name, array in arrays.items()}
    return base64.b64encode(zlib.compress(save(whole))).decode()


def _unpacked(text: str) -> dict[str, Array]:
    """The arrays that `_packed` wrote. Raises ValueError if they fail zlib's checksum."""
    from safetensors import SafetensorError
    from safetensors.numpy import load

    with suppress(zlib.error, SafetensorError, ValueError):
        unpacker = zlib.decompressobj()
        arrays = load(unpacker.decompress(base64.b64decode(text), _LARGEST))
        # In edits format 1 a prototype has a set phrase, or -1, in the place of a parent. If any
        # has one, the tags teach another tagger.
        if "phrases" in arrays and (arrays["phrases"] < 0).all():
            arrays["parents"] = arrays["phrases"]
        if unpacker.eof:
            return arrays
    raise ValueError('"computed" has been changed or cut')


def from_record(word: Word, record: Json) -> Word:
    """The record's senses over the uses of `word`, whose own entry is not looked at."""
    computed = _unpacked(record["computed"]) if "computed" in record else {}
    before = computed["numbers"].tolist() if computed else []  # commonest first
    stability = dict(zip(before, computed["stability"].tolist() if computed else (), strict=True))
    listed = {number_of(sense["key"].rpartition("/")[2]): sense for sense in record["senses"]}
    senses = []
    for number in filter(listed.__contains__, dict.fromkeys([*before, *listed])):
        sense = listed[number]
        given = sense.get("name"), tuple(sense.get("examples", ())), _substitutes(word, sense)
        senses.append(Identity(number, stability.get(number, np.nan), *given))
    entry = replace(
        Entry.untagged(tuple(senses), len(word.rows), full_name(record.get("encoder", COUNTS))),
        next_number=max(number_of(record["next"]), max(listed) + 1),
        fingerprint=record.get("fingerprint"),
        origin=record.get("origin", "edited"),
    )
    if computed:
        entry = _with_machines_tags(word, entry, computed)
    entry = _with_users_tags(word, _with_phrases(word, entry, listed), record)
    if (entry.tags >= PENDING).all() and not any(sense.examples for sense in senses):
        return beside_found(word.changed(entry))
    word = word.changed(entry)
    if not listed.keys() <= set(before):  # A sense added by hand may win any of the machine's uses.
        entry = entry.with_tagger(word.tagger, word.encoder)
        return word.changed(_with_phrases(word, entry, listed)).ordered()
    return word.ordered() if entry.encoder == COUNTS else word


def _substitutes(word: Word, sense: Json) -> tuple[str, ...] | None:
    """Edits format 1 has only those that stand in the machine's label."""
    labelled = sense.get("described", "").partition(" (")[0].split(", ")
    known = [
        w for w in labelled if w in word.store.corpus.vocabulary.index and w != word.hits.query
    ]
    return tuple(sense.get("substitutes") or known) or None


def _with_machines_tags(word: Word, entry: Entry, computed: dict[str, Array]) -> Entry:
    """Every tag, if the word has the same uses as it had. Else those of the marked uses."""
    before, now = computed["numbers"].tolist(), [sense.number for sense in entry.senses]
    indices = np.full(ASIDE + 1, PENDING, np.uint8)  # PENDING too for a sense deleted by hand
    indices[: len(before)] = [now.index(number) if number in now else PENDING for number in before]
    (hashes, digest), order = _hashes(word), word.anchors.order
    marks, sure = computed["marks"], computed["mark_confidence"]
    tags = indices[computed["mark_tags"]]
    if computed["uses"][0] == digest:
        entry = entry.tagged(order, indices[computed["tags"]], computed["confidence"])
    else:
        marked = np.isin(hashes, marks)
        at = marks.searchsorted(hashes[marked])
        entry = entry.tagged(order[marked], tags[at], sure[at])
    absent, elsewhere, tagger = {}, ~np.isin(marks, hashes), None
    for index, number in enumerate(now):
        own = elsewhere & (tags == index)
        absent[number] = tuple(zip(marks[own].tolist(), sure[own].tolist(), strict=True))
    if now == before and "parents" in computed:
        prototypes = {name: computed[name] for name in _TAGGER}
        sharpness, space = computed["sharpness"].item(), computed["space"].item()
        tagger = Tagger(**prototypes, sharpness=sharpness, space=space)
    return replace(entry, tagger=tagger, absent=absent)


def _with_phrases(word: Word, entry: Entry, listed: dict[int, Json]) -> Entry:
    """In edits format 1 a sense may claim the uses that have a word before or after them."""
    corpus, hits = word.store.corpus, word.hits
    for index, sense in enumerate(entry.senses):
        for phrase in listed[sense.number].get("phrases", ()):
            for side, other in phrase.items():
                beside = hits.positions + hits.lengths if side == "after" else hits.positions - 1
                wanted = corpus.vocabulary.index.get(other, -1)
                rows = np.flatnonzero(corpus.ids.take(beside, mode="clip") == wanted)
                entry = entry.tagged(rows, np.full(len(rows), index), np.full(len(rows), SURE))
    return entry


def _with_users_tags(word: Word, entry: Entry, record: Json) -> Entry:
    """What did not fit before is tried again, as its book or its sense may be back."""
    keys = (f"{word.hits.query}/{letter_of(sense.number)}" for sense in entry.senses)
    indices = {None: ASIDE} | {key: i for i, key in enumerate(keys)}
    wanted = [{"sense": s["key"]} | each for s in record["senses"] for each in s.get("tagged", ())]
    wanted += [*record.get("aside", ()), *record.get("unfitted", ())]
    tags, confidence, by_user = entry.tags.copy(), entry.confidence.copy(), entry.by_user.copy()
    lost = []
    for anchor, row in zip(wanted, word.anchors.find(wanted), strict=True):
        tag = indices.get(anchor.get("sense"))
        if row == NOWHERE or tag is None or (by_user[row] and tags[row] != tag):
            lost.append(anchor)
        else:
            tags[row], confidence[row], by_user[row] = tag, SURE, True
    return replace(entry, tags=tags, confidence=confidence, by_user=by_user, left_over=tuple(lost))
