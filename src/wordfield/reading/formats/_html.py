"""Web pages."""

import re

from lxml import etree

from .._documents import Record
from ._markup import Dialect, Element, name_of, names, running_text, too_deep

_HTML_BLOCKS = names(
    "address article aside blockquote body br caption center dd details div dl dt fieldset "
    "figcaption figure footer form h1 h2 h3 h4 h5 h6 header hr html img legend li main nav ol "
    "option p pre section summary table td th title tr ul"
)
_HTML_UNREAD = names("iframe math noscript script select style svg template title")


def _html_unread(element: Element) -> str | None:
    name = name_of(element)
    roles = {*element.get("class", "").split(), *element.get("epub:type", "").split()}
    if roles & {"pagenum", "pagebreak", "noteref", "fnanchor"}:
        return "page numbers and note marks"
    if name in ("rt", "rp"):
        return "ruby annotations"
    if name == "nav":
        return "navigation menus"
    return "titles, scripts and styles" if name in _HTML_UNREAD else None


_HTML = Dialect(_HTML_BLOCKS.__contains__, _html_unread)


def html_text(source: str, record: Record, *, by_paragraph: bool = False) -> str:
    """What a browser would show as the text of the page."""
    record.format = "HTML"
    parser = etree.HTMLParser(encoding="utf-8", huge_tree=True, remove_comments=True)
    # The parser drops whatever follows the end of the page; a browser shows it.
    root = etree.fromstring(re.sub(r"(?i)</(?:html|body) *>", "", source).encode() or b" ", parser)
    # It also gives up in silence on what is nested too deeply.
    if any("depth" in entry.message for entry in parser.error_log.filter_from_fatals()):
        raise too_deep()
    return running_text([] if root is None else [root], _HTML, record, by_paragraph=by_paragraph)
