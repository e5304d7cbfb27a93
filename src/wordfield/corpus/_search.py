"""Where a query's words and phrases stand in a corpus."""

import re
from dataclasses import dataclass
from difflib import get_close_matches
from fnmatch import translate
from functools import cached_property
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from .._errors import UnknownWordError
from ._index import PositionIndex, Positions
from ._lemmas import forms_of, tagged_with
from ._syntax import ANY, Phrase, Place, Term, parse
from ._vocabulary import Vocabulary


class Tokens(Protocol):
    """What a search needs of a corpus."""

    vocabulary: Vocabulary

    @cached_property
    def ids(self) -> NDArray[np.int32]: ...
    @cached_property
    def _index(self) -> PositionIndex: ...
    @cached_property
    def _document_starts(self) -> NDArray[np.int64]: ...
    @cached_property
    def _lemmas(self) -> tuple[list[str], NDArray[np.int32]] | None: ...
    def _included(self, positions: Positions) -> NDArray[np.bool_]: ...


@dataclass(frozen=True, eq=False)
class Hits:
    """What a query matched.

    `query` is its one spelling, `positions` the first token of each hit, in order, and `lengths`
    the tokens in each. `forms` counts each wording, commonest first. `word` is the id of a query
    that is one kept word, and None for any other.
    """

    query: str
    positions: Positions
    lengths: Positions
    forms: dict[str, int]
    word: int | None


def search(corpus: Tokens, query: str) -> Hits:
    """Every hit of a query, rare words included. A hit lies within one document.

    Where two alternatives start at one token, the longer is the hit. Raises WordfieldError for
    a query that cannot be read, and UnknownWordError for a word, pattern or lemma that no token
    matches, unless an alternative to it does. Known words that never meet give no hits.
    """
    spelling, phrases = parse(corpus.vocabulary, query)
    found, unknown = [], []
    for phrase in sorted(phrases, key=len, reverse=True):
        try:
            found.append((_starts(corpus, phrase), len(phrase)))
        except UnknownWordError as error:
            unknown.append(error)
    if not found:
        raise unknown[0]
    positions = np.concatenate([starts for starts, _ in found])
    lengths = np.concatenate([np.full(len(starts), length) for starts, length in found])
    if len(found) > 1:
        positions, firsts = np.unique(positions, return_index=True)
        lengths = lengths[firsts]
    word = corpus.vocabulary.index.get(spelling)
    if phrases != [[(Term("word", spelling),)]]:
        word = None
    forms = count_forms(corpus, positions, lengths) if word is None else {spelling: len(positions)}
    return Hits(spelling, positions, lengths, forms, word)


def count_forms(corpus: Tokens, positions: Positions, lengths: Positions) -> dict[str, int]:
    """How often each wording stands at these places, commonest first."""
    vocabulary, forms = corpus.vocabulary, {}
    for length in np.unique(lengths).tolist():
        starts = positions[lengths == length]
        kinds = np.zeros(len(starts), np.int64)
        for offset in range(length):
            pairs = kinds * len(vocabulary.type_counts) + corpus.ids[starts + offset]
            _, firsts, kinds = np.unique(pairs, return_index=True, return_inverse=True)
        rows = corpus.ids[starts[firsts, None] + np.arange(length)]
        names = vocabulary.words if rows.max() < len(vocabulary) else vocabulary.types
        for row, count in zip(rows.tolist(), np.bincount(kinds).tolist(), strict=True):
            forms[" ".join(names[i] for i in row)] = count
    return dict(sorted(forms.items(), key=lambda form: (-form[1], form[0])))


def document_bounds(corpus: Tokens, positions: Positions) -> tuple[Positions, Positions]:
    """The start and the stop of the document that holds each position."""
    following = corpus._document_starts.searchsorted(positions, "right")
    return corpus._document_starts[following - 1], corpus._document_starts[following]


def _starts(corpus: Tokens, phrase: Phrase) -> Positions:
    """Scan for the rarest place of the phrase, and test the others only there."""
    vocabulary = corpus.vocabulary
    places = {k: place for k, place in enumerate(phrase) if ANY not in place}
    tagged = {k: at for k, place in places.items() if (at := _tagged(corpus, place)) is not None}
    wanted = {
        k: np.unique(corpus.ids[tagged[k]]) if k in tagged else _ids(vocabulary, place)
        for k, place in places.items()
    }
    rarest = min(wanted, key=lambda k: vocabulary.type_counts[wanted[k]].sum())
    starts = corpus._index.among(wanted.pop(rarest)).astype(np.int64, copy=False) - rarest
    if len(phrase) > 1:
        starts = starts[starts >= 0]
        starts = starts[starts + len(phrase) <= document_bounds(corpus, starts)[1]]
    for k, ids in wanted.items():
        starts = starts[np.isin(corpus.ids[starts + k], ids)]
    for k, positions in tagged.items():
        starts = starts[np.isin(starts + k, positions)]
    return starts[corpus._included(starts)]


def _tagged(corpus: Tokens, place: Place) -> Positions | None:
    """The tokens that fit a place with a lemma, if the files gave each token its own."""
    if all(term.kind != "lemma" for term in place) or corpus._lemmas is None:
        return None
    vocabulary, ids = corpus.vocabulary, corpus.ids
    fits = np.isin(ids, [i for t in place if t.kind != "lemma" for i in _matches(vocabulary, t)])
    for _, lemma, language in (term for term in place if term.kind == "lemma"):
        fits |= tagged_with(vocabulary, ids, *corpus._lemmas, lemma, language)
    if not fits.any():
        raise UnknownWordError(f'"{"|".join(map(str, place))}" matches no word of these texts.')
    return np.flatnonzero(fits)


def _ids(vocabulary: Vocabulary, place: Place) -> Positions:
    ids = np.unique([i for term in place for i in _matches(vocabulary, term)])
    if len(ids):
        return ids
    if len(place) == 1 and place[0].kind == "word":
        near = get_close_matches(place[0].text.lower(), vocabulary.words, n=4, cutoff=0.7)
        advice = f" Near spellings: {', '.join(near)}." if near else ""
        raise UnknownWordError(f'"{place[0]}" was never seen in these texts.{advice}')
    raise UnknownWordError(f'"{"|".join(map(str, place))}" matches no word of these texts.')


def _matches(vocabulary: Vocabulary, term: Term) -> list[int]:
    if term.kind == "pattern":
        fits = re.compile(translate(term.text.replace("[", "[[]"))).match
        return [i for i, form in enumerate(vocabulary.types) if fits(form)]
    if term.kind == "lemma" and not vocabulary._settings["lemma"]:
        return forms_of(vocabulary, term.text, term.language)
    if term.text in vocabulary.index:
        return [vocabulary.index[term.text]]
    return [i for i, form in enumerate(vocabulary.types) if form == term.text]
