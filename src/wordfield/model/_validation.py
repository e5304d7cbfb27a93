"""What a model file must hold, so that no file, with checksums or without, can mislead a kernel.

The header and each array's type and shape are checked on opening; its values on first use.
"""

import hashlib
import json
from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from msgspec import Struct, ValidationError, convert
from numpy.typing import NDArray

from .._errors import WordfieldError
from .._files import PathLike
from ..corpus import unpacked_places
from ..senses import MOST_SENSES
from ._container import MALFORMED, File, Parts, damaged
from ._found import from_array
from ._settings import BuildSettings

Array = NDArray[Any]
Check = Callable[[Array, "ModelFile"], Any]

# Far above what training gives, and below what a wrong top bit of an exponent gives.
_LARGEST = 1e9


class Rule(NamedTuple):
    """An axis of `shape` is a number, or the name of a size on which all arrays must agree.

    A file has all the arrays of a `group` or none; those without a group, always.
    """

    dtype: str
    shape: tuple[int | str, ...]
    check: Check | None = None
    group: str = ""


def _between(values: Array, low: float, high: float) -> bool:
    """False for a NaN."""
    return not values.size or bool(low <= values.min() and values.max() <= high)


def _bounded(limit: float = _LARGEST) -> Check:
    return lambda values, file: _between(values, -limit, limit)


def _indices(size: str, low: int = 0) -> Check:
    return lambda values, file: _between(values, low, file.sizes[size] - 1)


def _cuts(starts: Array, end: int, empty: bool = False) -> bool:
    """Whether `starts` runs from 0 up to `end`. Only with `empty` may it repeat a value."""
    rises = starts[1:] >= starts[:-1] if empty else starts[1:] > starts[:-1]
    return bool(starts[0] == 0 and starts[-1] == end and rises.all())


def _starts(size: str, empty: bool = False) -> Check:
    return lambda starts, file: _cuts(starts, file.sizes[size], empty)


def _first_tokens(positions: Array, file: "ModelFile") -> bool:
    return _cuts(np.append(positions, file.sizes["tokens"]), file.sizes["tokens"])


def _strings(data: Array) -> list[str]:
    strings = json.loads(data.tobytes())
    "".join(strings).encode()  # Raises unless each is a string that can be printed.
    if not isinstance(strings, list):
        raise TypeError("Not a list.")
    return strings


def _counts(counts: Array, file: "ModelFile") -> bool:
    return _between(counts, 1, file.sizes["tokens"]) and counts.sum() == file.sizes["tokens"]


def _ids(ids: Array, file: "ModelFile") -> bool:
    """Each id is in range, and their sum is what the counts imply: one wrong id would alter it."""
    counts, unsigned = file.array("corpus.counts"), ids.view(np.uint32)
    implied = counts @ np.arange(len(counts)) % 2**32
    return unsigned.max() < len(counts) and unsigned.sum(dtype=np.uint32) == implied


def _book_starts(starts: Array, file: "ModelFile") -> bool:
    documents = file.array("corpus.document_starts")
    at_documents = (documents[documents.searchsorted(starts)] == starts).all()
    return _cuts(starts, file.sizes["tokens"]) and at_documents


def _frames(frames: Array, file: "ModelFile") -> bool:
    return _cuts(frames[0], frames[0, -1]) and _cuts(frames[1], file.sizes["packed text"])


def _blocks(blocks: Array, file: "ModelFile") -> bool:
    firsts, starts, stops = blocks
    in_text = _between(blocks[1:], 0, file.array("corpus.frames")[0, -1])
    return _first_tokens(firsts, file) and in_text and bool((starts < stops).all())


def _words(data: Array, file: "ModelFile") -> bool:
    words = _strings(data)
    return len(words) == len(set(words)) == file.sizes["words"]


def _other_words(data: Array, file: "ModelFile") -> bool:
    return len(_strings(data)) == file.sizes["types"] - file.sizes["words"]


def _reference(rows: Array, file: "ModelFile") -> bool:
    return len(rows) > 0 and _indices("words")(rows, file)


def _scale(scale: Array, file: "ModelFile") -> bool:
    return _between(scale, -_LARGEST, _LARGEST) and scale[1] >= 1 / _LARGEST


