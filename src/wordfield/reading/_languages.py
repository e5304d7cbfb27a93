"""What languages and scripts add to the rules for a word."""

import re
import unicodedata

from .._errors import WordfieldError

APOSTROPHE = "['’ʼ]"
DOTLESS_I = ("tr", "az", "crh", "gag")
TATWEEL = "\u0640\u06e5\u06e6"  # And two small letters of recitation: no word starts with these.
# A quote before the last letter, or before that and an ending, marks a Hebrew acronym.
GERSHAYIM = r'["”](?<=[א-ת]\p{M}*.)(?=[א-ת]\p{M}*(?:י?ים|י?ות|ית|י)?(?![א-ת\p{M}]))'

# The articles, pronouns and prepositions that French, Italian and Catalan join to the next word.
_ELIDED = (
    "[cçdjlmnstv]|(?:jus|lors|puis|quoi)?qu|(?:a|co|da|de|ne|que|su|be)ll|[ad]?a?gl|degl|ch|anch|"
    "(?:ness|ciasc|qualc|alc)?un|quest|com|dov|cos|senz|mezz|tutt|nient|[stq]u?ant|buon|grand|"
    "(?:v|tr|c)ent|(?:quar|cinqu|sess|sett|ott|nov)ant"
)
_VOWEL = r"[aeiouyhàáâäèéêëìíîïòóôöùúûüœæ0-9]"
_ELIDING = (None, "fr", "it", "ca", "oc", "frm", "fro")

# Optional vowel and recitation marks of Arabic and Syriac.
_OPTIONAL = re.compile(
    f"[{TATWEEL}\u0610-\u061a\u064b-\u0652\u0670\u06d6-\u06dc\u06df-\u06e4\u06e7-\u06ed\u0730-\u074a]"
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


def checked_language(language: str | None) -> str | None:
    """The shortest ISO 639 code for a tag such as fr, fra, fre or fr-CA."""
    if language is None:
        return None
    from langcodes import Language

    if not (found := re.fullmatch(r"([a-z]{2,3})(?:[-_][\w-]+)?", str(language).strip().lower())):
        raise WordfieldError(f'--language takes a code such as en, fr or tr, not "{language}".')
    return Language.get(found[1]).language


def elision(language: str | None) -> str | None:
    """The pattern of an elided word such as l', which is a token of its own.

    No English contraction has a vowel after one of these, so no language need be named.
    """
    if language not in _ELIDING:
        return None
    return rf"(?=\w{{1,9}}+{APOSTROPHE})(?i:(?:{_ELIDED}){APOSTROPHE}(?={_VOWEL}))"


def apostrophe_links(language: str | None) -> bool:
    """In Italian and Catalan every apostrophe stands between two words."""
    return language not in ("it", "ca")


def plain_spelling(text: str, language: str | None) -> str:
    """Composed text without the marks that writers of its script may add or omit."""
    if text.isascii():
        return text
    return _IN_THESE_SCRIPTS.sub(lambda run: _plain(run[0], language), _STRESS.sub("", text))


def _plain(text: str, language: str | None) -> str:
    text = _OPTIONAL.sub("", _SHAPED.sub(lambda run: unicodedata.normalize("NFKC", run[0]), text))
    text = _HEBREW_QUOTES.sub(lambda mark: "׳" if mark[0] == "'" else "״", text)
    if language != "yi":  # In Yiddish the points tell letters apart.
        text = _HEBREW_POINTS.sub("", text)
    if language == "fa":
        text = text.translate(_PERSIAN)
    return unicodedata.normalize("NFC", _GREEK.sub(_with_acute, text).replace("\u0671", "\u0627"))


def _with_acute(word: re.Match[str]) -> str:
    """A Greek acute turns grave before another word."""
    return unicodedata.normalize("NFD", word[0]).replace("\u0300", "\u0301")
