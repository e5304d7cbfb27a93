"""Like with like, and change that is too slow for any one step."""

import csv

import pytest

import wordfield as wf


@pytest.fixture(scope="module")
def parties(book, tmp_path_factory):
    """Time swaps a0 with b0, and the party c0 with d0. Red spoke early, and Blue late."""
    path = tmp_path_factory.mktemp("parties") / "speeches.csv"
    rows = [("year", "party", "wing", "hall", "text")]
    for k in range(40):
        late = k >= 20
        blue = late != (k % 5 == 0)
        swap = ({"a0": "b0", "b0": "a0"} if late else {}) | (
            {"c0": "d0", "d0": "c0"} if blue else {}
        )
        party, text = "Blue" if blue else "Red", " ".join(book(k, 1500, swap))
        rows.append((1900 + k, party, f"{party} {k % 2}", f"hall {k % 3}", text))
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(rows)
    return path


def moved(result):
    return {row.word for row in result if row.significant}


def test_a_confounder_is_named_and_strata_remove_its_words(parties):
    corpus = wf.read(parties, group_by="party", min_count=5)
    with pytest.warns(wf.WordfieldWarning, match='differ in "year".* --within year --bin 5'):
        plain = wf.compare(corpus, "Red", "Blue")
    assert moved(plain) >= {"a0", "b0", "c0", "d0"}
    assert (plain.unit, plain.confounder) == ("document", ("year", 5))
    like = wf.compare(corpus, "Red", "Blue", within="year", bin=20)
    assert moved(like) == {"c0", "d0"}
    assert like.warning is None
    assert 'within the 2 strata of "year"' in like.method
    assert like.row("c0").sense_p < 0.01 < like.row("a0").sense_p
    assert "8 strata" in wf.compare(corpus, "Red", "Blue", within="year").method
    with pytest.raises(wf.WordfieldError, match="wider bin"):
        wf.compare(corpus, "Red", "Blue", within="year", bin=1)


def test_balanced_sides_get_no_warning(parties):
    result = wf.compare(wf.read(parties, group_by="hall", min_count=5), "hall 0", "hall 1")
    assert result.warning is None
    assert "also differ" not in result.method


def test_the_command_gives_the_bin_to_the_strata(run, parties):
    flags = "--group-by", "party", "--within", "year", "--bin", 20, "--top", 2
    result = run("compare", parties, *flags, "--json").json
    assert {row["word"] for row in result["rows"]} == {"c0", "d0"}
    assert result["significant"] == 2


@pytest.mark.parametrize("command", ["compare", "keywords"])
def test_strata_of_text_leave_the_bin_to_the_groups(run, parties, command):
    flags = "--group-by", "year", "--bin", 20, "--within", "party", "--top", 1
    result = run(command, parties, *flags, "--json").json
    assert (result["a"], result["b"]) == ("1900-1919", "1920-1939")


def test_sense_change_has_the_test_of_a_trend(history):
    model = history.regroup(by="age")
    row = wf.compare(model, "old", "new").row("bank")
    assert row.sense_p == pytest.approx(wf.trend(model, "bank", by="age").p, rel=1e-6, abs=0)
    assert [sense.key for sense in row.senses] == [sense.key for sense in model.senses("bank")]


def test_the_whole_path_shows_a_drift_that_no_step_does(book, corpus_of):
    groups = {}
    for k in range(6):
        homes = ["b0"] * k + ["a0"] * (6 - k)
        groups[f"g{k}"] = [book(6 * k + n, 1500, {home: "mouse"}) for n, home in enumerate(homes)]
    corpus = corpus_of(**groups)
    way = wf.trace(corpus, "mouse")
    assert not any(step.significant for step in way.steps)
    assert way.p < 0.01
    assert wf.trace(corpus, "e3", ["g0", "g3", "g5"]).p > 0.05
