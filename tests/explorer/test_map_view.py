"""The map in a browser. What it shows is held to the library's own answers."""

import numpy as np
import pytest
from browsing import DOWNLOAD, PHONE
from serving import serving, untrained

import wordfield as wf
from wordfield.markov import MapCache, Text, entropy_ladder, traced_walk

WIDE = "zoom=0.25_0.5_0.5"  # far enough out for every word to be in sight


@pytest.fixture(scope="module")
def cache(planted_corpus):
    return MapCache(planted_corpus)


@pytest.fixture
def shows(cache, planted_corpus):
    """Check that a page shows the map of a state."""

    def shows(tab, *state):
        view, places = cache.view(*state), tab.places()
        words = [planted_corpus.vocabulary.words[word] for word in view.word_ids]
        assert sorted(places) == sorted(words)
        tolerance = 1e-4 * np.abs(view.xy).max()
        np.testing.assert_allclose([places[word] for word in words], view.xy, atol=tolerance)

    return shows


@pytest.fixture(scope="module")
def crowded():
    """Ten groups, with 1,500 words that drift from each to the next."""
    rng = np.random.default_rng(0)
    steps = {
        f"book {n}": (150 * n + rng.zipf(1.3, 8000) + rng.integers(0, 90, 8000)) for n in range(10)
    }
    texts = {name: [f"w{step % 1500}" for step in text] for name, text in steps.items()}
    groups = {f"group {n}": [f"book {n}"] for n in range(10)}
    with untrained(), serving(wf.from_texts(texts, groups=groups, min_count=2)) as url:
        yield url


def test_toggle_order_and_weighting_each_give_their_own_map(visit, either, shows):
    tab = visit(either, WIDE)
    shows(tab, None, 1, "probability")
    shows(tab.switch("early"), "late", 1, "probability")
    shows(tab.click("#order-up"), "late", 2, "probability")
    shows(tab.click("input[value=ppmi]"), "late", 2, "ppmi")


def test_a_single_book_toggles(visit, live, shows, planted_corpus):
    tab = visit(live, WIDE).click("#book-list summary").switch(planted_corpus.books[0])
    shows(tab, planted_corpus.books[1:], 1, "probability")
    assert tab.run("() => document.querySelector('.group input').indeterminate")


def test_with_every_book_off_it_says_so_and_recovers(visit, either, shows):
    tab = visit(either, f"{WIDE}&word=bank&walk=1").switch("early").switch("late")
    assert "Every book is off" in tab.text("#map-message")
    assert "does not occur" in tab.text("#word")
    assert "nothing yet that could be downloaded" in tab.download("csv")[1]
    shows(tab.switch("late"), "late", 1, "probability")
    assert tab.text("#map-message") == ""


def test_after_fast_clicks_and_a_late_reply_the_last_state_shows(visit, live, shows):
    tab, held = visit(live, WIDE, fresh=True), []
    tab.page.route("**/api/map*order=2*", lambda route: held.append(route))
    for _ in range(3):
        tab.page.click("#order-up")
    tab.page.get_by_role("checkbox", name="late").click()
    while not held:
        tab.page.evaluate("null")  # lets Playwright hand over the request
    [late] = held
    late.continue_()
    shows(tab, "early", 4, "probability")
    assert "H(4)" in tab.text("#readout")


