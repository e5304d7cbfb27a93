"""The web application: the assets, and one address for each question that the page asks."""

import json
import mimetypes
from collections.abc import Callable

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.requests import Request
from starlette.responses import JSONResponse, PlainTextResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp

from .._errors import UnknownWordError, WordfieldError, recorded_warnings
from .._progress import Report
from ..edits import EditConflict
from ..model import senses_of
from ._audit_answers import audit, judge
from ._comparison_answers import Sides
from ._edit_answers import history, lesson, set_aside
from ._guard import Guard
from ._jobs import Job, Jobs
from ._map_answers import MapAnswers
from ._page import ASSETS
from ._questions import Question
from ._sense_answers import senses
from ._session import Grouping, Learned, Session
from ._text_answers import CollocateQuery, Lines
from ._trend_answers import Axis
from ._wire import in_page_terms, stage, to_json

_LARGEST_BODY = 50_000_000
_WAIT_S = 0.25
_STATUS = {UnknownWordError: 404, EditConflict: 409, WordfieldError: 400}

Questions = dict[str, Callable[[], object]]


def create_app(session: Session, jobs: Jobs[Response]) -> ASGIApp:
    """The explorer of one corpus.

    A request with `Prefer: respond-async` whose answer is slow gets 202, its progress and a ticket.
    It then asks /api/wait until the answer comes, or tells /api/drop. So a slow answer never holds
    one of a browser's six connections for long.
    """
    # Windows takes these types from its registry, where they are often wrong.
    mimetypes.add_type("text/javascript", ".js")
    mimetypes.add_type("text/css", ".css")

    def respond(request: Request, body: bytes | None, progress: Report) -> Response:
        q, name = Question(request.query_params, progress), request.path_params["name"]
        try:
            with recorded_warnings() as warnings:
                known = _questions(session, q) if body is None else _changes(session, q, body)
                if name not in known:
                    return PlainTextResponse(f"No such question. Ask: {', '.join(known)}.", 404)
                answer = to_json(known[name]())
        except (UnknownWordError, WordfieldError) as error:
            status = next(code for kind, code in _STATUS.items() if isinstance(error, kind))
            return PlainTextResponse(in_page_terms(str(error)), status)
        told = json.dumps([in_page_terms(warning) for warning in warnings])
        return Response(answer, 200, {"Wordfield-Warnings": told}, "application/json")

    async def answer(request: Request) -> Response:
        body = await _body(request) if request.method == "POST" else None
        job = jobs.start(lambda progress: respond(request, body, progress), body is not None)
        return await outcome(request, job)

    async def wait(request: Request) -> Response:
        job = jobs.get(request.query_params.get("ticket", ""))
        if job is None or not (job.wanted or job.result.done()):
            return PlainTextResponse("That question was dropped. Ask it again.", 410)
        return await outcome(request, job)

    async def drop(request: Request) -> Response:
        jobs.drop(request.query_params.get("ticket", ""))
        return Response(status_code=204)

    async def outcome(request: Request, job: Job[Response]) -> Response:
        while not await job.wait(_WAIT_S):
            if request.headers.get("prefer") == "respond-async" or await request.is_disconnected():
                return JSONResponse({"ticket": job.ticket} | stage(job.step), 202)
        jobs.drop(job.ticket)
        return job.result.result()

    def report_fault(request: Request, error: Exception) -> Response:
        fault = f"{type(error).__name__}: {error}"
        return PlainTextResponse(f"wordfield failed at this ({fault}). Its terminal has more.", 500)

    app = Starlette(
        routes=[
            Route("/api/wait", wait),
            Route("/api/drop", drop),
            Route("/api/file", session.copies.serve),
            Route("/api/{name}", answer, methods=["GET", "POST"]),
            Mount("/", StaticFiles(directory=ASSETS, html=True)),
        ],
        middleware=[Middleware(TrustedHostMiddleware, allowed_hosts=["127.0.0.1", "localhost"])],
        exception_handlers={Exception: report_fault},
    )
    return Guard(app, lambda: session.stamp)


