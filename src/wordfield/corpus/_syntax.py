"""The spelling of a query: phrases, `a|b`, `*`, `?` and `{lemma}`.

A bar between spaces parts whole phrases (`new deal | great society`), and one without parts the
words of one place (`social|national security`). A token of the corpus is always taken as itself.
"""

import re
from itertools import chain, product
from math import prod
from typing import Literal, NamedTuple

from .._errors import WordfieldError
from ._vocabulary import Vocabulary

_MOST_CHARACTERS = 10_000
_MOST_PHRASES = 100
_LEMMA = re.compile(r"\{([^{}*?:]+)(?::(\w+))?\}")
_REGULAR = re.compile(r"[][()^$+\\]|\.[*?]")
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


ANY = Term("pattern", "*")
Run = tuple[Term, ...]  # What was typed as one word, such as `well-known`.
Place = tuple[Term, ...]  # The terms that may stand for one token.
Phrase = list[Place]


def parse(vocabulary: Vocabulary, query: str) -> tuple[str, list[Phrase]]:
    """The query's one spelling, and the phrases that it asks for."""
    if not isinstance(query, str):
        raise TypeError(f"A query must be a string, not {type(query).__name__}.")
    if len(query) > _MOST_CHARACTERS:
        raise WordfieldError(f"A query has at most {_MOST_CHARACTERS:,} characters.")
    if (whole := _token(vocabulary, query)) is not None:
        return whole, [[(Term("word", whole),)]]
    try:
        parts = re.split(r"(?<=\s)\||\|(?=\s)", query)
        typed = [_choices(vocabulary, part) for part in parts]
        if not all(typed):
            raise WordfieldError("| needs a word on each side" if parts[1:] else "it has no word")
        if all(len(choices) == 1 for choices in typed):
            typed = [[sorted({run for (runs,) in typed for run in runs}, key=_spelled)]]
        phrases = [phrase for choices in typed for phrase in _phrases(choices)]
        if any(all(ANY in place for place in phrase) for phrase in phrases):
            raise WordfieldError("* alone matches every word. Add letters, or another word")
    except WordfieldError as error:
        raise WordfieldError(f'The query "{query}" cannot be read: {error}.') from None
    return " | ".join(sorted({" ".join(map(_spelling, choices)) for choices in typed})), phrases


def _token(vocabulary: Vocabulary, typed: str) -> str | None:
    """The token of the corpus that is spelled so, if there is one.

    A phrase of kept words comes before a rare token, as the list of those is slow to unpack.
    """
    spellings = typed, vocabulary.tokenizer.normalize(typed.strip())
    kept = next((word for word in spellings if word in vocabulary.index), None)
    if kept or all(part in vocabulary.index for part in spellings[1].split(" ")):
        return kept
    return next((word for word in spellings if word in vocabulary.types), None)


def _choices(vocabulary: Vocabulary, phrase: str) -> list[list[Run]]:
    """The alternatives at each place. Punctuation between the words is passed over."""
    choices = []
    for word in phrase.split():
        whole = "|" not in word or _token(vocabulary, word) is not None
        runs = {_run(vocabulary, part) for part in ([word] if whole else word.split("|"))}
        if () in runs and not whole:
            raise WordfieldError("| needs a word on each side")
        if () not in runs:
            choices.append(sorted(runs, key=_spelled))
    return choices


def _run(vocabulary: Vocabulary, typed: str) -> Run:
    tokenizer = vocabulary.tokenizer
    if (token := _token(vocabulary, typed)) is not None:
        return (Term("word", token),)
    if not tokenizer.exact:
        typed = typed.strip(_QUOTES)
        if found := _REGULAR.search(typed):
            raise WordfieldError(
                f"{found[0]} has no meaning here. Use * for any letters, ? for one, and a|b for "
                "either word"
            )
    if lemma := _LEMMA.fullmatch(typed):
        return (Term("lemma", tokenizer.normalize(lemma[1]), lemma[2] and lemma[2].lower()),)
    if "{" in typed or "}" in typed:
        raise WordfieldError("braces go round one whole word, as in {bear}")
    if "*" not in typed and "?" not in typed:
        return tuple(Term("word", word) for word in tokenizer.tokenize(typed))
    if "-" in typed and not tokenizer.exact:
        return tuple(chain.from_iterable(_run(vocabulary, part) for part in typed.split("-")))
    return (Term("pattern", re.sub(r"\*+", "*", tokenizer.normalize(typed))),)


def _phrases(choices: list[list[Run]]) -> list[Phrase]:
    """Single words share a place; an alternative of several words makes a phrase of its own."""
    options = []
    for runs in choices:
        single = tuple(run[0] for run in runs if len(run) == 1)
        longer: list[Phrase] = [[(term,) for term in run] for run in runs if len(run) > 1]
        options.append([[single], *longer] if single else longer)
    if prod(map(len, options)) > _MOST_PHRASES:
        raise WordfieldError(f"it stands for more than {_MOST_PHRASES} phrases")
    return [list(chain.from_iterable(parts)) for parts in product(*options)]


def _spelled(run: Run) -> str:
    return "-".join(map(str, run))


def _spelling(runs: list[Run]) -> str:
    return " ".join(map(str, runs[0])) if len(runs) == 1 else "|".join(map(_spelled, runs))