def _columns(file: "ModelFile") -> Iterator[list[str]]:
    """The distinct cells of each column of metadata."""
    cells = File.array(file, "corpus.metadata_cells")
    return (_strings(cells[slice(*entry["cells"])]) for entry in file.header["corpus"]["columns"])


def _codes(codes: Array, file: "ModelFile") -> bool:
    file.array("corpus.metadata_cells")
    pairs = zip(codes, _columns(file), strict=True)
    return all(_between(row, -1, len(cells) - 1) for row, cells in pairs)


def _joins(positions: Array, file: "ModelFile") -> bool:
    return _indices("tokens")(positions, file) and bool((np.diff(positions) > 0).all())


def _places(data: Array, file: "ModelFile") -> bool:
    return len(unpacked_places(data)) == file.sizes["places"]


def _lemma_ids(ids: Array, file: "ModelFile") -> bool:
    return _between(ids, -1, len(_strings(file.array("corpus.lemmas"))) - 1)


def _sense_starts(starts: Array, file: "ModelFile") -> bool:
    """The arrays that only ambiguous words have must be as long as these starts imply."""
    sizes, counts = np.diff(starts), file.array("corpus.counts")[: file.sizes["words"]]
    uses = counts[: len(sizes)][sizes > 1].sum() if len(sizes) <= len(counts) else -1
    implied = {"tagged senses": sizes[sizes > 1].sum(), "tagged uses": uses}
    fits = all(file.sizes[axis] == size for axis, size in implied.items())
    return fits and _cuts(starts, file.sizes["senses"]) and _between(sizes, 1, MOST_SENSES)


def _tags(tags: Array, file: "ModelFile") -> bool:
    sizes = np.diff(file.array("senses.starts"))
    uses = file.array("corpus.counts")[: len(sizes)][sizes > 1]
    return bool((np.maximum.reduceat(tags, uses.cumsum() - uses) < sizes[sizes > 1]).all())


def _phrases(phrases: Array, file: "ModelFile") -> bool:
    return _between(phrases, -1, 2 * file.sizes["words"] - 1)


_CONTEXT_RULES = {
    "topic_mean": Rule("float32", ("topic",), _bounded(1.001)),
    "topic_axes": Rule("float32", ("topic", "topic"), _bounded(1.001)),
    "neighbours": Rule("int8", ("common words", 4, "grammar")),
    "syntax": Rule("int8", ("words", "syntax")),
}
_FORMAT_2_RULES = _CONTEXT_RULES | {
    "starts": Rule("int64", ("stored words + 1",), _sense_starts),
    "searches": Rule("float32", ("stored words", 5), _bounded()),
    "stability": Rule("float32", ("senses",), _bounded(1)),
    "keywords": Rule("int32", ("senses", "keywords"), _indices("words", -1)),
    "substitutes": Rule("int32", ("senses", "substitutes"), _indices("words", -1)),
    "phrases": Rule("int32", ("senses",), _phrases),
    "fields": Rule("float32", ("senses", "field"), _bounded()),
    "centres": Rule("float16", ("tagged senses", "point"), _bounded(1.001)),
    "biases": Rule("float32", ("tagged senses",), _bounded()),
    "fixed": Rule("bool", ("tagged senses",)),
    "vectors": Rule("int8", ("tagged senses", "dimensions")),
    "tags": Rule("uint8", ("tagged uses",), _tags),
    "confidence": Rule("uint8", ("tagged uses",)),
}
# The header gives the sizes "tokens", "books" and "field".
RULES = {
    "vectors": Rule("float32", ("words", "dimensions"), _bounded(1.001)),
    "parameters": Rule("float32", ("words", "field"), _bounded()),
    "reference": Rule("int64", ("reference words",), _reference),
    "levels": Rule("float32", ("words",), _bounded()),
    "scale": Rule("float64", (2,), _scale),
    "corpus.words": Rule("uint8", ("bytes of words",), _words),
    "corpus.other_words": Rule("uint8", ("bytes of other words",), _other_words),
    "corpus.counts": Rule("int64", ("types",), _counts),
    "corpus.ids": Rule("int32", ("tokens",), _ids),
    "corpus.book_starts": Rule("int64", ("books + 1",), _book_starts),
    "corpus.document_starts": Rule("int64", ("documents + 1",), _starts("tokens")),
    "corpus.lines": Rule("int64", (2, "lines"), lambda lines, file: _first_tokens(lines[0], file)),
    "corpus.text": Rule("uint8", ("packed text",), group="text"),
    "corpus.frames": Rule("int64", (2, "frames + 1"), _frames, "text"),
    "corpus.blocks": Rule("int64", (3, "blocks"), _blocks, "text"),
    "corpus.joins": Rule("int64", ("joins",), _joins, "joins"),
    "corpus.metadata_cells": Rule(
        "uint8", ("bytes of cells",), lambda _, file: list(_columns(file)), "metadata"
    ),
    "corpus.metadata_codes": Rule("int32", ("columns", "documents"), _codes, "metadata"),
    "corpus.place_starts": Rule("int64", ("places",), _first_tokens, "places"),
    "corpus.places": Rule("uint8", ("bytes of places",), _places, "places"),
    "corpus.lemmas": Rule(
        "uint8", ("bytes of lemmas",), lambda data, _: _strings(data) is not None, "lemmas"
    ),
    "corpus.lemma_ids": Rule("int32", ("tokens",), _lemma_ids, "lemmas"),
    "found": Rule(
        "uint8", ("bytes of senses",), lambda data, _: from_array(data) is not None, "found"
    ),
} | {
    f"{group}.{name}": rule._replace(group=group)
    for group, rules in {"contexts": _CONTEXT_RULES, "senses": _FORMAT_2_RULES}.items()
    for name, rule in rules.items()
}
# A group must be there if all these keys of the corpus's header are true.
_PROMISED_BY = {
    "": [],
    "text": ["has_text"],
    "joins": ["has_text", "n_joins"],
    "metadata": ["columns"],
    "lemmas": ["has_lemmas"],
    "places": ["has_places"],
}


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
    where: str | None = None
    language: str | None = None
    include: list[str] | None = None
    rules: int = 1


