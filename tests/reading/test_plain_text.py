import bz2
import gzip
import hashlib
import lzma
import textwrap

import pytest

import wordfield as wf
from wordfield.reading import _documents, _limits, open_bytes, read_lines

FRENCH = (
    "Le café était déjà fermé, et l'élève rêvait à côté de la fenêtre.\n"
    "Après le dîner, sa mère préféra rester près du théâtre où ça parlait français.\n"
)
GUTENBERG = """The Project Gutenberg eBook of {0}

This eBook is for the use of anyone.

*** START OF THE PROJECT GUTENBERG EBOOK A TITLE THAT
RUNS OVER ***

Produced by Some Volunteer and the Online
Proofreading Team

{0} was _very_ here.

End of the Project Gutenberg EBook of {0}

*** END OF THE PROJECT GUTENBERG EBOOK ***
The licence says trademark.
"""


@pytest.mark.filterwarnings("ignore:.*guess from little evidence")
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-32", "latin-1", "cp1252"]
)
def test_encoding_and_line_ends_change_nothing(write, encoding, newline):
    corpus = wf.read(write("a.txt", FRENCH.replace("\n", newline).encode(encoding)))
    clean = wf.from_texts({"a": FRENCH})
    assert corpus.counts == clean.counts
    assert corpus.passages([0, 20]) == clean.passages([0, 20])


@pytest.mark.filterwarnings("error::wordfield.WordfieldWarning")
def test_ascii_with_form_feeds_is_no_code_page(write):
    assert wf.read(write("a.txt", "one\n\ftwo\n")).describe()["inputs"][0]["encoding"] == "utf-8"


def test_accents_that_first_appear_past_the_first_block(write):
    text = "plain words\n" * 100_000 + FRENCH
    assert wf.read(write("a.txt", text), min_count=1).counts["café"] == 1
    path = write("b.txt", text.encode("cp1252"))
    with pytest.raises(wf.WordfieldError, match=r"line 100,001 is not valid utf-8.*--encoding"):
        wf.read(path)
    assert wf.read(path, min_count=1, encoding="cp1252").counts["café"] == 1


@pytest.mark.filterwarnings("ignore:.*guess from little evidence")
@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("mężczyzna powiedział że się śpieszy i wziął książkę", "cp1250"),
        ("mężczyzna powiedział że się śpieszy i wziął książkę", "iso8859-2"),
        ("мороз и солнце день чудесный", "cp1251"),
        ("мороз и солнце день чудесный", "koi8-r"),
    ],
)
def test_other_code_pages(words_of, text, encoding):
    assert words_of("a.txt", text.encode(encoding)) == text


@pytest.mark.filterwarnings("ignore:.*guess from little evidence")
def test_curly_quotes_in_a_short_windows_file(words_of):
    assert (
        words_of("a.txt", "don’t stop the “music” — ok".encode("cp1252"))
        == "don't stop the music ok"
    )


@pytest.mark.filterwarnings("ignore:.*guess from little evidence")
@pytest.mark.parametrize(
    ("author", "encoding"),
    [("Brontë", "cp1252"), ("Anaïs Nin", "cp1252"), ("Niccolò", "cp1252"), ("Толстой", "cp1251")],
)
def test_a_name_in_a_short_table_of_metadata(write, author, encoding):
    table = write("about.csv", f"file,author,year\r\na.txt,{author},1847\r\n".encode(encoding))
    assert wf.read(write("a.txt", "one"), metadata=table).metadata["author"] == [author]


def test_a_byte_that_does_not_decode_is_an_error_with_its_line(write):
    path = write("folder/a.txt", FRENCH.encode() * 8000 + b"caf\xe9\n")
    with pytest.raises(wf.WordfieldError, match=r"a\.txt: line 16,001 is not valid utf-8.*--encod"):
        wf.read(path.parent)


