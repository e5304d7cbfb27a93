"""HTML, in pages or in cells: what a browser shows, less what is marked as apparatus."""

import re
from functools import partial
from html import escape
from html.entities import html5

from lxml import etree

from ..._errors import WordfieldError
from .._apparatus import is_initial
from .._settings import ReadLog
from ._markup import TOO_DEEP, Dialect, Element, Treatment, is_mark, names, running_text, short_text

BLOCKS = names(
    "address article aside blockquote body br button caption center dd details dialog div dl dt "
    "fieldset figcaption figure footer form h1 h2 h3 h4 h5 h6 header hr html img legend li main "
    "menu nav ol option p pre section summary table td textarea th title tr ul"
)
NOT_TEXT = names("iframe math noscript script select style svg template title")
_UNREAD = dict.fromkeys(NOT_TEXT, "titles, scripts and styles")
_UNREAD |= {"rt": "ruby", "rp": "ruby", "nav": "menus", "del": "deletions"}
# How each element is read unless its attributes say otherwise.
_PLAIN = {name: Treatment("block", unit="paragraph") for name in BLOCKS}
_PLAIN |= dict.fromkeys(["br", "img", "td", "th"], Treatment("block"))
_PLAIN |= {f"h{n}": Treatment("block", division="", level=n, unit="") for n in range(1, 7)}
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
        raise WordfieldError(TOO_DEEP)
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
    return "".join(part.text for part in running_text(root, html_dialect(root), record))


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
    name = element.tag
    plain = _PLAIN.get(name) or Treatment()
    if plain.level:
        plain = plain._replace(heading=element)
    if name in _UNREAD:
        return Treatment(plain.edge, _UNREAD[name])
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
    numbered = labels & _PAGE_NUMBERS or "pagebreak" in semantics
    if "pagebreak" in labels and not numbered and not plain.level:
        # As a class, it is also put on whatever should start a new sheet.
        numbered = bool(_PAGE_NUMBER.fullmatch(short_text(element) or ""))
    if numbered and (text := short_text(element)) is not None:
        number = _PAGE.search(text or element.get("title") or element.get("aria-label", ""))
        page = number[0].strip("])}.") if number else ""
        return Treatment(plain.edge, "numbers" if text else None, page=page)
    if kind := _kind(element, labels, semantics):
        return Treatment("block" if name in BLOCKS else "word", kind)
    return Treatment(plain.edge, "hidden") if _is_hidden(element, hiding) else plain


def _labels(attribute: str) -> set[str]:
    return {_PREFIX.sub("", label) for label in attribute.lower().split()}


def _kind(element: Element, labels: set[str], semantics: set[str]) -> str | None:
    raised = element.tag == "sup" or bool(_RAISED.search(element.get("style", "")))
    internal = element.tag == "a" and "#" in element.get("href", "")
    if labels & _MARKS and short_text(element):
        return "numbers"
    if is_mark(element, "a", raised=raised, internal=internal):
        return "numbers"
    if kind := next((kind for kind, known in _BY_LABEL.items() if labels & known), None):
        return kind
    if semantics & {"note", "annotation"} and element.get("epub:type"):
        return "notes"
    if labels & {"speaker", "persona"} and short_text(element):
        return "speakers"
    return "stage" if "stage" in labels and element.find(".//p") is None else None


def _is_hidden(element: Element, hiding: set[str]) -> bool:
    if element.tag in ("html", "body"):  # Only until a script has run.
        return False
    if element.get("hidden") not in (None, "until-found"):
        return True
    own = [f".{label}" for label in element.get("class", "").split()] + [f"#{element.get('id')}"]
    by_sheet = any(selector in hiding or element.tag + selector in hiding for selector in own)
    return by_sheet or _UNSEEN.search(element.get("style", "")) is not None
