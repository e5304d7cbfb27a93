import json
import pickle
import subprocess
import sys

import numpy as np
import pytest

import wordfield as wf

TEXTS = {
    "one": "The cat sat.\n\n“Where’s the DOG?” asked the cat-\nlike man.",
    "two": "A dog, a cat.",
    "three": "zebra ant",
}


@pytest.fixture(scope="module")
def corpus():
    return wf.from_texts(TEXTS, groups={"pets": ["one", "two"]}, min_count=2)


def test_counts_come_most_frequent_first_and_rare_words_keep_their_place(corpus, tokens):
    assert list(corpus.counts.items()) == [("cat", 3), ("the", 3), ("a", 2), ("dog", 2)]
    assert corpus.n_tokens == 17
    assert tokens(corpus)[:5] == ["the", "cat", "sat", "where's", "the"]
    assert (corpus.ids[:5] < len(corpus.vocabulary)).tolist() == [True, True, False, False, True]


def test_books_groups_and_spans(corpus):
    assert corpus.groups == {"pets": ["one", "two"], "three": ["three"]}
    assert corpus.book_starts.tolist() == [0, 11, 15, 17]
    assert corpus.spans([0, 2]).tolist() == [[0, 11], [15, 17]]
    assert corpus.spans([]).shape == (0, 2)
    assert corpus.book_counts().toarray().tolist() == [[2, 3, 0, 1], [1, 0, 2, 1], [0, 0, 0, 0]]


def test_selecting_books(corpus):
    assert corpus.select(None) == [0, 1, 2]
    assert corpus.select("Pets/") == [0, 1]
    assert corpus.select(["three", "one", "one"]) == [0, 2]
    assert corpus.select([]) == []
    with pytest.raises(wf.WordfieldError, match=r'called "thre".*Did you mean: three'):
        corpus.select("thre")


def test_a_passage_has_its_own_spelling_and_line_and_stays_in_its_document(corpus):
    early, late = corpus.passages(corpus.positions(corpus.vocabulary.lookup("dog")), width=2)
    assert (early.before, early.word, early.after) == ("“Where’s the ", "DOG", "?” asked the")
    assert str(early) == "one, line 3: “Where’s the DOG?” asked the"
    assert (late.book, late.group, late.line, late.text) == ("two", "pets", 1, "A dog, a cat.")
    assert corpus.passages([9], width=1)[0].text == "cat-like man."
    with pytest.raises(wf.WordfieldError, match="outside"):
        corpus.passages([17])


def test_a_passage_holds_no_terminal_command():
    assert wf.from_texts(["a \x1b[2J </script> b"]).passages([0])[0].text == "a [2J </script> b"


@pytest.mark.parametrize("text", [True, False])
def test_arrays_give_the_corpus_back(corpus, text):
    arrays, header = corpus.to_arrays(text)
    copy = wf.Corpus(arrays, json.loads(json.dumps(header)))
    assert (copy.counts, copy.groups) == (corpus.counts, corpus.groups)
    assert copy.fingerprint == corpus.fingerprint
    passage = copy.passages([5], width=1)[0]
    assert (passage.line, passage.text) == (3, "the DOG?” asked" if text else "the dog asked")
    assert ("text" in arrays) == text


def test_a_corpus_can_be_sent_to_another_process(corpus):
    corpus.passages([0])
    assert pickle.loads(pickle.dumps(corpus)).passages([5]) == corpus.passages([5])


def test_the_fingerprint_follows_text_groups_and_settings():
    variants = [
        wf.from_texts(TEXTS),
        wf.from_texts(TEXTS | {"three": "ant zebra"}),
        wf.from_texts(TEXTS, groups={"g": ["one"]}),
        wf.from_texts(TEXTS, min_count=2),
    ]
    assert len({corpus.fingerprint for corpus in variants}) == 4
    assert wf.from_texts(TEXTS).fingerprint == variants[0].fingerprint


