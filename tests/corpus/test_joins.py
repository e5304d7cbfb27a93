"""A metadata table is joined on the column that identifies its rows."""

import pytest

import wordfield as wf
from wordfield.corpus import MetadataTable

pytestmark = pytest.mark.filterwarnings("ignore::wordfield.WordfieldWarning")

TALKS = """id,year,speaker,text
t1,1950,Ann,one
t2,1950,Bo,two
t3,1951,Bo,three
t4,1952,Cy,four
"""


@pytest.fixture
def tags(write):
    """The column `tag` that a table gives to these files, or to a table of texts."""

    def tags(texts, table, key=""):
        if isinstance(texts, str):
            paths = write("talks.csv", texts)
        else:
            paths = [write(f"in/{name}", f"word{k}") for k, name in enumerate(texts)]
            paths = paths[0].parents[texts[0].count("/")]
        corpus = wf.read(paths, metadata=f"{write('m.csv', table)}{key}")
        return " ".join(tag or "-" for tag in corpus.metadata["tag"])

    return tags


@pytest.mark.parametrize(
    "table",
    [
        ",name,tag\n0,b.txt,y\n1,a.txt,x",  # pandas
        ",tag\nb,y\na,x",  # pandas, with the names as its index
        '"","name","tag"\n"1","b.txt","y"\n"2","a.txt","x"',  # R's write.csv
        '"name" "tag"\n"1" "b.txt" "y"\n"2" "a.txt" "x"',  # R's write.table
        '"tag"\t"kind"\n"b"\t"y"\t"ode"\n"a"\t"x"\t"song"',
        "name,tag,size,\nb,y,3,check this\na,x,4,",
        "Letters,,\nname,tag,size\nb,y,3\na,x,4",
    ],
)
def test_a_header_that_lacks_a_name(tags, table):
    assert tags(["a.txt", "b.txt"], table) == "x y"


@pytest.mark.parametrize(
    ("texts", "table", "expected"),
    [
        (TALKS, "year,id,tag\n1950,t2,x\n1951,t9,y\n1952,t4,z", "- x - z"),
        (TALKS, "year,id,tag\n1952,t1,x\n1950,t4,y", "x - - y"),
        (TALKS, "speaker,id,tag\nBo,t2,x\nCy,t9,y", "- x - -"),
        (TALKS, "speaker,year,tag\nBo,1950,x\nBo,1951,y\nAnn,1950,z", "z x y -"),
        (TALKS, "year,speaker,tag\n1950,Bo,x\n1901,Cy,y", "- x x y"),
        (TALKS, "year,tag\n1950.0,x", "x x - -"),
        ("id,text\n4.1,a\n4.10,b\n4.100,c", "id,tag\n4.10,x\n4.1,y", "y x -"),
        ("id,text\n07,a\n7,b\n08,c", "id,tag\n7,x", "- x -"),
        ("id,text\n007,a\n000,b", "id,tag\n7,x\n0,y", "x y"),
        ("day,text\n1850-03-04,a\n1850-04-13,b", "day,tag\n3/4/1850,x\n4/13/1850,y", "x y"),
        (["1.txt", "2.txt", "3.txt"], "seq,name,tag\n1,3.txt,x\n2,8.txt,y\n3,9.txt,z", "- - x"),
        (["1.txt", "2.txt"], "Nr.,id,tag\n1,2,x\n2,1,y", "y x"),
        (["0.txt", "1.txt"], ",id,tag\n0,1,x\n1,0,y", "y x"),
        (["1.txt", "2.txt", "3.txt"], "id,part,tag\n1,2,x\n2,2,y\n3,1,z", "x y z"),
        (["0004.txt", "0030.txt"], "id,tag\n30.0,x\n4.0,y", "y x"),
        (["04.txt", "4.txt"], "id,tag\n4,x", "- x"),
        (["2.1.txt", "2.10.txt"], "id,tag\n2.10,x\n2.1,y", "y x"),
        (["a; b.txt", "c.txt"], "name,tag\na; b.txt,x\nc,y", "x y"),
        (
            ["K1/text.txt", "K2/text.txt", "K3/a; b.txt"],
            "files,tag\nC:\\z\\K9\\text.txt; C:\\z\\K2\\text.txt,x\n"
            "/z/K1/text.txt; /z/K3/a; b.txt; /z/K8/page.html,y",
            "y x y",
        ),
    ],
)
def test_each_document_gets_its_own_row(tags, texts, table, expected):
    assert tags(texts, table) == expected


