"""What holds around every view: the address, the keyboard, themes, phones and hostile text."""

import pytest
from browsing import PHONE

import wordfield as wf

VIEWS = ["map", "field", "concordance", "teach", "trend", "compare", "methods"]


def test_the_address_brings_back_the_same_picture(visit, live):
    tab = visit(live).switch("late").click("#order-up").type("#search", "moon")
    state = tab.click("#map-figure [aria-label='Zoom in']").address()
    picture, card = tab.download("svg"), tab.text("#word")
    assert "zoom=1.5" in state
    assert visit(live, state, fresh=True).download("svg") == picture
    assert tab.go("word=sword&zoom=3_0.2_0.2").go(state).download("svg") == picture
    assert tab.text("#word") == card


def test_a_bookmark_names_the_same_books_after_a_file_is_added(visit, serve, no_training):
    texts = {name: f"{name} a b c a c b " * 20 for name in ("kim", "lear", "moby")}
    tab = visit(serve(wf.from_texts(texts)), fresh=True).switch("lear")
    more = serve(wf.from_texts({"emma": "emma a b c " * 20} | texts))
    tab = visit(more, tab.address(), fresh=True)
    assert set(tab.places()) == {"emma", "kim", "moby", "a", "b", "c"}
    assert "not among these: ulysses" in tab.go("off=ulysses").text("#notices")


@pytest.mark.everywhere
def test_back_returns_to_each_word_and_view(visit, live):
    tab = visit(live, "order=2").type("#search", "moon").type("#search", "otter")
    tab.click("#word .word").click("#methods-tab").back()
    assert [tab.back().text("#word h2") for _ in range(3)] == ["otter", "moon", ""]
    assert tab.text("#order") == "2"


def test_a_new_word_starts_without_the_zoom_and_choices_of_the_last(visit, live):
    tab = visit(live, "word=moon&zoom=4_0.1_0.1").type("#search", "otter")
    assert tab.address() == "word=otter"
    tab.go("view=field&field=bank&sense=bank/b&at=0_0&fieldzoom=3_0.5_0.5&random=2")
    assert tab.type("#field-input", "moon").address() == "view=field&field=moon"
    assert tab.text("#responding") == ""


def test_a_mangled_address_falls_back_to_the_defaults(visit, live):
    usual = visit(live).places()
    tab = visit(live, "view=x&order=99&weighting=y&off=9-99999999999,z&zoom=NaN_1&walk=-1")
    assert tab.places() == usual


@pytest.mark.everywhere
def test_the_keyboard_works_everything(visit, live):
    tab = visit(live)
    assert tab.press(*"]]w").text("#walk h2") == "A walk of order 3"
    assert tab.press(*"/sword", "Enter").text("#word h2") == "sword"
    assert "zoom=1.5_0.53" in tab.focus("#map").press("+", "ArrowRight").address()
    assert tab.press("2").focus("#field-canvas").press("Enter").texts("#responding .word")
    assert tab.press(*"3/bank", "Enter", "Escape", "]").text("#concordance-caption").count("51 to")
    assert "Which sense" in tab.press("4").text("#lesson-lead")
    assert tab.press("5").focus("#trend").press("ArrowRight").text("#period h2") == "early"
    assert tab.press("6", "x").value("#side-a") == "late"


@pytest.mark.everywhere
def test_a_saved_page_opens_from_a_file_and_answers_clicks(visit, saved, planted_model):
    tab = visit(saved).switch("early").click("#order-up").type("#search", "bank")
    tab.click("#word .link").click_at(*tab.label("#field-canvas", "b"))
    assert tab.texts("[aria-expanded=true] bdi") == [planted_model.senses("bank")["bank/b"].label]


def test_the_theme_follows_the_system_and_a_choice_is_remembered(visit, live):
    def brightness(tab):
        return int(tab.shapes("rect")[0].get("fill")[1:3], 16)

    tab = visit(live, color_scheme="dark")
    assert brightness(tab) < 50
    tab.click("#theme").page.reload()
    assert brightness(tab) > 200


def test_on_a_phone_every_view_fits_and_results_come_into_sight(visit, live):
    tab = visit(live, size=PHONE)
    assert tab.type("#search", "otter").in_sight("#word h2")
    assert tab.click("#walk-button").in_sight("#walk h2")
    tab.go("view=compare").click("#ranking li:nth-child(30) .word")
    assert tab.in_sight("#shift h2")
    assert tab.go("view=trend&field=bank").click("#trend").in_sight("#period h2")
    assert tab.go("view=field&field=bank").click("#nearest .word").in_sight("#field-input")
    for view in VIEWS:
        tab.go(f"view={view}&word=bank&walk=1&field=bank&beside=river")
        assert tab.run("() => document.documentElement.scrollWidth") == PHONE[0], view
        if view in ("map", "field", "trend", "compare"):
            assert tab.overlaps() == [], view


def test_methods_does_not_take_a_move_on_the_map_for_a_change(visit, live):
    assert "no control for chance" in visit(live, "view=methods").text("article")


def test_an_empty_folder_is_reported(visit, serve, planted_folder, tmp_path, no_training):
    (tmp_path / "nothing").mkdir()
    with pytest.warns(wf.WordfieldWarning, match="nothing"):
        corpus = wf.read([planted_folder / "early", tmp_path / "nothing"])
    assert "nothing" in visit(serve(corpus), fresh=True).click("#left-out summary").text(
        "#left-out"
    )


def test_hostile_text_stays_text(visit, serve, hostile_model):
    corpus = hostile_model.corpus
    tab = visit(serve(hostile_model), "walk=1&zoom=0.25_0.5_0.5", fresh=True)
    assert tab.texts(".group") == list(corpus.groups)
    assert set(tab.places()) == set(corpus.counts) - {"=1+1"} | {"'=1+1"}
    for word in ["constructor", "__proto__", "nan", "007", "dtype", "<b>bold</b>"]:
        assert tab.type("#search", word).texts("#word :is(h2, mark)")[:2] == [word, word]
    assert corpus.books[0] in tab.text("#word cite")
    assert "<b>bold</b>" in [shape.text for shape in tab.shapes("text")]
    tab.click("#field-tab").type("#field-input", "__proto__").type("#beside-input", "<b>bold</b>")
    assert tab.texts("#nearest h3") == ["__proto__", "<b>bold</b>"]
    assert tab.click("#concordance-tab").texts("#lines mark")[0] == "__proto__"
    assert tab.click("#compare-tab").value("#side-a") == next(iter(corpus.groups))
    assert tab.run("() => [window.attacked ?? null, document.images.length]") == [None, 0]
