"""What the readers of markup share: parsing, and looking at an element."""

from typing import Any

from lxml import etree

from ..._errors import WordfieldError
from .._documents import ReadLog
from .._limits import DEEPEST_MARKUP, UnreadableError

Element = Any

_SHORT = 40
FIRST_DIGITAL_YEAR = 1971  # No earlier date can be that of a digital edition.


def names(listed: str) -> frozenset[str]:
    return frozenset(listed.split())


def name_of(element: Element) -> str:
    """An element's name without its namespace; empty for a comment."""
    return element.tag.rpartition("}")[2] if isinstance(element.tag, str) else ""


def short_text(element: Element) -> str | None:
    """An element's text, if it is no longer than a label or a number."""
    text = ""
    for more in element.itertext():
        if len((text := text + more).strip()) > _SHORT:
            return None
    return text.strip()


def follows_closely(element: Element) -> bool:
    """Whether text stands just before this element, with no space between."""
    previous, parent = element.getprevious(), element.getparent()
    if previous is not None:
        return not (previous.tail or "")[-1:].isspace()
    return parent is not None and bool((parent.text or "")[-1:].strip())


def parse_xml(data: bytes, encoding: str | None = None) -> Element:
    """Parse without reaching for any other file, or for the network."""
    parser = etree.XMLParser(
        encoding=encoding,
        resolve_entities="internal",
        load_dtd=False,
        no_network=True,
        remove_comments=True,
        remove_pis=True,
    )
    try:
        return etree.fromstring(data, parser)
    except etree.XMLSyntaxError as error:
        if "Excessive depth" in error.msg:
            raise too_deep() from None
        if "amplification" in error.msg or "XML_PARSE_HUGE" in error.msg:
            raise WordfieldError(
                "an entity or a single stretch of text in it is past the limit of 10 MB, or "
                "expands without end. Save it as plain text."
            ) from None
        advice = "Mend it in an XML editor."
        if "Entity" in error.msg:
            advice = "Entities in other files are never loaded: put their text in this one."
        raise UnreadableError(f"it is not well-formed XML ({error.msg}). {advice}") from None


def leave_undated(digital: dict[str, str], record: ReadLog) -> None:
    record.warnings.append(
        f"it has no year: its only date, {digital['date']}, is that of the digital edition. "
        "Give the work's year in a --metadata table."
    )


def too_deep() -> WordfieldError:
    return WordfieldError(
        f"its elements are nested past the depth limit ({DEEPEST_MARKUP}). Save it as plain text."
    )
