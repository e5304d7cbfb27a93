"""Token ids, with books, groups, the index of positions and the way back to each passage."""

from ._citations import unpacked_places
from ._corpus import Corpus
from ._metadata import Metadata, MetadataTable, table_path
from ._periods import Periods, classes, default_column, role, round_bins, time_column
from ._read import from_texts, read, sample
from ._report import report
from ._search import search
from ._secrets import WITHHELD, secrets_of
from ._subset import Subset
from ._text import Passage
from ._use_columns import UseColumns
from ._vocabulary import Vocabulary

__all__ = [
    "WITHHELD",
    "Corpus",
    "Metadata",
    "MetadataTable",
    "Passage",
    "Periods",
    "Subset",
    "UseColumns",
    "Vocabulary",
    "classes",
    "default_column",
    "from_texts",
    "read",
    "report",
    "role",
    "round_bins",
    "sample",
    "search",
    "secrets_of",
    "table_path",
    "time_column",
    "unpacked_places",
]
