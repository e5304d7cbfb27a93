"""Trends and metadata in a browser, held to the library's own answers."""

import copy
import re

import numpy as np
import pytest
from serving import serving

import wordfield as wf
from wordfield._errors import recorded_warnings

TREND = "view=trend&field=bank&over=year&step=20"


@pytest.fixture(scope="module")
def dated(topics, tmp_path_factory):
    """A speech every three years, but for 1940 to 1959. Banks turn from rivers to money."""
    rng, rows = np.random.default_rng(0), ["year,party,text"]
    for year in [*range(1900, 1940, 3), *range(1960, 2000, 3)]:
        names = rng.choice(["sky", "war", "river" if year < 1940 else "money"], 20)
        text = " ".join(word for name in names for word in rng.choice(topics[name], 40))
        rows.append(f"{year},{'Whig' if (year < 1940) != (year % 7 == 0) else 'Tory'},{text}")
    path = tmp_path_factory.mktemp("dated") / "speeches.csv"
    path.write_text("\n".join(rows))
    return wf.build(wf.read(path, text_column="text"), effort=0.3)


@pytest.fixture(scope="module")
def served(dated):
    with serving(dated) as url:
        yield url


@pytest.fixture(scope="module")
def page(dated, tmp_path_factory):
    path = tmp_path_factory.mktemp("dated") / "page.html"
    with recorded_warnings() as told:
        path.write_text(dated.to_html(), encoding="utf-8")
    assert told == []  # They are of tests that nobody asked for, and stand in the page.
    return path.as_uri()


@pytest.mark.parametrize(("source", "step"), [("served", 20), ("page", 10)])
def test_a_trend_has_its_rows_its_test_and_its_gap(visit, request, dated, source, step):
    tab = visit(request.getfixturevalue(source), TREND.replace("20", str(step)))
    trend, rows = wf.trend(dated, "bank", by="year", bin=step), tab.rows()
    assert trend.summary in tab.text("#trend-caption")
    assert [(r["period"], r["label"]) for r in rows] == [(r.period, r.label) for r in trend.rows]
    for name in ("share", "low", "per_million"):
        expected = np.array([getattr(row, name) for row in trend.rows], float)
        assert np.isnan(expected).any()
        np.testing.assert_allclose([float(r[name] or "nan") for r in rows], expected, rtol=1e-5)
    written = [shape.text for shape in tab.shapes("text")]
    assert {sense.label for sense in trend.senses} <= set(written)
    assert any(f"rises at {trend.change.at} (" in text for text in written)
    assert trend.method in tab.download("methods")[1]


def test_several_words_own_periods_and_a_unit(visit, served, dated):
    tab = visit(served, "view=trend").type("#trend-input", "bank, moon")
    tab.type("#step", "1900,1930,2000").choose("#trend-unit", "party")
    found = wf.frequency(dated, ["bank", "moon"], "year", [1900, 1930, 2000], unit="party")
    assert [(r["period"], r["query"], int(r["count"])) for r in tab.rows()] == [
        (r.period, r.query, r.count) for r in found.rows
    ]
    assert {"bank", "moon", "uses per million words"} <= {s.text for s in tab.shapes("text")}
    assert tab.text("#trend-method") == found.method
    tab.go("view=trend&field=bank&over=party")
    assert '"year"' in tab.text("#trend-figure .warnings")
    assert "strata" in tab.click("#trend-remedy .link").text("#trend-method")


def test_the_ranking_explains_itself_and_survives_a_retag(visit, serve, dated):
    tab = visit(serve(copy.deepcopy(dated)), TREND, fresh=True)
    few = len(tab.texts("#earliest li"))
    assert len(tab.click("#earliest .link", "More").texts("#earliest li")) > few
    assert tab.click("#changes .link").texts("#changes .word")[0] == "bank"
    assert "A dot marks" in tab.text("#changes")
    assert wf.trends(dated, "year", 20)[0].what in tab.text("#changes li")
    assert len(tab.click("#changes summary").texts("#changes .passages li")) == 2
    assert tab.rows("#changes .csv")[0]["method"] in tab.download("#changes .methods")[1]
    tab.click("#earliest .tags [aria-pressed=false]").until_says("#changes", "edited since")
    assert tab.texts("#changes .word")[0] == "bank"


