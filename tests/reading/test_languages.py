from pathlib import Path

import pytest

import wordfield as wf

FORMAT_1 = Path(__file__).parents[1] / "model" / "data" / "format-1.wordfield"


@pytest.mark.parametrize(
    ("text", "language", "expected"),
    [
        ("L’eau qu'il boit jusqu'à aujourd'hui", None, "l' eau qu' il boit jusqu' à aujourd'hui"),
        ("dell'acqua un'amica c'è quest'anno", None, "dell' acqua un' amica c' è quest' anno"),
        ("l'home d'aquí s'ha col·lecció", None, "l' home d' aquí s' ha col·lecció"),
        ("dona'm l'aigua", "ca", "dona m l' aigua"),
        ("don't o'clock he'll Dell's ma'am", None, "don't o'clock he'll dell's ma'am"),
        ("d'ye t'other", "en", "d'ye t'other"),
        ("IRMAK İzmir ırmak", "tr-TR", "ırmak izmir ırmak"),
        ("IRMAK İzmir", None, "irmak izmir"),
        ("كتـــاب كِتَابٌ ـــ ﻛﺘﺎﺏ", None, "كتاب كتاب كتاب"),
        ("كتابي", "fa", "کتابی"),
        ("καλὸς καλός τὸν", None, "καλός καλός τόν"),
        ('דו"ח דו״ח "שלום" שָׁלוֹם', None, "דו״ח דו״ח שלום שלום"),
        ("за\u0301мок", None, "замок"),
    ],
)
def test_words_and_their_passages(write, tokens, text, language, expected):
    corpus = wf.read(write("a.txt", text), language=language)
    assert tokens(corpus) == corpus.vocabulary.tokenize(text) == expected.split()
    for position, passage in enumerate(corpus.passages(range(corpus.n_tokens))):
        assert passage.text == text
        assert position in corpus.find(passage.word)


def test_a_language_is_a_code(write, run):
    path = write("a.txt", "IRMAK")
    assert run("inspect", path, "--language", "tr", "--json").json["kept"]["examples"] == ["ırmak"]
    assert "takes a code such as" in run("inspect", path, "--language", "Turkish").err


def test_a_saved_model_keeps_its_token_rules(tmp_path):
    old = wf.load(FORMAT_1)
    old.save(tmp_path / "again")
    for model in (old, wf.load(tmp_path / "again")):
        assert model.corpus.vocabulary.tokenize("L’eau καλὸς") == ["l'eau", "καλὸς"]
    new = wf.build(wf.from_texts(["l'eau IRMAK a b c d " * 9], language="tr"), effort=0.01)
    new.save(tmp_path / "new")
    assert wf.load(tmp_path / "new").corpus.vocabulary.tokenize("IRMAK") == ["ırmak"]


def test_a_model_of_the_release_lines_up_with_its_french_text():
    corpus = wf.load(FORMAT_1.with_name("format-1-french.wordfield")).corpus
    passages = corpus.passages(corpus.find("L’eau"), width=1)
    assert [p.text for p in passages] == ["L’eau coule,", "boit l'eau du"]
    assert corpus.passages(corpus.find("puits"), width=2)[0].text == "l'eau du puits."
    with pytest.raises(wf.UnknownWordError):
        corpus.find("eau")


def test_a_hyphenated_query_is_found_as_a_phrase():
    corpus = wf.from_texts(["To-morrow, and to-morrow, and to bed"])
    assert corpus.find("to-morrow").tolist() == [0, 3]
    with pytest.raises(wf.UnknownWordError, match="read as 2 words: to, morrow"):
        corpus.vocabulary.lookup("to-morrow")
