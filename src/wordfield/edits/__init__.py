"""The researcher's work: operations on senses, and the store that keeps them."""

from . import _operations as operations
from ._file import SUFFIX, edits_path
from ._records import Unfitted, from_record, to_record, unfitted
from ._schema import LETTER, revision_of, written
from ._store import EditConflict, Edits, listed

__all__ = [
    "LETTER",
    "SUFFIX",
    "EditConflict",
    "Edits",
    "Unfitted",
    "edits_path",
    "from_record",
    "listed",
    "operations",
    "revision_of",
    "to_record",
    "unfitted",
    "written",
]
