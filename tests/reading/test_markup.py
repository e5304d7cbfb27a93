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


def epub(about="", aside=(), **chapters):
    items = "".join(f'<item id="{name}" href="the%20{name}.xhtml"/>' for name in sorted(chapters))
    linear = {name: "no" if name in aside else "yes" for name in chapters}
    spine = "".join(f'<itemref idref="{name}" linear="{linear[name]}"/>' for name in chapters)
    spaces = 'xmlns:dc="http://purl.org/dc/elements/1.1/" xmlns:opf="http://www.idpf.org/2007/opf"'
    about = f"<metadata {spaces}>{about}</metadata>"
    package = f"<package>{about}<manifest>{items}</manifest><spine>{spine}</spine></package>"
    page = '<?xml version="1.0"?><html><head><title/><script src="a"/></head><body>{}</body></html>'
    return {
        "META-INF/container.xml": '<container><rootfile full-path="in/book.opf"/></container>',
        "in/book.opf": package,
        **{f"in/the {name}.xhtml": page.format(body) for name, body in chapters.items()},
    }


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


@pytest.mark.parametrize(
    ("body", "kind", "without", "with_it"),
    [
        ("a king<sup>1</sup>and the 4<sup>th</sup>", "numbers", "a king and the 4th", None),
        ("king<sup><a href='#n'>a</a></sup> M<sup>r</sup>", "numbers", "king mr", "king a mr"),
        ("king<a href='n.html#n2'>2</a> see <a href='#c'>3</a>", "numbers", "king see 3", None),
        ("king<sup class='reference'>[note 1]</sup>", "numbers", "king", "king note 1"),
        ("king<span style='vertical-align: super'>12</span>", "numbers", "king", "king 12"),
        ("king<a role='doc-noteref'>iv</a>", "numbers", "king", "king iv"),
        ("lan<span epub:type='pagebreak'>18</span>tern lit", "numbers", "lantern lit", None),
        ("<span class='line-number'>10</span>Winter", "numbers", "winter", "10 winter"),
        ("<div class='pagebreak'>All<b class='pagebreak'>p. 7</b></div>", "numbers", "all", None),
        ("one<aside epub:type='footnote'>two</aside><aside>it</aside>", "notes", "one it", None),
        ("one<ol role='doc-endnotes'><li>two</ol>", "notes", "one", "one two"),
        ("one<span class='sidenote'>two</span>three", "notes", "one three", "one two three"),
        ("one<p class='MsoFootnoteText'>two", "notes", "one", "one two"),
        ("one <p hidden>two</p><p hidden='until-found'>it", "hidden", "one it", "one two it"),
        ("o<span style='color:red;display: none'>two</span>ne", "hidden", "one", "one two"),
        ("<style>.x{display:none}</style>one <i class='x'>two</i>", "hidden", "one", "one two"),
        ("<del>teh</del><ins>the</ins>", "deletions", "the", "the teh"),
        ("<b class='speaker'>Ann</b>Go", "speakers", "go", "ann go"),
        ("Go<i epub:type='z3998:stage-direction'>Exit</i>", "stage", "go", "go exit"),
    ],
)
def test_what_a_page_marks_as_apparatus(words_of, left_out, body, kind, without, with_it):
    page = f"<body>{body}"
    for name, content in {"a.html": page, "a.epub": epub(a=body)}.items():
        assert words_of(name, content) == without
        assert left_out(name, content) == {kind: 1}
        more = words_of(name, content, include=kind)
        assert more == with_it if with_it else {*more.split()} > {*without.split()}


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("<p><img alt='T'>here <img alt='A bucket'> was", "there was"),
        ("<p><img alt='A'> man", "a man"),
        ("<div><img alt='T'></div><p>here", "there"),
        ("<div><img alt='T'></div><p>THERE", "there"),
        ("<p><span class='dropcap'>T</span>here <i>un</i>happy", "there unhappy"),
        ("<div class='drop-cap'>I</div><p>t was, it was", "it was it was"),
        ("<div class='drop-cap'>I</div><p>was", "i was"),
        ("<h2 class='pagebreak'>Act I</h2>", "act i"),
        ("govern-<br>ment, government", "government government"),
        ("<style>@media print{.x{display:none}}</style><p class='x'>seen", "seen"),
        ("<style>.x{display:none} .on .x{display:block}</style><p class='x'>seen", "seen"),
    ],
)
def test_what_a_page_keeps_whole(words_of, body, expected):
    assert words_of("a.html", body) == words_of("a.epub", epub(a=body)) == expected


