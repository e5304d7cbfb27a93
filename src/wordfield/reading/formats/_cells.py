"""HTML within the cells of a table, as scraped posts and reviews have it."""

import re

from .._documents import ReadLog

_TAG = re.compile(
    r"<!--.{0,1000}?-->|<(/?)([A-Za-z][A-Za-z0-9:]{0,20}+)"
    r"""(?:\s++(?:[\w:-]++\s*+=\s*+(?:"[^"]{0,9999}+"|'[^']{0,9999}+'|[^\s"'<>]++)"""
    r"|hidden|controls|allowfullscreen|nowrap|noshade|async|defer))*+\s*+/?>",
    re.DOTALL,
)
_ENTITY = re.compile(r"&(?:amp;)*+(?:(#[0-9]{1,7}|#[xX][0-9a-fA-F]{1,6}|[A-Za-z]\w{1,30});)?")
_INLINE = (
    "a abbr b bdi big cite code del em font i ins kbd mark o:p q rp rt ruby s small span strike "
    "strong sub sup tbody tfoot thead time tt u wbr"
)


def without_markup(cell: str, record: ReadLog) -> str:
    """Only the tags and entities that HTML has are markup: a bare < or & hides nothing."""
    if "<" not in cell and ("&" not in cell or ";" not in cell):
        return cell
    from html import escape
    from html.entities import html5

    from ._html import BLOCKS, NOT_TEXT, html_dialect, parse_html  # lxml is slow to import
    from ._running_text import running_text

    found = 0

    def entity(match: re.Match[str]) -> str:
        nonlocal found
        known = bool(match[1]) and (match[1][0] == "#" or f"{match[1]};" in html5)
        found += known or "amp;" in match[0]
        return f"&{match[1]};" if known else escape(f"&{match[1]};" if match[1] else "&")

    def text(between: str) -> str:
        return _ENTITY.sub(entity, between).replace("<", "&lt;")

    tags = list(_TAG.finditer(cell))
    closed = {tag[2].lower() for tag in tags if tag[1]}
    # An element that is not read must be closed, or the mere name of it would hide the rest.
    known = ((BLOCKS | {*_INLINE.split()}) - NOT_TEXT - {"nav", "del", "textarea"}) | closed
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
