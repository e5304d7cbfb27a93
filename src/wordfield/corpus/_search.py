"""Where a query's words and phrases stand in a corpus."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from .._errors import UnknownWordError, WordfieldError
from ._index import Positions
from ._lemmas import Tokens, lemma_positions
from ._syntax import ANY, Phrase, Place, Term, parse
from ._vocabulary import Vocabulary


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
    spelling, phrases, cased = parse(corpus.vocabulary, query)
    found, unknown = [], []
    for phrase in sorted(phrases, key=len, reverse=True):
        try:
            found.append((_starts(corpus, phrase, cased), len(phrase)))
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
    following = corpus.document_starts.searchsorted(positions, "right")
    return corpus.document_starts[following - 1], corpus.document_starts[following]


def _starts(corpus: Tokens, phrase: Phrase, cased: bool) -> Positions:
    """Scan for the rarest place of the phrase, and test the others only there."""
    vocabulary = corpus.vocabulary
    typed = {k: place for k, place in enumerate(phrase) if ANY not in place}
    places = {k: tuple(t.folded(vocabulary) if cased else t for t in typed[k]) for k in typed}
    wanted = {k: _fitting(corpus, place) for k, place in places.items()}
    rarest = min(wanted, key=lambda k: vocabulary.type_counts[wanted[k][0]].sum())
    starts = corpus._index.among(wanted[rarest][0]).astype(np.int64, copy=False) - rarest
    if len(phrase) > 1:
        starts = starts[starts >= 0]
        starts = starts[starts + len(phrase) <= document_bounds(corpus, starts)[1]]
    for k, (ids, positions) in wanted.items():
        if positions is not None:
            starts = starts[np.isin(starts + k, positions)]
        elif k != rarest:
            starts = starts[np.isin(corpus.ids[starts + k], ids)]
    starts = starts[corpus.included(starts)]
    for k, place in typed.items() if cased else ():
        starts = starts[_written_so(corpus, place, starts + k)]
    return starts


def _written_so(corpus: Tokens, place: Place, positions: Positions) -> NDArray[np.bool_]:
    """Where the text has the capitals of one of these terms; of a lemma, its first letter's."""
    if not corpus.has_text:
        raise WordfieldError("This model was saved without its text, so it cannot match case.")
    vocabulary, written = corpus.vocabulary, []
    cased = replace(vocabulary.tokenizer, keep_case=True)
    for passage, i in zip(corpus.passages(positions, 0), corpus.ids[positions], strict=True):
        word, token = cased.normalize(passage.word), vocabulary.types[i]
        if vocabulary.tokenizer.normalize(word) != token:  # A lemma, or a part of a contraction.
            word = token.capitalize() if word[:1].isupper() else token
        written.append(word)
    fits = np.zeros(len(positions), bool)
    for term in place:
        if term.kind != "lemma" or vocabulary._settings["lemma"]:
            fits[term.fits(written)] = True
        else:
            uses = lemma_positions(corpus, term.folded(vocabulary).text, term.language)
            alike = [word[:1].isupper() == term.text[:1].isupper() for word in written]
            fits |= np.isin(positions, uses) & np.array(alike, bool)
    return fits


def _fitting(corpus: Tokens, place: Place) -> tuple[Positions, Positions | None]:
    """The types that fit a place; and its very tokens, if a lemma makes those fewer."""
    vocabulary = corpus.vocabulary
    lemmas = [term for term in place if term.kind == "lemma" and not vocabulary._settings["lemma"]]
    ids = np.unique([i for term in place if term not in lemmas for i in _matches(vocabulary, term)])
    positions = None
    if lemmas:
        found = [lemma_positions(corpus, term.text, term.language) for term in lemmas]
        positions = np.concatenate([*found, corpus._index.among(ids)] if len(ids) else found)
        ids = np.unique(corpus.ids[positions])
    if len(ids):
        return ids, positions
    if len(place) == 1 and place[0].kind == "word":
        raise vocabulary._unknown(place[0].text, "was never seen in these texts", place[0].text)
    raise UnknownWordError(f'"{"|".join(map(str, place))}" matches no word of these texts.')


def _matches(vocabulary: Vocabulary, term: Term) -> list[int]:
    if term.kind != "pattern" and term.text in vocabulary.index:
        return [vocabulary.index[term.text]]
    return term.fits(vocabulary.types)
