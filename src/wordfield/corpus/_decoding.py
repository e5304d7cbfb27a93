"""Bytes to text: unpacking, and the one place where an encoding is chosen."""

import bz2
import codecs
import gzip
import io
import lzma
import os
import re
import warnings
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from .._errors import WordfieldError, WordfieldWarning
from ._documents import Record
from ._limits import MB, UnreadableError, check_parsed, check_unpacked

UNPACKERS: dict[str, Any] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
_DAMAGE = (EOFError, lzma.LZMAError, zipfile.BadZipFile, zlib.error)

_NOT_ASCII = re.compile(rb"[\x80-\xff]")
# On a short file these win against Windows-1252, and would read its ’ as í.
_OBSOLETE = ("mac-latin2", "mac-turkish", "mac-iceland", "mac-greek")
_WORD_OF_ANOTHER_SCRIPT = re.compile(rb"[\x80-\xff]{3}")
_CONFIDENT = 0.2
_KINDS = {"application/pdf": "a PDF", "application/octet-stream": "binary data"}


def unpacked(raw: IO[bytes], name: str) -> IO[bytes]:
    """`raw`, unpacked if its name ends in .gz, .bz2 or .xz."""
    suffix = Path(name).suffix.lower()
    if suffix not in UNPACKERS:
        return raw
    return UNPACKERS[suffix](raw if suffix == ".gz" else _Generous(raw))


