"""Who may ask the server what, and the headers that every answer carries."""

from asyncio import CancelledError
from collections.abc import Callable

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

_LONGEST_QUERY = 16_000
_STAMP = "Wordfield-Stamp"
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src data:; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    # The next corpus, or the next version, will be served at the same address.
    "Cache-Control": "no-store",
}


class Guard:
    """`stamp` names the corpus and the run. Only a page that was served in this run knows it."""

    def __init__(self, app: ASGIApp, stamp: Callable[[], str]) -> None:
        self._app, self._stamp = app, stamp

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        stamp, begun = self._stamp(), False

        async def stamped(message: Message) -> None:
            nonlocal begun
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS | {_STAMP: stamp})
                begun = True
            await send(message)

        try:
            await (_refusal(Request(scope), stamp) or self._app)(scope, receive, stamped)
        except CancelledError:
            if not begun:
                await PlainTextResponse("The explorer has stopped.", 503)(scope, receive, stamped)
            raise


def _refusal(request: Request, stamp: str) -> Response | None:
    headers, path = request.headers, request.scope["path"]
    if request.method not in ("GET", "HEAD", "POST"):
        allowed = {"Allow": "GET, HEAD, POST"}
        return PlainTextResponse("The explorer answers only GET and POST.", 405, allowed)
    if len(path) + len(request.scope["query_string"]) > _LONGEST_QUERY:
        return PlainTextResponse(f"The address is longer than {_LONGEST_QUERY:,} bytes.", 414)
    # Another site could not read the answers, but it could keep the machine busy with questions.
    if headers.get("sec-fetch-site") in ("cross-site", "same-site") and path.startswith("/api/"):
        return PlainTextResponse("Only the explorer's own page may ask questions.", 403)
    own = headers.get("origin") == f"http://{headers.get('host')}" and headers.get(_STAMP) == stamp
    if request.method == "POST" and not own:
        return PlainTextResponse("Only the explorer's own page may change anything.", 403)
    return None
