"""A filter on metadata, such as `year >= 1900 and party in (Whig, Federalist)`.

It is parsed here and never run as code. As in SQL, a comparison with a missing value is neither
true nor false, so that the document passes neither it nor its negation.
"""

import operator
import re
from collections.abc import Callable
from difflib import get_close_matches
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .._errors import WordfieldError, warn
from ..reading import column_key, date, number
from ._column import Column
from ._metadata import Metadata

Truth = NDArray[np.int8]  # For each document: 1 true, -1 false, 0 unknown.

_LONGEST = 10_000
_DEEPEST = 50
_TOKEN = re.compile(
    r"""\s*(?:"(?P<a>[^"]*)"|'(?P<b>[^']*)'|`(?P<c>[^`]*)`|[“‘](?P<d>[^”’]*)[”’]"""
    r"""|(?P<sign>[<>=!]=|<>|[<>=()\[\],]|&&?|\|\|?)|(?P<word>[^\s<>=!()\[\],&|"'`][^\s<>=!()\[\],&|"]*))"""
)
_KEYWORDS = {"and", "or", "not", "in", "is", "contains"}
_SYNONYMS = {"==": "=", "<>": "!=", "[": "(", "]": ")", "&": "and", "&&": "and", "|": "or"}
_SYNONYMS["||"] = "or"
_TESTS = {"=": operator.eq, "!=": operator.ne, "<": operator.lt, "<=": operator.le}
_TESTS |= {">": operator.gt, ">=": operator.ge}
_MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<=", "=": "=", "!=": "!="}


class _Lexeme(NamedTuple):
    kind: str  # "word", "quoted", "end", or the sign or keyword itself.
    text: str


def passing(metadata: Metadata, where: str, *, quiet: bool = False) -> NDArray[np.bool_]:
    """Which documents the filter lets through. Unless `quiet`, it warns of likely mistakes."""
    if not isinstance(where, str):
        raise TypeError(f'A filter is a string like "year >= 1900", not {type(where).__name__}.')
    parser = _FilterParser(metadata, where)
    truth = parser.whole()
    if unknown := int((truth == 0).sum()):
        parser.notes.append(f"Documents left out for lack of a value to filter by: {unknown:,}.")
    if not (truth > 0).any():
        raise WordfieldError(" ".join([f'No document passes the filter "{where}".', *parser.notes]))
    for note in [] if quiet else parser.notes:
        warn(note)
    return truth > 0


