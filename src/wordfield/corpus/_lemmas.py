"""The forms of a lemma: as the files gave them, or else by the dictionaries of simplemma."""

import unicodedata
from collections import Counter, defaultdict
from contextlib import suppress
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from .._errors import WordfieldError
from ._vocabulary import Vocabulary

# Opening a dictionary takes up to seconds, so only these are tried unasked, and in this order.
_TRIED = {"LATIN": ("en", "fr", "es", "de", "it", "pt", "nl"), "CYRILLIC": ("ru", "uk", "bg")}
_COMMON_WORDS = 200
_KNOWN = 0.85


def forms_of(vocabulary: Vocabulary, lemma: str, language: str | None) -> list[int]:
    """The ids of the lemma's forms. A form that is no lemma itself stands for its own lemma."""
    language = language or vocabulary.tokenizer.language or _language(vocabulary)
    forms = _forms(vocabulary, language)
    found = forms.get(lemma.lower()) or forms.get(_lemma(lemma, language), [])
    return found + [i for i, form in enumerate(vocabulary.types) if form == lemma]


def tagged_with(
    vocabulary: Vocabulary,
    ids: NDArray[np.int32],
    lemmas: list[str],
    lemma_ids: NDArray[np.int32],
    lemma: str,
    language: str | None,
) -> NDArray[np.bool_]:
    """Which tokens have this lemma. The dictionary speaks only for those that were given none."""
    own = [i for i, form in enumerate(vocabulary.types) if form == lemma]
    if lemma not in lemmas and len(given := lemma_ids[np.isin(ids, own) & (lemma_ids >= 0)]):
        lemma = lemmas[np.bincount(given).argmax()]
    fits = lemma_ids == lemmas.index(lemma) if lemma in lemmas else np.zeros(len(ids), bool)
    if (untagged := lemma_ids < 0).any():
        forms = own + np.unique(ids[fits]).tolist()  # Where there is no dictionary.
        with suppress(WordfieldError):
            forms = forms_of(vocabulary, lemma, language)
        fits |= untagged & np.isin(ids, forms)
    return fits


def _lemma(form: str, language: str) -> str:
    import simplemma

    try:
        return simplemma.lemmatize(form, language).lower()
    except ValueError:
        raise WordfieldError(
            f'The lemmatiser, simplemma, has no language "{language}". Give a code such as de.'
        ) from None


@lru_cache(2)
def _forms(vocabulary: Vocabulary, language: str) -> dict[str, list[int]]:
    forms = defaultdict(list)
    for i, form in enumerate(vocabulary.types):
        forms[_lemma(form, language)].append(i)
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