class _SideFile(Struct):
    file: str
    sha256: str


class _Input(_SideFile):
    format: str
    encoding: str | None
    books: list[str]
    removed: dict[str, int]
    warnings: list[str]
    name: str | None = None
    columns: tuple[str, ...] = ()
    paged: bool = False


class _Skipped(Struct):
    file: str
    reason: str


class _Column(Struct):
    name: str
    cells: tuple[int, int]
    places: dict[str, str]


class _ViewHeader(Struct):
    by: list[str] | None
    bin: int | str | None
    where: str | None


class _CorpusHeader(Struct):
    books: list[str]
    groups: list[tuple[str, list[str]]]
    n_tokens: int
    has_text: bool
    fingerprint: str
    settings: _ReadingHeader
    inputs: list[_Input]
    skipped: list[_Skipped]
    side_files: tuple[_SideFile, ...] = ()
    columns: tuple[_Column, ...] = ()
    view: _ViewHeader | None = None


class _ModelHeader(Struct):
    version: str
    seed: int
    settings: BuildSettings
    encoder: str | None = None


class _Header(Struct):
    model: _ModelHeader
    corpus: _CorpusHeader
    edits: dict[str, Any] | None = None


class ModelFile(File):
    """A file whose arrays keep the `RULES`. `sizes` has the length of every named axis."""

    def __init__(self, path: PathLike) -> None:
        super().__init__(path)
        if "checkpoint" in self.header:
            raise WordfieldError(
                f"{path} is the checkpoint of an unfinished build. Run that build again to resume."
            )
        self._passed: set[str] = set()
        self.sizes: dict[str, int] = {}
        self._require(self._check_header, "its header is not a model's")
        corpus = self.header["corpus"]
        groups = {group for group, keys in _PROMISED_BY.items() if all(map(corpus.get, keys))}
        groups |= {rule.group for name, rule in RULES.items() if name in self.entries}
        for name, rule in RULES.items():
            if rule.group in groups:
                self._check_form(name, rule)
        if not 0 < self.sizes["words"] <= self.sizes["types"] or not self.sizes["dimensions"]:
            raise damaged(path, "its vectors do not fit its words")
        if groups & {"senses", "contexts"} and not (
            0 < self.sizes["topic"] <= self.sizes["dimensions"]
            and 0 < self.sizes["common words"] <= self.sizes["words"]
            and self.sizes.get("point") in (None, self.sizes["topic"] + self.sizes["grammar"])
        ):
            raise damaged(path, "its senses do not fit its vectors")

    def array(self, name: str) -> Array:
        array = super().array(name)
        if name not in self._passed and name in RULES and (check := RULES[name].check):
            self._require(lambda: check(array, self), f'the part "{name}" has impossible values')
            self._passed.add(name)
        return array

    def _require(self, check: Callable[[], Any], fault: str) -> None:
        try:
            if check():
                return
        except WordfieldError:
            raise
        except (*MALFORMED, ValidationError) as error:
            raise damaged(self.path, fault) from error
        raise damaged(self.path, fault)

    def _check_header(self) -> bool:
        header = convert(self.header, _Header)
        corpus, books = header.corpus, header.corpus.books
        field = header.model.settings.shape.size
        self.sizes = {"tokens": corpus.n_tokens, "books": len(books), "field": field}
        grouped = {book for members in dict(corpus.groups).values() for book in members}
        read = {book for entry in corpus.inputs for book in entry.books}
        return len(set(books)) == len(books) and grouped == read == set(books)

    def _check_form(self, name: str, rule: Rule) -> None:
        if name not in self.entries:
            raise damaged(self.path, f'the part "{name}" is missing')
        dtype, shape, *_ = self.entries[name]
        expected = tuple(map(self._size_of, rule.shape, shape))
        if dtype != rule.dtype or len(shape) != len(rule.shape) or shape != expected:
            raise damaged(self.path, f'the part "{name}" has the wrong type or shape')

    def _size_of(self, axis: int | str, found: int) -> int:
        """The first array to have an axis settles its size."""
        if isinstance(axis, int):
            return axis
        name = axis.removesuffix(" + 1")
        extra = int(name != axis)
        return self.sizes.setdefault(name, max(found - extra, 0)) + extra


