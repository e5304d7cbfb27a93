"""Opens a file, and chooses its reader by its extension."""

import hashlib
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import chain
from typing import IO

from .._documents import Document, paged, prose
from .._limits import PARSED, UnreadableError, naming, reporting_damage
from .._settings import ReadLog
from .._sources import Archives, Beside, InputFile, suffix_of
from .._unpacking import as_lines, blocks, decode, decoded, unpacked, whole
from ._chats import is_whatsapp, whatsapp_documents
from ._nexis import is_nexis, nexis_documents
from ._split_text import SPLIT_TEXTS, split_documents
from ._subtitles import subtitle_documents
from ._tables import TABLES, row_documents

_XML, _HTML = (".xml", ".tei", ".alto"), (".html", ".htm", ".xhtml", ".hocr")
_CODE = (".css", ".js", ".svg", ".xsl", ".dtd", ".ent", ".ipynb")
_REFUSED = {
    ".zip": "it is a damaged archive, or one inside another. Unpack it first.",
    **dict.fromkeys((".tar", ".tgz"), "it is a tar archive. Unpack it, or use zip."),
    ".doc": "it is in Word's old format. Save it as .docx.",
    ".odt": "it is an OpenDocument file. Save it as .docx.",
    ".xls": "it is in Excel's old format. Save it as .xlsx or CSV.",
    ".wordfield": "it is a model, not a text. Open it with wordfield.load.",
    **dict.fromkeys(_CODE, "it is code, not prose."),
}
_FORBIDDEN = "you may not open it. Check its permissions, and close any program that has it open."
_HEAD = 200_000  # Characters. The cover page of a download may list hundreds of articles.


def read_input(
    source: InputFile,
    record: ReadLog,
    archive: Archives,
    take: Callable[[Iterable[Document], IO[bytes]], None],
) -> None:
    """Hand `take` the documents of a file, and the open file, whose position shows the progress.

    Why it cannot be read is raised if the user named it, and otherwise is the record's `failure`.
    """
    name = "unpacked.epub" if source.unpacked_epub else source.place[-1]
    with naming(source.file):
        try:
            with reporting_damage(), source.open(archive) as raw:
                record.sha256 = hashlib.file_digest(raw, "sha256").hexdigest()  # type: ignore[call-overload]
                raw.seek(0)
                with unpacked(raw, name) as stream:
                    data = blocks(stream, source.size)
                    take(_documents(data, name, record, partial(source.beside, archive)), raw)
        except UnreadableError as error:
            record.failure = str(error)
        except PermissionError:
            record.failure = _FORBIDDEN
        if record.failure and source.depth == 1:
            raise UnreadableError(record.failure)


def _documents(
    data: Iterator[bytes], name: str, record: ReadLog, beside: Beside
) -> Iterable[Document]:
    """They are read as they are asked for. lxml and PDFium are slow to import, and so they wait."""
    suffix = suffix_of(name)
    if suffix in _REFUSED:
        raise UnreadableError(_REFUSED[suffix])
    if suffix in TABLES:
        return row_documents(data, suffix, record)
    if suffix in SPLIT_TEXTS:
        return split_documents(as_lines(decode(data, record)), suffix, record)
    if suffix in (".srt", ".vtt"):
        return subtitle_documents(decoded(whole(data), record), name, record)
    if suffix == ".pdf":
        from ._pdf import pdf_pages

        return [Document(paged(pdf_pages(whole(data), record), record))]
    if suffix not in (".epub", ".docx", *_XML, *_HTML):
        return _plain_documents(decode(data, record), record)
    from . import _docx, _epub, _xml

    if suffix == ".epub":
        return _epub.epub_documents(whole(data), record)
    if suffix == ".docx":
        return _plain_documents(iter([_docx.docx_text(whole(data), record)]), record)
    if suffix in _XML:
        return _xml.xml_documents(decoded(whole(data), record), record, beside)
    return _xml.html_documents(decoded(whole(data), record), record)


def _plain_documents(texts: Iterator[str], record: ReadLog) -> Iterable[Document]:
    """One document, unless the text begins as an export of messages or articles does."""
    head = next(texts)
    texts = chain([head], texts)
    for fits, read in (is_whatsapp, whatsapp_documents), (is_nexis, nexis_documents):
        if not record.settings.tokenized and fits(head[:_HEAD]):
            return read("".join(PARSED.checked(texts)), record)
    return [Document(prose(texts, record))]
