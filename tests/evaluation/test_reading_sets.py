"""Sets are read as their authors publish them, and as spreadsheets save them."""

from contextlib import nullcontext

import pytest
from hypothesis import given
from hypothesis import strategies as st

from wordfield import WordfieldError, WordfieldWarning
from wordfield.evaluation import _sets
from wordfield.evaluation._ratings import read_ratings
from wordfield.evaluation._sets import Item, read_sets

pytestmark = pytest.mark.filterwarnings("error::wordfield.WordfieldWarning")

PAIRS = [("cat", "dog"), ("café", "thé"), ("nan", "null")]
GOLD = [7.5, 6.0, 0.25]
CLEAN = "word1,word2,similarity\ncat,dog,7.5\ncafé,thé,6\nnan,null,0.25\n"


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text.encode())
    return folder


def read(folder, text):
    (one,) = read_sets(write(folder, {"set.csv": text}) / "set.csv")
    return one


def pairs(found):
    return [item.texts for item in found.items]


def gold(found):
    return [item.gold for item in found.items]


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        "cat\tdog\t7.5\ncafé\tthé\t6\nnan\tnull\t0.25",
        "cat  dog  7,5\ncafé thé 6\nnan null 0,25\n",
        "Wort 1;Wort 2;Wert\ncat;dog;7,5\ncafé;thé;6\nnan;null;0,25\n;;\n",
        '"cat","dog","7,5"\n"café", "thé", "6"\n"nan","null","0,25"\n',
        "sep=;\nMy ratings, 2024;;\n\na;b;c\ncat;dog;7,5\n\ncafé;thé;6\nnan;null;0,25\n",
        "# A set\n# Word 1\tWord 2\tHuman (mean)\ncat\tdog\t7.5\ncafé\tthé\t6\nnan\tnull\t.25\n",
        ",word1,word2,similarity\n0,cat,dog,7.5\n1,café,thé,6\n2,nan,null,0.25\n3,,,\n",
        ",similarity,word1,word2,relation\n0,7.5,cat,dog,x\n1,6,café,thé,y\n2,0.25,nan,null,z\n",
        "similarity,word1,word2,\n7.5,cat,dog,0\n6,café,thé,1\n0.25,nan,null,2\n",
        "cat\tdog\tN\t7.5\tsame\ncafé\tthé\tN\t6\tsame\nnan\tnull\tV\t0.25\tnone\n",
        "cat\tdog\t7.5\t7\t8\ncafé\tthé\t6\t6\nnan\tnull\t0.25\t0\t0\t0\t1\n",
        "id,w1,w2,raters,score\np1,cat,dog,9,7.5\np2,café,thé,8,6\np3,nan,null,9,0.25\n",
        "cat,dog,７．５\ncafé,thé,６\nnan,null,2.5E-01\n",
        "cat-n dog-n 7.5\ncafé-n thé-j 6\nnan-v null-n 0.25\n",
    ],
)
def test_every_layout_gives_the_same_pairs(tmp_path, text):
    assert read(tmp_path, text) == ("word similarity", "set", [*map(Item, PAIRS, GOLD)])


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_every_encoding_gives_the_same_pairs(tmp_path, encoding):
    text = CLEAN + "Mädchen,Schüler,5\nStraße,Brücke,2\nKönig,Fürst,7\n"
    (tmp_path / "other.csv").write_bytes(text.encode(encoding))
    guessed = pytest.warns(WordfieldWarning, match="cp1252, is a guess")
    with guessed if encoding == "cp1252" else nullcontext():
        assert pairs(read_sets(tmp_path / "other.csv")[0]) == pairs(read(tmp_path, text))


def test_an_encoding_can_be_named(tmp_path):
    # These bytes are as good in Windows-1250, where è is č.
    (tmp_path / "set.csv").write_bytes("frère,mère,7\n".encode("cp1252"))
    assert pairs(read_sets(tmp_path, "cp1252")[0]) == [("frère", "mère")]
    assert pairs(read_sets(tmp_path, "cp1250")[0]) == [("frčre", "mčre")]


words = st.text("abcdefgé'", min_size=1, max_size=8)


@given(
    st.lists(st.tuples(words, words, st.integers(-999, 999)), min_size=1, max_size=12),
    st.sampled_from(["\t.", "\t,", ";,", ",.", " ,", "|."]),
    st.booleans(),
)
def test_any_table_comes_back_whole(rows, marks, header):
    delimiter, point = marks
    lines = [delimiter.join([a, b, str(n / 100).replace(".", point)]) for a, b, n in rows]
    table = read_ratings([delimiter.join(["one", "other", "value"])] * header + lines, "set")
    assert table == [((a, b), n / 100) for a, b, n in rows]


def test_words_stay_as_written(tmp_path):
    found = pairs(read(tmp_path, "x-ray,type-a,1\n007,ice cream,2\n#metoo,inf,3\n"))
    assert found == [("x-ray", "type-a"), ("007", "ice cream"), ("#metoo", "inf")]