def read_model(path: PathLike) -> tuple[Parts, dict[str, Any]]:
    """A model's arrays, each read and checked when it is first used, and its header."""
    file = ModelFile(path)
    return Parts(file.array, {name: name for name in file.entries}), file.header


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


# What the fingerprint of format 1 was made from, in order.
_FINGERPRINTED = [
    f"corpus.{name}"
    for name in ("ids", "words", "other_words", "counts", "document_starts", "book_starts", "lines")
]


def verify(path: PathLike) -> Verified:
    """Check every part of a model file, and raise a WordfieldError that names a damaged one."""
    file = ModelFile(path)
    names = ["header", *sorted(file.entries)]
    for name in names[1:]:
        file.array(name)
    if file.version > 1:
        return Verified(file.version, names, [])
    checked = list(_FINGERPRINTED)
    _check_fingerprint(file)
    if "corpus.text" in file.entries:
        _check_text(file)
        checked += ["corpus.frames", "corpus.text"]
    return Verified(1, sorted(checked), [name for name in names if name not in checked])


def _check_fingerprint(file: ModelFile) -> None:
    header = file.header["corpus"] | {"has_text": True}
    fingerprint, _ = header.pop("fingerprint"), header.pop("skipped")
    digest = hashlib.sha256(json.dumps(header, sort_keys=True).encode())
    for name in _FINGERPRINTED:
        digest.update(file.array(name).data)
    if digest.hexdigest() != fingerprint:
        raise damaged(file.path, "its corpus does not match its fingerprint")


def _check_text(file: ModelFile) -> None:
    """Each Zstandard frame has a checksum of its own."""
    import zstandard

    text, unpacker = file.array("corpus.text"), zstandard.ZstdDecompressor()
    for (plain_start, start), (plain_stop, stop) in pairwise(file.array("corpus.frames").T):
        frame = unpacker.decompressobj()
        try:
            whole = len(frame.decompress(text[start:stop].data)) == plain_stop - plain_start
        except zstandard.ZstdError:
            whole = False
        if not (whole and frame.eof) or frame.unused_data:
            raise damaged(file.path, 'the part "corpus.text" cannot be unpacked')
