"""Audits: how they are drawn, what they measure, that they last, and the trends they correct."""

import csv

import numpy as np
import pytest

import wordfield as wf

YEARS = "file,year\nash,1800\nbeech,1850\ncedar,1900\n"


@pytest.fixture
def dated(model, write):
    return model.regroup(metadata=write("years.csv", YEARS))


@pytest.fixture
def meant(bank):
    """A reader's sense of each use. Of money's uses, every fourth in cedar is the river's."""
    odd = (bank._corpus.books_of(bank.positions) == 2) & (bank.labels == 0)
    odd &= odd.cumsum() % 4 == 0
    keys = np.array(["bank/a", "bank/b"])[bank.labels | odd]
    return dict(zip(bank.positions.tolist(), keys.tolist(), strict=True))


def judged(senses, positions, meant, **more):
    return senses.audit({position: meant[position] for position in positions}, **more)


def figures(audit):
    return [(row.judged, row.right, round(row.precision, 3)) for row in audit.rows]


def test_a_sample_by_sense_gives_wilsons_interval_and_a_sentence(named, tags):
    sample = named.sample(20, seed=1)
    assert sample.tolist() == named.sample(20, seed=1).tolist() != named.sample(20).tolist()
    money = sample[tags(named)[named.positions.searchsorted(sample)] == "money"]
    assert (len(set(sample)), len(money)) == (40, 20)
    audit = named.audit({position: i >= 3 for i, position in enumerate(money)})
    row, unjudged = audit.rows
    assert (row.key, row.judged, row.right) == ("bank/a", 20, 17)
    assert (row.precision, row.low, row.high) == pytest.approx((0.85, 0.6396, 0.9476), abs=1e-4)
    assert np.isnan([unjudged.precision, row.recall]).all()
    assert '85% for "money" (17 of 20; 64% to 95%); not measured for "river"' in audit.methods


def test_every_beginning_of_a_sample_is_spread_over_the_periods(dated):
    bank = dated.senses("bank")
    books = dated.corpus.books_of(bank.sample(10, by="year", bin=50))
    assert [np.bincount(books[:n]).tolist() for n in (3, 12, 99)] == [[1] * 3, [4] * 3, [10] * 3]
    assert set(dated.corpus.books_of(bank.sample(10, by="year", books=["ash"]))) == {0}
    assert dated.audit("bank").design["by"] == "year"
    assert "by" not in dated.audit("bank", by="sense").design


def test_precision_and_recall_are_of_all_tags_however_the_sample_was_drawn(dated, meant):
    bank, truth = dated.senses("bank"), pytest.approx([140 / 160, 1, 1, 120 / 140], abs=0.015)

    def measured(positions):
        money, river = judged(bank, positions, meant).rows
        return money.precision, money.recall, river.precision, river.recall

    assert list(measured(bank.positions)) == truth
    # Unweighted, the first would give a precision of 0.90, and the second a recall of 0.89.
    for by in ("year", None):
        runs = [measured(bank.sample(40, seed=seed, by=by)) for seed in range(25)]
        assert np.mean(runs, axis=0).tolist() == truth


def test_kappa_is_cohens(model, named):
    sample = named.sample(25).tolist()
    verdicts = [True] * 25 + [False] * 25, [True] * 20 + [False] * 5 + [True] * 10 + [False] * 15
    ann, ben = (named.audit(dict(zip(sample, own, strict=True))) for own in verdicts)
    assert vars(ann.agreement(ben)) == pytest.approx(
        {"shared": 50, "observed": 0.7, "kappa": 0.4, "on": "verdicts"}
    )
    model.keep(ann), model.keep(ben), model.keep(ann)
    assert len(model.audits("bank")) == 2
    senses = ["money"] * 25 + ["river"] * 25, ["a"] * 20 + ["b"] * 5 + ["a"] * 10 + ["bank/b"] * 15
    ann, ben = (named.audit(dict(zip(sample, own, strict=True))) for own in senses)
    assert (ann.agreement(ben).kappa, ann.agreement(ben).on) == (pytest.approx(0.4), "senses")


