"""TEI, and XML of any other kind."""

import re
from html.entities import html5

from .._documents import Record
from .._limits import UnreadableError
from ._html import html_text
from ._markup import Dialect, Element, name_of, names, parse_xml, running_text

_ENTITY = re.compile(r"&(?!amp;|lt;|gt;|quot;|apos;)(\w{2,32};)")
_TEI_BLOCKS = names(
    "ab argument bibl body byline caesura castItem cb cell closer dateline div div1 div2 div3 "
    "div4 epigraph figure fw gap head item l label lb lg list milestone note opener p pb row s "
    "salute signed sp space speaker stage trailer u w"
)
_TEI_UNREAD = {
    "note": "notes",
    "fw": "running heads",
    "del": "deletions",
    "figDesc": "descriptions",
    "desc": "descriptions",
}
_TEI_PREFERRED = ("corr", "reg", "expan", "lem")


def _tei_unread(element: Element) -> str | None:
    parent = element.getparent()
    if parent is not None and name_of(parent) in ("choice", "app"):
        readings = (child for child in parent if name_of(child) in _TEI_PREFERRED)
        if element is not next(readings, parent[0]):
            return "alternative readings"
    return _TEI_UNREAD.get(name_of(element))


_TEI = Dialect(_TEI_BLOCKS.__contains__, _tei_unread)
_OTHER = Dialect(lambda name: True, lambda element: None)


def xml_text(source: str, record: Record) -> str:
    """The body of a TEI document, without its notes; of other XML, all the text."""
    # A repeated xml:id should not stop us, and lxml's switch for that makes it load the DTD.
    source = source.replace(" xml:id=", " xml-id=")
    root = parse_xml(_spell_out_entities(source).encode(), "utf-8")
    if name_of(root) == "html":
        return html_text(source, record)
    if not name_of(root).lower().startswith("tei"):
        record.format = "XML"
        record.warnings.append("it is XML but not TEI, so the text of every element was read.")
        return running_text([root], _OTHER, record)
    record.format = "TEI"
    record.removed["TEI headers"] += sum(1 for _ in root.iter("{*}teiHeader"))
    record.removed["front and back matter"] += sum(1 for _ in root.iter("{*}front", "{*}back"))
    outside = ("{*}body", "{*}teiHeader", "{*}front", "{*}back")
    bodies = [b for b in root.iter("{*}body") if next(b.iterancestors(*outside), None) is None]
    if not bodies:
        raise UnreadableError("it is TEI with no <body>, which is where the text is read from.")
    return running_text(bodies, _TEI, record)


def _spell_out_entities(source: str) -> str:
    """Older TEI takes &eacute; and its kin from a DTD, which is never fetched."""
    declared = {f"{name};" for name in re.findall(r"<!ENTITY\s+(\w+)", source)}

    def spelled(entity: re.Match[str]) -> str:
        if entity[1] in declared or entity[1] not in html5:
            return entity[0]
        return "".join(f"&#{ord(character)};" for character in html5[entity[1]])

    return _ENTITY.sub(spelled, source)
