"""A study as one file: opened with its model, or built again without."""

import json
import shutil
import zipfile

import pytest

import wordfield as wf

TABLES = [
    ["senses", "bank"],
    ["senses", "otter|comet"],
    ["senses", "river"],
    ["trend", "bank", "--by", "year"],
    ["concordance", "bank/b", "--where", "hand = B"],
]


@pytest.fixture(scope="module")
def study(book, tiny_bert, tmp_path_factory):
    """A model with settings of its own, a table, an attached table, edits, an audit and a draft."""
    root = tmp_path_factory.mktemp("study")
    (texts := root / "texts").mkdir()
    for name in ("ash", "beech", "cedar"):
        (texts / f"{name}.txt").write_text(book(name))
    (root / "years.csv").write_text("file,year\ncedar,1800\nash,1850\nbeech,1900\n")
    (root / "hands.csv").write_text("file,hand\nash,A\nbeech,B\ncedar,B\n")
    corpus = wf.read(texts, metadata=root / "years.csv", group_by="year", stop_words=["reed"])
    model = wf.build(corpus, encoder=shutil.copytree(tiny_bert, root / "bert"), seed=3, effort=0.02)
    model.tables.attach(root / "hands.csv")
    bank = model.senses("bank")
    at = bank.positions.tolist()
    model.keep(bank.rename("bank/a", "mine").retag(at[:3], "bank/b").set_aside(at[5:6]))
    audit = model.audit("bank", 3)
    model.keep(audit.answer(dict.fromkeys(audit.positions, True)))
    model.edits.change("drafts", "bank", lambda _: {"name 1": "half-written"})
    model.senses("otter|comet")
    model.save(root / "m.wordfield")
    return root / "m.wordfield"


def tables(run, path):
    shown = [run(command, path, *rest, "--json").json for command, *rest in TABLES]
    return shown, [(a.answers, a.methods) for a in wf.load(path).audits("bank")]


@pytest.fixture
def leave(study, tmp_path, monkeypatch):
    """Go to a machine that has neither the encoder nor the cache."""
    encoder, away = study.parent / "bert", study.parent / "away"

    def leave():
        monkeypatch.setenv("WORDFIELD_CACHE", str(tmp_path / "another machine"))
        encoder.rename(away)

    yield leave
    away.rename(encoder)


def contents(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def test_a_bundle_opens_like_its_model(run, study, tmp_path, leave):
    expected, path = tables(run, study), tmp_path / "study.zip"
    assert "whole text" in run("bundle", study, "-o", path).err
    leave()
    assert tables(run, path) == expected
    whole = path.read_bytes()
    manifest = json.loads(contents(path)["wordfield-bundle.json"])
    inputs = wf.load(study).corpus.describe()["inputs"]
    assert [each["sha256"] for each in manifest["inputs"]] == [each["sha256"] for each in inputs]
    assert manifest["versions"]["wordfield"] == wf.__version__
    assert b"half-written" not in b"".join(contents(path).values())
    run("rename", path, "bank/a", "the reviewer's")
    assert wf.load(path).senses("bank")["bank/a"].label == "the reviewer's"
    assert "is a bundle" in run("upgrade", path).err
    assert path.read_bytes() == whole


def test_without_its_model_it_quotes_nothing_and_the_texts_rebuild_it(
    run, study, tmp_path, book, leave
):
    expected, path, again = tables(run, study), tmp_path / "study.zip", tmp_path / "again"
    run("bundle", study, "-o", path, "--no-model")
    leave()
    held = b"".join(contents(path).values()).decode("latin-1").replace("[bank]", "bank")
    words = " ".join(map(book, ("ash", "beech", "cedar"))).split()
    assert not [at for at in range(len(words) - 6) if " ".join(words[at : at + 6]) in held]
    assert "wordfield rebuild" in run("senses", path, "bank").err
    texts = shutil.copytree(study.parent / "texts", tmp_path / "texts")
    shutil.copy(path, texts)  # is not taken for a text
    (texts / "ash.txt").write_text(book("ash"), newline="\r\n")
    assert run("rebuild", path, texts, "-o", again).code == 0
    assert tables(run, again) == expected
    assert wf.load(again).unfitted == []
    (texts / "ash.txt").write_text(book("delta"))
    assert "Missing or changed: texts/ash.txt" in run("rebuild", path, texts, "-o", again).err


def test_a_damaged_bundle_or_another_zip_is_named(run, study, tmp_path, write):
    wf.bundle(wf.load(study), path := tmp_path / "study.zip")
    path.write_bytes(path.read_bytes()[:-3000])
    assert "truncated or damaged" in run("senses", path, "bank").err
    other = write("texts.zip", {"a.txt": "a b"})
    assert "not a bundle" in run("rebuild", other, other, "-o", tmp_path / "m").err
    assert "is not a bundle" in run("bundle", study, "-o", other).err


def test_an_audited_word_is_bundled_though_the_cache_has_lost_it(
    study, leave, tmp_path, monkeypatch
):
    model = wf.load(shutil.copy(study, tmp_path))
    model.use_edits(tmp_path / "m.wordfield.edits.json")
    audit = model.audit("loan", 2)
    model.keep(audit.answer(dict.fromkeys(audit.positions, True)))
    monkeypatch.setenv("WORDFIELD_CACHE", str(tmp_path / "cleared"))
    wf.bundle(wf.load(tmp_path / "m.wordfield"), tmp_path / "study.zip")
    leave()
    assert wf.load(tmp_path / "study.zip").senses("loan").encoder == model.senses("loan").encoder
