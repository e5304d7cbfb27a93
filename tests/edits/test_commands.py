"""The commands that correct senses."""

import csv
import shutil
from pathlib import Path

import pytest
import typer

import wordfield as wf
from wordfield.cli import _judging

FORMAT_1 = Path(__file__).parents[1] / "model" / "data" / "format-1.wordfield"
LISTED = "senses", "aside", "audits", "tables", "unfitted"
RIVER, MONEY = "river=the otter on the bank of the stream", "money=a bank loan in cash"


@pytest.fixture
def on(run, path):
    """Run a command on the model."""
    return lambda command, *arguments: run(command, path, *arguments)


def listed(result):
    return [(sense["key"], sense["label"], sense["count"]) for sense in result.json["senses"]]


def rows_of(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_each_edit_is_saved_beside_the_model_and_shown(on, path, saved, edits_file, bank):
    at = bank.positions[bank.labels == 0].tolist()
    renamed = on("rename", "Bank/A", "cash/loans")
    assert (str(edits_file) in renamed.err, "cash/loans" in renamed.out) == (True, True)
    on("rename", "bank/1", "river")
    steps = [
        (["retag", "bank/river", *at[:3]], [157, 123]),
        (["set-aside", "bank", *at[3:5]], [155, 123]),
        (["merge", "bank/cash/loans", "b"], [278]),
        (["split", "bank/a"], [158, 120]),
        (["undo", "bank/a"], [278]),
        (["revert", "bank"], [160, 120]),
        (["undo", "bank"], [278]),
    ]
    for arguments, counts in steps:
        shown = [count for _, _, count in listed(on(*arguments, "--json"))]
        assert shown == wf.load(path).senses("bank").counts() == counts
    assert listed(on("senses", "bank", "--json")) == [("bank/a", "cash/loans", 278)]
    assert "Tagged by you: 3. Set aside: 2." in on("senses", "bank").out
    assert path.read_bytes() == saved.read_bytes()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["rename", "bank", "x"], "as in bank/a"),
        (["rename", "bank/q", "x"], 'no sense "q". It has: 0 bank/a'),
        (["rename", "banck/a", "x"], "Near spellings: bank"),
        (["merge", "bank/a", "comet/a"], 'no sense "comet/a"'),
        (["retag", "bank/a", 30, 31], "at position 31"),
        (["retag", "bank/new", 30], "teach MODEL WORD NAME=POSITION --add"),
        (["rename", "bank/a", "B"], "the letter of bank/b"),
        (["undo", "bank"], "no edit"),
        (["revert", "ba(nk"], "cannot be read"),
        (["teach", "bank"], "Give examples"),
        (["teach", "bank", "river"], "not NAME=EXAMPLE"),
        (["teach", "bank", RIVER], "--add"),
        (["teach", "bank", RIVER, "money=a loan"], 'does not have "bank"'),
        (["teach", "bank", "--from", "nowhere.csv"], "no file called"),
        (["teach", "bank", "--ask"], "needs a terminal"),
        (["audit", "bank"], "--csv FILE"),
        (["senses", "bank", "--keep"], "--encoder"),
    ],
)
def test_a_mistake_gets_one_message_and_changes_nothing(on, edits_file, arguments, message):
    failed = on(*arguments)
    assert (failed.code, failed.out, failed.err.count("\n")) == (1, "", 1)
    assert message in failed.err
    assert not edits_file.exists()


def test_a_merge_says_which_name_stays_and_undo_what_it_takes_back(on):
    on("rename", "bank/a", "money")
    on("rename", "bank/b", "river")
    action = 'merging bank/a ("money") into bank/b ("river"), under the name "river"'
    assert f"Done: {action}" in on("merge", "bank/b", "a").err
    assert f"Undone: {action}" in on("undo", "bank").err
    assert listed(on("redo", "bank", "--json")) == [("bank/b", "river", 280)]


