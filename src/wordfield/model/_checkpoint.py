"""The state of an unfinished build, kept so that the same build can go on from there."""

import time
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._errors import WordfieldError
from .._files import PathLike, check_writable
from . import _container

SECONDS_BETWEEN_WRITES = 10.0


class CheckpointFile:
    """`saved` holds what an earlier run of the same `job` left. With no path, nothing is kept."""

    def __init__(self, path: PathLike | None, job: dict[str, Any]) -> None:
        self._path, self._job = path, job
        self._written = time.monotonic()
        self.saved: _container.Arrays = {}
        if path is not None:
            if Path(path).is_file():
                self.saved = self._restore(path)
            check_writable(path, "model")
        self._latest = dict(self.saved)

    def _restore(self, path: PathLike) -> _container.Arrays:
        try:
            arrays, header = _container.read(path)
            job = header["checkpoint"]
        except (WordfieldError, KeyError):
            raise WordfieldError(
                f"{path} is not a checkpoint, and would be overwritten. Move or delete it."
            ) from None
        # Copies, as a file that is mapped cannot be replaced on Windows.
        return {name: np.array(array) for name, array in arrays.items()} if job == self._job else {}

    def offer(self, **arrays: NDArray[Any]) -> None:
        """Note the present state, and write it if the last write was a while ago."""
        self._latest |= arrays
        if self._path is not None and time.monotonic() - self._written >= SECONDS_BETWEEN_WRITES:
            _container.write(self._path, self._latest, {"checkpoint": self._job})
            self._written = time.monotonic()
