"""What a model file must hold, so that no file, with checksums or without, can mislead a kernel.

The header and each array's type and shape are checked on opening; its values on first use. What
only formats 2 and 3 have, and no kernel takes, is left to their checksums.
"""

import hashlib
import json
from contextlib import suppress
from itertools import pairwise
from typing import Annotated, Any, NamedTuple

import numpy as np
from msgspec import Meta, Struct, convert
from msgspec.json import decode

from .._errors import WordfieldError
from .._files import PathLike
from ..fields import LARGEST_SHAPE, Shape
from ._container import DTYPES, Array, File

# Each array's type, and its axes: a number, or the name of a size on which all arrays must agree.
# The header gives the sizes "tokens", "books" and "field".
Forms = dict[str, tuple[str, tuple[int | str, ...]]]

_ALWAYS: Forms = {
    "vectors": ("float32", ("words", "dimensions")),
    "parameters": ("float32", ("words", "field")),
    "reference": ("int64", ("reference words",)),
    "levels": ("float32", ("words",)),
    "scale": ("float64", (2,)),
    "corpus.words": ("uint8", ("bytes of words",)),
    "corpus.other_words": ("uint8", ("bytes of other words",)),
    "corpus.counts": ("int64", ("types",)),
    "corpus.ids": ("int32", ("tokens",)),
    "corpus.book_starts": ("int64", ("books + 1",)),
    "corpus.document_starts": ("int64", ("documents + 1",)),
    "corpus.lines": ("int64", (2, "lines")),
}
TEXT: Forms = {
    "corpus.text": ("uint8", ("packed text",)),
    "corpus.frames": ("int64", (2, "frames + 1")),
    "corpus.blocks": ("int64", (3, "blocks")),
}
_SOMETIMES: Forms = {
    "corpus.joins": ("int64", ("joins",)),
    "corpus.metadata_cells": ("uint8", ("bytes of cells",)),
    "corpus.metadata_codes": ("int32", ("columns", "documents")),
    "corpus.place_starts": ("int64", ("places",)),
    "corpus.places": ("uint8", ("bytes of places",)),
    "corpus.lemmas": ("uint8", ("bytes of lemmas",)),
    "corpus.lemma_ids": ("int32", ("tokens",)),
    "found": ("uint8", ("bytes of senses",)),
    "contexts.topic_mean": ("float32", ("topic",)),
    "contexts.topic_axes": ("float32", ("topic", "topic")),
    "contexts.neighbours": ("int8", ("common words", 4, "grammar")),
    "contexts.syntax": ("int8", ("words", "syntax")),
}
FORMS = _ALWAYS | TEXT | _SOMETIMES
# Far above what training gives, and below what a wrong top bit of an exponent gives.
_LARGEST = 1e9
# The corpus's arrays from which the fingerprint of format 1 was made, in order.
_FINGERPRINTED = "ids", "words", "other_words", "counts", "document_starts", "book_starts", "lines"


class _ReadingHeader(Struct):
    min_count: int
    max_words: int
    keep_case: bool
    tokenized: bool
    lemma: bool
    stop_words: list[str]
    keep_words: list[str]
    encoding: str | None
    text_column: str | None
    metadata: str | None
    group_by: str | list[str] | None
    bin: int | str | None


class _InputHeader(Struct):
    file: str
    sha256: str
    format: str
    encoding: str | None
    books: list[str]
    removed: dict[str, int]
    warnings: list[str]


class _SkippedHeader(Struct):
    file: str
    reason: str


class _CorpusHeader(Struct):
    books: list[str]
    groups: list[tuple[str, list[str]]]
    n_tokens: int
    has_text: bool
    fingerprint: str
    settings: _ReadingHeader
    inputs: list[_InputHeader]
    skipped: list[_SkippedHeader]

    def __post_init__(self) -> None:
        grouped = {book for members in dict(self.groups).values() for book in members}
        read = {book for entry in self.inputs for book in entry.books}
        if not sorted(grouped) == sorted(read) == sorted(self.books):
            raise ValueError("The books are not those of the groups and of the inputs.")


class _TrainingHeader(Struct):
    dim: Annotated[int, Meta(ge=1, le=LARGEST_SHAPE.dim)]
    layers: Annotated[int, Meta(ge=1, le=LARGEST_SHAPE.n_layers)]
    locations: Annotated[int, Meta(ge=1, le=LARGEST_SHAPE.n_locations)]
    start: str
    effort: float
    families: bool


class _ModelHeader(Struct):
    version: str
    seed: int
    settings: _TrainingHeader


