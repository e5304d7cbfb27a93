"""Reading a request's parameters. Whatever is wrong with one is said in a sentence."""

import re
from typing import Annotated, Any

from msgspec import DecodeError, Meta, ValidationError, convert, json
from starlette.datastructures import QueryParams

from .._errors import WordfieldError
from .._progress import Report
from ._wire import Books

_LONGEST_TEXT = 1000
_INTEGER = Annotated[int, Meta(ge=0, lt=10**9)]
_NUMBER = Annotated[float, Meta(gt=-1e9, lt=1e9)]
_RANGE = re.compile(r"([0-9]{1,9})(?:-([0-9]{1,9}))?")


class Question:
    """The parameters of one request, and the callback that a slow answer reports to."""

    def __init__(self, parameters: QueryParams, progress: Report) -> None:
        self._parameters, self.progress = parameters, progress

    def texts(self, name: str) -> tuple[str, ...]:
        return tuple(self._parameters.getlist(name))

    def text(self, name: str, default: str | None = None) -> str:
        text = self._given(name) if default is None else self._parameters.get(name, default)
        if len(text) > _LONGEST_TEXT:
            raise WordfieldError(f"{name} is longer than {_LONGEST_TEXT:,} characters.")
        return text

    def integer(self, name: str, default: int | None = None) -> int:
        if default is not None and name not in self._parameters:
            return default
        return self._converted(name, _INTEGER, "a whole number")

    def number(self, name: str) -> float:
        return self._converted(name, _NUMBER, "a number")

    def books(self, name: str, n_books: int) -> Books:
        """Book numbers, from ranges such as 0-36,40."""
        books: set[int] = set()
        for part in filter(None, self._given(name).split(",")):
            found = _RANGE.fullmatch(part)
            if not found or not int(found[1]) <= int(found[2] or found[1]) < n_books:
                raise WordfieldError(
                    f"{name} must be numbers from 0 to {n_books - 1}, or ranges of them."
                )
            books.update(range(int(found[1]), int(found[2] or found[1]) + 1))
        return tuple(sorted(books))

    def _converted(self, name: str, kind: Any, described: str) -> Any:
        try:
            return convert(self._given(name), kind, strict=False)
        except ValidationError:
            raise WordfieldError(f"{name} must be {described}.") from None

    def _given(self, name: str) -> str:
        if name not in self._parameters:
            raise WordfieldError(f"The parameter {name} is missing.")
        return self._parameters[name]


def decoded(body: bytes, kind: Any, what: str) -> Any:
    """The JSON of a POST as a value of this kind."""
    try:
        return json.decode(body, type=kind)
    except DecodeError as error:
        raise WordfieldError(f"That is no {what} that the explorer knows: {error}.") from error
