"""A word's edited senses as a record of JSON that names no token by number, and back.

The readable part has what the user said. `computed` packs what the machine made of it: every
use's tag, for as long as the word has the same uses; the tagger, for as long as the model has the
same vectors; and for any other corpus, the hashes of some uses of each sense.
"""

import base64
import zlib
from dataclasses import replace
from typing import Any

import numpy as np
from xxhash import xxh3_64_digest

from .._errors import WordfieldError
from ..vectors._contexts import Array
from ._entry import ASIDE, SURE, Entry, Identity, Unfitted, letter_of, number_of
from ._tagger import NO_PHRASE, Tagger
from ._teaching import examples_of, learn, refit, retagged
from ._word import Word

Record = dict[str, Any]

_MARKS = 200  # of each sense
_LARGEST_COMPUTED = 1 << 28
_TAGGER = "centres", "biases", "owners", "phrases"


def _digest(data: bytes) -> Array:
    return np.frombuffer(xxh3_64_digest(data), np.uint8)


def _uses_digest(word: Word) -> Array:
    return _digest(word.anchors.hashes[word.anchors.order].tobytes())


def _space_digest(word: Word, entry: Entry) -> Array:
    return _digest(f"{word.source.space} {entry.fingerprint}".encode())


def to_record(word: Word) -> Record:
    entry, senses = word.entry, []
    for index, sense in enumerate(entry.senses):
        phrases = [divmod(code, 2) for code in word.fixed(index)]
        words = word.source.corpus.vocabulary.words
        parts = {
            "key": word.keys[index],
            "name": sense.name,
            "label": None if sense.name else word.labels[index],
            "phrases": [{"after" if after else "before": words[i]} for i, after in phrases],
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


def _packed(word: Word) -> str:
    from safetensors.numpy import save

    entry, order = word.entry, word.anchors.order
    tags, count = entry.tags[order], len(entry.senses)
    marks = np.concatenate([np.flatnonzero(tags == sense)[:_MARKS] for sense in range(count)])
    arrays = {
        "numbers": np.array([sense.number for sense in entry.senses]),
        "stability": np.array([sense.stability for sense in entry.senses]),
        "uses": _uses_digest(word),
        "tags": tags,
        "confidence": entry.confidence[order],
        "marks": np.sort(marks).astype(np.uint32),
        "hashes": word.anchors.hashes[order][np.sort(marks)],
    }
    if tagger := entry.tagger:
        arrays |= {name: np.ascontiguousarray(getattr(tagger, name)) for name in _TAGGER}
        arrays |= {"sharpness": np.array([tagger.sharpness])}
        arrays |= {"space": _space_digest(word, entry)}
    return base64.b64encode(zlib.compress(save(arrays))).decode()


def unpacked(record: Record) -> dict[str, Array]:
    """A record's `computed` arrays, or none. Raises ValueError if they are damaged."""
    from safetensors import SafetensorError
    from safetensors.numpy import load

    if "computed" not in record:
        return {}
    try:
        unpacker = zlib.decompressobj()
        data = unpacker.decompress(base64.b64decode(record["computed"]), _LARGEST_COMPUTED)
        arrays = load(data)
        count, tags = len(arrays["numbers"]), arrays["tags"]
        sound = (
            unpacker.eof
            and tags.dtype == arrays["confidence"].dtype == np.uint8
            and tags.shape == arrays["confidence"].shape
            and ((tags < count) | (tags == ASIDE)).all()
            and len(arrays["stability"]) == count
            and tags[arrays["marks"]].shape == arrays["hashes"].shape
            and ("space" not in arrays or set(arrays["owners"].tolist()) == set(range(count)))
        )
    except (zlib.error, SafetensorError, LookupError, TypeError) as error:
        raise ValueError("computed") from error
    if not sound:
        raise ValueError("computed")
    return arrays


def from_record(word: Word, record: Record) -> Word:
    """The record's senses over the uses of `word`, whose own entry is not looked at."""
    computed, uses = unpacked(record), len(word.hits.positions)
    known = (
        dict(zip(computed["numbers"].tolist(), computed["stability"].tolist(), strict=True))
        if computed
        else {}
    )
    senses = []
    for sense in record["senses"]:
        number = number_of(sense["key"].rpartition("/")[2])
        examples = tuple(sense.get("examples", ()))
        senses.append(Identity(number, known.get(number, np.nan), sense.get("name"), examples))
    numbers = [sense.number for sense in senses]
    entry = replace(
        Entry.whole(uses, 0, word.entry.search),
        senses=tuple(senses),
        next_number=max(number_of(record["next"]), max(numbers) + 1),
        encoder=record.get("encoder"),
        fingerprint=record.get("fingerprint"),
        origin=record.get("origin", "edited"),
    )
    same_senses = numbers == list(known)
    if same_senses and np.array_equal(computed.get("space", []), _space_digest(word, entry)):
        tagger = Tagger(*(computed[name] for name in _TAGGER), float(computed["sharpness"][0]))  # type: ignore[call-arg]
        entry = replace(entry, tagger=tagger)
    if same_senses and np.array_equal(computed["uses"], _uses_digest(word)):
        entry.tags[word.anchors.order] = computed["tags"]
        entry.confidence[word.anchors.order] = computed["confidence"]
        entry, settled = _with_users_tags(word, entry, record), entry.tags != ASIDE
        settled |= entry.by_user
    else:
        settled = _mark(word, entry, computed, numbers)
        entry = _with_users_tags(word, entry, record)
        settled |= entry.by_user
    if settled.all() and (entry.tagger or not any("phrases" in s for s in record["senses"])):
        in_order = (np.diff(entry.counts()) <= 0).all()
        return word.changed(entry if in_order else entry.ordered())
    try:
        return _refitted(word.changed(entry), record, settled)
    except WordfieldError as error:
        if entry.encoder is None:
            raise
        reason = f"its new uses are tagged with the built-in contexts. {error}"
    # Without their pretrained encoder, the senses must still open.
    plain = replace(entry, encoder=None, fingerprint=None, tagger=None)
    plain = _refitted(word.changed(plain), record, settled).entry
    unfitted = (*plain.unfitted, Unfitted(word.hits.query, "", "", reason))
    made_by: Record = {"encoder": entry.encoder, "fingerprint": entry.fingerprint}
    return word.changed(replace(plain, **made_by, tagger=None, unfitted=unfitted))


def _mark(word: Word, entry: Entry, computed: dict[str, Array], numbers: list[int]) -> Array:
    """Give the uses that the record has a hash of their old tags, and say which they are."""
    if not computed or not len(computed["marks"]):
        return np.zeros(len(entry.tags), bool)
    hashes, marks = computed["hashes"], computed["marks"]
    now = np.array([numbers.index(n) if n in numbers else ASIDE for n in computed["numbers"]])
    at = hashes.searchsorted(word.anchors.hashes).clip(max=len(hashes) - 1)
    tags = now[computed["tags"][marks[at]]]
    marked = (hashes[at] == word.anchors.hashes) & (tags != ASIDE)
    entry.tags[marked] = tags[marked]
    entry.confidence[marked] = computed["confidence"][marks[at[marked]]]
    return marked


def _with_users_tags(word: Word, entry: Entry, record: Record) -> Entry:
    """What did not fit before is tried again, as its book or its sense may be back."""
    keys = [sense["key"] for sense in record["senses"]]
    wanted = [
        *record.get("unfitted", ()),
        *({"sense": s["key"]} | anchor for s in record["senses"] for anchor in s.get("tagged", ())),
        *record.get("aside", ()),
    ]
    tags, confidence, by_user = entry.tags.copy(), entry.confidence.copy(), entry.by_user.copy()
    left_over, unfitted = [], []
    for anchor in wanted:
        key, row = anchor.get("sense"), word.anchors.find(anchor)
        if row is not None and (key is None or key in keys):
            tags[row] = ASIDE if key is None else keys.index(key)
            confidence[row], by_user[row] = SURE, True
            continue
        reason = "the passage is not in these texts" if row is None else "its sense is gone"
        left_over.append(anchor)
        unfitted.append(Unfitted(word.hits.query, key or "", anchor["text"], reason))
    changes = {"tags": tags, "confidence": confidence, "by_user": by_user}
    return replace(entry, **changes, left_over=tuple(left_over), unfitted=tuple(unfitted))  # type: ignore[arg-type]


def _refitted(word: Word, record: Record, settled: Array) -> Word:
    """Tag the uses that the record does not know, by those that it does."""
    entry, index = word.entry, word.source.corpus.vocabulary.index
    rows = np.flatnonzero(settled & (entry.tags != ASIDE))
    known = np.bincount(entry.tags[rows], minlength=len(entry.senses))
    unfitted = [
        Unfitted(word.hits.query, key, "", "none of its passages is in these texts")
        for key, sense, count in zip(word.keys, entry.senses, known, strict=True)
        if not count and not sense.examples
    ]
    entry = replace(entry, unfitted=(*entry.unfitted, *unfitted))
    if len(unfitted) == len(entry.senses):
        raise NothingFits(entry.unfitted)
    tagger = entry.tagger
    if tagger is None:
        uses, labels = examples_of(word.encoder, entry, rows)
        computed, count = unpacked(record), len(entry.senses)
        if computed and len(computed["numbers"]) == count and len(rows) > entry.by_user.sum():
            shares = np.bincount(computed["tags"], minlength=ASIDE)[:count]
            sides = {"before": 0, "after": 1}
            phrases = [
                [
                    2 * index[w] + sides[side]
                    for p in s.get("phrases", ())
                    for side, w in p.items()
                    if w in index
                ]
                for s in record["senses"]
            ]
            tagger = refit(word.encoder, uses, labels, shares, phrases)
        else:
            tagger = learn(word.encoder, uses, labels, count)
        # A sense of which nothing is known takes no uses.
        unknown = ~tagger.centres.any(axis=1) & (tagger.phrases == NO_PHRASE)
        tagger = replace(tagger, biases=np.where(unknown, np.float32(-9), tagger.biases))
    return word.changed(retagged(word.encoder, entry, tagger, settled))


class NothingFits(Exception):
    """No sense of a record has a passage in this corpus. Its argument lists them."""


def without_senses(word: Word, lost: Array) -> Entry:
    """The entry, with the user's tags at these uses moved among those that do not fit."""
    entry, rows = word.entry, np.flatnonzero(lost)
    keys = [word.keys[tag] for tag in entry.tags[rows]]
    anchors = [{"sense": k} | a for k, a in zip(keys, word.anchors.name(rows), strict=True)]
    unfitted = (
        Unfitted(word.hits.query, a["sense"], a["text"], "its sense is gone") for a in anchors
    )
    return replace(
        entry, left_over=(*entry.left_over, *anchors), unfitted=(*entry.unfitted, *unfitted)
    )
