"""The inventory of senses: finding, tagging, naming and editing them."""

from ._audit import Audit, Precision
from ._edits import EditConflict, Edits
from ._edits_file import edits_path
from ._entry import Unfitted
from ._inventory import Inventory
from ._sense import Sense
from ._senses import UNSURE, Senses, senses_of

__all__ = [
    "UNSURE",
    "Audit",
    "EditConflict",
    "Edits",
    "Inventory",
    "Precision",
    "Sense",
    "Senses",
    "Unfitted",
    "edits_path",
    "senses_of",
]
