"""Fields, senses and the comparison in a browser, held to the library's own answers.

A saved page works fields out in JavaScript, so these tests also hold that twin to the Python.
"""

import numpy as np
import pytest

import wordfield as wf
from wordfield.fields import weighted_words

TEXTS = ["river + financial", "2 * sword - 0.5 moon", "The otter, on the Shore of a zzz river!"]


def of_kind(rows, kind, field=None):
    return [row for row in rows if row["kind"] == kind and field in (None, row["field"])]


def numbers(rows, *columns):
    return np.array([[float(row[column]) for column in columns] for row in rows])


def corners(path):
    return np.array([point.split(",") for point in path.get("d").replace("M", " ").split()], float)


def summits(tab):
    """Where on the screen the triangles that mark peaks are. The last one is the key's."""
    box = tab.page.locator("#field-canvas").bounding_box()
    triangles = [path for path in tab.shapes("path") if path.get("stroke-width") == "0.8"][:-1]
    return [np.add([box["x"], box["y"]], corners(path)[:3].mean(axis=0)) for path in triangles]


@pytest.mark.parametrize("text", TEXTS)
def test_a_sum_stands_beside_a_word_with_their_similarity(visit, either, planted_model, text):
    fields = planted_model.fields
    tab = visit(either, "view=field").type("#field-input", "Bank").type("#beside-input", text)
    shown = float(tab.text("#similarity strong").replace("−", "-"))
    assert shown == pytest.approx(fields.similarity("bank", fields.parse(text)), abs=0.006)
    rows = tab.rows()
    for typed in ("Bank", text):
        field = fields.parse(typed)
        nearest = fields.most_similar(weighted_words(typed, planted_model.corpus.vocabulary))
        listed = of_kind(rows, "nearest word", typed)
        assert [row["words"] for row in listed] == [word for word, _ in nearest]
        assert numbers(listed, "value")[:, 0] == pytest.approx([s for _, s in nearest], abs=1e-3)
        located = numbers(of_kind(rows, "location", typed), "x", "y", "value")
        np.testing.assert_allclose(located, np.c_[field.locations, field.weights], atol=1e-5)


@pytest.mark.parametrize("text", ["bank", "moon", "river + sword"])
def test_peaks_carry_the_words_that_live_on_them(visit, either, planted_model, text):
    fields = planted_model.fields
    tab = visit(either, "view=field").type("#field-input", text)
    peaks, rows = fields.peaks(fields.parse(text)), of_kind(tab.rows(), "peak")
    assert [row["words"].split() for row in rows] == [peak.words for peak in peaks]
    expected = [[*peak.location, peak.height] for peak in peaks]
    np.testing.assert_allclose(numbers(rows, "x", "y", "value"), expected, atol=1e-3)
    names = [shape.text for shape in tab.shapes("text") if shape.get("font-weight")]
    assert peaks[0].words[0] in [name.split(", ")[0] for name in names]


def test_each_contour_follows_one_height_of_the_field(visit, live, planted_model):
    tab, fields = visit(live, "view=field&field=moon"), planted_model.fields
    frame = tab.shapes("rect")[1]
    corner, size = (
        np.array([float(frame.get(n)) for n in names]) for names in ("xy", ("width", "height"))
    )
    low, high = fields.extent
    heights = []
    for path in tab.shapes("path"):
        if path.get("stroke-width") == "0.6":
            pixels = corners(path)
            pixels = pixels[(np.abs(pixels - corner - size / 2) < size / 2).all(axis=1)]
            offsets = (pixels - corner - size / 2) * [1, -1] / size.min()
            heights.append(fields["moon"]((low + high) / 2 + offsets * (high - low)))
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

    once, thrice = colours(visit(live, "view=field&field=moon&beside=3 * moon"))
    assert 0 < len(once) < len(thrice)
    assert once == thrice[: len(once)]


