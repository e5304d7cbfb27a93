import csv
import datetime
import io
import json

import openpyxl
import pytest

import wordfield as wf

pytestmark = pytest.mark.filterwarnings("ignore:.*guess from little evidence")

HEADER = ["Author", "Year", "Text"]
ROWS = [
    ["Zola", 1885, "Le café était déjà fermé, à côté du théâtre."],
    ["Brontë", 1847, 'She said: "no; never"\nand left.'],
    ["Zola", 1877, "Après le dîner, sa mère préféra rester."],
]


def delimited(rows, separator=","):
    buffer = io.StringIO()
    csv.writer(buffer, delimiter=separator).writerows(rows)
    return buffer.getvalue()


def workbook(rows):
    book, buffer = openpyxl.Workbook(), io.BytesIO()
    for row in rows:
        book.active.append(row)
    book.save(buffer)
    return buffer.getvalue()


def saved(rows):
    """One table as different programs save it."""
    objects = [dict(zip(rows[0], row, strict=True)) for row in rows[1:]]
    return {
        "plain.csv": delimited(rows),
        "excel.csv": delimited(rows, ";").encode("cp1252"),
        "marked.csv": ("sep=;\r\n" + delimited(rows, ";")).encode("utf-8-sig"),
        "titled.csv": delimited([["My table", "", ""], [], *rows, ["", "", ""]]),
        "unicode.tsv": delimited(rows, "\t").encode("utf-16"),
        "sheet.xlsx": workbook([["My table"], *rows]),
        "lines.jsonl": "\n".join(map(json.dumps, objects)),
        "array.json": json.dumps(objects, indent=2),
    }


@pytest.mark.parametrize("name", saved([HEADER]))
def test_rows_are_documents_and_a_column_groups_them(write, tokens, first, name):
    corpus = wf.read(write(name, saved([HEADER, *ROWS])[name]), group_by="author")
    assert corpus.groups == {"Zola": ["Zola"], "Brontë": ["Brontë"]}
    assert corpus.spans().tolist() == [[0, 9], [9, 16], [16, 22]]
    assert tokens(corpus) == tokens(wf.from_texts([ROWS[k][2] for k in (0, 2, 1)]))
    assert first(corpus, "never").text == 'She said: "no; never" and left.'


def test_a_passage_gives_the_line_of_the_file(write, first):
    files = saved([HEADER, *ROWS])
    for name, lines in {
        "plain.csv": [3, 4, 5],
        "lines.jsonl": [2, 2, 3],
        "sheet.xlsx": [4, 4, 5],
    }.items():
        corpus = wf.read(write(name, files[name]), group_by="Author")
        assert [first(corpus, word).line for word in ("never", "left", "dîner")] == lines


def test_numbers_are_binned_in_rising_order(write):
    path = write("a.csv", delimited([HEADER, *ROWS, ["Anon", "", "undated"]]))
    assert wf.read(path).books == ["a"]
    decades = wf.read(path, group_by="Year", bin=10).groups
    assert list(decades) == ["1840-1849", "1870-1879", "1880-1889", "ungrouped"]


@pytest.mark.parametrize(
    "date", ["1847-10-16", "16/10/1847", "16 Oct 1847", "16-Oct-1847", "October 16, 1847", "1847.0"]
)
def test_a_date_is_binned_by_its_year(write, date):
    path = write("a.tsv", f"when\ttext\n{date}\tsome words")
    assert list(wf.read(path, group_by="when", bin=10).groups) == ["1840-1849"]


def test_an_empty_workbook_is_named_once(write):
    with pytest.raises(wf.WordfieldError, match=r"^Cannot read \S+m\.xlsx: it is damaged"):
        wf.read(write("a.txt", "word"), metadata=write("m.xlsx", b""))


def test_several_tables_share_their_groups(write):
    paths = [write(f"{name}.csv", f"kind,text\nx,{name} one\ny,{name} two") for name in "ab"]
    assert wf.read(paths, group_by="kind").groups == {"x": ["a: x", "b: x"], "y": ["a: y", "b: y"]}


