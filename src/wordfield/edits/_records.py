"""A word's edited senses as a record of JSON that names no token by number, and back."""

from dataclasses import replace

import numpy as np

from .._errors import WordfieldError
from ..senses._anchors import NOWHERE
from ..senses._entry import (
    ASIDE,
    MOST_SENSES,
    SURE,
    Entry,
    Identity,
    Search,
    Unfitted,
    letter_of,
    number_of,
)
from ..senses._retraining import fitted, with_idle_senses
from ..senses._teaching import retagged
from ..senses._word import Word
from ..vectors._contexts import Array
from ._computed import Computed, packed, short_hashes, space_digest, unpacked, uses_digest
from ._edits_format import Record

_SIDES = "before", "after"


def to_record(word: Word) -> Record:
    entry, words, senses = word.entry, word.source.corpus.vocabulary.words, []
    for index, sense in enumerate(entry.senses):
        parts = {
            "key": word.keys[index],
            "name": sense.name,
            "described": None if sense.name else word.labels[index],
            "phrases": [{_SIDES[code % 2]: words[code // 2]} for code in word.entry.fixed(index)],
            "examples": list(sense.examples),
            "tagged": word.anchors.name(np.flatnonzero(entry.by_user & (entry.tags == index))),
        }
        senses.append({name: value for name, value in parts.items() if value})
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


def _number(sense: Record) -> int:
    return number_of(sense["key"].rpartition("/")[2])


def from_record(word: Word, record: Record) -> Word:
    """The record's senses over the uses of `word`, whose own entry is not looked at."""
    computed = unpacked(record["computed"]) if "computed" in record else None
    before: list[int] = computed.numbers.tolist() if computed else []
    stability = dict(zip(before, computed.stability.tolist() if computed else (), strict=True))
    listed = {_number(sense): sense for sense in record["senses"]}
    senses = {n: listed[n] for n in [*before, *listed] if n in listed}  # commonest first
    entry = replace(
        Entry.whole(len(word.hits.positions), 0, Search()),
        senses=tuple(
            Identity(n, stability.get(n, np.nan), s.get("name"), tuple(s.get("examples", ())))
            for n, s in senses.items()
        ),
        next_number=max(number_of(record["next"]), max(senses) + 1),
        encoder=record.get("encoder"),
        fingerprint=record.get("fingerprint"),
        origin=record.get("origin", "edited"),
    )
    entry.tags[:] = ASIDE  # until a use's sense is known
    if computed:
        entry = _with_machines_tags(word, entry, computed)
    word = _with_users_tags(word.changed(entry), record)
    entry, phrases = word.entry, [_phrases(word, sense) for sense in senses.values()]
    settled = entry.by_user | (entry.tags != ASIDE)
    if not senses.keys() <= set(before):
        settled = entry.by_user  # A sense that was added by hand may win any of the machine's.
    if settled.all() and (entry.tagger or not any(phrases)):
        return word.changed(entry.ordered())
    if (entry.tags == ASIDE).all() and not any(sense.examples for sense in entry.senses):
        return word.changed(_beside_machines_senses(word))
    shares = None
    if computed and senses.keys() <= set(before) and (entry.tags[~entry.by_user] != ASIDE).any():
        tags = np.append(_indices(entry, computed)[computed.tags], entry.tags[entry.by_user])
        shares = np.bincount(tags, minlength=ASIDE)[: len(senses)]
    return _completed(word, settled, shares, phrases)


def _indices(entry: Entry, computed: Computed) -> Array:
    """The index now of each computed tag, or ASIDE for a sense that was deleted by hand."""
    now = {sense.number: index for index, sense in enumerate(entry.senses)}
    indices = np.full(ASIDE + 1, ASIDE, np.uint8)
    indices[: len(computed.numbers)] = [now.get(n, ASIDE) for n in computed.numbers.tolist()]
    return indices


def _with_machines_tags(word: Word, entry: Entry, computed: Computed) -> Entry:
    """Every tag, if the word has the same uses as it had. Else those of the marked uses."""
    indices, numbers = _indices(entry, computed), [sense.number for sense in entry.senses]
    tags, confidence, hashes = entry.tags.copy(), entry.confidence.copy(), short_hashes(word)
    if computed.uses[0] == uses_digest(word) and len(computed.tags) == len(tags):
        tags[word.anchors.order] = indices[computed.tags]
        confidence[word.anchors.order] = computed.confidence
    else:
        marked = np.isin(hashes, computed.marks)
        at = computed.marks.searchsorted(hashes[marked]).clip(max=len(computed.marks) - 1)
        tags[marked] = indices[computed.mark_tags[at]]
        confidence[marked] = computed.mark_confidence[at]
    absent, elsewhere = {}, ~np.isin(computed.marks, hashes)
    for index, number in enumerate(numbers):
        own = elsewhere & (indices[computed.mark_tags] == index)
        marks, sure = computed.marks[own].tolist(), computed.mark_confidence[own].tolist()
        absent[number] = tuple(zip(marks, sure, strict=True))
    same = computed.tagger and numbers == computed.numbers.tolist()
    tagger = computed.tagger if same and computed.space[0] == space_digest(word, entry) else None
    return replace(entry, tags=tags, confidence=confidence, tagger=tagger, absent=absent)


def _with_users_tags(word: Word, record: Record) -> Word:
    """What did not fit before is tried again, as its book or its sense may be back."""
    entry, indices = word.entry, {None: ASIDE} | {key: i for i, key in enumerate(word.keys)}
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
    return word.changed(
        replace(
            entry, tags=tags, confidence=confidence, by_user=by_user, left_over=tuple(left_over)
        )
    )


def _phrases(word: Word, sense: Record) -> list[int]:
    index = word.source.corpus.vocabulary.index
    pairs = (pair for phrase in sense.get("phrases", ()) for pair in phrase.items())
    return [2 * index[other] + _SIDES.index(side) for side, other in pairs if other in index]


def _completed(word: Word, settled: Array, shares: Array | None, phrases: list[list[int]]) -> Word:
    """Tag the uses that the record does not know, by those that it does."""

    def complete(word: Word) -> Word:
        entry, rows = word.entry, np.flatnonzero(word.entry.tags != ASIDE)
        tagger = entry.tagger or fitted(word.encoder, entry, rows, phrases, shares)
        return word.changed(retagged(word.encoder, entry, tagger, settled))

    entry = word.entry
    try:
        return complete(word)
    except WordfieldError as error:
        if entry.encoder is None:
            raise
        reason = f"its new uses are tagged with the built-in contexts. {error}"
    # Without their pretrained encoder, the senses must still open.
    plain = replace(entry, encoder=None, fingerprint=None, tagger=None)
    plain = complete(word.changed(plain)).entry
    plain = replace(plain, encoder=entry.encoder, fingerprint=entry.fingerprint, tagger=None)
    return word.changed(replace(plain, unfitted=(Unfitted(word.hits.query, "", "", reason),)))


def _beside_machines_senses(word: Word) -> Entry:
    """No sense of the record has a passage here. They stay, empty, after the machine's."""
    entry, found = word.entry, word.source.find(word.hits)
    if len(found.senses) + len(entry.senses) > MOST_SENSES:
        found = Entry.whole(len(entry.tags), 0, Search())
    new = [sense._replace(number=entry.next_number + sense.number) for sense in found.senses]
    senses = (*new, *entry.senses)
    return replace(
        entry,
        senses=senses,
        tags=np.where(entry.by_user, entry.tags, found.tags),
        confidence=np.where(entry.by_user, entry.confidence, found.confidence),
        next_number=entry.next_number + len(new),
        tagger=found.tagger and with_idle_senses(found.tagger, len(senses)),
        encoder=None,
        fingerprint=None,
    ).ordered()