class ModelFile(File):
    """A file whose arrays have their `FORMS`. `sizes` has the length of every named axis."""

    def __init__(self, path: PathLike) -> None:
        super().__init__(path)
        if "checkpoint" in self.header:
            raise WordfieldError(
                f"{path} is the checkpoint of an unfinished build. Run that build again to resume."
            )
        with self._refusing("its header is not a model's"):
            corpus = convert(self.header["corpus"], _CorpusHeader)
            settings = convert(self.header["model"], _ModelHeader).settings
        field = Shape(settings.dim, settings.layers, settings.locations).size
        self.sizes = {"tokens": corpus.n_tokens, "books": len(corpus.books), "field": field}
        for name, (dtype, axes) in FORMS.items():
            if layout := self.layouts.get(name):
                fits = layout.shape == tuple(map(self._size_of, axes, layout.shape))
                if DTYPES[layout.dtype] != dtype or len(axes) != len(layout.shape) or not fits:
                    raise self.damaged(f'the part "{name}" has the wrong type or shape')
            elif name in _ALWAYS or (name in TEXT and corpus.has_text):
                raise self.damaged(f'the part "{name}" is missing')
        if not 0 < self.sizes["words"] <= self.sizes["types"] or not self.sizes["dimensions"]:
            raise self.damaged("its vectors do not fit its words")

    def _size_of(self, axis: int | str, found: int) -> int:
        """The first array to have an axis settles its size."""
        if isinstance(axis, int):
            return axis
        name = axis.removesuffix(" + 1")
        extra = int(name != axis)
        return self.sizes.setdefault(name, max(found - extra, 0)) + extra

    def _is_possible(self, name: str, values: Array) -> Any:
        tokens, words = self.sizes["tokens"], self.sizes["words"]
        match name:
            case "vectors":
                return _between(values, -1.001, 1.001)
            case "parameters" | "levels":
                return _between(values, -_LARGEST, _LARGEST)
            case "scale":
                return _between(values, -_LARGEST, _LARGEST) and values[1] >= 1 / _LARGEST
            case "reference":
                return len(values) and _between(values, 0, words - 1)
            case "corpus.words":
                return len(listed := _strings(values)) == len(set(listed)) == words
            case "corpus.other_words":
                return len(_strings(values)) == self.sizes["types"] - words
            case "corpus.counts":
                return _between(values, 1, tokens) and values.sum() == tokens
            case "corpus.ids":  # Their sum is what the counts imply: one wrong id would alter it.
                counts, ids = self._array("corpus.counts"), values.view(np.uint32)
                implied = counts @ np.arange(len(counts)) % 2**32
                return ids.max() < len(counts) and ids.sum(dtype=np.uint32) == implied
            case "corpus.document_starts":
                return _rises(values, tokens)
            case "corpus.book_starts":
                documents = self._array("corpus.document_starts")
                at_documents = (documents[documents.searchsorted(values)] == values).all()
                return at_documents and _rises(values, tokens)
            case "corpus.lines":
                return _rises(np.append(values[0], tokens), tokens)
            case "corpus.frames":
                plain, packed = values
                return _rises(plain, plain[-1]) and _rises(packed, self.sizes["packed text"])
            case "corpus.blocks":
                firsts, starts, stops = values
                in_text = _between(values[1:], 0, self._array("corpus.frames")[0, -1])
                in_order = _rises(np.append(firsts, tokens), tokens)
                return in_text and in_order and (starts < stops).all()
            case "corpus.joins":
                return _between(values, 0, tokens - 1) and (np.diff(values) > 0).all()
            case "corpus.metadata_cells":
                return self._cells(values)
            case "corpus.metadata_codes":
                cells = self._cells(self._array("corpus.metadata_cells"))
                return all(_between(a, -1, len(b) - 1) for a, b in zip(values, cells, strict=True))
            case "corpus.lemmas":
                return _strings(values) is not None
            case "corpus.lemma_ids":
                return _between(values, -1, len(_strings(self._array("corpus.lemmas"))) - 1)
        return True

    def _cells(self, data: Array) -> list[list[str]]:
        """The distinct cells of each column of metadata."""
        return [_strings(data[slice(*each["cells"])]) for each in self.header["corpus"]["columns"]]


def _between(values: Array, low: float, high: float) -> bool:
    """False for a NaN."""
    return not values.size or bool(low <= values.min() and values.max() <= high)


def _rises(starts: Array, end: int) -> bool:
    """Whether `starts` runs from 0 up to `end`, and repeats no value."""
    return bool(starts[0] == 0 and starts[-1] == end and (starts[1:] > starts[:-1]).all())


def _strings(data: Array) -> list[str]:
    return decode(data.data, type=list[str])


class Verified(NamedTuple):
    """Damage to an `unchecked` part would have been found only if it gave an impossible value."""

    format: int
    checked: list[str]
    unchecked: list[str]

    def __str__(self) -> str:
        if not self.unchecked:
            return f"The header and all {len(self.checked) - 1} parts match their checksums."
        return (
            f"No damage was found, but format {self.format} has no checksum for these parts, which "
            f"were checked only for impossible values: {', '.join(self.unchecked)}. "
            "Save the model again to give it checksums."
        )


def verify(path: PathLike) -> Verified:
    """Check every part of a model file, and raise a WordfieldError that names a damaged one."""
    import zstandard

    file = ModelFile(path)
    arrays = {name: file.arrays[name] for name in sorted(file.layouts)}
    if file.version > 1:
        return Verified(file.version, ["header", *arrays], [])
    header, checked = file.header["corpus"], [f"corpus.{name}" for name in _FINGERPRINTED]
    fingerprint, _ = header.pop("fingerprint"), header.pop("skipped")
    digest = hashlib.sha256(json.dumps(header | {"has_text": True}, sort_keys=True).encode())
    for name in checked:
        digest.update(arrays[name].data)
    if digest.hexdigest() != fingerprint:
        raise file.damaged("its corpus does not match its fingerprint")
    if header["has_text"]:  # Each Zstandard frame has a checksum of its own.
        checked += ["corpus.frames", "corpus.text"]
        for (plain_start, start), (plain_stop, stop) in pairwise(arrays["corpus.frames"].T):
            frame, size = zstandard.ZstdDecompressor().decompressobj(), None
            with suppress(zstandard.ZstdError):
                size = len(frame.decompress(arrays["corpus.text"][start:stop].data))
            if size != plain_stop - plain_start or not frame.eof or frame.unused_data:
                raise file.damaged('the part "corpus.text" cannot be unpacked')
    return Verified(1, sorted(checked), [n for n in ["header", *arrays] if n not in checked])
