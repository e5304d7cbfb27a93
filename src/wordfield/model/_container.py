"""The file: named arrays and one JSON header, in the safetensors layout, with checksums."""

import json
import math
import os
from collections.abc import Callable, Iterator, Mapping
from mmap import mmap
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple, cast

import numpy as np
from numpy.typing import NDArray
from xxhash import xxh3_64_hexdigest

from .._errors import WordfieldError
from .._files import PathLike, replacing
from ._archive import is_bundle, unpacked_model

Arrays = dict[str, NDArray[Any]]

FORMAT_VERSION = 3
_KEY = "wordfield"
_OPENING = b'{"__metadata__":{"wordfield"'
_BLANK = "0" * 16
_LONGEST_HEADER = 100_000_000  # The limit of safetensors.
_DTYPES = {"BOOL": np.dtype(bool)} | {
    f"{kind}{bits}": np.dtype(f"<{kind.lower()}{bits // 8}")
    for kind, sizes in (("U", (8, 16, 32, 64)), ("I", (8, 16, 32, 64)), ("F", (16, 32, 64)))
    for bits in sizes
}
# Windows cannot replace a file that is mapped or open, not even to save the model in it.
_MAPPED = os.name != "nt"

# What taking apart JSON of the wrong form can raise.
MALFORMED = (ValueError, LookupError, TypeError, AttributeError, ArithmeticError, RecursionError)


def write(path: PathLike, arrays: Mapping[str, NDArray[Any]], header: Mapping[str, Any]) -> None:
    from safetensors import SafetensorError
    from safetensors.numpy import save_file

    whole = {name: np.ascontiguousarray(arrays[name]) for name in sorted(arrays)}
    checksums = {name: _checksum(array) for name, array in whole.items()}
    opening = {"format": FORMAT_VERSION, "checksum": _BLANK, "checksums": checksums}
    text = json.dumps({**opening, **header}, allow_nan=False)
    with replacing(path, "model") as partial:
        try:
            save_file(whole, partial, metadata={_KEY: text})
        except SafetensorError as error:
            raise OSError(str(error)) from error
        with partial.open("rb+") as file:
            head = _head(file)
            file.seek(head.index(_BLANK.encode()))
            file.write(xxh3_64_hexdigest(head).encode())


def read(path: PathLike) -> tuple["Parts", dict[str, Any]]:
    """The arrays, each read and checked when it is first used, and the header."""
    file = File(path)
    return Parts(file.array, {name: name for name in file.entries}), file.header


def is_model_file(path: PathLike) -> bool:
    """Whether `load` is the one to judge this path, by its suffix or its first bytes."""
    file = Path(path)
    return not file.is_dir() and (
        file.suffix == ".wordfield" or is_bundle(file) or (file.is_file() and _is_ours(file))
    )


def damaged(path: PathLike, fault: str) -> WordfieldError:
    return WordfieldError(
        f"{path} is truncated or damaged: {fault}. Copy it again, or build it again."
    )


class Parts(Mapping[str, NDArray[Any]]):
    """Read-only arrays by name. Only taking one reads it; a pickle is a dict of them all."""

    def __init__(self, fetch: Callable[[str], NDArray[Any]], names: Mapping[str, str]) -> None:
        self._fetch, self._names = fetch, dict(names)

    @classmethod
    def of(cls, arrays: Mapping[str, NDArray[Any]]) -> "Parts":
        if isinstance(arrays, Parts):
            return arrays
        return cls(arrays.__getitem__, {name: name for name in arrays})

    @property
    def from_file(self) -> bool:
        return isinstance(getattr(self._fetch, "__self__", None), File)

    def __getitem__(self, name: str) -> NDArray[Any]:
        return self._fetch(self._names[name])

    def __contains__(self, name: object) -> bool:
        return name in self._names

    def __iter__(self) -> Iterator[str]:
        return iter(self._names)

    def __len__(self) -> int:
        return len(self._names)

    def __reduce__(self) -> tuple[Any, ...]:
        return dict, (dict(self),)

    def __ror__(self, other: Arrays) -> Arrays:
        return {**other, **self}

    def pop(self, name: str) -> NDArray[Any]:
        return self._fetch(self._names.pop(name))

    def under(self, prefix: str) -> "Parts":
        """The arrays whose names begin with `prefix`, named without it."""
        names = {n.removeprefix(prefix): s for n, s in self._names.items() if n.startswith(prefix)}
        return Parts(self._fetch, names)

    def without(self, *prefixes: str) -> "Parts":
        """The arrays whose names begin with none of the `prefixes`."""
        names = {n: stored for n, stored in self._names.items() if not n.startswith(prefixes)}
        return Parts(self._fetch, names)


