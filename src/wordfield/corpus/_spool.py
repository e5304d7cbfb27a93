"""Arrays that grow in memory while they are small, and on disk after that."""

import weakref
from tempfile import SpooledTemporaryFile
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

_IN_MEMORY = 8 << 20


class Spool:
    """An append-only array. Its file has no name, so not even a kill leaves it behind."""

    def __init__(self, dtype: DTypeLike) -> None:
        self._dtype = np.dtype(dtype)
        self._file = SpooledTemporaryFile(_IN_MEMORY)  # noqa: SIM115
        weakref.finalize(self, self._file.close)

    def __len__(self) -> int:
        return self._file.tell() // self._dtype.itemsize

    def append(self, values: NDArray[Any]) -> None:
        self._file.write(np.ascontiguousarray(values, self._dtype).data)

    def finish(self) -> NDArray[Any]:
        """All that was appended, read-only."""
        with self._file as file:
            if file.tell() > _IN_MEMORY:
                file.flush()
                return np.asarray(np.memmap(file, self._dtype, "r"))
            file.seek(0)
            return np.frombuffer(file.read(), self._dtype)
