"""Word files. Their "lines" are their paragraphs."""

import fnmatch
from collections.abc import Iterator
from itertools import chain, islice
from zipfile import ZipFile

from .._apparatus import is_note_mark
from .._documents import on_one_line
from .._settings import ReadLog
from .._tokenizer import WRAP
from .._unpacking import member, open_container
from ._markup import Element, parse_xml, short_text

# What stands for a character in a run of Word text.
_MARKS = {"tab": " ", "ptab": " ", "br": f" {WRAP}", "cr": f" {WRAP}", "noBreakHyphen": "-"}
_MARKS["txbxContent"] = " "
_UNREAD = {"del": "deletions", "moveFrom": "deletions", "rt": "ruby"}
_REFERENCES = ("footnoteReference", "endnoteReference", "commentReference")
# Properties, and a second copy of a text box for old versions of Word.
_NOT_TEXT = ("pPr", "rPr", "trPr", "Fallback")
_OFF = ("0", "false", "off")
_MOST_STYLES = 40


def docx_text(data: bytes, record: ReadLog) -> str:
    """The main text, tables included, as it reads with every tracked change accepted."""
    record.format = "Word"
    with open_container(data) as archive:
        # Word on the web calls the main part document2.xml.
        main = _parts(archive, "document*")[:1] or [parse_xml(member(archive, "word/document.xml"))]
        heads = [part for part in _parts(archive, "header*", "footer*") if short_text(part) != ""]
        heads = [part for part in heads if not record.leaves_out("heads")]
        styles = {_attribute(s, "styleId"): s for part in _parts(archive, "styles") for s in part}
        wanted = "notes" in record.settings.include
        parts = _parts(archive, "footnotes", "endnotes", "comments") if wanted else []
    notes = {(f"{note.tag}Reference", _attribute(note, "id")): note for p in parts for note in p}
    held: list[Element] = []  # Asked for, and read at the end of the paragraph.

    def text(element: Element) -> Iterator[str]:
        name = element.tag
        if name in _REFERENCES:
            if not record.leaves_out("notes"):
                held.extend(notes.pop((name, _attribute(element, "id")), []))
        elif kind := _kind(element, styles) if name == "r" else _UNREAD.get(name):
            if not record.leaves_out(kind):
                held.extend(element)
            elif kind == "numbers":  # The mark of a note may be raised, but the note still counts.
                yield from chain.from_iterable(map(text, element.iter(*_REFERENCES)))
        elif name in ("t", "delText"):
            yield (element.text or "").replace("\n", " ")
        elif name not in _NOT_TEXT:
            yield _MARKS.get(name, "")
            for child in element:
                yield from text(child)
            frame = element.find("pPr/framePr") if name == "p" else None
            # Word keeps a drop capital in a paragraph of its own.
            if name == "p" and _attribute(frame, "dropCap") not in ("drop", "margin"):
                while due := held.copy():
                    held.clear()
                    yield from (f" {on_one_line(''.join(text(part)))}" for part in due)
                yield " \n"

    return "".join(piece for part in main + heads for piece in text(part))


def _parts(archive: ZipFile, *patterns: str) -> list[Element]:
    found = (fnmatch.filter(archive.namelist(), f"word/{pattern}.xml") for pattern in patterns)
    return [parse_xml(member(archive, name)) for names in found for name in sorted(names)]


def _attribute(element: Element, name: str) -> str | None:
    """Whatever its namespace: Word has two."""
    found = () if element is None else element.items()
    return next((value for key, value in found if key.rpartition("}")[2] == name), None)


def _kind(run: Element, styles: dict[str | None, Element]) -> str | None:
    """A property is set on the run, or else by its style or its paragraph's."""
    holders, references = [run], [run.find("rPr/rStyle")]
    references += (paragraph.find("pPr/pStyle") for paragraph in islice(run.iterancestors("p"), 1))
    for reference in references:
        # Styles may be based on each other in a circle.
        while reference is not None and len(holders) < _MOST_STYLES:
            holders.append(styles.get(_attribute(reference, "val"), reference))
            reference = holders[-1].find("basedOn")
    properties = {entry.tag: entry for holder in holders[::-1] for entry in holder.findall("rPr/*")}
    if "vanish" in properties and _attribute(properties["vanish"], "val") not in _OFF:
        return "hidden"
    custom = any(_attribute(child, "customMarkFollows") for child in run)
    raised = _attribute(properties.get("vertAlign"), "val") == "superscript"
    return "numbers" if custom or (raised and is_note_mark(short_text(run))) else None
