"""Word files. Their "lines" are their paragraphs."""

import fnmatch
from collections.abc import Iterator
from zipfile import ZipFile

from .._apparatus import is_note_mark
from .._cleaning import on_one_line
from .._documents import ReadLog
from .._tokenizer import WRAP
from .._unpacking import member, open_container
from ._markup import Element, name_of, parse_xml, short_text

# What stands for a character in a run of Word text.
_MARKS = {"tab": " ", "ptab": " ", "br": f" {WRAP}", "cr": f" {WRAP}", "noBreakHyphen": "-"}
_MARKS["txbxContent"] = " "
_UNREAD = {"del": "deletions", "moveFrom": "deletions", "rt": "ruby"}
_NOTES = {"footnoteReference": "footnote", "endnoteReference": "endnote"}
_NOTES |= {"commentReference": "comment"}
# Properties, and a second copy of a text box for old versions of Word.
_NOT_TEXT = ("pPr", "rPr", "trPr", "Fallback")
_OFF = ("0", "false", "off")


def docx_text(data: bytes, record: ReadLog) -> str:
    """The main text, tables included, as it reads with every tracked change accepted."""
    record.format = "Word"
    with open_container(data) as archive:
        reader = _DocxReader(archive, record)
        # Word on the web calls the main part document2.xml.
        main = _parts(archive, "document*")[:1] or [parse_xml(member(archive, "word/document.xml"))]
        heads = [part for part in _parts(archive, "header*", "footer*") if short_text(part) != ""]
        heads = [part for part in heads if not record.leaves_out("heads")]
        return "".join(text for part in main + heads for text in reader.text(part))


def _parts(archive: ZipFile, *patterns: str) -> list[Element]:
    found = (fnmatch.filter(archive.namelist(), f"word/{pattern}.xml") for pattern in patterns)
    return [parse_xml(member(archive, name)) for names in found for name in sorted(names)]


def _attribute(element: Element, name: str) -> str | None:
    """Whatever its namespace: Word has two."""
    found = () if element is None else element.items()
    return next((value for key, value in found if key.rpartition("}")[2] == name), None)


class _DocxReader:
    def __init__(self, archive: ZipFile, record: ReadLog) -> None:
        self._record = record
        self._held: list[Element] = []  # Asked for, and read at the end of the paragraph.
        styles = (style for part in _parts(archive, "styles") for style in part.findall("{*}style"))
        self._styles = {_attribute(style, "styleId"): style for style in styles}
        wanted = "notes" in record.settings.include
        parts = _parts(archive, "footnotes", "endnotes", "comments") if wanted else []
        self._notes = {(name_of(n), _attribute(n, "id")): n for part in parts for n in part}

    def text(self, element: Element) -> Iterator[str]:
        name = name_of(element)
        if name in _NOTES:
            if not self._record.leaves_out("notes"):
                self._held += self._notes.pop((_NOTES[name], _attribute(element, "id")), [])
        elif kind := self._kind(element) if name == "r" else _UNREAD.get(name):
            if not self._record.leaves_out(kind):
                self._held += element
            elif kind == "numbers":  # The mark of a note may be raised, but the note still counts.
                for reference in element.iter(*(f"{{*}}{tag}" for tag in _NOTES)):
                    yield from self.text(reference)
        elif name in ("t", "delText"):
            yield (element.text or "").replace("\n", " ")
        elif name not in _NOT_TEXT:
            yield _MARKS.get(name, "")
            for child in element:
                yield from self.text(child)
            frame = element.find("{*}pPr/{*}framePr") if name == "p" else None
            # Word keeps a drop capital in a paragraph of its own.
            if name == "p" and _attribute(frame, "dropCap") not in ("drop", "margin"):
                while self._held:
                    held, self._held = self._held, []
                    yield from (f" {on_one_line(''.join(self.text(part)))}" for part in held)
                yield " \n"

    def _kind(self, run: Element) -> str | None:
        """A property is set on the run, or else by its style or its paragraph's."""
        holders = [run, *self._style_chain(run.find("{*}rPr/{*}rStyle"))]
        if self._styles and (paragraph := next(run.iterancestors("{*}p"), None)) is not None:
            holders += self._style_chain(paragraph.find("{*}pPr/{*}pStyle"))
        given = (entry for holder in reversed(holders) for entry in holder.findall("{*}rPr/*"))
        properties = {name_of(entry): entry for entry in given}
        if "vanish" in properties and _attribute(properties["vanish"], "val") not in _OFF:
            return "hidden"
        custom = any(_attribute(child, "customMarkFollows") for child in run)
        raised = _attribute(properties.get("vertAlign"), "val") == "superscript"
        return "numbers" if custom or (raised and is_note_mark(short_text(run))) else None

    def _style_chain(self, reference: Element) -> Iterator[Element]:
        for _ in range(20):  # Styles may be based on each other in a circle.
            style = None if reference is None else self._styles.get(_attribute(reference, "val"))
            if style is None:
                return
            yield style
            reference = style.find("{*}basedOn")
