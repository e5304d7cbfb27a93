"""What holds around every view: the address, the keyboard, themes, phones and hostile text."""

VIEWS = ["word=bank&walk=1", "view=field&field=bank&beside=river", "view=compare", "view=methods"]


def test_the_address_brings_back_the_same_picture(visit, live):
    tab = visit(live).switch("late").click("#order-up").type("#search", "moon")
    tab.click("#map-figure [aria-label='Zoom in']").page.wait_for_url("**zoom=1.5*")
    again = visit(live, tab.page.url.partition("#")[2], fresh=True)
    assert again.download("svg").split("<") == tab.settle().download("svg").split("<")
    assert again.text("#word") == tab.text("#word")


def test_back_returns_to_the_view_before(visit, live):
    tab = visit(live, "order=2").click("#methods-tab")
    tab.page.wait_for_url("**view=methods*")
    tab.page.go_back()
    tab.page.wait_for_selector("#map")
    assert tab.text("#order") == "2"


def test_a_mangled_address_falls_back_to_the_defaults(visit, live):
    usual = visit(live).places()
    tab = visit(live, "view=x&order=99&weighting=y&off=9-99999999999,z&zoom=NaN_1&walk=-1")
    assert tab.places() == usual


def test_the_keyboard_works_everything(visit, live):
    tab = visit(live)
    keys = tab.page.keyboard
    for key in "]]w":
        keys.press(key)
    assert tab.text("#walk h2") == "A walk of order 3"
    keys.press("/")
    keys.type("sword\n")
    assert tab.text("#word h2") == "sword"
    tab.page.focus("#map")
    for key in ["+", "ArrowRight"]:
        keys.press(key)
    tab.page.wait_for_url("**zoom=1.5_0.53*")
    keys.press("2")
    tab.settle().page.focus("#field-canvas")
    keys.press("Enter")
    assert tab.texts("#responding .word")


def test_the_theme_follows_the_system_and_the_button(visit, live):
    def brightness(tab):
        return int(tab.shapes("rect")[0].get("fill")[1:3], 16)

    tab = visit(live)
    tab.page.emulate_media(color_scheme="dark")
    tab.page.wait_for_selector("[data-theme=dark]")
    assert brightness(tab) < 50
    assert brightness(tab.click("#theme")) > 200


def test_every_view_fits_a_phone(visit, live):
    tab = visit(live, viewport={"width": 360, "height": 740})
    for state in VIEWS:
        assert tab.go(state).page.evaluate("document.documentElement.scrollWidth") == 360, state


def test_on_a_phone_a_swipe_scrolls_the_page_and_leaves_the_map(visit, live):
    tab = visit(live, viewport={"width": 360, "height": 740}, has_touch=True, is_mobile=True)
    before, touch = tab.download("svg"), tab.page.context.new_cdp_session(tab.page)
    for step, kind in enumerate(["touchStart", *["touchMove"] * 5]):
        finger = {"x": 200, "y": 450 - 20 * step}
        touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [finger]})
    tab.page.wait_for_function("scrollY > 0")
    assert tab.settle().download("svg") == before


def test_a_server_that_has_gone_is_reported(visit, live):
    tab = visit(live)
    with tab.page.route("**/api/**", lambda route: route.abort()):
        assert "explorer has stopped" in tab.go("order=7").text("#map-message")


def test_hostile_text_stays_text(visit, serve, hostile_model):
    corpus = hostile_model.corpus
    tab = visit(serve(hostile_model), "walk=1&zoom=0.25_0.5_0.5", fresh=True)
    assert tab.texts(".group") == list(corpus.groups)
    assert set(tab.places()) == set(corpus.counts) - {"=1+1"} | {"'=1+1"}
    for word in ["constructor", "__proto__", "nan", "007", "dtype", "<b>bold</b>"]:
        assert tab.type("#search", word).texts("#word :is(h2, mark)")[:2] == [word, word]
    assert corpus.books[0] in tab.text("#word cite >> nth=0")
    assert "<b>bold</b>" in [shape.text for shape in tab.shapes("text")]
    tab.click("#field-tab").type("#field-input", "__proto__").type("#beside-input", "<b>bold</b>")
    assert tab.texts("#nearest h3") == ["__proto__", "<b>bold</b>"]
    assert tab.click("#compare-tab").texts("#side-a option")[:2] == list(corpus.groups)
    assert tab.page.evaluate("[window.attacked, document.images.length]") == [None, 0]
