"""Trends and metadata in a browser, held to the library's own answers."""

import numpy as np
import pytest
from serving import serving

import wordfield as wf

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
    path.write_text(dated.to_html(), encoding="utf-8")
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
    assert all(f"{sense.key}: {sense.label}" in tab.written() for sense in trend.senses)
    assert tab.go("view=trend").texts("#changes .word") == ["bank"]


def test_a_click_on_a_period_opens_its_passages(visit, served):
    tab = visit(served, TREND)
    tab.click_at(tab.label("#trend", "1960-1979")[0], 400)
    years = [int(cite.partition(" (")[2][:4]) for cite in tab.texts("#period cite")]
    assert 1960 <= min(years) <= max(years) <= 1979
    assert "uses per million" in tab.go(TREND.replace("bank", "moon")).written()
    tab.go(TREND)
    assert "no text" in tab.click_at(tab.label("#trend", "1940-1959")[0], 400).text("#period")


def test_the_names_of_periods_never_overlap_on_a_phone(visit, served):
    tab = visit(served, size=(420, 800))
    for step in (5, 8, 10, 15, 20):
        assert tab.go(TREND.replace("20", str(step))).overlaps() == [], step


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
    assert "year" in tab.text("#compare-warning")
    assert "--within" not in tab.text("#compare-warning")
    tab.click("#compare-warning .link")
    step = tab.value("#stratum") or None
    found = wf.compare(dated.regroup(by="party"), "Whig", "Tory", within="year", bin=step)
    assert tab.text("#compare-method") == found.method


def test_metadata_is_attached(visit, serve, planted_model, tmp_path):
    tab = visit(serve(planted_model), "view=trend&field=bank", fresh=True)
    (table := tmp_path / "about.csv").write_text("file,hand\nfive,A\nsix,B")
    tab.click("#metadata summary").page.set_input_files("#attach", table)
    tab.until_says("#grouping-problem", "about.csv")
    table.write_text("file,hand\none,A\ntwo,B\nthree,A\nfour,B")
    tab.page.set_input_files("#attach", table)
    tab.until("() => document.querySelector('#over [value=hand]')").choose("#over", "hand")
    assert {row["period"] for row in tab.rows()} == {"A", "B"}
