"""The file: named arrays and one JSON header, in the safetensors layout, with checksums.

safetensors writes it. It does not read it, since each array that it gives is a copy (in release
0.8), and a model must open without being read whole. A bundle is a zip file that may hold one.
"""

import json
import math
import os
import shutil
import zlib
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from mmap import mmap
from pathlib import Path
from typing import Annotated, Any, BinaryIO, cast
from zipfile import BadZipFile, ZipFile

import numpy as np
from msgspec import Meta, MsgspecError, Struct, convert
from numpy.typing import NDArray
from xxhash import xxh3_64_hexdigest

from .._errors import WordfieldError
from .._files import PathLike, cache_folder, prune_cache, replacing, stored_kind

Array = NDArray[Any]
Whole = Annotated[int, Meta(ge=0)]

FORMAT_VERSION, BUNDLE_VERSION = 3, 1
MANIFEST, BUNDLED_MODEL = "wordfield-bundle.json", "model.wordfield"
_UNPACKED_KEPT = 3
_MALFORMED = ValueError, LookupError, TypeError, AttributeError, RecursionError, MsgspecError
_SHORTEST = 36  # bytes, below which a file cannot be told to be a model
_BLANK = "0" * 16
_LONGEST_HEADER = 100_000_000  # The limit of safetensors.
DTYPES = {"BOOL": np.dtype(bool)} | {
    f"{code[0].upper()}{8 * int(code[1])}": np.dtype(f"<{code}")
    for code in ("u1", "u2", "u4", "u8", "i1", "i2", "i4", "i8", "f2", "f4", "f8")
}
# Windows cannot replace a file that is mapped or open, not even to save the model in it.
_MAPPED = os.name != "nt"


def write(path: PathLike, arrays: Mapping[str, Array], header: Mapping[str, Any]) -> None:
    from safetensors import SafetensorError
    from safetensors.numpy import save_file

    whole = {name: np.ascontiguousarray(arrays[name]) for name in sorted(arrays)}
    checksums = {name: _checksum(array) for name, array in whole.items()}
    opening = {"format": FORMAT_VERSION, "checksum": _BLANK, "checksums": checksums}
    text = json.dumps({**opening, **header}, allow_nan=False)
    with replacing(path, "model") as partial:
        try:
            save_file(whole, partial, metadata={"wordfield": text})
        except SafetensorError as error:
            raise OSError(str(error)) from error
        with partial.open("rb+") as file:
            head = _head(file)
            file.seek(head.index(_BLANK.encode()))
            file.write(xxh3_64_hexdigest(head).encode())


def is_model_file(path: PathLike) -> bool:
    """Whether `load` is the one to judge this path, by its suffix or its first bytes."""
    named = Path(path).suffix == ".wordfield" and not Path(path).is_dir()
    return named or stored_kind(path) in ("model", "bundle")


@contextmanager
def opened_bundle(path: PathLike) -> Iterator[ZipFile]:
    if stored_kind(path) != "bundle":
        raise WordfieldError(f"{path} is not a bundle. Make one with: wordfield bundle MODEL")
    try:
        with ZipFile(path) as archive:
            if json.loads(archive.read(MANIFEST))["wordfield bundle"] > BUNDLE_VERSION:
                raise WordfieldError(f"{path} was made by a newer wordfield. Upgrade wordfield.")
            yield archive
    except WordfieldError:
        raise
    except (BadZipFile, zlib.error, EOFError, *_MALFORMED) as error:
        raise WordfieldError(f"{path} is truncated or damaged: {error}. Copy it again.") from error


def _unpacked(bundle: PathLike) -> Path:
    """A copy of its model in the cache, since a model is mapped into memory."""
    with opened_bundle(bundle) as archive:
        if BUNDLED_MODEL not in archive.namelist():
            raise WordfieldError(
                f"{bundle} is a bundle without its model. Build that from the same texts: "
                f"wordfield rebuild {bundle} TEXTS -o MODEL"
            )
        member = archive.getinfo(BUNDLED_MODEL)
        copy = cache_folder() / f"bundled-{member.CRC:08x}-{member.file_size}.wordfield"
        if not copy.exists():
            prune_cache("bundled-*", _UNPACKED_KEPT - 1)
            with replacing(copy, "model") as partial, partial.open("wb") as out:
                shutil.copyfileobj(archive.open(member), out)
    return copy


class Parts(Mapping[str, Array]):
    """Read-only arrays by name. Only taking one reads it; a pickle is a dict of them all."""

    def __init__(self, fetch: Callable[[str], Array], names: dict[str, str]) -> None:
        self._fetch, self._names = fetch, names
        self.from_file = isinstance(getattr(fetch, "__self__", None), File)

    @classmethod
    def of(cls, arrays: Mapping[str, Array]) -> "Parts":
        names = {name: name for name in arrays}
        return arrays if isinstance(arrays, Parts) else cls(arrays.__getitem__, names)

    def __getitem__(self, name: str) -> Array:
        return self._fetch(self._names[name])

    def __contains__(self, name: object) -> bool:
        return name in self._names

    def __iter__(self) -> Iterator[str]:
        return iter(self._names)

    def __len__(self) -> int:
        return len(self._names)

    def __reduce__(self) -> tuple[Any, ...]:
        return dict, (dict(self),)

    def under(self, prefix: str) -> "Parts":
        """The arrays whose names begin with `prefix`, named without it."""
        names = {n.removeprefix(prefix): s for n, s in self._names.items() if n.startswith(prefix)}
        return Parts(self._fetch, names)

    def without(self, *prefixes: str) -> "Parts":
        """The arrays whose names begin with none of the `prefixes`."""
        names = {n: stored for n, stored in self._names.items() if not n.startswith(prefixes)}
        return Parts(self._fetch, names)


