"""The edits file: shared by programs, changed by hand, and damaged."""

import csv
import json
import os
import pickle
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import wordfield as wf


@pytest.fixture
def opened(path, edits_file):
    def opened():
        model = wf.load(path)
        model.use_edits(edits_file)
        return model

    return opened


def rename(model, name, word="bank"):
    model.keep(model.senses(word).rename(f"{word}/a", name))


def name_in(path, word="bank"):
    return wf.load(path).senses(word)[f"{word}/a"].label


def test_an_edit_is_on_disk_at_once_with_a_line_for_each_tag(opened, path, edits_file):
    model = opened()
    assert not edits_file.exists()
    bank = model.senses("bank")
    model.keep(bank.rename(0, "Geldhäuser").retag(bank.positions[:2], 0))
    assert name_in(path) == "Geldhäuser"
    text = edits_file.read_text("utf-8")
    assert '"name": "Geldhäuser"' in text
    assert len(text) < 8000
    lines = [json.loads(line.rstrip(",")) for line in text.splitlines() if '"text"' in line]
    for line, passage in zip(lines, model.corpus.passages(bank.positions[:2], 8), strict=True):
        assert line == {"text": f"{passage.before}[bank]{passage.after}", "book": "ash"}


def test_a_model_without_edits_writes_no_file_for_them(model, tmp_path):
    model.save(tmp_path / "m")
    assert [each.name for each in tmp_path.iterdir()] == ["m"]


def test_an_edit_of_senses_that_have_changed_since_is_refused(opened, path, edits_file):
    one, other = opened(), opened()
    stale = other.senses("bank")
    rename(one, "first")
    before = edits_file.read_bytes()
    with pytest.raises(wf.EditConflict, match='"bank" were changed elsewhere'):
        other.keep(stale.rename(1, "second"))
    assert edits_file.read_bytes() == before
    rename(other, "a star", "comet")
    other.keep(other.senses("bank").rename(1, "second"))
    assert [sense.label for sense in one.senses("bank")] == ["first", "second"]


def test_a_change_that_leaves_the_files_time_and_size_is_seen(opened, edits_file):
    model = opened()
    rename(model, "aaaa")
    model.senses("bank")
    status = edits_file.stat()
    edits_file.write_bytes(edits_file.read_bytes().replace(b'"aaaa"', b'"bbbb"'))
    os.utime(edits_file, ns=(status.st_atime_ns, status.st_mtime_ns))
    assert model.senses("bank")[0].label == "bbbb"


WRITER = """
import sys, wordfield as wf
model = wf.load(sys.argv[1])
model.use_edits(sys.argv[1] + ".edits.json")
positions = model.corpus.find("bank")[int(sys.argv[2]) :: 2][:15].tolist()
model.senses("bank")
print(flush=True)
input()
while positions:
    try:
        model.keep(model.senses("bank").set_aside(positions[-1:]))
        positions.pop()
    except wf.EditConflict:
        pass
"""


def test_two_processes_that_edit_one_word_lose_nothing(opened, named, path):
    opened().keep(named)
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    writers = [subprocess.Popen([sys.executable, "-c", WRITER, path, k], **pipes) for k in "01"]
    for writer in writers:
        writer.stdout.readline()
    for writer in writers:
        writer.stdin.write(b"\n")
        writer.stdin.flush()
    assert [writer.communicate() and writer.returncode for writer in writers] == [0, 0]
    assert wf.load(path).senses("bank").aside.tolist() == named.positions[:30].tolist()


@pytest.mark.parametrize("how", ["loaded", "built", "pickled"])
def test_a_stale_save_neither_undoes_nor_overwrites_other_edits(model, opened, path, tmp_path, how):
    stale = model if how == "built" else wf.load(path)
    rename(stale, "old")
    stale.save(path)
    stale = pickle.loads(pickle.dumps(stale)) if how == "pickled" else stale
    rename(opened(), "theirs")
    rename(stale, "a star", "comet")
    stale.save(path)
    assert (name_in(path), name_in(path, "comet")) == ("theirs", "a star")
    rename(stale, "mine")
    before = path.read_bytes()
    with pytest.raises(wf.EditConflict, match="Save under another name"):
        stale.save(path)
    assert (name_in(path), path.read_bytes()) == ("theirs", before)
    stale.save(tmp_path / "other")
    assert name_in(tmp_path / "other") == "mine"


def test_saving_over_another_models_edits_warns_and_can_be_undone(model, opened, path):
    rename(opened(), "theirs")
    rename(model, "mine")
    with pytest.warns(wf.WordfieldWarning, match='other edits of "bank"'):
        model.save(path)
    assert name_in(path) == "mine"
    opened().undo("bank")
    assert name_in(path) == "theirs"


