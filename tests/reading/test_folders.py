import sys

import pytest

import wordfield as wf
from wordfield.reading import _limits


@pytest.fixture
def tree(write, tmp_path):
    """Write files that each hold a word of their own."""

    def tree(*names):
        for number, name in enumerate(names):
            write(name, f"word{number}")
        return tmp_path

    return tree


def test_a_folder_groups_its_books_and_a_loose_file_stands_alone(tree):
    root = tree("plays/act 10.txt", "plays/Act 2.txt", "plays/late/Mrs. Dalloway", "bible.txt")
    corpus = wf.read([root / "plays", str(root / "bible.txt")])
    assert corpus.groups == {"plays": ["Act 2", "act 10", "Mrs. Dalloway"], "bible": ["bible"]}


def test_the_subfolders_of_a_single_folder_are_its_groups(tree):
    root = tree(
        "all/in/early/a.txt", "all/in/early/deep/b.txt", "all/in/late/c.txt", "all/in/d.txt"
    )
    assert wf.read(root / "all").groups == {"in": ["d"], "early": ["a", "b"], "late": ["c"]}


def test_many_loose_files_are_grouped_by_their_folders(tree):
    root = tree(*(f"{folder}/{folder}{k}.txt" for folder in "ab" for k in range(6)))
    groups = wf.read(sorted(root.glob("*/*.txt"))).groups
    assert {name: len(books) for name, books in groups.items()} == {"a": 6, "b": 6}


def test_files_and_folders_with_one_name_stay_apart(tree):
    root = tree("x/texts/a.txt", "y/texts/a.txt", "y/texts/b.txt", "y/texts/b.md")
    assert wf.read([root / "x/texts", root / "y/texts"]).groups == {
        "x/texts": ["x/texts/a"],
        "y/texts": ["y/texts/a", "b.md", "b.txt"],
    }


def test_a_book_never_hides_a_group_of_the_same_name(tree):
    root = tree("poems/poems.txt", "poems/odes.txt")
    corpus = wf.read(root / "poems")
    assert corpus.books == ["odes", "poems/poems"]
    assert corpus.select("poems") == [0, 1]


def test_long_spaced_and_non_ascii_paths(tree):
    folder = "Œuvres comple\u0300tes " + "x" * 60
    corpus = wf.read(tree(f"{folder}/紅樓夢 [1].txt") / folder)
    assert corpus.groups == {"Œuvres complètes " + "x" * 60: ["紅樓夢 [1]"]}


def test_a_zip_archive_is_a_folder(write):
    members = {"top/b/two.txt": "two", "top/a/one.html": "<p>one", "__MACOSX/top/._two.txt": "\0"}
    corpus = wf.read(write("books.zip", members))
    assert corpus.groups == {"a": ["one"], "b": ["two"]}
    assert list(corpus.counts) == ["one", "two"]


def test_an_archive_past_the_limit_is_refused(write, monkeypatch):
    monkeypatch.setattr(_limits.ARCHIVE, "most", 100)
    with pytest.raises(wf.WordfieldError, match=r"books\.zip.*limit for an archive"):
        wf.read(write("books.zip", {"a.txt": "word " * 30}))


def test_whatever_a_folder_holds_is_read_or_named(write, tokens):
    good = write("books/good.txt", "kept words")
    for name in ("cover.jpg", "broken.epub", "broken.zip", ".DS_Store"):
        write(f"books/{name}", b"\xff\xd8\xff\xe0\0\x10JFIF\0")
    write("books/empty.txt", "")
    write("books/half.csv", 'id,text\n1,lost words\n2,"unclosed')
    with pytest.warns(wf.WordfieldWarning) as warnings:
        corpus = wf.read([good.parent, good])
    assert tokens(corpus) == corpus.vocabulary.types == ["kept", "words"]
    loud = ["broken.epub", "broken.zip", "cover.jpg", "empty.txt", "half.csv"]
    assert [str(w.message).split(":")[0] for w in warnings] == [f"Skipped books/{n}" for n in loud]
    quiet = {entry["file"]: entry["reason"] for entry in corpus.describe()["skipped"][5:]}
    assert quiet == {
        "books/.DS_Store": "it is a hidden or system file.",
        "good.txt": "it was given twice, and read once.",
    }


@pytest.mark.skipif(sys.platform == "win32", reason="links need a privilege on Windows")
def test_links_are_followed_but_not_in_circles(tree):
    root = tree("books/a.txt", "elsewhere/b.txt")
    for name, target in {"again": "books", "more": "elsewhere", "gone.txt": "nothing"}.items():
        (root / "books" / name).symlink_to(root / target)
    with pytest.warns(wf.WordfieldWarning, match="gone.txt.*leads nowhere"):
        assert wf.read(root / "books").books == ["a", "b"]


def test_nothing_to_read(write, tmp_path):
    with pytest.raises(wf.WordfieldError, match="0 tokens"):
        wf.read(tmp_path)
    with pytest.raises(wf.WordfieldError, match=r"(?s)0 tokens.*scan\.pdf: it is damaged"):
        wf.read(write("scan.pdf", b"%PDF-1.7").parent)
    for missing in (tmp_path / "missing", "a whole text, not a path " * 100):
        with pytest.raises(wf.WordfieldError, match="no file or folder called"):
            wf.read(missing)
    with pytest.raises(wf.WordfieldError, match="Nothing to read"):
        wf.read([])


def test_a_folder_with_nothing_to_read_is_reported(tree):
    root = tree("books/full/a.txt", "books/bare/.DS_Store", "more/b.txt")
    (root / "books/empty").mkdir()
    (root / "given").mkdir()
    with pytest.warns(wf.WordfieldWarning) as warnings:
        corpus = wf.read([root / "books", root / "given", root / "more"])
    folders = ["books/bare", "books/empty", "given"]
    assert [str(w.message) for w in warnings] == [
        f"Skipped {folder}: it has no files to read." for folder in folders
    ]
    assert {entry["file"] for entry in corpus.describe()["skipped"]} > {*folders}
    with pytest.raises(wf.WordfieldError, match="given: it has no files"):
        wf.read(root / "given")


def test_the_explorers_edits_are_no_part_of_the_texts(tree):
    before = wf.read(tree("books/a.txt") / "books")
    after = wf.read(tree("books/a.txt", "books/b.edits.json", "books/b.edits.json.lock") / "books")
    assert (after.describe(), after.fingerprint) == (before.describe(), before.fingerprint)


@pytest.mark.parametrize("encoding", ["utf-8", "cp437"])
def test_names_in_an_archive_that_does_not_flag_its_encoding(write, encoding):
    names = {"A" * len("poésie".encode(encoding)): "poésie", "prose": "prose"}
    data = write("a.zip", {f"{folder}/{k}.txt": folder for k, folder in enumerate(names)})
    stand_in = f"{next(iter(names))}/".encode()
    path = write("b.zip", data.read_bytes().replace(stand_in, "poésie/".encode(encoding)))
    assert list(wf.read(path).groups) == ["poésie", "prose"]
