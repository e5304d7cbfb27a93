"""Files to bytes: compression, containers, and what to say when they are damaged."""

import bz2
import gzip
import io
import lzma
import os
import unicodedata
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any

from .._errors import WordfieldError
from .._files import protect
from ._limits import MB, UnreadableError, check_parsed, check_unpacked

UNPACKERS: dict[str, Any] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
_SUSPECT_RATIO = 10
_UTF8_FLAG = 0x800
_DAMAGE = (EOFError, lzma.LZMAError, zipfile.BadZipFile, zlib.error)


def unpacked(raw: IO[bytes], name: str) -> IO[bytes]:
    """`raw`, unpacked if its name ends in .gz, .bz2 or .xz."""
    suffix = Path(name).suffix.lower()
    if suffix not in UNPACKERS:
        return raw
    return UNPACKERS[suffix](raw if suffix == ".gz" else _LargeReads(raw))


class _LargeReads:
    """Gives a decompressor far more than the 8 kB that it asks for, which it keeps.

    After each read it must wait for the interpreter's lock, and so small ones stall threads.
    """

    def __init__(self, raw: IO[bytes]) -> None:
        self._raw = raw

    def read(self, size: int) -> bytes:
        return self._raw.read(MB // 4)

    def seekable(self) -> bool:
        return True

    def seek(self, position: int) -> int:
        return self._raw.seek(position)


def blocks(stream: IO[bytes], packed_size: int) -> Iterator[bytes]:
    """The bytes of `stream`, a megabyte at a time."""
    total, checked = 0, False
    while block := stream.read(MB):
        total += len(block)
        if not checked and total > max(MB, _SUSPECT_RATIO * packed_size):
            # Unpacking alone is far quicker than reading, so look ahead for the limit.
            ahead, checked = total, True
            while more := stream.read(MB):
                check_unpacked(packed_size, ahead := ahead + len(more))
            stream.seek(total)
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
    """Open a file, unpacking .gz, .bz2 and .xz. No output of this process then replaces it."""
    protect(path)
    with _intact(path), Path(path).open("rb") as raw, unpacked(raw, os.fspath(path)) as stream:
        yield stream


def member_name(entry: zipfile.ZipInfo) -> str:
    """macOS and Linux write names in UTF-8 without the flag that says so."""
    name = entry.filename
    if not entry.flag_bits & _UTF8_FLAG:
        with suppress(UnicodeError):
            name = name.encode("cp437").decode()
    return unicodedata.normalize("NFC", name)


def member(archive: zipfile.ZipFile, name: str) -> bytes:
    try:
        entry = archive.NameToInfo.get(name)
        if entry is None:
            named = {member_name(entry): entry for entry in archive.infolist()}
            entry = named[unicodedata.normalize("NFC", name)]
        check_parsed(entry.file_size)
        return archive.read(entry)
    except (KeyError, NotImplementedError):
        raise UnreadableError(
            f"it is damaged, or not what its name says: {name or 'a part'} is missing from it. "
            "Fetch or save it again."
        ) from None
