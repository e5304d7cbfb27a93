"""Running the explorer on loopback."""

import logging
import os
import re
import shlex
import socket
import subprocess
from collections.abc import Sequence
from pathlib import Path

import uvicorn
from starlette.responses import Response

from .._workers import one_thread
from ..corpus import Corpus
from ..model import Model
from ._app import create_app
from ._jobs import Jobs
from ._session import Grouping, Session
from ._training import Training

_LOOPBACK = "127.0.0.1"


class Explorer:
    """Listens from the moment it is made, so a browser may be sent to `url` before `run`."""

    def __init__(
        self,
        texts: Corpus | Model,
        port: int,
        seed: int = 0,
        edits: Path | None = None,
        encoder: str | None = None,
    ) -> None:
        self._training = Training(texts, seed, edits, encoder)
        self._session = Session(self._training)
        self._jobs: Jobs[Response] = Jobs()
        config = uvicorn.Config(
            create_app(self._session, self._jobs),
            log_level="warning",
            lifespan="off",
            ws="none",
            timeout_graceful_shutdown=1,
            interface="asgi3",
        )
        self._server = uvicorn.Server(config)
        self._socket = _listen(port)
        self.port: int = self._socket.getsockname()[1]
        self.url = f"http://{_LOOPBACK}:{self.port}/"

    def run(self, arguments: Sequence[str] = (), warnings: Sequence[str] = ()) -> None:
        """Serve until Ctrl-C or `stop`. The first map is made while the browser starts.

        The page is told the command's `arguments`, and the `warnings` of reading the texts.
        """
        self._training.restart = _restart(arguments, self.port) if arguments else ""
        self._training.warnings = list(warnings)
        log = logging.getLogger("uvicorn.error")
        log.addFilter(self._is_news)
        try:
            # Training, senses and comparisons each set this process-wide limit, and would undo
            # it for one another when they overlap.
            with one_thread():
                self._training.start(first=self._session.maps(Grouping()).prepare)
                self._server.run([self._socket])
        finally:
            self._jobs.stop()
            self._training.stop()
            self._session.copies.close()
            self._socket.close()
            log.removeFilter(self._is_news)

    def stop(self) -> None:
        self._server.should_exit = True

    def _is_news(self, record: logging.LogRecord) -> bool:
        """That stopping cut an answer short is no error, though Uvicorn would log its traceback."""
        return not self._server.should_exit


def _restart(arguments: Sequence[str], port: int) -> str:
    """How to serve the same texts at the same address."""
    others = re.sub(r"\0--port[=\0]\d+", "", "\0".join(arguments)).split("\0")
    join = subprocess.list2cmdline if os.name == "nt" else shlex.join
    command = join(["wordfield", *others, "--port", str(port)])
    return f"In the folder {Path.cwd()}, run: {command}"


def _listen(port: int) -> socket.socket:
    """On `port`, or on a free one if that is taken."""
    try:
        return socket.create_server((_LOOPBACK, port))
    except OSError:
        return socket.create_server((_LOOPBACK, 0))