def test_columns_that_disagree_are_asked_about(tags):
    files, table = ["1.txt", "2.txt"], "old,new,tag\n1,2,x\n2,1,y"
    with pytest.raises(wf.WordfieldError, match=r'"old" and "new".*line 2.*m\.csv#old'):
        tags(files, table)
    assert (tags(files, table, "#old"), tags(files, table, "#New")) == ("x y", "y x")
    with pytest.raises(wf.WordfieldError, match='no column "newer"'):
        tags(files, table, "#newer")
    with pytest.raises(wf.WordfieldError, match='"id" and "speaker"'):
        tags(TALKS, "id,speaker,tag\nt1,Cy,x\nt4,Ann,y")


def test_two_rows_for_one_document_must_agree(tags):
    assert tags(TALKS, ",id,tag\n0,t1,x\n1,t1,x") == "x - - -"
    with pytest.raises(wf.WordfieldError, match=r'line 3 puts t1 in "y", but line 2'):
        tags(TALKS, "id,tag\nt1,x\nt1,y")


def test_the_column_that_was_used_is_said(write, run):
    talks, table = write("talks.csv", TALKS), write("m.csv", "year,id,tag\n1950,t2,x\n1800,t0,y")
    with pytest.warns(wf.WordfieldWarning, match='joined on "id", and not on "year"'):
        corpus = wf.read(talks, metadata=table)
    assert corpus.metadata.sources["tag"] == 'm.csv, joined on "id"'
    assert corpus.unmatched(MetadataTable.read(table)) == ['"t0" (line 3)']
    assert 'm.csv, joined on "id": year, tag' in run("inspect", talks, "--metadata", table).out


@pytest.mark.parametrize(
    ("name", "encoding"),
    [("Heinrich Böll", "cp1252"), ("Émile Gaboriau", "cp1252"), ("Иван Тургенев", "cp1251")],
)
def test_a_short_table_in_a_code_page(write, name, encoding):
    table = write("m.csv", f"file,author\na.txt,{name}\n".encode(encoding))
    assert wf.read(write("a.txt", "word"), metadata=table).metadata["author"] == [name]


def test_a_weak_guess_at_an_encoding_shows_the_words_that_it_decides(write):
    table = write("m.csv", "file,author\na.txt,Anne Brontë\n".encode("cp1252"))
    with pytest.warns(wf.WordfieldWarning, match=r"m\.csv: .* a guess .* as UTF-8: Bront\w\.$"):
        wf.read(write("a.txt", "word"), metadata=table)


def test_one_year_for_a_speaker_does_not_redate_the_speeches(write):
    table = write("people.csv", "speaker,year\nAnn,1901\nBo,1902\n")
    metadata = wf.read(write("talks.csv", TALKS), metadata=table).metadata
    assert metadata["year"] == [1950, 1950, 1951, 1952]
    assert metadata["year (people)"] == [1901, 1902, 1902, None]


def test_a_catalogue_of_pdfs_describes_their_texts(tags):
    table = "File Attachments,tag\nC:\\Zotero\\A; or B.pdf; C:\\x.html,x\n/home/b.PDF,y"
    assert tags(["A; or B.txt", "b.txt"], table) == "x y"


def test_a_table_without_a_header_is_refused(tags):
    with pytest.raises(wf.WordfieldError, match=r'its header has the file "a\.txt"'):
        tags(["a.txt", "b.txt"], "a.txt,Bell\nb.txt,Eliot")
    assert tags(["a.txt", "b.txt", "name.txt"], "name,tag\na,x") == "x - -"
