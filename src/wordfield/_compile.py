"""How every kernel is compiled: without the GIL, and once only wherever a cache can be kept."""

import hashlib
import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

from numba import njit

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(*inlined: str, **options: Any) -> Callable[[Function], Function]:
    """Numba's `njit`. `inlined` names the modules beside the kernel's own whose code is in it.

    Numba notices a change to the kernel's own file only, and would go on running the old code of
    the others after an upgrade. So their hash goes into the name that the cache files take.
    """

    def compiled(function: Function) -> Function:
        if inlined:
            home = Path(inspect.getfile(function))
            sources = b"".join(home.with_stem(name).read_bytes() for name in inlined)
            function.__qualname__ += "_" + hashlib.sha256(sources).hexdigest()[:12]
        try:
            return njit(cache=True, nogil=True, **options)(function)
        except RuntimeError:  # Numba found no folder that it may write to
            return njit(nogil=True, **options)(function)

    return compiled
