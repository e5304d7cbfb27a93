"""Which words moved between groups of books, judged against a shuffled control."""

from ._comparison import Comparison, compare
from ._evidence import SenseChange
from ._path import WordPath, trace
from ._shift import Shift
from ._stability import neighbour_stability

__all__ = [
    "Comparison",
    "SenseChange",
    "Shift",
    "WordPath",
    "compare",
    "neighbour_stability",
    "trace",
]