def test_answers_outlast_merging_splitting_teaching_and_undo(model, bank, meant):
    model.keep(audit := judged(bank, bank.sample(30), meant))
    before, wrong = (
        figures(audit),
        [p for p, key in audit.answers.items() if key != audit.tags[p][0]],
    )
    assert before[0][1] == 30 - len(wrong) < 30

    def after(edit):
        model.keep(edit(model.senses("bank")))
        (now,) = model.audits("bank")
        model.undo("bank")
        assert now.answers == audit.answers
        return now

    assert figures(after(lambda s: s.merge("bank/b", "bank/a"))) == [(60, 60, 1.0)]
    # Correcting the very passages that were judged earns the machine nothing.
    assert figures(after(lambda s: s.retag(wrong, "bank/b"))) == before
    examples = {"wet": ["river bank otter reed"], "dry": ["money bank loan debt"]}
    assert figures(after(lambda s: s.teach(examples))) == before
    split = after(lambda s: s.split("bank/b"))
    assert [np.isnan(row.precision) for row in split.rows] == [False, True, True]
    assert {audit.answers[position] for position in split.unanswered} == {"bank/b"}
    assert figures(model.audits("bank")[0]) == before


def test_answers_follow_their_senses_through_a_rebuild_that_swaps_the_letters(
    built, model, bank, meant, truth, path
):
    model.keep(audit := judged(bank, bank.sample(30, seed=4), meant))
    model.save(path)
    built("delta", "ash", "beech").save(path)
    rebuilt = wf.load(path)
    senses, (now,) = rebuilt.senses("bank"), rebuilt.audits("bank")
    assert set(truth(senses)[senses.labels == 0]) == {"river"}
    here = [p for p in audit.answers if model.corpus.books_of(np.array(p)) < 2]
    assert sum(row.right for row in now.rows) == len(now.answers) == len(here)
    assert f"outside these texts: {60 - len(here)}." in now.methods


def test_two_programs_answer_one_audit_and_a_second_person_gets_its_sample(path, edits_file):
    one, two = wf.load(path), wf.load(path)
    one.use_edits(edits_file), two.use_edits(edits_file)
    mine, theirs = one.audit("bank", 5), two.audit("bank", 5)
    first, second = mine.unanswered[:2]
    one.keep(mine.answer({first: True}))
    two.keep(theirs.answer({second: "none"}))
    one.keep(one.senses("bank").split(0))
    again, other = (wf.load(path).audit("bank", 5, auditor=name) for name in ("", "Ben"))
    assert (list(again.answers), other.answers) == ([first, second], {})
    assert other.positions == mine.positions
    one.discard(again)
    assert two.audits("bank") == []


def test_a_sheet_counts_after_the_senses_have_changed_and_two_give_kappa(run, path, tmp_path):
    sheets = [tmp_path / "ann.csv", tmp_path / "ben.csv"]
    assert run("audit", path, "bank", "--csv", sheets[0], "--sample", 10).code == 0
    with sheets[0].open(encoding="utf-8-sig", newline="") as file:
        rows = sorted(csv.DictReader(file), key=lambda row: row["key"])
    assert "No passage was judged" in run("audit", path, "bank", "--from", sheets[0]).err

    def fill(sheet, answers):
        with sheet.open("w", encoding="utf-8", newline="") as file:
            writer = csv.DictWriter(file, list(rows[0]), delimiter=";")
            writer.writeheader()
            writer.writerows(row | {"right": a} for row, a in zip(rows, answers, strict=True))
        return run("audit", path, "bank", "--from", sheet)

    run("retag", path, "bank/b", rows[4]["position"])
    result = fill(sheets[0], ["Y", "yes ", "TRUE", "1", "n", "No", "B", "0", "", "", *"y" * 10])
    assert ("(4 of 8; 22% to 78%)" in result.out, "passed over: 2" in result.err) == (True, True)
    assert 'line 21: "maybe" is no answer' in fill(sheets[1], [*"y" * 19, "maybe"]).err
    # They differ on two passages of 18: 16/18 observed, and 232/324 by chance.
    assert "(Cohen's kappa 0.61)" in fill(sheets[1], "yyyynn" + "y" * 14).out
    assert "may hold answers" in run("audit", path, "bank", "--csv", sheets[0]).err
    listed = run("audit", path, "bank", "--list", "--json").json["audits"]
    assert [audit["auditor"] for audit in listed] == ["ann", "ben"]
    run("audit", path, "bank", "--discard", listed[0]["name"])
    assert [audit.auditor for audit in wf.load(path).audits("bank")] == ["ben"]


