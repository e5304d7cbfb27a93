"""What a word is. Books, queries and passages all go through this one tokeniser."""

import re
import unicodedata
from dataclasses import dataclass
from functools import cache
from itertools import accumulate, pairwise
from typing import Any

# Unicode noncharacters, which are reserved for a program's own use, annotate the stored text.
JOIN = "\ufdd0"  # A line end that does not separate words.
OPEN, CLOSE = "\ufdd1", "\ufdd2"  # Around each token of a text that came already split.
BREAK = "\ufdd3"  # While reading only: for a hyphen at a line's end.
WRAP = "\v"  # A line end that the numbering of lines does not count.
MAY_JOIN = "\u2060"  # Unseen, and at a line's end a hyphen like any other.
HYPHENS = f"-‐⸗\xad¬{MAY_JOIN}"
# ASCII that is never part of a word. A full stop or a comma can be, but only between digits.
OUTSIDE_WORDS = b'\t\v!"#$%&()*+-/:;<=>?@[\\]^`{|}~'

Token = str | tuple[str, str]  # A word, or a word with its lemma.

# A saved model keeps its rules. Version 1 had none for particular languages and scripts.
RULES = 2

# Letters of the scripts that put no space between words.
UNSPACED = r"[[\p{L}\p{Nl}]&&[\p{scx=Han}\p{scx=Hiragana}\p{scx=Katakana}\p{lb=SA}]--ʼ]"

# Soft hyphens, direction marks and variation selectors: inside a word, but not of its spelling.
_INVISIBLE = "\xad\u200e\u200f\u2060\ufeff\ufe00-\ufe0f\U000e0100-\U000e01ef" + JOIN
_RUN = rf"{UNSPACED}[{UNSPACED}\p{{M}}{_INVISIBLE}]*+"
_HIDDEN = re.compile(f"[{_INVISIBLE}]")
_SHOWN = re.compile(f"[^{_INVISIBLE}]")
_WRAPPED = re.compile(f"{JOIN}[^\0]*")
# The long s, ligatures, and full-width or half-width forms.
_TYPOGRAPHIC = re.compile("[ſ\ufb00-\ufb06\uff10-\uff9f]+")
# No unspaced script lies below Thai, and this test is far quicker than the exact one.
_THAI = "\u0e00"
_FROM_THAI = re.compile(f"[{_THAI}-\u1fff\u2070-\U0010ffff]")

_APOSTROPHE = "['’ʼ]"
_TATWEEL = "\u0640\u06e5\u06e6"  # And two small letters of recitation: no word starts with these.
# A quote before the last letter, or before that and an ending, marks a Hebrew acronym.
_GERSHAYIM = r'["”](?<=[א-ת]\p{M}*.)(?=[א-ת]\p{M}*(?:י?ים|י?ות|ית|י)?(?![א-ת\p{M}]))'
# The articles, pronouns and prepositions that French, Italian and Catalan join to the next word.
_ELIDED = (
    "[cçdjlmnstv]|(?:jus|lors|puis|quoi)?qu|(?:a|co|da|de|ne|que|su|be)ll|[ad]?a?gl|degl|ch|anch|"
    "(?:ness|ciasc|qualc|alc)?un|quest|com|dov|cos|senz|mezz|tutt|nient|[stq]u?ant|buon|grand|"
    "(?:v|tr|c)ent|(?:quar|cinqu|sess|sett|ott|nov)ant"
)
_VOWEL = r"[aeiouyhàáâäèéêëìíîïòóôöùúûüœæ0-9]"
# No English contraction has a vowel after one of these, so no language need be named.
_ELISION = rf"(?=\w{{1,9}}+{_APOSTROPHE})(?i:(?:{_ELIDED}){_APOSTROPHE}(?={_VOWEL}))"
_ELIDING = (None, "fr", "it", "ca", "oc", "frm", "fro")

# Optional vowel and recitation marks of Arabic and Syriac.
_OPTIONAL = re.compile(
    f"[{_TATWEEL}\u0610-\u061a\u064b-\u0652\u0670\u06d6-\u06dc\u06df-\u06e4\u06e7-\u06ed\u0730-\u074a]"
)
_STRESS = re.compile("\u0301(?<=[аеиоуыэюяіїєАЕИОУЫЭЮЯІЇЄ].)")
_HEBREW_POINTS = re.compile("[\u0591-\u05bd\u05bf\u05c1\u05c2\u05c4\u05c5\u05c7]")
_HEBREW_QUOTES = re.compile("(?<=[\u0591-\u05ea])['\"”](?=[א-ת])")
# The shapes that an Arabic letter takes within a word, which PDFs often hold in its place.
_SHAPED = re.compile("[\ufb50-\ufbb1\ufbd3-\ufc5d\ufc64-\ufdc7\ufe80-\ufefc]+")
_GREEK = re.compile("[\u0370-\u03ff\u1f00-\u1fff][\u0300-\u036f\u0370-\u03ff\u1f00-\u1fff]*")
_PERSIAN = str.maketrans("يكى", "یکی")
_SCRIPTS = "\u0370-\u03ff\u0591-\u074a\u1f00-\u1fff\ufb50-\ufefc"
_IN_THESE_SCRIPTS = re.compile(f"[{_SCRIPTS}][{_SCRIPTS}\u0300-\u036f'\"”\0\n]*")


