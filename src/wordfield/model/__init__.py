"""One object that holds a corpus, its vectors and its fields; how it is built; and its file."""

from ._accuracy import Agreement, Precision
from ._attached import AttachedTables
from ._audit import Audit, audit_of_sheet, evidence
from ._build import build
from ._bundle import bundle, rebuild
from ._container import FORMAT_VERSION, is_model_file
from ._limits import memory_needed
from ._model import (
    Model,
    edited_words,
    known_words,
    likely_ambiguous,
    load,
    sense_threshold,
    with_edits,
)
from ._sense import Sense
from ._senses import UNSURE, Senses, SenseTable, senses_of
from ._settings import BuildSettings
from ._study import edits_at, edits_to_take
from ._validation import verify
from ._vocabulary_senses import MOST_AMBIGUOUS, Words

__all__ = [
    "FORMAT_VERSION",
    "MOST_AMBIGUOUS",
    "UNSURE",
    "Agreement",
    "AttachedTables",
    "Audit",
    "BuildSettings",
    "Model",
    "Precision",
    "Sense",
    "SenseTable",
    "Senses",
    "Words",
    "audit_of_sheet",
    "build",
    "bundle",
    "edited_words",
    "edits_at",
    "edits_to_take",
    "evidence",
    "is_model_file",
    "known_words",
    "likely_ambiguous",
    "load",
    "memory_needed",
    "rebuild",
    "sense_threshold",
    "senses_of",
    "verify",
    "with_edits",
]
