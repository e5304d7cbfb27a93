"""Fields and senses in a browser, held to the library's own answers.

A saved page works fields out in JavaScript, so these tests also hold that twin to the Python.
"""

import numpy as np
import pytest

from wordfield.fields import read_terms

SIGNS = {
    "bank/b + loan": "++",
    "2*sword−0.5 moon – star": "+--",
    "The otter - on the Shore -- of a zzz river!": "+++++++",
}


def of_kind(rows, kind, field=None):
    return [row for row in rows if row["kind"] == kind and field in (None, row["field"])]


def numbers(rows, *columns):
    return np.array([[float(row[column]) for column in columns] for row in rows])


def corners(path):
    return np.array([point.split(",") for point in path.get("d").replace("M", " ").split()], float)


def peak_of(tab, key):
    return tab.label("#field-canvas", key.rpartition("/")[2])


@pytest.mark.filterwarnings("ignore:Left out")
@pytest.mark.parametrize("text", SIGNS)
def test_a_sum_stands_beside_a_word_with_their_similarity(visit, either, planted_model, text):
    fields = planted_model.fields
    tab = visit(either, "view=field&draw=word").type("#field-input", "Bank")
    tab.type("#beside-input", text)
    assert ("vocabulary: on, zzz" in tab.text("#beside-problem")) == ("zzz" in text)
    shown = float(tab.text("#similarity strong").replace("−", "-"))
    assert shown == pytest.approx(fields.similarity("bank", fields.parse(text)), abs=0.006)
    rows = tab.rows()
    for typed in ("Bank", text):
        field = fields.parse(typed)
        terms, _ = read_terms(typed, planted_model.corpus.vocabulary, fields.sense_key)
        assert "".join("+" if weight > 0 else "-" for _, weight in terms) == SIGNS.get(typed, "+")
        listed = of_kind(rows, "nearest word", typed)
        # Other tests ask for the senses of queries, which a page saved before them cannot hold.
        nearest = [
            (word, score)
            for word, score in fields.most_similar(terms, topn=99, senses=True, words=0)
            if word.partition("/")[0] in fields.key_to_index
            or any(r["words"] == word for r in listed)
        ][:10]
        assert [row["words"] for row in listed] == [word for word, _ in nearest]
        assert numbers(listed, "value")[:, 0] == pytest.approx([s for _, s in nearest], abs=1e-3)
        located = numbers(of_kind(rows, "location", typed), "x", "y", "value")
        np.testing.assert_allclose(located, np.c_[field.locations, field.weights], atol=1e-5)


@pytest.mark.parametrize("text", ["bank", "moon", "river + sword"])
def test_peaks_carry_the_words_that_live_on_them(visit, either, planted_model, text):
    fields = planted_model.fields
    tab = visit(either, "view=field&draw=word").type("#field-input", text)
    peaks, rows = fields.peaks(fields.parse(text)), of_kind(tab.rows(), "peak")
    assert [row["words"].split() for row in rows] == [peak.words for peak in peaks]
    expected = [[*peak.location, peak.height] for peak in peaks]
    np.testing.assert_allclose(numbers(rows, "x", "y", "value"), expected, atol=1e-3)
    names = [shape.text for shape in tab.shapes("text") if shape.get("font-weight")]
    assert peaks[0].words[0] in [name.split(", ")[0] for name in names]


