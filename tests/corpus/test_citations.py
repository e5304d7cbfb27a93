import csv
import pickle

import wordfield as wf

LONG = "one two three four five six " * 5


def cited(corpus, word):
    return corpus.passages(corpus.find(word))[0].citation


def test_a_row_is_cited_alike_however_the_table_is_grouped(write):
    rows = 'by,party,year,text\nAda Lee,none,1901,"oak\n\nelm"\n\nBo Day,none,1902,ash\nCy,R,,fir\n'
    path = write("talks.csv", rows)
    for corpus in (wf.read(path), wf.read(path, group_by="party")):
        assert [cited(corpus, word) for word in ("elm", "ash", "fir")] == [
            "Ada Lee, talks (1901), row 2, line 3",
            "Bo Day, talks (1902), row 4",
            "Cy, talks, row 5",
        ]
    parties = write("parties.csv", "party,text\nnone,oak\nRed,elm")
    assert cited(wf.read(parties, group_by="party"), "oak") == "parties, row 2"


def test_author_title_and_year_come_from_any_metadata(write):
    novels = write("novels.csv", f'Title,Author,Year,text\nMill,Eliot,1860,"{LONG}\n\n{LONG} oak"')
    assert cited(wf.read(novels), "oak") == "Eliot, Mill (1860), row 2, paragraph 2"
    books = [write("a.txt", "one\nash"), write("b.txt", "elm")]
    table = write("about.csv", "file,author,date\na.txt,Bell,1847-10-16\nb.txt,,\n")
    corpus = wf.read(books, metadata=table)
    assert (cited(corpus, "ash"), cited(corpus, "elm")) == (
        "Bell, a (1847-10-16), line 2",
        "b, line 1",
    )


def test_a_paragraph_is_never_cited_as_a_line(write):
    text = f"{LONG}\n\n{LONG}\n\n\n{LONG} oak"
    assert cited(wf.read(write("a.txt", text)), "oak") == "a, paragraph 3"
    body = "<body><p><r><t>elm</t></r></p><p/><p><r><t>oak</t></r></p></body>"
    assert cited(wf.read(write("a.docx", {"word/document.xml": body})), "oak") == "a, paragraph 2"


def test_a_citation_outlives_regrouping_and_saving_and_reaches_the_csv(write, tmp_path):
    def novel(title, year, word):
        about = f"<titleStmt><title>{title}</title><author>Bell</author></titleStmt>"
        dated = f"<creation><date>{year}</date></creation>"
        body = f"<div type='chapter' n='3'><p>{LONG}<pb n='41'/>{word} {LONG}</p></div>"
        text = f"<TEI><teiHeader>{about}{dated}</teiHeader><text><body>{body}</body></text></TEI>"
        return write(f"{word}.xml", text)

    corpus = wf.read([novel("Late", 1853, "oak"), novel("Early", 1847, "ash")], group_by="year")
    expected = "Bell, Late (1853), chapter 3, page 41"
    copy = pickle.loads(pickle.dumps(corpus))
    [passage] = copy.passages(copy.find("oak"))
    assert (passage.citation, passage.work, passage.page) == (expected, "Bell, Late (1853)", 41)
    wf.build(corpus, effort=0.01).save(tmp_path / "a.wordfield")
    late = wf.load(tmp_path / "a.wordfield").regroup(by="author", where="year > 1850")
    wf.concordance(late, "oak").to_csv(tmp_path / "oak.csv")
    with (tmp_path / "oak.csv").open(encoding="utf-8-sig") as file:
        assert [row["citation"] for row in csv.DictReader(file)] == [expected]
