"""Chooses the reader for a file, by its extension."""

from collections.abc import Iterable, Iterator
from typing import IO

from .._cleaning import prose
from .._decoding import ANY_ENCODING, decode, lines
from .._documents import Document, Record
from .._limits import UnreadableError
from .._opening import Beside
from .._settings import Settings
from .._sources import Source
from .._unpacking import blocks, whole
from ._conllu import sentences
from ._rows import TABLES, row_documents

_REFUSED = {
    ".zip": "it is a damaged archive, or one inside another. Unpack it first.",
    ".tar": "it is a tar archive. Unpack it, or use zip.",
    ".tgz": "it is a tar archive. Unpack it, or use zip.",
    ".doc": "it is in Word's old format. Save it as .docx.",
    ".odt": "it is an OpenDocument file. Save it as .docx.",
    ".xls": "it is in Excel's old format. Save it as .xlsx or CSV.",
    ".wordfield": "it is a model, not a text. Open it with wordfield.load.",
    **dict.fromkeys((".css", ".js", ".svg", ".xsl", ".dtd", ".ipynb"), "it is code, not prose."),
}
_MARKUP = (".html", ".htm", ".xhtml", ".xml", ".tei", ".epub", ".docx")


def documents(
    stream: IO[bytes], source: Source, settings: Settings, record: Record, beside: Beside
) -> Iterable[Document]:
    """The documents of one file, read as they are asked for."""
    suffix, data = source.suffix, blocks(stream, source.size)
    if suffix in _REFUSED:
        raise UnreadableError(_REFUSED[suffix])
    if suffix in TABLES:
        return row_documents(data, suffix, settings, record)
    if suffix in _MARKUP:
        texts = _extracted(whole(data), suffix, settings.encoding, record)
    else:
        texts = decode(data, settings.encoding, record)
    if suffix in (".conllu", ".conll"):
        return [Document(sentences(lines(texts), settings, record))]
    return [Document(prose(texts, record, exact=settings.tokenized))]


def _extracted(data: bytes, suffix: str, encoding: str | None, record: Record) -> Iterator[str]:
    from . import _docx, _epub, _html, _tei  # lxml is slow to import

    if suffix == ".epub":
        yield from _epub.epub_text(data, record)
    elif suffix == ".docx":
        yield _docx.docx_text(data, record)
    else:
        read = _tei.xml_text if suffix in (".xml", ".tei") else _html.html_text
        yield read("".join(decode([data], encoding, record, ANY_ENCODING)), record)
