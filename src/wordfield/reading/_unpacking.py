"""Files to bytes and text: compression, containers and encodings."""

import bz2
import codecs
import gzip
import io
import lzma
import re
import unicodedata
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain
from pathlib import Path
from typing import IO, Any

from .._errors import WordfieldError, some
from ._limits import MB, PARSED, UnreadableError, check_unpacked, damaged
from ._settings import ReadLog

UNPACKERS: dict[str, Any] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
_SUSPECT_RATIO = 10
_UTF8_FLAG = 0x800
_NOT_TEXT = {b"%PDF-": "a PDF", b"{\\rtf": "RTF"}
_RENAME = "Give its name the ending .pdf."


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
        self._raw, self.seek, self.seekable = raw, raw.seek, raw.seekable

    def read(self, size: int) -> bytes:
        return self._raw.read(MB // 4)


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
    return b"".join(PARSED.checked(data))


def open_container(data: bytes) -> zipfile.ZipFile:
    """Open an EPUB or Office file, which is a zip archive, if it unpacks within the limit."""
    archive = zipfile.ZipFile(io.BytesIO(data))
    PARSED.check(sum(member.file_size for member in archive.infolist()))
    if any(member.flag_bits & 1 for member in archive.infolist()):
        raise UnreadableError("it has a password. Save a copy without one.")
    return archive


def member_name(entry: zipfile.ZipInfo) -> str:
    """macOS and Linux write names in UTF-8 without the flag that says so."""
    name = entry.filename
    if not entry.flag_bits & _UTF8_FLAG:
        with suppress(UnicodeError):
            name = name.encode("cp437").decode()
    return unicodedata.normalize("NFC", name)


def member(archive: zipfile.ZipFile, name: str) -> bytes:
    composed = unicodedata.normalize("NFC", name)
    alike = (entry for entry in archive.infolist() if member_name(entry) == composed)
    if entry := archive.NameToInfo.get(name) or next(alike, None):
        PARSED.check(entry.file_size)
        with suppress(NotImplementedError):
            return archive.read(entry)
    raise damaged(f"{name or 'a part'} is missing from it")


def decode(data: Iterable[bytes], record: ReadLog) -> Iterator[str]:
    """Decode strictly, with every kind of line end as a newline and no byte-order mark."""
    rest = iter(data)
    head = next(rest, b"")
    record.encoding = _encoding(head, record)
    decoder = io.IncrementalNewlineDecoder(codecs.getincrementaldecoder(record.encoding)(), True)
    line = 1
    for number, block in enumerate(chain([head], rest, [b""])):
        try:
            text = decoder.decode(block, not block)
        except UnicodeError as error:
            if isinstance(error, UnicodeDecodeError):
                line += error.object.count(b"\n", 0, error.start)
            raise WordfieldError(
                f"line {line:,} is not valid {record.encoding}. Give the right encoding with "
                "--encoding, or mend that line and save the file as UTF-8."
            ) from None
        line += text.count("\n")
        yield text if number else text.removeprefix("\ufeff")


def decoded(data: bytes, record: ReadLog) -> str:
    return "".join(decode([data], record))


def _encoding(head: bytes, record: ReadLog) -> str:
    """chardet names it from a file's first block, unless the user does."""
    import chardet

    guess = chardet.detect(
        head,
        encoding_era=chardet.EncodingEra.MODERN_WEB | chardet.EncodingEra.LEGACY_ISO,
        exclude_encodings=record.excluded or None,
        max_bytes=MB,
        prefer_superset=True,  # As in a browser, a declared Latin-1 means Windows-1252.
        compat_names=False,
    )
    found = guess["encoding"]
    if head[:5] in _NOT_TEXT or (found is None and b"\0" in head):
        kind = _NOT_TEXT.get(head[:5], guess["mime_type"])
        remedy = _RENAME if kind == "a PDF" else "Save or convert it as text."
        raise UnreadableError(f"it is {kind}, not plain text. {remedy}")
    # The first block may be ASCII, under the name of any code page, and a later one not.
    plain = head.isascii() and head.decode(found or "ascii", "ignore") == head.decode()
    if record.settings.encoding or not found or plain:
        return record.settings.encoding or "utf-8"
    if guess["confidence"] < chardet.MINIMUM_THRESHOLD:
        words = re.findall(r"\w{0,20}[^\0-\x7f]\w{0,20}", head.decode(found, "ignore"))
        record.warnings.append(
            f"its encoding, {found}, is a guess from little evidence. If these look wrong, save it "
            f"as UTF-8: {some(list(dict.fromkeys(words)))}."
        )
    return found


def as_lines(texts: Iterable[str]) -> Iterator[str]:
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
