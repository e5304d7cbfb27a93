import pytest

import wordfield as wf
from wordfield.reading.formats import _xml

SPACES = 'xmlns="http://www.tei-c.org/ns/1.0" xmlns:xi="http://www.w3.org/2001/XInclude"'


def tei(body, header=""):
    return f"<TEI {SPACES}><teiHeader>{header}</teiHeader><text><body>{body}</body></text></TEI>"


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("neigh<choice>\n <orig>bor</orig>\n <reg>bour</reg>\n</choice>s", "neighbours"),
        ("wa<subst>\n <del>l</del>\n <add>r</add>\n</subst>m", "warm"),
        ("be<gap extent='1 letter'>\n<desc>•</desc>\n</gap>uty <gap/> so", "beuty so"),
        ("one<gap unit='word' quantity='2'/>two", "one two"),
        ("<hi rend='initial'>T</hi>here un<emph>ha</emph>ppy", "there unhappy"),
        ("govern-<lb/>ment, government well-<lb/>known", "government government well known"),
        ("govern-\n<fw>12</fw><pb/>\nment government", "government government"),
        ("<w>neigh<lb/>bour</w><w>is</w>", "neighbour is"),
        ("exam<pc force='weak'>-</pc>\n<lb/>ple", "example"),
        ("<sic corr='the'>teh</sic> <abbr expan='doctor'>Dr</abbr>", "the doctor"),
        ("<app><rdg>first</rdg> <rdg>second</rdg></app>", "first"),
        ("y<hi rend='sup'>e</hi> see <ref target='#c'>3</ref>", "ye see 3"),
    ],
)
def test_a_word_stays_whole(words_of, body, expected):
    assert words_of("a.xml", tei(body)) == expected


@pytest.mark.parametrize(
    ("body", "kind", "with_it"),
    [
        ("one<note>other</note>two", "notes", "one other two"),
        ("one two<div type='notes'>other</div>", "notes", "one two other"),
        ("one<hi rend='superscript'>1</hi> two", "numbers", "one 1 two"),
        ("one<ref target='#n'>1</ref> two", "numbers", "one 1 two"),
        ("<sp><speaker>Ann</speaker>one two</sp>", "speakers", "ann one two"),
        ("one<stage>Exit</stage>two", "stage", "one exit two"),
        ("one <fw>Head</fw> two", "heads", "one head two"),
        ("o<choice><sic>m</sic><corr>n</corr></choice>e two", "variants", "one m two"),
        (
            "<app><rdgGrp><rdg>uno</rdg></rdgGrp> <rdgGrp><lem>one</lem></rdgGrp></app> two",
            "variants",
            "one uno two",
        ),
        ("one two <app from='#a'><lem>two</lem></app>", "variants", "one two two"),
        ("one <figure><figDesc>A cow</figDesc></figure>two", "illustrations", "one a cow two"),
    ],
)
def test_each_kind_is_left_out_counted_and_brought_back(words_of, left_out, body, kind, with_it):
    assert words_of("a.xml", tei(body)) == "one two"
    assert left_out("a.xml", tei(body)) == {kind: 1}
    assert words_of("a.xml", tei(body), include=[kind]) == with_it


def test_front_matter_can_be_asked_for(words_of):
    text = "<TEI><text><front>Preface</front><body>tale</body></text></TEI>"
    assert words_of("a.xml", text, include="notes, front") == "preface tale"
    with pytest.raises(wf.WordfieldError, match=r'--include takes notes.*not "preface"'):
        words_of("a.xml", text, include="preface")


PLAY = """<head>Act one</head>
<sp who="#a"><speaker>Ann.</speaker><l>first</l></sp>
<sp who="#b"><speaker>Bo.</speaker><l>second</l></sp><stage>Exit</stage>
<sp who="#b"><speaker>The same</speaker><l>third</l></sp>
<sp><speaker>COOK:</speaker><l>fourth</l></sp>
<sp who="#b"><speaker>Bo</speaker><l>fifth</l></sp>
<sp><speaker>Cook</speaker><l>sixth</l></sp><u who="#z">seventh</u>"""
NAME = "<persName><forename>Ann</forename><surname>Lee</surname></persName>"
CAST = f'<person xml:id="a">{NAME}</person>'


@pytest.mark.filterwarnings("ignore:.*no group for 1 of the documents")
def test_speakers_are_metadata(write, lines_of):
    path = write("play.xml", tei(PLAY, CAST))
    corpus = wf.read(path)
    assert corpus.books == ["play"]
    assert corpus.metadata["speaker"] == [None, "Ann Lee", "Bo", "COOK", "Bo", "COOK", "z"]
    assert lines_of(path, where="speaker = Bo") == "second:3 third:4 fifth:6"
    assert list(wf.read(path, group_by="speaker").groups)[:3] == ["Ann Lee", "Bo", "COOK"]


