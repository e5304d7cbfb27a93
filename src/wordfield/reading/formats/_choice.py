"""Opens a file, and chooses its reader by its extension."""

import hashlib
from collections.abc import Callable, Iterable
from functools import partial
from itertools import chain
from typing import IO

from ..._errors import WordfieldError
from .._cleaning import paged, prose, spoken
from .._decoding import decode, lines
from .._documents import Document, ReadLog
from .._limits import UnreadableError, check_parsed
from .._opening import Archives, Beside, opened, read_beside
from .._settings import ReadSettings
from .._sources import InputFile
from .._unpacking import blocks, damage, naming, unpacked, whole
from ._chats import is_whatsapp, whatsapp_documents
from ._conllu import conllu_words
from ._nexis import is_nexis, nexis_documents
from ._rows import TABLES, row_documents
from ._split_text import split_documents
from ._subtitles import recording_cells, subtitle_parts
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
_FORBIDDEN = "you may not open it. Check its permissions, and close any program that has it open."
_SPLIT = {
    **dict.fromkeys((".conllu", ".conll"), ("CoNLL-U", conllu_words)),
    **dict.fromkeys((".vrt", ".vert"), ("vertical", vertical_words)),
}
_EXPORTS = ((is_whatsapp, whatsapp_documents), (is_nexis, nexis_documents))
_HEAD = 200_000  # Characters. The cover page of a download may list hundreds of articles.
_XML = (".xml", ".tei", ".alto")
_PARSED = (*_XML, ".html", ".htm", ".xhtml", ".hocr", ".epub", ".docx", ".pdf", ".srt", ".vtt")


def read_input(
    source: InputFile,
    settings: ReadSettings,
    record: ReadLog,
    archive: Archives,
    take: Callable[[Iterable[Document], IO[bytes]], None],
) -> None:
    """Hand `take` the documents of a file, and the open file, whose position shows the progress.

    Why it cannot be read is raised if the user named it, and otherwise is the record's `failure`.
    """
    with naming(source.file):
        try:
            with opened(source, archive) as raw:
                record.sha256 = hashlib.file_digest(raw, "sha256").hexdigest()  # type: ignore[call-overload]
                raw.seek(0)
                with unpacked(raw, "" if source.unpacked_epub else source.place[-1]) as stream:
                    beside = partial(read_beside, source, archive)
                    take(_documents(stream, source, settings, record, beside), raw)
        except UnreadableError as error:
            record.failure = str(error)
        except PermissionError:
            record.failure = _FORBIDDEN
        except Exception as error:
            if not (reason := damage(error)):
                raise
            record.failure = reason
        if record.failure and source.named:
            raise WordfieldError(record.failure)


def _documents(
    stream: IO[bytes], source: InputFile, settings: ReadSettings, record: ReadLog, beside: Beside
) -> Iterable[Document]:
    """The documents of one file, read as they are asked for."""
    suffix, data = source.suffix, blocks(stream, source.size)
    if suffix in _REFUSED:
        raise UnreadableError(_REFUSED[suffix])
    if suffix in TABLES:
        return row_documents(data, suffix, settings, record)
    if suffix in _PARSED:
        return _parsed(whole(data), source.place[-1], suffix, settings, record, beside)
    texts = decode(data, settings.encoding, record)
    if suffix in _SPLIT:
        record.format, words = _SPLIT[suffix]
        return split_documents(words(lines(texts)), settings, record)
    return _running(texts, record, exact=settings.tokenized)


def _running(texts: Iterable[str], record: ReadLog, *, exact: bool) -> Iterable[Document]:
    """One document, unless the text begins as an export of messages or articles does."""
    rest = iter(texts)
    head = next(rest, "")
    for fits, read in () if exact else _EXPORTS:
        if fits(head[:_HEAD]):
            for text in rest:
                head += text
                check_parsed(len(head))
            return read(head, record)
    return [Document(prose(chain([head], rest), record, exact=exact))]


def _parsed(
    data: bytes, name: str, suffix: str, settings: ReadSettings, record: ReadLog, beside: Beside
) -> Iterable[Document]:
    """The libraries are slow to import, so each waits for its first file."""
    exact = settings.tokenized
    if suffix in (".srt", ".vtt"):
        source = "".join(decode([data], settings.encoding, record))
        return spoken(subtitle_parts(source, record), record, recording_cells(name), exact=exact)
    if suffix == ".pdf":
        from ._pdf import pdf_pages

        return [Document(paged(pdf_pages(data, record), record, exact=exact))]
    from . import _docx, _epub, _xml

    if suffix == ".epub":
        return _epub.epub_documents(data, record, exact=exact)
    if suffix == ".docx":
        return _running([_docx.docx_text(data, record)], record, exact=exact)
    source = "".join(decode([data], settings.encoding, record))
    if suffix in _XML:
        return _xml.xml_documents(source, record, beside, exact=exact)
    return _xml.html_documents(source, record, exact=exact)
