"""What wordfield raises when the input, and not the program, is at fault."""

import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from numbers import Integral

_MOST_NAMED = 10
_RECORDS: ContextVar[tuple[list[str], ...]] = ContextVar("records", default=())
_ALOUD = ContextVar("aloud", default=True)


class WordfieldError(ValueError):
    """A mistake that the user can mend. The message names the cause and the remedy."""


class UnknownWordError(KeyError):
    """A word outside the vocabulary. The message says why it is missing."""

    def __str__(self) -> str:
        # KeyError would show the repr of its message.
        return str(self.args[0])


class MissingExtraError(WordfieldError, ImportError):
    """An optional library that is not installed."""


class WordfieldWarning(UserWarning):
    """Something about the input that may change how a result should be read."""


def require_at_least(minimum: int, **values: int) -> None:
    """Refuse any of the named settings that is below `minimum`, or is not a whole number."""
    for name, value in values.items():
        if not isinstance(value, Integral):
            raise TypeError(f"{name} must be a whole number, not {value!r}.")
        if value < minimum:
            raise WordfieldError(f"{name} must be {minimum} or more, not {value}.")


def require_one_of(name: str, value: object, known: Sequence[str]) -> None:
    if value not in known:
        raise WordfieldError(f"{name} must be one of {', '.join(known)}, not {value!r}.")


@contextmanager
def needing(extra: str, purpose: str) -> Iterator[None]:
    """Import an extra's libraries inside this, so that their absence gets one clear message."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise MissingExtraError(
            f"{purpose} needs {error.name}, which is not installed. "
            f'Run: pip install "wordfield[{extra}]"'
        ) from None


def warn(message: str) -> None:
    for record in _RECORDS.get():
        if message not in record:
            record.append(message)
    if _ALOUD.get():
        warnings.warn(message, WordfieldWarning, stacklevel=4)


@contextmanager
def recorded_warnings() -> Iterator[list[str]]:
    """List what `warn` says in this thread. `warnings.catch_warnings` would mix threads up."""
    record: list[str] = []
    token = _RECORDS.set((*_RECORDS.get(), record))
    try:
        yield record
    finally:
        _RECORDS.reset(token)


@contextmanager
def withheld_warnings() -> Iterator[None]:
    """What `warn` says in this thread reaches only the records that begin inside."""
    records, aloud = _RECORDS.set(()), _ALOUD.set(False)
    try:
        yield
    finally:
        _RECORDS.reset(records)
        _ALOUD.reset(aloud)


def some(names: Sequence[str], separator: str = ", ") -> str:
    """The first few of a list that may be long."""
    more = [f"and {len(names) - _MOST_NAMED:,} more"] * (len(names) > _MOST_NAMED)
    return separator.join([*names[:_MOST_NAMED], *more])


def counted(count: int, noun: str) -> str:
    """Such as "1 line" or "1,200 lines"."""
    return f"{count:,} {noun}" + ("" if count == 1 else "s")
