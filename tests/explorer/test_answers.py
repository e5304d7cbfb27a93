"""What holds for every answer: its progress, its end when unwanted, its warnings, its wording."""

from concurrent.futures import ThreadPoolExecutor
from functools import wraps
from threading import Event

import pytest
from browsing import DOWNLOAD, GO
from serving import serving

import wordfield as wf
from wordfield._errors import recorded_warnings, warn
from wordfield._progress import Progress, ambient, listening
from wordfield.explorer import _jobs, _map_answers
from wordfield.explorer._jobs import Remembered, Stopped
from wordfield.explorer._wire import in_page_terms

pytestmark = pytest.mark.filterwarnings("ignore:Mind")


@pytest.fixture
def before_card(monkeypatch):
    """Have `first(word, progress)` called before a word's card is worked out."""
    card = _map_answers.word_card

    def install(first):
        @wraps(card)
        def patched(maps, word, *state):
            first(word, ambient)
            return card(maps, word, *state)

        monkeypatch.setattr(_map_answers, "word_card", patched)

    return install


def test_a_slow_answer_shows_progress_blocks_nothing_and_stops_when_unwanted(
    visit, planted_model, before_card, monkeypatch
):
    stopped, go_on = {word: Event() for word in ("otter", "moon", "sun", "tax")}, Event()

    def read(word, progress):
        try:
            while word in stopped and not (go_on.wait(0.02) and word == "tax"):
                progress(Progress(f"Reading {word}", 1, 4))
        except Stopped:
            stopped[word].set()
            raise

    def ask(tab, word):
        tab.run("(word) => { location.hash = `word=${word}` }", word)
        return tab.until_says("#word", f"Reading {word}: 25%")

    before_card(read)
    with serving(planted_model) as url:
        tab = ask(visit(url, fresh=True), "otter")
        other = visit(url, "order=2&word=river", fresh=True)
        assert (other.text("#word h2"), stopped["otter"].is_set()) == ("river", False)
        ask(tab, "tax")
        assert stopped["otter"].wait(3)  # overtaken: sooner than the lease ends
        go_on.set()
        assert (tab.text("#word h2"), tab.texts("#word .progress")) == ("tax", [])
        ask(tab, "sun")
        monkeypatch.setattr(_jobs, "_LEASE_S", 1)
        ask(other, "moon").page.goto("about:blank")
        assert stopped["moon"].wait(30)
        assert not stopped["sun"].is_set()
    assert stopped["sun"].wait(3)


def test_warnings_stand_beside_their_result_and_errors_name_controls(visit, live, before_card):
    def caution(word, progress):
        if word == "otter":
            warn("Mind the <b>otters</b>. Set --where.")
        if word == "moon":
            raise wf.WordfieldError("--bin needs --group-by. In Python, bin needs by.")

    before_card(caution)
    tab, told = visit(live, "word=otter", fresh=True), "Mind the <b>otters</b>. Set “Only where”."
    assert tab.texts("#word .warnings") == [told]
    assert told in tab.written()
    assert tab.go("word=river").texts(".warnings") == []
    assert tab.go("word=otter").texts(".warnings") == [told]  # from the page's memory
    assert tab.go("word=moon").text("#word .note") == "“in steps of” needs “Group by”."


def test_a_download_waits_for_its_own_result_and_for_no_other(visit, live):
    def click(tab, *names):
        for name in names:
            tab.run("(name) => document.getElementById(name).click()", name)
        return tab

    tab = visit(live, fresh=True)
    tab.page.route("**/api/ladder*", lambda route: None)
    click(tab, "no-books").until_says("#map-message", "Every book is off")
    click(tab, "all-books", "order-up").until_says("#map-caption", "next 2 words")
    assert tab.run("() => document.getElementById('entropy').ariaBusy") == "true"
    assert tab.run(DOWNLOAD, "#save-csv")[0] == "wordfield_map_order-2_probability.csv"
    tab.page.route("**/api/senses*", lambda route: None)
    tab.run(GO, "view=concordance&field=bank&order=2")
    assert "bank" in tab.until_says("#lines", "bank").run(DOWNLOAD, "#save-csv")[0]
    tab.page.route("**/api/map*", lambda route: None)
    click(tab, "map-tab", "order-up", "save-svg").until_says("#notices", "waits for its result")
    click(tab, "methods-tab").until_says("#notices", "Nothing was downloaded")


def test_wording_spares_the_users_text():
    assert in_page_terms('"--bin" is rare (--min-count, --keep-words).') == '"--bin" is rare.'
    assert in_page_terms("It was--by far--too few.") == "It was--by far--too few."
    assert "--" not in in_page_terms("Add text, or lower --min-count.")


def test_a_remembered_result_repeats_its_warnings_and_outlives_a_stop():
    begun, joined, calls = Event(), Event(), []

    def work(key):
        calls.append(key)
        ambient(Progress("Reading", 1, 2))
        warn("Mind it.")
        return key * 2

    def impatient(step):
        begun.set()
        joined.wait()
        raise Stopped

    def ask(key, progress):
        with listening(progress):
            return remembered(key)

    remembered, steps = Remembered(2, work), []
    with ThreadPoolExecutor() as pool:
        first = pool.submit(ask, 1, impatient)
        begun.wait()
        assert remembered(5) == 10
        assert ask(1, lambda step: (steps.append(step), joined.set())) == 2
    assert isinstance(first.exception(), Stopped)
    with recorded_warnings() as told:
        assert remembered(1) == 2
    assert (told, calls, steps[0].stage) == (["Mind it."], [1, 5, 1], "Reading")
