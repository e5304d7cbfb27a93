import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

import wordfield as wf
from wordfield.corpus._lemmas import _dictionary
from wordfield.corpus._search import search

TEXTS = [
    "The bear bore it. Bears bear arms, and a beard is borne; the well-known social",
    "security of the social security law and the national security of the famous bear",
]


@pytest.fixture(scope="module")
def corpus():
    return wf.from_texts(TEXTS, min_count=2)


@pytest.mark.parametrize(
    ("query", "spelling", "forms"),
    [
        (" Bear, ", "bear", {"bear": 3}),
        ("beard", "beard", {"beard": 1}),
        ("bore|Bear|zebra", "bear|bore|zebra", {"bear": 3, "bore": 1}),
        ("bore | bear", "bear|bore", {"bear": 3, "bore": 1}),
        ("Bear**", "bear*", {"bear": 3, "beard": 1, "bears": 1}),
        ("bear?", "bear?", {"beard": 1, "bears": 1}),
        ("{Bear}", "{bear}", {"bear": 3, "bears": 1, "bore": 1, "borne": 1}),
        ("{bears:EN}", "{bears:en}", {"bear": 3, "bears": 1, "bore": 1, "borne": 1}),
        ('"social security"', "social security", {"social security": 1}),
        ("security social", "security social", {}),
        ("the * sec*", "the * sec*", {"the national security": 1, "the social security": 1}),
        ("* the bear", "* the bear", {}),
        ("famous bear *", "famous bear *", {}),
        ("law|arms and", "arms|law and", {"arms and": 1, "law and": 1}),
        ("bear arms | bear", "bear | bear arms", {"bear": 2, "bear arms": 1}),
        ("the well-known|famous", "the famous|well-known", {"the famous": 1, "the well known": 1}),
        ("case:Bear*", "case:Bear*", {"bears": 1}),
        (" Case: The bear", "case:The bear", {"the bear": 1}),
        ("case:the bear", "case:the bear", {}),
        ("case:{Bear}|bore", "case:bore|{Bear}", {"bears": 1, "bore": 1}),
        ("case:{bear}", "case:{bear}", {"bear": 3, "bore": 1, "borne": 1}),
        ("well-*", "well *", {"well known": 1}),
    ],
)  # fmt: skip
def test_a_query_finds_its_forms(corpus, query, spelling, forms):
    hits = search(corpus, query)
    assert (hits.query, list(hits.forms.items())) == (spelling, list(forms.items()))
    assert hits.word == (corpus.vocabulary.index["bear"] if spelling == "bear" else None)
    assert search(corpus, spelling).positions.tolist() == hits.positions.tolist()


@pytest.mark.parametrize(
    ("query", "error", "cause"),
    [
        ("", wf.WordfieldError, "no word"),
        ("...", wf.WordfieldError, "no word"),
        ("bear|", wf.WordfieldError, "each side"),
        ("bear | ", wf.WordfieldError, "each side"),
        ("bear||bore", wf.WordfieldError, "each side"),
        ("{bear", wf.WordfieldError, "braces"),
        ("{}", wf.WordfieldError, "braces"),
        ("{bear*}", wf.WordfieldError, "braces"),
        ("{bear:xx}", wf.WordfieldError, 'no language "xx"'),
        ("* *", wf.WordfieldError, "every word"),
        ("bear+", wf.WordfieldError, "+ has no meaning"),
        ("bear.*", wf.WordfieldError, ".* has no meaning"),
        ("a-b|c " * 9, wf.WordfieldError, "more than 100 phrases"),
        ("zeb*", wf.UnknownWordError, '"zeb*" matches no word'),
        ("social securty", wf.UnknownWordError, "Near spellings: security"),
    ],
)
def test_a_bad_query_is_told_why(corpus, query, error, cause):
    with pytest.raises(error, match=re.escape(cause)):
        search(corpus, query)


def test_a_token_of_the_corpus_is_itself():
    corpus = wf.from_texts([["a|b", "a", "?", "new york", "x[1]", "b*", "b"]], min_count=1)
    for query in ["a|b", "?", "new york", "b*", "a ?"]:
        assert search(corpus, query).forms == {query: 1}
    assert search(corpus, "x[*").forms == {"x[1]": 1}


def test_wildcards_are_cut_where_the_text_is():
    text = "Qu'elle aime d'amour, d’amitié. @Ann_b #FarmLife ΚΟΣΜΟΣ κοσμικός ma'am 学习 学生 Ａ１"
    corpus = wf.from_texts([text], min_count=1)
    expected = {
        "d'am*": ["d' amitié", "d' amour"],
        "*'elle": ["qu' elle"],
        "Qu’?lle": ["qu' elle"],
        "*'am": ["ma'am"],
        "@ann*": ["ann_b"],
        "#farm*!": ["farmlife"],
        "ΚΟΣ*": ["κοσμικός", "κοσμος"],
        "*ΟΣ": ["κοσμος"],
        "ΚΟΣΜΟΣ*": ["κοσμος"],
        "学*": ["学习", "学生"],
        "case:#Farm*": ["farmlife"],
    }
    assert {query: list(search(corpus, query).forms) for query in expected} == expected


def test_a_form_of_two_lemmas():
    english = wf.from_texts(["She left, and felt the wound."], min_count=1, language="eng")
    assert [len(english.find(f"{{{lemma}}}")) for lemma in ("leave", "feel", "wind")] == [1, 1, 1]
    texts = ["Die Spiele sind aus, und ich spiele nicht. Spiele du!", "die spiele"]
    german = wf.from_texts(texts, min_count=1, language="ger")
    assert german.find("{Spiel}").tolist() == [1, 8, 11]
    assert german.find("{spielen}").tolist() == [6, 8, 11]


def test_every_code_of_a_language_finds_its_dictionary():
    codes = {
        "deu": "de",
        "lat": "la",
        "no": "nb",
        "nor": "nb",
        "hr": "hbs",
        "sr": "hbs",
        "dut": "nl",
    }
    assert {code: _dictionary(code) for code in codes} == codes


def test_case_is_matched_in_the_text_or_in_the_tokens(corpus):
    kept = search(wf.from_texts(TEXTS, keep_case=True, min_count=1), "case:The")
    assert (kept.query, kept.positions.tolist()) == ("The", corpus.find("case:The").tolist())
    with pytest.raises(wf.WordfieldError, match="without its text"):
        wf.Corpus(*corpus.to_arrays(text=False)).find("case:The")


def test_lemmas_need_a_known_language():
    with pytest.raises(wf.WordfieldError, match="language was not recognised"):
        search(wf.from_texts(["किताब और किताबें"], min_count=1), "{किताब}")


@pytest.mark.filterwarnings("ignore:Duplicate books")
@given(
    st.lists(st.lists(st.sampled_from("abc"), min_size=1, max_size=9), min_size=1, max_size=4),
    st.lists(st.sampled_from(["a", "b", "a|c", "*"]), min_size=1, max_size=3).filter(
        lambda places: set(places) != {"*"}
    ),
)
def test_a_phrase_is_found_where_reading_each_document_finds_it(texts, places):
    texts = [*texts, list("abc")]
    expected, start = [], 0
    for text in texts:
        for at in range(len(text) - len(places) + 1):
            if all(place == "*" or text[at + k] in place for k, place in enumerate(places)):
                expected.append(start + at)
        start += len(text)
    assert (
        search(wf.from_texts(texts, min_count=1), " ".join(places)).positions.tolist() == expected
    )
