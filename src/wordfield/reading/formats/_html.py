"""HTML, in pages or in cells: what a browser shows, less what is marked as apparatus."""

import re
from functools import partial
from html import escape
from html.entities import html5

from lxml import etree

from ..._errors import WordfieldError
from .._apparatus import is_initial, is_note_mark
from .._documents import ReadLog
from . import _markup
from ._markup import Dialect, Division, Element, Treatment, name_of, names, short_text

BLOCKS = names(
    "address article aside blockquote body br button caption center dd details dialog div dl dt "
    "fieldset figcaption figure footer form h1 h2 h3 h4 h5 h6 header hr html img legend li main "
    "menu nav ol option p pre section summary table td textarea th title tr ul"
)
_HEADINGS = {f"h{level}": level for level in range(1, 7)}
_PARAGRAPHS = BLOCKS - {"br", "img", "td", "th", *_HEADINGS}
NOT_TEXT = names("iframe math noscript script select style svg template title")
_BY_NAME = dict.fromkeys(NOT_TEXT, "titles, scripts and styles")
_BY_NAME |= {"rt": "ruby", "rp": "ruby", "nav": "menus", "del": "deletions"}
# Classes, ARIA roles and EPUB's structural semantics, as `_labels` spells them.
_BY_LABEL = {
    "notes": names(
        "footnote footnotes endnote endnotes rearnote rearnotes sidenote marginnote linenote "
        "transnote tnote footnotetext endnotetext reflist"
    ),
    "stage": names("stagedir stagedirection stagedirections"),
    "heads": names("runninghead runningheader pageheader pagefooter"),
    "menus": names("navigation pagelist"),
    "front": names("colophon imprint copyrightpage"),
}
# As a class, each of these is also the name of a style for the author's own text.
_SEMANTIC_ONLY = names("pageheader pagefooter imprint")
_PAGE_NUMBERS = names("pagenum pageno pagenumber")
_MARKS = names(
    "noteref fnanchor fnref footnoteref footnotereference footnoteanc endnotereference backlink "
    "linenum lineno linenumber lnum versenum versenumber"
)
_INITIALS = names("dropcap dropcaps dcap initial lettrine")
_PREFIX = re.compile(r"^(?:doc-|z3998:|mso|sd)|[-_]")
_UNSEEN = re.compile(r"(?:^|[;\s])(?:display\s*:\s*none|visibility\s*:\s*hidden)", re.IGNORECASE)
_RAISED = re.compile(r"vertical-align\s*:\s*super", re.IGNORECASE)
_CSS_NOISE = re.compile(r"(?s)/\*.*?(?:\*/|\Z)")
_SIMPLE_SELECTOR = re.compile(r"\w*[.#][\w-]+")
_CDATA = re.compile(r"(?s)<!\[CDATA\[(.*?)(\]\]>|\Z)")
_PAGE = re.compile(r"(?i)\b[ivxlc]+\W*$|\d\w*")
_PAGE_NUMBER = re.compile(
    r"\W*(?:(?:p[pg]?|pag|page|pagina|s|seite|f|fol)\.? ?)?(?:\d{1,5}[a-z]?|[ivxlc]{1,7})\W*", re.I
)
_TAG = re.compile(
    r"<!--.{0,1000}?-->|<(/?)([A-Za-z][A-Za-z0-9:]{0,20}+)"
    r"""(?:\s++(?:[\w:-]++\s*+=\s*+(?:"[^"]{0,9999}+"|'[^']{0,9999}+'|[^\s"'<>]++)"""
    r"|hidden|controls|allowfullscreen|nowrap|noshade|async|defer))*+\s*+/?>",
    re.DOTALL,
)
_ENTITY = re.compile(r"&(?:amp;)*+(?:(#[0-9]{1,7}|#[xX][0-9a-fA-F]{1,6}|[A-Za-z]\w{1,30});)?")
# In a cell, an element that is not read must be closed, or the mere name of it would hide the rest.
_MAY_STAY_OPEN = (BLOCKS - {"nav", "textarea", "title"}) | names(
    "a abbr b bdi big cite code em font i ins kbd mark o:p q rp rt ruby s small span strike strong "
    "sub sup tbody tfoot thead time tt u wbr"
)


def parse_html(source: str) -> Element:
    parser = etree.HTMLParser(encoding="utf-8", huge_tree=True, remove_comments=True)
    # XHTML has text in CDATA, which the parser takes for a comment.
    source = _CDATA.sub(lambda part: escape(part[1], False) if part[2] else part[0], source)
    # The parser drops whatever follows the end of the page; a browser shows it.
    root = etree.fromstring(re.sub(r"(?i)</(?:html|body) *>", "", source).encode() or b" ", parser)
    # It also gives up in silence on what is nested too deeply.
    if any("depth" in entry.message for entry in parser.error_log.filter_from_fatals()):
        raise WordfieldError(_markup.TOO_DEEP)
    return etree.Element("html") if root is None else root


