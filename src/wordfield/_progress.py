"""How long jobs report on themselves. The library never prints."""

from collections.abc import Callable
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
