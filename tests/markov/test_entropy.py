"""The ladder, against planted sources and a plain count of every context."""

from collections import Counter, defaultdict
from math import log2

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import wordfield as wf
from wordfield.markov import entropy_ladder

pytestmark = pytest.mark.filterwarnings("ignore::wordfield.WordfieldWarning")  # books may repeat
texts = st.lists(st.lists(st.sampled_from("abc"), min_size=1, max_size=40), min_size=1, max_size=3)


def next_words(documents, order, skipped=()):
    found = defaultdict(Counter)
    for number, words in enumerate(documents):
        for at in range(order, len(words)):
            if (number, at) not in skipped:
                found[tuple(words[at - order : at])][words[at]] += 1
    return found


@given(texts)
def test_the_ladder_matches_a_plain_count(documents):
    ladder = entropy_ladder(wf.from_texts(documents, min_count=1))
    assert [rung.order for rung in ladder] == list(range(min(9, max(map(len, documents)))))
    for rung in ladder:
        contexts = next_words(documents, rung.order).values()
        bits = sum(n * log2(seen.total() / n) for seen in contexts for n in seen.values())
        assert rung.entropy == pytest.approx(bits / sum(seen.total() for seen in contexts))
        assert rung.seen_once == pytest.approx(np.mean([seen.total() == 1 for seen in contexts]))


@given(texts)
def test_the_held_out_curve_matches_plain_discounting(documents):
    places = [(number, at) for number, words in enumerate(documents) for at in range(len(words))]
    chances = dict.fromkeys(places[9::10], 1 / len(set().union(*documents)))
    for rung in entropy_ladder(wf.from_texts(documents, min_count=1)):
        contexts = next_words(documents, rung.order, skipped=chances)
        sizes = Counter(n for seen in contexts.values() for n in seen.values())
        discount = (sizes[1] + 1) / (sizes[1] + 2 * sizes[2] + 2)
        for (number, at), lower in chances.items():
            words = documents[number]
            if at >= rung.order and (seen := contexts.get(tuple(words[at - rung.order : at]))):
                mass = max(seen[words[at]] - discount, 0) + discount * len(seen) * lower
                chances[number, at] = mass / seen.total()
        bits = np.mean([-log2(chance) for chance in chances.values()]) if chances else None
        assert rung.held_out == pytest.approx(bits)


def test_a_cycle_is_certain_after_one_word():
    corpus = wf.from_texts(["a b c d " * 50])
    assert [wf.Markov(corpus, order).entropy() for order in (0, 1)] == pytest.approx([2, 0])


def test_rare_words_count_as_themselves():
    corpus = wf.from_texts(["a b a c a d a e"], min_count=2)
    assert wf.Markov(corpus, 0).entropy() == pytest.approx(2)


def test_noise_is_memorised_but_not_learned():
    words = np.random.default_rng(0).choice(list("abcdefghijklmnop"), 20_000).tolist()
    ladder = entropy_ladder(wf.from_texts([words]))
    assert ladder[0].held_out == pytest.approx(4, abs=0.02)
    assert ladder[8].entropy < 0.01 < 0.99 < ladder[8].seen_once
    assert min(rung.held_out for rung in ladder) > 3.98


def test_equal_samples_take_away_the_effect_of_size():
    words = np.random.default_rng(0).choice(list("abcdefghijklmnop"), 22_000).tolist()
    corpus = wf.from_texts({"short": words[:2000], "long": words[2000:]})

    def gap(**options):
        short, long = (entropy_ladder(corpus, book, 2, **options) for book in ("short", "long"))
        return abs(long[2].entropy - short[2].entropy)

    assert gap(sample=2000) < 0.1 < 1 < gap()
    with pytest.raises(wf.WordfieldError, match="more than the 2,000"):
        gap(sample=2001)


def test_no_books_have_no_ladder(planted_corpus):
    assert entropy_ladder(planted_corpus, []) == []
