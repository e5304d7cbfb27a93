"""The number of senses, who belongs to which, and how sure that is."""

import numpy as np
import pytest

import wordfield as wf
from wordfield.senses._encoder import BuiltIn
from wordfield.senses._entry import Entry, Identity, Search
from wordfield.senses._finding import stabilities
from wordfield.senses._masses import masses_at
from wordfield.senses._verdict import verdict
from wordfield.senses.kernels._groups import joined
from wordfield.senses.kernels._likeness import Candidates


def topic(word):
    return int(word[1:].split("w")[0])


def test_three_senses_are_found_with_their_shares_and_words(world):
    senses = world.senses("seal")
    assert [sense.count for sense in senses] == [180, 90, 30]
    assert [sense.share for sense in senses] == [0.6, 0.3, 0.1]
    assert [{topic(word) for word in sense.words} for sense in senses] == [{0}, {1}, {2}]
    assert all(sense.stability > 0.9 and sense.location is None for sense in senses)
    assert senses.verdict == "3 senses."


def test_a_plain_word_has_one_sense(world):
    senses = world.senses("oxygen")
    assert (len(senses), senses[0].share, senses.verdict) == (1, 1, "One sense. No split was near.")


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


def test_the_plural_fills_out_a_sense_that_is_rare_in_the_singular(passages, embedded):
    texts = [text for t in range(12) for text in passages(t, 70)]
    texts += passages(0, 100, "pound") + passages(1, 4, "pound")
    texts += passages(0, 60, "pounds") + passages(1, 40, "pounds")
    world = embedded([texts[i] for i in np.random.default_rng(0).permutation(len(texts))])
    singular, plural = map(world.corpus.vocabulary.index.get, ("pound", "pounds"))
    for used_alike, counts in [(-1, [104]), (1, [100, 4])]:
        world.vectors[plural] = used_alike * world.vectors[singular]
        again = type(world)(world.corpus, world.vectors, {}, world.edits)
        assert again.senses("pound").counts() == counts


def beside(texts, before):
    return [[*text[:19], before, *text[20:]] for text in texts]


def test_a_set_phrase_is_marked_and_takes_no_plain_use(passages, embedded):
    texts = [text for t in range(12) for text in passages(t, 70)]
    texts += passages(0, 200, "care") + passages(1, 50, "care")
    texts += beside(passages(1, 60, "care"), "social")
    senses = embedded(texts).senses("care")
    assert [(sense.count, sense.fixed) for sense in senses] == [(200, 0), (60, 1), (50, 0)]
    assert senses[1].label == "social care (set phrase)"
    assert senses.assign(["t1w1 t1w2 care t1w3", "t0w1 t0w2 social care t0w3"]) == [2, 1]


def test_a_neighbour_that_is_common_in_the_topic_anyway_makes_no_sense(passages, embedded):
    texts = [text for t in range(12) for text in passages(t, 70)]
    texts += passages(0, 200, "golf") + beside(passages(0, 40, "golf"), "t0w1")
    [sense] = embedded(texts).senses("golf")
    assert (sense.phrase, sense.fixed) == ("t0w1 golf", False)


def test_a_word_that_is_in_every_document_keeps_its_senses(passages, embedded):
    texts = [text for t in range(4) for text in passages(t, 100 + 10 * t, "line")]
    assert embedded(texts).senses("line").counts() == [130, 120, 110, 100]


def test_search_hits_split_more_readily_than_the_same_word_in_books(passages, embedded):
    rare_likes = Candidates(np.arange(290, 300), np.ones(10), None, None)

    def reluctance(texts):
        world = embedded(texts + [text for t in range(12) for text in passages(t, 30)])
        word = BuiltIn(world.contexts, world.word("line").hits)
        return world.finder._reluctance(word, rare_likes)

    hits = [text for t in range(8) for text in passages(t, 50, "line")]
    books = [[word for text in hits[i::4] for word in text] for i in range(4)]
    assert reluctance(hits) < reluctance(books) == 0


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


def test_a_burst_counts_as_one_occurrence_within_its_document():
    positions = np.array([9000, 10, 20, 30, 40, 50])
    masses = masses_at(positions, np.array([0, 45, 10_000]))
    assert masses.tolist() == [1, 0.25, 0.25, 0.25, 0.25, 1]


def test_like_groups_are_joined_and_a_tiny_one_goes_to_its_nearest():
    likeness = np.float32([[1, 0.8, 0, 0], [0.8, 1, 0, 0], [0, 0, 1, 0.1], [0, 0, 0.1, 1]])
    sizes = np.float32([40, 30, 25, 5])
    assert joined(likeness, sizes, 0.3, 0.0, 0.0, 8.0)[0].tolist() == [0, 0, 1, 1]
    assert joined(likeness, sizes, 0.3, 0.0, 0.0, 5.0)[0].tolist() == [0, 0, 1, 2]
    assert joined(likeness, sizes, 0.3, 0.0, 2.0, 8.0)[0].tolist() == [0, 0, 0, 0]


def test_a_split_that_other_starts_do_not_make_is_unstable():
    others = np.array([np.repeat([0, 0, 1], 100), np.repeat([1, 1, 0], 100)])
    assert stabilities(np.repeat([0, 1, 2], 100), 3, others).tolist() == [0.5, 0.5, 1]


@pytest.mark.parametrize(
    ("stable", "search", "expected"),
    [
        ([0.5, 0.5, 1], Search(5, 5), "3 senses; too little evidence for senses a, b."),
        ([0.5, 0.5], Search(5, 5), "Too little evidence: other starts and samples give other"),
        ([0.8], Search(5, 2), "One sense. A split was near: 2 of 5 starts made one."),
        ([1], Search(5, 0, 0.01), "One sense. A split was near, but no start made one."),
    ],
)
def test_the_verdict_says_how_sure_the_result_is(stable, search, expected):
    whole = vars(Entry.whole(300, 1, search))
    entry = Entry(**whole | {"senses": tuple(map(Identity, range(3), stable))})
    assert verdict(entry).startswith(expected)


def test_a_corpus_of_a_few_words_gives_an_answer():
    model = wf.build(wf.from_texts(["a b c d e f " * 50], min_count=1))
    assert model.senses("a").counts() == [50]
    assert 0 <= model.polysemy("a") <= 1
