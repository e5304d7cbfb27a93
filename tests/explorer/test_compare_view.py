"""The comparison in a browser, held to the library's own answers."""

import numpy as np
import pytest

import wordfield as wf


@pytest.fixture(scope="module")
def found(planted_model):
    return wf.compare(planted_model, "early", "late")


def test_the_comparison_ranks_the_words_and_shows_the_evidence(visit, either, found):
    tab = visit(either, "view=compare")
    rows, columns = tab.rows(), ("shift", "q", "count_a", "count_b")
    assert [row["word"] for row in rows] == [shift.word for shift in found]
    expected = [[shift.shift, shift.q, shift.count_a, shift.count_b] for shift in found]
    np.testing.assert_allclose([[float(r[c]) for c in columns] for r in rows], expected, rtol=1e-5)
    assert found.summary in tab.text("#compare-caption")
    shift = found[20]
    tab.type("#compare-search", shift.word.capitalize())
    assert tab.texts("#shift .word") == [*shift.neighbours_a, *shift.neighbours_b]
    assert tab.texts("#shift cite")[0].startswith(shift.passages_a[0].book)
    assert shift.word in [shape.text for shape in tab.shapes("text") if shape.get("font-weight")]
    # In LibreOffice, a text's own outline covers it.
    assert tab.shapes("use") and not any(shape.get("stroke") for shape in tab.shapes("text"))


def test_the_sides_swap(visit, either, found):
    shift = next(shift for shift in found if shift.count_a != shift.count_b)
    tab = visit(either, f"view=compare&moved={shift.word}").click("#swap")
    expected = [f"late · {shift.count_b:,} times", f"early · {shift.count_a:,} times"]
    assert tab.texts("#shift > div > h3") == expected
    assert tab.download("csv")[0] == f"wordfield_compare_late_early_{found.unit}_{shift.word}.csv"
    [row] = [row for row in tab.rows() if row["word"] == shift.word]
    assert int(row["count_a"]) == shift.count_b


def test_keywords_are_listed_for_each_side(visit, live, planted_model):
    tab = visit(live, "view=compare").choose("#compare-unit", "block").click("#keywords .link")
    found = wf.keywords(planted_model, "early", "late", unit="block")
    assert tab.texts("#keywords .word") == [r.word for side in "ab" for r in found.of(side)[:15]]
    assert [row["word"] for row in tab.rows("#keywords .csv")] == [row.word for row in found]
    assert found.method in tab.download("#keywords .methods")[1]


def test_single_books_are_compared_and_overlapping_sides_refused(visit, live, planted_model):
    books, tab = planted_model.corpus.books, visit(live, "view=compare")
    tab.choose("#side-b", books[0])
    assert {(row["from"], row["to"]) for row in tab.rows()} == {("the rest of early", books[0])}
    method = wf.compare(planted_model, books[1], books[0]).method
    assert method in tab.download("methods")[1]
    assert method == tab.rows()[0]["method"] == tab.shapes("desc")[0].text
    assert "one side only" in tab.choose("#side-a", books[0]).text("#compare-message")
    tab.choose("#side-a", books[3])
    assert tab.texts("#ranking .word")[0] == wf.compare(planted_model, books[3], books[0])[0].word
    assert "never seen" in tab.type("#compare-search", "zzz").text("#shift")


def test_the_largest_groups_open_and_each_is_listed_once(visit, serve, no_training):
    sizes = {"none": 2, "Whig": 9, "Green": 1, "Tory": 7}
    texts = {name: "one two three " * 50 * size for name, size in sizes.items()}
    corpus = wf.from_texts(texts, groups={name: [name] for name in texts})
    tab = visit(serve(corpus), "view=compare", fresh=True)
    assert (tab.value("#side-a"), tab.value("#side-b")) == ("Whig", "Tory")
    listed = tab.run("() => [...document.querySelector('#side-a').options].map((o) => o.value)")
    assert listed == ["all the others", *sizes]
