"""Writing spectral vectors for word2vec's readers and for the Embedding Projector."""

import bz2
import gzip
import lzma
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import IO, Any

import numpy as np

from .._errors import WordfieldError, warn
from .._files import PathLike, replacing
from .._query import Array, nothing_learned
from ..vectors import Vectors

_PACKERS: dict[str, Callable[[IO[bytes]], Any]] = {
    "": nullcontext,
    # Without a name or a date, the same export is the same bytes.
    ".gz": lambda raw: gzip.GzipFile("", "wb", 6, raw, mtime=0),
    ".bz2": lambda raw: bz2.BZ2File(raw, "wb"),
    ".xz": lambda raw: lzma.LZMAFile(raw, "wb", preset=1),  # noqa: SIM115
}
_OTHERS = (".7z", ".br", ".lz4", ".lzma", ".rar", ".tar", ".tgz", ".z", ".zip", ".zst")
# What a reader could take for the end of a word. JavaScript also trims the byte order mark.
_BREAK = re.compile(r"[\s\0\ufeff]")


def write_word2vec(vectors: Vectors, path: PathLike, *, binary: bool = False) -> None:
    """Write `model.vectors` in word2vec's text or binary format, most frequent word first.

    A name that ends in .gz, .bz2 or .xz is compressed. Raises WordfieldError if the file cannot
    be written, or for fields, which are not vectors.

        wf.write_word2vec(model.vectors, "books.bin.gz", binary=True)
    """
    vectors, labels = _exported(vectors)
    array = np.asarray(vectors.vectors, dtype="<f4")
    rows = (row.tobytes() for row in array) if binary else _decimals(array, " ")
    with writing(path) as file:
        file.write(b"%d %d\n" % array.shape)
        for label, row in zip(labels, rows, strict=True):
            file.write(label + b" " + row + b"\n")


def write_projector(vectors: Vectors, path: PathLike) -> Path:
    """Write `model.vectors` for the Embedding Projector, and give the path of their metadata.

    Beside `books.tsv` goes `books.metadata.tsv`, with each word and its count. Both are compressed
    if `path` ends in .gz, .bz2 or .xz. Raises as `write_word2vec` does.
    """
    vectors, labels = _exported(vectors)
    plain, packing = unpacked_name(path)
    metadata = plain.with_suffix(".metadata.tsv" + packing)
    with writing(path) as file, writing(metadata) as words:
        file.writelines(row + b"\n" for row in _decimals(vectors.vectors, "\t"))
        # The Projector takes the first line for a header if and only if it holds a tab.
        words.write(b"word\tcount\n")
        counted = zip(labels, vectors.vocabulary.counts, strict=True)
        words.writelines(b"%s\t%d\n" % row for row in counted)
        file.flush()  # a full disk shows before either file is replaced
    return metadata


def unpacked_name(path: PathLike) -> tuple[Path, str]:
    """The path without an ending that asks for compression, and that ending or ""."""
    file = Path(path)
    packing = file.suffix if file.suffix.lower() in _PACKERS else ""
    plain = file.with_suffix("") if packing else file
    if plain.suffix.lower() in _OTHERS:
        raise WordfieldError(
            f"Cannot write {plain.suffix} files. To compress {file.name}, use .gz, .bz2 or .xz."
        )
    return plain, packing


@contextmanager
def writing(path: PathLike) -> Iterator[IO[bytes]]:
    """A stream to a file that takes the place of `path` once it is whole."""
    pack = _PACKERS[unpacked_name(path)[1].lower()]
    with replacing(path) as partial, partial.open("wb") as raw, pack(raw) as stream:
        yield stream


def _decimals(array: Array, between: str) -> Iterator[bytes]:
    """Nine digits tell any two single-precision numbers apart."""
    layout = between.join(["%.9g"] * array.shape[1]).encode()
    return (layout % tuple(row.tolist()) for row in array)


def _exported(vectors: Vectors) -> tuple[Vectors, list[bytes]]:
    """Of a filtered model, only the vectors of the words in its own documents; and their labels.

    A label is the word in UTF-8, with `_` for white space, and more of them until it is unique.
    """
    if not isinstance(vectors, Vectors):
        raise WordfieldError(
            f"Only model.vectors can be exported, not a {type(vectors).__name__} object. "
            "The parameters of fields are not word vectors: their cosine means nothing."
        )
    vectors = vectors.subset().vectors if vectors.subset else vectors
    if lone := [vectors.index_to_key[row] for row in np.flatnonzero(~vectors.vectors.any(axis=1))]:
        warn(nothing_learned(lone))
    taken, renamed = set(vectors), {}
    for word in vectors:
        if not word or _BREAK.search(word):
            label = _BREAK.sub("_", word)
            while label in taken:
                label += "_"
            taken.add(label)
            renamed[word] = label
    if renamed:
        word, label = next(iter(renamed.items()))
        warn(
            f"This format has no room for white space in a word. Renamed {len(renamed):,} of "
            f"{len(vectors):,} words, such as {word!r} to {label!r}."
        )
    return vectors, [renamed.get(word, word).encode() for word in vectors]
