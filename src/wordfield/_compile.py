"""How every kernel is compiled: without the GIL, and once only wherever a cache can be kept."""

import hashlib
import inspect
from collections.abc import Callable
from pathlib import Path
from types import ModuleType
from typing import Any, TypeVar

import numpy as np
from numba import njit
from numpy.typing import NDArray

Function = TypeVar("Function", bound=Callable[..., Any])

LINE = 16  # floats in a cache line


def kernel(*inlined: ModuleType, **options: Any) -> Callable[[Function], Function]:
    """Numba's `njit`. `inlined` are the other modules whose code is in the kernel.

    Numba notices a change to the kernel's own file only, and would go on running the old code of
    the others after an upgrade. So their hash goes into the name that the cache files take.
    """

    def compiled(function: Function) -> Function:
        if inlined:
            sources = b"".join(Path(inspect.getfile(module)).read_bytes() for module in inlined)
            function.__qualname__ += "_" + hashlib.sha256(sources).hexdigest()[:12]
        try:
            return njit(cache=True, nogil=True, **options)(function)
        except RuntimeError:  # Numba found no folder that it may write to
            return njit(nogil=True, **options)(function)

    return compiled


def aligned_zeros(*shape: int) -> NDArray[np.float32]:
    """An array that starts on a cache line, so that no vector straddles two."""
    size = int(np.prod(shape))
    raw = np.zeros(size + LINE, np.float32)
    skip = -raw.ctypes.data % (4 * LINE) // 4
    return raw[skip : skip + size].reshape(shape)
