"""Chooses the reader for a file, by its extension."""

from collections.abc import Iterable
from typing import IO

from .._cleaning import paged, prose, spoken
from .._decoding import decode, lines
from .._documents import Document, Record
from .._limits import UnreadableError
from .._opening import Beside
from .._settings import Settings
from .._sources import Source
from .._unpacking import blocks, whole
from ._conllu import conllu_words
from ._rows import TABLES, row_documents
from ._split_text import split_documents
from ._subtitles import subtitle_parts
from ._vertical import vertical_words

_REFUSED = {
    ".zip": "it is a damaged archive, or one inside another. Unpack it first.",
    ".tar": "it is a tar archive. Unpack it, or use zip.",
    ".tgz": "it is a tar archive. Unpack it, or use zip.",
    ".doc": "it is in Word's old format. Save it as .docx.",
    ".odt": "it is an OpenDocument file. Save it as .docx.",
    ".xls": "it is in Excel's old format. Save it as .xlsx or CSV.",
    ".wordfield": "it is a model, not a text. Open it with wordfield.load.",
    **dict.fromkeys(
        (".css", ".js", ".svg", ".xsl", ".dtd", ".ent", ".ipynb"), "it is code, not prose."
    ),
}
_SPLIT = {
    **dict.fromkeys((".conllu", ".conll"), ("CoNLL-U", conllu_words)),
    **dict.fromkeys((".vrt", ".vert"), ("vertical", vertical_words)),
}
_XML = (".xml", ".tei", ".alto")
_PARSED = (*_XML, ".html", ".htm", ".xhtml", ".hocr", ".epub", ".docx", ".pdf", ".srt", ".vtt")


def documents(
    stream: IO[bytes], source: Source, settings: Settings, record: Record, beside: Beside
) -> Iterable[Document]:
    """The documents of one file, read as they are asked for."""
    suffix, data = source.suffix, blocks(stream, source.size)
    if suffix in _REFUSED:
        raise UnreadableError(_REFUSED[suffix])
    if suffix in TABLES:
        return row_documents(data, suffix, settings, record)
    if suffix in _PARSED:
        return _parsed(whole(data), suffix, settings, record, beside)
    texts = decode(data, settings.encoding, record)
    if suffix in _SPLIT:
        record.format, words = _SPLIT[suffix]
        return split_documents(words(lines(texts)), settings, record)
    return [Document(prose(texts, record, exact=settings.tokenized))]


def _parsed(
    data: bytes, suffix: str, settings: Settings, record: Record, beside: Beside
) -> Iterable[Document]:
    """The libraries are slow to import, so each waits for its first file."""
    exact = settings.tokenized
    if suffix in (".srt", ".vtt"):
        source = "".join(decode([data], settings.encoding, record))
        return spoken(subtitle_parts(source, record), record, exact=exact)
    if suffix == ".pdf":
        from ._pdf import pdf_pages

        return [Document(paged(pdf_pages(data, record), record, exact=exact))]
    from . import _docx, _epub, _xml

    if suffix == ".epub":
        return _epub.epub_documents(data, record, exact=exact)
    if suffix == ".docx":
        return [Document(prose([_docx.docx_text(data, record)], record, exact=exact))]
    source = "".join(decode([data], settings.encoding, record))
    if suffix in _XML:
        return _xml.xml_documents(source, record, beside, exact=exact)
    return _xml.html_documents(source, record, exact=exact)
