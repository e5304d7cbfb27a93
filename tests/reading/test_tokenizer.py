import unicodedata

import pytest

import wordfield as wf
from wordfield.reading._tokenizer import Tokenizer


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Don’t, don't! 'Tis the kings’ o'er-ripe", "don't don't tis the kings o'er ripe"),
        ("café cafe\u0301 CAFÉ", "café café café"),
        ("यह किताब है।", "यह किताब है"),
        ("nan null 007 constructor __proto__", "nan null 007 constructor __proto__"),
        ("_very_ _two words_ new_york ___", "very two words new_york"),
        ("3.14, 1,000 in 1999. 2nd a.b", "3.14 1,000 in 1999 2nd a b"),
        ("ﬁne ſun Ｗｉｄｅ hy\xadphen a\u200bb", "fine sun wide hyphen a b"),
        ("ΟΔΟΣ Straße İstanbul", "οδος straße istanbul"),
        ("می\u200cخواهم col·lecció", "می\u200cخواهم col·lecció"),
        ("yes—no…maybe 😀 ½ x²", "yes no maybe x"),
        ("我们是学生，他们是老师。", "我们 是 学生 他们 是 老师"),
        ("東京でコーヒーを飲む。OK？", "東京 で コーヒー を 飲む ok"),
        ("ฉันดื่มน้ำ", "ฉัน ดื่ม น้ำ"),
        ("화성은 행성이다.", "화성은 행성이다"),
    ],
)
def test_words(text, expected, tokens):
    assert Tokenizer().tokenize(text) == expected.split()
    assert Tokenizer().tokenize(unicodedata.normalize("NFD", text)) == expected.split()
    assert tokens(wf.from_texts([text])) == expected.split()


def test_case_can_be_kept():
    corpus = wf.from_texts(["Rose rose rose don’t"], keep_case=True)
    assert dict(corpus.counts) == {"rose": 2, "Rose": 1, "don't": 1}
    assert corpus.vocabulary.find("ROSE") is None


def test_tokenised_text_is_kept_exactly(words_of):
    text = "Bank_NN dico#2 , 我们是 学生 。 don’t http://a.example/b"
    assert words_of("a.txt", text, tokenized=True) == text


@pytest.mark.parametrize("query", ["Don’t", " don't ", "DON'T!"])
def test_a_query_is_normalised_as_the_corpus_was(query):
    vocabulary = wf.from_texts(["a a don't café"]).vocabulary
    assert vocabulary.words[vocabulary.lookup(query)] == "don't"
    assert vocabulary.encode("Cafe\u0301, unknown A").tolist() == [1, -1, 0]


@pytest.mark.parametrize(
    ("query", "reason"),
    [
        ("kingdom", "too rare: it occurs once, and the minimum count is 2"),
        ("queen", "too rare: it occurs 2 times, and only the 1 most frequent"),
        ("The", "stop list"),
        ("kinng", "never seen.*Near spellings: king"),
        ("king-queen", "read as 2 words: king, queen"),
        ("", "never seen"),
    ],
)
def test_an_unknown_word_says_why(query, reason):
    text = "the the the king king king queen queen kingdom"
    with pytest.warns(wf.WordfieldWarning, match="2 words reach the minimum count"):
        corpus = wf.from_texts([text], min_count=2, max_words=1, stop_words=["THE"])
    with pytest.raises(KeyError, match=reason):
        corpus.vocabulary.lookup(query)
