"""The one-file page and the notebook. Their views are tested along with the server's."""

import base64
import gzip
import html
import re
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

import pytest

import wordfield as wf
from wordfield.explorer import _page
from wordfield.explorer._saved_maps import selections
from wordfield.explorer._snapshot import Contents, snapshot
from wordfield.explorer._wire import to_json


def test_passages_are_capped(visit, saved):
    assert len(visit(saved, "word=bank").texts("#word .passages li")) == 2


def test_the_most_ambiguous_words_are_offered_and_others_say_why_they_have_no_senses(
    visit, saved, planted_model
):
    *held, other = [word for word, _ in planted_model.most_ambiguous(9)]
    tab = visit(saved, "view=field")
    assert tab.texts("#field-starters .word") == held
    assert "only those of its most ambiguous" in tab.type("#field-input", other).text("#senses")


def test_without_passages_no_text_is_quoted(saved, planted_model):
    page = Path(url2pathname(urlsplit(saved).path)).read_text(encoding="utf-8")
    quoting = gzip.decompress(base64.b64decode(re.search(r'gzip">([^<]*)', page)[1]))
    contents = Contents(passages=0, orders=1, words_with_senses=1)
    silent = to_json(snapshot(planted_model, contents, lambda progress: None))
    for key in (b'"before"', b'"copied"'):  # of a passage, and of a walk
        assert key in quoting
        assert key not in silent


def test_too_many_passages_are_refused(planted_model):
    with pytest.raises(wf.WordfieldError, match="from 0 to 10"):
        planted_model.to_html(passages=11)


@pytest.mark.parametrize(("groups", "held"), [(1, 1), (3, 7), (10, 11), (13, 1)])
def test_the_sets_of_books_held_stay_few(groups, held):
    texts = {f"book {n}": f"a b c {n}" for n in range(groups)}
    corpus = wf.from_texts(texts, groups={name.upper(): [name] for name in texts}, min_count=1)
    assert len(set(selections(corpus))) == held


def test_a_notebook_shows_a_working_page_even_of_hostile_text(visit, hostile_model, tmp_path):
    notebook = tmp_path / "notebook.html"
    notebook.write_text(f"<title>notebook</title>{hostile_model._repr_html_()}", encoding="utf-8")
    tab = visit(notebook.as_uri(), fresh=True)
    inner = type(tab)(tab.page.frames[1])
    assert inner.texts(".group") == list(hostile_model.corpus.groups)
    inner.click("#order-up").type("#search", "<b>bold</b>")
    assert inner.texts("#word :is(h2, mark)") == ["<b>bold</b>"] * 2
    inner.click("#field-tab").type("#field-input", "__proto__")
    assert inner.texts("#nearest .word")[0] == hostile_model.fields.most_similar("__proto__")[0][0]
    inner.page.wait_for_function("location.hash.includes('__proto__')")
    assert tab.page.url == f"{notebook.as_uri()}#"
    for frame in tab.page.frames:
        assert frame.evaluate("[window.attacked, document.images.length]") == [None, 0]


def test_a_large_model_in_a_notebook_points_to_the_command(planted_model, monkeypatch):
    monkeypatch.setattr(_page, "_MOST_TOKENS_IN_A_NOTEBOOK", 100)
    shown = html.unescape(planted_model._repr_html_())
    assert repr(planted_model) in shown
    assert "wordfield explore" in shown