def test_a_table_is_attached_for_every_later_command(on, write, path):
    table = write("hands.csv", "file,hand\nash,A\nbeech,B\nyew,C\n")
    assert '"yew" (line 4)' in on("attach", table).err
    table.unlink()
    assert on("senses", "bank", "--where", "hand = B", "--json").code == 0
    assert '"yew" (line 4)' in on("edits").out
    on("upgrade")
    assert on("attach", table, "--remove").code == 0
    assert "hand" not in wf.load(path).corpus.metadata


def test_teaching_takes_texts_and_positions_and_can_add_a_sense(on, bank):
    money = bank.positions[bank.labels == 0][0]
    taught = listed(on("teach", "bank", RIVER, f"money={money}", "--json"))
    assert taught == [("bank/d", "money", 160), ("bank/c", "river", 120)]
    assert listed(on("teach", "bank", "River=a reed bank", "D=a tax bank", "--json")) == taught
    added = listed(on("teach", "bank", "sky=a comet bank of stars", "--add", "--json"))
    assert sorted(label for _, label, _ in added) == ["money", "river", "sky"]


@pytest.mark.parametrize(
    ("content", "encoding"),
    [
        ("sense,text,position\nrivière,the otter bank,\n=cash,,{at}\n,a bank,\n", "utf-8"),
        (
            "Examples\r\n\r\nText; Sense ;Position\r\nthe otter bank;rivière;\r\nx;'=cash;{at},0",
            "cp1252",
        ),
        ("sense\tposition\ttext\nrivière\t\tthe otter bank\n=cash\t{at:,}\t\n", "utf-16"),
        ("```\nsense,text,position\nrivière,the otter bank,\n=cash,,{at:.4E}\n```\n", "utf-8"),
        ("sense,text,position\nrivière,the otter bank,\n=cash,,{at}\nSumme,,{at}\n", "utf-8"),
    ],
)
def test_examples_are_read_as_a_spreadsheet_saves_them(on, bank, write, path, content, encoding):
    at = int(bank.positions[bank.labels == 0][-1])
    table = write("examples.csv", content.format(at=at).encode(encoding))
    taught = listed(on("teach", "bank", "--from", table, "--json"))
    assert [label for _, label, _ in taught] == ["=cash", "rivière"]
    senses = wf.load(path).senses("bank")
    assert senses.positions[senses.by_user].tolist() == [at]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("label,text\na,the bank", 'no column "sense". Its columns: label, text'),
        ("sense,sentence\na,the bank", 'line 2: it has nothing in a column "position" or "text"'),
        ("sense,text\na,the bank\nb,a loan", 'line 3: The example "a loan" does not have'),
        ("sense,position\na,30.5", 'line 2: the position "30.5" is not a whole number'),
        ("sense,position\na,1.2E+03", 'line 2: the position "1.2E+03" may have lost digits'),
        ("sense,position\na,3.05E+01", 'line 2: the position "3.05E+01" is not a whole number'),
        ("sense,position\na,30\nb,\nc,91", "line 3: it has nothing in a column"),
        ("sense,position\na,31", 'line 2: There is no use of "bank" at position 31'),
        ("sense,text,Text\na,the bank,x", 'two columns "text"'),
        ("sense,text\n,the bank", "no row with a name"),
    ],
)
def test_a_fault_in_a_table_of_examples_is_placed(on, write, content, message):
    assert message in on("teach", "bank", "--from", write("examples.csv", content)).err


@pytest.fixture
def typing(monkeypatch):
    """Be a terminal on which these keys are pressed. A function is called in its turn."""

    def typing(*presses):
        def keys():
            for press in presses:
                yield from press() or () if callable(press) else press
            raise KeyboardInterrupt

        monkeypatch.setattr(_judging, "on_a_terminal", lambda: True)
        monkeypatch.setattr(typer, "getchar", keys().__next__)

    return typing


def positions_asked(result):
    return [int(line.split()[-1]) for line in result.err.splitlines() if ", position " in line]


