import pytest

import wordfield as wf


@pytest.fixture
def letters(write):
    rows = [
        (1839, "2020-01-05", "late"),
        (1840, "2020-03-01", "early"),
        (1859, "2020-05-31", '"so, so"'),
        (1860, "2020-06-01", "late"),
        (1920, "2021-02-01", "early"),
        (1921, "", "other"),
    ]
    lines = "".join(f"{year},{day},{stage},letter {year}\n" for year, day, stage in rows)
    return write("letters.csv", f"year,day,stage,text\n{lines}")


@pytest.mark.filterwarnings("ignore:The metadata gives no group")
@pytest.mark.parametrize(
    ("column", "bin", "expected"),
    [
        ("year", [1840, 1860, 1921], [None, *["1840-1859"] * 2, *["1860-1920"] * 2, None]),
        ("day", "2020, 2021,2022", [*["2020"] * 4, "2021", None]),
        (
            "day",
            "2020-03-01,2020-06-01",
            [None, *["2020-03-01 to before 2020-06-01"] * 2, *[None] * 3],
        ),
        ("stage", ["early", "so, so", "late"], ["late", "early", "so, so", "late", "early", None]),
    ],
)
def test_a_list_gives_the_edges_of_periods_or_the_order_of_categories(
    letters, column, bin, expected
):
    corpus = wf.read(letters, group_by=column, bin=bin, min_count=1)
    by_year = sorted(zip(corpus.metadata["year"], corpus.metadata["group"], strict=True))
    assert [group for _, group in by_year] == [label or "ungrouped" for label in expected]


@pytest.mark.parametrize(
    ("column", "bin", "cause"),
    [
        ("year", [1900, 1860, 1921], "must rise"),
        ("year", [1900], "two edges"),
        ("year", "1840,soon", "no value of the column"),
        ("stage", "early,lat", '"lat", which is no value'),
        ("stage", [1840, 1900], "cannot be put in a bin"),
    ],
)
def test_a_bad_list_is_named(letters, column, bin, cause):
    with pytest.raises(wf.WordfieldError, match=cause):
        wf.read(letters, group_by=column, bin=bin, min_count=1)


@pytest.mark.filterwarnings("ignore:Mind")
def test_a_course_through_the_groups_follows_a_regrouping(history, history_file, run):
    model = history.regroup(["party", "age"])
    groups = list(model.corpus.groups)
    assert wf.trend(model, "bank", by="group").periods == groups
    assert wf.frequency(model, ["bank"], by="group").periods == groups
    assert wf.collocates(model, "bank", by="group").periods == groups
    assert groups[0] in run("trend", history_file, "bank", "--group-by=party", "--group-by=age").out
