"""Answers that take time: each has a thread, tells its progress, and stops when unwanted."""

import asyncio
import math
import secrets
from collections.abc import Callable, Hashable
from concurrent.futures import Future
from contextvars import copy_context
from dataclasses import dataclass, field
from functools import lru_cache
from threading import Lock, Thread
from time import monotonic
from typing import Any, Generic, TypeVar

from .._errors import recorded_warnings, warn
from .._progress import Progress, Report, ambient, listening

Result = TypeVar("Result")

_LEASE_S = 5  # how long a question is worked on after a page last asked about it
_UNKNOWN = Progress("", 0, 0)


class Stopped(BaseException):
    """Raised by a progress callback. As with Ctrl-C, no `except Exception` takes it for a fault."""


class Job(Generic[Result]):
    """`work` is given a progress callback. A `lasting` job goes on though nobody waits for it."""

    def __init__(self, work: Callable[[Report], Result], lasting: bool) -> None:
        self.ticket, self.step = secrets.token_hex(8), _UNKNOWN
        self._lease = math.inf if lasting else _LEASE_S
        self._wanted_until = math.inf
        self._stopped = False
        future: Future[Result] = Future()
        future.set_running_or_notify_cancel()
        self.result = asyncio.wrap_future(future)
        # A pool would make a server that is stopping wait for the work.
        Thread(target=self._run, args=[work, future], name="wordfield-job", daemon=True).start()

    @property
    def wanted(self) -> bool:
        return not self._stopped and monotonic() < self._wanted_until

    def stop(self) -> None:
        self._stopped = True

    async def wait(self, seconds: float) -> bool:
        """Whether the result has come in that time."""
        self._wanted_until = math.inf
        try:
            await asyncio.wait([self.result], timeout=seconds)
        finally:
            self._wanted_until = monotonic() + self._lease
        return self.result.done()

    def _run(self, work: Callable[[Report], Result], future: Future[Result]) -> None:
        try:
            with listening(self._report):
                future.set_result(work(self._report))
        except Stopped:
            pass
        except Exception as error:
            future.set_exception(error)

    def _report(self, step: Progress) -> None:
        if not self.wanted:
            self.stop()
            raise Stopped
        self.step = step


class Jobs(dict[str, Job[Result]]):
    """The jobs whose results are yet to be fetched, by ticket."""

    def start(self, work: Callable[[Report], Result], lasting: bool) -> Job[Result]:
        for unwanted in [ticket for ticket, job in self.items() if not job.wanted]:
            self.drop(unwanted)
        job = Job(work, lasting)
        self[job.ticket] = job
        return job

    def drop(self, ticket: str) -> None:
        if job := self.pop(ticket, None):
            job.stop()

    def stop(self) -> None:
        for ticket in list(self):
            self.drop(ticket)


@dataclass
class _Memo:
    lock: Lock = field(default_factory=Lock)
    step: Progress = _UNKNOWN
    found: tuple[Any, list[str]] | None = None  # the result and its warnings


class Remembered(Generic[Result]):
    """The last `size` results of `work(*key, progress)`, each with its warnings.

    Who asks for a result that is being worked out shares its progress, and takes the work over
    if it is stopped. Different keys do not wait for one another.
    """

    def __init__(self, size: int, work: Callable[..., Result]) -> None:
        self._work, self._memo = work, lru_cache(size)(lambda key: _Memo())

    def __call__(self, *key: Hashable, progress: Report = ambient) -> Result:
        memo = self._memo(key)

        asker = copy_context()

        def report(step: Progress) -> None:
            memo.step = step
            asker.run(progress, step)  # where `ambient` is the asker's, and not this function

        while not memo.lock.acquire(timeout=0.1):
            progress(memo.step)
        try:
            if memo.found is None:
                with recorded_warnings() as warnings, listening(report):
                    memo.found = self._work(*key, report), warnings
            else:
                for message in memo.found[1]:
                    warn(message)
            return memo.found[0]
        finally:
            memo.lock.release()
