"""What is done in the page outlasts other words, other tabs and a restart of the server."""

import shutil
from contextlib import ExitStack
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from serving import serving

import wordfield as wf

BANK = "view=field&field=bank&sense=bank/a"
LINES = "view=concordance&field=bank"


class Server:
    def __init__(self, file):
        self.file, self.url, self._running = file, "", ExitStack()
        self.start()

    def start(self):
        edits, port = Path(f"{self.file}.edits.json"), urlsplit(self.url).port or 0
        self.url = self._running.enter_context(serving(wf.load(self.file), port, edits))

    def stop(self):
        self._running.close()

    def senses(self):
        return wf.load(self.file).senses("bank")


@pytest.fixture
def server(planted_file, tmp_path):
    server = Server(Path(shutil.copy(planted_file, tmp_path)))
    yield server
    server.stop()


def reloading(tab, act):
    with tab.page.expect_event("load", timeout=120_000):
        act()
    return tab.settle()


@pytest.mark.filterwarnings("ignore:hands.csv")
def test_tables_and_the_grouping_are_listed_kept_replaced_and_removed(visit, server, write):
    def attach(name, rows, chooser="#attach"):
        tab.page.set_input_files(chooser, write(name, f"file,hand\n{rows}"))

    tab = visit(server.url, fresh=True).click("#metadata summary")
    attach("faulty.csv", "one,A\none,B\ntwo,B")
    tab.until_says("#grouping-problem", "faulty.csv")
    reloading(tab, lambda: attach("hands.csv", "one,A\ntwo,B\nthree,A\nfour,B\nfive,C"))
    assert '1 row matched nothing: "five" (line 6)' in tab.text("#attached")
    assert "faulty" not in tab.text("#attached")
    tab.until_says("#notices", "hands.csv: no file was found")
    tab.click("#metadata summary").click("#group-by [value=hand]").page.fill(
        "#where", "book != two"
    )
    reloading(tab, lambda: tab.page.keyboard.press("Enter"))
    server.stop()
    server.start()
    tab = visit(server.url, fresh=True)
    assert tab.text("#grouping-note") == "By hand · book != two"
    assert list(wf.load(server.file).corpus.metadata["hand"]).count("A") == 2
    tab.click("#attached .link", "Remove").until_says("#grouping-problem", "needs this table")
    reloading(tab, lambda: attach("new.csv", "one,C\ntwo,C\nthree,D\nfour,D", "#attached input"))
    assert ("new.csv" in tab.text("#attached"), "hands" in tab.text("#attached")) == (True, False)
    tab.click("#metadata summary").click("#group-by [value=hand]").page.fill("#where", "")
    reloading(tab, lambda: tab.page.keyboard.press("Enter"))
    reloading(tab, lambda: tab.page.click("#attached .link:text('Remove')"))
    assert (tab.text("#attached"), tab.text("#grouping-note")) == ("", "")
    assert "hand" not in wf.load(server.file).corpus.metadata


def test_drafts_outlast_another_word_another_tabs_edit_and_a_restart(visit, server):
    name, examples = "[aria-label='Name of sense 3']", "[aria-label='Examples of sense 3']"
    tab = visit(server.url, "view=teach&field=bank&sense=bank/a", fresh=True)
    tab.click("#examples summary").click("#add-sense").type(name, "sky", then="Tab")
    tab.type(examples, "a bank of clo", then="Tab").type(".edits input", "sho", then="Tab")
    tab.click("#example-rows > :last-child .link")

    def assert_kept(tab, text="a bank of clo"):
        assert (tab.value(name), tab.value(examples)) == ("sky", text)
        assert tab.value("[data-key='Rename bank/a box']") == "sho"
        assert "1 passage added" in tab.text("#example-rows")

    assert tab.go("view=teach&field=river").value("[aria-label='Name of sense 1']") == ""
    assert_kept(tab.go("view=teach&field=bank&sense=bank/a"))
    other = visit(server.url, "view=field&field=bank&sense=bank/b", fresh=True)
    other.type(".edits input", "theirs")
    assert_kept(tab.until_says("#senses", "theirs"))
    server.stop()
    tab.page.fill(examples, "a bank of cloud")
    reloading(tab, server.start)
    tab.until("() => localStorage[Object.keys(localStorage).find((k) => /drafts/.test(k))] == '[]'")
    tab = visit(server.url, "view=teach&field=bank&sense=bank/a", fresh=True)
    assert_kept(tab, "a bank of cloud")
    tab.click("#examples button", "Tag the rest")
    senses = server.senses()
    assert {"sky", "theirs"} < {sense.label for sense in senses}
    assert senses["sky"].count < len(senses.positions) / 2
    assert tab.value("[aria-label='Name of sense 1']") == ""


def test_quick_clicks_all_count_and_undo_stops_at_another_tabs_edit(visit, server):
    tab, other = visit(server.url, LINES, fresh=True), visit(server.url, BANK, fresh=True)
    before = server.senses()
    boxes = [tab.box(f"#lines li:nth-child({n}) [aria-pressed=false]") for n in range(1, 11)]
    for box in boxes:
        tab.page.mouse.click(box["x"] + 8, box["y"] + 8, delay=30)
    after = tab.settle() and server.senses()
    assert after.positions[after.by_user].tolist() == before.positions[:10].tolist()
    assert tab.text("#edit-status.failed") == ""

    tab.click("#lines li:nth-child(11) [title='Set aside']")
    assert "set aside" in tab.text("#lines li:nth-child(11)")
    other.until_says("#senses", "1 passage set aside").type(".edits input", "theirs")
    tab.until_says("[data-key=undo]", "theirs")
    assert "not made in this tab" in tab.text("[data-key=undo]")
    assert "made elsewhere" in tab.click("[data-key=undo]").text("#edit-status.failed")
    assert server.senses()["bank/a"].label == "theirs"
    tab.click("#edit-status .link")
    assert server.senses()["bank/a"].label != "theirs"
    server.stop()
    reloading(tab, server.start)
    assert tab.text("[data-key=undo]") == "Undo setting 1 passage aside"
    tab.click("[data-key=redo]").click("#edit-status .link")
    assert server.senses()["bank/a"].label == "theirs"
    tab.click(".set-aside summary").click(".set-aside [title=Restore]")
    restored = server.senses()
    assert (len(restored.aside), restored.by_user.sum()) == (0, 10)


def test_the_page_saves_its_offline_copy_and_the_bundle(visit, server, tmp_path):
    def download(button):
        with tab.page.expect_download() as started:
            tab.click(button)
        started.value.save_as(path := tmp_path / started.value.suggested_filename)
        return path

    tab = visit(server.url, BANK, fresh=True).type(".edits input", "shore")
    assert wf.load(download("#save-bundle")).senses("bank")["bank/a"].label == "shore"
    offline = visit(download("#save-page").as_uri(), BANK, fresh=True)
    assert ("shore" in offline.text("#senses"), offline.text("#copies")) == (True, "")
    tab.click("#copies summary").click("#copies-private")
    with pytest.raises(wf.WordfieldError, match="without its model"):
        wf.load(download("#save-bundle"))