def test_quotes_and_commas_that_are_only_text(words_of):
    assert words_of("a.tsv", 'id\ttext\n1\t"Hello," he said\n2\t"open\n') == "hello he said open"
    assert words_of("b.csv", 'text\nyes, and no\n"a, b"\n') == "yes and no a b"


def test_a_very_long_cell(write):
    path = write("a.csv", "id,speech\n1," + "word " * 40_000)
    assert wf.read(path, text_column="speech").n_tokens == 40_000


def test_a_row_without_words_is_counted(write):
    path = write("a.jsonl", '{"text": "nan null \\ud83d"}\n{"text": null}\n\n{"other": 1}\n')
    with pytest.warns(wf.WordfieldWarning, match='no words in "text": 2'):
        assert list(wf.read(path).counts) == ["nan", "null"]


@pytest.mark.parametrize(
    ("name", "content", "options", "message"),
    [
        ("a.csv", "id;speech\n1;hi", {}, 'no column "text". Its columns: id, speech.*--text-col'),
        ("a.csv", "id,text\n1,hi", {"group_by": "year"}, 'no column "year"'),
        ("a.csv", "text,text\na,b", {}, '2 columns "text"'),
        ("a.csv", "id,text\n1,yes, and no", {}, "line 2 has more cells"),
        ("a.csv", 'id,text\n1,a\n2,"open\n3,b', {}, "line 3 has a stray or unclosed quote"),
        ("a.csv", "n,text\nsoon,a", {"group_by": "n", "bin": 10}, "line 2 is not a number"),
        ("a.csv", "n,text\n1.850,a", {"group_by": "n", "bin": 10}, "thousands or a fraction"),
        ("a.csv", "text\na", {"bin": 10}, "--bin needs --group-by"),
        ("a.txt", "a", {"group_by": "year"}, "needs a table"),
        ("a.jsonl", '{"text": "a"}\n{"text": ', {}, "line 2 is not JSON"),
        ("a.jsonl", '"just text"', {}, "not an object"),
        ("a.xlsx", {"other": "zip"}, {}, "not a whole Excel file"),
    ],
)
def test_a_bad_table_is_explained(write, name, content, options, message):
    with pytest.raises(wf.WordfieldError, match=message):
        wf.read(write(name, content), **options)


METADATA = [
    ["Author", "File", "Published"],
    ["Émile Zola, romancier célèbre", "C:\\Users\\me\\books\\Bête.TXT", 1890],
    ["Brontë", "jane", "16/10/1847"],
    ["Brontë", "more/villette.txt", "1853-01-28"],
]


@pytest.fixture
def books(write):
    for name in ("bête", "jane", "more/villette"):
        path = write(f"books/{name}.txt", f"the book {name}")
    return path.parents[1]


@pytest.mark.parametrize("name", saved([HEADER]))
def test_metadata_assigns_files_to_groups(write, books, name):
    table = write(f"books/{name}", saved(METADATA)[name])
    by_author = wf.read(books, metadata=table, group_by="author").groups
    assert by_author == {METADATA[1][0]: ["bête"], "Brontë": ["jane", "villette"]}
    by_time = wf.read(books, metadata=table, group_by="published", bin=50).groups
    assert by_time == {"1800-1849": ["jane"], "1850-1899": ["bête", "villette"]}


def test_metadata_reports_files_without_rows_and_rows_without_files(write, books):
    rows = [["file", "group"], ["jane", datetime.date(1847, 10, 16)], ["emma", 1815]]
    with pytest.warns(wf.WordfieldWarning) as warnings:
        corpus = wf.read(books, metadata=write("m.xlsx", workbook(rows)))
    assert corpus.groups == {"1847-10-16": ["jane"], "ungrouped": ["bête", "villette"]}
    assert 'no file was found for "emma" (line 3)' in str(warnings[0].message)
    assert "no group for bête, villette" in str(warnings[1].message)


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("title,group\nJane Eyre,a", "no column names the files"),
        ("file,group\njane,a\njane.txt,b", 'line 3 puts books/jane.txt in "b"'),
        ("file,group\nvillette,a", "could be books/more/villette.txt or books/villette.md"),
    ],
)
def test_bad_metadata_is_explained(write, books, table, message):
    write("books/villette.md", "notes")
    with pytest.raises(wf.WordfieldError, match=f"m.csv: .*{message}"):
        wf.read(books, metadata=write("m.csv", table))


