"""Every column is kept with its type, and groups and filters need no rebuild."""

import tracemalloc
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import wordfield as wf

pytestmark = pytest.mark.filterwarnings("ignore:.*(no group for|lack of a value)")

TABLE = """name,party,year,when,score,code,text
Ann,Whig,1801,1801-03-04,1.5,007,one bank a b
Bo,Free Soil,1849,1849-12,2,010,two bank b c
Cy,Whig,NA,n.d.,,011,three bank c d
Di,Tory,1905,24/12/1905,-3,012,four bank d e
Ed,,1950,1950,4,013,five bank e a
"""
FORMAT_1 = Path(__file__).parents[1] / "model" / "data" / "format-1.wordfield"


@pytest.fixture(scope="module")
def table(tmp_path_factory):
    path = tmp_path_factory.mktemp("table") / "talks.csv"
    path.write_text(TABLE)
    return path


@pytest.fixture(scope="module")
def saved(table):
    wf.build(wf.read(table), effort=0.01).save(path := table.with_suffix(".wordfield"))
    return path


@pytest.fixture(scope="module")
def model(saved):
    return wf.load(saved)


def sizes(corpus):
    return {group: len(corpus.spans(corpus.select(group))) for group in corpus.groups}


def test_every_column_is_saved_with_its_type_and_its_missing_values(model):
    metadata = model.corpus.metadata
    assert {name: (metadata.types[name], metadata[name]) for name in list(metadata)[1:6]} == {
        "party": ("text", ["Whig", "Free Soil", "Whig", "Tory", None]),
        "year": ("number", [1801, 1849, None, 1905, 1950]),
        "when": ("date", ["1801-03-04", "1849-12", None, "1905-12-24", "1950"]),
        "score": ("number", [1.5, 2, None, -3, 4]),
        "code": ("text", ["007", "010", "011", "012", "013"]),
    }
    assert [name for name, n in metadata.missing.items() if n] == ["party", "year", "when", "score"]


def test_inspect_reports_columns_and_takes_several_groupings(saved, table, run):
    for path in (table, saved):
        facts = run(
            "inspect", path, "--group-by", "party", "--group-by", "year", "--bin", 100, "--json"
        ).json
        groups = ["Whig, 1800-1899", "Free Soil, 1800-1899", "Tory, 1900-1999", "ungrouped"]
        assert list(facts["groups"]) == groups
        assert {c["column"]: c["missing"] for c in facts["columns"]}["year"] == 1
    assert "year number 4 1 1801 to 1950" in " ".join(run("inspect", saved).out.split())


@pytest.mark.parametrize(
    ("by", "bin", "expected"),
    [
        ("party", None, {"Whig": 2, "Free Soil": 1, "Tory": 1, "ungrouped": 1}),
        ("YEAR", 100, {"1800-1899": 2, "1900-1999": 2, "ungrouped": 1}),
        ("when", 100, {"1800-1899": 2, "1900-1999": 2, "ungrouped": 1}),
        ("when", "year", {"1801": 1, "1849": 1, "1905": 1, "1950": 1, "ungrouped": 1}),
        ("when", "month", {"1801-03": 1, "1849-12": 1, "1905-12": 1, "ungrouped": 2}),
        ("when", "day", {"1801-03-04": 1, "1905-12-24": 1, "ungrouped": 3}),
    ],
)
def test_regrouping_gives_the_groups_that_reading_would(model, table, by, bin, expected):
    with pytest.warns(wf.WordfieldWarning, match=f"no group for {expected['ungrouped']} of"):
        regrouped = model.regroup(by, bin=bin).corpus
    read = wf.read(table, group_by=by, bin=bin)
    assert list(sizes(regrouped).items()) == list(sizes(read).items()) == list(expected.items())


@pytest.mark.parametrize(
    ("where", "names"),
    [
        ("year >= 1900", "Di Ed"),
        ("not year >= 1900", "Ann Bo"),
        ("1840 < year <= 1905", "Bo Di"),
        ("party == 'whig' or score < 0 and year > 1900", "Ann Cy Di"),
        ("(party = Whig or score < 0) and year > 1900", "Di"),
        ("party in (Tory, Free Soil)", "Bo Di"),
        ("party not in ['Whig']", "Bo Di"),
        ("party contains soil", "Bo"),
        ("year is missing", "Cy"),
        ("when >= 1849-12", "Bo Di Ed"),
        ("when = 1905", "Di"),
        ("code = 7", "Ann"),
    ],
)
def test_filters(model, table, where, names):
    assert model.regroup(where=where).corpus.metadata["name"] == names.split()
    assert wf.read(table, where=where).metadata["name"] == names.split()


