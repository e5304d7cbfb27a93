"""Reading and writing vectors and fields in other tools' formats."""

from ._firelang import is_checkpoint, load_firelang
from ._read import read_word2vec
from ._write import unpacked_name, write_projector, write_word2vec, writing

__all__ = [
    "is_checkpoint",
    "load_firelang",
    "read_word2vec",
    "unpacked_name",
    "write_projector",
    "write_word2vec",
    "writing",
]
