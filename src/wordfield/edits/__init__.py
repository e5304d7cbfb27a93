"""The researcher's work: operations on senses, audits, and the store that keeps them."""

from ._audit import Audit, Precision
from ._edits_file import edits_path
from ._store import EditConflict, Edits

__all__ = ["Audit", "EditConflict", "Edits", "Precision", "edits_path"]
