from collections import Counter
from itertools import pairwise

import pytest

import wordfield as wf
from wordfield.markov import Text, traced_walk


def test_the_walk_remembers_exactly_its_order():
    corpus = wf.from_texts(["a x b " * 30 + "c x d " * 30 + "a x b a x"])

    def triples(order):
        walk = wf.Markov(corpus, order).walk(3000, seed=1)
        return set(zip(walk, walk[1:], walk[2:], strict=False))

    assert {("a", "x", "d"), ("c", "x", "b")} <= triples(1)
    assert {t for t in triples(2) if t[1] == "x"} == {("a", "x", "b"), ("c", "x", "d")}


def test_steps_follow_the_counts_and_use_rare_words():
    corpus = wf.from_texts(["a b a b a b a rare a"], min_count=3)
    steps = Counter(pairwise(wf.Markov(corpus, 1).walk(4000)))
    assert set(steps) == {("a", "b"), ("b", "a"), ("a", "rare"), ("rare", "a")}
    assert steps["a", "b"] / steps["a", "rare"] == pytest.approx(3, rel=0.15)


def test_the_seed_decides(planted_corpus):
    chain = wf.Markov(planted_corpus, 2)
    assert chain.walk(30, seed=4) == traced_walk(Text(planted_corpus), 2, 30, 4).words
    assert chain.walk(30, seed=4) != chain.walk(30, seed=5)


@pytest.mark.parametrize("order", [0, 1, 2])
@pytest.mark.parametrize("length", [0, 1, 40])
def test_a_dead_end_neither_stops_the_walk_nor_shows(order, length):
    corpus = wf.from_texts({"one": "a b c", "short": "a", "off": "x y z"}, min_count=1)
    walk = wf.Markov(corpus, order, ["one", "short"]).walk(length)
    assert len(walk) == length
    assert set(walk) <= {"a", "b", "c"}


def test_copies_are_traced_to_their_book_and_line():
    letters = "abcdefghijkl"
    corpus = wf.from_texts({"other": "x y z", "poem": "\n".join(letters)}, min_count=1)
    walk = traced_walk(Text(corpus, "poem"), order=1, length=200)
    breaks = [at for at in range(1, 200) if walk.words[at - 1] == "l"]
    runs = [(a, b) for a, b in pairwise([0, *breaks, 200]) if b - a >= 6]
    assert runs
    assert [(s.start, s.stop, s.book, s.line) for s in walk.copied] == [
        (a, b, "poem", letters.index(walk.words[a]) + 1) for a, b in runs
    ]


def test_a_copy_that_starts_inside_another_is_found():
    texts = {"first": "a b c d e f g", "second": "e f g h i j k"}
    walk = traced_walk(Text(wf.from_texts(texts, min_count=1)), order=3, length=300)
    copies = {(s.book, "".join(walk.words[s.start : s.stop])): s for s in walk.copied}
    assert copies["second", "efghijk"]
    assert any(b.start == a.stop - 3 for a, b in pairwise(walk.copied))