async def _body(request: Request) -> bytes:
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > _LARGEST_BODY:
            raise HTTPException(413, f"The explorer takes at most {_LARGEST_BODY // 10**6} MB.")
    return bytes(body)


def _grouping(q: Question) -> Grouping:
    return Grouping(q.texts("group_by"), q.text("group_bin", ""), q.text("where", ""))


def _questions(session: Session, q: Question) -> Questions:
    grouping = _grouping(q)

    def maps() -> MapAnswers:
        return session.maps(grouping)

    def learned() -> Learned:
        return session.learned(grouping)

    def books(name: str = "books") -> tuple[int, ...]:
        return q.books(name, len(maps().corpus.books))

    def optional(*names: str) -> list[str]:
        return [q.text(name, "") for name in names]

    def sides() -> Sides:
        return Sides(books("a"), books("b"), *optional("unit", "within", "stratum"))

    def lines() -> Lines:
        order = q.text("sort"), q.text("context"), q.integer("sample"), q.integer("seed")
        return Lines(q.text("text"), books(), *order)

    def collocation() -> CollocateQuery:
        return CollocateQuery(q.texts("text"), books(), q.text("score"), *optional("over", "step"))

    def sense_panel() -> object:
        model = learned().model()
        found = senses_of(model, q.text("word"))
        shown = senses(model, learned().quotes, found, books(), q.integer("random", 0))
        return shown | history(model, found.word) | set_aside(model, found)

    axis, draw = Axis(*optional("over", "step", "unit", "within")), q.text("draw", "senses")
    return {
        "status": session.status,
        "training": session.training.status,
        "grouping": session.training.tables.view,
        "copy": lambda: session.copies.make(
            learned().model(),
            q.text("kind"),
            bool(q.integer("text")),
            bool(q.integer("more")),
            q.progress,
        ),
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
        "tagging": lambda: len(senses_of(learned().model(), q.text("word")).labels),
        "concordance": lambda: learned().text.concordance(
            lines(),
            q.integer("start"),
            q.integer("count"),
            q.text("follow", ""),
            q.integer("tagged", 1) > 0,
        ),
        "hits": lambda: learned().text.hits(lines()),
        "collocates": lambda: learned().text.collocates(collocation(), q.integer("count")),
        "allCollocates": lambda: learned().text.all_collocates(collocation()),
        "keywords": lambda: learned().text.keywords(sides(), q.integer("count")),
        "allKeywords": lambda: learned().text.all_keywords(sides()),
        "lesson": lambda: lesson(learned().model(), q.text("text"), q.integer("count")),
        "audit": lambda: audit(learned().model(), q),
        "trend": lambda: learned().trends.trend(
            q.text("text"), axis, q.integer("earliest", 0), q.progress
        ),
        "frequency": lambda: learned().trends.frequency(q.text("text"), axis),
        "period": lambda: learned().trends.period(
            q.text("text"), axis, q.text("period"), q.progress
        ),
        "trends": lambda: learned().trends.trends(axis, q.integer("words", 0), q.progress),
        "comparison": lambda: learned().comparisons.comparison(sides(), q.progress),
        "allShifts": lambda: learned().comparisons.records(sides(), q.progress),
        "shiftSenses": lambda: learned().comparisons.senses(sides(), q.text("word"), q.progress),
        "shift": lambda: learned().comparisons.shift(sides(), q.text("word")),
    }


def _changes(session: Session, q: Question, body: bytes) -> Questions:
    return {
        "attach": lambda: session.attach(
            q.text("name"), body, q.text("key", ""), q.text("replacing", "")
        ),
        "judge": lambda: judge(session.learned(_grouping(q)).model(), q, body),
        "detach": lambda: session.detach(q.text("name")),
        "grouping": lambda: session.training.tables.keep_view(_grouping(q).options),
        "draft": lambda: session.keep_draft(q.text("word"), q.text("box"), body),
        "edit": lambda: session.editor.edit(
            q.text("word"), q.text("revision"), q.text("tab", ""), body
        ),
    }
