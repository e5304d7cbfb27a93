"""Files to token ids, with books, groups and the way back to each passage."""

from ._corpus import Corpus
from ._decoding import open_text
from ._read import from_texts, read, sample
from ._report import report
from ._text import Passage
from ._tokenizer import Tokenizer
from ._unpacking import open_bytes
from ._vocabulary import Vocabulary

__all__ = [
    "Corpus",
    "Passage",
    "Tokenizer",
    "Vocabulary",
    "from_texts",
    "open_bytes",
    "open_text",
    "read",
    "report",
    "sample",
]
