"""Bytes to text. chardet names the encoding from a file's first block, unless the user does."""

import codecs
import io
import os
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import IO

from .._errors import WordfieldError, some, warn
from ._documents import ReadLog
from ._limits import MB, UnreadableError
from ._unpacking import blocks, naming, open_bytes

_NOT_TEXT = {b"%PDF-": "a PDF", b"{\\rtf": "RTF"}


def decode(data: Iterable[bytes], encoding: str | None, record: ReadLog) -> Iterator[str]:
    """Decode strictly, with every kind of line end as a newline and no byte-order mark."""
    rest = iter(data)
    head = next(rest, b"")
    record.encoding = _encoding(head, encoding, record.warnings)
    decoder = io.IncrementalNewlineDecoder(codecs.getincrementaldecoder(record.encoding)(), True)
    line = 1
    for number, block in enumerate(chain([head], rest, [b""])):
        try:
            text = decoder.decode(block, not block)
        except UnicodeError as error:
            raise _undecodable(error, line, record.encoding) from None
        line += text.count("\n")
        yield text if number else text.removeprefix("\ufeff")


def _encoding(head: bytes, asked: str | None, notes: list[str]) -> str:
    import chardet

    # As in a browser, a declared Latin-1 means Windows-1252.
    era = chardet.EncodingEra.MODERN_WEB | chardet.EncodingEra.LEGACY_ISO
    guess = chardet.detect(
        head, encoding_era=era, max_bytes=MB, prefer_superset=True, compat_names=False
    )
    found = guess["encoding"]
    if head[:5] in _NOT_TEXT or (found is None and b"\0" in head):
        kind = _NOT_TEXT.get(head[:5], guess["mime_type"])
        advice = (
            "Give its name the ending .pdf." if kind == "a PDF" else "Save or convert it as text."
        )
        raise UnreadableError(f"it is {kind}, not plain text. {advice}")
    # The first block may be ASCII and a later one not.
    if asked or not found or (found == "cp1252" and head.isascii()):
        return asked or "utf-8"
    if guess["confidence"] < chardet.MINIMUM_THRESHOLD and head:
        words = re.findall(r"\w{0,20}[^\0-\x7f]\w{0,20}", head.decode(found, "ignore"))
        notes.append(
            f"its encoding, {found}, is a guess from little evidence. If these look wrong, save it "
            f"as UTF-8: {some(list(dict.fromkeys(words)))}."
        )
    return found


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
    record = ReadLog()

    def named_lines(stream: IO[bytes]) -> Iterator[str]:
        with naming(path):
            data = blocks(stream, Path(path).stat().st_size)
            yield from lines(decode(data, encoding, record))

    with open_bytes(path) as stream:
        yield named_lines(stream)
    for warning in record.warnings:
        warn(f"{Path(path).name}: {warning}")