def test_another_edits_file_gets_the_edits_so_far(opened, path, tmp_path):
    rename(opened(), "beside")
    model = wf.load(path)
    rename(model, "unsaved", "comet")
    model.use_edits(tmp_path / "paper.json")
    assert set(json.loads((tmp_path / "paper.json").read_text())["words"]) == {"comet"}
    rename(model, "later", "otter")
    words = json.loads((tmp_path / "paper.json").read_text())["words"]
    assert [words[word]["senses"][0]["name"] for word in words] == ["beside", "unsaved", "later"]


def test_undo_goes_back_step_by_step_in_any_process(opened, path, bank):
    for name in ("one", "two", "one", "one"):
        rename(opened(), name)
    for name in ("two", "one", bank[0].label):
        opened().undo("bank")
        assert name_in(path) == name
    assert not opened().edits.step("bank")


def test_undo_does_not_throw_away_a_change_made_by_hand(opened, path, edits_file):
    rename(opened(), "one")
    edits_file.write_bytes(edits_file.read_bytes().replace(b'"one"', b'"by hand"'))
    with pytest.raises(wf.WordfieldError, match="no edit"):
        opened().undo("bank")
    rename(opened(), "two")
    opened().undo("bank")
    assert name_in(path) == "by hand"


@pytest.fixture
def by_hand(opened, named, path, edits_file):
    """Change the record of "bank", in which the first use has been tagged as money."""
    opened().keep(named.retag(named.positions[:1], "money"))

    def by_hand(change, encoding="utf-8"):
        whole = json.loads(edits_file.read_bytes())
        change(whole["words"]["bank"])
        edits_file.write_text(json.dumps(whole, indent=4), encoding, newline="\r\n")
        return wf.load(path).senses("bank")

    return by_hand


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_again_by_an_editor_reads_the_same(by_hand, state, encoding):
    before = state(by_hand(len))
    assert state(by_hand(lambda record: record["senses"].reverse(), encoding)) == before


def test_tags_and_senses_can_be_added_and_deleted_by_hand(by_hand, truth, tags):
    def tag_twice(record):
        record["senses"][1]["tagged"] = record["senses"][0]["tagged"]

    assert [x.reason for x in by_hand(tag_twice).unfitted] == [
        "the passage has another tag of yours"
    ]
    untagged = by_hand(lambda record: [sense.pop("tagged") for sense in record["senses"]])
    assert (tags(untagged) == truth(untagged)).all()
    assert not untagged.by_user.any()
    assert by_hand(lambda record: record["senses"].pop()).counts() == [280]
    new = {"key": "bank/x", "name": "river", "examples": ["the otter and fish on the bank of reed"]}
    added = by_hand(lambda record: record["senses"].append(new))
    assert (tags(added) == truth(added)).mean() > 0.95
    assert added.split(0)["bank/y"].count


def test_edits_of_a_query_that_is_spelled_otherwise_here_are_listed(opened, edits_file):
    rename(opened(), "one")
    edits_file.write_bytes(edits_file.read_bytes().replace(b'"bank', b'"Bank'))
    model = opened()
    assert [each.word for each in model.unfitted] == ["Bank"]
    model.revert("Bank")
    assert model.unfitted == []


