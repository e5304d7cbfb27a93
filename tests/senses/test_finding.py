"""The number of senses, who belongs to which, and how sure that is."""

import re

import numpy as np
import pytest

import wordfield as wf
from wordfield.senses import SAMPLE, sample_of


def topic(word):
    return int(word[1:].split("w")[0])


def test_three_senses_are_found_with_their_shares_and_words(world):
    senses = world.senses("seal")
    assert [sense.count for sense in senses] == [180, 90, 30]
    assert [sense.share for sense in senses] == [0.6, 0.3, 0.1]
    assert [{topic(word) for word in sense.words} for sense in senses] == [{0}, {1}, {2}]
    assert all(sense.stability > 0.9 and sense.location is None for sense in senses)
    assert senses.verdict == "3 senses."


def test_a_plain_word_has_one_sense_and_shows_its_best_candidate_split(world):
    senses = world.senses("oxygen")
    assert (len(senses), senses[0].share) == (1, 1)
    assert senses.verdict.startswith("One sense, which does not show that it has no others.")
    assert "teach" in senses.verdict
    shares = [int(share) for share in re.findall(r"”, (\d+)%", senses.verdict)]
    assert shares == pytest.approx(100 * np.array(senses.recut(2).shares()), abs=10)


@pytest.mark.parametrize(("word", "count"), [("rare", 20), ("once", 1)])
def test_a_rare_word_has_too_little_evidence_but_keeps_its_passages(world, word, count):
    senses = world.senses(word)
    assert senses.verdict.startswith("Too little evidence")
    assert (senses.counts(), senses[0].stability) == ([count], 0)
    assert senses[0].passages[0].word == word
    assert senses.assign([word]) == [0]


@pytest.mark.filterwarnings("ignore:Duplicate books")
def test_a_word_with_no_context_has_one_sense(passages, embedded):
    senses = embedded([["lone"]] * 60 + passages(0, 40) + passages(1, 40)).senses("lone")
    assert [(sense.words, sense.count) for sense in senses] == [([], 60)]


def test_topics_that_fill_a_book_each_are_still_senses(passages, embedded):
    books = {f"book {t}": [w for text in passages(t, 100, "bank") for w in text] for t in (0, 1)}
    senses = embedded(books).senses("bank")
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
    world = embedded(books)
    assert len(world.senses("sword")) == 1
    grave = world.senses("grave")
    assert grave.counts("thou") == grave.counts("you") == [40, 20]


def beside(texts, before):
    return [[*text[:19], before, *text[20:]] for text in texts]


def test_a_sense_that_stands_in_one_phrase_is_marked(passages, embedded):
    texts = [text for t in range(12) for text in passages(t, 70)]
    texts += passages(0, 200, "care") + beside(passages(1, 60, "care"), "social")
    senses = embedded(texts).senses("care")
    assert [(sense.count, sense.fixed) for sense in senses] == [(200, False), (60, True)]
    assert senses[1].label == "social care (set phrase)"


def test_a_neighbour_that_is_common_in_the_topic_anyway_makes_no_sense(passages, embedded):
    texts = [text for t in range(12) for text in passages(t, 70)]
    texts += passages(0, 200, "golf") + beside(passages(0, 40, "golf"), "t0w1")
    [sense] = embedded(texts).senses("golf")
    assert (sense.phrase, sense.fixed) == ("t0w1 golf", False)


def test_a_word_that_is_in_every_document_keeps_its_senses(passages, embedded):
    texts = [text for t in range(4) for text in passages(t, 100 + 10 * t, "line")]
    assert embedded(texts).senses("line").counts() == [130, 120, 110, 100]


def test_function_words_stay_whole_in_a_table_of_short_texts(sample_corpus):
    starts = np.random.default_rng(0).integers(sample_corpus.n_tokens, size=5000)
    rows = sorted({passage.text for passage in sample_corpus.passages(starts, width=9)})
    model = wf.build(wf.from_texts(rows), effort=0.001)
    assert [len(model.senses(word)) for word in ("in", "when", "if", "of", "but")] == [1] * 5


def test_no_book_dominates_the_sample_and_its_weights_give_the_true_shares(passages):
    def book(topic, count):
        return [word for text in passages(topic, count, "gay") for word in text]

    books = {"novel": book(0, 3600)} | {f"other {n}": book(n + 1, 20) for n in range(20)}
    corpus = wf.from_texts(books, min_count=1)
    positions = corpus.positions("gay")
    rows, weights = sample_of(corpus, positions)
    in_novel = np.isin(rows, np.flatnonzero(corpus.books_of(positions) == 0))
    assert len(set(rows)) == SAMPLE and in_novel.mean() < 0.5
    assert np.average(in_novel, weights=weights) == pytest.approx(0.9, abs=0.03)


