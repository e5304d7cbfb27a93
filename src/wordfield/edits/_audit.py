"""How right the tags are, from a random sample that the user has judged."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import nan, sqrt
from pathlib import Path

from .._version import __version__
from ..senses._entry import Entry

_Z = 1.959964  # for a 95% interval
_ORIGINS = {
    "found": "induced",
    "edited": "induced and then corrected",
    "taught": "tagged from our examples",
}


@dataclass(frozen=True)
class Precision:
    """Of `judged` uses tagged with a sense, `right` were so. `low` to `high` is a 95% interval."""

    key: str
    label: str
    judged: int
    right: int
    precision: float
    low: float
    high: float

    @classmethod
    def _of(cls, key: str, label: str, judged: int, right: int) -> "Precision":
        """With Wilson's score interval. With nothing judged, the three figures are NaN."""
        if not judged:
            return cls(key, label, 0, 0, nan, nan, nan)
        centre = (right + _Z**2 / 2) / (judged + _Z**2)
        reach = _Z * sqrt(right * (judged - right) / judged + _Z**2 / 4) / (judged + _Z**2)
        low, high = max(centre - reach, 0.0), min(centre + reach, 1.0)
        return cls(key, label, judged, right, right / judged, low, high)


@dataclass(frozen=True)
class Audit:
    """A `Precision` for each sense, and a sentence for a methods section."""

    rows: list[Precision]
    methods: str

    @classmethod
    def _of(cls, word: str, rows: Sequence[Precision], entry: Entry) -> "Audit":
        results = "; ".join(
            f'{row.precision:.0%} for "{row.label}" ({row.right} of {row.judged}; '
            f"{row.low:.0%} to {row.high:.0%})"
            if row.judged
            else f'not measured for "{row.label}"'
            for row in rows
        )
        name = entry.encoder or ""
        name = Path(name).name if Path(name).is_absolute() else name
        encoder = name and f" and the encoder {name}"
        methods = (
            f'The senses of "{word}" were {_ORIGINS[entry.origin]} with wordfield {__version__}'
            f"{encoder}. We read {sum(row.judged for row in rows):,} automatically tagged "
            "passages, drawn at random from each sense; precision (with its 95% Wilson interval) "
            f"was {results}."
        )
        return cls(list(rows), methods)

    def __str__(self) -> str:
        return self.methods
