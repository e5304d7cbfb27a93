"""The spelling of a query: phrases, `a|b`, `*`, `?` and `{lemma}`.

A bar between spaces parts whole phrases (`new deal | great society`), and one without parts the
words of one place (`social|national security`). A token of the corpus is always taken as itself.
A query that begins with `case:` matches capitals as they were typed.
"""

import re
from collections.abc import Iterable
from dataclasses import replace
from fnmatch import translate
from itertools import chain, pairwise, product
from math import prod
from typing import Literal, NamedTuple

from .._errors import WordfieldError
from ..reading import Tokenizer
from ._vocabulary import Vocabulary

CASE = "case:"

_MOST_CHARACTERS = 10_000
_MOST_PHRASES = 100
_LEMMA = re.compile(r"\{([^{}*?:]+)(?::(\w+))?\}")
_REGULAR = re.compile(r"[][()^$+\\]|\.[*?]")
_WILDCARD = re.compile(r"[*?]")
_QUOTES = '"“”„«»,;'


class Term(NamedTuple):
    """What matches one token."""

    kind: Literal["word", "pattern", "lemma"]
    text: str
    language: str | None = None

    def __str__(self) -> str:
        if self.kind == "lemma":
            return f"{{{self.text}:{self.language}}}" if self.language else f"{{{self.text}}}"
        return self.text

    def fits(self, forms: Iterable[str]) -> list[int]:
        """Which of these forms a word or a pattern matches."""
        if self.kind != "pattern":
            return [i for i, form in enumerate(forms) if form == self.text]
        # Beside a wildcard, a Greek sigma may or may not end the word.
        match = re.compile(translate(re.sub("[σς]", "[σς]", self.text.replace("[", "[[]")))).match
        return [i for i, form in enumerate(forms) if match(form)]

    def folded(self, vocabulary: Vocabulary) -> "Term":
        """As the corpus spells it."""
        return self._replace(text=vocabulary.tokenizer.normalize(self.text))


ANY = Term("pattern", "*")
TypedWord = tuple[Term, ...]  # What was typed as one word, such as `well-known`.
Place = tuple[Term, ...]  # The terms that may stand for one token.
Phrase = list[Place]


class Query(NamedTuple):
    """A query's one spelling, and the phrases that it asks for.

    If it is `cased`, its terms keep their capitals, though the corpus's tokens have none.
    """

    spelling: str
    phrases: list[Phrase]
    cased: bool = False


def parse(vocabulary: Vocabulary, query: str) -> Query:
    if not isinstance(query, str):
        raise TypeError(f"A query must be a string, not {type(query).__name__}.")
    if len(query) > _MOST_CHARACTERS:
        raise WordfieldError(f"A query has at most {_MOST_CHARACTERS:,} characters.")
    tokenizer = vocabulary.tokenizer
    if (whole := _QueryParser(vocabulary, tokenizer).token(query)) is not None:
        return Query(whole, [[(Term("word", whole),)]])
    cased = query.lstrip().lower().startswith(CASE)
    text = query.lstrip()[len(CASE) :] if cased else query
    cased &= not (tokenizer.keep_case or tokenizer.exact)
    parser = _QueryParser(vocabulary, replace(tokenizer, keep_case=True) if cased else tokenizer)
    try:
        parts = re.split(r"(?<=\s)\||\|(?=\s)", text)
        typed = [parser.choices(part) for part in parts]
        if not all(typed):
            raise WordfieldError("| needs a word on each side" if parts[1:] else "it has no word")
        if all(len(choices) == 1 for choices in typed):
            typed = [[sorted({run for (runs,) in typed for run in runs}, key=_spelled)]]
        phrases = [phrase for choices in typed for phrase in _phrases(choices)]
        if any(all(ANY in place for place in phrase) for phrase in phrases):
            raise WordfieldError("* alone matches every word. Add letters, or another word")
    except WordfieldError as error:
        raise WordfieldError(f'The query "{query}" cannot be read: {error}.') from None
    spelling = " | ".join(sorted({" ".join(map(_spelling, choices)) for choices in typed}))
    return Query(CASE * cased + spelling, phrases, cased)


