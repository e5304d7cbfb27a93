"""The explorer as one file that needs no server and no network."""

import base64
import gzip
import html
import json
import posixpath
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

from .._errors import WordfieldError
from ..model import MOST_AMBIGUOUS, Model
from ._snapshot import Contents, snapshot
from ._wire import to_json

ASSETS = Path(__file__).with_name("assets")

_MOST_PASSAGES = 10
# A notebook shows its page after every run of the cell, so it gets one that is quick to make.
_IN_A_NOTEBOOK = Contents(passages=1, orders=3, tests=False, words=0)
_MOST_TOKENS_IN_A_NOTEBOOK = 5_000_000
_SHOWN: WeakKeyDictionary[Model, tuple[str, str]] = WeakKeyDictionary()
_POLICY = (
    "default-src 'none'; script-src 'unsafe-inline' data:; style-src 'unsafe-inline'; img-src data:"
)
_STYLE_SHEET = re.compile(r'<link rel="stylesheet" href="([^"]+)">')
_IMPORT = re.compile(r'(from|import) "(\.[^"]+)";')
_LIVE_SCRIPT = '<script type="module" src="live.js"></script>'


class Page(NamedTuple):
    html: str
    share: float  # of the text's tokens, that stand in the page's passages and walks
    words: list[str]  # whose senses it holds

    @property
    def notice(self) -> str:
        if not self.share:
            return "The page quotes none of the text."
        amount = f"{self.share:.0%}" if self.share >= 0.01 else "under 1%"
        return f"The page quotes {amount} of the text word for word."


def make_page(model: Model, contents: Contents, client: Any = None) -> Page:
    """Progress goes to `ambient`, and a Dask `client` reads the passages."""
    passages, share, words, *_ = contents
    if not 0 <= passages <= _MOST_PASSAGES:
        raise WordfieldError(f"passages must be from 0 to {_MOST_PASSAGES}, not {passages}.")
    if not 0 <= share <= 1:
        raise WordfieldError(f"max_share must be from 0 to 1, such as 0.1, not {share}.")
    shown = model.subset()
    if isinstance(words, Iterable) and not isinstance(words, str):
        words = [*words, *shown.inventory.known()]  # The page has those that were looked at.
    known = shown.find_senses(MOST_AMBIGUOUS if words is None else words, client=client)
    held = snapshot(shown, contents)
    # As base64, nothing in the books can be taken for markup.
    data = _base64(gzip.compress(to_json(held), 4, mtime=0))
    names = sorted(path.relative_to(ASSETS).as_posix() for path in ASSETS.rglob("*.js"))
    modules = {f"wordfield/{name}": _module(name) for name in names}
    scripts = (
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">\n'
        f'<script type="importmap">{json.dumps({"imports": modules})}</script>\n'
        '<script type="module">import "wordfield/saved.js";</script>\n'
        f'<script id="snapshot" type="application/gzip">{data}</script>'
    )
    page = _STYLE_SHEET.sub(lambda link: f"<style>\n{_read(link[1])}</style>", _read("index.html"))
    return Page(page.replace(_LIVE_SCRIPT, scripts), held["summary"]["saved"]["share"], known)


def notebook_html(model: Model) -> str:
    """A lighter page, in a frame that keeps its styles and keys apart from the notebook's."""
    if model.corpus.n_tokens > _MOST_TOKENS_IN_A_NOTEBOOK:
        return (
            f"<p>{html.escape(repr(model))} is too large to show here. Save it and run "
            "<code>wordfield explore</code>, or write <code>to_html()</code> to a file.</p>"
        )
    revision, page = _SHOWN.get(model, (None, ""))
    if revision != (now := repr([model.edits.revision, model.inventory.known()])):
        page = html.escape(make_page(model, _IN_A_NOTEBOOK).html)
        _SHOWN[model] = now, page
    style = "width: 100%; height: 720px; border: 1px solid #8884"
    return f'<iframe title="wordfield explorer" style="{style}" srcdoc="{page}"></iframe>'


def _module(name: str) -> str:
    """As a data address, which has no folder: relative imports become names in the import map."""

    def by_name(found: re.Match[str]) -> str:
        target = posixpath.normpath(posixpath.join(posixpath.dirname(name), found[2]))
        return f'{found[1]} "wordfield/{target}";'

    return f"data:text/javascript;base64,{_base64(_IMPORT.sub(by_name, _read(name)).encode())}"


def _read(name: str) -> str:
    return (ASSETS / name).read_text(encoding="utf-8")


def _base64(data: bytes) -> str:
    return base64.b64encode(data).decode()