@pytest.mark.parametrize("name", saved([HEADER]))
def test_markup_in_cells_is_not_words(words_of, left_out, name):
    cells = [
        "Slow.<br /><br />The <i>end</i>ing<sup>1</sup>",
        "won&#39;t &amp;amp; caf&eacute; &amp;gt; <a href='/m' rel=nofollow>link</a>",
        "x < five but y > two, a <b and c> d, R&D; <script> tag &notice",
    ]
    content = saved([["id", "text"], *enumerate(cells)])[name]
    plain = "x five but y two a b and c d r d script tag notice"
    assert words_of(name, content) == f"slow the ending won't café link {plain}"
    assert left_out(name, content) == {"markup": 12, "numbers": 1}
    assert words_of(name, content, include="markup").startswith("slow br br the i end")


@pytest.mark.parametrize("before", [0, 300])
def test_a_stray_quote_joins_no_rows_of_a_tsv(write, before):
    rows = ["x\tplain"] * before + ['a\t"Best nails', "b\thinges", 'c\ta plank of 12"']
    rows += ['d\t"two\n\nlines, ""quoted"""', '"e"\t"whole"']
    corpus = wf.read(write("a.tsv", "\n".join(["shop\ttext", *rows])))
    assert corpus.metadata["shop"][before:] == list("abcde")
    assert corpus.passages([corpus.n_tokens - 2], 2)[0].text == 'two lines, "quoted"'


RECORDS = [{"text": "one", "date": -3786825600000}, {"text": "two", "date": None}]
COLUMNS = {key: [record[key] for record in RECORDS] for key in RECORDS[0]}


@pytest.mark.parametrize("indent", [None, 2])
@pytest.mark.parametrize(
    "table",
    [
        RECORDS,
        COLUMNS,
        {key: dict(enumerate(cells)) for key, cells in COLUMNS.items()},
        dict(enumerate(RECORDS)),
        dict(zip("ab", RECORDS, strict=True)),
        {"columns": list(COLUMNS), "index": [0, 1], "data": [list(r.values()) for r in RECORDS]},
        {"schema": {"fields": [{"name": "text"}]}, "data": RECORDS},
    ],
)
def test_each_layout_that_pandas_writes(write, tokens, table, indent):
    corpus = wf.read(write("a.json", "\n" + json.dumps(table, indent=indent)))
    assert (tokens(corpus), corpus.metadata["date"]) == (["one", "two"], ["1850-01-01", None])


def test_a_json_column_may_be_nested_or_come_late(write):
    late = '{"text": "b", "user": {"name": "Ann"}, "score": NaN}'
    metadata = wf.read(write("a.jsonl", '{"text": "a"}\n' * 300 + late)).metadata
    assert metadata["user.name"] == [None] * 300 + ["Ann"]
    assert metadata.missing["score"] == 301


@pytest.mark.parametrize("depth", [300, 100_000])
def test_json_past_the_depth_limit(words_of, depth):
    with pytest.raises(wf.WordfieldError, match="depth limit of 256"):
        words_of("a.json", '{"text": "a", "b": ' + '{"b":' * depth + "1" + "}" * (depth + 1))


@pytest.mark.parametrize("name", ["sheet.xlsx", "plain.csv"])
def test_excels_carriage_return_separates_words(words_of, name):
    assert (
        words_of(name, saved([["id", "text"], [1, "late_x000D_\nbus_x000D_stop"]])[name])
        == "late bus stop"
    )


@pytest.mark.parametrize("separator", [";", ",", "\t"])
@pytest.mark.parametrize("text_column", [None, "Leter text"])
def test_a_missing_column_lists_the_columns_whatever_the_cells_hold(write, separator, text_column):
    rows = [["1803", '"Ann"', '"Dear sir, I am, as ever, well; so; so; so, yours"']] * 2
    lines = map(separator.join, [["Year", "Author", "Letter text"], *rows])
    with pytest.raises(wf.WordfieldError, match=r"Its columns: Year, Author, Letter text\."):
        wf.read(write("letters.csv", "\n".join(lines)), text_column=text_column)