def test_the_encoding_can_be_given(words_of):
    assert words_of("a.txt", "да".encode("koi8-r"), encoding="koi8-r") == "да"
    assert words_of("b.txt", "é".encode("utf-8-sig"), encoding="utf-8") == "é"
    for name in ("nonsense", "hex"):
        with pytest.raises(wf.WordfieldError, match="is not an encoding"):
            words_of("a.txt", "a", encoding=name)


@pytest.mark.parametrize(("suffix", "module"), [("gz", gzip), ("bz2", bz2), ("xz", lzma)])
def test_compressed_files_whole_and_cut_short(write, tokens, suffix, module):
    numbers = [str(k * 7919 % 2003) for k in range(5000)]
    data = module.compress(" ".join(numbers).encode()) + module.compress(b" again")
    corpus = wf.read(write(f"a.txt.{suffix}", data))
    assert (corpus.books, tokens(corpus)) == (["a"], [*numbers, "again"])
    assert corpus.describe()["inputs"][0]["sha256"] == hashlib.sha256(data).hexdigest()
    for broken in (data[: len(data) // 2], b"not compressed at all"):
        with pytest.raises(wf.WordfieldError, match=rf"b\.txt\.{suffix}: it is damaged"):
            wf.read(write(f"b.txt.{suffix}", broken))


@pytest.mark.parametrize(
    ("data", "kind"),
    [
        (b"%PDF-1.4\n1 0 obj << /Type /Catalog >>", "a PDF"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "image/png"),
        (b"{\\rtf1\\ansi some words}", "RTF"),
        (bytes(range(256)) * 8, "application/octet-stream"),
    ],
)
def test_what_is_not_text_is_refused_by_name(write, data, kind):
    with pytest.raises(wf.WordfieldError, match=f"scan.txt: it is {kind}, not plain text"):
        wf.read(write("scan.txt", data))


def test_text_that_opens_like_a_binary_file_is_text(words_of):
    assert words_of("a.txt", "BMW makes cars") == "bmw makes cars"


@pytest.mark.parametrize("separator", [" ", ",", "\t", "—"])
def test_a_corpus_on_one_line_loses_no_word(write, tokens, separator):
    words = [f"word{k % 1009}" for k in range(140_000 if separator == " " else 70_000)]
    corpus = wf.read(write("a.txt", separator.join(words)))
    assert tokens(corpus) == words
    assert corpus.passages([len(words) - 1])[0].line == 1


def test_chinese_with_no_space_or_punctuation_is_cut_between_words(write):
    corpus = wf.read(write("a.txt", "我们喜欢学习语言" * 2000))
    assert dict(corpus.counts) == dict.fromkeys(["我们", "喜欢", "学习", "语言"], 2000)


def test_gutenberg_boilerplate_goes_and_lines_keep_their_numbers(write, tokens, first):
    corpus = wf.read(write("a.txt", GUTENBERG.format("Alice") + GUTENBERG.format("Bob")))
    assert " ".join(tokens(corpus)) == "alice was very here bob was very here"
    assert [first(corpus, name).line for name in ("alice", "bob")] == [11, 27]
    assert corpus.describe()["inputs"][0]["removed"] == {"lines of Gutenberg boilerplate": 18}


def test_a_licence_that_crosses_a_chunk_goes_too(words_of, monkeypatch):
    monkeypatch.setattr(_documents, "_CHUNK", 1000)
    assert words_of("a.txt", GUTENBERG.format("Alice") + "Terms.\n" * 500) == "alice was very here"


def test_a_text_that_only_mentions_gutenberg_is_whole(words_of):
    assert words_of("a.txt", "Project Gutenberg\nis old") == "project gutenberg is old"


@pytest.mark.filterwarnings("ignore:.*guess from little evidence")
def test_aozora_readings_notes_and_colophon_go(words_of):
    rule = "-" * 55
    text = (
        f"猫\n{rule}\n【テキスト中に現れる記号について】\n《》：ルビ\n{rule}\n"
        "［＃５字下げ］｜学校《がっこう》に行く。\n底本：「全集」\n青空文庫作成ファイル：\n"
    )
    assert words_of("a.txt", text.encode("cp932")) == "猫 学校 に 行く"


def test_chinese_title_marks_are_not_readings(words_of):
    assert words_of("a.txt", "我读《故乡》。") == "我 读 故乡"


@pytest.mark.parametrize("line_end", ["\n", "\n\n    "])
def test_hard_wrapped_chinese_is_joined(write, tokens, line_end):
    text = "我们喜欢学习语言，" * 12
    corpus = wf.read(write("a.txt", line_end.join(textwrap.wrap(text, 14))))
    assert tokens(corpus) == tokens(wf.from_texts([text]))
    broken, after = corpus.passages([6, 7], width=1)
    assert (broken.before, broken.word, broken.after) == ("喜欢", "学习", "语言，")
    assert (broken.line, after.line) == (1, 1 + line_end.count("\n"))


def test_a_word_broken_by_a_soft_hyphen_is_joined(write, tokens, first):
    corpus = wf.read(write("a.txt", "an exam\xad\n  ple of\nthis"))
    assert tokens(corpus) == ["an", "example", "of", "this"]
    assert [first(corpus, word).line for word in tokens(corpus)] == [1, 1, 2, 3]


def test_web_addresses_and_link_targets_are_not_words(write, tokens, first):
    text = 'See https://a.example/x_y?z=1, [Mars](/w/%ED_\\(a\\) "a\nb") www.b.example [a](b)'
    corpus = wf.read(write("a.md", text))
    assert tokens(corpus) == ["see", "mars", "a", "b"]
    assert first(corpus, "a").line == 2
    assert corpus.describe()["inputs"][0]["removed"] == {"link targets": 1, "web addresses": 2}


@pytest.mark.parametrize("size", [1001, 5000, 600_000])
def test_a_token_past_the_limit_is_refused(write, size):
    assert wf.read(write("a.txt", "ok " + "x" * 1000)).n_tokens == 2
    with pytest.raises(wf.WordfieldError, match=r"b\.txt.*limit of 1,000 characters"):
        wf.read(write("b.txt", "ok\n" + "x" * size))


def test_a_file_that_swells_past_the_limit_is_refused(write, monkeypatch):
    monkeypatch.setattr(_limits.PARSED, "most", 1 << 20)
    filler = b"a " * (1 << 20)
    for path in (write("a.txt.gz", gzip.compress(filler)), write("a.zip", {"a.txt": filler})):
        with pytest.raises(wf.WordfieldError, match="100 times its size"):
            wf.read(path)
    with pytest.raises(wf.WordfieldError, match="limit for one document"):
        wf.read(write("a.docx", {"word/document.xml": filler}))


def test_other_files_are_opened_with_the_same_care(write):
    path = write("pairs.txt", "café au lait\r\n".encode("cp1252"))
    with pytest.warns(wf.WordfieldWarning, match="pairs.txt.*a guess"):
        assert list(read_lines(path)) == ["café au lait\n"]
    path = write("cut.gz", gzip.compress(b"some words")[:-9])
    with (
        pytest.raises(wf.WordfieldError, match=r"cut\.gz: it is damaged"),
        open_bytes(path) as file,
    ):
        file.read()


def test_a_file_that_swells_is_refused_before_its_words_are_read(write, monkeypatch):
    monkeypatch.setattr(_limits.PARSED, "most", 8 << 20)
    monkeypatch.setattr(_documents, "_CHUNK", 8 << 20)
    monkeypatch.setattr(_documents, "unmarked", lambda text: seen.append(len(text)) or text)
    seen = []
    with pytest.raises(wf.WordfieldError, match="100 times its size"):
        wf.read(write("a.txt.gz", gzip.compress(b"a " * (5 << 20))))
    assert sum(seen) <= 1 << 20