def test_a_page_that_declares_latin_1_is_read_as_a_browser_reads_it(words_of):
    text = "Ma sœur don’t"
    page = f'<meta charset="iso-8859-1"><p>{text}'
    tei = f'<?xml version="1.0" encoding="ISO-8859-1"?><TEI><text><body>{text}</body></text></TEI>'
    assert words_of("a.html", page.encode("cp1252")) == "ma sœur don't"
    assert words_of("a.xml", tei.encode("cp1252")) == "ma sœur don't"


def test_an_epubs_non_linear_items_are_left_out(words_of, left_out):
    book = epub(aside=["b"], a="tale", b="advert")
    assert words_of("a.epub", book) == "tale"
    assert words_of("a.epub", book, include="non-linear") == "tale advert"
    assert left_out("a.epub", book) == {"non-linear": 1}


def test_an_unpacked_epub_is_one_book_on_disk_and_in_an_archive(write, tmp_path):
    book = epub(z="first", a="second") | {"mimetype": "application/epub+zip"}
    for name, content in book.items():
        write(f"shelf/tale.epub/{name}", content)
    zipped = write("all.zip", {f"tale/{name}": content for name, content in book.items()})
    for path in (tmp_path / "shelf", tmp_path / "shelf/tale.epub", zipped):
        corpus = wf.read(path)
        assert (corpus.books, list(corpus.counts)) == (["tale"], ["first", "second"])


def test_an_epubs_header_is_its_metadata(write):
    about = """<dc:title>Emma</dc:title><dc:creator opf:role="aut">Jane Austen</dc:creator>
    <dc:creator id="t">A Translator</dc:creator><meta refines="#t" property="role">trl</meta>
    <dc:date opf:event="conversion">1700-01-01</dc:date><dc:date>1815-12-23T00:00:00Z</dc:date>
    <dc:language>en</dc:language>"""
    undated = "<dc:date>0101-01-01T00:00:00+00:00</dc:date>"
    paths = [write("a.epub", epub(about, a="one")), write("b.epub", epub(undated, a="two"))]
    metadata = wf.read(paths).metadata
    assert {name: metadata[name] for name in ("title", "author", "date", "year", "language")} == {
        "title": ["Emma", None],
        "author": ["Jane Austen", None],
        "date": ["1815-12-23", None],
        "year": [1815, None],
        "language": ["en", None],
    }


def word_file(body, **parts):
    space = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'
    parts["document"] = f"<w:body>{body}</w:body>"
    return {f"word/{name}.xml": f"<w:all {space}>{xml}</w:all>" for name, xml in parts.items()}


def run(text, properties=""):
    return f"<w:r><w:rPr>{properties}</w:rPr><w:t>{text}</w:t></w:r>"


def test_what_a_word_file_hides_or_sets_apart(words_of, left_out):
    raised = '<w:vertAlign w:val="superscript"/>'
    runs = [
        run("king") + run("1", raised) + run(" 4") + run("th", raised),
        run(" secret", "<w:vanish/>") + run(" shown", '<w:vanish w:val="0"/>'),
        run(" styled", '<w:rStyle w:val="Child"/>'),
        f'<w:r><w:rPr>{raised}</w:rPr><w:footnoteReference w:id="2"/></w:r>',
        "<w:del><w:r><w:delText>old</w:delText></w:r></w:del>",
    ]
    capital = '<w:p><w:pPr><w:framePr w:dropCap="drop"/></w:pPr>' + run("W") + "</w:p>"
    tabs = "<w:pPr><w:tabs><w:tab/></w:tabs></w:pPr>"
    content = word_file(
        f"{capital}<w:p>{tabs}{run('inter ')}{''.join(runs)}</w:p>",
        styles='<w:style w:styleId="Quiet"><w:rPr><w:vanish/></w:rPr></w:style>'
        '<w:style w:styleId="Child"><w:basedOn w:val="Quiet"/></w:style>',
        footnotes=f'<w:footnote w:id="2"><w:p>{run("note")}</w:p></w:footnote>',
        header1=f"<w:p>{run('head')}</w:p>",
    )
    text = "winter king 4th shown"
    assert words_of("a.docx", content) == text
    counts = {"notes": 1, "numbers": 1, "heads": 1, "deletions": 1, "hidden": 2}
    assert left_out("a.docx", content) == counts
    more = {"notes": "note", "numbers": "1", "heads": "head", "hidden": "secret styled"}
    for kind, words in (more | {"deletions": "old"}).items():
        assert words_of("a.docx", content, include=kind) == f"{text} {words}"


