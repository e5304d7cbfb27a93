"""Every question that the page can ask, and the reading of a request.

A question's parameters are those of the function that answers it, with their names and types.
"""

import re
from collections.abc import Callable
from inspect import Parameter, signature
from typing import Annotated, Any, NamedTuple

from msgspec import DecodeError, Meta, ValidationError, convert, json
from starlette.datastructures import QueryParams

from .._errors import WordfieldError
from ..model import Model
from . import _analysis_answers as analysis
from . import _field_answers as fields
from . import _map_answers as maps
from . import _sense_answers as senses
from ._session import Session
from ._study import Study
from ._wire import BookNames

Questions = dict[str, Callable[..., object]]

_RANGE = re.compile(r"([0-9]{1,9})(?:-([0-9]{1,9}))?")
_TEXT = Annotated[str, Meta(max_length=1000)], "is longer than 1,000 characters"
# For each type of parameter: what a request may give, and what is said of anything else.
_ALLOWED: dict[object, tuple[Any, str]] = {
    str: _TEXT,
    str | None: _TEXT,
    int: (Annotated[int, Meta(ge=0, lt=10**9)], "must be a whole number"),
    float: (Annotated[float, Meta(gt=-1e9, lt=1e9)], "must be a number"),
    bool: (bool, "must be 0 or 1"),
}


def questions(session: Session) -> Questions:
    """What a GET asks. A saved page holds answers from the same functions."""
    return {
        "status": session.status,
        "grouping": session.tables.view,
        "summary": session.summary,
        "copy": session.copy,
        "map": maps.word_map,
        "word": maps.word_card,
        "ladder": maps.ladder,
        "walk": maps.walk,
        "plane": fields.plane,
        "field": fields.field_card,
        "similarity": fields.similarity,
        "responding": fields.responding,
        "senses": senses.senses,
        "tagging": senses.tagging,
        "lesson": senses.lesson,
        "audit": senses.audit,
        "concordance": analysis.concordance,
        "hits": analysis.all_lines,
        "collocates": analysis.collocates,
        "allCollocates": analysis.all_collocates,
        "trend": analysis.trend,
        "period": analysis.period,
        "frequency": analysis.frequency,
        "trends": analysis.trends,
        "comparison": analysis.comparison,
        "shift": analysis.shift,
        "shiftSenses": analysis.shift_senses,
        "allShifts": analysis.compared,
        "keywords": analysis.keywords,
        "allKeywords": analysis.all_keywords,
    }


def changes(session: Session) -> Questions:
    """What a POST does."""
    return {
        "attach": session.attach,
        "detach": session.detach,
        "grouping": session.keep_grouping,
        "draft": session.keep_draft,
        "edit": session.editor.edit,
        "judge": senses.judge,
    }


class Question(NamedTuple):
    """One request. Whatever is wrong with a parameter is said in a sentence."""

    session: Session
    query: QueryParams
    body: bytes

    def put_to(self, function: Callable[..., Any]) -> Any:
        return function(*map(self._argument, signature(function).parameters.values()))

    def _argument(self, parameter: Parameter) -> object:
        name, kind, session = parameter.name, parameter.annotation, self.session
        subjects = {maps.Maps: session.maps, Study: session.study, Model: session.model}
        if kind in subjects:
            return self.put_to(subjects[kind])
        if hasattr(kind, "_fields"):  # A named tuple stands for several parameters.
            return self.put_to(kind)
        if name == "body":
            return self.body if kind is bytes else self._decoded(kind)
        if kind == tuple[str, ...]:
            return tuple(self.query.getlist(name))
        if parameter.default is not Parameter.empty and not self.query.get(name):
            return parameter.default
        if name not in self.query:
            raise WordfieldError(f"The parameter {name} is missing.")
        if kind == BookNames:
            return self._books(name)
        allowed, fault = _ALLOWED[kind]
        try:
            return convert(self.query[name], allowed, strict=False)
        except ValidationError:
            raise WordfieldError(f"{name} {fault}.") from None

    def _decoded(self, kind: Any) -> object:
        try:
            return json.decode(self.body, type=kind)
        except DecodeError as error:
            raise WordfieldError(f"That is no change that the explorer knows: {error}.") from error

    def _books(self, name: str) -> BookNames:
        books = self.put_to(self.session.maps).corpus.books
        chosen: set[int] = set()
        for part in filter(None, self.query[name].split(",")):
            found = _RANGE.fullmatch(part)
            if not found or not int(found[1]) <= int(found[2] or found[1]) < len(books):
                raise WordfieldError(
                    f"{name} must be numbers from 0 to {len(books) - 1}, or ranges of them."
                )
            chosen.update(range(int(found[1]), int(found[2] or found[1]) + 1))
        return tuple(books[number] for number in sorted(chosen))
