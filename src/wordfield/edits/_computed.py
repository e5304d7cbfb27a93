"""What the machine made of a user's edits, packed into one line of the edits file."""

import base64
import zlib
from typing import NamedTuple

import numpy as np
from xxhash import xxh3_64_intdigest

from ..contexts import Array
from ..senses import ASIDE, PENDING, Tagger, Word

_MARKS = 200  # of each sense
_LARGEST = 1 << 28
_TAGGER = "centres", "biases", "owners", "parents"


class Computed(NamedTuple):
    """`numbers` and `stability` have an item for each sense.

    `tags` and `confidence` have one for each use, in the order of the uses' hashes, and hold while
    the digest of those is `uses`. A use that the user tagged has ASIDE. For any other corpus there
    are the `marks`: short hashes of some uses of each sense, with their senses and confidence.
    """

    numbers: Array
    stability: Array
    uses: Array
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
        "tags": tags,
        "confidence": confidence,
        "marks": columns[0],
        "mark_tags": columns[1].astype(np.uint8),
        "mark_confidence": columns[2].astype(np.uint8),
    }
    if tagger := entry.tagger:
        arrays |= {name: getattr(tagger, name) for name in _TAGGER}
        arrays |= {
            "sharpness": np.array([tagger.sharpness]),
            "space": np.array([tagger.space], "u8"),
        }
    whole = {name: np.ascontiguousarray(array) for name, array in arrays.items()}
    return base64.b64encode(zlib.compress(save(whole))).decode()


def unpacked(text: str) -> Computed:
    """Raises ValueError if the text is damaged."""
    from safetensors import SafetensorError
    from safetensors.numpy import load

    try:
        unpacker = zlib.decompressobj()
        arrays, tagger = load(unpacker.decompress(base64.b64decode(text), _LARGEST)), None
        # In edits format 1 a prototype has a set phrase, or -1, in the place of a parent. If any
        # has one, the tags teach another tagger.
        if "phrases" in arrays and (arrays["phrases"] < 0).all():
            arrays["parents"] = arrays["phrases"]
        if "parents" in arrays:
            scalars = arrays["sharpness"].item(), arrays["space"].item()
            tagger = Tagger(*(arrays[name] for name in _TAGGER), *scalars)  # type: ignore[call-arg,arg-type]
        computed = Computed(*(arrays[name] for name in Computed._fields[:-1]), tagger)  # type: ignore[call-arg,arg-type]
        if unpacker.eof and _is_sound(computed):
            return computed
    except (zlib.error, SafetensorError, LookupError, TypeError, ValueError):
        pass
    raise ValueError('"computed" has been changed or cut')


def _is_sound(it: Computed) -> bool:
    senses, tagger = set(range(len(it.numbers))), it.tagger
    in_bytes = it.tags, it.confidence, it.mark_tags, it.mark_confidence
    return (
        all(array.dtype == np.uint8 and array.ndim == 1 for array in in_bytes)
        and it.numbers.shape == it.stability.shape == (len(senses),)
        and it.uses.shape == (1,)
        and it.tags.shape == it.confidence.shape
        and it.marks.shape == it.mark_tags.shape == it.mark_confidence.shape
        and {*np.unique(it.tags).tolist(), *it.mark_tags.tolist()} <= {*senses, PENDING, ASIDE}
        and (not tagger or set(tagger.owners.tolist()) <= {*senses, -1})
        and (not tagger or len({len(getattr(tagger, name)) for name in _TAGGER}) == 1)
    )
