"""Writing spectral vectors for word2vec's readers and for the Embedding Projector."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._errors import WordfieldError, warn
from .._files import PathLike
from .._query import nothing_learned
from ..vectors import Vectors
from ._packing import unpacked_name, writing

# What a reader could take for the end of a word. JavaScript also trims the byte order mark.
_BREAK = re.compile(r"[\s\0\ufeff]")


def write_word2vec(vectors: Vectors, path: PathLike, *, binary: bool = False) -> None:
    """Write `model.vectors` in word2vec's text or binary format, most frequent word first.

    A name that ends in .gz, .bz2 or .xz is compressed. Raises WordfieldError if the file cannot
    be written, or for fields, which are not vectors.

        wf.write_word2vec(model.vectors, "books.bin.gz", binary=True)
    """
    labels = _labels(vectors := _exported(vectors))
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
    labels = _labels(vectors := _exported(vectors))
    metadata = projector_metadata_path(path)
    with writing(path) as file, writing(metadata) as words:
        file.writelines(row + b"\n" for row in _decimals(vectors.vectors, "\t"))
        # The Projector takes the first line for a header if and only if it holds a tab.
        words.write(b"word\tcount\n")
        counted = zip(labels, vectors.vocabulary.counts, strict=True)
        words.writelines(b"%s\t%d\n" % row for row in counted)
        file.flush()  # a full disk shows before either file is replaced
    return metadata


def projector_metadata_path(path: PathLike) -> Path:
    """Where the words go that belong to the vectors at `path`."""
    plain, packing = unpacked_name(path)
    return plain.with_suffix(".metadata.tsv" + packing)


def _decimals(array: NDArray[Any], between: str) -> Iterator[bytes]:
    """Nine digits tell any two single-precision numbers apart."""
    layout = between.join(["%.9g"] * array.shape[1]).encode()
    return (layout % tuple(row.tolist()) for row in array)


def _exported(vectors: Vectors) -> Vectors:
    """Of a filtered model, only those of the words in its own documents."""
    if not isinstance(vectors, Vectors):
        raise WordfieldError(
            f"Only model.vectors can be exported, not a {type(vectors).__name__} object. "
            "The parameters of fields are not word vectors: their cosine means nothing."
        )
    return vectors.subset().vectors if vectors.subset else vectors


def _labels(vectors: Vectors) -> list[bytes]:
    """The words in UTF-8, with `_` for white space, and more of them until no two are alike."""
    if lone := [vectors.index_to_key[row] for row in np.flatnonzero(~vectors.vectors.any(axis=1))]:
        warn(nothing_learned(lone))
    taken = set(vectors.index_to_key)
    renamed = {}
    for word in vectors.index_to_key:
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
    return [renamed.get(word, word).encode() for word in vectors.index_to_key]
