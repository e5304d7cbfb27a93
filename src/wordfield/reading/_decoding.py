"""Bytes to text. chardet names the encoding from a file's first block, unless the user does."""

import codecs
import io
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import IO

from .._errors import WordfieldError, warn
from ._documents import Record
from ._limits import MB, UnreadableError
from ._unpacking import blocks, naming, open_bytes

Candidates = tuple[str, ...] | None

# A list or a table has too few accents to tell one code page from another.
LIST_ENCODINGS = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"),
    *("cp932", "euc_jis_2004", "iso2022_jp_2", "gb18030", "big5hkscs", "cp949"),
)
BOOK_ENCODINGS = (
    *LIST_ENCODINGS,
    *("cp1250", "cp1251", "cp1253", "cp1254", "cp1255", "cp1256", "cp874", "iso8859-2", "koi8-r"),
)
ANY_ENCODING = None  # Markup declares its own.
_NOT_TEXT = {b"%PDF-": "a PDF", b"{\\rtf": "RTF"}


def decode(
    data: Iterable[bytes],
    encoding: str | None,
    record: Record,
    candidates: Candidates = BOOK_ENCODINGS,
) -> Iterator[str]:
    """Decode strictly, with every kind of line end as a newline and no byte-order mark."""
    rest = iter(data)
    head = next(rest, b"")
    record.encoding = _encoding(head, encoding, candidates, record.warnings)
    decoder = io.IncrementalNewlineDecoder(codecs.getincrementaldecoder(record.encoding)(), True)
    line = 1
    for number, block in enumerate(chain([head], rest, [b""])):
        try:
            text = decoder.decode(block, not block)
        except UnicodeError as error:
            raise _undecodable(error, line, record.encoding) from None
        line += text.count("\n")
        yield text if number else text.removeprefix("\ufeff")


def _encoding(head: bytes, asked: str | None, candidates: Candidates, notes: list[str]) -> str:
    import chardet

    # As in a browser, a declared Latin-1 means Windows-1252, and likewise for other code pages.
    guess = chardet.detect(
        head,
        max_bytes=MB,
        prefer_superset=candidates is ANY_ENCODING,
        compat_names=False,
        include_encodings=candidates,
    )
    found = guess["encoding"]
    if head[:5] in _NOT_TEXT or (found is None and b"\0" in head):
        kind = _NOT_TEXT.get(head[:5], guess["mime_type"])
        advice = (
            "Give its name the ending .pdf." if kind == "a PDF" else "Save or convert it as text."
        )
        raise UnreadableError(f"it is {kind}, not plain text. {advice}")
    if not asked and guess["confidence"] < chardet.MINIMUM_THRESHOLD and head:
        notes.append(
            f"its encoding, {found}, is a guess from little evidence. If letters look wrong, "
            "save it as UTF-8."
        )
    plain = found in (None, "ascii") or (found == "cp1252" and head.isascii())
    return asked or ("utf-8" if plain else str(found))


def check_encoding(name: str) -> None:
    try:
        "a".encode(name)
    except (LookupError, UnicodeError):
        raise WordfieldError(
            f'"{name}" is not an encoding. Try utf-8, cp1252, utf-16 or cp932.'
        ) from None


def _undecodable(error: UnicodeError, line: int, encoding: str) -> WordfieldError:
    if isinstance(error, UnicodeDecodeError):
        line += error.object.count(b"\n", 0, error.start)
    return WordfieldError(
        f"line {line:,} is not valid {encoding}. Give the right encoding with --encoding, or "
        "mend that line and save the file as UTF-8."
    )


def lines(texts: Iterable[str]) -> Iterator[str]:
    """Regroup text into lines, each with its newline."""
    unfinished: list[str] = []
    for text in texts:
        *whole, rest = text.split("\n")
        for line in whole:
            yield "".join([*unfinished, line, "\n"])
            unfinished.clear()
        unfinished.append(rest)
    if last := "".join(unfinished):
        yield last


@contextmanager
def open_text(path: str | os.PathLike[str], encoding: str | None = None) -> Iterator[Iterator[str]]:
    """Open a list or a table, as its lines, each with its newline."""
    if encoding is not None:
        check_encoding(encoding)
    record = Record()

    def named_lines(stream: IO[bytes]) -> Iterator[str]:
        with naming(path):
            data = blocks(stream, Path(path).stat().st_size)
            yield from lines(decode(data, encoding, record, LIST_ENCODINGS))

    with open_bytes(path) as stream:
        yield named_lines(stream)
    for warning in record.warnings:
        warn(f"{Path(path).name}: {warning}")
