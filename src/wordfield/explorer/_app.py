"""The web application: the assets, and one address for each question that the page asks."""

import asyncio
import mimetypes
from collections.abc import Callable
from concurrent.futures import Future
from threading import Thread

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp

from .._errors import UnknownWordError, WordfieldError
from ..edits import EditConflict
from ._comparison_answers import Sides
from ._edit_answers import audit, lesson
from ._guard import Guard
from ._map_answers import MapAnswers
from ._page import ASSETS
from ._questions import Question
from ._sense_answers import senses, senses_of
from ._session import Grouping, Learned, Session
from ._text_answers import Lines
from ._wire import to_json

_LARGEST_BODY = 50_000_000

Questions = dict[str, Callable[[], object]]


def create_app(session: Session) -> ASGIApp:
    """The explorer of one corpus."""
    # Windows takes these types from its registry, where they are often wrong.
    mimetypes.add_type("text/javascript", ".js")
    mimetypes.add_type("text/css", ".css")

    def respond(request: Request, body: bytes | None) -> Response:
        try:
            q = Question(request.query_params)
            known = _questions(session, q) if body is None else _changes(session, q, body)
            if (name := request.path_params["name"]) not in known:
                raise HTTPException(404, f"No such question. Ask one of: {', '.join(known)}.")
            return Response(to_json(known[name]()), media_type="application/json")
        except UnknownWordError as error:
            raise HTTPException(404, str(error)) from error
        except EditConflict as error:
            raise HTTPException(409, str(error)) from error
        except WordfieldError as error:
            raise HTTPException(400, str(error)) from error

    async def answer(request: Request) -> Response:
        body = await _body(request) if request.method == "POST" else None
        return await _in_thread(lambda: respond(request, body))

    def apologise(request: Request, error: Exception) -> Response:
        fault = f"{type(error).__name__}: {error}"
        return PlainTextResponse(f"wordfield failed at this ({fault}). Its terminal has more.", 500)

    app = Starlette(
        routes=[
            Route("/api/{name}", answer, methods=["GET", "POST"]),
            Mount("/", StaticFiles(directory=ASSETS, html=True)),
        ],
        middleware=[Middleware(TrustedHostMiddleware, allowed_hosts=["127.0.0.1", "localhost"])],
        exception_handlers={Exception: apologise},
    )
    return Guard(app, lambda: session.stamp)


async def _in_thread(work: Callable[[], Response]) -> Response:
    """In a daemon thread: a pool would make a server that is stopping wait for the work."""
    result: Future[Response] = Future()
    result.set_running_or_notify_cancel()

    def run() -> None:
        try:
            result.set_result(work())
        except Exception as error:
            result.set_exception(error)

    Thread(target=run, daemon=True).start()
    return await asyncio.wrap_future(result)


async def _body(request: Request) -> bytes:
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > _LARGEST_BODY:
            raise HTTPException(413, f"The explorer takes at most {_LARGEST_BODY // 10**6} MB.")
    return bytes(body)


def _questions(session: Session, q: Question) -> Questions:
    grouping = Grouping(q.texts("group_by"), q.text("group_bin", ""), q.text("where", ""))

    def maps() -> MapAnswers:
        return session.maps(grouping)

    def learned() -> Learned:
        return session.learned(grouping)

    def books(name: str = "books") -> tuple[int, ...]:
        return q.books(name, len(maps().corpus.books))

    def sides() -> Sides:
        return Sides(books("a"), books("b"), q.text("within", ""), q.text("stratum", ""))

    def lines() -> Lines:
        order = q.text("sort"), q.text("context"), q.integer("sample"), q.integer("seed")
        return Lines(q.text("text"), books(), *order)

    def sense_panel() -> object:
        model = learned().model()
        found = senses_of(model, q.text("word"))
        return senses(model, learned().quotes, found, books(), q.integer("random", 0))

    axis, draw = (q.text("over", ""), q.text("step", "")), q.text("draw", "senses")
    return {
        "status": session.status,
        "training": session.training.status,
        "summary": lambda: session.summary(grouping),
        "map": lambda: maps().map(books(), q.integer("order"), q.text("weighting")),
        "word": lambda: maps().word(
            q.text("word"), books(), q.integer("order"), q.text("weighting")
        ),
        "ladder": lambda: maps().ladder(books()),
        "walk": lambda: maps().walk(books(), q.integer("order"), q.integer("seed")),
        "plane": lambda: learned().fields.plane(),
        "field": lambda: learned().fields.field(q.text("text"), draw),
        "similarity": lambda: learned().fields.similarity(q.text("first"), q.text("second"), draw),
        "responding": lambda: learned().fields.responding(q.number("x"), q.number("y")),
        "senses": sense_panel,
        "concordance": lambda: learned().text.concordance(
            lines(), q.integer("start"), q.integer("count")
        ),
        "hits": lambda: learned().text.hits(lines()),
        "collocates": lambda: learned().text.collocates(q.text("text"), books(), q.text("score")),
        "lesson": lambda: lesson(learned().model(), q.text("text"), q.integer("skip")),
        "audit": lambda: audit(
            learned().model(), q.text("text"), q.integer("seed"), q.text("judged", "")
        ),
        "trend": lambda: learned().trends.trend(q.text("text"), axis),
        "period": lambda: learned().trends.period(q.text("text"), axis, q.text("period")),
        "trends": lambda: learned().trends.trends(axis),
        "comparison": lambda: learned().comparisons.comparison(sides()),
        "shift": lambda: learned().comparisons.shift(sides(), q.text("word")),
    }


def _changes(session: Session, q: Question, body: bytes) -> Questions:
    return {
        "attach": lambda: session.attach(q.text("name"), body),
        "edit": lambda: session.edit(q.text("word"), q.text("revision"), body),
    }
