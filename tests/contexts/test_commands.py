"""A pretrained encoder from the command line."""

import csv
import shutil

import pytest


@pytest.fixture
def path(planted_file, tmp_path):
    return shutil.copy(planted_file, tmp_path)


def test_an_encoders_senses_are_used_only_once_they_are_kept(run, path, tiny_bert):
    asked = "senses", path, "bank", "--encoder", tiny_bert, "--json"
    tried = run(*asked)
    assert "Add --keep" in tried.err
    assert run("senses", path, "bank", "--json").json["encoder"] == "counts"
    assert run(*asked, "--keep").json == tried.json
    assert run("senses", path, "bank", "--json").json == tried.json
    assert "Add --keep" not in run(*asked).err


@pytest.mark.parametrize("reverted", [False, True])
def test_another_encoders_senses_of_an_edited_word_are_not_kept(run, path, tiny_bert, reverted):
    run("rename", path, "bank/a", "mine")
    if reverted:
        run("revert", path, "bank")
    assert "Add --keep" in run("senses", path, "bank", "--encoder", tiny_bert, "--json").err


def test_teaching_takes_an_encoder(run, path, tiny_bert):
    examples = "river=the otter on the bank", "money=a bank loan"
    taught = run("teach", path, "bank", *examples, "--encoder", tiny_bert, "--json").json
    assert taught["encoder"] == str(tiny_bert)
    assert sorted(sense["label"] for sense in taught["senses"]) == ["money", "river"]


def test_a_study_with_an_encoder_from_build_to_tags(run, planted_folder, tiny_bert, tmp_path):
    path, table = tmp_path / "own.wordfield", tmp_path / "tags.csv"
    build = "build", planted_folder, "-o", path, "--effort", "0.01", "--json", "--encoder"
    assert "no folder" in run(*build, tmp_path / "missing").err
    assert f"by {tiny_bert}." in run(*build, tiny_bert).err
    shown = run("senses", path, "bank")
    assert shown.out.index("about count") < shown.out.index("Sense 0") < shown.out.index("largest")
    assert "Tagging the other" in shown.err and "about count" not in run("senses", path, "bank").out
    assert len(run("recut", path, "bank", 3, "--json").json["senses"]) == 3
    assert len(run("undo", path, "bank", "--json").json["senses"]) == 2
    assert "senses of 1 word: comet" in run("tag", path, "-o", table, "--words", "comet").err
    with table.open(encoding="utf-8-sig") as file:
        assert {row["word"] for row in csv.DictReader(file) if row["sense"]} == {"comet"}
    assert run("upgrade", path, "--json").json["words"] == 2
    assert run("upgrade", path, "--encoder", "counts", "--json").json["words"] == 0
