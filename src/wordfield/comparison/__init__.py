"""Which words moved between groups of books, judged against a shuffled control."""

from ._comparison import Comparison, compare
from ._evidence import SenseChange
from ._path import Step, WordPath, trace
from ._picture import Picture
from ._shift import Shift
from ._stability import neighbour_stability

__all__ = [
    "Comparison",
    "Picture",
    "SenseChange",
    "Shift",
    "Step",
    "WordPath",
    "compare",
    "neighbour_stability",
    "trace",
]