def test_points_glide_but_a_download_has_them_at_rest(visit, live):
    expected = visit(live, "weighting=ppmi").download("svg")
    tab, held = visit(live, reduced_motion="no-preference"), []
    tab.page.clock.install(time=0)
    tab.page.clock.pause_at(60)
    tab.page.route("**/api/map*", lambda route: held.append(route))
    tab.run("() => document.querySelector('input[value=ppmi]').click()")
    tab.run(f"() => {{ ({DOWNLOAD})('#save-svg').then((file) => {{ window.file = file }}) }}")
    while not held:
        tab.run("() => null")  # lets Playwright hand over the request
    held[0].continue_()
    tab.until_says("#map-caption", "PPMI").page.clock.run_for(50)
    assert tab.until("() => window.file").run("() => file") == expected

    tab.run("""async () => {
        const { Cloud } = await import("./map/cloud.js");
        const [cloud, theme] = [new Cloud(2, []), (await import("./page/theme.js")).readTheme()];
        const frame = [[0, 0], [1, 1]], box = { left: 0, top: 0, right: 9, bottom: 9 };
        const rest = { frame, counts: [9, 9], source: [0, 0], lean: [0, 0], rank: [0, 1] };
        window.show = (ids, xy) => cloud.show({ ids, xy, ...rest });
        window.dots = () => {
            const { x, alpha } = cloud.project({ originX: 0, scaleX: 1, zoom: 1, box }, theme, 1);
            return [...x, ...alpha];
        };
        show([0, 1], [0, 0, 1, 1]);
    }""")
    tab.page.clock.run_for(1000)
    tab.run("() => show([0], [1, 1])")
    tab.page.clock.run_for(450)
    assert tab.run("() => dots()") == pytest.approx([0.5, 1, 1, 0.5])  # one moves, and one fades


def test_the_place_is_kept_and_the_caption_counts_what_is_drawn(visit, crowded):
    def counted(tab):
        drawn = len(next(layer for layer in tab.shapes("g") if layer.get("class") == "dots"))
        assert tab.text("#map-caption").startswith(f"{drawn} of 1,500 words")
        return drawn

    tab = visit(crowded, "weighting=hellinger")
    word = next(iter(tab.places()))
    tab.page.mouse.move(*tab.label("#map", word))
    tab.page.mouse.wheel(0, -1000)
    tab.page.wait_for_url("**zoom=*")
    zoomed, near = tab.address(), set(tab.places())
    assert tab.click_at(*tab.label("#map", word)).click("#word .close").address() == zoomed
    assert counted(tab) == len(near) > 30
    assert counted(tab.click("input[value=ppmi]")) >= 30
    assert len(near & set(tab.places())) > len(tab.places()) / 2
    assert tab.back().address() == zoomed
    tab.click_at(*tab.label("#map", word)).click("input[value=probability]")
    assert counted(tab) >= 30
    assert tab.label("#map", word)


def test_the_readout_and_the_axes_are_the_librarys(visit, either, cache, planted_corpus):
    tab = visit(either, "order=2").switch("late")
    rung = entropy_ladder(planted_corpus, "early")[2]
    assert f"H(2) = {rung.entropy:.2f}" in tab.text("#readout")
    assert f"{rung.held_out:.2f} bits" in tab.text("#ladder-note")
    written = [shape.text.split(", ")[0] for shape in tab.shapes("text") if shape.get("font-style")]
    assert written == [end[0] for axis in cache.view("early", 2).axes for end in axis if end]


def test_the_walk_is_written_traced_and_its_copies_marked(visit, either, planted_corpus):
    tab = visit(either, "order=4").click("#walk-button")
    walk = traced_walk(Text(planted_corpus), 4, length=40, seed=1)
    copies = [" ".join(walk.words[copy.start : copy.stop]) for copy in walk.copied]
    assert copies
    assert tab.texts("#walk mark")[0] == copies[0]
    assert tab.texts("#walk li")[0] == f"{walk.copied[0].book}, {walk.copied[0].place}"
    steps = [path for path in tab.shapes("path") if path.get("opacity")]
    assert len(steps) == len(walk.words) - 1


