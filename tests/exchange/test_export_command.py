"""`wordfield export`."""

import gzip

import numpy as np
import pytest
from gensim.models import KeyedVectors

import wordfield as wf


@pytest.mark.parametrize(
    ("name", "flags", "binary"),
    [
        ("out.txt", [], False),
        ("out.vec", [], False),
        ("out.BIN", [], True),
        ("out.bin.gz", [], True),
        ("out.vec.bz2", [], False),
        ("out.txt.xz", [], False),
        ("out.gz", ["--format", "word2vec-binary"], True),
        ("out.txt", ["--format", "word2vec-binary"], True),
    ],
)
def test_the_suffix_or_the_flag_chooses(
    run, planted_file, planted_model, tmp_path, name, flags, binary
):
    assert run("export", planted_file, "-o", tmp_path / name, *flags).code == 0
    theirs, ours = (
        KeyedVectors.load_word2vec_format(tmp_path / name, binary=binary),
        planted_model.vectors,
    )
    assert theirs.index_to_key == ours.index_to_key
    np.testing.assert_array_equal(theirs.vectors, ours.vectors)
    assert theirs.similarity("river", "boat") == pytest.approx(
        ours.similarity("river", "boat"), abs=1e-6
    )


def test_the_projector_gets_two_files(run, planted_file, planted_model, tmp_path):
    outcome = run("export", planted_file, "-o", tmp_path / "out.tsv")
    assert "out.metadata.tsv" in outcome.err
    lines = (tmp_path / "out.metadata.tsv").read_text(encoding="utf-8").splitlines()
    assert lines[1:] == [f"{word}\t{n}" for word, n in planted_model.corpus.counts.items()]


def test_a_page_is_the_explorer(run, tmp_path):
    model, page = wf.build(wf.from_texts(["the cat saw a dog run " * 10])), tmp_path / "page.html"
    model.save(tmp_path / "tiny.wordfield")
    assert run("export", tmp_path / "tiny.wordfield", "-o", page, "--passages", 0).code == 0
    assert page.read_bytes().decode() == model.to_html(passages=0)


@pytest.mark.parametrize(
    ("name", "message"),
    [("out.xlsx", "give --format"), ("absent/out.txt", "Cannot write"), ("out.gz", "--format")],
)
def test_a_bad_destination(run, planted_file, tmp_path, name, message):
    outcome = run("export", planted_file, "-o", tmp_path / name)
    assert outcome.code == 1
    assert message in outcome.err
    assert not list(tmp_path.iterdir())


def test_the_model_is_not_written_over(run, planted_file):
    before = planted_file.read_bytes()
    outcome = run("export", planted_file, "-o", planted_file, "--format", "word2vec")
    assert "is a model" in outcome.err
    assert planted_file.read_bytes() == before


def test_every_format_is_compressed_on_request_and_to_the_same_bytes(run, planted_file, tmp_path):
    for name in ("out.tsv", "out.tsv.gz", "again.tsv.GZ"):
        assert run("export", planted_file, "-o", tmp_path / name).code == 0
    for part in ("tsv", "metadata.tsv"):
        packed = (tmp_path / f"out.{part}.gz").read_bytes()
        assert gzip.decompress(packed) == (tmp_path / f"out.{part}").read_bytes()
        assert packed == (tmp_path / f"again.{part}.GZ").read_bytes()


@pytest.mark.parametrize("name", ["out.bin.zip", "out.tar.gz", "out.bin.zst"])
def test_a_file_is_never_named_for_a_packing_that_it_lacks(run, planted_file, tmp_path, name):
    failed = run("export", planted_file, "-o", tmp_path / name, "--format", "word2vec")
    assert (failed.code, list(tmp_path.iterdir())) == (1, [])
    assert "use .gz, .bz2 or .xz" in failed.err
