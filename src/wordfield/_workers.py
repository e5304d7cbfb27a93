"""One way to spread work, over threads or over a Dask cluster."""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from itertools import pairwise
from typing import Any, Self, TypeVar

from ._errors import WordfieldError

T = TypeVar("T")
U = TypeVar("U")

_blas_lock = threading.Lock()
_blas_callers = 0
_blas_threads: dict[str, tuple[Any, int]] = {}  # By path: a library, and the threads that it had.


def thread_count(threads: int | None = None) -> int:
    """The threads asked for, else WORDFIELD_THREADS, else the cores that this process may use."""
    asked = os.environ.get("WORDFIELD_THREADS") if threads is None else str(threads)
    if not asked:
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
        return cores or 1
    if not asked.isdecimal() or int(asked) < 1:
        raise WordfieldError(f"The number of threads must be 1 or more, not {asked}.")
    return int(asked)


@contextmanager
def one_thread() -> Iterator[None]:
    """Hold BLAS to one thread: sums that are split among threads round differently.

    The limit is the whole process's, so only the last of overlapping callers lifts it.
    """
    from threadpoolctl import ThreadpoolController

    global _blas_callers
    with _blas_lock:
        for library in ThreadpoolController().select(user_api="blas").lib_controllers:
            _blas_threads.setdefault(library.filepath, (library, library.num_threads))
            library.set_num_threads(1)
        _blas_callers += 1
    try:
        yield
    finally:
        with _blas_lock:
            _blas_callers -= 1
            while _blas_threads and not _blas_callers:
                library, threads = _blas_threads.popitem()[1]
                library.set_num_threads(threads)


def ranges(total: int, size: int) -> list[tuple[int, int]]:
    """Cut 0..total into (start, stop) pieces of at most `size`."""
    return list(pairwise([*range(0, total, size), total]))


class Workers:
    """Runs a function over items, on threads or, given a Dask `client`, on its cluster.

    Results come in the order of the items, so they do not depend on who did the work.
    """

    def __init__(self, threads: int | None = None, client: Any = None) -> None:
        self.threads = thread_count(threads)
        self.client = client
        self._pool = ThreadPoolExecutor(self.threads, thread_name_prefix="wordfield")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self._pool.shutdown(wait=False, cancel_futures=True)

    @property
    def slots(self) -> int:
        """How many items are worked on at once."""
        return max(sum(self.client.nthreads().values()), 1) if self.client else self.threads

    def map(self, function: Callable[[T], U], items: Iterable[T]) -> Iterator[U]:
        """Yield each result, keeping few enough items in flight to bound memory."""
        if self.client is None and self.threads == 1:
            yield from map(function, items)
            return
        slots = self.slots
        submit = partial(self.client.submit, pure=False) if self.client else self._pool.submit
        pending: deque[Any] = deque()
        try:
            for item in items:
                pending.append(submit(function, item))
                if len(pending) > 2 * slots:
                    yield pending.popleft().result()
            while pending:
                yield pending.popleft().result()
        finally:
            for future in pending:
                future.cancel()

    def run(self, function: Callable[[T], object], items: Iterable[T]) -> None:
        """Like `map`, for work that writes its results in place."""
        deque(self.map(function, items), maxlen=0)

    def together(self, function: Callable[[int], object]) -> None:
        """Call the function with each thread's number, all at once.

        The caller is thread 0. That spares a short job the wait for two threads to wake.
        """
        others = [self._pool.submit(function, part) for part in range(1, self.threads)]
        function(0)
        for other in others:
            other.result()