@pytest.mark.parametrize(
    ("text", "line"),
    [
        (CLEAN + "sun,moon,high\n", 5),
        (CLEAN + "sun,,3\n", 5),
        (CLEAN + "sun,moon,nan\n", 5),
        *(
            (f"sun,moon,{score}\n" + CLEAN.partition("\n")[2], 1)
            for score in ("", "#N/A", "#DIV/0!", "-inf", "7.5*")
        ),
        (CLEAN.replace("\n", "\nsun,moon,high\n", 1), 2),
    ],
)
def test_a_faulty_row_is_reported(tmp_path, text, line):
    with pytest.warns(WordfieldWarning, match=rf"1 of 4 rows.*line {line}\)"):
        assert pairs(read(tmp_path, text)) == PAIRS


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no row with a number"),
        ("Call me Ishmael.\nSome years ago.\n", "no row with a number"),
        ("cat,dog,7,5\nsun,moon,6,25\n", "line 1: is the score 7 or 7,5"),
        ("a,b,score\ncat,dog,7\nsun,moon,6,25\n", "line 3: is the score 6 or 6,25"),
        (",word1,word2\n0,cat,dog\n1,sun,moon\n", "no column of scores"),
        ("cat/dog\t7.5\nsun/moon\t6.25\n", "column of its own"),
    ],
)
def test_what_is_not_a_set_is_refused(tmp_path, text, message):
    with pytest.raises(WordfieldError, match=message):
        read(tmp_path, text)


def test_a_file_past_the_limit_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(_sets, "MAX_BYTES", len(CLEAN) // 2)
    with pytest.raises(WordfieldError, match="too large"):
        read(tmp_path, CLEAN)


def test_sense_counts(tmp_path):
    found = read(tmp_path, "bank\t4\noxygen\t1\n")
    assert found == ("polysemy", "set", [Item(("bank",), 4), Item(("oxygen",), 1)])


STS = {
    "STS.input.news.txt": '"a b\tc\tsource one\tsource two\nd\te\nf\tg\nh\ti\n',
    "STS.gs.news.txt": "4.5\n\n0\n\n",
}
WIC = {"dev.data.txt": "go\tV\t0-1\tGo on .\tWe go .\n", "dev.gold.txt": "T\n"}
WSD = {
    "bank/test.data.txt": "1\tthe bank lends\n",
    "bank/test.gold.txt": "0\n",
    "bank/train.data.txt": "0\tbank of sand\n2\ta river bank\n0\t, bank\n",
    "bank/train.gold.txt": "1\n1\n0\n",
    "bank/classes_map.txt": '{"0": "money", "1": "river"}',
}


@pytest.mark.parametrize("name", STS)
def test_sts_leaves_out_unscored_pairs_and_notes_of_origin(tmp_path, name):
    (found,) = read_sets(write(tmp_path, STS) / name)
    assert (found.name, pairs(found), gold(found)) == (
        "news",
        [('"a b', "c"), ("f", "g")],
        [4.5, 0],
    )


def test_wic(tmp_path):
    (found,) = read_sets(write(tmp_path, WIC))
    assert (found.name, pairs(found), gold(found)) == ("dev", [("Go on .", "We go .")], [True])


def test_coarsewsd_pools_the_splits_of_a_word(tmp_path):
    (found,) = read_sets(write(tmp_path, WSD))
    assert found.task == "sense induction"
    assert {item.word for item in found.items} == {"bank"}
    assert ([item.uses[0][1] for item in found.items], gold(found)) == ([1, 0, 2, 0], list("0110"))
    assert gold(read_sets(tmp_path / "bank/test.data.txt")[0]) == ["0"]


@pytest.mark.parametrize(
    ("files", "message"),
    [
        (STS | {"STS.gs.news.txt": "4.5\n"}, "4 lines, but STS.gs.news.txt has 1"),
        (STS | {"STS.gs.news.txt": "1\n2\nx\n4\n"}, "line 3: 'x' is not a number"),
        ({"STS.input.news.txt": "a b\n", "STS.gs.news.txt": "1\n"}, "line 1: expected 2 columns"),
        ({"STS.input.news.txt": "a\tb\n"}, "STS.gs.news.txt is missing"),
        ({"test.data.txt": WIC["dev.data.txt"]}, "test.gold.txt is missing"),
        (WIC | {"dev.data.txt": "go\tV\t0-3\tGo on .\tWe go .\n"}, "not a word's position"),
        (WIC | {"dev.gold.txt": "maybe\n"}, "expected T or F"),
        (WSD | {"bank/test.data.txt": "9\tthe bank\n"}, "not a word's position"),
    ],
)
def test_a_broken_set_names_its_fault(tmp_path, files, message):
    with pytest.raises(WordfieldError, match=message):
        read_sets(write(tmp_path, files) / next(iter(files)))


def test_a_folder_reports_what_it_leaves_out(tmp_path):
    files = {"a/pairs.csv": CLEAN, "b/pairs.csv": CLEAN, "README.txt": "Hello", ".git/x.txt": ""}
    write(tmp_path, files | STS | {"notes.txt": "Hello", "ratings.xlsx": "PK"})
    with pytest.warns(WordfieldWarning) as caught:
        names = [one.name for one in read_sets(tmp_path)]
    assert names == ["news", "a/pairs", "b/pairs"]
    assert len(caught) == 2
    assert "ratings.xlsx" in str(caught[0].message)
    assert "notes.txt" in str(caught[1].message)


def test_a_path_without_sets(tmp_path):
    with pytest.raises(WordfieldError, match="holds no evaluation set"):
        read_sets(tmp_path)
    with pytest.raises(WordfieldError, match="does not exist"):
        read_sets(tmp_path / "absent")