@cache
def pattern(source: str) -> Any:
    """Compile with Unicode properties and set operations, on first use: a query seldom needs it."""
    import regex

    return regex.compile(source, regex.VERSION1)


def marked(token: str) -> str:
    return f"{OPEN}{unmarked(token)}{CLOSE}"


def unmarked(text: str) -> str:
    """A user's text, rid of the characters that we reserve."""
    for mark in (JOIN, OPEN, CLOSE, BREAK):
        text = text.replace(mark, "\ufffd")
    return text


@cache
def _token(language: str | None, rules: int) -> str:
    letter = rf"[[a-zA-Z0-9\p{{L}}\p{{Nd}}\p{{Nl}}]--{UNSPACED}--ʼ]"
    # new_york, col·lecció, Hebrew acronyms, Persian and Indic joiners, and 3.14 or 1,000.
    links = [r"[_·׳״\u200c\u200d]", r"[.,](?<=\d.)(?=\d)"]
    first, elided = letter, ""
    if rules > 1:
        first, elided = f"[{letter}--[{_TATWEEL}]]", _ELISION if language in _ELIDING else ""
        links.append(_GERSHAYIM)
    if language not in ("it", "ca"):  # In these every apostrophe stands between two words.
        links.append(_APOSTROPHE)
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
        return self.language in ("tr", "az", "crh", "gag")

    @property
    def gaps(self) -> str:
        """A character class that no token crosses."""
        return r"\s" if self.exact else r"[\s。，、！？；]"

    def tokenize(self, text: str, *, line_ends: bool = False) -> list[str]:
        """The normalised words of `text`; with `line_ends`, a line end or BREAK is a token too."""
        if self.exact:
            return re.findall(r"\S+|\n" if line_ends else r"\S+", text)
        # Letting go of the interpreter for each word would cost threads more than it gains.
        token = pattern(f"[\n{BREAK}]|" * line_ends + _token(self.language, self.rules))
        words = token.findall(text, concurrent=False)
        if _FROM_THAI.search(text):
            words = [w for run in words for w in ((run,) if run < _THAI else _segment(run))]
        joined = "\0".join(words)
        if line_ends:
            joined = _WRAPPED.sub(lambda end: end[0] + "\0\n" * end[0].count(JOIN), joined)
        return self.normalize(joined).split("\0") if words else []

    def spans(self, text: str) -> list[tuple[int, int]]:
        """Where in `text` each token of `tokenize` starts and stops."""
        if self.exact:
            return [found.span() for found in re.finditer(r"\S+", text)]
        runs = pattern(_token(self.language, self.rules)).finditer(text, concurrent=False)
        if not _FROM_THAI.search(text):
            return [run.span() for run in runs]
        edges = (accumulate(map(len, _segment(run[0])), initial=run.start()) for run in runs)
        return [span for places in edges for span in pairwise(places)]

    def normalize(self, word: str) -> str:
        """The one spelling under which every way of typing `word` is counted."""
        if self.exact:
            return word
        word = _HIDDEN.sub("", word).replace("’", "'").replace("ʼ", "'")
        word = unicodedata.normalize("NFC", _TYPOGRAPHIC.sub(_ordinary_form, word))
        if self.rules > 1 and not word.isascii():
            word = _IN_THESE_SCRIPTS.sub(self._plain_spelling, _STRESS.sub("", word))
        if self.keep_case:
            return word
        word = word.replace("I", "ı") if self.dotless else word
        return unicodedata.normalize("NFC", word.lower().replace("i\u0307", "i"))  # Turkish İ.

    def _plain_spelling(self, run: re.Match[str]) -> str:
        """Without the marks that writers of its script may add or omit."""
        text = _OPTIONAL.sub("", _SHAPED.sub(_ordinary_form, run[0]))
        text = _HEBREW_QUOTES.sub(lambda mark: "׳" if mark[0] == "'" else "״", text)
        if self.language != "yi":  # In Yiddish the points tell letters apart.
            text = _HEBREW_POINTS.sub("", text)
        if self.language == "fa":
            text = text.translate(_PERSIAN)
        text = _GREEK.sub(_with_acute, text)
        return unicodedata.normalize("NFC", text.replace("\u0671", "\u0627"))


def _with_acute(word: re.Match[str]) -> str:
    """A Greek acute turns grave before another word."""
    return unicodedata.normalize("NFD", word[0]).replace("\u0300", "\u0301")


def _ordinary_form(found: re.Match[str]) -> str:
    return unicodedata.normalize("NFKC", found[0])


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
