"""The one-file page and the notebook. Their views are tested along with the server's."""

import base64
import gzip
import html
import json
import re
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

import pytest

import wordfield as wf
from wordfield.explorer import _page
from wordfield.explorer._snapshot import Contents, selections, snapshot
from wordfield.explorer._wire import to_json


def test_passages_are_capped(visit, saved):
    assert len(visit(saved, "word=bank").texts("#word .passages li")) == 2


def held(page):
    return json.loads(gzip.decompress(base64.b64decode(re.search(r'gzip">([^<]*)', page)[1])))


def opened(visit, model, path, state=""):
    """With two orders of the map, which is quicker."""
    path.write_text(_page.make_page(model, Contents(orders=2)).html, encoding="utf-8")
    return visit(path.as_uri(), state, fresh=True)


def test_every_stored_sense_and_edit_is_held(visit, planted_file, tmp_path):
    model = wf.load(planted_file)
    model.keep(model.senses("bank").rename(0, "my own name"))
    model.keep(model.senses("moon|sword").rename(0, "a query's"))
    tab = opened(visit, model, tmp_path / "page.html", "view=field&field=bank")
    assert "my own name" in tab.written()
    assert "a query's" in tab.type("#field-input", "moon|sword").text("#senses")
    words = {found["word"] for found in held((tmp_path / "page.html").read_text("utf-8"))["senses"]}
    assert words == set(model.inventory.known()) > {"bank", "moon|sword"}
    starters = tab.go("view=field").texts("#field-starters .word")
    assert set(starters[:2]) == {"bank", "moon|sword"} and set(starters) <= words


def test_four_groups_switch_to_the_one_that_is_clicked(visit, planted_model, tmp_path):
    tab = opened(visit, planted_model.regroup(by="book"), tmp_path / "page.html")
    name = planted_model.corpus.books[2]
    assert tab.switch(name).texts("#book-list label:has(:checked)") == [name]
    assert tab.rows()[0]["books"] == name
    assert tab.switch("All").rows()[0]["books"] == "all"


def test_a_flat_folder_has_comparisons(visit, planted_folder, tmp_path):
    model = wf.build(wf.read(planted_folder / "early"), effort=0.1)
    tab = opened(visit, model, tmp_path / "page.html", "view=compare")
    assert wf.compare(model, *model.corpus.books).summary in tab.text("#compare-caption")


def test_a_comparison_is_never_shown_under_other_names(visit, saved, planted_corpus):
    tab = visit(saved, f"view=compare&a={planted_corpus.books[0]}&b=late")
    assert "cannot compare these two" in tab.text("#compare-message")
    assert tab.texts("#ranking .word") == []


@pytest.mark.parametrize(
    ("state", "place"),
    [
        ("view=concordance", "#concordance-view"),
        ("view=teach", "#teach-view"),
        ("view=field&field=bank&sense=bank/a", ".edits"),
        ("view=field&field=moon|sword", "#field-problem"),
        ("view=trend&field=bank&over=book&step=5", "#trend-message"),
        ("view=compare&within=book", "#compare-message"),
    ],
)
def test_what_cannot_work_offline_says_so(visit, saved, state, place):
    assert "A saved page cannot" in visit(saved, state).text(place)


def test_the_share_quoted_is_told_and_can_be_capped(run, planted_file, planted_corpus, tmp_path):
    told = run("export", planted_file, "-o", tmp_path / "page.html", "--max-share", "0.02").err
    assert "quotes 2% of the text" in told
    words = [planted_corpus.vocabulary.types[word] for word in planted_corpus.ids]
    text = json.dumps(held((tmp_path / "page.html").read_text("utf-8")))
    quoted = re.findall(r'"before": "(.*?)", "word": "(.*?)", "after": "(.*?)"', text)
    tokens = (planted_corpus.vocabulary.tokenize("".join(parts)) for parts in quoted)
    runs = {tuple(each[i : i + 8]) for each in tokens for i in range(len(each) - 7)}
    covered = {
        i + k for i in range(len(words)) if tuple(words[i : i + 8]) in runs for k in range(8)
    }
    assert 0.018 < len(covered) / len(words) <= 0.02


def test_without_passages_no_text_is_quoted(saved, planted_model):
    quoting = json.dumps(held(Path(url2pathname(urlsplit(saved).path)).read_text("utf-8")))
    bare = to_json(snapshot(planted_model, Contents(passages=0, orders=1))).decode()
    for key in ('"word": "bank", "after"', '"copied"'):  # of a passage, and of a walk
        assert key in quoting
        assert key.replace(" ", "") not in bare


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
    inner._press = tab._press
    assert inner.texts(".group") == list(hostile_model.corpus.groups)
    inner.click("#order-up").type("#search", "<b>bold</b>")
    assert inner.texts("#word :is(h2, mark)") == ["<b>bold</b>"] * 2
    inner.click("#field-tab").type("#field-input", "__proto__")
    assert (
        inner.texts("#nearest .word")[0]
        == hostile_model.fields.most_similar("__proto__", senses=True)[0][0]
    )
    inner.page.wait_for_function("location.hash.includes('__proto__')")
    assert tab.page.url == f"{notebook.as_uri()}#"
    for frame in tab.page.frames:
        assert frame.evaluate("[window.attacked, document.images.length]") == [None, 0]


def test_a_large_model_in_a_notebook_points_to_the_command(planted_model, monkeypatch):
    monkeypatch.setattr(_page, "_MOST_TOKENS_IN_A_NOTEBOOK", 100)
    shown = html.unescape(planted_model._repr_html_())
    assert repr(planted_model) in shown
    assert "wordfield explore" in shown


def test_a_page_names_the_words_whose_senses_it_holds(visit, planted_folder, tmp_path):
    model = wf.build(wf.read(planted_folder / "late"), effort=0.01)
    page = _page.make_page(model, Contents(words=["bank"], orders=1, tests=False))
    (path := tmp_path / "page.html").write_text(page.html, "utf-8")
    tab = visit(path.as_uri(), "view=field&field=the", fresh=True)
    assert "the senses of bank, and not of “the”" in tab.text("#senses")
