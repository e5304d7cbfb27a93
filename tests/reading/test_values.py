"""Dates and numbers in cells, as catalogues, databases and exports write them."""

import re

import pytest

import wordfield as wf
from wordfield.corpus import Periods
from wordfield.reading._dates import date_cells
from wordfield.reading._values import interpret


def test_a_date_in_a_header():
    expected = {
        "1er août 1789": "1789-08-01",
        "4 de marzo de 1851": "1851-03-04",
        "martedì 9 maggio 1876": "1876-05-09",
        "mardi 7 février 1905": "1905-02-07",
        "12 października 1901": "1901-10-12",
        "4 марта 1851 г.": "1851-03-04",
        "1848. március 15.": "1848-03-15",
        "22nd Sept. 1803": "1803-09-22",
        "mei 1940": "1940-05",
        "25 December 800": "0800-12-25",
        "June 12, 2011 Sunday 10:32 AM GMT": "2011-06-12",
        "June 12, 2011, Sunday, Late Edition - Final": "2011-06-12",
        "Wed Oct 10 20:19:24 +0000 2018": "2018-10-10",
        "Tue, 3 Jul 2001 09:15:00 -0700": "2001-07-03",
        "2021-03-04T23:10:05.120Z": "2021-03-04",
        "16.10.1847, 9:05": "1847-10-16",
        "03/04/1850": "1850",
        "2011-03-04, Friday": "2011-03-04",
        "Weimar, den 3. März 1848": "1848-03-03",
        "5.XI.1852": "1852-11-05",
        "1851年3月4日": "1851-03-04",
        "18510304": "1851-03-04",
        "15 March 44 BC": "-0044-03-15",
        "-0044-03-15": "-0044-03-15",
        "c. 50 B.C.E.": "-50",
        "431–404 BC": "-431",
        "58 av. J.-C.": "-58",
        "AD 79": "79",
        "London, 1847": "1847",
        "um 1810": "1810",
        "Stockholm, år 1792": "1792",
        "Paris, en 1830": "1830",
        "Washington, D.C., 1901": "1901",
        "Victoria, B.C., 1912": "1912",
        "[c1903]": "1903",
        "1871-1872": "1871",
        "12 listopada 1901": "1901",
        "3 lip 1901": "1901",
        "3 siječnja 1901": "1901-01-03",
        "9999": None,
        "9999-12-31": None,
        "0001-01-01T00:00:00": None,
        "0000-00-00": None,
        "5th century BC": None,
        "March 44": None,
        "soon": None,
    }
    assert {text: date_cells(text).get("date") for text in expected} == expected


@pytest.mark.parametrize(
    ("name", "cells", "kind", "values"),
    [
        ("x", "1799|ca. 1811|1812?|[1813]|1804-07", "number", [1799, 1811, 1812, 1813, 1804]),
        ("x", "1799|1843-45|Spring 1850|1861–1863", "number", [1799, 1843, 1850, 1861]),
        ("x", "399 BC|AD 14|120|0000-00-00", "number", [-399, 14, 120, None]),
        ("x", "1804-07|1804-09|1805", "date", [(1804, 7), (1804, 9), (1805,)]),
        ("x", "1850-02-03|c. 1851|00/00/0000", "date", [(1850, 2, 3), (1851,), None]),
        ("x", "19140728|19181100", "date", [(1914, 7, 28), (1918, 11)]),
        ("posted", "1234567890|0|86400.5", "date", [(2009, 2, 13), None, (1970, 1, 2)]),
        ("timestamp_ms", "1234567890123|-86400000", "date", [(2009, 2, 13), (1969, 12, 31)]),
        ("user", "1234567890|1434567890", "number", [1234567890, 1434567890]),
        ("x", "19140728|19149999", "number", [19140728, 19149999]),
        ("Year", "1799|0000|0", "number", [1799, None, None]),
        ("lifetime_views", "150000000|250000000", "number", [150000000, 250000000]),
        ("x", "12|15|$1300", "text", None),
        ("x", "2.1|2.10", "text", [2.1, 2.1]),
        ("x", "Report 1901|Report 1902|1984", "text", None),
        ("x", "1810-1819|1820-1829", "text", None),
        ("year", "1803-05|1811-12|1820", "number", [1803, 1811, 1820]),
        ("Publication Year", "1799-1801|1871/1872|1820", "number", [1799, 1871, 1820]),
        ("year", "1810-1819|1820s", "text", None),
        ("x", "2 listopada 1901|3 marca 1902", "date", [(1901, 11, 2), (1902, 3, 3)]),
        ("x", "2 listopada 1901|3 ožujka 1902", "date", [(1901, 10, 2), (1902, 3, 3)]),
        (
            "x",
            "2 listopada 1901|1902-03-03|1903-04-04",
            "date",
            [(1901,), (1902, 3, 3), (1903, 4, 4)],
        ),
        ("year", "1799|9999|-1|999|8888|0", "number", [1799, None, None, None, None, None]),
        ("Year", "0000|1799|9999", "number", [None, 1799, None]),
        ("year", "999|1066|9999", "number", [999, 1066, None]),
        ("year", "1|2|9", "number", [1, 2, 9]),
        ("born", "1799|1850|9999", "number", [1799, 1850, None]),
        ("words", "120|1850|9999", "number", [120, 1850, 9999]),
        ("x", "1850-02-03|9999-12-31|0001-01-01|9999", "date", [(1850, 2, 3), None, None, None]),
        ("x", "2566-02-03|2567-01-01", "date", [(2566, 2, 3), (2567, 1, 1)]),
        ("year", "5784|5785", "number", [5784, 5785]),
        ("date", "2566|2567|9999", "number", [2566, 2567, None]),
        ("x", "C101|C102|[3]", "text", None),
        ("x", "0800-12-25|731", "date", [(800, 12, 25), (731,)]),
        ("x", "1851-03-04|1852-01|1611", "date", [(1851, 3, 4), (1852, 1), (1611,)]),
        ("x", "1851-03-04|0731", "date", [(1851, 3, 4), (731,)]),
        ("x", "1851-03-04|1387|1000", "date", [(1851, 3, 4), (1387,), (1000,)]),
    ],
)
def test_a_columns_type(name, cells, kind, values):
    assert interpret(cells.split("|"), name)[:2] == (kind, values)


