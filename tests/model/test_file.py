"""The model file: what goes in comes out, and a failure never damages what was there."""

import json
import os
import pickle
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from safetensors.numpy import load_file, save_file

import wordfield as wf
from wordfield.model import _container, is_model_file

DATA = Path(__file__).parent / "data"
posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals and limits")


def answers(model):
    corpus, (first, second, *_) = model.corpus, model.fields
    return {
        "record": (model.describe(), corpus.describe(), corpus.fingerprint),
        "corpus": (corpus.books, corpus.groups, corpus.n_tokens, list(corpus.counts.items())),
        "passages": corpus.passages([0, corpus.n_tokens // 2, corpus.n_tokens - 1]),
        "walk": wf.Markov(corpus, order=1).walk(10),
        "vectors": model.vectors.most_similar(first),
        "fields": model.fields.most_similar([first, second]),
        "integral": model.fields[first] @ model.fields[second],
    }


def test_a_loaded_model_gives_the_same_answers(planted_model, planted_file):
    loaded = wf.load(str(planted_file))
    assert answers(loaded) == answers(planted_model)
    assert loaded.polysemy("bank") == planted_model.polysemy("bank")
    assert [(sense.label, sense.share, sense.passages) for sense in loaded.senses("bank")] == [
        (sense.label, sense.share, sense.passages) for sense in planted_model.senses("bank")
    ]


names = st.text(st.characters(categories=["L", "N", "P", "S"]), min_size=1, max_size=8)


@settings(max_examples=6)
@given(words=st.lists(names, min_size=5, max_size=12, unique=True), book=names, seed=st.integers(0))
@example(words=["nan", "null", "007", "__proto__", 'a"\\b', "किताब"], book="</script>", seed=0)
def test_any_words_and_names_survive_saving(words, book, seed, tmp_path_factory):
    tokens = words + [words[i] for i in np.random.default_rng(seed).integers(len(words), size=80)]
    model = wf.build(wf.from_texts({book: tokens}, min_count=1), seed=seed, effort=0.01)
    path = tmp_path_factory.mktemp("saved") / "un modèle.wordfield"
    model.save(path)
    assert sorted(wf.load(path).fields) == sorted(words)
    assert answers(wf.load(path)) == answers(model)


def test_a_loaded_model_may_be_saved_over_its_own_file(
    planted_model, planted_file, tmp_path, monkeypatch
):
    path = tmp_path / "again.wordfield"
    monkeypatch.setenv("WORDFIELD_CACHE", str(tmp_path / "cache"))
    shutil.copy(planted_file, path)
    loaded = wf.load(path)
    loaded.save(path)
    assert path.read_bytes() == planted_file.read_bytes()
    assert answers(loaded) == answers(planted_model)


def test_a_loaded_model_can_be_sent_to_another_process(planted_model, planted_file):
    assert answers(pickle.loads(pickle.dumps(wf.load(planted_file)))) == answers(planted_model)


def test_without_the_text_passages_show_bare_tokens(planted_model, tmp_path):
    path = tmp_path / "bare.wordfield"
    planted_model.save(path, text=False)
    assert "corpus.text" not in load_file(path)
    wf.load(path).save(path)
    bare, whole = answers(wf.load(path)), answers(planted_model)
    for passage, original in zip(bare.pop("passages"), whole.pop("passages"), strict=True):
        assert passage.text == original.text.lower().replace(".", "")
        assert (passage.book, passage.line) == (original.book, original.line)
    assert bare == whole


def test_loading_maps_the_arrays_and_does_not_copy_them(planted_file):
    loaded = wf.load(planted_file)
    for array in (loaded.corpus.ids, loaded.vectors.vectors):
        assert not array.flags.writeable
        while not isinstance(array, np.memmap):
            array = array.base
        assert Path(array.filename) == planted_file


@pytest.mark.parametrize("version", range(1, _container.FORMAT_VERSION + 1))
@pytest.mark.parametrize("saved_again", [False, True])
def test_every_released_format_still_gives_its_answers(version, saved_again, tmp_path, monkeypatch):
    monkeypatch.setenv("WORDFIELD_CACHE", str(tmp_path / "cache"))  # without senses found before
    model = wf.load(DATA / f"format-{version}.wordfield")
    if saved_again:
        model.save(tmp_path / "again")
        assert _container.File(tmp_path / "again").version == _container.FORMAT_VERSION
        model = wf.load(tmp_path / "again")
    expected = json.loads((DATA / f"format-{version}.json").read_text(encoding="utf-8"))
    corpus, fields = model.corpus, model.fields
    assert (model.describe(), corpus.groups) == (expected["describe"], expected["groups"])
    assert corpus.counts == expected["counts"]
    [passage] = corpus.passages(corpus.positions("café")[-1:], width=3)
    assert f"{passage.book}, {passage.place}: {passage.text}" == expected["passage"]
    for name in ("vectors", "fields"):
        found = getattr(model, name).most_similar("river")
        assert dict(found) == pytest.approx(expected[name], abs=1e-5)
    assert fields["bank"] @ fields.sentence("river loan") == pytest.approx(expected["integral"])
    with pytest.raises(KeyError, match="too rare"):
        fields["usury"]
    # Format 1 stores neither metadata nor senses.
    for column, values in expected.get("metadata", {}).items():
        assert corpus.metadata[column] == values
    for word, stored in expected.get("senses", {}).items():
        senses = model.senses(word)
        assert [f"{sense.key} {sense.label}" for sense in senses] == stored["names"]
        assert "".join(map(str, senses.labels)) == stored["tags"]
        chances = senses.probabilities([f"reed {word} debt"])[0]
        assert chances.tolist() == pytest.approx(stored["chances"], abs=0.002)


def test_a_file_of_format_1_gets_its_senses_and_their_fields_on_demand():
    model = wf.load(DATA / "format-1.wordfield")
    senses = model.senses("bank")
    assert sorted(sorted(senses.counts(book))[0] for book in model.corpus.books) == [0, 0]
    assert sorted(peak.sense for peak in model.fields.peaks(senses.field)) == ["bank/a", "bank/b"]


def test_the_edits_of_format_2_open_from_the_model_alone_and_from_their_file(tmp_path):
    alone = wf.load(shutil.copy(DATA / "format-2.wordfield", tmp_path))
    assert {sense.label for sense in alone.senses("bank")} == {"shore", "finance"}
    other = wf.load(DATA / "format-1.wordfield")
    other.use_edits(shutil.copy(DATA / "format-2.wordfield.edits.json", tmp_path / "edits.json"))
    assert {part.sense for part in other.unfitted} == {s.key for s in alone.senses("bank")}


def test_a_newer_file_asks_for_an_upgrade(tmp_path):
    _container.write(tmp_path / "new", {"unheard of": np.zeros(3, bool)}, {"format": 99})
    with pytest.raises(wf.WordfieldError, match=r"newer wordfield, in format 99.*wordfield\.$"):
        wf.load(tmp_path / "new")


@pytest.fixture(params=["mapped", "as on Windows"])
def two_files(request, monkeypatch, tmp_path):
    """Two files of one size and layout, and the first one's parts, of which "a" has been read."""
    if request.param != "mapped":
        monkeypatch.setattr(_container, "_MAPPED", False)
    elif not _container._MAPPED:
        pytest.skip("files are not mapped here")
    for number, name in enumerate(["old", "new"]):
        _container.write(tmp_path / name, dict.fromkeys("ab", np.full(3, number)), {})
    parts = _container.File(tmp_path / "old").arrays
    assert parts["a"].tolist() == [0, 0, 0]
    assert not parts["a"].flags.writeable
    return tmp_path / "old", tmp_path / "new", parts


def test_a_file_that_is_replaced_does_not_mix_parts(two_files):
    old, new, parts = two_files
    new.replace(old)
    assert parts["a"].tolist() == [0, 0, 0]
    if _container._MAPPED:
        assert parts["b"].tolist() == [0, 0, 0]
    else:
        with pytest.raises(wf.WordfieldError, match="has changed since it was opened"):
            parts["b"]


@pytest.mark.parametrize("kept", [None, 0], ids=["copied over", "emptied"])
def test_a_file_that_is_written_over_gives_no_more_parts(kept, two_files):
    old, new, parts = two_files
    old.write_bytes(new.read_bytes()[:kept])
    with pytest.raises(wf.WordfieldError, match="has changed since it was opened"):
        parts["b"]


def test_parts_are_found_after_a_change_of_folder(two_files, monkeypatch):
    old, *_ = two_files
    monkeypatch.chdir(old.parent)
    parts = _container.File(old.name).arrays
    monkeypatch.chdir(DATA)
    assert parts["b"].tolist() == [0, 0, 0]


def test_choosing_among_parts_reads_none():
    taken = []
    parts = _container.Parts(taken.append, {name: name for name in ["a.x", "a.b.y", "ab", "c"]})
    assert (list(parts.without("a.", "c")), len(parts.under("a."))) == (["ab"], 2)
    inner = parts.under("a.").under("b.")
    assert ("y" in inner, "x" in inner, taken) == (True, False, [])
    inner["y"]
    assert taken == ["a.b.y"]


def test_arrays_of_any_type_and_shape_come_back(tmp_path):
    arrays = {kind: np.arange(6).astype(kind).reshape(2, 3).T for kind in "?bBhHiIqQefd"}
    arrays["empty"] = np.zeros((2, 0))
    _container.write(tmp_path / "file", arrays, {"note": "0" * 16})
    file = _container.File(tmp_path / "file")
    parts, header = file.arrays, file.header
    assert header == {"note": "0" * 16}
    for found in (parts, pickle.loads(pickle.dumps(parts)), load_file(tmp_path / "file")):
        assert set(found) == set(arrays)
        for name, array in arrays.items():
            np.testing.assert_array_equal(found[name], array, strict=True)


def test_other_files_are_not_taken_for_models(planted_file, tmp_path):
    (tmp_path / "text").write_text("Call me Ishmael.")
    (tmp_path / "pickle").write_bytes(pickle.dumps({"vectors": list(range(50))}))
    save_file({"weights": np.zeros(3)}, tmp_path / "tensors")
    for path in [tmp_path, *tmp_path.iterdir()]:
        assert not is_model_file(path)
        with pytest.raises(wf.WordfieldError, match="is not a wordfield model"):
            wf.load(path)
    with pytest.raises(wf.WordfieldError, match="does not exist"):
        wf.load(tmp_path / "missing.wordfield")
    (tmp_path / "renamed.bin").write_bytes(planted_file.read_bytes())
    assert is_model_file(tmp_path / "renamed.bin")


def save_with_little_room(source, target, on_overflow):
    """The system lets the child write 10,000 bytes, then fails the write or kills the child."""
    code = f"""
import resource, signal, sys, wordfield
model = wordfield.load(sys.argv[1])
signal.signal(signal.SIGXFSZ, signal.{on_overflow})
resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
resource.setrlimit(resource.RLIMIT_FSIZE, (10_000, 10_000))
model.save(sys.argv[2])
"""
    target.write_bytes(b"the old model")
    command = [sys.executable, "-B", "-c", code, source, target]
    return subprocess.run(command, capture_output=True, text=True)


@posix
def test_a_full_disk_leaves_the_old_file_and_nothing_else(planted_file, tmp_path):
    child = save_with_little_room(planted_file, tmp_path / "old.wordfield", "SIG_IGN")
    assert "WordfieldError: Cannot write" in child.stderr
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"the old model"]


@posix
def test_a_kill_during_saving_leaves_the_old_file(planted_file, tmp_path):
    child = save_with_little_room(planted_file, tmp_path / "old.wordfield", "SIG_DFL")
    assert child.returncode == -signal.SIGXFSZ
    assert (tmp_path / "old.wordfield").read_bytes() == b"the old model"


@posix
def test_a_model_gets_the_permissions_of_any_other_file(planted_model, tmp_path):
    path, plain = tmp_path / "model", tmp_path / "plain"
    plain.touch()
    planted_model.save(path)
    assert path.stat().st_mode == plain.stat().st_mode
    path.chmod(0o640)
    planted_model.save(path)
    assert path.stat().st_mode & 0o777 == 0o640


@posix
def test_saving_follows_a_link_and_spares_a_pipe(planted_model, tmp_path):
    (tmp_path / "link").symlink_to(tmp_path / "model")
    planted_model.save(tmp_path / "link")
    assert (tmp_path / "link").is_symlink()
    assert answers(wf.load(tmp_path / "model")) == answers(planted_model)
    os.mkfifo(tmp_path / "pipe")
    with pytest.raises(wf.WordfieldError, match="device or a pipe"):
        planted_model.save(tmp_path / "pipe")
    assert (tmp_path / "pipe").is_fifo()