def test_each_contour_follows_one_height_of_the_field(visit, live, planted_model):
    tab, fields = visit(live, "view=field&draw=word&field=moon"), planted_model.fields
    frame = tab.shapes("rect")[1]
    corner, size = (
        np.array([float(frame.get(n)) for n in names]) for names in ("xy", ("width", "height"))
    )
    # The two heaviest locations tell where the plane lies on the screen.
    discs = [disc for disc in tab.shapes("circle") if disc.get("opacity") == "0.85"][:2]
    first, second = np.array([[float(disc.get(n)) for n in ("cx", "cy")] for disc in discs])
    places = fields["moon"].locations[np.argsort(-fields["moon"].weights)[:2]]
    scale = np.linalg.norm(places[1] - places[0]) / np.linalg.norm(second - first)
    heights = []
    for path in tab.shapes("path"):
        if path.get("stroke-width") == "0.6":
            pixels = corners(path)
            pixels = pixels[(np.abs(pixels - corner - size / 2) < size / 2).all(axis=1)]
            heights.append(fields["moon"](places[0] + (pixels - first) * [scale, -scale]))
    levels = np.array([np.median(along) for along in heights])
    step = np.median(np.diff(levels))
    assert len(levels) > 5
    assert np.diff(levels) == pytest.approx(step, rel=0.2)
    assert np.median([along.std() for along in heights]) < step / 5


def test_both_fields_share_one_scale(visit, live):
    def colours(tab):
        """Of each panel's contours."""
        panels = [group for group in tab.shapes("g") if group.get("clip-path")]
        return [[s.get("fill") for s in p if s.get("stroke-width") == "0.6"] for p in panels]

    once, thrice = colours(visit(live, "view=field&draw=word&field=moon&beside=3 * moon"))
    assert 0 < len(once) < len(thrice)
    assert once == thrice[: len(once)]


def test_the_plane_is_named_by_its_topics(visit, either, topics):
    written = {shape.text.split(", ")[0] for shape in visit(either, "view=field").shapes("text")}
    assert all(written & set(words) for words in topics.values())


@pytest.mark.filterwarnings("ignore:The words of")
def test_half_a_word_says_why_and_keeps_the_last_field(visit, either):
    tab = visit(either, "view=field&field=river")
    before = tab.rows()
    assert "Near spellings: river" in tab.type("#field-input", "rive").text("#field-problem")
    assert tab.rows() == before
    assert "cancel out" in tab.type("#beside-input", "moon - moon").text("#beside-problem")
    assert 'must follow "+"' in tab.type("#beside-input", "river +").text("#beside-problem")
    for text in ("2*moon-star", "sun + moon-star", "sun - moon- star"):
        assert 'write "moon - star"' in tab.type("#beside-input", text).text("#beside-problem")
    assert 'write "moon - loan"' in tab.type("#beside-input", "moon-loan").text(".warnings")


def test_a_click_lists_the_words_that_respond_there(visit, either, planted_model):
    tab = visit(either, "view=field").click("#field-canvas")
    [place] = np.unique(numbers(of_kind(tab.rows(), "responding word"), "x", "y"), axis=0)
    expected = planted_model.fields.responding(place)
    assert tab.texts("#responding .word") == [word for word, _ in expected]


def test_each_peak_is_a_named_sense_and_a_click_opens_it(visit, either, planted_model):
    tab, senses = visit(either, "view=field&field=bank"), planted_model.senses("bank")
    peaks = {peak.sense: peak.location for peak in planted_model.fields.peaks(senses.field)}
    drawn = {r["sense"]: (float(r["x"]), float(r["y"])) for r in of_kind(tab.rows(), "peak")}
    assert len(senses) == len(drawn) == 2
    names = [shape.text for shape in tab.shapes("text") if shape.get("font-weight")]
    for index, sense in enumerate(senses):
        assert drawn[sense.key] == pytest.approx(peaks[sense.key], abs=0.05)
        assert any(len(name) > 1 and sense.label.startswith(name) for name in names)
        tab.click_at(*peak_of(tab, sense.key))
        assert tab.texts("[aria-expanded=true] bdi") == [sense.label]
        own = planted_model.corpus.passages(senses.positions[senses.labels == index])
        cited = tab.texts("[aria-expanded=true] + div cite")
        assert len(cited) > 1
        assert {text.partition(" · ")[0] for text in cited} <= {p.citation for p in own}
    assert "its word field" in tab.click("#draw [value=word]").written()


