"""Which words moved between groups of books, judged against a shuffled control."""

from ._comparison import Comparison, SenseChange, Shift, compare
from ._path import Step, WordPath, trace
from ._stability import neighbour_stability

__all__ = [
    "Comparison",
    "SenseChange",
    "Shift",
    "Step",
    "WordPath",
    "compare",
    "neighbour_stability",
    "trace",
]
