"""The files that the page hands on: its offline copy, and the study's bundle."""

import secrets
from pathlib import Path
from tempfile import TemporaryDirectory

from starlette.background import BackgroundTask
from starlette.requests import Request
from starlette.responses import FileResponse, PlainTextResponse, Response

from .._progress import Report
from ..model import Model, bundle
from ._page import make_page
from ._wire import Answer


class Copies:
    """A file may be large, so it is made first, and the browser then fetches it from the disk."""

    def __init__(self) -> None:
        self._made: dict[str, tuple[Path, TemporaryDirectory[str]]] = {}

    def make(
        self, model: Model, kind: str, with_text: bool, more_words: bool, progress: Report
    ) -> Answer:
        folder, ticket = TemporaryDirectory(prefix="wordfield-"), secrets.token_hex(8)
        if kind == "bundle":
            bundle(model, path := Path(folder.name, "study.zip"), with_text, progress)
            notice = "It holds the whole text." if with_text else "It has no model, and no passage."
        else:
            page = make_page(model, 2, int(with_text), progress, None if more_words else 0)
            (path := Path(folder.name, "wordfield.html")).write_bytes(page.html.encode())
            notice = page.notice
        self._made[ticket] = path, folder
        return {"ticket": ticket, "name": path.name, "notice": notice}

    async def serve(self, request: Request) -> Response:
        if (made := self._made.pop(request.query_params.get("ticket", ""), None)) is None:
            return PlainTextResponse("That file has been fetched. Ask for it again.", 410)
        path, folder = made
        return FileResponse(path, filename=path.name, background=BackgroundTask(folder.cleanup))

    def close(self) -> None:
        for _, folder in self._made.values():
            folder.cleanup()
