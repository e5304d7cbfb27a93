import re
from xml.etree import ElementTree

import numpy as np
import pytest

import wordfield as wf
from wordfield.corpus import Periods


def test_rows_count_each_sense_in_each_period(history, banks):
    found = wf.trend(history, "Bank", by="year", bin=10)
    assert found.periods == [f"{year}-{year + 9}" for year in range(1900, 1970, 10)]
    rows = {(row.period, row.sense): row for row in found.rows}
    early, late = rows["1900-1909", banks["river"]], rows["1960-1969", banks["river"]]
    # Ten documents of 240 words, with four uses in each.
    assert (early.count, early.share, early.documents, early.high) == (40, 1, 10, 1)
    assert early.per_million == pytest.approx(1e6 * 40 / 2400)
    assert early.per_million_low < early.per_million < early.per_million_high
    assert (late.count, late.share, late.low, late.per_million) == (0, 0, 0, 0)
    assert 0.2 < late.high < 0.4  # That of ten trials, and not of forty.
    assert "4 in documents with no year" in found.method


def test_an_empty_period_is_a_gap_in_the_rows_the_table_and_the_figure(history, table, tmp_path):
    found = wf.trend(history, "bank", by="year", bin=10)
    gap = found.rows[6]
    assert (gap.period, gap.share, gap.low, gap.per_million) == ("1930-1939", None, None, None)
    found.to_csv(tmp_path / "bank.csv")
    assert [row["share"] == "" for row in table(tmp_path / "bank.csv")[::2]].index(True) == 3
    drawn = found.plot().axes[0].lines[0].get_ydata()
    assert np.array_equal(drawn, np.array([row.share for row in found.rows[::2]], float), True)


def test_the_change_is_found_and_dated(history, banks):
    found = wf.trend(history, "bank")
    assert (found.by, found.bin) == ("year", 5)
    assert found.p < 1e-6
    money, river = banks["money"], banks["river"]
    assert found.change == wf.Change("1950", "1949", "1950", money, river, 0, 1, "replaced", 1, 0)
    assert f'while {river}, "{found.senses[river].label}", falls from 100% to 0%' in found.summary
    years = history.corpus.metadata["year"]
    firsts = np.array([passage.position for passage in found.earliest(money)])
    assert [years[d] for d in history.corpus.documents_of(firsts)] == [1950, 1951, 1952]
    assert len(found.positions("1950-1954", money)) == 20
    assert len(found.positions("1950-1954", river)) == 0


def test_steady_senses_and_single_ones_have_no_change(history):
    steady, single = (wf.trend(history, word, by="year", bin=10) for word in ("star", "comet"))
    assert len(steady.senses) == 2
    assert steady.p > 0.05
    assert (steady.change, single.change, single.p) == (None, None, 1)
    assert "one sense" in single.summary
    assert [axes.get_ylabel() for axes in single.plot().axes] == ["Uses per million words"]


def test_categories_are_tested_and_not_dated(history):
    by_age, by_party = (wf.trend(history, "bank", by=column) for column in ("age", "party"))
    assert (by_age.periods, by_age.ordered, by_age.change) == (["old", "new"], False, None)
    assert by_age.p < 1e-6
    assert by_party.p > 0.5


def test_a_trend_follows_edits_filters_and_queries(history, banks):
    senses = history.senses("bank")
    history.keep(senses.rename(banks["river"], "shore").set_aside(senses.positions[:3]))
    found = wf.trend(history.regroup(where="year < 1960"), "bank", by="year", bin=10)
    first = next(row for row in found.rows if row.label == "shore")
    assert (first.count, found.periods[-1]) == (37, "1950-1959")
    assert "3 set aside" in found.method
    either = wf.trend(history, "loan|debt", by="age")
    assert sum(row.count for row in either.rows) == len(history.corpus.find("loan|debt"))
    assert set(either.forms) == {"loan", "debt"}


def test_discovery_ranks_the_changed_word_first_and_flags_no_other(history, banks, table, tmp_path):
    ranking = wf.trends(history, by="year", bin=10)
    assert [found.word for found in ranking if found.significant] == ["bank"] == [ranking[0].word]
    assert "star" in [found.word for found in ranking]
    old, new = (history.senses("bank")[banks[name]].label for name in ("river", "money"))
    told = f'From "{old}" (100% → 0%) to "{new}" (0% → 100%), at 1950 (1949 to 1950).'
    assert ranking[0].what == told
    quoted = ranking[0].senses.labels_at(ranking[0].passages)
    assert [ranking[0].senses[k].key for k in quoted] == [banks["river"], banks["money"]]
    ranking.to_csv(tmp_path / "all.csv")
    assert table(tmp_path / "all.csv")[0].items() >= {"at": "1950", "kind": "replaced"}.items()


