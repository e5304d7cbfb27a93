"""CoNLL-U and vertical files."""

from xml.sax.saxutils import escape, quoteattr

import pytest
from hypothesis import given
from hypothesis import strategies as st

import wordfield as wf


def treebank(*rows):
    cells = (row.split("|") for row in rows)
    return "".join("\t".join([*c[:4], *"_____", c[4]] if c[1:] else c) + "\n" for c in cells)


TREEBANK = treebank(
    "# text = Cats don't.",
    "1|Cats|cat|NOUN|_",
    "2-3|don't|_|_|_",
    "2|do|do|AUX|_",
    "3|n't|not|PART|SpaceAfter=No",
    "3.1|purr|purr|VERB|_",
    "4|.|.|PUNCT|_",
    "",
    "1|New York|New York|PROPN|_",
)


def test_conllu_by_form_and_by_lemma(write, tokens, first):
    path = write("a.conllu", TREEBANK.replace("\n", "\r\n").encode("utf-8-sig"))
    assert tokens(wf.read(path)) == ["cats", "do", "n't", "new york"]
    assert tokens(wf.read(path, tokenized=True)) == ["Cats", "do", "n't", ".", "New York"]
    lemmas = wf.read(path, lemma=True)
    assert tokens(lemmas) == ["cat", "do", "not", "new york"]
    passage = first(lemmas, "New York")
    assert (passage.line, passage.before, passage.word) == (9, "Cats don't. ", "New York")


def test_conllu_is_quoted_as_it_was_written(write):
    text = treebank(
        *("1|Geh|gehen|VERB|_", "2-3|zum|_|_|_", "2|zu|zu|ADP|_", "3|dem|der|DET|_"),
        *("4-5|See's|_|_|SpaceAfter=No", "4|See|See|NOUN|_", "5|'s|es|PRON|_", "6|!|!|PUNCT|_", ""),
        *("# text = I can't", "1|I|I|PRON|_", "2|ca|can|AUX|_", "3|n't|not|PART|_"),
    )
    corpus = wf.read(write("a.conllu", text))
    passages = corpus.passages(range(corpus.n_tokens))
    assert {passage.text for passage in passages} == {"Geh zum See's! I can't"}
    assert [p.word for p in passages] == ["Geh", "zum", "zum", "See", "'s", "I", "ca", "n't"]
    assert wf.concordance(corpus, "zu dem", context="sentence")[0].word == "zum"


def test_conllu_without_lemmas_or_columns(words_of):
    with pytest.warns(wf.WordfieldWarning, match="no lemma"):
        assert words_of("a.conllu", treebank("1|Cats|_|NOUN|_"), lemma=True) == "cats"
    with pytest.raises(wf.WordfieldError, match="line 2 is not CoNLL-U"):
        words_of("b.conllu", "# a\n1 Cats cat")


def test_newdoc_starts_a_document_with_its_metadata(write):
    text = treebank(
        *("# newdoc id = a", "# meta::year = 1901", "# sent_id = 1", "# text_type = news"),
        *("# text = One", "# text_de = Eins", "1|One|one|NUM|_", ""),
        *("# sent_id = 2", "1|Two|two|NUM|_", "", "# newdoc", "1|Three|three|NUM|_"),
    )
    corpus = wf.read(write("a.conllu", text))
    assert corpus.spans().tolist() == [[0, 2], [2, 3]]
    assert list(corpus.metadata) == ["id", "year", "text_type", "book", "group"]
    assert corpus.metadata["year"] == [1901, None]


TAGGED = [("She", "she"), ("saw", "see"), ("a", "a"), ("saw", "saw"), ("seen", "see")]
TAGGED += [("cutting", "cut"), ("boards", "board")]
LEMMATISED = {
    "a.conllu": treebank(*(f"1|{form}|{lemma}|X|_" for form, lemma in TAGGED)),
    "tag first.vrt": "".join(f"{form}\tXX\t{lemma}\n" for form, lemma in TAGGED),
    "lempos.vert": "".join(f"{w}\t{w.lower()}\t{lemma}-n\tXX\n" for w, lemma in TAGGED),
    "declared.vrt": "<!-- #vrt positional-attributes: word other lemma -->\n"
    + "".join(f"{form}\t{form}x\t|{lemma}|\n" for form, lemma in TAGGED),
}


@pytest.mark.parametrize("name", LEMMATISED)
def test_a_lemma_query_follows_each_tokens_own_lemma(write, words_of, name):
    corpus = wf.read(write(name, LEMMATISED[name]))
    corpus = wf.Corpus(*corpus.to_arrays())
    found = {"{see}": [1, 4], "{saw}": [3], "{seen}": [1, 4], "a {saw}": [2], "a {see}": []}
    found |= {"{see}|a": [1, 2, 4], "saw": [1, 3]}
    assert {query: corpus.find(query).tolist() for query in found} == found
    with pytest.raises(wf.UnknownWordError, match="matches no word"):
        corpus.find("{bear}")
    assert words_of(name, LEMMATISED[name], lemma=True) == "she see a saw see cut board"


def test_a_text_without_lemmas_beside_one_with_them(write):
    paths = [write("a.conllu", LEMMATISED["a.conllu"]), write("b.txt", "he sees")]
    assert wf.read(paths, language="en").find("{see}").tolist() == [1, 4, 8]


def test_a_vertical_files_structure(write, first):
    text = """<?xml version="1.0"?>
<corpus id="all">
<text id="a" year='1901'>
<s n="1">
<name type="firm">
AT&amp;T\tNP\tAT&amp;T
</name>
is\tVBZ\tbe
<g/>
n't\tRB\tnot
<\tSYM\t<
.\tSENT\t.
</s>
</text>
<text id="b" year=1902>
<u who="Ann">
Yes\tUH\tyes
</u>
"""
    corpus = wf.read(write("a.vrt", text))
    assert (first(corpus, "is").line, first(corpus, "is").text) == (6, "AT&T isn't")
    assert {name: corpus.metadata[name] for name in ("id", "corpus_id", "year", "who")} == {
        "id": ["a", "b"],
        "corpus_id": ["all", "all"],
        "year": [1901, 1902],
        "who": [None, "Ann"],
    }


FORM = st.text("abé<&\"'>", max_size=5).map("x{}".format)


@given(
    texts=st.lists(st.tuples(FORM, st.lists(FORM, min_size=1, max_size=5)), min_size=1, max_size=4)
)
def test_every_token_and_attribute_of_a_vertical_file_comes_back(texts, tmp_path_factory, tokens):
    path = tmp_path_factory.getbasetemp() / "property.vrt"
    with path.open("w", encoding="utf-8-sig", newline="\r\n") as file:
        for title, forms in texts:
            rows = (f"{escape(form)}\tNN" for form in forms)
            print(f"<doc title={quoteattr(title)}>", *rows, "</doc>", sep="\n", file=file)
    corpus = wf.read(path)
    assert tokens(corpus) == [form for _, forms in texts for form in forms]
    assert [p.word for p in corpus.passages(range(corpus.n_tokens))] == tokens(corpus)
    assert corpus.metadata["title"] == [title for title, _ in texts]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("".join(f"<e{k} n='1'>\n" for k in range(300)), "depth limit of 256"),
        ("<text " + " ".join(f"a{k}='1'" for k in range(2001)) + ">\nword", "2,000 columns"),
        ("x" * 1001, "limit of 1,000 characters"),
    ],
    ids=["depth", "columns", "token"],
)
def test_a_vertical_file_past_a_limit(words_of, text, message):
    with pytest.raises(wf.WordfieldError, match=message):
        words_of("a.vrt", text)
