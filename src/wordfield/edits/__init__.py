"""The researcher's work: operations on senses, audits, and the store that keeps them."""

from ._edits_format import written
from ._places import SUFFIX, edits_path
from ._store import EditConflict, Edits, listed

__all__ = ["SUFFIX", "EditConflict", "Edits", "edits_path", "listed", "written"]