def test_the_rate_allows_for_the_words_that_the_screen_passed_over(history):
    few, every, named = (wf.trends(history, words=words) for words in (2, "all", ["Bank", "star"]))
    assert (len(few), few.unread, every.unread) == (2, len(every) - 2, 0)
    assert few[0].q == every[0].q == pytest.approx(few[0].p * len(every), rel=1e-9, abs=0)
    assert named[0].q == pytest.approx(2 * few[0].p, rel=1e-9, abs=0)
    with pytest.raises(wf.WordfieldError, match='"all", not "bank"'):
        wf.trends(history, words="bank")


def test_discovery_follows_the_users_senses(history):
    history.keep(history.senses("bank").merge(0, 1))
    assert not any(found.significant for found in wf.trends(history))


def table_of(write, topics, rows):
    """A row is a year, and its uses of "bank" beside rivers and beside money."""
    rng, lines = np.random.default_rng(0), ["year,text"]
    for year, *uses in rows:
        names = ["river"] * uses[0] + ["money"] * uses[1]
        around = (rng.choice(topics[name][:-1], 60).tolist() for name in names)
        hero = " Tom " + " ".join(rng.choice(topics["sky" if year < 1920 else "war"], 30))
        text = " ".join(" ".join([*words[:30], "bank", *words[30:]]) for words in around)
        lines.append(f"{year},{text}{hero * 3}")
    return wf.read(write("rows.csv", "\n".join(lines)), min_count=5)


def test_long_documents_do_not_turn_a_rise_around_and_a_name_is_no_discovery(write, topics):
    rows = [(1900 + k, 3 * (k < 20), 3 * (k >= 20)) for k in range(40)]
    model = wf.build(table_of(write, topics, [*rows, (1899, 0, 200), (1940, 200, 0)]))
    found = wf.trend(model, "bank", bin=[1899, 1920, 1941])
    assert (found.change.at, found.p < 1e-4) == ("1920", True)
    assert found.change.before < 0.15 < 0.85 < found.change.after
    assert 0.5 < found.size < found.change.after - found.change.before
    assert "raw counts give others" in found.summary
    assert "tom" not in [each.word for each in wf.trends(model, words="all")]
    assert wf.trends(model, words=["tom"])[0].significant


def test_a_change_that_could_lie_anywhere_is_not_dated(write, topics, tiny_bert):
    corpus = table_of(write, topics, [(1900, 3, 0)] * 8 + [(1950, 0, 3)] * 8)
    found = wf.trend(wf.build(corpus), "bank")
    assert (found.change.at, found.change.after) == (None, 1)
    assert "rises from 0% to 100% of uses, while" in found.summary
    assert "It cannot be dated." in found.summary
    read = wf.trends(wf.build(corpus, encoder=tiny_bert), words=25)
    assert (len(read), "up to 96 uses" in read.method) == (25, True)
    assert read[0]._model.inventory.known() == []  # Each would cost 300 passages.
    assert len(read.to_pandas()) == 25


def test_names_stay_text_in_the_figure(history, tmp_path):
    history.keep(history.senses("bank").rename(0, "$\\bad{$ <b>"))
    figure = wf.trend(history, "bank", by="party").plot(tmp_path / "bank.svg")
    assert figure.legends[0].get_texts()[0].get_text().endswith("$\\bad{$ <b>")
    assert ElementTree.parse(tmp_path / "bank.svg").getroot().tag.endswith("svg")


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"by": "yaer"}, 'no column "yaer"'),
        ({"by": "year", "bin": 500}, "only 1900-1969"),
        ({"by": "year", "bin": 0}, "bin"),
        ({"by": "party", "bin": 10}, '"party"'),
    ],
)
def test_a_bad_column_or_bin_is_named(history, options, cause):
    with pytest.raises(wf.WordfieldError, match=cause):
        wf.trend(history, "bank", **options)


def test_an_error_in_python_names_no_flag(history):
    for options in ({"by": "year", "bin": 500}, {"bin": "week"}, {"by": "party", "bin": 10}):
        with pytest.raises(wf.WordfieldError, match="bin") as raised:
            wf.trend(history, "bank", **options)
        assert "--" not in str(raised.value)