@pytest.mark.parametrize("footer", ["Total,,{total}", "Total,,", "1,,Sum", "```"])
def test_a_sheet_may_end_in_a_footer_and_one_answer_is_one_passage(run, path, bank, write, footer):
    first, second = bank.positions[bank.labels == 0][:2].tolist()
    rows = ["right,key,position", f"y,bank/a,{first}", f",bank/a,{second}", footer]
    sheet = write("ann.csv", "\n".join(rows).format(total=first + second))
    result = run("audit", path, "bank", "--from", sheet)
    assert "We read 1 automatically tagged passage, " in result.out
    assert "Line 4 names no passage" in result.err


def corrected(model, sense="bank/b"):
    rows = [row for row in wf.trend(model, "bank", "year", 50).rows if row.sense == sense]
    return np.array([[r.corrected, r.corrected_low, r.corrected_high] for r in rows], float)


def test_a_trend_is_corrected_in_the_periods_that_an_audit_covers(dated, meant):
    bank, truth = dated.senses("bank"), [0.5, 0.5, 0.5]
    assert np.isnan(corrected(dated)).all()
    dated.keep(judged(bank, bank.sample(30, by="year", books=["cedar"]), meant))
    (_, _, (share, low, high)) = found = corrected(dated)
    assert (np.isnan(found[:2]).all(), low < 0.5 < high, share > 0.4) == (True, True, True)
    dated.keep(judged(bank, bank.positions, meant))
    assert corrected(dated)[:, 0] == pytest.approx(truth, abs=0.02)
    trend = wf.trend(dated, "bank", "year", 50)
    assert (trend.rows[-1].share, "from 280 audited" in trend.method) == (1 / 3, True)


@pytest.mark.parametrize("by", ["year", None])
def test_teaching_from_the_audits_own_errors_does_not_bias_the_correction(dated, meant, by):
    bank, estimates = dated.senses("bank"), []
    errors = [p for p in bank.positions[bank.labels == 0] if meant[p] == "bank/b"]
    for seed in range(20):
        dated.keep(audit := judged(bank, bank.sample(50, seed=seed, by=by), meant))
        # Half the errors are mended, and all those that the audit found.
        dated.keep(dated.senses("bank").retag([*errors[::2], *{*errors} & {*audit.answers}], 1))
        estimates.append(corrected(dated)[2])
        dated.undo("bank"), dated.discard(audit)
    share, low, high = np.transpose(estimates)
    assert (share.mean(), np.mean((low < 0.5) & (high > 0.5))) == (pytest.approx(0.5, abs=0.03), 1)


def test_the_methods_report_only_the_work_that_was_done(model, bank, meant):
    model.keep(audit := judged(bank, bank.sample(10), meant))
    first, second = audit.positions[:2]

    def methods_after(edit):
        model.keep(edit(model.senses("bank")))
        return model.audits("bank")[0].methods

    renamed = methods_after(lambda s: s.rename("bank/a", "money"))
    assert "were induced with" in renamed and ". We named 1 sense. We read" in renamed
    retagged = methods_after(lambda s: s.retag([first], "bank/b").set_aside([second]))
    assert "We named 1 sense and tagged 1 use by hand and set 1 use aside." in retagged
    assert "Later tagged by hand" in retagged and "teach" not in retagged
    assert "induced and then revised" in methods_after(lambda s: s.split("bank/b"))


def test_an_audit_on_a_sheet_is_said_not_to_be_blind(run, path, bank, write):
    sheet = write("ann.csv", f"right,key,position\ny,bank/a,{bank.positions[bank.labels == 0][0]}")
    result = run("audit", path, "bank", "--from", sheet)
    assert "checked their tags" in result.out and "not blind" in result.err
