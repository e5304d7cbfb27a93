"""A pretrained encoder from the command line."""

import shutil

import pytest


@pytest.fixture
def path(planted_file, tmp_path):
    return shutil.copy(planted_file, tmp_path)


def test_an_encoders_senses_are_used_only_once_they_are_kept(run, path, tiny_bert):
    asked = "senses", path, "bank", "--encoder", tiny_bert, "--json"
    tried = run(*asked)
    assert "Add --keep" in tried.err
    assert run("senses", path, "bank", "--json").json["encoder"] is None
    assert run(*asked, "--keep").json == tried.json
    assert run("senses", path, "bank", "--json").json == tried.json
    assert "Add --keep" not in run(*asked).err


def test_teaching_takes_an_encoder(run, path, tiny_bert):
    examples = "river=the otter on the bank", "money=a bank loan"
    taught = run("teach", path, "bank", *examples, "--encoder", tiny_bert, "--json").json
    assert taught["encoder"] == str(tiny_bert)
    assert sorted(sense["label"] for sense in taught["senses"]) == ["money", "river"]
