"""The work follows the texts, or says where it was left."""

import shlex
import shutil
import warnings

import pytest

import wordfield as wf
from wordfield.model import edits_at

QUICK = "--effort", 0.02


def name_in(path):
    return wf.load(path).senses("bank")["bank/a"].label


@pytest.fixture
def folder(write, book):
    write("my books/ash.txt", book("ash"))
    return write("my books/beech.txt", book("beech")).parent


def test_a_build_takes_the_work_of_its_folder_or_model_along(run, folder, tmp_path):
    path, new = tmp_path / "built.wordfield", tmp_path / "new.wordfield"
    run("build", folder, "-o", path, *QUICK)
    explored = wf.load(path)
    explored.use_edits(folder / "wordfield.edits.json")

    def in_folder(name):
        explored.keep(explored.senses("bank").rename("bank/a", name))

    def rebuild(*flags):
        return run("build", folder, "-o", path, *QUICK, *flags).err

    in_folder("first")
    assert "wordfield take-edits" in run("senses", path, "bank").err
    assert "may quote what --where" in rebuild("--where", "book = ash")
    assert not edits_at(path).section("words")
    assert 'Took the edits of "bank"' in rebuild()
    assert name_in(shutil.copy(path, tmp_path / "alone")) == "first"
    in_folder("second")
    rebuild()
    assert name_in(path) == "second"
    run("rename", path, "bank/a", "the model's")
    assert "Took" not in rebuild()
    in_folder("third")
    assert 'keeps its own edits of "bank"' in rebuild()
    with pytest.warns(wf.WordfieldWarning, match="take-edits"):
        assert name_in(path) == "the model's"
    assert "Both had edits" in run("take-edits", folder, path).err
    assert name_in(path) == "third"
    assert "Undone: taking" in run("undo", path, "bank").err
    assert "Redone: taking" in run("redo", path, "bank").err
    run("rename", path, "bank/a", "last")
    run("build", path, "-o", new, *QUICK)
    assert name_in(new) == "last"


@pytest.mark.parametrize("move", [shutil.copy, shutil.move])
@pytest.mark.parametrize("upgraded", [False, True])
def test_a_copied_or_renamed_model_says_where_its_work_is(run, path, tmp_path, move, upgraded):
    run("rename", path, "bank/a", "older")
    if upgraded:
        run("upgrade", path)
    run("rename", path, "bank/a", "newer")
    other = move(path, tmp_path / "my copy.wordfield")
    with pytest.warns(wf.WordfieldWarning, match='other edits of these texts.*"bank"'):
        assert name_in(other) != "newer"
    [command] = [line for line in run("senses", other, "bank").err.splitlines() if "take-" in line]
    assert run(*shlex.split(command.partition("run: wordfield ")[2])).code == 0
    with warnings.catch_warnings(action="error", category=wf.WordfieldWarning):
        assert name_in(other) == "newer"


def test_nothing_is_said_of_work_that_is_in_use_or_older(run, path, tmp_path):
    run("rename", shutil.copy(path, tmp_path / "old.wordfield"), "bank/a", "old")
    model = wf.load(path)
    model.use_edits(tmp_path / "paper.json")
    with pytest.warns(wf.WordfieldWarning, match="old.wordfield.edits.json"):
        model.keep(model.senses("bank").rename("bank/a", "new"))
    with warnings.catch_warnings(action="error", category=wf.WordfieldWarning):
        again = wf.load(path)
        again.use_edits(tmp_path / "paper.json")
        assert again.senses("bank")["bank/a"].label == "new"
        again.save(tmp_path / "saved")
        assert name_in(shutil.copy(tmp_path / "saved", tmp_path / "alone")) == "new"
    assert str(tmp_path).encode() not in (tmp_path / "alone").read_bytes()


def test_a_filtered_copy_is_not_offered_as_later_work(run, write, book, tmp_path):
    rows = [f"{k % 2},{text}" for k, text in enumerate(book("ash").split("\n\n")[:-1])]
    path, texts = tmp_path / "all.wordfield", write("rows.csv", "\n".join(["odd,text", *rows]))
    run("build", texts, "-o", path, *QUICK)
    run("set-aside", path, "bank", *wf.load(path).corpus.find("bank")[:4])
    with pytest.warns(wf.WordfieldWarning, match="still trained"):
        wf.load(path).regroup(where="odd = 1").save(tmp_path / "odd.wordfield")
    assert len(wf.load(tmp_path / "odd.wordfield").senses("bank").aside) == 2
    assert "take-edits" not in run("senses", path, "bank").err


def test_edits_are_taken_only_from_where_there_are_some(run, path, tmp_path):
    assert "no edits in" in run("take-edits", tmp_path / "nowhere", path).err
    run("rename", path, "bank/a", "money")
    assert "does not exist" in run("take-edits", path, tmp_path / "nowhere").err
    assert "nothing that has not" in run("take-edits", path, path).err
