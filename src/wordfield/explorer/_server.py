"""The server on loopback: the assets, an address for each question, and who may ask what."""

import json
import logging
import mimetypes
import os
import re
import secrets
import shlex
import socket
import subprocess
from asyncio import CancelledError
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from threading import Thread

import uvicorn
from starlette.applications import Starlette
from starlette.background import BackgroundTask
from starlette.datastructures import MutableHeaders
from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.requests import Request
from starlette.responses import FileResponse, JSONResponse, PlainTextResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles
from starlette.types import Message, Receive, Scope, Send

from .._errors import UnknownWordError, WordfieldError, recorded_warnings
from .._workers import one_thread
from ..edits import EditConflict
from ._jobs import Job, stage
from ._page import ASSETS
from ._questions import Question, changes, questions
from ._session import Session
from ._wire import in_page_terms, to_json

_LOOPBACK = "127.0.0.1"
_LONGEST_QUERY, _LARGEST_BODY = 16_000, 50_000_000
_WAIT_S = 0.25
_STATUS = {UnknownWordError: 404, EditConflict: 409, WordfieldError: 400}
# It names the corpus and the run. Only a page that was served in this run knows it.
_STAMP = "Wordfield-Stamp"
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src data:; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    # The next corpus, or the next version, will be served at the same address.
    "Cache-Control": "no-store",
}


class Explorer:
    """Listens from the moment it is made, so a browser may be sent to `url` before `run`.

    A request with `Prefer: respond-async` whose answer is slow gets 202, its progress and a ticket.
    It then asks /api/wait until the answer comes, or tells /api/drop. So a slow answer never holds
    one of a browser's six connections for long.
    """

    def __init__(self, session: Session, port: int) -> None:
        self._session = session
        self._jobs: dict[str, Job[Response]] = {}  # by ticket, until their results are fetched
        # Windows takes these types from its registry, where they are often wrong.
        mimetypes.add_type("text/javascript", ".js")
        mimetypes.add_type("text/css", ".css")
        routes = [
            Route("/api/wait", self._wait),
            Route("/api/drop", self._drop),
            Route("/api/file", self._file),
            Route("/api/{name}", self._ask, methods=["GET", "POST"]),
            Mount("/", StaticFiles(directory=ASSETS, html=True)),
        ]
        app = Starlette(routes=routes, exception_handlers={Exception: _report_fault})
        self._app = TrustedHostMiddleware(app, [_LOOPBACK, "localhost"])
        config = uvicorn.Config(
            self._guarded,
            log_level="warning",
            lifespan="off",
            ws="none",
            timeout_graceful_shutdown=1,
            interface="asgi3",
        )
        self._server = uvicorn.Server(config)
        try:
            self._socket = socket.create_server((_LOOPBACK, port))
        except OSError:  # It is taken, so any free one will do.
            self._socket = socket.create_server((_LOOPBACK, 0))
        self.port: int = self._socket.getsockname()[1]
        self.url = f"http://{_LOOPBACK}:{self.port}/"

    def run(self, arguments: Sequence[str] = ()) -> None:
        """Serve until Ctrl-C or `stop`. The page is told the `arguments` of the command."""
        session, log = self._session, logging.getLogger("uvicorn.error")
        session.restart = _restart(arguments, self.port) if arguments else ""
        log.addFilter(self._is_news)
        try:
            # Training, senses and comparisons each set this process-wide limit, and would undo
            # it for one another when they overlap.
            with one_thread(), self._socket:
                Thread(target=session.prepare, name="wordfield-training", daemon=True).start()
                self._server.run([self._socket])
        finally:
            session.stopping = True
            for job in self._jobs.values():
                job.stopped = True
            for _, folder in session.copies.values():
                folder.cleanup()
            log.removeFilter(self._is_news)

    def stop(self) -> None:
        self._server.should_exit = True

    def _is_news(self, record: logging.LogRecord) -> bool:
        """That stopping cut an answer short is no error, though Uvicorn would log its traceback."""
        return not self._server.should_exit

    async def _guarded(self, scope: Scope, receive: Receive, send: Send) -> None:
        """Refuse or answer a request, with the headers that every answer carries."""
        stamp, begun = self._session.stamp, False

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

    async def _ask(self, request: Request) -> Response:
        name, body, posted = request.path_params["name"], bytearray(), request.method == "POST"
        known = changes(self._session) if posted else questions(self._session)
        async for chunk in request.stream():
            body += chunk
            if len(body) > _LARGEST_BODY:
                limit = f"The explorer takes at most {_LARGEST_BODY // 10**6} MB."
                return PlainTextResponse(limit, 413)
        if name not in known:
            return PlainTextResponse(f"No such question. Ask: {', '.join(known)}.", 404)
        question = Question(self._session, request.query_params, bytes(body))
        self._jobs = {ticket: job for ticket, job in self._jobs.items() if job.wanted}
        ticket = secrets.token_hex(8)
        self._jobs[ticket] = Job(partial(_respond, question, known[name]), lasting=posted)
        return await self._wait(request, ticket)

    async def _wait(self, request: Request, ticket: str = "") -> Response:
        ticket = ticket or request.query_params.get("ticket", "")
        job = self._jobs.get(ticket)
        if job is None or not (job.wanted or job.result.done()):
            return PlainTextResponse("That question was dropped. Ask it again.", 410)
        while not await job.wait(_WAIT_S):
            if request.headers.get("prefer") == "respond-async" or await request.is_disconnected():
                return JSONResponse({"ticket": ticket} | stage(job.step), 202)
        self._jobs.pop(ticket, None)
        return job.result.result()

    async def _drop(self, request: Request) -> Response:
        if job := self._jobs.pop(request.query_params.get("ticket", ""), None):
            job.stopped = True
        return Response(status_code=204)

    async def _file(self, request: Request) -> Response:
        if (made := self._session.copies.pop(request.query_params.get("ticket", ""), None)) is None:
            return PlainTextResponse("That file has been fetched. Ask for it again.", 410)
        path, folder = made
        return FileResponse(path, filename=path.name, background=BackgroundTask(folder.cleanup))


