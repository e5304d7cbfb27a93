"""An open tab whose server stops, and comes back."""

from threading import Event
from urllib.parse import urlsplit

from serving import serving

import wordfield as wf
from wordfield._progress import Progress
from wordfield.explorer import _analysis_answers, _model_cache

OLD, NEW = (wf.from_texts({"one": f"{word} a b c a c b " * 20}) for word in ("old", "new"))


def test_other_texts_at_the_same_address_are_never_mixed_with_the_old(visit, serve, no_training):
    with serving(OLD) as url:
        tab = visit(url, fresh=True)
        tab.page.route("**/api/status*", lambda route: None)  # so that a click finds out first
    serve(NEW, port=urlsplit(url).port)
    tab.run("() => document.getElementById('order-up').click()")
    assert set(tab.until_says("#notices", "have changed").places()) == {"new", "a", "b", "c"}
    assert tab.text("#order") == "2"


def test_a_stop_in_a_comparison_says_so_and_the_page_recovers(
    visit, serve, planted_model, monkeypatch
):
    asked, go_on = Event(), Event()
    with monkeypatch.context() as patch, serving(planted_model) as url:
        patch.setattr(_analysis_answers, "comparison", lambda: (asked.set(), go_on.wait()))
        tab = visit(url, fresh=True)
        tab.run("() => document.getElementById('compare-tab').click()")
        asked.wait()
    go_on.set()
    tab.until_says("#compare-message", "has stopped").until_says("#notices", "has stopped")
    serve(planted_model, port=urlsplit(url).port)
    assert tab.until_says("#compare-caption", "words").text("#notices") == ""


def test_a_stop_in_training_does_not_look_finished(visit, monkeypatch, tmp_path):
    def endless(corpus, progress, **options):
        while not Event().wait(0.05):
            progress(Progress("Counting", 1, 4))

    monkeypatch.setattr(_model_cache, "build", endless)
    with serving(OLD) as url:
        tab = visit(url, fresh=True).until_says("#training", "counting")
    tab.until_says("#training", "Stopped before the fields were trained")
