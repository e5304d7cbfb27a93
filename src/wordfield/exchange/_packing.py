"""Writing a file compressed, if its name says so."""

import bz2
import gzip
import lzma
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import IO, Any

from .._errors import WordfieldError
from .._files import PathLike, replacing

_PACKERS: dict[str, Callable[[IO[bytes]], Any]] = {
    "": nullcontext,
    # Without a name or a date, the same export is the same bytes.
    ".gz": lambda raw: gzip.GzipFile("", "wb", 6, raw, mtime=0),
    ".bz2": lambda raw: bz2.BZ2File(raw, "wb"),
    ".xz": lambda raw: lzma.LZMAFile(raw, "wb", preset=1),  # noqa: SIM115
}
_OTHERS = (".7z", ".br", ".lz4", ".lzma", ".rar", ".tar", ".tgz", ".z", ".zip", ".zst")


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
