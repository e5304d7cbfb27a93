"""XInclude, of files inside what the user gave. No address is ever fetched."""

import posixpath
import re
from collections.abc import Callable
from copy import deepcopy
from functools import cache
from urllib.parse import unquote

from lxml import etree

from ..._errors import WordfieldError
from .._decoding import decode
from .._documents import ReadLog
from .._limits import DEEPEST_INCLUDE, MB, MOST_INCLUDES, UnreadableError, check_parsed
from .._opening import Beside
from ._markup import Element, name_of
from ._running_text import UNCOUNTED

_INCLUDES = [f"{{http://www.w3.org/{year}/XInclude}}include" for year in (2001, 2003)]
_BASE = "{http://www.w3.org/XML/1998/namespace}base"
_ADDRESS = re.compile(r"[A-Za-z][\w+.-]*:|[/\\]|.*\0")
# An id, or the steps from an id or from the top to a child.
_POINTER = re.compile(
    r"(?:element\(|xpointer\(id\(['\"])?(?P<id>[\w.-]*)(?P<steps>(?:/[1-9][0-9]{0,8})*)['\"]?\)*"
)
_MOST_REPEATS = 10  # How many times the size of its files a document may become.


def include(
    root: Element, beside: Beside, parse: Callable[[str], Element], record: ReadLog
) -> None:
    """Fill each xi:include with what it names, which then counts as standing on that one line."""
    _Includer(beside, parse, record).fill(root, "", 0)


class _Includer:
    def __init__(self, beside: Beside, parse: Callable[[str], Element], record: ReadLog) -> None:
        self._beside, self._record = beside, record
        self._source, self._parse = cache(self._read), cache(parse)
        self._count = self._size = self._read_size = 0

    def fill(self, root: Element, path: str, depth: int) -> None:
        for element in list(root.iter(*_INCLUDES)):
            # One within a fallback is filled only if that fallback is needed.
            if next(element.iterancestors(*_INCLUDES), None) is None:
                self._fill(element, path, depth + 1)

    def _fill(self, element: Element, path: str, depth: int) -> None:
        self._count += 1
        if depth > DEEPEST_INCLUDE or self._count > MOST_INCLUDES:
            raise WordfieldError(
                f"its includes go round in a circle, or past the limit of {DEEPEST_INCLUDE} levels "
                f"or {MOST_INCLUDES:,} in all. Give the included files themselves."
            )
        try:
            target = self._target(element, path)
            content = self._content(element, target)
        except UnreadableError:
            if (fallback := element.find("{*}fallback")) is None:
                raise
            self._record.warnings.append(f"its fallback was read for {element.get('href')}.")
            element.tag, element.text, element[:] = "included", None, [fallback]
            fallback.tail = None
            self.fill(fallback, path, depth)
            return
        self._size += len(etree.tostring(content, encoding="utf-8"))
        if self._size > MB + _MOST_REPEATS * self._read_size:
            raise WordfieldError(
                f"its includes repeat their text past the limit of {_MOST_REPEATS} times. "
                "Give the included files themselves."
            )
        self.fill(content, target, depth)
        if not name_of(content).startswith("TEI"):  # A whole document has lines of its own.
            _onto_one_line(content)
        element.tag, element.text, element[:] = "included", None, [content]

    def _target(self, element: Element, path: str) -> str:
        bases = [e.get(_BASE) for e in (element, *element.iterancestors())]
        for step in map(unquote, filter(None, [*bases[::-1], element.get("href")])):
            if _ADDRESS.match(step):
                raise UnreadableError(
                    f"it includes {step}, and an address or a full path is never followed. Copy "
                    "that file into the folder, and include it by its name."
                )
            path = posixpath.join(posixpath.dirname(path), step.replace("\\", "/"))
        return posixpath.normpath(path)

    def _content(self, element: Element, target: str) -> Element:
        if element.get("parse", "xml") not in ("xml", "application/xml"):
            content = etree.Element("seg")
            content.text = re.sub(r"[\0-\x08\v-\x1f\ufffe\uffff]", " ", self._source(target))
            return content
        if element.get("href"):
            content = self._parse(self._source(target))
        else:
            content = element.getroottree().getroot()
        if pointer := element.get("xpointer"):
            content = _pointed_at(content, pointer)
        content = deepcopy(content)
        content.tail = None
        content.attrib.pop(_BASE, None)
        return content

    def _read(self, target: str) -> str:
        place, data = self._beside(target)
        self._record.parts.append(place)
        self._read_size += len(data)
        check_parsed(self._read_size)
        return "".join(decode([data], None, ReadLog()))


def _pointed_at(root: Element, pointer: str) -> Element:
    found = []
    if parts := _POINTER.fullmatch(pointer):
        steps = re.sub(r"\d+", r"*[\g<0>]", parts["steps"])
        start = "//*[@xml-id = $id or @id = $id]" if parts["id"] else ""
        found = root.xpath(start + steps or "/*", id=parts["id"])
    if not found:
        raise UnreadableError(
            f'it includes the part "{pointer}", which was not found. Point to it by its xml:id.'
        )
    return found[0]


def _onto_one_line(content: Element) -> None:
    for element in content.iter():
        element.sourceline = 0
        element.text = element.text and element.text.replace("\n", UNCOUNTED)
        element.tail = element.tail and element.tail.replace("\n", UNCOUNTED)
