"""The panel of senses, with an encoder whose tags take time."""

import re
from threading import Event

import wordfield as wf
from wordfield.senses import Word


def test_senses_show_at_once_are_tagged_behind_and_can_be_recut(
    planted_model, tiny_bert, serve, visit, monkeypatch, tmp_path
):
    monkeypatch.setenv("WORDFIELD_CACHE", str(tmp_path))
    corpus, arrays, record, _ = planted_model._parts
    model = wf.Model(corpus, arrays, record | {"encoder": str(tiny_bert)})
    allowed, points = Event(), Word.points

    def held(word, rows, progress=None):
        assert allowed.wait(60)
        return points(word, rows, progress)

    monkeypatch.setattr(Word, "points", held)
    tab = visit(serve(model), "view=field", fresh=True)
    tab.run("() => { location.hash = 'view=field&field=bank&sense=bank/a'; }")
    panel = "document.getElementById('senses').innerText"
    tab.until(f"() => {panel}.includes('The shares are a sample')")
    early = tab.run(f"() => {panel}")
    assert re.search(r"about \d+ uses", early) and f"Encoder: {tiny_bert.name}." in early
    allowed.set()
    tab.until_says("#senses", "4 books")
    assert f"{model.senses('bank')[0].count} uses · 4 books" in tab.text("#senses")
    assert "sample's" not in tab.text("#senses")

    for button, count in [("More senses", 3), ("Fewer senses", 2), ("Fewer senses", 1)]:
        tab.settle().click("#senses button", button)
        tab.until(f"() => document.querySelectorAll('#senses .sense').length === {count}")
        assert len(model.senses("bank")) == count
