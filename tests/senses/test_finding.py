"""The number of senses, who belongs to which, and how sure that is."""

import numpy as np
import pytest

import wordfield as wf
from wordfield.senses import find_senses
from wordfield.senses._groups import masses_at
from wordfield.senses._induction import joined, stability
from wordfield.senses._senses import _verdict


def topic(word):
    return int(word[1:].split("w")[0])


def test_three_senses_are_found_with_their_shares_and_words(world):
    senses = find_senses(*world, None, "seal")
    assert [sense.count for sense in senses] == [180, 90, 30]
    assert [sense.share for sense in senses] == [0.6, 0.3, 0.1]
    assert [{topic(word) for word in sense.words} for sense in senses] == [{0}, {1}, {2}]
    assert all(sense.stability > 0.9 and sense.location is None for sense in senses)
    assert senses.verdict == "3 senses."


def test_a_plain_word_has_one_sense(world):
    senses = find_senses(*world, None, "oxygen")
    assert (len(senses), senses[0].share, senses.verdict) == (1, 1, "One sense.")


@pytest.mark.parametrize(("word", "count"), [("rare", 20), ("once", 1)])
def test_a_rare_word_has_too_little_evidence_but_keeps_its_passages(world, word, count):
    senses = find_senses(*world, None, word)
    assert senses.verdict.startswith("Too little evidence")
    assert (senses.counts(), senses[0].stability) == ([count], 0)
    assert senses[0].passages[0].word == word
    assert senses.assign([word]) == [0]


@pytest.mark.filterwarnings("ignore:Duplicate books")
def test_a_word_with_no_context_has_one_sense(passages, embedded):
    senses = find_senses(
        *embedded([["lone"]] * 60 + passages(0, 40) + passages(1, 40)), None, "lone"
    )
    assert [(sense.label, sense.count) for sense in senses] == [("lone", 60)]


def test_topics_that_fill_a_book_each_are_still_senses(passages, embedded):
    books = {f"book {t}": [w for text in passages(t, 100, "bank") for w in text] for t in (0, 1)}
    senses = find_senses(*embedded(books), None, "bank")
    assert sorted(senses.counts("book 0")) == sorted(senses.counts("book 1")) == [0, 100]
    assert senses.counts() == [100, 100]


def test_two_styles_do_not_make_two_senses(passages, embedded):
    books = {}
    for style in ("thou", "you"):
        texts = [text for t in range(12) for text in passages(t, 40, style=style)]
        texts += passages(0, 60, "sword", style)
        texts += passages(1, 40, "grave", style) + passages(2, 20, "grave", style)
        order = np.random.default_rng(0).permutation(len(texts))
        books[style] = [word for i in order for word in texts[i]]
    corpus, vectors = embedded(books)
    assert len(find_senses(corpus, vectors, None, "sword")) == 1
    grave = find_senses(corpus, vectors, None, "grave")
    assert grave.counts("thou") == grave.counts("you") == [40, 20]


def test_the_plural_fills_out_a_sense_that_is_rare_in_the_singular(passages, embedded):
    texts = [text for t in range(12) for text in passages(t, 70)]
    texts += passages(0, 100, "pound") + passages(1, 4, "pound")
    texts += passages(0, 60, "pounds") + passages(1, 40, "pounds")
    corpus, vectors = embedded([texts[i] for i in np.random.default_rng(0).permutation(len(texts))])
    plural = vectors.vectors[vectors.key_to_index["pounds"]]
    for used_alike, counts in [(-1, [104]), (1, [100, 4])]:
        plural[:] = used_alike * vectors["pound"]
        assert find_senses(corpus, vectors, None, "pound").counts() == counts


def test_a_burst_counts_as_one_occurrence():
    assert masses_at(np.array([9000, 10, 20, 30, 40])).tolist() == [1, 0.25, 0.25, 0.25, 0.25]


def test_related_groups_are_joined_and_a_tiny_one_goes_to_its_nearest():
    related = np.array([[1, 0.8, 0, 0], [0.8, 1, 0, 0], [0, 0, 1, 0.1], [0, 0, 0.1, 1]])
    counts = np.array([40, 30, 25, 5])
    assert joined(related, counts / 100, counts, limit=0.3, doubt=0).tolist() == [0, 0, 1, 1]
    assert joined(related, counts / 100, counts, limit=0.3, doubt=0.2).tolist() == [0, 0, 0, 0]


def test_an_arbitrary_split_is_unstable_and_the_verdict_says_so():
    contexts = np.random.default_rng(0).normal(size=(300, 64)).astype(np.float32)
    contexts[:200, 0] += 10
    contexts[200:, 1] += 10
    positions, sources = 1000 * np.arange(300), np.zeros(300, int)
    scores = stability(contexts, positions, sources, np.repeat([0, 1, 2], 100), None)
    assert scores.tolist() == [0.5, 0.5, 1]
    assert _verdict(300, scores) == "3 senses; too little evidence for senses 0, 1."
    assert _verdict(200, scores[:2]).startswith("Too little evidence")


def test_a_corpus_of_a_few_words_gives_an_answer():
    model = wf.build(wf.from_texts(["a b c d e f " * 50], min_count=1))
    assert model.senses("a").counts() == [50]
    assert 0 <= model.polysemy("a") <= 1
