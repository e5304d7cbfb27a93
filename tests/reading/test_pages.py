"""PDF, ALTO, hOCR, and the plain text of a scan."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

import wordfield as wf
from wordfield.reading import _limits
from wordfield.reading.formats import _pdf

WORDS = st.lists(st.text("abcdeéñ", min_size=1, max_size=6), min_size=3, max_size=5).map(" ".join)
PICTURE = "q 9 0 0 9 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G /F /AHx ID 00> EI Q"
BODIES = ["Reeds grew tall.", "Boats came late.", "Geese flew south.", "Ice shut the mill."]


def at(x, y, text, size=10):
    return f"BT /F {size} Tf {x} {y} Td ({text}) Tj ET\n"


def pdf(*pages, trailer=""):
    font = "<</Type/Font/Subtype/Type1/BaseFont/Courier/Encoding/WinAnsiEncoding>>"
    kids = " ".join(f"{3 + 2 * k} 0 R" for k in range(len(pages)))
    objects = ["<</Type/Catalog/Pages 2 0 R>>", f"<</Type/Pages/Count {len(pages)}/Kids[{kids}]>>"]
    for page in pages:
        objects += [
            f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 600 800]/Resources<</Font<</F {font}>>>>"
            f"/Contents {len(objects) + 2} 0 R>>",
            f"<</Length {len(page)}>>\nstream\n{page}\nendstream",
        ]
    text, table = "%PDF-1.4\n", "0000000000 65535 f \n"
    for number, body in enumerate(objects, 1):
        table += f"{len(text):010} 00000 n \n"
        text += f"{number} 0 obj\n{body}\nendobj\n"
    size = len(objects) + 1
    end = f"trailer<</Size {size}/Root 1 0 R{trailer}>>\nstartxref\n{len(text)}\n%%EOF"
    return f"{text}xref\n0 {size}\n{table}{end}".encode("cp1252")


def lined(text, x=50, top=700):
    return "".join(at(x, top - 12 * k, line) for k, line in enumerate(text.split("\n")))


def alto(*pages, margin=""):
    def block(text):
        lines = ("".join(map(string, line.split())) for line in text.split("\n"))
        return "<TextBlock>" + "".join(f"<TextLine>{x}</TextLine>" for x in lines) + "</TextBlock>"

    def string(word):
        return f'<String CONTENT="{word.rstrip("¬")}"/>' + '<HYP CONTENT="-"/>' * ("¬" in word)

    top = f"<TopMargin>{block(margin)}</TopMargin>"
    body = "".join(f"<Page>{top}<PrintSpace>{block(page)}</PrintSpace></Page>" for page in pages)
    return f'<alto xmlns="http://www.loc.gov/standards/alto/ns-v3#"><Layout>{body}</Layout></alto>'


def hocr(*pages):
    def line(text):
        words = "".join(f"<span class='ocrx_word'>{word}</span>" for word in text.split())
        return f"<span class='ocr_line'>{words}</span>"

    return "".join(
        f"<div class='ocr_page'>{''.join(map(line, p.splitlines()))}</div>" for p in pages
    )


FORMATS = {
    "a.pdf": lambda *pages: pdf(*map(lined, pages)),
    "a.xml": alto,
    "a.hocr": lambda *pages: "<meta charset='utf-8'>" + hocr(*pages),
    "a.txt": lambda *pages: "\n\f".join(pages),
}
PAGED = ["a.pdf", "a.xml", "a.hocr"]


@pytest.mark.parametrize("name", PAGED)
@given(pages=st.lists(st.lists(WORDS, min_size=1, max_size=4), min_size=1, max_size=3))
def test_every_word_is_read_in_order_and_cited_by_its_page(name, pages, tmp_path_factory):
    path = tmp_path_factory.getbasetemp() / name
    content = FORMATS[name](*map("\n".join, pages))
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    corpus = wf.read(path, include="heads", encoding="utf-8")
    expected = [(w, k) for k, page in enumerate(pages, 1) for w in " ".join(page).split()]
    assert [(p.word, p.page) for p in corpus.passages(range(corpus.n_tokens))] == expected


@pytest.mark.parametrize("name", FORMATS)
def test_running_heads_and_page_numbers_are_left_out(words_of, left_out, name):
    pages = [f"THE MARSH\n{body}\n{41 + k}" for k, body in enumerate(BODIES)]
    content = FORMATS[name](*pages)
    assert words_of(name, content) == " ".join(BODIES).lower().replace(".", "")
    assert left_out(name, content) == {"heads": 4, "numbers": 4}
    assert words_of(name, content, include="heads").startswith("the marsh reeds grew tall the")


@pytest.mark.parametrize("name", FORMATS)
def test_a_word_is_joined_across_a_page_and_its_head(write, tokens, name):
    ends = ["A well-\nknown govern-", "ment is well-known.", "The government fell.", "Snow came."]
    corpus = wf.read(
        write(name, FORMATS[name](*(f"MARSH {k + 7}\n{e}" for k, e in enumerate(ends))))
    )
    assert " ".join(tokens(corpus)[:7]) == "a well known government is well known"
    assert corpus.passages([3], width=2)[0].text == "well-known government is well"


def test_a_passage_cites_a_page_or_a_line_and_a_saved_model_does_too(write, tmp_path):
    paths = [write("a.pdf", pdf(lined("one two"), "", lined("three"))), write("b.txt", "\nfour")]
    wf.build(wf.read([*paths, write("c.txt", "a b c d e f " * 9)]), effort=0.01).save(
        tmp_path / "m"
    )
    on_page, on_line = wf.load(tmp_path / "m").corpus.passages([2, 3], width=0)
    assert (on_page.page, str(on_page)) == (3, "a, page 3: three")
    assert (on_line.page, on_line.place) == (None, "line 2")


@given(
    columns=st.lists(st.lists(WORDS, min_size=3, max_size=6), min_size=2, max_size=3),
    drop=st.sampled_from([0, 3, 6]),
    order=st.randoms(),
)
def test_columns_are_read_in_order_however_they_were_drawn(columns, drop, order, tmp_path_factory):
    title, end = "across the page " * 5, "below it all " * 6
    columns = [[f"at {line} word"[:28].strip() for line in column] for column in columns]
    drawn = [at(20, 720, title), at(20, 600, end)] + [
        at(20 + 182 * c, 700 - 12 * k - drop * c, line)
        for c, column in enumerate(columns)
        for k, line in enumerate(column)
    ]
    order.shuffle(drawn)
    path = tmp_path_factory.getbasetemp() / "columns.pdf"
    path.write_bytes(pdf("".join(drawn)))
    corpus = wf.read(path)
    expected = " ".join([title, *map(" ".join, columns), end]).split()
    assert [corpus.vocabulary.types[i] for i in corpus.ids] == expected


@pytest.mark.parametrize("turn", ["0 1 -1 0 790 0", "0 -1 1 0 -200 800", "-1 0 0 -1 600 800"])
def test_a_turned_page(words_of, turn):
    assert (
        words_of("a.pdf", pdf(f"{turn} cm " + lined("one two\nthree four"))) == "one two three four"
    )


def test_a_pdfs_footnotes_marks_and_drop_capitals(words_of, left_out):
    page = (
        at(50, 676, "W", 40)
        + lined("inter came and the king\nbought a ferry\nfor the river", 76)
        + at(214, 704, "1", 6)
        + at(50, 664, "on the 4")
        + at(98, 668, "th", 6)
        + at(50, 103, "1", 5)
        + at(54, 100, "Some say a queen,", 8)
        + at(50, 90, "or a duke.", 8)
    )
    text = "winter came and the king bought a ferry for the river on the 4th"
    assert words_of("a.pdf", pdf(page)) == text
    assert left_out("a.pdf", pdf(page)) == {"notes": 1, "numbers": 1}
    assert words_of("a.pdf", pdf(page), include="notes") == f"{text} some say a queen or a duke"


def test_a_mark_on_a_title_makes_no_note_of_the_text(words_of):
    title = at(50, 750, "Bees", 20) + at(98, 758, "1", 12)
    body = lined("1 Hives are warm\nin the winter")
    assert words_of("a.pdf", pdf(title + body)) == "bees 1 hives are warm in the winter"
    quoted = at(50, 720, "1 egg a day", 8)
    assert words_of("a.pdf", pdf(title + quoted + body)).startswith("bees 1 egg a day 1 hives")


def test_a_page_that_is_only_a_picture_is_reported(words_of):
    with pytest.warns(wf.WordfieldWarning, match="pictures with no text: 2. Run OCR"):
        assert words_of("a.pdf", pdf(lined("one"), PICTURE, "")) == "one"


LOCK = f"/ID[(a)(a)]/Encrypt<</Filter/Standard/V 1/R 2/P -4/O({'o' * 32})/U({'u' * 32})>>"


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.pdf", pdf(PICTURE), "no text layer.*OCR"),
        ("a.pdf", pdf(lined("one"), trailer=LOCK), "password"),
        ("a.pdf", pdf(lined("one"))[:60], "damaged"),
        ("a.pdf", b"", "damaged"),
        ("a.pdf", pdf(lined("word " * 30)), "over 100 characters"),
        *((name, FORMATS[name](*BODIES), "over 3 pages") for name in PAGED),
        ("a.xml", "<alto>" + "<b>" * 300 + "</b>" * 300 + "</alto>", "depth limit"),
        ("a.hocr", hocr("word") + "<div>" * 3000, "depth limit"),
    ],
    ids=lambda value: value[:12] if isinstance(value, str) else "",
)
def test_what_is_refused(write, monkeypatch, name, content, message):
    monkeypatch.setattr(_limits.PAGES, "most", 3)
    monkeypatch.setattr(_pdf, "_MOST_ON_A_PAGE", 100)
    with pytest.raises(wf.WordfieldError, match=f"{name}: .*{message}"):
        wf.read(write(name, content))


def test_altos_hyphens_margins_and_page_number(write, lines_of):
    text = alto("har¬\nbour well¬\nknown well-known govern¬\nmint", margin="Head")
    for half, word in enumerate(["govern", "mint"], 1):
        whole = f'SUBS_TYPE="HypPart{half}" SUBS_CONTENT="government"'
        text = text.replace(f'"{word}"', f'"{word}" {whole}')
    path = write("a.xml", text.replace("<Page>", '<Page PHYSICAL_IMG_NR="9">'))
    assert lines_of(path) == "harbour:9 well:9 known:9 well:9 known:9 government:9"
    assert lines_of(path, include="heads").startswith("head:9 harbour:9")


def test_hocrs_heads_letters_and_alternatives(words_of):
    letters = "\n".join(f"<span class='ocrx_cinfo'>{letter}</span>" for letter in "ice")
    page = f"""<div class="ocr_page"><p class="ocr_header">Head</p><p class="ocr_pageno">7</p>
    <span class="ocrx_word">{letters}</span> <span class="alternatives"><ins class="alt">froze</ins>
    <del class="alt">frose</del></span></div>"""
    assert words_of("a.html", page) == "ice froze"
    by_tesseract = f"<meta name='ocr-system' content='tesseract 5'>{page}"
    assert words_of("a.hocr", by_tesseract) == "head ice froze"


def test_a_line_that_begins_a_few_pages_by_chance_is_no_head(words_of):
    tops = ["“Yes.”\n" if k in (3, 5, 8) else f"{'ab' * k} came" for k in range(14)]
    text = "\f".join(f"{top}\nand {'cd' * k} left\n" for k, top in enumerate(tops))
    assert words_of("a.txt", text).count("yes") == 3


@pytest.mark.parametrize(("software", "page"), [("tesseract 5.3.0", 7), ("ABBYY", 6)])
def test_tesseract_counts_its_pages_from_zero(write, lines_of, software, page):
    text = alto("one", "two").replace("<Page>", '<Page ID="page_6" PHYSICAL_IMG_NR="6">', 1)
    text = text.replace("<Layout>", f"<softwareName>{software}</softwareName><Layout>")
    assert lines_of(write("a.xml", text)) == f"one:{page} two:{page + 1}"
