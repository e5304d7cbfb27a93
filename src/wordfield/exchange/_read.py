"""Reading word2vec's text and binary formats, and GloVe's, whatever the file is called."""

import re
from array import array
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import IO

import numpy as np

from .._errors import WordfieldError
from .._files import PathLike
from .._query import Array
from ..reading import open_bytes, read_lines

WordRow = tuple[str, Array]

_MAX_DIMENSIONS = 100_000
_HEADER = re.compile(r"\s*(\d{1,12})\s+(\d{1,12})\s*", re.ASCII)
_CONTROL = re.compile(rb"[\0-\x08\x0e-\x1f]")
_DECIMALS = re.compile(rb"\s*\S+[ \t]+[-+.,\w \t]+(\r|\n|$)")
_ENDS_IN_NUMBER = re.compile(r"\S[ \t]+-?\d+(\.\d+)?(e[-+]\d+)?$")
_FRACTION = re.compile(r"-?\d*\.\d+(e[-+]\d+)?")
_BLOCK = 1 << 16
_FORMATS = (
    "Give a wordfield model, or vectors in word2vec's or GloVe's format "
    "(from gensim: save_word2vec_format; from fastText: the .vec file)."
)


def read_word2vec(path: PathLike) -> tuple[list[str], Array]:
    """The words of a file of vectors, and a row for each."""
    file = Path(path)
    with open_bytes(file) as stream:
        shape = _shape(stream.readline(100).decode("latin-1"), file)
        start = stream.read(_BLOCK)
        # After the header, text has a word and then decimals, and no control characters.
        if shape and (_CONTROL.search(start) or not _DECIMALS.match(start)):
            return _gather(_binary_entries(start, stream, shape[1], file), shape[0], file)
    lines = ((at, line) for at, line in enumerate(read_lines(file), 1) if line.strip())
    first = next(lines, (1, ""))
    if shape := _shape(first[1], file):
        return _gather(_text_entries(lines, shape[1], file), shape[0], file)
    width = len(first[1].split()) - 1
    if width < 2:
        raise WordfieldError(f"{file} holds no word vectors. {_FORMATS}")
    return _gather(_text_entries(chain([first], lines), width, file), None, file)


def _shape(line: str, file: Path) -> tuple[int, int] | None:
    """The numbers of words and of dimensions, if this line is word2vec's header."""
    header = _HEADER.fullmatch(line)
    if header and not 0 < int(header[2]) <= _MAX_DIMENSIONS:
        raise WordfieldError(
            f"{file} promises {header[2]} dimensions; 1 to {_MAX_DIMENSIONS:,} can be read."
        )
    return (int(header[1]), int(header[2])) if header else None


def _binary_entries(start: bytes, stream: IO[bytes], width: int, file: Path) -> Iterator[WordRow]:
    """A word, a space and `width` floats; some writers add a newline."""
    data, at = start, 0
    while True:
        space = data.find(b" ", at)
        stop = space + 1 + 4 * width
        if space >= 0 and stop <= len(data):
            word = data[at:space].lstrip(b"\n")
            # The original word2vec cuts long words short, even inside a character.
            yield word.decode(errors="replace"), np.frombuffer(data, "<f4", width, space + 1)
            at = stop
        elif space < 0 and len(data) - at > _BLOCK:
            raise WordfieldError(f"{file} is damaged, or holds no word vectors. {_FORMATS}")
        elif more := stream.read(_BLOCK):
            data, at = data[at:] + more, 0
        else:
            return


def _text_entries(lines: Iterable[tuple[int, str]], width: int, file: Path) -> Iterator[WordRow]:
    """The numbers are counted from the right, because some of GloVe's words hold a space."""
    for at, line in lines:
        word, *numbers = line.rsplit(maxsplit=width)
        if len(numbers) == width - 1 and line[0].isspace():  # The word is itself white space.
            word, numbers = line[0], [word, *numbers]
        try:
            if _ENDS_IN_NUMBER.search(word):
                raise ValueError("too many numbers")
            vector = np.array(numbers, dtype=np.float32).reshape(width)
        except ValueError as error:
            raise WordfieldError(
                f"{file}, line {at}: expected a word and {width} numbers. {_FORMATS}"
            ) from error
        yield word.strip(" ") or word, vector


def _gather(
    entries: Iterable[WordRow], promised: int | None, file: Path
) -> tuple[list[str], Array]:
    words, numbers = [], array("f")
    for word, vector in entries:
        words.append(word)
        numbers.frombytes(vector.tobytes())
    if promised not in (None, len(words)):
        raise WordfieldError(
            f"{file} promises {promised:,} words and holds {len(words):,}. "
            "It was cut short or edited: copy it again, or mend its first line."
        )
    if not words:
        raise WordfieldError(f"{file} holds no word vectors. {_FORMATS}")
    if all(map(_FRACTION.fullmatch, words[:2])):
        raise WordfieldError(f"{file} holds numbers but no words. {_FORMATS}")
    vectors = np.frombuffer(numbers, dtype=np.float32).reshape(len(words), -1)
    broken = np.flatnonzero(~np.isfinite(vectors).all(axis=1))
    if len(broken):
        raise WordfieldError(
            f"{file}: the vector of {words[broken[0]]!r} holds nan or infinity. "
            "The file is damaged, or its training diverged."
        )
    return words, vectors
