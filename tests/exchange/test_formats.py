"""gensim reads what we write, and we read what gensim, word2vec and GloVe write."""

import gzip

import numpy as np
import pytest
from gensim.models import KeyedVectors
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

import wordfield as wf
from wordfield.exchange import read_word2vec

WORDS = ["the", "café", "किताब", "nan", "007", "=1+1"]
ARRAY = np.random.default_rng(0).normal(size=(len(WORDS), 3)).astype(np.float32)


def vectors_of(words):
    """Vectors over a corpus in which the earlier word is the more frequent."""
    tokens = [word for at, word in enumerate(words) for _ in range(50 - at)]
    vocabulary = wf.from_texts([tokens], min_count=1).vocabulary
    assert vocabulary.words == words
    return wf.Vectors(vocabulary, ARRAY[: len(words)])


def text_lines(words=WORDS, array=ARRAY):
    rows = (" ".join(map(repr, row)) for row in array.tolist())
    return "".join(f"{word} {row}\n" for word, row in zip(words, rows, strict=True))


def binary_file(end=b"\n", words=WORDS, array=ARRAY):
    rows = (
        word.encode() + b" " + row.tobytes() + end for word, row in zip(words, array, strict=True)
    )
    return b"%d %d\n" % array.shape + b"".join(rows)


def read(folder, data, name="vectors"):
    (folder / name).write_bytes(data)
    return read_word2vec(folder / name)


@pytest.mark.parametrize("binary", [False, True])
def test_gensim_reads_our_vectors_exactly(tmp_path, binary):
    ours = vectors_of(WORDS)
    wf.write_word2vec(ours, tmp_path / "out", binary=binary)
    theirs = KeyedVectors.load_word2vec_format(tmp_path / "out", binary=binary)
    assert theirs.index_to_key == WORDS
    np.testing.assert_array_equal(theirs.vectors, ours.vectors)


@pytest.mark.parametrize("binary", [False, True])
def test_a_word_with_a_space_is_renamed_without_a_collision(tmp_path, binary):
    ours = vectors_of(["new york", "new_york", "new\tyork", "new_york_", "a\nb"])
    with pytest.warns(wf.WordfieldWarning, match="Renamed 3 of 5"):
        wf.write_word2vec(ours, tmp_path / "out", binary=binary)
    theirs = KeyedVectors.load_word2vec_format(tmp_path / "out", binary=binary)
    assert theirs.index_to_key == ["new_york__", "new_york", "new_york___", "new_york_", "a_b"]
    np.testing.assert_array_equal(theirs.vectors, ours.vectors)


def test_projector_files(tmp_path):
    ours = vectors_of(["café", "a\tb", "nan"])
    with pytest.warns(wf.WordfieldWarning):
        metadata = wf.write_projector(ours, tmp_path / "books.tsv")
    assert metadata == tmp_path / "books.metadata.tsv"
    assert metadata.read_bytes().decode() == "word\tcount\ncafé\t50\na_b\t49\nnan\t48\n"
    written = np.loadtxt(tmp_path / "books.tsv", delimiter="\t", dtype=np.float32)
    np.testing.assert_array_equal(written, ours.vectors)


def test_projector_writes_both_files_or_neither(tmp_path):
    (tmp_path / "books.tsv").write_text("old")
    (tmp_path / "books.metadata.tsv").mkdir()
    with pytest.raises(wf.WordfieldError, match="is a folder"):
        wf.write_projector(vectors_of(WORDS), tmp_path / "books.tsv")
    assert (tmp_path / "books.tsv").read_text() == "old"


@pytest.mark.parametrize("write", ["write_word2vec", "write_projector"])
def test_fields_are_never_exported_as_vectors(tmp_path, planted_model, write):
    with pytest.raises(wf.WordfieldError, match="cosine means nothing"):
        getattr(wf, write)(planted_model.fields, tmp_path / "out")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("binary", [False, True])
def test_we_read_what_gensim_writes(tmp_path, binary):
    theirs = KeyedVectors(3)
    theirs.add_vectors(WORDS, ARRAY)
    theirs.save_word2vec_format(str(tmp_path / "out"), binary=binary)
    words, array = read_word2vec(tmp_path / "out")
    assert words == WORDS
    np.testing.assert_array_equal(array, ARRAY)


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("newline.bin", binary_file()),
        ("no-newline.bin", binary_file(end=b"")),
        ("misnamed.txt", binary_file()),
        ("packed.bin.gz", gzip.compress(binary_file(), mtime=0)),
        ("glove.txt", text_lines().encode()),
        ("glove.txt.gz", gzip.compress(text_lines().encode(), mtime=0)),
        ("tabs.txt", text_lines().replace(" ", "\t").encode()),
        ("misnamed.bin", ("6 3\n" + text_lines()).encode()),
        ("fasttext.vec", ("6 3\n" + text_lines().replace("\n", " \n")).encode()),
        ("notepad.txt", ("6 3\n" + text_lines() + "\n").replace("\n", "\r\n").encode("utf-8-sig")),
        ("powershell.txt", ("6 3\n" + text_lines()).encode("utf-16")),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_every_dialect_is_read(tmp_path, name, data):
    words, array = read(tmp_path, data, name)
    assert words == WORDS
    np.testing.assert_array_equal(array, ARRAY)


def test_published_files_have_words_with_and_of_white_space(tmp_path):
    words = ["the", ". . .", "\xa0", "a\xa0b", "\x85", "end"]
    assert read(tmp_path, text_lines(words).encode())[0] == words


def test_binary_vectors_that_straddle_blocks(tmp_path):
    array = np.random.default_rng(0).normal(size=(700, 100)).astype(np.float32)
    words = [f"word{at}" for at in range(len(array))]
    found, vectors = read(tmp_path, binary_file(b"", words, array))
    assert found == words
    np.testing.assert_array_equal(vectors, array)


@given(
    arrays("<f4", ARRAY.shape, elements=st.floats(-9, 9, width=32)), st.sampled_from([b"", b"\n"])
)
def test_any_binary_vectors_come_back(tmp_path_factory, array, end):
    words, found = read(tmp_path_factory.mktemp("any"), binary_file(end, array=array))
    assert words == WORDS
    np.testing.assert_array_equal(found, array)


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"", "no word vectors"),
        (b"It was the best of times\n", "line 1: expected a word and 5 numbers"),
        (binary_file()[:-6], "promises 6 words and holds 5"),
        (b"7 3\n" + text_lines().encode(), "promises 7 words and holds 6"),
        (b"999999999999 3\n" + binary_file()[4:], "promises 999,999,999,999 words"),
        (b"1 999999999\nword 1\n", "promises 999999999 dimensions"),
        (b"a 1 2 3\nb 1 2\n", "line 2: expected a word and 3 numbers"),
        (b"a 1 2 3\nb 1 2 3 4\n", "line 2: expected a word and 3 numbers"),
        (b"2 2\na 1 2 3\nb 1 2 3\n", "line 2: expected a word and 2 numbers"),
        (b"a 1 2 3\nb 1 nan 3\n", "'b' holds nan"),
        (b"0.1\t0.2\t0.3\n0.4\t0.5\t0.6\n", "numbers but no words"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_broken_file_names_its_fault(tmp_path, data, message):
    with pytest.raises(wf.WordfieldError, match=message):
        read(tmp_path, data)
