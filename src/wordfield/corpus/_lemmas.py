"""The uses of a lemma: as the files tagged them, or else by a dictionary."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import cached_property, lru_cache
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from .._errors import WordfieldError
from ._index import PositionIndex, Positions
from ._passages import Passage
from ._vocabulary import Vocabulary

# Opening a dictionary takes up to seconds, so only these are tried unasked, and in this order.
_TRIED = {"LATIN": ("en", "fr", "es", "de", "it", "pt", "nl"), "CYRILLIC": ("ru", "uk", "bg")}
_COMMON_WORDS = 200
_KNOWN = 0.85
_SAME_LANGUAGE = 10  # The distance, in CLDR's terms, between two standards of one language.
_CAPITAL_NOUNS = ("de", "lb")
_SENTENCE_START = re.compile(r"""(?:^|[.!?:…]\W*|[„»"›‚])\s*$""")


class Tokens(Protocol):
    """What a search needs of a corpus."""

    vocabulary: Vocabulary

    @property
    def has_text(self) -> bool: ...
    @cached_property
    def ids(self) -> NDArray[np.int32]: ...
    @cached_property
    def _index(self) -> PositionIndex: ...
    @cached_property
    def document_starts(self) -> NDArray[np.int64]: ...
    @cached_property
    def _lemmas(self) -> tuple[list[str], NDArray[np.int32]] | None: ...
    def included(self, positions: Positions) -> NDArray[np.bool_]: ...
    def passages(self, positions: Iterable[int], width: int) -> list[Passage]: ...


def lemma_positions(corpus: Tokens, lemma: str, language: str | None) -> Positions:
    """A form that is no lemma stands for its own. The dictionary speaks for untagged tokens."""
    own = [i for i, form in enumerate(corpus.vocabulary.types) if form == lemma]
    if corpus._lemmas is None:
        return _by_dictionary(corpus, lemma, language, own)
    ids, (lemmas, lemma_ids) = corpus.ids, corpus._lemmas
    if lemma not in lemmas and len(given := lemma_ids[np.isin(ids, own) & (lemma_ids >= 0)]):
        lemma = lemmas[np.bincount(given).argmax()]
    fits = lemma_ids == lemmas.index(lemma) if lemma in lemmas else np.zeros(len(ids), bool)
    if (lemma_ids < 0).any():
        try:
            others = _by_dictionary(corpus, lemma, language, own)
        except WordfieldError:  # There is none for this language.
            others = np.flatnonzero(np.isin(ids, own + np.unique(ids[fits]).tolist()))
        fits[others[lemma_ids[others] < 0]] = True
    return np.flatnonzero(fits)


def _by_dictionary(corpus: Tokens, lemma: str, language: str | None, own: list[int]) -> Positions:
    vocabulary = corpus.vocabulary
    language = _dictionary(language or vocabulary.tokenizer.language or _language(vocabulary))
    forms, lemma = _forms(vocabulary, language), lemma.lower()
    if lemma not in forms and lemma not in _inflections(lemma, language):
        lemma = _lemmas_of(lemma, language)[-1]
    inflected = _inflections(lemma, language)
    ids = forms.get(lemma, []) + [
        i for i, w in enumerate(vocabulary.types) if w.lower() in inflected
    ]
    positions = corpus._index.among(np.unique(np.array(own + ids, np.int64)))
    # "Kriege" is a noun and "kriege" a verb, which only the text still shows.
    lemmas = {i: _lemmas_of(vocabulary.types[i], language) for i in ids if i not in own}
    doubtful = positions[np.isin(corpus.ids[positions], [i for i in lemmas if lemmas[i][1:]])]
    wrong = []
    for passage in corpus.passages(doubtful, 12) if corpus.has_text else ():
        capital = passage.word[0].isupper()
        shows = _SENTENCE_START.search(passage.before) is None if capital else True
        if shows and not passage.text.islower() and not passage.word.isupper():
            wrong += [passage.position] * (lemmas[corpus.ids[passage.position]][capital] != lemma)
    return np.setdiff1d(positions, wrong, assume_unique=True) if wrong else positions


def _dictionary(language: str) -> str:
    """simplemma's name for a language: it has "nb" for "no", and "hbs" for "hr"."""
    from langcodes import closest_supported_match, tag_is_valid
    from simplemma.strategies.dictionaries.dictionary_factory import SUPPORTED_LANGUAGES

    if language in SUPPORTED_LANGUAGES:
        return language
    if tag_is_valid(language) and (
        near := closest_supported_match(language, sorted(SUPPORTED_LANGUAGES), _SAME_LANGUAGE)
    ):
        return near
    raise WordfieldError(
        f'The lemmatiser, simplemma, has no language "{language}". Give a code such as de, or '
        "list the forms, as in bear|bore."
    )


def _lemmas_of(form: str, language: str) -> list[str]:
    """Its lemma; and where nouns have capitals, its lemma with one, if that is another."""
    from simplemma import lemmatize

    spellings = [form, form[0].upper() + form[1:]] if language in _CAPITAL_NOUNS else [form]
    return list(dict.fromkeys(lemmatize(spelling, language).lower() for spelling in spellings))


def _inflections(lemma: str, language: str) -> set[str]:
    """simplemma gives a form one lemma, so it misses those of two, such as "bore" and "left"."""
    if language != "en":
        return set()
    from lemminflect import getAllInflections

    return {form for forms in getAllInflections(lemma).values() for form in forms}


@lru_cache(2)
def _forms(vocabulary: Vocabulary, language: str) -> dict[str, list[int]]:
    forms = defaultdict(list)
    for i, form in enumerate(vocabulary.types):
        for lemma in _lemmas_of(form, language):
            forms[lemma].append(i)
    return dict(forms)


@lru_cache(2)
def _language(vocabulary: Vocabulary) -> str:
    """The first language whose dictionary has nearly all the uses of the commonest words."""
    import simplemma

    common = zip(vocabulary.types[:_COMMON_WORDS], vocabulary.type_counts.tolist(), strict=False)
    counts = {word: count for word, count in common if word.isalpha()}
    scripts = Counter(unicodedata.name(word[0], "").partition(" ")[0] for word in counts)
    for language in _TRIED.get(max(scripts, key=scripts.__getitem__, default=""), ()):
        known = sum(n for word, n in counts.items() if simplemma.is_known(word, language))
        if known >= _KNOWN * sum(counts.values()):
            return language
    raise WordfieldError(
        "These texts came with no lemmas, and their language was not recognised. "
        "Give its code after the lemma, as in {kanssa:fi}, or list the forms, as in bear|bore."
    )
