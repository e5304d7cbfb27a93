"""Chooses the reader for a file, by its extension."""

from collections.abc import Iterator
from typing import IO

from ._cleaning import prose
from ._decoding import blocks, decode
from ._documents import Document, Record
from ._settings import Settings
from ._sources import Source


def documents(
    stream: IO[bytes], source: Source, settings: Settings, record: Record
) -> Iterator[Document]:
    """The documents of one file, read as they are asked for."""
    texts = decode(blocks(stream, source.size), settings.encoding, record)
    yield Document(prose(texts, record.removed, exact=settings.tokenized))