def test_a_sense_says_how_many_books_it_comes_from(passages, embedded):
    sizes = {"one": (60, 40), "two": (25, 0), "three": (15, 0)}
    books = {
        name: [
            word for topic in (0, 1) for text in passages(topic, n[topic], "bank") for word in text
        ]
        for name, n in sizes.items()
    }
    books["rest"] = [word for t in range(12) for text in passages(t, 30) for word in text]
    senses = embedded(books).senses("bank")
    spread = [(sense.count, sense.n_books, sense.largest_book_share) for sense in senses]
    assert spread == [(100, 3, 0.6), (40, 1, 1)]


def test_the_order_and_the_grouping_of_the_books_change_no_tag(passages, embedded):
    noise, books = np.random.default_rng(1), {}
    for number in range(60):
        texts = [text for t in noise.integers(6, size=8) for text in passages(t, 1, "bank")]
        books[f"book {number}"] = [word for text in texts for word in text]
    one, other = (embedded(dict(x)).senses("bank") for x in (books, reversed(books.items())))
    assert len(one) > 1
    assert [one.counts(book) for book in books] == [other.counts(book) for book in books]


def test_a_sense_is_named_by_the_words_that_could_replace_it(passages, embedded):
    def framed(topic, count, word):
        texts = passages(topic, count, word)
        frames = [[f"pre{topic}x{i % 40}", word, f"post{topic}x{i % 37}"] for i in range(count)]
        return [[*text[:19], *frame, *text[22:]] for text, frame in zip(texts, frames, strict=True)]

    texts = [text for t in range(12) for text in passages(t, 70)]
    texts += framed(0, 90, "bank") + framed(1, 60, "bank")
    texts += framed(0, 200, "lender") + framed(1, 200, "shore")
    senses = embedded(texts).senses("bank")
    assert [sense.substitutes[0] for sense in senses] == ["lender", "shore"]
    assert [sense.label.split(",")[0] for sense in senses] == ["lender", "shore"]


def test_confidence_falls_as_two_topics_mix(world):
    texts = [[f"t{int(i < n)}w{i}" for i in range(24)] for n in range(25)]
    texts = [" ".join([*text[::2], "seal", *text[:0:-2]]) for text in texts]
    chances = world.senses("seal").probabilities(texts)[:, 0]
    assert chances[0] > 0.95 > 0.05 > chances[-1]
    assert ((chances > 0.2) & (chances < 0.8)).any()


def test_a_stored_tag_is_what_its_passage_gets_as_a_new_text(planted_model):
    senses, corpus = planted_model.senses("bank"), planted_model.corpus
    texts = [p.text for p in corpus.passages(senses.positions, width=30)]
    once = [i for i, text in enumerate(texts) if text.lower().count("bank") == 1]
    chances = senses.probabilities([texts[i] for i in once])
    assert len(once) > 5
    assert chances.argmax(axis=1).tolist() == senses.labels[once].tolist()
    np.testing.assert_allclose(chances.max(axis=1), senses.confidence[once], atol=0.003)


def test_another_seed_and_other_threads_give_the_same_senses(planted_model, monkeypatch, tmp_path):
    ours = planted_model.senses("bank")
    monkeypatch.setenv("WORDFIELD_CACHE", str(tmp_path))
    other = wf.build(planted_model.corpus, seed=3, threads=1, effort=0.01).senses("bank")
    assert [sense.record() for sense in other] == [sense.record() for sense in ours]
    assert other.confidence.tolist() == ours.confidence.tolist()


def test_a_corpus_of_a_few_words_gives_an_answer():
    model = wf.build(wf.from_texts(["a b c d e f " * 50], min_count=1))
    assert model.senses("a").counts() == [50]
    assert 0 <= model.polysemy("a") <= 1


def test_a_word_whose_uses_are_all_alike_has_no_candidate_split(passages, embedded):
    with pytest.warns(wf.WordfieldWarning, match="Duplicate books"):
        world = embedded(passages(0, 1, "same") * 40 + passages(1, 40))
    verdict = world.senses("same").verdict
    assert verdict.startswith("One sense, which does not show") and "candidate" not in verdict
