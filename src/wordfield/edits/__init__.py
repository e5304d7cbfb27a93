"""The researcher's work: operations on senses, audits, and the store that keeps them."""

from ._audit import Audit, Precision
from ._places import SUFFIX, edits_path
from ._store import EditConflict, Edits, listed

__all__ = ["SUFFIX", "Audit", "EditConflict", "Edits", "Precision", "edits_path", "listed"]
