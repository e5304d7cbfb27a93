import pytest

import wordfield as wf
from wordfield.analysis import neighbour_stability


def test_a_neighbour_that_rests_on_one_book_is_unstable(book, corpus_of):
    books = [[*book(seed, 3000), *["salt", "pepper", "mill"] * 20] for seed in range(10)]
    books[0] += ["salt", "cellar", "mill"] * 20
    corpus = corpus_of(all=books)
    pepper, mill, cellar, stranger = neighbour_stability(
        corpus, "salt", ["pepper", "mill", "cellar", "a0"]
    )
    assert pepper == mill == 1
    # One book of ten is missing from 35% of resamples.
    assert 0.4 <= cellar <= 0.9
    assert stranger < 0.2


def test_a_word_that_a_resample_lacks_keeps_no_neighbours(book, corpus_of):
    books = [book(seed, 3000) for seed in range(10)]
    books[0] += ["the", "salt", "of"] * 20
    corpus = corpus_of(all=books)
    everything = [word for word in corpus.counts if word != "salt"]
    assert 0.4 <= max(neighbour_stability(corpus, "salt", everything)) <= 0.9


def test_too_little_text_is_refused():
    corpus = wf.from_texts(["one two one two one"], min_count=1)
    with pytest.raises(wf.WordfieldError, match="too few to resample"):
        neighbour_stability(corpus, "one", ["two"])