def test_a_search_shows_counts_next_words_neighbours_and_passages(
    visit, either, cache, planted_corpus
):
    tab = visit(either, "order=3").type("#search", " Otter ")
    otter = planted_corpus.vocabulary.index["otter"]
    counts = planted_corpus.book_counts()[:, [otter]].toarray().reshape(2, 2).sum(axis=1)
    assert tab.texts("#word .bar .number") == [f"{1e6 * n / 19_200:,.0f} ({n})" for n in counts]
    assert tab.texts("#word h3")[:2] == ["Uses per million words (and count)", "Within 3 words"]
    assert "Within 3 words: " in tab.written()
    assert "share_within_3_words" in tab.rows()[0]
    lists = cache.next_words(otter, None, 3), cache.neighbours(otter, None, 3, "probability")
    for column, expected in enumerate(lists, 1):
        shown = tab.texts(f"#word .columns > :nth-child({column}) .word")
        assert shown[:5] == [word for word, _ in expected[:5]]
    passages = planted_corpus.passages(planted_corpus.positions(otter))
    cited = set(tab.texts("#word cite"))
    assert cited
    assert cited <= {passage.citation for passage in passages}


def test_a_missing_word_says_why(visit, either):
    said = visit(either).type("#search", "rivre").text("#word")
    assert "never seen" in said
    assert "Near spellings: river" in said


def test_hover_names_a_word_and_a_click_opens_it(visit, live):
    tab = visit(live)
    word = next(iter(tab.places()))
    tab.page.mouse.move(*tab.label("#map", word))
    assert tab.text("#tooltip b") == word
    assert tab.click_at(*tab.label("#map", word)).text("#word h2") == word


def test_labels_never_overlap_and_zooming_brings_more(visit, crowded):
    tab = visit(crowded, "weighting=hellinger")

    def labels():
        assert tab.overlaps() == []
        return set(tab.written().split()) & set(tab.places())

    far, all_words = labels(), tab.places()
    tab.page.mouse.move(*tab.label("#map", next(word for word in all_words if word in far)))
    tab.page.mouse.wheel(0, -600)
    tab.page.wait_for_url("**zoom=*")
    near, in_sight = labels(), tab.places()
    assert len(in_sight) < len(all_words)
    assert len(near) > len(far & set(in_sight)) > 0


def test_ten_groups_have_ten_colours_in_the_legend(visit, crowded):
    tab = visit(crowded)
    names = [shape.text for shape in tab.shapes("text")]
    assert {*(f"group {n}" for n in range(10)), "shared"} <= set(names)
    swatches = [shape.get("fill") for shape in tab.shapes("circle") if float(shape.get("cy")) < 40]
    assert len(set(swatches)) == 11


def test_dragging_pans_and_pinching_zooms(visit, live):
    tab = visit(live, has_touch=True)
    word = next(iter(tab.places()))
    x, y = tab.label("#map", word)
    tab.page.mouse.move(600, 400)
    tab.page.mouse.down()
    tab.page.mouse.move(590, 408, steps=2)
    tab.page.mouse.up()
    assert tab.label("#map", word) == pytest.approx((x - 10, y + 8), abs=0.1)
    touch = tab.page.context.new_cdp_session(tab.page)
    for kind, reach in [("touchStart", 50), ("touchMove", 100)]:
        fingers = [{"x": 550, "y": 400, "id": 0}, {"x": 550 + reach, "y": 400, "id": 1}]
        touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": fingers})
    tab.page.wait_for_url("**zoom=2_*")


def test_a_tap_opens_a_word_and_a_swipe_scrolls_the_page(visit, live):
    tab = visit(live, size=PHONE, has_touch=True, is_mobile=True)
    word = next(word for word in tab.places() if word in tab.written().split())
    before, touch = tab.download("svg"), tab.page.context.new_cdp_session(tab.page)
    for step, kind in enumerate(["touchStart", *["touchMove"] * 5]):
        finger = {"x": 200, "y": 450 - 10 * step}
        touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [finger]})
    touch.send("Input.dispatchTouchEvent", {"type": "touchCancel", "touchPoints": []})
    assert tab.until("() => scrollY > 0").download("svg") == before
    tab.page.touchscreen.tap(*tab.label("#map", word))
    assert tab.until_says("#word h2", word).in_sight("#word h2")


