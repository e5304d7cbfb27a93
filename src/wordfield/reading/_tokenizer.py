"""What a word is. Books, queries and passages all go through this one tokeniser."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from itertools import accumulate, pairwise
from typing import Any

from . import _languages

# Unicode noncharacters, which are reserved for a program's own use, annotate the stored text.
JOIN = "\ufdd0"  # A line end that does not separate words.
OPEN, CLOSE = "\ufdd1", "\ufdd2"  # Around each token of a text that came already split.
BREAK = "\ufdd3"  # While reading only: for a hyphen at a line's end.
WRAP = "\v"  # A line end that the numbering of lines does not count.

# A saved model keeps its rules. Version 1 knew nothing of `_languages`.
RULES = 2

# Letters of the scripts that put no space between words.
UNSPACED = r"[[\p{L}\p{Nl}]&&[\p{scx=Han}\p{scx=Hiragana}\p{scx=Katakana}\p{lb=SA}]--ʼ]"

# Soft hyphens, direction marks and variation selectors: inside a word, but not of its spelling.
_INVISIBLE = "\xad\u200e\u200f\u2060\ufeff\ufe00-\ufe0f\U000e0100-\U000e01ef" + JOIN
_RUN = rf"{UNSPACED}[{UNSPACED}\p{{M}}{_INVISIBLE}]*+"

_NOT_SPACE = re.compile(r"\S+")
_NOT_SPACE_OR_LINE_END = re.compile(r"\S+|\n")
_HIDDEN = re.compile(f"[{_INVISIBLE}]")
_SHOWN = re.compile(f"[^{_INVISIBLE}]")
_WRAPPED = re.compile(f"{JOIN}[^\0]*")
# The long s, ligatures, and full-width or half-width forms.
_TYPOGRAPHIC = re.compile("[ſ\ufb00-\ufb06\uff10-\uff9f]+")
# No unspaced script lies below Thai, and this test is far quicker than the exact one.
_THAI = "\u0e00"
_FROM_THAI = re.compile(f"[{_THAI}-\u1fff\u2070-\U0010ffff]")


# ASCII that is never part of a word. A full stop or a comma can be, but only between digits.
OUTSIDE_WORDS = b'\t\v!"#$%&()*+-/:;<=>?@[\\]^`{|}~'


@cache
def pattern(source: str) -> Any:
    """Compile with Unicode properties and set operations, on first use: a query seldom needs it."""
    import regex

    return regex.compile(source, regex.VERSION1)


@cache
def _token(language: str | None, rules: int) -> str:
    letter = rf"[[a-zA-Z0-9\p{{L}}\p{{Nd}}\p{{Nl}}]--{UNSPACED}--ʼ]"
    # new_york, col·lecció, Hebrew acronyms, Persian and Indic joiners, and 3.14 or 1,000.
    links = [r"[_·׳״\u200c\u200d]", r"[.,](?<=\d.)(?=\d)"]
    first, elided = letter, None
    if rules > 1:
        first, elided = f"[{letter}--[{_languages.TATWEEL}]]", _languages.elision(language)
        links.append(_languages.GERSHAYIM)
    if _languages.apostrophe_links(language):
        links.append(_languages.APOSTROPHE)
    stem = rf"{first}[{letter}\p{{M}}{_INVISIBLE}]*+"
    word = rf"{stem}(?:(?:{'|'.join(links)}){stem})*+|__[a-zA-Z0-9]++__"
    # The first branch is a short cut to what `word` would match.
    return "|".join(filter(None, [r"[a-zA-Z0-9]++(?=[ \n])", elided, word, _RUN]))


@dataclass(frozen=True)
class Tokenizer:
    """Splits text into words. `exact` splits at white space alone and changes nothing."""

    keep_case: bool = False
    exact: bool = False
    language: str | None = None
    rules: int = RULES

    @property
    def dotless(self) -> bool:
        """Whether I is the capital of ı."""
        return self.language in _languages.DOTLESS_I

    @property
    def gaps(self) -> str:
        """A character class that no token crosses."""
        return r"\s" if self.exact else r"[\s。，、！？；]"

    def tokenize(self, text: str, *, line_ends: bool = False) -> list[str]:
        """The normalised words of `text`; with `line_ends`, a line end or BREAK is a token too."""
        if self.exact:
            return (_NOT_SPACE_OR_LINE_END if line_ends else _NOT_SPACE).findall(text)
        # Letting go of the interpreter for each word would cost threads more than it gains.
        token = pattern(f"[\n{BREAK}]|" * line_ends + _token(self.language, self.rules))
        words = token.findall(text, concurrent=False)
        if _FROM_THAI.search(text):
            words = [w for run in words for w in ((run,) if run < _THAI else _segment(run))]
        joined = "\0".join(words)
        if line_ends:
            joined = _WRAPPED.sub(lambda end: end[0] + "\0\n" * end[0].count(JOIN), joined)
        return self.normalize(joined).split("\0") if words else []

    def normalize(self, word: str) -> str:
        """The one spelling under which every way of typing `word` is counted."""
        if self.exact:
            return word
        word = _HIDDEN.sub("", word).replace("’", "'").replace("ʼ", "'")
        word = _TYPOGRAPHIC.sub(lambda found: unicodedata.normalize("NFKC", found[0]), word)
        word = unicodedata.normalize("NFC", word)
        if self.rules > 1:
            word = _languages.plain_spelling(word, self.language)
        if self.keep_case:
            return word
        word = word.replace("I", "ı") if self.dotless else word
        return unicodedata.normalize("NFC", word.lower().replace("i\u0307", "i"))  # Turkish İ.

    def spans(self, text: str) -> list[tuple[int, int]]:
        """Where in `text` each token of `tokenize` starts and stops."""
        if self.exact:
            return [found.span() for found in _NOT_SPACE.finditer(text)]
        token = pattern(_token(self.language, self.rules))
        spans = [found.span() for found in token.finditer(text, concurrent=False)]
        if _FROM_THAI.search(text):
            return [span for start, stop in spans for span in _subdivide(text, start, stop)]
        return spans


def _segment(run: str) -> list[str]:
    """Split unspaced text by ICU's dictionaries. What is invisible stays with the word before."""
    if run < _THAI or not pattern(UNSPACED).match(run):
        return [run]
    from icu4py.breakers import WordBreaker

    visible = _HIDDEN.sub("", run)
    words = list(WordBreaker(visible, ""))
    if visible == run:
        return words
    places = [found.start() for found in _SHOWN.finditer(run)] + [len(run)]
    return [run[places[a] : places[b]] for a, b in pairwise(accumulate(map(len, words), initial=0))]


def _subdivide(text: str, start: int, stop: int) -> Iterable[tuple[int, int]]:
    if text[start] < _THAI:
        return [(start, stop)]
    return pairwise(accumulate(map(len, _segment(text[start:stop])), initial=start))
