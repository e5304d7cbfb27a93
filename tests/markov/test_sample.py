"""The bundled books are whole, and hold nothing but their words."""

import numpy as np


def test_every_book_is_there_and_cymbeline_is_whole(sample_corpus):
    assert {g: len(b) for g, b in sample_corpus.groups.items()} == {"Shakespeare": 42, "Bible": 66}
    sizes = dict(zip(sample_corpus.books, np.diff(sample_corpus.book_starts), strict=True))
    assert sizes["Cymbeline"] > 26_000
    assert sizes["King John"] != sizes["John"]


def test_headings_directions_and_numbers_do_not_pass_for_words(sample_corpus):
    types = set(sample_corpus.vocabulary.types)
    assert not types & {"exeunt", "oph", "laer", "glou", "edm", "osw", "iii", "iv", "119", "haue"}
    # Falstaff speaks more than 400 times, and Iago more than 250.
    assert max(sample_corpus.counts[name] for name in ("falstaff", "iago", "hamlet")) < 100
