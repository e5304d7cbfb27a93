"""How long jobs report on themselves. The library never prints."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass


@dataclass(frozen=True)
class Progress:
    """`done` of `total` units of `stage` are finished; `loss` is set while fields train."""

    stage: str
    done: float
    total: float
    loss: float | None = None


Report = Callable[[Progress], None]


def silent(progress: Progress) -> None:
    """The report that goes nowhere."""


_listener: ContextVar[Report] = ContextVar("listener", default=silent)


def ambient(progress: Progress) -> None:
    """For work that begins when a result is first looked at, and so has no callback of its own."""
    _listener.get()(progress)


@contextmanager
def listening(report: Report) -> Iterator[None]:
    """Within this, and on this thread, `ambient` goes to `report`."""
    token = _listener.set(report)
    try:
        yield
    finally:
        _listener.reset(token)
