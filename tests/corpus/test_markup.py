import pytest

import wordfield as wf

PAGE = """<!DOCTYPE html>
<html><head><title>Tab</title><style>p {color: red}</style></head>
<body><nav>Menu</nav><script>
var hidden;
</script><h1>Caf&eacute;</h1><!-- a
comment --><p>W<b>or</b>d<br>next <ruby>漢<rt>かん</rt></ruby><span class="pagenum">[7]</span></p>
<table><tr><td>left</td><td>right</td></table></body></html>
after
"""
TEI = """<?xml version="1.0" encoding="{}"?>
<!DOCTYPE TEI SYSTEM "tei.dtd" [<!ENTITY me "myself">]>
<TEI xmlns="http://www.tei-c.org/ns/1.0">
<teiHeader><title>Header</title></teiHeader>
<text><front><p>Preface</p></front><body>
<l xml:id="a">Schön <hi>ro</hi>se<note>a long
note</note> caf&eacute;</l><l xml:id="a">&me;
<choice><sic>teh</sic><corr>the</corr></choice> exam-
  <lb break="no"/>ple <del>gone</del> <app><rdg>other</rdg><lem>last</lem></app></l>
</body><back><p>Index</p></back></text></TEI>
"""
WORD = """<w:document xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"><w:body>
<w:p><w:r><w:t>Spl</w:t></w:r>
<w:r><w:t>it</w:t><w:tab/><w:t>word</w:t><w:footnoteReference/></w:r></w:p>
<w:p><w:del><w:r><w:delText>old</w:delText></w:r></w:del><w:ins><w:r><w:t>new</w:t></w:r></w:ins>
<w:r><w:instrText>PAGEREF</w:instrText></w:r></w:p>
<w:tbl><w:tr><w:tc><w:p><w:r><w:t>cell</w:t></w:r></w:p></w:tc></w:tr></w:tbl>
</w:body></w:document>"""


def epub(**chapters):
    items = "".join(f'<item id="{name}" href="the%20{name}.xhtml"/>' for name in sorted(chapters))
    spine = "".join(f'<itemref idref="{name}"/>' for name in chapters)
    page = '<?xml version="1.0"?><html><head><title/><script src="a"/></head><body>{}</body></html>'
    return {
        "META-INF/container.xml": '<container><rootfile full-path="in/book.opf"/></container>',
        "in/book.opf": f"<package><manifest>{items}</manifest><spine>{spine}</spine></package>",
        **{f"in/the {name}.xhtml": page.format(body) for name, body in chapters.items()},
    }


@pytest.fixture
def lines_of(tokens):
    """Each token with its line."""

    def lines_of(path):
        corpus = wf.read(path)
        passages = corpus.passages(range(corpus.n_tokens))
        return " ".join(f"{w}:{p.line}" for w, p in zip(tokens(corpus), passages, strict=True))

    return lines_of


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_html_gives_what_a_browser_shows(write, lines_of, encoding):
    path = write("a.html", PAGE.replace("\n", "\r\n").encode(encoding))
    assert lines_of(path) == "café:5 word:6 next:6 漢:6 left:7 right:7 after:8"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "iso-8859-1"])
def test_tei_gives_its_body_without_notes(write, lines_of, encoding):
    path = write("a.xml", TEI.format(encoding).encode(encoding))
    assert lines_of(path) == "schön:6 rose:6 café:7 myself:7 the:8 example:8 last:9"
    assert wf.read(path).describe()["inputs"][0]["removed"] == {
        "TEI headers": 1,
        "front and back matter": 2,
        "notes": 1,
        "alternative readings": 2,
        "deletions": 1,
    }


def test_other_xml_is_read_whole_with_a_warning(words_of):
    with pytest.warns(wf.WordfieldWarning, match="not TEI"):
        assert words_of("a.xml", "<doc><a>one</a><b>two</b></doc>") == "one two"


def test_an_epub_is_read_in_spine_order_without_gutenberg_boilerplate(write, lines_of):
    book = epub(
        z="<p>Legal</p><p>*** START OF THE PROJECT GUTENBERG EBOOK X ***</p><p>First\nwords</p>",
        a="<p>Café</p><p>*** END OF THE PROJECT GUTENBERG EBOOK X ***</p><p>Licence</p>",
    )
    assert lines_of(write("a.epub", book)) == "first:3 words:3 café:4"


def test_a_word_file_is_read_with_its_changes_accepted(write, lines_of):
    path = write("a.docx", {"word/document.xml": WORD})
    assert lines_of(path) == "split:1 word:1 new:2 cell:3"
    assert lines_of(write("all.zip", {"a.docx": path.read_bytes()})) == lines_of(path)


LOCK = '<encryption><CipherReference URI="in/the%20a.xhtml"/></encryption>'
LAUGHS = "".join(f'<!ENTITY e{k + 1} "{f"&e{k};" * 10}">' for k in range(9))


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.xml", "<TEI><text><body><p>open</body></text></TEI>", "not well-formed XML.*line 1"),
        ("a.xml", "<TEI><teiHeader>only</teiHeader></TEI>", "no <body>"),
        ("a.xml", "<p>" * 300 + "deep" + "</p>" * 300, "depth limit"),
        ("a.html", "first" + "<div>" * 3000 + "deep", "depth limit"),
        ("a.xml", f'<!DOCTYPE p [<!ENTITY e0 "ha ">{LAUGHS}]><p>&e9;</p>', "expands without end"),
        ("a.epub", {"mimetype": "application/epub+zip"}, "container.xml is missing"),
        ("a.epub", epub(a="x") | {"META-INF/encryption.xml": LOCK}, "DRM"),
        ("a.docx", "plain text", "not what its name says"),
        ("a.html", "", "no words"),
        ("a.doc", "anything", r"Save it as \.docx"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_file_that_cannot_be_read_is_named_with_the_reason(write, name, content, message):
    with pytest.raises(wf.WordfieldError, match=f"{name}: .*{message}"):
        wf.read(write(name, content))


@pytest.mark.parametrize(
    "doctype",
    ['[<!ENTITY x SYSTEM "{text}">]', 'SYSTEM "{dtd}"', '[<!ENTITY % p SYSTEM "{dtd}"> %p;]'],
)
def test_an_entity_reaches_no_other_file(write, doctype):
    text, dtd = write("other.txt", "private"), write("other.dtd", '<!ENTITY x "private">')
    doctype = doctype.format(text=text.as_uri(), dtd=dtd.as_uri())
    path = write("a.xml", f"<!DOCTYPE TEI {doctype}><TEI><text><body>a &x;</body></text></TEI>")
    with pytest.raises(wf.WordfieldError, match="never loaded"):
        wf.read(path)