DAMAGE = {
    "not JSON": lambda text: text[: len(text) // 2],
    "Expecting value": lambda text: "",
    "merge conflict": lambda text: text.replace('\n  "words"', '\n<<<<<<< HEAD\n  "words"'),
    "does not begin with": lambda text: "[]",
    "newer wordfield": lambda text: text.replace('edits": 2', 'edits": 3'),
    '"bank" stands twice': lambda text: text.replace('"bank": {', '"bank": {}, "bank": {'),
    "unknown field `nmae`": lambda text: text.replace('"name"', '"nmae"'),
    r"Expected `str`, got `int` - at `\$.senses\[1\].name`": lambda text: text.replace(
        '"river"', "7"
    ),
    '"money" stands for two': lambda text: text.replace('"river"', '"money"'),
    '"bank/2" is not its key': lambda text: text.replace("bank/b", "bank/2"),
    "missing required field `text`": lambda text: text.replace('"text"', '"name"'),
    "length 3, got 1": lambda text: text.replace('"book"', '"copy": [1], "book"'),
    '"computed" has been changed': lambda text: text[:-200] + text[-196:],
}


def test_a_damaged_file_is_named_with_its_fault_and_never_written_over(by_hand, path, edits_file):
    sound, running = edits_file.read_text("utf-8"), wf.load(path)
    running.use_edits(edits_file)
    edited, model = running.senses("bank").rename(0, "new"), path.read_bytes()
    for message, damage in DAMAGE.items():
        edits_file.write_text(damage(sound), "utf-8")
        for action in (
            lambda: wf.load(path).senses("bank"),
            lambda: wf.load(path).fields["bank/a"],
            lambda: running.keep(edited),
            lambda: running.save(path),
        ):
            with pytest.raises(wf.WordfieldError, match=message) as error:
                action()
            assert edits_file.name in str(error.value)
        assert (edits_file.read_text("utf-8"), path.read_bytes()) == (damage(sound), model)


def test_a_damaged_history_stops_only_undo(opened, path, tmp_path):
    rename(opened(), "one")
    [history] = tmp_path.glob(".*.history")
    history.write_text("{" * 5000)
    with pytest.raises(wf.WordfieldError, match="no edit"):
        opened().undo("bank")
    rename(opened(), "two")
    assert name_in(path) == "two"
    opened().undo("bank")
    assert name_in(path) == "one"


@pytest.mark.parametrize("name", ['=1+1 "</script>"', "__proto__", "a\\b/c: 'किताब'", "nan"])
def test_any_name_stays_text(opened, path, tmp_path, name):
    rename(opened(), name)
    assert name_in(path) == name
    wf.load(path).senses("bank").to_csv(tmp_path / "bank.csv")
    with (tmp_path / "bank.csv").open(encoding="utf-8-sig", newline="") as file:
        assert name.replace("=", "'=") in {row["label"] for row in csv.DictReader(file)}


def test_a_file_that_is_busy_for_a_moment_is_waited_for(opened, path, monkeypatch):
    """As on Windows, while another program reads it."""
    refusals, replace = [PermissionError(13, "Access is denied")] * 2, Path.replace

    def busy(self, target):
        if refusals:
            raise refusals.pop()
        return replace(self, target)

    monkeypatch.setattr(Path, "replace", busy)
    rename(opened(), "star", "comet|ot?er")
    assert (name_in(path, "comet|ot?er"), refusals) == ("star", [])
    assert not [each for each in path.parent.rglob("*") if set(each.name) & set('<>:"|?*')]


def test_an_edit_that_cannot_be_written_is_not_kept(opened, path, monkeypatch):
    def full(*arguments):
        raise OSError(28, "No space left on device")

    model = opened()
    rename(model, "one")
    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", full)
        with pytest.raises(wf.WordfieldError, match="No space left"):
            rename(model, "two")
    assert model.senses("bank")[0].label == name_in(path) == "one"
    assert model.undo("bank") == 'renaming bank/a to "one"'


STORED = Path(__file__).parents[1] / "model" / "data"


def test_format_1_opens_whole_and_becomes_format_2_at_the_next_edit(tmp_path, state):
    model = wf.load(shutil.copy(STORED / "format-2.wordfield", tmp_path))
    old = json.loads((STORED / "format-2.wordfield.edits.json").read_bytes())
    del old["words"]["bank"]["senses"][1]["name"]
    old["words"]["bank"]["senses"][1]["described"] = "debt, coin"
    (file := tmp_path / "edits.json").write_text(json.dumps(old))
    model.use_edits(file)
    before = model.senses("bank")
    assert (before["bank/c"].label, before.by_user.sum()) == ("shore", 2)
    assert before["bank/d"].label.startswith("debt, coin")
    assert json.loads(file.read_bytes())["wordfield edits"] == 1
    rename(model, "water", "river")
    new = json.loads(file.read_bytes())
    assert (new["wordfield edits"], new["words"]["bank"]) == (2, old["words"]["bank"])
    assert state(model.senses("bank")) == state(before)


@pytest.mark.filterwarnings("ignore:The metadata gives no group")
def test_every_section_of_format_2_opens(tmp_path):
    model = wf.load(shutil.copy(STORED / "format-3.wordfield", tmp_path))
    model.use_edits(shutil.copy(Path(__file__).parent / "data" / "edits-2.json", tmp_path))
    assert [audit.answers for audit in model.audits("bank")] == [{884: "bank/a"}]
    assert model.corpus.metadata["hand"] == ["A", "B", None]
    assert model.tables.view() == {"by": ["hand"]}
    assert model.edits.section("drafts") == {"bank": {"name 1": "sho"}}


KILLED = """
import os, pathlib, sys, wordfield as wf
path, act, moment = sys.argv[1:]
model = wf.load(path)
model.use_edits(path + ".edits.json")
edited, replace = model.senses("bank").rename("bank/a", "new"), pathlib.Path.replace

def killed(partial, target):
    if moment == "after":
        replace(partial, target)
    os._exit(9)

pathlib.Path.replace = killed
model.keep(edited) if act == "keep" else getattr(model, act)("bank")
"""


@pytest.mark.parametrize(
    ("act", "moment", "names"),
    [
        ("keep", "before", ["two", "one"]),
        ("keep", "after", ["new", "two", "one"]),
        ("undo", "before", ["two", "one"]),
        ("undo", "after", ["one"]),
        ("redo", "after", ["three", "two", "one"]),
    ],
)
def test_a_kill_in_mid_write_ends_neither_undo_nor_redo(opened, path, bank, act, moment, names):
    for name in ("one", "two", "three"):
        rename(opened(), name)
    opened().undo("bank")
    assert subprocess.run([sys.executable, "-c", KILLED, path, act, moment]).returncode == 9
    for name in names:
        assert name_in(path) == name
        opened().undo("bank")
    assert name_in(path) == bank[0].label
    for name in reversed(names):
        opened().redo("bank")
        assert name_in(path) == name
