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
_UNREAD = {"del": "deletions", "moveFrom": "deletions", "rt": "ruby"}
_NOTES = {"footnoteReference": "footnote", "endnoteReference": "endnote"}
_NOTES |= {"commentReference": "comment"}
# Properties, and a second copy of a text box for old versions of Word.
_NOT_TEXT = ("pPr", "rPr", "trPr", "Fallback")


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
        self._styles = {
            _attribute(style, "styleId"): style
            for part in _parts(archive, "styles")
            for style in part.findall("{*}style")
        }
        wanted = ("footnotes", "endnotes", "comments") if "notes" in record.include else ()
        parts = _parts(archive, *wanted)
        self._notes = {(name_of(n), _attribute(n, "id")): n for part in parts for n in part}

    def text(self, element: Element) -> Iterator[str]:
        name = name_of(element)
        if name in _NOTES:
            if not self._record.leaves_out("notes"):
                self._held += self._notes.pop((_NOTES[name], _attribute(element, "id")), [])
        elif kind := self._kind(element) if name == "r" else _UNREAD.get(name):
            if not self._record.leaves_out(kind):
                self._held += element
            else:  # The mark of a note may be raised, but the note still counts.
                for reference in element.iter(*(f"{{*}}{tag}" for tag in _NOTES)):
                    yield from self.text(reference) if kind == "numbers" else ()
        elif name in ("t", "delText"):
            yield (element.text or "").replace("\n", " ")
        elif name not in _NOT_TEXT:
            yield " " if name == "txbxContent" else _MARKS.get(name, "")
            for child in element:
                yield from self.text(child)
            if name == "p" and not self._is_initial(element):
                yield from self._held_text()
                yield " \n"

    def _held_text(self) -> Iterator[str]:
        while self._held:
            held, self._held = self._held, []
            yield from (f" {on_one_line(''.join(self.text(element)))}" for element in held)

    def _kind(self, run: Element) -> str | None:
        if self._property(run, "vanish") not in (None, "0", "false", "off"):
            return "hidden"
        custom = any(_attribute(child, "customMarkFollows") for child in run)
        raised = self._property(run, "vertAlign") == "superscript"
        return "numbers" if custom or (raised and is_note_mark(short_text(run))) else None

    def _property(self, run: Element, name: str) -> str | None:
        """Set on the run, or else by its style or its paragraph's. With no value it is "on"."""
        holders = [run, *self._style_chain(run.find("{*}rPr/{*}rStyle"))]
        if self._styles and (paragraph := next(run.iterancestors("{*}p"), None)) is not None:
            holders += self._style_chain(paragraph.find("{*}pPr/{*}pStyle"))
        for holder in holders:
            if (found := holder.find(f"{{*}}rPr/{{*}}{name}")) is not None:
                return _attribute(found, "val") or "on"
        return None

    def _style_chain(self, reference: Element) -> list[Element]:
        chain: list[Element] = []
        while reference is not None and len(chain) < 20:
            if (style := self._styles.get(_attribute(reference, "val"))) is None:
                break
            chain.append(style)
            reference = style.find("{*}basedOn")
        return chain

    def _is_initial(self, paragraph: Element) -> bool:
        """Word keeps a drop capital in a paragraph of its own."""
        return _attribute(paragraph.find("{*}pPr/{*}framePr"), "dropCap") in ("drop", "margin")
