"""How long jobs report on themselves. The library never prints."""

from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import TypeVar


@dataclass(frozen=True)
class Progress:
    """`done` of `total` units of `stage` are finished; `loss` is set while fields train."""

    stage: str
    done: float
    total: float
    loss: float | None = None


Report = Callable[[Progress], None]
T = TypeVar("T")


def silent(progress: Progress) -> None:
    """The report that goes nowhere."""


_listener: ContextVar[Report] = ContextVar("listener", default=silent)
listener = _listener.get  # gives the report to which `ambient` now goes


def ambient(progress: Progress) -> None:
    """For work that begins when a result is first looked at, and so has no callback of its own."""
    listener()(progress)


@contextmanager
def listening(report: Report) -> Iterator[None]:
    """Within this, and on this thread, `ambient` goes to `report`."""
    token = _listener.set(listener() if report is ambient else report)
    try:
        yield
    finally:
        _listener.reset(token)


def reporting(stage: str, items: Collection[T], progress: Report = ambient) -> Iterator[T]:
    """Each item, after a report of how many have been done."""
    for done, item in enumerate(items):
        progress(Progress(stage, done, len(items)))
        yield item


def in_stages(
    total: int, size: int, stage: str, progress: Report
) -> Iterator[tuple[slice, Report]]:
    """Slices of at most `size`, each with a report that tells how far the whole has come."""
    for start in range(0, total, size):
        part = slice(start, min(start + size, total))

        def report(step: Progress, part: slice = part) -> None:
            done = part.start + (part.stop - part.start) * step.done / step.total
            progress(Progress(stage, done, total))

        report(Progress(stage, 0, 1))
        yield part, report
