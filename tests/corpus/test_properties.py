"""Whatever the text, the fast path agrees with the plain tokeniser."""

from collections import Counter
from unittest.mock import patch

import pytest
from hypothesis import assume, example, given, settings
from hypothesis import strategies as st

import wordfield as wf
from wordfield.corpus import _pieces, _shard, _text
from wordfield.reading import BREAK
from wordfield.reading._apparatus import without_emphasis
from wordfield.reading._tokenizer import Tokenizer

pytestmark = pytest.mark.filterwarnings("ignore::wordfield.WordfieldWarning")

AWKWARD = [
    *"aZI1.,'’_-\" \n\t\0\x1c\x85\u2028\u0301\u0307\u200dΣſकि。",
    "__x__",
    " 学生们 ",
    "ﬁ",
    "😀",
]
# Left out: what cleaning treats specially, and unspaced scripts, whose lines it joins.
ANY = st.characters(
    codec="utf-8", exclude_characters="\r\xad¬:]\ufeff\ufdd0\ufdd1\ufdd2", max_codepoint=0xDFF
)
TEXT = st.lists(st.sampled_from(AWKWARD) | ANY, max_size=120).map("".join)
TOKENIZERS = st.sampled_from([Tokenizer(), Tokenizer(keep_case=True), Tokenizer(exact=True)])


@settings(max_examples=150)
@given(text=TEXT, tokenizer=TOKENIZERS)
def test_every_token_is_read_and_found_again_on_its_line(text, tokenizer, tokens):
    lines = enumerate(text.split("\n"), 1)
    expected = [(word, number) for number, line in lines for word in tokenizer.tokenize(line)]
    assume(expected and without_emphasis(text, gutenberg=False) == text)
    with patch.multiple(_shard, _BLOCK=80, _BATCH=100), patch.object(_text, "_FRAME", 16):
        assume(max(map(len, text.split(" "))) < 80)
        corpus = wf.from_texts([text], keep_case=tokenizer.keep_case, tokenized=tokenizer.exact)
    passages = corpus.passages(range(corpus.n_tokens), width=3)
    assert list(zip(tokens(corpus), (p.line for p in passages), strict=True)) == expected
    if not tokenizer.exact:
        assert [tokenizer.normalize(p.word) for p in passages] == tokens(corpus)


@given(texts=st.lists(TEXT.map("word {}".format), min_size=1, max_size=5))
def test_counts_add_up_across_books(texts):
    corpus = wf.from_texts(texts, min_count=1)
    apart = [Counter(Tokenizer().tokenize(text)) for text in texts]
    assert corpus.counts == sum(apart, Counter())
    rows = [[counts[word] for word in corpus.counts] for counts in apart]
    assert corpus.book_counts().toarray().tolist() == rows


@given(
    text=st.text(st.characters(codec="utf-8")), encoding=st.sampled_from(["utf-8-sig", "utf-16"])
)
def test_a_file_reads_as_its_text_does(text, encoding, tmp_path_factory):
    text = f"A word. {text}"
    path = tmp_path_factory.getbasetemp() / "property.txt"
    path.write_bytes(text.encode(encoding))
    from_file, from_text = wf.read(path), wf.from_texts({"property": text})
    everywhere = range(from_text.n_tokens)
    assert from_file.counts == from_text.counts
    assert from_file.passages(everywhere) == from_text.passages(everywhere)


@given(books=st.lists(st.lists(st.text(st.characters(codec="utf-8"), min_size=1)), max_size=4))
@example(books=[["a", BREAK, "b"]])
def test_token_lists_come_back_exactly(books, tokens):
    expected = [token for book in books for token in book if token.strip()]
    assume(expected)
    arrays, header = wf.from_texts(books).to_arrays()
    assert tokens(wf.Corpus(arrays, header)) == expected


def test_a_full_table_of_pieces_is_emptied_without_loss(tokens, monkeypatch):
    monkeypatch.setattr(_pieces, "_SLOTS", 1 << 13)
    monkeypatch.setattr(_shard, "_BATCH", 1000)
    words = [f"w{k * k % 20_011}" for k in range(40_000)]
    assert tokens(wf.from_texts([" ".join(words)])) == words