def read(write, name, cells, **options):
    rows = "".join(f"{cell}\tword{k}\n" for k, cell in enumerate(cells))
    return wf.read(write("a.tsv", f"{name}\ttext\n{rows}"), **options)


def test_approximate_years_are_counted_and_grouped_with_the_others(write):
    with pytest.warns(wf.WordfieldWarning, match=r'Approximate.*"year": 3\..*"c. 1811" as 1811'):
        corpus = read(write, "year", ["1811", "c. 1811", "c. 1811", "1790?"], group_by="year")
    assert list(corpus.groups) == ["1790", "1811"]


def test_a_placeholder_and_a_month_in_doubt_are_named(write):
    with pytest.warns(wf.WordfieldWarning, match='"9999" as missing'):
        corpus = read(write, "year", ["1811", "9999"], group_by="year")
    assert list(corpus.groups) == ["1811", "ungrouped"]
    with pytest.warns(wf.WordfieldWarning, match='"listopad 1901" as 1901'):
        assert read(write, "when", ["listopad 1901"]).metadata["when"] == [1901]


@pytest.mark.parametrize(
    "cell",
    ["1803 or 1804", "1750-1820", "18--", "180?", "3/4/21", "1800s", "1,803", "2,345.6", "#VALUE!"],
)
def test_the_cell_that_spoils_a_column_is_named(write, cell):
    with pytest.warns(
        wf.WordfieldWarning, match=f'"{re.escape(cell)}" in a.tsv on line 3 .* read as text'
    ):
        assert read(write, "year", ["1801", cell, "1850"]).metadata.types["year"] == "text"
    with pytest.raises(wf.WordfieldError, match=f'"{re.escape(cell)}" in a.tsv on line 3'):
        read(write, "year", ["1801", cell, "1850"], group_by="year", bin=10)


@pytest.mark.parametrize("cells", ["180-?|18--|1820", "Mar-51|Dec-21", "44197|44561"])
def test_a_column_named_for_dates_is_never_silently_something_else(write, cells):
    cells = cells.split("|")
    with pytest.warns(wf.WordfieldWarning, match=f'"{re.escape(cells[0])}" in a.tsv on line 2'):
        assert read(write, "Date", cells).metadata.types["Date"] == "text"


@pytest.mark.parametrize(
    "cells",
    [
        "731|1902-03-04|1903-01-01",
        "731.0|732|4 March 1902|1901|1903",
        "1096|1902-03-04",
        "7305|19020304|19030101",
        "44197|1902-03-04",
        "44197|1902|1903",
        "44197|731",
        "7305|731|9999",
    ],
)
def test_a_spreadsheets_count_of_days_among_dates_is_no_year(write, cells):
    cells = cells.split("|")
    with pytest.warns(wf.WordfieldWarning, match=f'"{cells[0]}" in a.tsv on line 2'):
        assert read(write, "date", cells).metadata.types["date"] == "text"


def test_times_and_codes_in_bins_and_filters(write):
    times = [1_000_000_000, 1_000_000_060, 1_600_000_000]
    assert list(read(write, "t", times, group_by="t", bin="year").groups) == ["2001", "2020"]
    assert read(write, "time", times, where="time > 1000000000").n_tokens == 2
    assert read(write, "time", times, where="time >= 2020-09").n_tokens == 1
    assert read(write, "y", ["480 BC", "44 BC", "14"], where="y < 100 BC").metadata["y"] == [-480]
    assert read(write, "ode", ["3.1", "3.10"], where="ode = 3.10").counts == {"word1": 1}
    with pytest.raises(wf.WordfieldError, match="52000 is not a date"):
        read(write, "size", [52000, 7], group_by="size", bin="year")


def test_a_trend_is_never_silently_along_another_column(write):
    def chosen(*years):
        rows = "".join(f"{year},{1700 + k},word\n" for k, year in enumerate(years))
        return Periods(wf.read(write("a.csv", f"year,born,text\n{rows}"))).by

    assert chosen("405 BC", "44 BC", "AD 14") == "year"
    with pytest.warns(wf.WordfieldWarning, match="Approximate"):
        assert chosen("1790", "c. 1803", "1850") == "year"
    with pytest.warns(wf.WordfieldWarning), pytest.raises(wf.WordfieldError, match="1803 or 1809"):
        chosen("1790", "1803 or 1809", "1850")