CHAPTERS = {
    "a": "<h2 id='x'>The<br/>Storm</h2><p>one<br/>two</p><p><![CDATA[three <four>]]></p>",
    "b": "<p>five</p><h2 id='y'>IV.</h2><p>six <span epub:type='pagebreak' title='9'/>seven</p>",
}
NCX = """<ncx><navMap><navPoint><navLabel><text>Part 1</text></navLabel>
<content src="../the%20a.xhtml"/><navPoint><navLabel><text>Calm</text></navLabel>
<content src="../the%20b.xhtml#y"/></navPoint></navPoint></navMap></ncx>"""
NAV = """<nav epub:type="landmarks"><ol><li><a href="../the%20b.xhtml">Start</a></li></ol></nav>
<nav epub:type="toc"><ol><li><a href="../the%20a.xhtml">Part 1</a>
<ol><li><a href="../the%20b.xhtml#y">Calm</a></li></ol></li></ol></nav>"""


@pytest.mark.parametrize(
    ("item", "contents", "first", "second"),
    [
        ('media-type="application/x-dtbncx+xml"', NCX, "Part 1", "Part 1, Calm"),
        ('properties="nav"', NAV, "Part 1", "Part 1, Calm"),
        ("", NAV, "The Storm", "section IV"),
    ],
    ids=["EPUB 2", "EPUB 3", "no contents"],
)
def test_an_epub_is_cited_by_its_contents_or_else_its_headings(
    places_of, write, lines_of, item, contents, first, second
):
    book = epub(**CHAPTERS) | {"in/toc/toc": contents}
    listed = f'<item id="toc" href="toc/toc" {item}/></manifest>'
    book["in/book.opf"] = book["in/book.opf"].replace("</manifest>", listed)
    assert places_of("a.epub", book) == {
        first: "The Storm",
        f"{first}, paragraph 1": "one two",
        f"{first}, paragraph 2": "three four",
        f"{first}, paragraph 3": "five",
        second: "IV",
        f"{second}, paragraph 1": "six",
        f"{second}, page 9": "seven",
    }
    assert lines_of(write("a.epub", book)).endswith("five:6 iv:7 six:8 seven:8")


def test_no_paragraph_is_called_a_line(places_of):
    page = "<h1>Tale</h1>\n<h2>One</h2>\n\n<p>a <span class='pagenum'>[Pg 12]</span>b<h2>Two</h2>c"
    assert places_of("a.html", page) == {
        "Tale": "Tale",
        "Tale, One": "One",
        "Tale, One, paragraph 1": "a",
        "Tale, One, page 12": "b",
        "Tale, Two, page 12": "Two c",
    }
    assert places_of("a.docx", {"word/document.xml": WORD})["paragraph 2"] == "new"


def test_an_author_may_have_a_second_role(write):
    roles = "".join(f'<meta refines="#a" property="role">{r}</meta>' for r in ("aut", "ill"))
    book = epub(f'<dc:creator id="a">Edward Lear</dc:creator>{roles}', a="one")
    assert wf.read(write("a.epub", book)).metadata["author"] == ["Edward Lear"]


@pytest.mark.parametrize(
    ("more", "year", "warning"),
    [
        ("<dc:identifier>http://www.gutenberg.org/11</dc:identifier>", None, "has no year"),
        ("", [2008], "is that of this digital edition"),
        ("<dc:date opf:event='original-publication'>1999</dc:date>", [1999], ""),
        ("<meta property='dcterms:created'>1865</meta>", [1865], ""),
    ],
)
def test_an_epub_is_not_dated_by_its_digital_edition_in_silence(
    write, recwarn, more, year, warning
):
    book = epub(f"<dc:date opf:event='publication'>2008-06-27</dc:date>{more}", a="one")
    assert wf.read(write("a.epub", book)).metadata.get("year") == year
    said = [str(w.message) for w in recwarn if w.category is wf.WordfieldWarning]
    assert [warning in text for text in said] == [True] * bool(warning)


def test_a_raised_ending_within_a_link_is_no_note_mark(words_of):
    link = "<a href='#c'>M<sup>r</sup> Lee's 4<sup>th</sup></a> day<a href='#n'><sup>b</sup></a>"
    assert words_of("a.html", link) == "mr lee's 4th day"
