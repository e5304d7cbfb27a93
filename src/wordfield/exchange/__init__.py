"""Reading and writing vectors and fields in other tools' formats."""

from ._firelang import is_checkpoint, load_firelang
from ._packing import unpacked_name, writing
from ._read import read_word2vec
from ._write import projector_metadata_path, write_projector, write_word2vec

__all__ = [
    "is_checkpoint",
    "load_firelang",
    "projector_metadata_path",
    "read_word2vec",
    "unpacked_name",
    "write_projector",
    "write_word2vec",
    "writing",
]
