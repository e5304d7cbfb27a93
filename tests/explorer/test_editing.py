"""Correcting, teaching and auditing senses in a browser."""

import shutil
from pathlib import Path

import pytest
from serving import serving

import wordfield as wf
from wordfield.explorer import Session, _model_cache
from wordfield.explorer._session import Grouping

BANK = "view=field&field=bank&sense=bank/a"


@pytest.fixture(scope="module")
def file(planted_file, tmp_path_factory):
    return Path(shutil.copy(planted_file, tmp_path_factory.mktemp("edited")))


@pytest.fixture(scope="module")
def server(file):
    model = wf.load(file)
    with serving(model, edits=Path(f"{file}.edits.json")) as url:
        yield url, model


@pytest.fixture
def url(server):
    """Every test starts from the machine's senses."""
    url, model = server
    if "bank" in model.edits.edited:
        model.revert("bank")
    return url


@pytest.fixture
def edit(visit, url, server):
    """Open a state in a tab that has heard of the last test's clearing up."""

    def edit(state):
        tab = visit(url, BANK)
        tab.until("() => !document.getElementById('senses').innerText.includes('Edited.')")
        return tab.go(state)

    return edit


@pytest.fixture
def on_disk(file):
    return lambda: wf.load(file).senses("bank")


def labels(senses):
    return [sense.label for sense in senses]


def shown(tab):
    return tab.texts(".sense > button bdi")


def test_rename_split_merge_undo_and_revert(edit, on_disk):
    tab, machine = edit(BANK), labels(on_disk())
    tab.type(".edits input", "<b>shore</b>")
    assert "Saved in" in tab.text("#edit-status")
    assert shown(tab) == labels(on_disk()) == ["<b>shore</b>", machine[1]]
    assert "<b>shore</b>" in tab.written()
    tab.click(".edits button", "Split in two")
    assert len(on_disk()) == len([row for row in tab.rows() if row["kind"] == "peak"]) == 3
    tab.click(".sense > [data-key='bank/b']").click(".edits button", "Merge into this")
    assert len(shown(tab)) == len(on_disk()) == 2
    assert len(shown(tab.click("#senses [data-key=undo]"))) == len(on_disk()) == 3
    tab.click("#senses .link", "Return to the machine's senses")
    assert shown(tab) == labels(on_disk()) == machine


def test_a_line_is_retagged_or_set_aside(edit, on_disk):
    tab, before = edit("view=concordance&field=bank"), on_disk()
    tab.click("#lines li:first-child [aria-pressed=false]")
    tab.click("#lines li:nth-child(2) [title='Set aside']")
    after = on_disk()
    assert (after.labels[0], after.by_user[0]) == (1 - before.labels[0], True)
    assert list(after.aside) == [before.positions[1]]
    assert "your tag" in tab.text("#lines li:first-child")
    assert [row["tagged_by"] for row in tab.rows()[:3]] == ["user", "user", "machine"]
    assert "1 passage set aside" in tab.text("#senses")


def test_teaching_offers_the_least_sure_for_one_key_each(edit, on_disk, planted_corpus):
    tab, taught = edit("view=teach&field=bank"), on_disk().least_sure(2)
    passages = planted_corpus.passages(taught, width=5)
    for key, passage in zip("ab", passages, strict=True):
        assert passage.text in tab.text("#lesson-passage")
        tab.press(key)
    after = on_disk()
    assert sorted(taught) == list(after.positions[after.by_user])
    assert list(after.labels[after.positions.searchsorted(taught)]) == [0, 1]
    assert "tagged 1 passage," in tab.press("Backspace").text("#lesson-lead")
    assert passages[1].text in tab.text("#lesson-passage")
    tab.run("() => { for (let i = 0; i < 10; i++) document.querySelector('#answers *').click(); }")
    assert "tagged 11 passages" in tab.text("#lesson-lead")