def without_markup(cell: str, record: ReadLog) -> str:
    """Only the tags and entities that HTML has are markup: a bare < or & hides nothing."""
    found = 0

    def entity(match: re.Match[str]) -> str:
        nonlocal found
        known = bool(match[1]) and (match[1][0] == "#" or f"{match[1]};" in html5)
        found += known or "amp;" in match[0]
        return f"&{match[1]};" if known else escape(f"&{match[1]};" if match[1] else "&")

    def text(between: str) -> str:
        return _ENTITY.sub(entity, between).replace("<", "&lt;")

    tags = list(_TAG.finditer(cell))
    known = _MAY_STAY_OPEN | {tag[2].lower() for tag in tags if tag[1]}
    source, at = list[str](), 0
    for tag in tags:
        if tag[2] is None or tag[2].lower() in known:
            source += text(cell[at : tag.start()]), tag[0]
            at, found = tag.end(), found + 1
    source.append(text(cell[at:]))
    if not found or not record.leaves_out("markup", found):
        return cell
    root = parse_html(f"<body>{''.join(source)}")
    return "".join(part.text for part in _markup.running_text(root, html_dialect(root), record))


def html_dialect(root: Element) -> Dialect:
    sheets = (s.text or "" for s in root.iter("style") if s.get("media", "all") in "all screen")
    return partial(_treatment, _hiding_selectors("\n".join(sheets)))


def _hiding_selectors(css: str) -> set[str]:
    """The classes and ids that the page's own style sheet hides, and nowhere shows again."""
    hidden, shown, depth, before = set[str](), set[str](), 0, ""
    for text, brace in re.findall(r"([^{}]*+)([{}]|\Z)", _CSS_NOISE.sub("", css)):
        if brace == "{":
            before, depth = text.rpartition(";")[2], depth + 1
            continue
        if depth == 1 and _UNSEEN.search(text):
            hidden.update(filter(_SIMPLE_SELECTOR.fullmatch, map(str.strip, before.split(","))))
        elif re.search("display|visibility", text) and not _UNSEEN.search(text):
            shown.update(re.findall(r"[.#][\w-]+", before))
        depth = max(depth - 1, 0)
    return {selector for selector in hidden if re.sub(r"^\w+", "", selector) not in shown}


def _treatment(hiding: set[str], element: Element) -> Treatment:
    name = name_of(element)
    plain = Treatment(
        "block" if name in BLOCKS else "inline",
        division=Division(head=element, level=_HEADINGS[name]) if name in _HEADINGS else None,
        unit="" if name in _HEADINGS else "paragraph" if name in _PARAGRAPHS else None,
    )
    if name in _BY_NAME:
        return Treatment(plain.edge, _BY_NAME[name])
    if name != "sup" and not element.attrib:
        return plain
    classes = _labels(element.get("class", ""))
    semantics = _labels(f"{element.get('role', '')} {element.get('epub:type', '')}")
    labels = semantics | (classes - _SEMANTIC_ONLY)
    if name == "img" or labels & _INITIALS:
        letter = element.get("alt", "").strip() if name == "img" else short_text(element)
        if is_initial(letter) and name == "img" and (element.tail or "").strip():
            if not element.tail.startswith(letter):
                return Treatment(text=letter)
        elif is_initial(letter) and plain.edge == "block":
            return plain._replace(initial=letter)
    if _is_page_number(element, labels, semantics):
        shown = short_text(element) or element.get("title") or element.get("aria-label")
        number = _PAGE.search(shown or "")
        unread = "numbers" if short_text(element) else None
        return Treatment(plain.edge, unread, page=number[0].strip("])}.") if number else "")
    apart = Treatment("block" if name in BLOCKS else "word")
    if _is_mark(element, labels):
        return apart._replace(unread="numbers")
    if kind := _kind(element, labels, semantics):
        return apart._replace(unread=kind)
    return Treatment(plain.edge, "hidden") if _is_hidden(element, hiding) else plain


def _labels(attribute: str) -> set[str]:
    return {_PREFIX.sub("", label) for label in attribute.lower().split()}


def _is_page_number(element: Element, labels: set[str], semantics: set[str]) -> bool:
    """The class "pagebreak" is also put on whatever should start a new sheet."""
    if labels & _PAGE_NUMBERS or "pagebreak" in semantics:
        return short_text(element) is not None
    may_be = "pagebreak" in labels and name_of(element) not in _HEADINGS
    return may_be and bool(_PAGE_NUMBER.fullmatch(short_text(element) or ""))


def _is_mark(element: Element, labels: set[str]) -> bool:
    name = name_of(element)
    if labels & _MARKS:
        return bool(short_text(element))
    if name == "sup" or _RAISED.search(element.get("style", "")):
        linked = name_of(element.getparent()) == "a" or element.find("a") is not None
        return is_note_mark(short_text(element), linked=linked)
    internal = name == "a" and "#" in element.get("href", "")
    return internal and _markup.follows_closely(element) and is_note_mark(short_text(element))


def _kind(element: Element, labels: set[str], semantics: set[str]) -> str | None:
    if kind := next((kind for kind, known in _BY_LABEL.items() if labels & known), None):
        return kind
    if semantics & {"note", "annotation"} and element.get("epub:type"):
        return "notes"
    if labels & {"speaker", "persona"} and short_text(element):
        return "speakers"
    return "stage" if "stage" in labels and element.find(".//p") is None else None


def _is_hidden(element: Element, hiding: set[str]) -> bool:
    name = name_of(element)
    if name in ("html", "body"):  # Only until a script has run.
        return False
    if element.get("hidden") not in (None, "until-found"):
        return True
    own = [f".{label}" for label in element.get("class", "").split()] + [f"#{element.get('id')}"]
    by_sheet = any(selector in hiding or name + selector in hiding for selector in own)
    return by_sheet or _UNSEEN.search(element.get("style", "")) is not None
