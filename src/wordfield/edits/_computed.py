"""What the machine made of a user's edits, packed into one line of the edits file."""

import base64
import zlib
from typing import NamedTuple

import numpy as np
from xxhash import xxh3_64_intdigest

from ..senses._entry import ASIDE, Entry
from ..senses._tagger import Tagger
from ..senses._word import Word
from ..vectors._contexts import Array

_MARKS = 200  # of each sense
_LARGEST = 1 << 28
_TAGGER = "centres", "biases", "owners", "phrases"


class Computed(NamedTuple):
    """`numbers` and `stability` have an item for each sense.

    `tags` and `confidence` have one for each use, in the order of the uses' hashes, and hold while
    the digest of those is `uses`. A use that the user tagged has ASIDE. For any other corpus there
    are the `marks`: short hashes of some uses of each sense, with their senses and confidence. The
    `tagger` holds while the digest of the model's vectors and the encoder is `space`.
    """

    numbers: Array
    stability: Array
    uses: Array
    space: Array
    tags: Array
    confidence: Array
    marks: Array
    mark_tags: Array
    mark_confidence: Array
    tagger: Tagger | None


def short_hashes(word: Word) -> Array:
    return (word.anchors.hashes >> np.uint64(32)).astype(np.uint32)


def uses_digest(word: Word) -> int:
    return xxh3_64_intdigest(word.anchors.hashes[word.anchors.order].astype("<u8").tobytes())


def space_digest(word: Word, entry: Entry) -> int:
    return xxh3_64_intdigest(f"{word.source.space} {entry.fingerprint}".encode(errors="replace"))


def packed(word: Word) -> str:
    from safetensors.numpy import save

    entry, order = word.entry, word.anchors.order
    tags = np.where(entry.by_user, np.uint8(ASIDE), entry.tags)[order]
    hashes, confidence, marks = short_hashes(word)[order], entry.confidence[order], []
    for index, sense in enumerate(entry.senses):
        own = np.flatnonzero(tags == index)[:_MARKS]
        here = zip(hashes[own].tolist(), confidence[own].tolist(), strict=True)
        kept = [*here, *entry.absent.get(sense.number, ())][:_MARKS]
        marks += [(mark, index, sure) for mark, sure in kept]
    columns = np.array(sorted(marks), np.uint32).reshape(-1, 3).T
    arrays = {
        "numbers": np.array([sense.number for sense in entry.senses], np.int32),
        "stability": np.array([sense.stability for sense in entry.senses]),
        "uses": np.array([uses_digest(word)], np.uint64),
        "space": np.array([space_digest(word, entry) if entry.tagger else 0], np.uint64),
        "tags": tags,
        "confidence": confidence,
        "marks": columns[0],
        "mark_tags": columns[1].astype(np.uint8),
        "mark_confidence": columns[2].astype(np.uint8),
    }
    if tagger := entry.tagger:
        arrays |= {name: getattr(tagger, name) for name in _TAGGER}
        arrays |= {"sharpness": np.array([tagger.sharpness])}
    whole = {name: np.ascontiguousarray(array) for name, array in arrays.items()}
    return base64.b64encode(zlib.compress(save(whole))).decode()


def unpacked(text: str) -> Computed:
    """Raises ValueError if the text is damaged."""
    from safetensors import SafetensorError
    from safetensors.numpy import load

    try:
        unpacker = zlib.decompressobj()
        arrays, tagger = load(unpacker.decompress(base64.b64decode(text), _LARGEST)), None
        if "centres" in arrays:
            centres, biases, owners, phrases = (arrays.pop(name) for name in _TAGGER)
            tagger = Tagger(centres, biases, owners, phrases, arrays.pop("sharpness").item())
        computed = Computed(**arrays, tagger=tagger)
        if unpacker.eof and _is_sound(computed):
            return computed
    except (zlib.error, SafetensorError, LookupError, TypeError, ValueError):
        pass
    raise ValueError('"computed" has been changed or cut')


def _is_sound(it: Computed) -> bool:
    count, tagger = len(it.numbers), it.tagger
    in_bytes = it.tags, it.confidence, it.mark_tags, it.mark_confidence
    return (
        all(array.dtype == np.uint8 and array.ndim == 1 for array in in_bytes)
        and it.numbers.shape == it.stability.shape == (count,)
        and it.uses.shape == it.space.shape == (1,)
        and it.tags.shape == it.confidence.shape
        and it.marks.shape == it.mark_tags.shape == it.mark_confidence.shape
        and {*np.unique(it.tags).tolist(), *it.mark_tags.tolist()} <= {*range(count), ASIDE}
        and (not tagger or set(tagger.owners.tolist()) == set(range(count)))
        and (not tagger or len({len(getattr(tagger, name)) for name in _TAGGER}) == 1)
    )