@pytest.mark.parametrize(
    ("where", "message"),
    [
        ("yaer > 1", 'no column "yaer". The columns: name'),
        ("year >", "a value must come next"),
        ("year > soon", "needs a number"),
        ("party = Whigs", "No document passes.*Did you mean: Whig"),
        ("party = 'Whig", "unclosed quote"),
        ("year > 1900 + 1", "needs a number"),
        ("len(party) > 1", 'no column "len"'),
        ("(" * 99 + "year > 1" + ")" * 99, "limit of 50 levels"),
    ],
    ids=lambda value: value[:16],
)
def test_a_filter_is_parsed_and_a_mistake_explained(model, where, message):
    with pytest.raises(wf.WordfieldError, match=message):
        model.regroup(where=where)


@pytest.mark.filterwarnings("ignore::wordfield.WordfieldWarning")
@given(st.lists(st.sampled_from([*"()<=!,'7", "year", "when", "party", "not", "in", "or", "is"])))
def test_any_filter_gives_documents_or_a_message(model, words):
    try:
        assert model.regroup(where=" ".join(["year > 1 and", *words])).corpus.books == ["talks"]
    except wf.WordfieldError as error:
        assert "filter" in str(error) or "column" in str(error)


def test_a_filter_keeps_positions_and_senses(model):
    late = model.regroup("party", "year >= 1900")
    assert late.corpus.find("bank").tolist() == late.senses("bank").positions.tolist() == [13, 17]
    assert (late.corpus.counts["bank"], late.corpus.passages([13])[0].group) == (2, "Tory")
    assert np.array_equal(late.senses("bank").labels, model.senses("bank").labels[3:])
    assert late.regroup(where="").corpus.counts == model.corpus.counts


def test_a_table_is_attached_to_a_saved_model_by_a_column_that_they_share(model, write):
    wings = write("wings.csv", "Party;Wing\nWhig;left\nTory;right\nFree Soil;left\n")
    regrouped = model.regroup("wing", metadata=wings)
    regrouped.save(path := wings.with_suffix(".wordfield"))
    assert wf.load(path).corpus.metadata["wing"] == ["left", "left", "left", "right", None]
    assert sizes(wf.load(path).corpus) == {"left": 3, "right": 1, "ungrouped": 1}
    assert "wing" not in model.corpus.metadata


def test_a_pattern_on_file_names(write):
    for name in ("1815_Austen", "1847_Brontë_Anne", "n.d._Anon", "notes"):
        folder = write(f"books/{name}.txt", f"by {name}").parent
    with pytest.warns(wf.WordfieldWarning, match="do not fit.*books/notes.txt"):
        metadata = wf.read(folder, metadata="{year}_{author}").metadata
    assert metadata["year"] == [1815, 1847, None, None]
    assert metadata["author"] == ["Austen", "Brontë_Anne", "Anon", None]
    with pytest.raises(wf.WordfieldError, match="No file's name fits"):
        wf.read(folder, metadata="{year}+{author}")


def test_a_format_1_model_offers_its_books_and_groups_and_takes_more(write):
    old = wf.load(FORMAT_1)
    assert dict(old.corpus.metadata) == {"book": ["Rivers", "Money"], "group": ["All", "All"]}
    assert old.regroup("book", "book = Money").corpus.groups == {"Money": ["Money"]}
    years = write("years.csv", "file,year\nRivers,1901\nMoney,1922")
    assert list(old.regroup("year", bin=10, metadata=years).corpus.groups) == [
        "1900-1909",
        "1920-1929",
    ]


def test_memory_grows_in_step_with_rows_and_groups(write):
    def peak(rows):
        corpus = wf.read(
            write("a.csv", "id,text\n" + "".join(f"a{k},w{k}\n" for k in range(rows))), min_count=1
        )
        tracemalloc.start()
        regrouped = corpus.regrouped("id", "id != a0")
        assert len(wf.corpus.report(regrouped)["groups"]) == rows - 1
        size = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return size

    peak(10)
    assert peak(2000) < 5 * peak(500)