def test_next_words_are_shares_of_all_that_follow_rare_ones_too(visit, serve, no_training):
    text = " ".join(f"begat sons begat x{n} begat y{n} begat z{n}" for n in range(10))
    tab = visit(serve(wf.from_texts({"one": text}, min_count=5)), "word=begat", fresh=True)
    assert tab.texts("#word .columns > :first-child li") == ["sons\n25%"]


def test_a_copy_that_starts_inside_another_is_cited_too(visit, serve, no_training):
    corpus = wf.from_texts({"first": "a b c d e f g", "second": "e f g h i j k"}, min_count=1)
    tab = visit(serve(corpus), "order=3&walk=1", fresh=True)
    assert "second, line 1, from “e f”" in tab.texts("#walk li")


def test_fit_shows_every_word_and_long_names_are_whole(visit, serve, no_training):
    name = "The collected letters and papers of a very long-winded learned society, second series"
    texts = {"one": "a b c a c b b a c c a " * 20, "two": "a b gone c b gone a c gone " * 20}
    corpus = wf.from_texts(texts, groups={name: ["one"], "B": ["two"]})
    tab = visit(serve(corpus), "zoom=9_0.1_0.1", size=PHONE).click("[data-zoom='0']")
    assert set(tab.places()) == set(corpus.counts) <= set(tab.written().split())
    assert name in tab.written()
    assert tab.run("() => document.documentElement.scrollWidth") == PHONE[0]


def test_only_tab_puts_a_group_in_the_spotlight(visit, live):
    def faint(tab):
        return [dot for dot in tab.shapes("circle") if dot.get("fill-opacity") == "0.05"]

    tab = visit(live).focus(".group input")
    assert not faint(tab.press("]", "Shift"))
    assert faint(tab.press("Tab", "Shift+Tab"))


def test_downloads_hold_what_is_on_screen_and_are_named_for_it(
    visit, either, cache, planted_corpus
):
    otter = planted_corpus.vocabulary.index["otter"]
    tab = visit(either, "order=2&word=otter").switch("early")
    name, _ = tab.download("csv")
    assert name == "wordfield_map_order-2_probability_otter_all-but-early.csv"
    [row] = [row for row in tab.rows() if row["word"] == "otter"]
    assert (row["books"], row["order"]) == ("all but early", "2")
    assert f"({row['count in late']})" in tab.text("#word .bars")
    assert "books: all but early" in tab.written()
    # A saved page has these two lists for all the books only, and every label must say so.
    title, column = (", in all the books", "_in_all_books") if "file:" in either else ("", "")
    nearest, cosine = cache.neighbours(otter, None if title else "late", 2, "probability")[0]
    assert f"Neighbours{title}" in tab.texts("#word h3")
    assert f"Neighbours{title}: {nearest}" in tab.written()
    [row] = [row for row in tab.rows() if row["word"] == nearest]
    assert float(row[f"cosine{column}"]) == pytest.approx(cosine, abs=0.006)


def test_the_word_last_chosen_goes_along_to_the_next_view(visit, live):
    tab = visit(live, "word=bank", fresh=True).click("#field-tab")
    assert tab.value("#field-input") == "bank"
    tab.type("#field-input", "moon").click("#map-tab").click("#field-tab")
    assert tab.value("#field-input") == "moon"
    tab.click("#map-tab").type("#search", "sword").click("#field-tab")
    assert tab.value("#field-input") == "sword"


def test_a_long_word_in_a_list_stays_whole(visit, live):
    heights = visit(live, "word=bank", fresh=True).run(
        """() => [...document.querySelectorAll("#word .scored .word")].map((word, i) => {
            if (i % 2) word.textContent = "representatives";
            return word.offsetHeight;
        })"""
    )
    assert len(set(heights)) == 1