def header(title="", author="", source="", profile=""):
    return f"""<fileDesc><titleStmt><title type="sub">A novel</title><title>{title}</title>{author}
    </titleStmt><publicationStmt><date>2019</date></publicationStmt>
    <sourceDesc>{source}</sourceDesc></fileDesc><profileDesc>{profile}</profileDesc>"""


def test_each_text_of_a_corpus_is_a_document_with_its_own_header(write):
    editions = "<bibl><date>1900</date></bibl><bibl><date>London, 1847</date></bibl>"
    written = '<creation><date when="1816-06-15"/></creation>'
    members = [
        tei("one", header("First", "<author>Bell <idno>Q1</idno></author>", editions)),
        tei("two", header("Second", source=editions, profile=written)),
    ]
    shared = header("All", "<author>Anon</author>", profile='<language ident="en"/>')
    text = f"<teiCorpus {SPACES}><teiHeader>{shared}</teiHeader>{''.join(members)}</teiCorpus>"
    corpus = wf.read(write("a.xml", text))
    assert corpus.spans().tolist() == [[0, 1], [1, 2]]
    assert {name: corpus.metadata[name] for name in corpus.metadata} == {
        "title": ["First", "Second"],
        "author": ["Bell", "Anon"],
        "date": ["1847", "1816-06-15"],
        "year": [1847, 1816],
        "language": ["en", "en"],
        "book": ["a", "a"],
        "group": ["a", "a"],
    }


def test_p4_has_the_standard_entities_without_their_files(words_of):
    text = """<!DOCTYPE TEI.2 SYSTEM "tei2.dtd" [<!ENTITY % TEI.XML "INCLUDE">
    <!ENTITY % ISOlat1 PUBLIC "ISO 8879:1986//ENTITIES Added Latin 1//EN//XML" "lat1.ent">
    %ISOlat1;]><TEI.2><text><body>caf&eacute;&mdash;&Lgr;&oacgr;&ggr;&ogr;&sfgr;</body></text></TEI.2>"""
    assert words_of("a.xml", text) == "café λόγος"


BOOK = {
    "book.xml": tei(
        'one\n<xi:include href="parts/the%20two.xml"/>\n<xi:include href="parts/all.xml" '
        'xpointer="b"/>\n<p><xi:include href="gone.xml"><xi:fallback>five</xi:fallback>'
        "</xi:include></p>"
    ),
    "parts/the two.xml": f'<p {SPACES}>two\n\n<xi:include href="three.txt" parse="text"/></p>',
    "parts/three.txt": "three",
    "parts/all.xml": f'<div {SPACES}><p>unused</p><p xml:id="b">four<note>no</note></p></div>',
}


@pytest.mark.filterwarnings("ignore:.*its fallback was read for gone.xml")
def test_included_files_are_read_once_in_their_place(write, tmp_path, lines_of):
    for name, text in BOOK.items():
        write(f"book/{name}", text)
    for path in (tmp_path / "book/book.xml", tmp_path / "book", write("book.zip", BOOK)):
        assert lines_of(path) == "one:1 two:2 three:2 four:3 five:4"


@pytest.mark.parametrize(
    ("href", "message"),
    [
        ("../other.xml", "outside the folder"),
        ("link.xml", "outside the folder"),
        ("{other}", "full path is never followed"),
        ("file://{other}", "never followed"),
        ("gone.xml", "gone.xml, which is missing"),
        ("a.xml", "round in a circle"),
    ],
)
def test_an_include_that_is_refused(write, href, message):
    other = write("other.xml", "<p>private</p>")
    path = write("book/a.xml", tei(f'<xi:include href="{href.format(other=other.as_posix())}"/>'))
    if href == "link.xml":
        (path.parent / href).symlink_to(other)
    with pytest.raises(wf.WordfieldError, match=message):
        wf.read(path)


@pytest.mark.parametrize(
    ("text", "message"), [("ha " * 9999, "repeat"), ("", "200 in all")], ids=str.__len__
)
def test_includes_that_multiply_are_refused(write, monkeypatch, text, message):
    monkeypatch.setattr(_xml, "_MOST_INCLUDES", 200)
    write("0.xml", f"<p>{text}</p>")
    for level in range(1, 10):
        path = write(f"{level}.xml", tei(f'<xi:include href="{level - 1}.xml"/>' * 10))
    with pytest.raises(wf.WordfieldError, match=message):
        wf.read(path)


