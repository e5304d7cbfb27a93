"""The file: named arrays and one JSON header, in the safetensors layout."""

import json
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save_file

from .._errors import WordfieldError
from .._files import PathLike, replacing

Arrays = dict[str, NDArray[Any]]

FORMAT_VERSION = 1
_KEY = "wordfield"
_OPENING = b'{"__metadata__":{"wordfield"'


def write(path: PathLike, arrays: Mapping[str, NDArray[Any]], header: Mapping[str, Any]) -> None:
    text = json.dumps({"format": FORMAT_VERSION, **header}, allow_nan=False)
    whole = {name: np.ascontiguousarray(array) for name, array in arrays.items()}
    with replacing(path) as partial:
        try:
            save_file(whole, partial, metadata={_KEY: text})
        except SafetensorError as error:
            raise OSError(str(error)) from error


def is_model_file(path: PathLike) -> bool:
    """Whether `load` is the one to judge this path, by its suffix or its first bytes."""
    file = Path(path)
    return not file.is_dir() and (
        file.suffix == ".wordfield" or (file.is_file() and _is_ours(file))
    )


def _is_ours(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(8 + len(_OPENING))[8:] == _OPENING


def read(path: PathLike) -> tuple[Arrays, dict[str, Any]]:
    """The arrays, mapped read-only so that only what is used is read, and the header."""
    file = Path(path)
    if file.suffix == ".wordfield" and file.is_file() and file.stat().st_size < 8 + len(_OPENING):
        raise damaged(file)
    if not file.is_file() or not _is_ours(file):
        what = "is not a wordfield model" if file.exists() else "does not exist"
        raise WordfieldError(f"{file} {what}. Make a model with: wordfield build TEXTS -o MODEL")
    try:
        with safe_open(file, "numpy") as checked:
            header = json.loads(checked.metadata()[_KEY])
        version = int(header["format"])
    except (SafetensorError, ValueError, KeyError) as error:
        raise damaged(file) from error
    if version > FORMAT_VERSION:
        raise WordfieldError(
            f"{file} was saved by a newer wordfield, in format {version}; this one reads up to "
            f"format {FORMAT_VERSION}. Upgrade wordfield."
        )
    return _mapped(file), header


def damaged(path: PathLike) -> WordfieldError:
    return WordfieldError(f"{path} is truncated or damaged. Copy it again, or build it again.")


def _mapped(path: Path) -> Arrays:
    """safetensors has checked the layout, but would copy each array into memory."""
    # Windows could not replace the file while it is mapped, not even to save this model.
    data = np.fromfile(path, np.uint8) if os.name == "nt" else np.asarray(np.memmap(path, mode="r"))
    start = 8 + int.from_bytes(data[:8].tobytes(), "little")
    arrays = {}
    for name, entry in json.loads(data[8:start].tobytes()).items():
        if name != "__metadata__":
            kind = np.dtype(f"<{entry['dtype'][0].lower()}{int(entry['dtype'][1:]) // 8}")
            arrays[name] = (
                data[start:][slice(*entry["data_offsets"])].view(kind).reshape(entry["shape"])
            )
    return arrays