class ArrayLayout(Struct):
    dtype: str
    shape: tuple[Whole, ...]
    data_offsets: tuple[Whole, Whole]  # from the end of the header

    def __post_init__(self) -> None:
        start, stop = self.data_offsets
        if math.prod(self.shape) * DTYPES[self.dtype].itemsize != stop - start:
            raise ValueError("An array's shape does not fit its bytes.")


class File:
    """An opened file. Its `header` and `layouts` have been checked, and no array has been read."""

    def __init__(self, path: PathLike) -> None:
        self.path = file = _unpacked(path) if stored_kind(path) == "bundle" else Path(path)
        if stored_kind(file) != "model":
            if file.suffix == ".wordfield" and file.is_file() and file.stat().st_size < _SHORTEST:
                raise self.damaged("it has no header")
            what = f"{file} is not a wordfield model" if file.exists() else f"{file} does not exist"
            raise WordfieldError(f"{what}. Make a model with: wordfield build TEXTS -o MODEL")
        self._absolute, self._read = file.resolve(), dict[str, Array]()
        with file.open("rb") as stream:
            self._head, self._size = _head(stream), os.fstat(stream.fileno()).st_size
            self._map = np.memmap(stream, mode="r") if _MAPPED else None
        with self._refusing("its header cannot be read"):
            self._parse()

    @contextmanager
    def _refusing(self, fault: str) -> Iterator[None]:
        """Report as damage whatever taking apart data of the wrong form raises."""
        try:
            yield
        except WordfieldError:
            raise
        except _MALFORMED as error:
            raise self.damaged(fault) from error

    def damaged(self, fault: str) -> WordfieldError:
        return WordfieldError(
            f"{self.path} is truncated or damaged: {fault}. Copy it again, or build it again."
        )

    def _parse(self) -> None:
        layouts = json.loads(self._head[8:].decode())
        self.header: dict[str, Any] = json.loads(layouts.pop("__metadata__")["wordfield"])
        self.version, checksum = self.header.pop("format"), self.header.pop("checksum", "")
        blanked = self._head.replace(checksum.encode(), _BLANK.encode(), 1)
        intact = xxh3_64_hexdigest(blanked) == checksum
        if self.version > FORMAT_VERSION:
            raise WordfieldError(
                f"{self.path} was saved by a newer wordfield, in format {self.version}; this one "
                f"reads up to format {FORMAT_VERSION}. Upgrade wordfield."
                + ("" if intact else " If there is no newer one, the file is damaged.")
            )
        if not intact and (checksum or self.version != 1):
            raise self.damaged("its header does not match its checksum")
        self.layouts = convert(layouts, dict[str, ArrayLayout])
        stored = self.header.pop("checksums", {})
        self._checksums = {name: stored[name] for name in layouts} if intact else {}
        starts, stops = zip(*sorted(one.data_offsets for one in self.layouts.values()), strict=True)
        if (0, *stops) != (*starts, self._size - len(self._head)):
            raise self.damaged("its size is not what its header says")

    @property
    def arrays(self) -> Parts:
        """Each is read and checked when it is first used."""
        return Parts(self._array, {name: name for name in self.layouts})

    def _array(self, name: str) -> Array:
        if name not in self._read:
            layout = self.layouts[name]
            data = self._bytes(*(len(self._head) + offset for offset in layout.data_offsets))
            if self._checksums and _checksum(data) != self._checksums[name]:
                raise self.damaged(f'the part "{name}" does not match its checksum')
            array = data.view(DTYPES[layout.dtype]).reshape(layout.shape)
            array = np.require(array, requirements="A")
            with self._refusing(fault := f'the part "{name}" has impossible values'):
                if not self._is_possible(name, array):
                    raise self.damaged(fault)
            self._read[name] = array
        return self._read[name]

    def _is_possible(self, name: str, values: Array) -> Any:
        """For a subclass that knows what its arrays hold."""
        return True

    def _bytes(self, start: int, stop: int) -> Array:
        """A map keeps the file that it was made from, unless that very file is written over."""
        if self._map is not None:
            mapped = cast(mmap, self._map.base)
            if mapped.size() == self._size and mapped[: len(self._head)] == self._head:
                return np.asarray(self._map)[start:stop]
        elif self._absolute.exists():
            with self._absolute.open("rb") as file:
                if os.fstat(file.fileno()).st_size == self._size and _head(file) == self._head:
                    file.seek(start)
                    return np.frombuffer(file.read(stop - start), np.uint8)
        raise WordfieldError(f"{self.path} has changed since it was opened. Open it again.")


def _head(file: BinaryIO) -> bytes:
    """All that comes before the arrays: the header's length, and the header."""
    length = file.read(8)
    size = int.from_bytes(length, "little")
    return length + file.read(size if size <= _LONGEST_HEADER else 0)


def _checksum(array: Array) -> str:
    return xxh3_64_hexdigest(array.reshape(-1).view(np.uint8).data)
