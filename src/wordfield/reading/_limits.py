"""Limits on input, each well above real use, and the errors for a file that cannot be read."""

import lzma
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import AnyStr

from .._errors import WordfieldError

MB = 1 << 20
LONGEST_TOKEN = 1000


@dataclass
class Limit:
    most: int
    refusal: str

    def check(self, count: float) -> None:
        if count > self.most:
            raise WordfieldError(self.refusal.format(self.most, mb=self.most // MB))

    def checked(self, parts: Iterable[AnyStr]) -> Iterator[AnyStr]:
        """The parts of something whose whole length is limited."""
        total = 0
        for part in parts:
            total += len(part)
            self.check(total)
            yield part


COLUMNS = Limit(2000, "it has over {:,} columns, which is the limit. Save fewer.")
PAGES = Limit(20_000, "it has over {:,} pages, which is the limit. Split it.")
# Of JSON objects, and of a vertical file's elements.
DEPTH = Limit(256, "it is nested past the depth limit of {}. Save it as plain text.")
ARCHIVE = Limit(
    8192 * MB, "it unpacks to over 8 GB, the limit for an archive. Unpack it, and read the folder."
)
# Of a document that is parsed in memory.
PARSED = Limit(
    256 * MB,
    "it unpacks to over {mb} MB, the limit for one document of this kind. Split it, or save it as "
    "plain text.",
)


def check_unpacked(packed: int, unpacked: int) -> None:
    """Refuse compressed data that swells as no real text does. Prose compresses about fourfold."""
    if unpacked > max(PARSED.most, 100 * packed):
        raise WordfieldError(
            f"it unpacks to over {PARSED.most // MB} MB and over 100 times its size, which is the "
            "limit. If it really is text, unpack it first."
        )


class UnreadableError(WordfieldError):
    """A file that holds no text that we can read. In a folder it is reported and passed over."""


def damaged(detail: object) -> UnreadableError:
    return UnreadableError(
        f"it is damaged, or not what its name says ({detail}). Fetch or save it again."
    )


@contextmanager
def reporting_damage() -> Iterator[None]:
    """Turn the ways in which decompressors report bad data into one."""
    try:
        yield
    except (EOFError, OSError, lzma.LZMAError, zipfile.BadZipFile, zlib.error) as error:
        if getattr(error, "errno", None) is not None:  # That of gzip and bz2 has no number.
            raise
        raise damaged(error) from None


@contextmanager
def naming(name: object, caught: type[WordfieldError] = WordfieldError) -> Iterator[None]:
    """Put the name of a file on whatever goes wrong while it is read."""
    try:
        with reporting_damage():
            yield
    except caught as error:
        raise WordfieldError(f"Cannot read {name}: {error}") from None