class ArrayLayout(NamedTuple):
    """An array's form, and its bytes' place after the header."""

    dtype: np.dtype[Any]
    shape: tuple[int, ...]
    start: int
    stop: int


class File:
    """An opened file. Its `header` and `entries` have been checked, and no array has been read."""

    def __init__(self, path: PathLike) -> None:
        self.path = _recognised(Path(path))
        self._absolute = self.path.resolve()
        self._arrays: Arrays = {}
        with self.path.open("rb") as file:
            self._head, self._size = _head(file), os.fstat(file.fileno()).st_size
            self._map = np.memmap(file, mode="r") if _MAPPED else None
        try:
            self._parse()
        except WordfieldError:
            raise
        except MALFORMED as error:
            raise damaged(self.path, "its header cannot be read") from error

    def _parse(self) -> None:
        layout = json.loads(self._head[8:].decode())
        self.header: dict[str, Any] = json.loads(layout.pop("__metadata__")[_KEY])
        self.version: int = self.header.pop("format")
        checksum = self.header.pop("checksum", "")
        blanked = self._head.replace(checksum.encode(), _BLANK.encode(), 1)
        intact = xxh3_64_hexdigest(blanked) == checksum
        if self.version > FORMAT_VERSION:
            raise WordfieldError(
                f"{self.path} was saved by a newer wordfield, in format {self.version}; this one "
                f"reads up to format {FORMAT_VERSION}. Upgrade wordfield."
                + ("" if intact else " If there is no newer one, the file is damaged.")
            )
        if not intact and (checksum or self.version != 1):
            raise damaged(self.path, "its header does not match its checksum")
        self.entries = {name: _entry(**entry) for name, entry in layout.items()}
        stored = self.header.pop("checksums", {})
        self._checksums = {name: stored[name] for name in layout} if intact else {}
        edges = sorted((entry.start, entry.stop) for entry in self.entries.values())
        starts, stops = [start for start, _ in edges], [stop for _, stop in edges]
        if [0, *stops] != [*starts, self._size - len(self._head)]:
            raise damaged(self.path, "its size is not what its header says")

    def array(self, name: str) -> NDArray[Any]:
        if name not in self._arrays:
            dtype, shape, start, stop = self.entries[name]
            data = self._bytes(len(self._head) + start, len(self._head) + stop)
            if self._checksums and _checksum(data) != self._checksums[name]:
                raise damaged(self.path, f'the part "{name}" does not match its checksum')
            self._arrays[name] = np.require(data.view(dtype).reshape(shape), requirements="A")
        return self._arrays[name]

    def _bytes(self, start: int, stop: int) -> NDArray[np.uint8]:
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


def _recognised(path: Path) -> Path:
    if is_bundle(path):
        return unpacked_model(path)
    if path.suffix == ".wordfield" and path.is_file() and path.stat().st_size < 8 + len(_OPENING):
        raise damaged(path, "it has no header")
    if not path.is_file() or not _is_ours(path):
        what = "is not a wordfield model" if path.exists() else "does not exist"
        raise WordfieldError(f"{path} {what}. Make a model with: wordfield build TEXTS -o MODEL")
    return path


def _is_ours(path: Path) -> bool:
    """With one wrong byte it is still ours, and will be called damaged."""
    with path.open("rb") as file:
        opening = file.read(8 + len(_OPENING))[8:]
    return sum(a == b for a, b in zip(opening, _OPENING, strict=False)) >= len(_OPENING) - 1


def _head(file: BinaryIO) -> bytes:
    """All that comes before the arrays: the header's length, and the header."""
    length = file.read(8)
    size = int.from_bytes(length, "little")
    return length + file.read(size if size <= _LONGEST_HEADER else 0)


def _entry(dtype: str, shape: list[int], data_offsets: list[int]) -> ArrayLayout:
    start, stop = data_offsets
    counted = all(type(number) is int and number >= 0 for number in (*shape, start, stop))
    if not counted or math.prod(shape) * _DTYPES[dtype].itemsize != stop - start:
        raise ValueError("An array's shape does not fit its bytes.")
    return ArrayLayout(_DTYPES[dtype], tuple(shape), start, stop)


def _checksum(array: NDArray[Any]) -> str:
    return xxh3_64_hexdigest(array.reshape(-1).view(np.uint8).data)