def test_ones_own_senses_are_taught_from_examples(edit, on_disk):
    tab = edit("view=teach&field=bank").click("#examples summary")
    for n, (name, text) in enumerate({"wet": "river bank reed", "dry": "loan cash"}.items(), 1):
        tab.type(f"[aria-label='Name of sense {n}']", name, then="Tab")
        tab.type(f"[aria-label='Examples of sense {n}']", text)
    assert "loan cash" in tab.click("#examples button", "Tag the rest").text("#edit-status.failed")
    assert "dry" not in labels(on_disk())
    tab.type("[aria-label='Examples of sense 2']", "loan bank cash")
    tab.click("#examples button", "Tag the rest")
    assert sorted(shown(tab)) == sorted(labels(on_disk())) == ["dry", "wet"]


def test_an_audit_keeps_to_its_books_and_outlasts_edits_and_a_restart(
    visit, planted_file, tmp_path
):
    file = shutil.copy(planted_file, tmp_path)
    edits, state = Path(f"{file}.edits.json"), "view=teach&field=bank&task=audit&off=late"

    def kept():
        return wf.load(file).audits("bank")

    with serving(wf.load(file), edits=edits) as url:
        tab = visit(url, state, fresh=True).press("b", "Backspace")
        for key in "aaabb-":  # without waiting for the server
            tab.page.keyboard.press(key)
        assert "Passage 7 of 40" in tab.settle().text("#lesson-lead")
        (audit,) = kept()
        assert list(audit.answers.values()) == ["bank/a"] * 3 + ["bank/b"] * 2 + ["none"]
        assert {p.group for p in wf.load(file).corpus.passages(audit.positions)} == {"early"}
        assert not tab.page.is_visible("#audit table")
        seventh = (
            tab.type("#teach-input", "river").type("#teach-input", "bank").text("#lesson-passage")
        )
        tab.close()
    other = wf.load(file)
    other.use_edits(edits)
    other.keep(other.senses("bank").rename(0, "first").retag(audit.positions[:1], 1, learn=True))
    with serving(wf.load(file), edits=edits) as url:
        tab = visit(url, state, fresh=True)
        assert (tab.text("#lesson-passage"), "7 of 40" in tab.text("#lesson-lead")) == (
            seventh,
            True,
        )
        rows = tab.click("#audit summary").rows()
        assert [int(row["right"]) for row in rows] == [row.right for row in audit.rows]
        assert rows[0]["method"] in tab.text("#audit")
        tab.type("#auditor", "<b>Ben").focus("#answers button").press(*"abb")
        assert "The two audits agreed on the sense in" in tab.text("#audit")
        assert [(len(one.answers), one.auditor) for one in kept()] == [(6, ""), (3, "<b>Ben")]
        tab.close()


def test_an_edit_from_elsewhere_is_not_overwritten(visit, url, file, on_disk):
    tab, held = visit(url, BANK, fresh=True), []
    tab.page.route("**/api/status*", lambda route: held.append(route))
    other = wf.load(file)
    other.use_edits(f"{file}.edits.json")
    other.keep(other.senses("bank").rename(0, "theirs"))
    tab.page.fill(".edits input", "mine")
    tab.page.keyboard.press("Enter")
    tab.until_says("#edit-status.failed", "another tab or by a command")
    tab.page.unroute_all()
    assert tab.until_says("#senses", "theirs")
    assert labels(on_disk())[0] == "theirs"


def test_an_edit_that_cannot_be_written_is_not_called_saved(visit, serve, planted_file, tmp_path):
    tab = visit(serve(wf.load(planted_file), edits=tmp_path / "gone" / "edits.json"), BANK, True)
    before = shown(tab)
    assert "gone" in tab.type(".edits input", "shore").text("#edit-status.failed")
    assert shown(tab) == before


def test_edits_of_plain_files_outlive_the_cache(visit, planted_file, monkeypatch, tmp_path):
    monkeypatch.setattr(_model_cache, "build", lambda *_, **__: wf.load(planted_file))
    corpus, edits = wf.load(planted_file).corpus, tmp_path / "edits.json"
    monkeypatch.setenv("WORDFIELD_CACHE", str(tmp_path / "first"))
    with serving(corpus, edits=edits) as url:
        visit(url, BANK, fresh=True).type(".edits input", "shore")
    monkeypatch.setenv("WORDFIELD_CACHE", str(tmp_path / "second"))
    (session := Session(corpus, edits=edits)).prepare()
    assert session.model(Grouping()).senses("bank")[0].label == "shore"