def test_a_saved_ranking_keeps_to_the_limit_on_passages(visit, dated, tmp_path):
    (tmp_path / "page.html").write_text(dated.to_html(passages=0, words=["bank"]), "utf-8")
    tab = visit((tmp_path / "page.html").as_uri(), "view=trend", fresh=True)
    [row] = [row for row in tab.rows() if row["word"] == "bank"]
    assert row["what"] and not [name for name in row if "passage" in name]
    assert not tab.texts("#changes summary")


def test_a_click_on_a_period_opens_its_passages(visit, served):
    tab = visit(served, TREND)
    tab.click_at(tab.label("#trend", "1960-1979")[0], 400)
    years = [int(re.search(r"19\d\d", cite)[0]) for cite in tab.texts("#period cite")]
    assert 1960 <= min(years) <= max(years) <= 1979
    assert "uses per million" in tab.go(TREND.replace("bank", "moon")).written()
    tab.go(TREND)
    assert "no text" in tab.click_at(tab.label("#trend", "1940-1959")[0], 400).text("#period")


def test_the_names_of_periods_never_overlap_on_a_phone(visit, served):
    tab = visit(served, size=(420, 800))
    for step in (5, 8, 10, 15, 20):
        assert tab.go(TREND.replace("20", str(step))).overlaps() == [], step
        assert tab.rows()[-1]["period"] in tab.written()


def test_groups_and_a_filter_reach_every_view_and_download(visit, served, dated):
    tab = visit(served, "view=field&field=bank", fresh=True).click("#metadata summary")
    tab.click("#group-by [value=party]").type("#where", "yaer > 3")
    tab.until_says("#grouping-problem", "yaer").type("#where", "year >= 1930")
    tab.until_says("#grouping-note", "By party · year >= 1930")
    senses = dated.regroup(by="party", where="year >= 1930").senses("bank")
    rows = [row for row in tab.rows() if row["kind"] == "sense"]
    assert [(int(r["value"]), r["filter"]) for r in rows] == [
        (s.count, "year >= 1930") for s in senses
    ]
    assert sorted(tab.texts(".group")) == ["Tory", "Whig"]


def test_a_confounded_comparison_offers_its_remedy(visit, served, dated):
    tab = visit(served, "view=compare&by=party&a=Whig&b=Tory", fresh=True)
    assert "year" in tab.text("#compare-figure .warnings")
    assert "--within" not in tab.text("#compare-figure .warnings")
    tab.click("#compare-remedy .link")
    step = tab.value("#stratum") or None
    found = wf.compare(dated.regroup(by="party"), "Whig", "Tory", within="year", bin=step)
    assert tab.text("#compare-method") == found.method


def test_metadata_is_attached(visit, serve, planted_model, tmp_path):
    tab = visit(serve(wf.Model(*planted_model._parts[:-1])), "view=trend&field=bank", fresh=True)
    (table := tmp_path / "about.csv").write_text("file,hand\nfive,A\nsix,B")
    tab.click("#metadata summary").page.set_input_files("#attach", table)
    tab.until_says("#grouping-problem", "about.csv")
    table.write_text("file,hand\none,A\ntwo,B\nthree,A\nfour,B")
    tab.page.set_input_files("#attach", table)
    tab.until("() => document.querySelector('#over [value=hand]')").choose("#over", "hand")
    assert {row["period"] for row in tab.rows()} == {"A", "B"}


def test_a_saved_page_warns_its_reader_and_says_that_it_has_no_comparison(visit, page):
    tab = visit(page, "view=trend&field=bank&over=party")
    assert '"year"' in tab.text("#trend-figure .warnings")
    assert "one book" in tab.go("view=compare").text("#compare-view")
    assert not tab.texts("#side-a")


def test_a_period_that_no_audit_covers_is_marked(visit, serve, dated):
    model = copy.deepcopy(dated)
    audit = model.audit("bank", 2, by="year", bin=20)
    model.keep(audit.answer(dict.fromkeys(audit.positions[:2], True)))
    assert "not audited" in visit(serve(model), TREND, fresh=True).written()