def test_a_column_of_years_that_was_read_as_text_is_named(history, write):
    rows = "".join(f"{year},{year}\n" for year in range(1900, 1930)).replace(
        ",1903", ",1903 or 1904"
    )
    model = history.regroup(metadata=write("made.csv", f"year,Made\n{rows}"))
    cause = r'"Made", "1903 or 1904" .*line 5 .* read as text'
    with pytest.warns(wf.WordfieldWarning, match=cause):
        wf.trend(model, "bank", by="Made")
    letters = wf.read(write("l.csv", "Made,text\n1901,a\n1902,b\n1904,c\n1903 or 1904,d\n"))
    with pytest.raises(wf.WordfieldError, match=cause):
        Periods(letters, None, None)


def test_the_methods_state_the_filter_and_who_made_the_senses(history):
    plain = wf.trend(history, "bank").method
    assert ("found by the machine with the encoder counts." in plain, "filter" in plain) == (
        True,
        False,
    )
    history.keep(history.senses("bank").teach({"wet": ["mud bank"], "dry": ["loan bank"]}))
    model = history.regroup(where="year < 1960")
    one, ranking = wf.trend(model, "bank").method, wf.trends(model).method
    assert 'the filter "year < 1960"' in one
    assert 'the filter "year < 1960"' in ranking
    assert "taught by the user" in one
    assert "taught the senses of bank." in ranking


def test_passages_have_positions_and_a_key_is_said_to_show_all(run, history_file, history, banks):
    shown = run("trend", history_file, banks["money"])
    first = wf.trend(history, "bank").earliest(banks["money"])[0].position
    assert f"  {first}  (1950) " in shown.out
    lines = run("concordance", history_file, banks["money"]).out.splitlines()[1:]
    assert [int(line.split()[0]) for line in lines] == list(
        wf.concordance(history, banks["money"]).positions
    )
    for outcome in (shown, run("senses", history_file, banks["money"])):
        assert f'{banks["money"]} is one sense of "bank", and all are shown' in outcome.err
    assert not run("senses", history_file, "bank").err


def test_a_corpus_has_no_trends(history):
    with pytest.raises(wf.WordfieldError, match="stored in a model"):
        wf.trends(history.corpus)


def test_the_command_prints_draws_and_ranks(run, history_file, banks, table, tmp_path):
    files = "--figure", tmp_path / "bank.pdf", "--csv", tmp_path / "bank.csv"
    outcome = run("trend", history_file, "bank", "--by", "year", "--bin", 10, *files)
    assert "at 1950 (95% interval 1949 to 1950)" in outcome.out
    assert "(1950) speeches" in outcome.out
    assert (tmp_path / "bank.pdf").read_bytes().startswith(b"%PDF")
    assert len(table(tmp_path / "bank.csv")) == 14
    result = run("trend", history_file, "bank", "--where", "year >= 1940", "--json").json
    assert result["earliest"][banks["river"]][0]["time"] == "1940"
    assert run("trend", history_file, "--bin", 10, "--json").json["rows"][0]["word"] == "bank"
    first, told, *quoted = run("trend", history_file, "--words", 3).out.splitlines()[2:6]
    assert re.fullmatch(r"1\. bank: shift .*, q = \S+", first)
    assert told.endswith("(0% → 100%), at 1950 (1949 to 1950).")
    assert ["bank" in line for line in quoted] == [True, True]
    assert "--figure draws one word" in run("trend", history_file, *files).err


def test_significant_words_go_by_shift_whatever_their_p(history, monkeypatch):
    found = {"bank": (0.1, 0.001), "star": (0.3, 0.02), "comet": (0.5, 0.5)}

    def read(self, *_):
        (self.shift, self.p), self.moved = found[self.word], True

    monkeypatch.setattr(wf.analysis.Discovery, "_read", read)
    assert [each.word for each in wf.trends(history, words=found)] == ["star", "bank", "comet"]


def test_all_of_a_words_tags_describe_it_and_a_sample_says_so(write, topics, tiny_bert):
    rows = [(1700 + k, 2 - (k > 100) - (k > 160), k % 2 + (k > 100)) for k in range(300)]
    model = wf.build(table_of(write, topics, rows), encoder=tiny_bert, effort=0.01)
    halves = model.regroup(by="year", bin=[1700, 1850, 2000])

    def described():
        [found] = wf.trends(model, words=["bank"])
        return found, wf.compare(halves, *halves.corpus.groups).row("bank").senses[0]

    found, shares = described()
    assert "a sample of 96 uses" in found.what and "sample" in str(shares)
    whole, (found, shares) = wf.trend(model, "bank"), described()
    assert (found.change, len(found.passages)) == (whole.change, 2)
    assert "sample" not in found.what + str(shares)