@pytest.mark.parametrize(
    ("body", "places"),
    [
        (
            "<p>one</p><p/><p>two\n\n<hi>three</hi></p>",
            {"paragraph 1": "one", "paragraph 2": "two three"},
        ),
        (
            "<div type='book' n='2'><div type='chapter'><head>The Mill<note>no</note>.</head>"
            "<p>one</p></div><div type='chapter' n='7'><head>CHAPTER VII</head><p>two</p>"
            "<quote><l>three</l></quote></div><div type='letter'><p>four</p></div></div>",
            {
                "book 2, The Mill": "The Mill",
                "book 2, The Mill, paragraph 1": "one",
                "book 2, CHAPTER VII": "CHAPTER VII",
                "book 2, CHAPTER VII, paragraph 1": "two three",
                "book 2, letter 1, paragraph 1": "four",
            },
        ),
        (
            "<pb n='iv'/><p>one <pb n='1'/>two<pb ed='b' n='9'/> exam<pb break='no' n='2'/>ple "
            "three govern-\n<pb n='3'/>ment government</p><pb/><p>four</p>",
            {
                "page iv": "one",
                "page 1": "two example",
                "page 2": "three government",
                "page 3": "government",
                "paragraph 2": "four",
            },
        ),
        (
            "<div1 type='act' n='3'><div2 type='scene'><sp><speaker>A</speaker><p>one</p></sp>"
            "<sp><speaker>B</speaker><l>two</l></sp></div2><div2 type='scene'><sp><l>three</l>"
            "<l n='15' part='I'>four</l></sp><sp><l part='F'>five</l><l>six</l></sp></div2></div1>",
            {
                "act 3, scene 1, speech 1": "one",
                "act 3, scene 1, speech 2": "two",
                "act 3, scene 2, l. 14": "three",
                "act 3, scene 2, l. 15": "four five",
                "act 3, scene 2, l. 16": "six",
            },
        ),
        (
            "<div type='sonnet' n='18'><lg><l>one</l></lg><lg><l>two</l></lg></div>",
            {"sonnet 18, l. 1": "one", "sonnet 18, l. 2": "two"},
        ),
    ],
)
def test_a_passage_is_cited_as_the_edition_is_divided(places_of, body, places):
    assert places_of("a.xml", tei(body)) == places
    assert places_of("a.xml", tei(body).replace("><", ">\n  <")) == places


LIVED = "<author>Bell (<date>1816</date>)</author>"


@pytest.mark.parametrize(
    ("source", "profile", "year"),
    [
        (f"<bibl>{LIVED}<date>1847</date></bibl>", "", 1847),
        (
            "<bibl type='firstEdition'><date>1853</date></bibl><bibl><date>1701</date></bibl>",
            "",
            1853,
        ),
        (
            "<bibl type='digitalSource'><date>1998</date></bibl><bibl><date>2001</date></bibl>",
            "",
            2001,
        ),
        ("<provenance><date>1600</date></provenance><origDate notBefore='0950'/>", "", 950),
        ("<bibl><date>1907</date></bibl>", "<creation>Written in 1851.</creation>", 1851),
        ("<date>1907</date>", "<creation><date>c. 44 BC</date></creation>", -44),
        ("<bibl><title>The Siege of <date>1453</date></title><date>1847</date></bibl>", "", 1847),
        ("<bibl><series>Since <date when='1701'/></series><date>1847</date></bibl>", "", 1847),
        ("<incipit>In <date>1066</date></incipit><date>1847</date>", "", 1847),
        ("<date>1907</date>", "<creation>After <title>Paris in 1789</title></creation>", 1907),
        ("<title>Epitaph, <origDate when='0150'/></title><date>1907</date>", "", 150),
        ("<date>1907</date>", "<creation><date when='9999'/></creation>", 1907),
        ("<date>1907</date>", "<person><listEvent><event when='1840'/></listEvent></person>", 1907),
    ],
)
@pytest.mark.filterwarnings("error::wordfield.WordfieldWarning")
def test_a_text_is_dated_by_its_work(write, source, profile, year):
    corpus = wf.read(write("a.xml", tei("one", header("T", LIVED, source, profile))))
    assert (corpus.metadata["year"], corpus.metadata["author"]) == ([year], ["Bell"])


def test_a_date_in_a_title_stays_in_the_title(write):
    about = header("The Siege of <date>1453</date>", source="<date>1847</date>")
    assert wf.read(write("a.xml", tei("one", about))).metadata["title"] == ["The Siege of 1453"]


def test_included_chapters_are_counted_and_a_row_of_stars_is_quoted(write):
    write("one.xml", f"<div {SPACES} type='chapter'><p>oak</p><p>* *</p></div>")
    corpus = wf.read(write("a.xml", tei('<xi:include href="one.xml"/>' * 2)))
    assert str(corpus.passages([1])[0]) == "a, chapter 2, paragraph 1: oak * * oak"


def test_a_digital_editions_date_is_not_the_works(write):
    with pytest.warns(wf.WordfieldWarning, match="2019, is that of the digital edition"):
        corpus = wf.read(write("a.xml", tei("one", header(source=f"<bibl>{LIVED}</bibl>"))))
    assert "year" not in corpus.metadata


def test_the_main_language_and_eltecs_categories(write):
    languages = '<language ident="la" usage="5"/><language ident="cy" usage="95"/>'
    kinds = (
        '<textDesc><authorGender xmlns="http://distantreading.net/eltec/ns" key="F"/></textDesc>'
    )
    about = header(source="<date>1847</date>", profile=f"<langUsage>{languages}</langUsage>{kinds}")
    metadata = wf.read(write("a.xml", tei("one", about))).metadata
    assert (metadata["language"], metadata["authorGender"]) == (["cy"], ["F"])