def test_a_generator_of_token_lists_is_read_once_and_kept_exactly(tokens):
    def refilled():
        sentence = []
        for words in (["New York", "bank_NN", "\n"], [",", "New York"]):
            sentence[:] = words
            yield sentence

    corpus = wf.read(refilled())
    assert tokens(corpus) == ["New York", "bank_NN", ",", "New York"]
    assert corpus.books == ["book 1", "book 2"]
    assert corpus.passages([0])[0].word == "New York"
    assert corpus.vocabulary.tokenize("bank_NN ,") == ["bank_NN", ","]
    assert corpus.describe()["inputs"][0]["removed"] == {"blank tokens": 1}


def test_very_many_texts_are_the_documents_of_one_book():
    corpus = wf.from_texts(["a", f"w{k}"] for k in range(1500))
    assert corpus.books == ["texts"]
    assert np.array_equal(corpus.spans()[:, 0], np.arange(0, 3000, 2))
    assert str(corpus.passages([2999])[0]) == "texts, line 1500: a w1499"


@pytest.mark.parametrize(
    ("texts", "message"),
    [
        ("one string", "Put it in a list"),
        ([["a", "b"], "c d"], "list of tokens is due"),
        ([["a", 1]], "must be a string, not int"),
        ([b"bytes"], "not bytes"),
        ([None], "not NoneType"),
        (["a \ud83d"], "surrogate"),
        ([], "0 tokens"),
        (["...", ""], "0 tokens"),
    ],
)
def test_what_is_no_text_is_refused(texts, message):
    with pytest.raises(wf.WordfieldError, match=message):
        wf.from_texts(texts)


def test_groups_must_name_books_once():
    with pytest.raises(wf.WordfieldError, match="not a book"):
        wf.from_texts(TEXTS, groups={"g": ["four"]})
    with pytest.raises(wf.WordfieldError, match="two groups"):
        wf.from_texts(TEXTS, groups={"g": ["one"], "h": ["one"]})


def test_when_no_word_is_kept_the_message_says_what_to_change():
    expected = r'4 tokens were read, but 0 words .* count of 10: the commonest, "a", has 2.*Lower'
    with pytest.raises(wf.WordfieldError, match=expected):
        wf.from_texts(["a b a c"], min_count=10)


@pytest.mark.parametrize(("repeats", "minimum"), [(10, 1), (1000, 2), (50_000, 5)])
def test_the_minimum_count_adapts_to_size(repeats, minimum):
    assert wf.from_texts(["a b " * repeats]).describe()["settings"]["min_count"] == minimum


def test_a_stop_list_and_a_keep_list(write, tokens):
    stop = write("stop.txt", "# articles\r\nThe, a | from Snowball\r\n".encode("utf-16"))
    with pytest.warns(wf.WordfieldWarning, match="not in the texts: unicorn"):
        corpus = wf.from_texts(TEXTS, min_count=2, stop_words=stop, keep_words=["Ant", "unicorn"])
    assert list(corpus.counts) == ["cat", "dog", "ant"]
    assert tokens(corpus)[:2] == ["the", "cat"]


def test_duplicate_books_get_a_warning_even_as_two_editions():
    rng = np.random.default_rng(0)
    novel, other = (" ".join(f"w{k}" for k in rng.integers(500, size=8000)) for _ in range(2))
    books = {"a": novel, "b": other, "c": f"A new preface. {novel}", "d": "Short.", "e": "short"}
    with pytest.warns(wf.WordfieldWarning, match='count twice: "a" and "c"; "d" and "e".$'):
        wf.from_texts(books)


def test_the_sample(sample_corpus, first):
    assert list(sample_corpus.groups) == ["Shakespeare", "Bible"]
    assert len(sample_corpus.groups["Bible"]) == 66
    assert sample_corpus.describe()["settings"]["min_count"] == 10
    genesis = sample_corpus.book_starts[sample_corpus.select("Genesis")[0]]
    assert sample_corpus.passages([genesis + 2], 2)[0].text == "In the beginning God created"


def test_importing_the_package_loads_nothing_heavy():
    heavy = {"numba", "scipy", "chardet", "lxml", "icu4py", "regex", "openpyxl"}
    code = "import sys, wordfield.corpus; print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    )
    assert "wordfield.corpus" in loaded.stdout.split()
    assert heavy.isdisjoint(loaded.stdout.split())
