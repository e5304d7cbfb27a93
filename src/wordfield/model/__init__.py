"""One object that holds a corpus, its vectors and its fields; how it is built; and its file."""

from ._accuracy import Agreement, Precision
from ._attached import AttachedTables
from ._audit import Audit, audit_of_sheet, evidence
from ._build import build
from ._bundle import bundle, rebuild
from ._container import is_model_file
from ._model import Model, load, with_edits
from ._sense import Sense
from ._senses import UNSURE, Senses, senses_of
from ._study import edits_at, edits_to_take

__all__ = [
    "UNSURE",
    "Agreement",
    "AttachedTables",
    "Audit",
    "Model",
    "Precision",
    "Sense",
    "Senses",
    "audit_of_sheet",
    "build",
    "bundle",
    "edits_at",
    "edits_to_take",
    "evidence",
    "is_model_file",
    "load",
    "rebuild",
    "senses_of",
    "with_edits",
]
