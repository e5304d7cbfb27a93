"""The web application: the assets, and one address for each question that the page asks."""

import mimetypes
from collections.abc import Callable

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.middleware.base import BaseHTTPMiddleware, RequestResponseEndpoint
from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from .._errors import UnknownWordError, WordfieldError
from ._comparison_answers import ComparisonAnswers
from ._field_answers import FieldAnswers
from ._map_answers import MapAnswers
from ._page import ASSETS
from ._questions import Question
from ._training import Training
from ._wire import to_json

_LONGEST_QUERY = 16_000
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src data:; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    # The next corpus, or the next version, will be served at the same address.
    "Cache-Control": "no-store",
}


def create_app(maps: MapAnswers, training: Training) -> Starlette:
    """The explorer of one corpus."""
    # Windows takes these types from its registry, where they are often wrong.
    mimetypes.add_type("text/javascript", ".js")
    mimetypes.add_type("text/css", ".css")
    answers = _answers(maps, training)

    def answer(request: Request) -> Response:
        name = request.path_params["name"]
        if name not in answers:
            raise HTTPException(404, f"No such question. Ask one of: {', '.join(answers)}.")
        question = Question(request.query_params, len(training.corpus.books))
        try:
            return Response(to_json(answers[name](question)), media_type="application/json")
        except UnknownWordError as error:
            raise HTTPException(404, str(error)) from error
        except WordfieldError as error:
            raise HTTPException(400, str(error)) from error

    return Starlette(
        routes=[Route("/api/{name}", answer), Mount("/", StaticFiles(directory=ASSETS, html=True))],
        middleware=[
            Middleware(TrustedHostMiddleware, allowed_hosts=["127.0.0.1", "localhost"]),
            Middleware(BaseHTTPMiddleware, dispatch=_guard),
        ],
    )


def _answers(maps: MapAnswers, training: Training) -> dict[str, Callable[[Question], object]]:
    fields = FieldAnswers(training.model)
    comparisons = ComparisonAnswers(training.corpus, training.model_or_corpus, training.seed)
    return {
        "summary": lambda q: maps.summary(),
        "training": lambda q: training.status(),
        "map": lambda q: maps.map(q.books(), q.integer("order"), q.text("weighting")),
        "word": lambda q: maps.word(
            q.text("word"), q.books(), q.integer("order"), q.text("weighting")
        ),
        "ladder": lambda q: maps.ladder(q.books()),
        "walk": lambda q: maps.walk(q.books(), q.integer("order"), q.integer("seed")),
        "plane": lambda q: fields.plane(),
        "field": lambda q: fields.field(q.text("text")),
        "similarity": lambda q: fields.similarity(q.text("first"), q.text("second")),
        "responding": lambda q: fields.responding(q.number("x"), q.number("y")),
        "senses": lambda q: fields.senses(q.text("word"), q.books()),
        "comparison": lambda q: comparisons.comparison(q.books("a"), q.books("b")),
        "shift": lambda q: comparisons.shift(q.books("a"), q.books("b"), q.text("word")),
    }


async def _guard(request: Request, call_next: RequestResponseEndpoint) -> Response:
    response = _refusal(request) or await call_next(request)
    response.headers.update(_HEADERS)
    return response


def _refusal(request: Request) -> Response | None:
    if request.method not in ("GET", "HEAD"):
        return PlainTextResponse("The explorer answers only GET.", 405, {"Allow": "GET, HEAD"})
    if len(request.scope["path"]) + len(request.scope["query_string"]) > _LONGEST_QUERY:
        return PlainTextResponse(f"The address is longer than {_LONGEST_QUERY:,} bytes.", 414)
    # Another site could not read the answers, but it could keep the machine busy with questions.
    foreign = request.headers.get("sec-fetch-site") in ("cross-site", "same-site")
    if foreign and request.scope["path"].startswith("/api/"):
        return PlainTextResponse("Only the explorer's own page may ask questions.", 403)
    return None
