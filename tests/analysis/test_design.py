"""The unit of evidence, strata and confounders, through `frequency`, which needs no model."""

import csv

import numpy as np
import pytest

import wordfield as wf

K = np.arange(60)


@pytest.fixture
def corpus_with(tmp_path):
    """A table of these columns. Each row has `tea` so many times, in 120 words."""

    def make(tea=K % 7, **columns):
        texts = [" ".join(["tea"] * n + [f"w{k}"] * (120 - n)) for k, n in enumerate(tea)]
        with (tmp_path / "rows.csv").open("w", encoding="utf-8", newline="") as file:
            rows = zip(*columns.values(), texts, strict=True)
            csv.writer(file).writerows([(*columns, "text"), *rows])
        return wf.read(tmp_path / "rows.csv", min_count=1)

    return make


def named(prefix, numbers):
    return [f"{prefix} {chr(97 + n % 26)}{chr(97 + n // 26)}" for n in numbers]


@pytest.mark.parametrize(
    ("columns", "unit"),
    [
        ({"year": 1900 + K}, "document"),
        ({"year": 1900 + K // 4}, "year"),
        ({"year": 1900 + K // 20 * 50}, "document"),
        ({"year": 1900 + K // 4, "Title": named("T", K // 4), "chapter": K % 4}, "Title"),
        ({"year": 1900 + K // 4, "title": named("Chapter", K % 4)}, "year"),
        (
            {"year": 1900 + K // 2, "title": named("T", K // 2), "author": named("A", K % 5)},
            "author",
        ),
        ({"year": 1900 + K, "bishop": named("B", K // 5), "see": named("S", K // 20)}, "bishop"),
        ({"year": 1900 + K, "author": ["Austen"] * 60}, "document"),
        ({"year": 1900 + K, "genre": [*["sermon", "novel"] * 9, *[""] * 42]}, "document"),
    ],
)
def test_the_unit_is_chosen_and_named(corpus_with, columns, unit):
    found = wf.frequency(corpus_with(**columns), "tea", by="year")
    assert found.unit == unit
    assert f"The unit of evidence is the {unit}:" in found.method


def test_chapters_are_no_more_evidence_than_their_books(corpus_with):
    habits = np.array([1, 2, 3, 30, 31, 32])[K // 10]
    corpus = corpus_with(habits, title=named("T", K // 10), age=np.where(K < 30, "old", "new"))
    found = wf.frequency(corpus, "tea", by="age")
    assert (found.p["tea"], found.rows[0].documents, found.rows[0].units) == (0.1, 30, 3)
    assert "no p-value can be under 0.1" in found.summary
    loose = wf.frequency(corpus, "tea", by="age", unit="document")
    assert loose.p["tea"] < 1e-4
    assert loose.rows[0].per_million_high < found.rows[0].per_million_high
    with pytest.raises(wf.WordfieldError, match='no column "writer"'):
        wf.frequency(corpus, "tea", by="age", unit="writer")


def test_a_document_without_an_author_goes_by_its_title(corpus_with):
    authors = [*named("A", K[:30] // 10), *[""] * 30]
    corpus = corpus_with(year=1900 + K, author=authors, title=named("T", K // 5))
    assert "the author: 9 in all" in wf.frequency(corpus, "tea").method


def test_strata_remove_what_time_explains(corpus_with):
    party = np.where((K < 30) != (K % 6 == 0), "Red", "Blue")
    corpus = corpus_with(K % 7 + 20 * (K >= 30), year=1900 + K, party=party)
    with pytest.warns(wf.WordfieldWarning, match='differ in "year".* --within year --bin 5'):
        assert wf.frequency(corpus, "tea", by="party").p["tea"] < 0.001
    like = wf.frequency(corpus, "tea", by="party", within="year", bin=10)
    assert like.p["tea"] > 0.05
    assert (like.warning, like.caution) == (None, "")


def test_groups_of_different_ages_get_the_strongest_warning(corpus_with):
    corpus = corpus_with(year=1900 + K, party=np.where(K < 28, "Red", "Blue"))
    with pytest.warns(wf.WordfieldWarning, match='no "year" in common'):
        assert wf.frequency(corpus, "tea", by="party").confounder is None
    with pytest.warns(wf.WordfieldWarning, match='no "year" in common'):
        wf.compare(wf.build(corpus).regroup(by="party"), "Red", "Blue")
    with pytest.warns(wf.WordfieldWarning, match="left out"):
        thin = wf.frequency(corpus, "tea", by="party", within="year", bin=6)
    assert thin.summary.startswith("90% of the text was left out")
    assert thin.method.startswith("90% of the text was left out")
    with pytest.warns(wf.WordfieldWarning, match="left out"):
        listed = wf.keywords(corpus.regrouped("party"), "Red", "Blue", within="year", bin=6)
    assert listed.summary.startswith("90% of the text was left out")


def test_a_column_that_much_of_the_text_lacks_is_said_first(corpus_with):
    corpus = corpus_with(year=1900 + K, printed=np.where(K % 4, "", 1900 + K))
    said = '75% of the text was left out, since it has no "printed". '
    with pytest.warns(wf.WordfieldWarning, match=said.strip()):
        assert wf.frequency(corpus, "tea", by="printed").summary.startswith(said)
    assert not wf.frequency(corpus, "tea", by="year", bin=[1900, 1910, 1920]).caution


def test_a_confounder_is_given_its_share_of_all_the_documents(corpus_with):
    halls = ["north"] * 12 + ["south"] * 3 + [""] * 30 + ["north"] * 2 + ["south"] * 13
    corpus = corpus_with(party=np.where(K < 30, "Red", "Blue"), hall=halls)
    with pytest.warns(wf.WordfieldWarning, match="(40% .* 7%|10% .* 43%) of the other's"):
        wf.frequency(corpus, "tea", by="party")


def test_periods_end_with_the_texts_and_numbered_stages_are_in_order(corpus_with):
    stages = np.array(["T10", "T2", "T1"])[K % 3]
    corpus = corpus_with(year=[*(1841 + K[:59]), 1920], stage=stages)
    found = wf.frequency(corpus, "tea", bin=20)
    assert found.periods == ["1841-1859", "1860-1879", "1880-1899", "1900-1919", "1920"]
    assert found.summary.endswith("1920 rests on a single document.")
    own = wf.frequency(corpus, "tea", bin=[1850, 1860, 1921])
    assert [(row.period, row.documents) for row in own.rows] == [
        ("1850-1859", 10),
        ("1860-1920", 41),
    ]
    staged = wf.frequency(corpus, "tea", by="stage")
    assert (staged.periods, staged.ordered) == (["T1", "T2", "T10"], True)


def test_frequencies_stand_side_by_side(history, banks, history_file, run, table, tmp_path):
    queries = [banks["river"], banks["money"], "Star"]
    found = wf.frequency(history, queries, by="year", bin=10)
    river, money, star = found.rows[:3]
    assert (river.count, money.count, star.query) == (40, 0, "star")
    assert river.share == 40 / (40 + star.count)
    assert river.low < river.share < river.high
    assert river.per_million == pytest.approx(1e6 * 40 / 2400)
    assert found.p[queries[0]] < 1e-4 < 0.05 < found.p["star"]
    assert found.rows[9].per_million is None
    files = "--csv", tmp_path / "f.csv", "--figure", tmp_path / "f.svg"
    assert (
        run("frequency", history_file, *queries, "--bin", 10, "--json", *files).json["p"] == found.p
    )
    assert len(table(tmp_path / "f.csv")) == 21
    with pytest.warns(wf.WordfieldWarning, match='holds "loan comet"'):
        assert wf.frequency(history, ["star", "loan comet"]).p["loan comet"] == 1
    with pytest.raises(wf.WordfieldError, match='holds "loan comet"'):
        wf.frequency(history, "loan comet")


@pytest.mark.parametrize(
    "flags",
    [
        "trend bank --by year --group-by party",
        "trend bank --fdr 0.1",
        "trend bank --by party --top 2",
        "frequency bank --by year --group-by party",
        "compare --group-by party --trace bank --top 3",
        "compare --group-by party --through Red",
    ],
)
def test_a_flag_without_effect_is_an_error(run, history_file, flags):
    command, *rest = flags.split()
    outcome = run(command, history_file, *rest)
    assert outcome.code
    assert "no effect" in outcome.err


def test_a_bin_for_collocates_asks_for_its_column(run, history_file):
    assert "no effect without --by" in run("collocates", history_file, "bank", "--bin", "20").err


def test_the_books_of_a_sense_are_the_rows_of_a_table_under_any_grouping(history):
    whole, grouped = (model.senses("bank")[0] for model in (history, history.regroup("party")))
    assert grouped.n_books == whole.n_books > 2
    assert grouped.largest_book_share == whole.largest_book_share


def test_strata_begin_and_end_with_the_texts(corpus_with):
    corpus = corpus_with(year=1905 + K, party=named("P", K % 2))
    method = wf.frequency(corpus, "tea", by="party", within="year", bin=20).method
    assert "(1905-1919, 1920-1939, 1940-1959, 1960-1964)" in method