class _Generous:
    """Gives a decompressor far more than the 8 kB that it asks for, which it keeps.

    After each helping it must wait for the interpreter's lock, and so small ones stall threads.
    """

    def __init__(self, raw: IO[bytes]) -> None:
        self._raw = raw

    def read(self, size: int) -> bytes:
        return self._raw.read(MB // 4)

    def seekable(self) -> bool:
        return False


def blocks(stream: IO[bytes], packed_size: int) -> Iterator[bytes]:
    """The bytes of `stream`, a megabyte at a time."""
    total = 0
    while block := stream.read(MB):
        total += len(block)
        check_unpacked(packed_size, total)
        yield block


def whole(data: Iterable[bytes]) -> bytes:
    """All of a document that has to be parsed in memory."""
    buffer = io.BytesIO()
    for block in data:
        check_parsed(buffer.tell() + len(block))
        buffer.write(block)
    return buffer.getvalue()


def open_container(data: bytes) -> zipfile.ZipFile:
    """Open an EPUB or Office file, which is a zip archive, if it unpacks within the limit."""
    archive = zipfile.ZipFile(io.BytesIO(data))
    check_parsed(sum(member.file_size for member in archive.infolist()))
    if any(member.flag_bits & 1 for member in archive.infolist()):
        raise UnreadableError("it has a password. Save a copy without one.")
    return archive


def decode(
    data: Iterable[bytes], encoding: str | None, record: Record, *, unless_unicode: bool = False
) -> Iterator[str]:
    """Decode strictly, with every kind of line end as a newline and no byte-order mark.

    ASCII says nothing about what follows it, so the choice waits for the first other byte.
    With `unless_unicode`, the `encoding` asked for is not forced on what is plainly Unicode.
    """
    newlines = io.IncrementalNewlineDecoder(None, translate=True)
    decoder, line = None, 1
    for number, block in enumerate(_and_end(data)):
        if decoder is None and (number == 0 or not block.isascii()):
            record.encoding = _choose(block, encoding, unless_unicode, record)
            if record.encoding != "ascii":
                decoder = codecs.getincrementaldecoder(record.encoding)()
        try:
            text = decoder.decode(block, not block) if decoder else block.decode()
        except UnicodeError as error:
            raise _undecodable(error, line, record.encoding) from None
        text = newlines.decode(text if number else text.removeprefix("\ufeff"), not block)
        line += text.count("\n")
        yield text


def _and_end(data: Iterable[bytes]) -> Iterator[bytes]:
    yield from data
    yield b""


def _choose(block: bytes, asked: str | None, unless_unicode: bool, record: Record) -> str:
    import chardet

    # Show the head, which names the kind of file, and the first bytes that tell encodings apart.
    first = None if block.isascii() else _NOT_ASCII.search(block)
    skip = max(1024, first.start() // 1024 * 1024 - 1024) if first else 1024
    evidence = block[:1024] + block[skip:]
    if evidence[:2].isalpha() and b"\0" not in evidence:
        evidence = b"\n" + evidence  # Or a text that opens with "BMW" would pass for a bitmap.
    guess = chardet.detect(
        evidence, prefer_superset=True, compat_names=False, exclude_encodings=_OBSOLETE
    )
    found, kind = guess["encoding"], guess["mime_type"] or "application/octet-stream"
    if block.startswith(b"{\\rtf"):
        found, kind = None, "RTF"
    if found is None:
        raise UnreadableError(
            f"it is {_KINDS.get(kind, kind)}, not plain text. Save or convert it as text."
        )
    unicode = found.startswith("utf")
    if asked and not (unless_unicode and (unicode or block.isascii())):
        if block and unicode and not codecs.lookup(asked).name.startswith("utf"):
            record.warnings.append(f"it looks like {found}, but was read as {asked}, as asked.")
        return asked
    if block.isascii() and not found.startswith(("utf-16", "utf-32", "iso2022")):
        return "ascii"
    if guess["confidence"] >= _CONFIDENT or found == "cp1252":
        return found
    # A few lone accents cannot tell one code page from another, and this one is the commonest.
    chosen = found if _WORD_OF_ANOTHER_SCRIPT.search(block) else "cp1252"
    record.warnings.append(
        f"its encoding, {chosen}, is a guess from little evidence. If letters look wrong, give "
        "--encoding or save it as UTF-8."
    )
    return chosen


def check_encoding(name: str) -> None:
    try:
        "a".encode(name)
    except (LookupError, UnicodeError):
        raise WordfieldError(
            f'"{name}" is not an encoding. Try utf-8, cp1252, utf-16 or cp932.'
        ) from None


def _undecodable(error: UnicodeError, line: int, encoding: str | None) -> WordfieldError:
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
def naming(name: object) -> Iterator[None]:
    """Put the name of a file on whatever goes wrong while it is read."""
    with _intact(name):
        try:
            yield
        except WordfieldError as error:
            raise WordfieldError(f"Cannot read {name}: {error}") from None


@contextmanager
def _intact(name: object) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        if reason := damage(error):
            raise WordfieldError(f"Cannot read {name}: {reason}") from None
        raise


def damage(error: Exception) -> str | None:
    """What to tell the user, if this error is how a decompressor reports bad data."""
    # gzip and bz2 raise an OSError that has no number.
    if isinstance(error, _DAMAGE) or (isinstance(error, OSError) and error.errno is None):
        return f"it is damaged, or not what its name says ({error}). Fetch or save it again."
    return None


@contextmanager
def open_bytes(path: str | os.PathLike[str]) -> Iterator[IO[bytes]]:
    """Open a file, unpacking .gz, .bz2 and .xz."""
    with _intact(path), Path(path).open("rb") as raw, unpacked(raw, os.fspath(path)) as stream:
        yield stream


@contextmanager
def open_text(path: str | os.PathLike[str], encoding: str | None = None) -> Iterator[Iterator[str]]:
    """Open a text file in any encoding, as its lines, each with its newline."""
    if encoding is not None:
        check_encoding(encoding)
    record = Record()

    def named_lines(stream: IO[bytes]) -> Iterator[str]:
        with naming(path):
            yield from lines(decode(blocks(stream, Path(path).stat().st_size), encoding, record))

    with open_bytes(path) as stream:
        yield named_lines(stream)
    for warning in record.warnings:
        warnings.warn(f"{Path(path).name}: {warning}", WordfieldWarning, stacklevel=3)