def test_the_whole_label_of_a_peak_is_clickable(visit, live, planted_model):
    def click_its_end(tab, start):
        names = [shape.text for shape in tab.shapes("text") if shape.get("font-weight")]
        name = next(name for name in names if name.startswith(start))
        x, y = tab.label("#field-canvas", name)
        assert len(name) > 15
        return tab.click_at(x + 3 * len(name), y)

    sense, tab = planted_model.senses("bank")[1], visit(live, "view=field&field=bank")
    assert click_its_end(tab, sense.label[:6]).texts("[aria-expanded=true] bdi") == [sense.label]
    peak = planted_model.fields.peaks(planted_model.fields["sword"])[0]
    rows = click_its_end(tab.go("view=field&draw=word&field=sword"), peak.words[0]).rows()
    place = numbers(of_kind(rows, "responding word"), "x", "y")[0]
    assert place == pytest.approx(peak.location, abs=0.001)


def test_one_key_opens_the_next_sense_and_a_new_word_starts_at_the_top(visit, live):
    def opened(tab):
        return tab.texts("[aria-expanded=true] .badge")

    tab = visit(live, "view=field&field=bank")
    keys = ["n", "n", "ArrowUp", "Tab", "Shift+Tab", "ArrowDown", "p"]
    assert [opened(tab.press(key))[0] for key in keys] == list("abaaaba")
    scrolled = "() => document.getElementById('details').scrollTop"
    tab.run("() => document.getElementById('details').scrollTo(0, 9999)")
    assert tab.run(scrolled) > 100
    assert tab.click("#nearest .word").run(scrolled) == 0


def test_senses_say_how_sure_they_are_and_passages_can_be_random(visit, live, planted_model):
    tab = visit(live, "view=field&field=bank&sense=bank/a")
    assert "of the tags are unsure" in tab.text("#senses")
    clearest = tab.texts("#senses cite")
    drawn = tab.click("#senses .link", "Draw at random").texts("#senses cite")
    assert clearest != drawn != tab.click("#senses .link", "Draw again").texts("#senses cite")
    assert planted_model.senses("moon").verdict in tab.go("view=field&field=moon").text("#senses")


def test_a_query_has_senses_and_shows_its_forms(visit, live, planted_model):
    tab, counts = visit(live, "view=field&field=moon|sword"), planted_model.corpus.counts
    assert f"sword ({counts['sword']})" in tab.text("#senses .forms")
    assert len(of_kind(tab.rows(), "peak")) == len(planted_model.senses("moon|sword")) == 2
    assert "Senses of case:Moon" in tab.go("view=field&field=case:Moon").text("#senses")


def test_no_similarity_is_over_one(visit, either):
    tab = visit(either, "view=field&field=moon&beside=moon %2B star %2B moon %2B sun")
    values = [row for row in tab.rows() if row["kind"] in ("similarity", "nearest word")]
    assert 0.9 < numbers(values, "value").max() <= 1


def test_toggling_books_updates_the_shares_and_the_passages(visit, either, planted_model):
    senses, tab = planted_model.senses("bank"), visit(either, "view=field&field=bank&sense=bank/b")
    assert tab.texts(".sense > button bdi") == [sense.label for sense in senses]
    assert tab.texts(".share") == [f"{sense.share:.0%}" for sense in senses]
    assert {row["group"] for row in of_kind(tab.rows(), "sense in group")} == {"early", "late"}
    tab.switch("early")
    assert all(f"{sense.key}, {sense.label}: " in tab.written() for sense in senses)
    assert "books: all but early" in tab.written()
    books = {row["kind"]: row["books"] for row in tab.rows()}
    assert (books["sense"], books["peak"], books["nearest word"]) == ("all but early", "all", "all")
    assert tab.texts(".share") == [f"{share:.0%}" for share in senses.shares("late")]
    assert numbers(of_kind(tab.rows(), "sense"), "value")[:, 0].tolist() == senses.counts("late")
    assert set(tab.texts("#senses cite bdi:first-child")) <= set(
        planted_model.corpus.groups["late"]
    )
    assert "does not occur" in tab.switch("late").text("#senses")