class _FilterParser:
    """Recursive descent: `or` binds least, then `and`, then `not`."""

    def __init__(self, metadata: Metadata, text: str) -> None:
        self.notes: list[str] = []
        self._metadata, self._text = metadata, text
        if len(text) > _LONGEST:
            raise WordfieldError(f"The filter is longer than the limit of {_LONGEST:,} characters.")
        self._tokens, at = [_Lexeme("end", "")], 0
        while at < len(text.rstrip()):
            if not (found := _TOKEN.match(text, at)):
                raise self._mistake(f"there is an unclosed quote or a stray sign at {text[at:]}")
            self._tokens.insert(1, _token(found))
            at = found.end()

    def whole(self) -> Truth:
        truth = self._either(0)
        self._expect("end", '"and", "or" or the end')
        return truth

    def _take(self, *kinds: str) -> _Lexeme | None:
        return self._tokens.pop() if self._tokens[-1].kind in kinds else None

    def _expect(self, kind: str, wanted: str) -> None:
        if not self._take(kind):
            raise self._unexpected(wanted)

    def _unexpected(self, wanted: str) -> WordfieldError:
        kind, text = self._tokens[-1]
        return self._mistake(f"{wanted} must come {'next' if kind == 'end' else f'before {text}'}")

    def _mistake(self, cause: str) -> WordfieldError:
        return WordfieldError(
            f'Cannot read the filter "{self._text[:200]}": {cause[:200]}. '
            'Write it like: year >= 1900 and party in (Whig, "Free Soil").'
        )

    def _either(self, depth: int) -> Truth:
        truth = self._both(depth)
        while self._take("or"):
            truth = np.maximum(truth, self._both(depth))
        return truth

    def _both(self, depth: int) -> Truth:
        truth = self._one(depth)
        while self._take("and"):
            truth = np.minimum(truth, self._one(depth))
        return truth

    def _one(self, depth: int) -> Truth:
        if depth > _DEEPEST:
            raise self._mistake(f"it is nested past the limit of {_DEEPEST} levels")
        if self._take("not"):
            return -self._one(depth + 1)
        if self._take("("):
            truth = self._either(depth + 1)
            self._expect(")", "a closing bracket")
            return truth
        first = self._value("a column's name")
        bound = date(first) is not None or number(first) is not None
        if bound and first not in self._metadata and self._tokens[-1].kind in _TESTS:
            return self._between(first)
        return self._test(self._metadata._column(first))

    def _between(self, bound: str) -> Truth:
        """`1900 <= year`, which may go on: `< 1950`."""
        sign = _MIRRORED[self._tokens.pop().kind]
        column = self._metadata._column(self._value("a column's name"))
        truth = self._compare(column, sign, bound)
        return np.minimum(truth, self._test(column)) if self._tokens[-1].kind in _TESTS else truth

    def _test(self, column: Column) -> Truth:
        if sign := self._take(*_TESTS):
            return self._compare(column, sign.kind, self._value("a value"))
        if self._take("is"):
            negated = self._take("not") is not None
            if self._tokens[-1].text.lower() not in ("missing", "null", "none", "na"):
                raise self._unexpected('"missing"')
            self._tokens.pop()
            return np.where(column.missing() != negated, 1, -1).astype(np.int8)
        negated = self._take("not") is not None
        if self._take("contains"):
            part = column_key(self._value("a value"))
            truth = _each(column, [part in column_key(cell) for cell in column.cells])
        else:
            self._expect("in", "a comparison such as = or >=")
            self._expect("(", "a list in brackets")
            truth = self._compare(column, "=", self._value("a value"))
            while self._take(",") and self._tokens[-1].kind != ")":
                truth = np.maximum(truth, self._compare(column, "=", self._value("a value")))
            self._expect(")", "a comma or a closing bracket")
        return -truth if negated else truth

    def _value(self, wanted: str) -> str:
        """Quoted text, or bare words up to the next sign or keyword."""
        if quoted := self._take("quoted"):
            return quoted.text
        words = [token.text for token in iter(lambda: self._take("word"), None)]
        if not words:
            raise self._unexpected(wanted)
        return " ".join(words)

    def _compare(self, column: Column, sign: str, value: str) -> Truth:
        kind, parsed = column.values[:2]
        test: Callable[[Any, Any], bool] = _TESTS[sign]
        wanted = date(value) if kind == "date" else number(value)
        if wanted is None and kind == "number" and len(year := date(value) or ()) == 1:
            wanted = year[0]  # 405 BC
        elif wanted is None and kind == "date" and any(map(number, column.cells)):  # Unix time
            wanted, parsed = number(value), list(map(number, column.cells))
        is_code = kind == "text" and sign in ("=", "!=") and value in column.cells
        if parsed is None or is_code or (kind == "text" and wanted is None):
            return self._compare_text(column, sign, value)
        if wanted is None or (isinstance(wanted, tuple) and wanted != date(value, True)):
            example = "1945 or 1945-09-02" if kind == "date" else "1945"
            raise self._mistake(f'"{column.name}" needs a {kind} such as {example}, not "{value}"')
        if not isinstance(wanted, tuple):
            return _each(column, [None if v is None else test(v, wanted) for v in parsed])
        if len(wanted) > 1 and column.values.odd is not None:
            raise column.refusal("it cannot be compared with a month or a day")
        # A date is compared as precisely as the filter gives it. One that is vaguer may be unknown.
        return _each(
            column,
            [
                None
                if v is None or (len(v) < len(wanted) and v == wanted[: len(v)])
                else test(v[: len(wanted)], wanted)
                for v in parsed
            ],
        )

    def _compare_text(self, column: Column, sign: str, value: str) -> Truth:
        keys, key = list(map(column_key, column.cells)), column_key(value)
        if sign not in ("=", "!="):
            if number(value) is not None or date(value):
                raise column.refusal(f"it cannot be compared with {value}")
        elif key not in keys:
            near = get_close_matches(value, column.cells[:10_000], n=3)
            advice = f" Did you mean: {', '.join(near)}?" if near else ""
            self.notes.append(f'No document has "{value}" as its {column.name}.{advice}')
        return _each(column, [_TESTS[sign](cell, key) for cell in keys])


def _token(found: re.Match[str]) -> _Lexeme:
    text = found[found.lastgroup or 0]
    if found.lastgroup == "sign" or (found.lastgroup == "word" and text.lower() in _KEYWORDS):
        return _Lexeme(_SYNONYMS.get(text, text.lower()), text)
    return _Lexeme("word" if found.lastgroup == "word" else "quoted", text)


def _each(column: Column, per_cell: list[Any]) -> Truth:
    truths = [0 if holds is None else 2 * holds - 1 for holds in per_cell]
    return np.array([*truths, 0], np.int8)[column.codes]