def test_the_least_sure_passages_are_answered_with_a_key_each(on, typing, path):
    typing("u1?sX2u")
    result = on("teach", "bank", RIVER, MONEY)
    first, again, skipped, aside, undone, _, last = positions_asked(result)
    assert (first, undone) == (again, last)
    assert len({first, skipped, aside, undone}) == 4
    senses = wf.load(path).senses("bank")
    assert (senses.positions[senses.by_user].tolist(), senses.aside.tolist()) == ([first], [aside])
    assert senses[senses.labels[senses.by_user][0]].label == "river"
    assert "Taught 2 senses. You tagged 2 uses." in result.err


def test_an_answer_does_not_overwrite_an_edit_made_meanwhile(on, typing, path, edits_file):
    def elsewhere():
        other = wf.load(path)
        other.use_edits(edits_file)
        other.keep(other.senses("bank").rename(0, "theirs"))

    typing("1", elsewhere, "2u1q")
    said = on("teach", "bank").err
    assert ("changed elsewhere" in said, "made elsewhere" in said) == (True, True)
    senses = wf.load(path).senses("bank")
    assert (senses[0].label, senses.by_user.sum()) == ("theirs", 2)


def test_an_audit_on_a_terminal_counts_the_answers(on, typing, bank):
    typing("ynuyq")
    assert len(on("audit", "bank/b", "--sample", 4, "--json").json["judged"]) == 2
    typing("y1")
    result = on("audit", "bank/b", "--sample", 4, "--json")
    judgments = dict(zip(bank.sample(4, "bank/b").tolist(), [True, True, True, False], strict=True))
    assert result.json["methods"] == bank.audit(judgments).methods
    assert [row["precision"] for row in result.json["rows"]] == [None, 0.75]


def test_building_again_keeps_the_edits_and_lists_what_does_not_fit(
    on, run, path, edits_file, book, write, bank, tmp_path
):
    assert on("edits", "--json").json == {"file": None} | {key: [] for key in LISTED}
    on("rename", "bank/a", "money")
    on("set-aside", "bank", bank.positions[0], bank.positions[-1])
    assert on("upgrade", "--json").json["edited"] == 1
    edits_file.write_text("{")
    build = ["build", write("ash.txt", book("ash")), "-o", path, "--effort", 0.02]
    assert run(*build).err.startswith("Error: The edits in")
    edits_file.unlink()
    assert "1 of your edits does not fit" in run(*build).err
    shown = on("edits", "--json", "--csv", tmp_path / "edits.csv").json
    labels = {row["label"]: row["count"] for row in shown["senses"]}
    assert (labels["money"], labels["(set aside)"]) == (40, 1)
    assert [row["label"] for row in rows_of(tmp_path / "edits.csv")] == list(labels)
    [unfitted], [aside] = shown["unfitted"], shown["aside"]
    assert aside["passage"] in on("edits").out
    assert "restoring 1 passage" in on("restore", "bank", aside["position"]).err
    assert "No use is set aside" in on("restore", "bank", aside["position"]).err
    assert unfitted["text"] in on("edits").out
    assert unfitted["text"] in on("senses", "bank").err


def test_upgrade_stores_the_senses_that_were_found_on_demand(run, tmp_path):
    old = shutil.copy(FORMAT_1, tmp_path)
    before = run("senses", old, "bank", "--json")
    assert run("upgrade", old, "--json").json["format"] == 3
    after = run("senses", old, "bank", "--json")
    assert (listed(after), after.err) == (listed(before), "")


def test_learning_says_how_many_other_tags_changed(on, path):
    def keys():
        found = wf.load(path).senses("bank")
        return [found[label].key for label in found.labels.tolist()], found

    before, found = keys()
    at = found.positions[found.labels == 0][:2].tolist()
    assert "other tag" not in on("retag", "bank/b", at[0]).err
    assert "0 other tags changed" in on("retag", "bank/a", at[0], "--learn").err
    said = on("teach", "bank", RIVER, f"bank/a={at[0]}").err
    assert sum(old != new for old, new in zip(before, keys()[0], strict=True)) == 120
    assert "120 other tags changed" in said
    assert ("too many uses" in said, "wordfield audit" in said) == (True, True)
