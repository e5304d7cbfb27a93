import pytest

import wordfield as wf
from wordfield.analysis import _tagged


def test_the_csv_has_every_word_with_its_tag(history, banks, table, tmp_path):
    senses, comet = history.senses("bank"), history.senses("comet")
    first, second = senses.positions[:2].tolist()
    history.keep(senses.retag([first], banks["money"]).set_aside([second]))
    history.keep(comet.set_aside(comet.positions[:1]))
    wf.write_tagged(history, tmp_path / "tagged.csv")
    rows, corpus = table(tmp_path / "tagged.csv"), history.corpus
    assert [row["word"] for row in rows] == [corpus.vocabulary.types[i] for i in corpus.ids]
    for word in ("bank", "comet", "star", "the"):
        for line in wf.concordance(history, word):
            row = rows[line.position]
            assert (row["sense"], row["tagged_by"]) == (line.sense or "", line.tagged_by)
            assert float(row["confidence"] or 0) == pytest.approx(line.confidence or 0, abs=0.006)
            assert row["line"] == str(line.line)


def test_an_edited_phrase_takes_its_words_over(history, table, tmp_path):
    history.keep(history.senses("the bank").rename(0, "mine"))
    wf.write_tagged(history, tmp_path / "tagged.csv")
    rows, line = table(tmp_path / "tagged.csv"), wf.concordance(history, "the bank")[0]
    assert [rows[line.position + k]["sense"] for k in (0, 1)] == [line.sense] * 2


@pytest.mark.parametrize("text", [True, False])
def test_conllu_reads_back_as_the_same_words(history, banks, text, tmp_path, monkeypatch):
    monkeypatch.setattr(_tagged, "_TOKENS_AT_ONCE", 100)
    history.save(tmp_path / "copy.wordfield", text=text)
    model = wf.load(tmp_path / "copy.wordfield").regroup(where="year = 1950")
    wf.write_tagged(model, path := tmp_path / "tagged.conllu")
    written = path.read_text(encoding="utf-8")
    rows = [line.split("\t") for line in written.splitlines() if line[:1].isdigit()]
    assert {len(row) for row in rows} == {10}
    assert [row[9].split("|")[0] for row in rows if row[1] == "bank"] == [
        f"Sense={banks['money']}"
    ] * 4
    if text:
        assert [int(row[0]) for row in rows] == [*range(1, 31)] * 8
    again, ((start, stop),) = wf.read(path, min_count=1), model.corpus.spans()
    words = [model.corpus.vocabulary.types[i] for i in model.corpus.ids[start:stop]]
    assert [again.vocabulary.types[i] for i in again.ids] == words


def test_the_command_writes_only_formats_that_it_knows(run, history_file, table, tmp_path):
    outcome = run("tag", history_file, "-o", tmp_path / "red.csv", "--where", "party = Red")
    assert "7,440 words" in outcome.err
    assert len(table(tmp_path / "red.csv")) == 7440
    assert ".csv or .conllu" in run("tag", history_file, "-o", tmp_path / "red.txt").err
    assert not (tmp_path / "red.txt").exists()


def test_a_list_means_those_words_and_rows_have_their_metadata(history, table, tmp_path):
    history.keep(history.senses("bank").rename(0, "mine"))
    red, path = history.regroup(where="party = Red"), tmp_path / "tagged.csv"
    assert wf.write_tagged(red, path, words=["star"]) == ["star"]
    tagged = [row for row in table(path) if row["sense"]]
    assert [(row["word"], row["year"], row["party"]) for row in tagged] == [
        ("star", str(row["year"] or ""), "Red") for row in wf.concordance(red, "star").records()
    ]
    assert wf.write_tagged(history, path, words=["the bank"]) == ["the bank"]
    assert {row["party"] for row in table(path)} == {"Red", "'=Blue"}