def _refusal(request: Request, stamp: str) -> Response | None:
    headers, path = request.headers, request.scope["path"]
    if len(path) + len(request.scope["query_string"]) > _LONGEST_QUERY:
        return PlainTextResponse(f"The address is longer than {_LONGEST_QUERY:,} bytes.", 414)
    # Another site could not read the answers, but it could keep the machine busy with questions.
    if headers.get("sec-fetch-site") in ("cross-site", "same-site") and path.startswith("/api/"):
        return PlainTextResponse("Only the explorer's own page may ask questions.", 403)
    own = headers.get("origin") == f"http://{headers.get('host')}" and headers.get(_STAMP) == stamp
    if request.method == "POST" and not own:
        return PlainTextResponse("Only the explorer's own page may change anything.", 403)
    return None


def _respond(question: Question, answering: Callable[..., object]) -> Response:
    try:
        with recorded_warnings() as warnings:
            answer = to_json(question.put_to(answering))
    except (UnknownWordError, WordfieldError) as error:
        status = next(code for kind, code in _STATUS.items() if isinstance(error, kind))
        return PlainTextResponse(in_page_terms(str(error)), status)
    told = json.dumps([in_page_terms(warning) for warning in warnings])
    return Response(answer, 200, {"Wordfield-Warnings": told}, "application/json")


def _report_fault(request: Request, error: Exception) -> Response:
    fault = f"{type(error).__name__}: {error}"
    return PlainTextResponse(f"wordfield failed at this ({fault}). Its terminal has more.", 500)


def _restart(arguments: Sequence[str], port: int) -> str:
    """How to serve the same texts at the same address."""
    others = re.sub(r"\0--port[=\0]\d+", "", "\0".join(arguments)).split("\0")
    join = subprocess.list2cmdline if os.name == "nt" else shlex.join
    command = join(["wordfield", *others, "--port", str(port)])
    return f"In the folder {Path.cwd()}, run: {command}"
