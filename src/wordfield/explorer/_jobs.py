"""Answers that take time: each has a thread, tells its progress, and stops when unwanted."""

import asyncio
import math
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass, field
from functools import lru_cache
from threading import Lock, Thread
from time import monotonic
from typing import Any, Generic, ParamSpec, TypeVar

from .._errors import recorded_warnings, warn
from .._progress import Progress, listener, listening
from ._wire import Answer

P = ParamSpec("P")
T = TypeVar("T")

_LEASE_S = 5  # how long a question is worked on after a page last asked about it
_UNKNOWN = Progress("", 0, 0)


class Stopped(BaseException):
    """Raised by a progress callback. As with Ctrl-C, no `except Exception` takes it for a fault."""


def stage(step: Progress) -> Answer:
    return {"stage": step.stage, "share": step.done / (step.total or 1)}


class Job(Generic[T]):
    """`work` reports to `ambient`. A `lasting` job goes on though nobody waits for it."""

    def __init__(self, work: Callable[[], T], lasting: bool) -> None:
        self.step, self.stopped = _UNKNOWN, False
        self._lease = math.inf if lasting else _LEASE_S
        self._wanted_until = math.inf
        future: Future[T] = Future()
        future.set_running_or_notify_cancel()
        self.result = asyncio.wrap_future(future)
        # A pool would make a server that is stopping wait for the work.
        Thread(target=self._run, args=[work, future], name="wordfield-job", daemon=True).start()

    @property
    def wanted(self) -> bool:
        return not self.stopped and monotonic() < self._wanted_until

    async def wait(self, seconds: float) -> bool:
        """Whether the result has come in that time."""
        self._wanted_until = math.inf
        try:
            await asyncio.wait([self.result], timeout=seconds)
        finally:
            self._wanted_until = monotonic() + self._lease
        return self.result.done()

    def _run(self, work: Callable[[], T], future: Future[T]) -> None:
        try:
            with listening(self._report):
                future.set_result(work())
        except Stopped:
            self.stopped = True
        except Exception as error:
            future.set_exception(error)

    def _report(self, step: Progress) -> None:
        if not self.wanted:
            raise Stopped
        self.step = step


@dataclass
class _Memo:
    lock: Lock = field(default_factory=Lock)
    step: Progress = _UNKNOWN
    found: tuple[Any, list[str]] | None = None  # the result and its warnings


class Remembered(Generic[P, T]):
    """The last `size` results of `work`, each with its warnings.

    Who asks for a result that is being worked out shares its progress, and takes the work over
    if it is stopped. Different keys do not wait for one another.
    """

    def __init__(self, size: int, work: Callable[P, T]) -> None:
        self._work, self._memo = work, lru_cache(size)(lambda key: _Memo())

    def __call__(self, *key: P.args, **options: P.kwargs) -> T:
        memo, asker = self._memo((*key, *options.items())), listener()

        def report(step: Progress) -> None:
            memo.step = step
            asker(step)

        while not memo.lock.acquire(timeout=0.1):
            asker(memo.step)
        try:
            if memo.found is None:
                with recorded_warnings() as warnings, listening(report):
                    memo.found = self._work(*key, **options), warnings
            else:
                for message in memo.found[1]:
                    warn(message)
            return memo.found[0]
        finally:
            memo.lock.release()
