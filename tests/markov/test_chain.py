"""Counts, P and U Sigma, against answers worked by hand or by a dense SVD."""

import subprocess
import sys
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import wordfield as wf
from wordfield.markov import WEIGHTINGS

documents = st.lists(st.sampled_from("abcdefg"), min_size=1, max_size=25)


def chain_of(*texts, order=1, min_count=1):
    return wf.Markov(wf.from_texts([text.split() for text in texts], min_count=min_count), order)


def entries(chain, matrix):
    found = matrix.tocoo()
    cells = zip(found.row, found.col, found.data.tolist(), strict=True)
    return Counter({(chain.words[i], chain.next_words[j]): value for i, j, value in cells})


def test_order_one_is_the_bigram():
    chain = chain_of("a b a c a b a")
    assert chain.words == ["a", "b", "c"]
    assert chain.transitions.toarray() == pytest.approx(
        np.array([[0, 2 / 3, 1 / 3], [1, 0, 0], [1, 0, 0]])
    )


def test_order_two_counts_each_word_of_the_context():
    chain = chain_of("a b c a", order=2)
    assert entries(chain, chain.counts) == dict.fromkeys(
        [("a", "b"), ("a", "c"), ("b", "c"), ("b", "a"), ("c", "a")], 1
    )


def test_no_count_crosses_documents_or_closes_the_gap_of_a_rare_word():
    chain = chain_of("a rare b a b", "c c", min_count=2)
    assert entries(chain, chain.counts) == {("b", "a"): 1, ("a", "b"): 1, ("c", "c"): 1}


def test_a_word_that_nothing_follows_is_a_column_and_not_a_row():
    chain = chain_of("a b a end")
    assert (chain.words, chain.next_words) == (["a", "b"], ["a", "b", "end"])
    assert chain.transitions.sum(axis=1) == pytest.approx([1, 1])


def test_a_word_of_a_disabled_book_is_absent():
    corpus = wf.from_texts({"one": "a b a", "two": "c d c"}, min_count=1)
    chain = wf.Markov(corpus, books="two")
    assert chain.words == chain.next_words == ["c", "d"]


@pytest.mark.filterwarnings("ignore::wordfield.WordfieldWarning")  # books may repeat
@given(st.lists(documents, min_size=1, max_size=4), st.integers(1, 8), st.integers(1, 2))
def test_counts_add_up_across_books(texts, order, min_count):
    books = {f"book {i}": [*text, "a", "a"] for i, text in enumerate(texts)}
    corpus = wf.from_texts(books, min_count=min_count)
    whole, *parts = [wf.Markov(corpus, order, chosen) for chosen in [None, *books]]
    by_hand = Counter(
        (word, later)
        for text in books.values()
        for at, word in enumerate(text)
        for later in text[at + 1 : at + 1 + order]
        if word in corpus.counts and later in corpus.counts
    )
    assert entries(whole, whole.counts) == by_hand
    assert sum((entries(part, part.counts) for part in parts), Counter()) == by_hand
    assert whole.transitions.sum(axis=1) == pytest.approx(1)


@pytest.mark.parametrize("weighting", WEIGHTINGS)
def test_embed_is_u_sigma_largest_first_with_fixed_signs(planted_corpus, weighting):
    chain = wf.Markov(planted_corpus, order=2)
    counts = chain.counts.toarray()
    p = counts / counts.sum(axis=1, keepdims=True)
    ppmi = np.log(np.maximum(p / (counts.sum(axis=0) / counts.sum()), 1))
    u, sigma, _ = np.linalg.svd({"probability": p, "hellinger": p**0.5, "ppmi": ppmi}[weighting])
    expected = (u * sigma)[:, :10]
    expected *= np.sign(expected[np.abs(expected).argmax(axis=0), range(10)])
    assert chain.embed(10, weighting) == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize("dim", [2, 3, 32])
def test_few_words_fill_the_spare_dimensions_with_zeros(dim):
    chain = chain_of("a b a c a b a")
    points, p = chain.embed(dim), chain.transitions.toarray()
    assert points.shape == (3, dim)
    assert points @ points.T == pytest.approx(p @ p.T, abs=1e-12)  # P has rank 2


def test_a_new_process_with_more_threads_gives_the_same_bytes(planted_folder, monkeypatch):
    script = (
        "import sys, hashlib, wordfield as wf; from wordfield.markov import MapCache;"
        "corpus = wf.read(sys.argv[1]); chain = wf.Markov(corpus, 2);"
        "xy = MapCache(corpus).view(order=2).xy;"
        "print(hashlib.sha256(chain.embed(8).tobytes() + xy.tobytes())"
        ".hexdigest(), chain.walk(20, seed=3))"
    )
    outputs = set()
    for threads in "12":
        for name in ("OPENBLAS_NUM_THREADS", "WORDFIELD_THREADS", "PYTHONHASHSEED"):
            monkeypatch.setenv(name, threads)
        outputs.add(subprocess.check_output([sys.executable, "-c", script, planted_folder]))
    assert len(outputs) == 1


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda corpus: wf.Markov(corpus, 9), "from 0 to 8"),
        (lambda corpus: wf.Markov(corpus, 1.5), "whole number"),
        (lambda corpus: wf.Markov(corpus, 0).transitions, "from 1 to 8"),
        (lambda corpus: wf.Markov(corpus, books=[]), "No book is enabled"),
        (lambda corpus: wf.Markov(corpus, books=["onee"]), "Did you mean: one"),
        (lambda corpus: wf.Markov(corpus, books=["two"]).words, "No kept word follows"),
        (lambda corpus: wf.Markov(corpus).embed(0), "dim must be 1 or more"),
        (lambda corpus: wf.Markov(corpus).embed(2, "pmi"), "probability, hellinger, ppmi"),
        (lambda corpus: wf.Markov(corpus, 3).entropy(), "longest in these books has 3"),
        (lambda corpus: wf.Markov(corpus, 3).walk(), "Lower the order"),
        (lambda corpus: wf.Markov(corpus).walk(5, seed=-1), "seed must be 0 or more"),
    ],
)
def test_a_mistake_is_named(mistake, message):
    with pytest.raises(wf.WordfieldError, match=message):
        mistake(wf.from_texts({"one": "a b a", "two": "a"}, min_count=1))
