"""The files that steer reading: word lists and the metadata table."""

import os
from typing import Any

from ._decoding import open_text
from ._settings import Settings


def read_words(words: Any, settings: Settings) -> tuple[str, ...]:
    """A word list, spelled as the corpus will be."""
    if isinstance(words, str | os.PathLike):
        with open_text(words) as lines:
            words = [word for line in lines for word in line.split()]
    return tuple(sorted({settings.tokenizer.normalize(word) for word in words or ()}))


def read_metadata(path: Any, sources: Any, settings: Settings) -> Any:
    raise NotImplementedError
