import re

import pytest

from wordfield import plots

SWAP = {"otter": "comet", "comet": "otter"}


@pytest.fixture(scope="module")
def folders(planted_folder, tmp_path_factory):
    """The planted books, with otter and comet swapped in the late ones."""
    root = tmp_path_factory.mktemp("swapped")
    for path in planted_folder.glob("*/*.txt"):
        text = path.read_text(encoding="utf-8").lower()
        if path.parent.name == "late":
            text = re.sub("|".join(SWAP), lambda found: SWAP[found[0]], text)
        (root / path.parent.name).mkdir(exist_ok=True)
        (root / path.parent.name / path.name).write_text(text, encoding="utf-8")
    return root / "early", root / "late"


def test_two_folders_give_a_table_a_csv_and_a_figure(run, folders, tmp_path):
    table, figure = tmp_path / "shifts.csv", tmp_path / "shifts.pdf"
    outcome = run("compare", *folders, "--top", 3, "--csv", table, "--figure", figure)
    assert outcome.code == 0, outcome.err
    moved = re.findall(r"^ ?(\w+) .* yes ", outcome.out, re.MULTILINE)
    assert set(moved) == set(SWAP)
    assert "false-discovery rate of 5%" in outcome.out
    assert ", paragraph " in outcome.out
    assert len(table.read_text(encoding="utf-8-sig").splitlines()) > 50
    assert figure.read_bytes().startswith(b"%PDF")


def test_json_rows_hold_the_evidence(run, folders, topics):
    result = run("compare", *folders, "--b", "early", "--top", 2, "--json").json
    assert (result["a"], result["b"], result["significant"]) == ("late", "early", 2)
    otter = next(row for row in result["rows"] if row["word"] == "otter")
    assert set(otter["neighbours_a"]) <= set(topics["sky"])
    assert set(otter["neighbours_b"]) <= set(topics["river"])
    assert otter["passages_a"][0]["group"] == "late"
    assert otter["sense_change"] > 0.7


def test_a_saved_model_with_nothing_planted(run, planted_file):
    result = run("compare", planted_file, "--top", 1, "--json").json
    assert result["scored"] > 50
    assert result["significant"] == 0


def test_chosen_words_are_shown_or_explained(run, folders):
    outcome = run("compare", *folders, "--word", "Otter", "--word", "ottre")
    assert outcome.code == 0, outcome.err
    assert '"otter" moved' in outcome.out
    assert re.search("ottre.*never", outcome.out)


def test_a_word_is_traced_in_the_order_given(run, folders, tmp_path):
    books = [*folders[0].iterdir(), *folders[1].iterdir()]
    order = [part for name in ("two", "one", "four", "three") for part in ("--through", name)]
    figure = tmp_path / "otter.png"
    steps = run("compare", *books, "--trace", "otter", *order, "--figure", figure, "--json").json
    assert [step["group"] for step in steps] == ["two", "one", "four", "three"]
    assert [step["significant"] for step in steps] == [None, False, True, False]
    assert figure.read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--a", "early", "--b", "erly"], "Did you mean: early"),
        (["--a", "early", "--a", "late"], "at least one book"),
        (["--fdr", "5"], "between 0 and 1"),
        (["--through", "early"], "--trace"),
        (["--trace", "otter", "--a", "early"], "--through"),
        (["--trace", "zebra"], "zebra"),
    ],
)
def test_mistakes_get_one_message(run, folders, flags, message):
    outcome = run("compare", *folders, *flags)
    assert (outcome.code, outcome.out) == (1, "")
    assert message in outcome.err


def test_sides_that_are_not_obvious_must_be_named(run, folders):
    one, *others = [*folders[0].iterdir(), *folders[1].iterdir()]
    assert "only one book" in run("compare", one).err
    assert "--a NAME and --b NAME" in run("compare", one, *others).err


@pytest.mark.parametrize(
    ("flag", "name", "message"),
    [("--csv", "missing/shifts.csv", "Cannot write"), ("--figure", "shifts.jpg", ".png, .svg")],
)
def test_outputs_are_checked_before_the_texts_are_read(run, tmp_path, flag, name, message):
    outcome = run("compare", tmp_path / "no such folder", flag, tmp_path / name)
    assert outcome.code == 1
    assert message in outcome.err


def test_a_chosen_word_is_drawn(run, folders, tmp_path, monkeypatch):
    drawn, flags = [], ("--figure", tmp_path / "shifts.svg", "--word")
    monkeypatch.setattr(plots, "plot_shifts", lambda picture, *_: drawn.append({*picture.words}))
    run("compare", *folders, *flags, "loan")
    run("compare", *folders, *flags, "loan", "--top", 2)
    assert "never" in run("compare", *folders, *flags, "ottre").err
    assert drawn == [{"loan"}, {"loan", *SWAP}]