class _QueryParser(NamedTuple):
    vocabulary: Vocabulary
    tokenizer: Tokenizer

    def token(self, typed: str) -> str | None:
        """The token of the corpus that is spelled so, if there is one.

        A phrase of kept words comes before a rare token, as the list of those is slow to unpack.
        """
        vocabulary = self.vocabulary
        spellings = typed, vocabulary.tokenizer.normalize(typed.strip())
        found = next((word for word in spellings if word in vocabulary.index), None)
        if not found and not all(part in vocabulary.index for part in spellings[1].split(" ")):
            found = next((word for word in spellings if word in vocabulary.types), None)
        own = self.tokenizer == vocabulary.tokenizer
        return found if own or found is None else self.tokenizer.normalize(typed.strip())

    def choices(self, phrase: str) -> list[list[TypedWord]]:
        """The alternatives at each place. Punctuation between the words is passed over."""
        choices = []
        for word in phrase.split():
            whole = "|" not in word or self.token(word) is not None
            runs = {self.run(part) for part in ([word] if whole else word.split("|"))}
            if () in runs and not whole:
                raise WordfieldError("| needs a word on each side")
            if () not in runs:
                choices.append(sorted(runs, key=_spelled))
        return choices

    def run(self, typed: str) -> TypedWord:
        tokenizer = self.tokenizer
        if (token := self.token(typed)) is not None:
            return (Term("word", token),)
        if not tokenizer.exact:
            typed = typed.strip(_QUOTES)
            if found := _REGULAR.search(typed):
                raise WordfieldError(
                    f"{found[0]} has no meaning here. Use * for any letters, ? for one, and a|b "
                    "for either word"
                )
        if lemma := _LEMMA.fullmatch(typed):
            return (Term("lemma", tokenizer.normalize(lemma[1]), lemma[2] and lemma[2].lower()),)
        if "{" in typed or "}" in typed:
            raise WordfieldError("braces go round one whole word, as in {bear}")
        if not _WILDCARD.search(typed):
            return tuple(Term("word", word) for word in tokenizer.tokenize(typed))
        # A wildcard stands for letters, so l'h* is cut where l'ha would be.
        spans = tokenizer.spans(_WILDCARD.sub("a", re.sub(r"[*?](?=['’ʼ])", "l", typed)))
        whole, parts = self.term(typed), tuple(self.term(typed[a:b]) for a, b in spans)
        if parts == (whole,) or whole.folded(self.vocabulary).fits(self.vocabulary.types):
            return (whole,)
        # In a script without spaces, the letter that stood in would make a word by itself.
        touching = (a for (_, b), (a, _) in pairwise(spans) if a == b and typed[a - 1].isalpha())
        return (whole,) if any(touching) else parts

    def term(self, typed: str) -> Term:
        text = re.sub(r"\*+", "*", self.tokenizer.normalize(typed))
        return Term("pattern" if _WILDCARD.search(text) else "word", text)


def _phrases(choices: list[list[TypedWord]]) -> list[Phrase]:
    """Single words share a place; an alternative of several words makes a phrase of its own."""
    options = []
    for runs in choices:
        single = tuple(run[0] for run in runs if len(run) == 1)
        longer: list[Phrase] = [[(term,) for term in run] for run in runs if len(run) > 1]
        options.append([[single], *longer] if single else longer)
    if prod(map(len, options)) > _MOST_PHRASES:
        raise WordfieldError(f"it stands for more than {_MOST_PHRASES} phrases")
    return [list(chain.from_iterable(parts)) for parts in product(*options)]


def _spelled(run: TypedWord) -> str:
    return "-".join(map(str, run))


def _spelling(runs: list[TypedWord]) -> str:
    return " ".join(map(str, runs[0])) if len(runs) == 1 else "|".join(map(_spelled, runs))