def test_the_plane_is_named_by_its_topics(visit, either, topics):
    written = {shape.text.split(", ")[0] for shape in visit(either, "view=field").shapes("text")}
    assert all(written & set(words) for words in topics.values())


def test_half_a_word_says_why_and_keeps_the_last_field(visit, either):
    tab = visit(either, "view=field&field=river")
    before = tab.rows()
    assert "Near spellings: river" in tab.type("#field-input", "rive").text("#field-problem")
    assert tab.rows() == before
    assert "cancel out" in tab.type("#beside-input", "moon - moon").text("#beside-problem")
    assert 'must follow "+"' in tab.type("#beside-input", "river +").text("#beside-problem")


def test_a_click_lists_the_words_that_respond_there(visit, either, planted_model):
    tab = visit(either, "view=field").click("#field-canvas")
    [place] = np.unique(numbers(of_kind(tab.rows(), "responding word"), "x", "y"), axis=0)
    expected = planted_model.fields.responding(place)
    assert tab.texts("#responding .word") == [word for word, _ in expected]


def test_a_click_on_a_peak_opens_the_passages_of_its_sense(visit, either, planted_model, topics):
    tab = visit(either, "view=field&field=bank")
    both = [set(topics[name]) - {"bank"} for name in ("river", "money")]
    peaks = zip(planted_model.fields.peaks("bank"), summits(tab), strict=True)
    clear = [(t, place) for peak, place in peaks for t in both if len(t & set(peak.words)) > 3]
    assert clear
    for topic, place in clear:
        tab.page.mouse.click(*place)
        passages = tab.texts(".sense:has([aria-expanded=true]) .passages p:visible")
        assert len(passages) > 1
        assert all(topic & set(passage.lower().split()) for passage in passages)


def test_toggling_books_updates_the_shares_and_the_passages(visit, either, planted_model):
    senses, tab = planted_model.senses("bank"), visit(either, "view=field&field=bank&sense=1")
    assert tab.texts(".sense > button bdi") == [sense.label for sense in senses]
    assert tab.texts(".share") == [f"{sense.share:.0%}" for sense in senses]
    tab.switch("early")
    assert tab.texts(".share") == [f"{share:.0%}" for share in senses.shares("late")]
    assert numbers(of_kind(tab.rows(), "sense"), "value")[:, 0].tolist() == senses.counts("late")
    assert set(tab.texts("#senses cite bdi")) <= set(planted_model.corpus.groups["late"])
    assert "does not occur" in tab.switch("late").text("#senses")


def test_the_comparison_ranks_the_words_and_shows_the_evidence(visit, either, planted_model):
    found, tab = wf.compare(planted_model, "early", "late"), visit(either, "view=compare")
    rows = tab.rows()
    assert [row["word"] for row in rows] == [shift.word for shift in found[:40]]
    expected = [[shift.shift, shift.q, shift.count_a, shift.count_b] for shift in found[:40]]
    columns = "shift", "q", "count in early", "count in late"
    np.testing.assert_allclose(numbers(rows, *columns), expected, rtol=1e-5)
    assert found.summary in tab.text("#compare-caption")
    shift = found[20]
    tab.click("#ranking .word >> nth=20")
    assert tab.texts("#shift .word") == [*shift.neighbours_a, *shift.neighbours_b]
    assert tab.texts("#shift cite")[0].startswith(shift.passages_a[0].book)
    assert shift.word in [shape.text for shape in tab.shapes("text") if shape.get("font-weight")]


def test_single_books_are_compared_and_overlapping_sides_refused(visit, live, planted_model):
    books, tab = planted_model.corpus.books, visit(live, "view=compare")
    tab.page.select_option("#side-b", label=books[0])
    assert "one side only" in tab.text("#compare-message")
    tab.page.select_option("#side-a", label=books[3])
    assert tab.texts("#ranking .word")[0] == wf.compare(planted_model, books[3], books[0])[0].word
    assert "never seen" in tab.type("#compare-search", "zzz").text("#shift")
