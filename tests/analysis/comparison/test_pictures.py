import numpy as np
import pytest
from matplotlib.text import Annotation

import wordfield as wf
from wordfield.plots import plot_path, plot_shifts


@pytest.fixture(scope="module")
def drifting(book, corpus_of):
    """The word "mouse" belongs to topic a, then a again, then is absent, then belongs to b."""
    homes = {"first": "a0", "second": "a0", "third": "", "fourth": "b0"}
    groups = {
        name: [book(seed, 15_000, {home: "mouse"})]
        for seed, (name, home) in enumerate(homes.items())
    }
    return corpus_of(**groups)


@pytest.fixture(scope="module")
def way(drifting):
    return wf.trace(drifting, "Mouse")


def arrows(axes):
    return [text for text in axes.texts if isinstance(text, Annotation) and text.arrow_patch]


def test_in_the_plane_moved_words_move_and_the_others_stay(swapped):
    picture = swapped.picture(4)
    assert picture.words == [row.word for row in swapped[:4]]
    assert not set(picture.words) & set(picture.background)
    moves = np.linalg.norm(picture.xy_a - picture.xy_b, axis=1)
    drift = np.linalg.norm(picture.background_a - picture.background_b, axis=1)
    assert moves.min() > 5 * np.median(drift)


def test_the_figure_tells_significance_without_colour(swapped):
    picture = swapped.picture(6)
    left, right, *_ = plot_shifts(picture, None, None, False).axes
    drawn = arrows(right)
    np.testing.assert_allclose([arrow.xy for arrow in drawn], picture.xy_b)
    solid = [arrow.arrow_patch.get_linestyle() == "solid" for arrow in drawn]
    assert solid == [True] * 4 + [False] * 2
    np.testing.assert_allclose(left.axis(), right.axis(), atol=0.01)


def test_hostile_names_stay_text_in_the_figure(book, tmp_path):
    word = r"$\frac$<b>"
    texts = {r"$\x$": book(0, 9000, {"a0": word}), "y": book(1, 9000, {"b0": word})}
    wf.compare(wf.from_texts(texts), *texts).plot(tmp_path / "shifts.svg")
    drawn = (tmp_path / "shifts.svg").read_text(encoding="utf-8")
    assert r"$\frac$&lt;b&gt;" in drawn
    assert "<b>" not in drawn


def test_a_path_shows_where_the_meaning_turned(way):
    first, second, third, fourth = way.steps
    assert [step.significant for step in way.steps] == [None, False, None, True]
    assert (third.count, third.xy) == (0, None)
    assert "needs 10 occurrences" in third.note
    assert {word[0] for word in first.neighbours + second.neighbours} == {"a"}
    assert {word[0] for word in fourth.neighbours} == {"b"}
    assert fourth.passage.group == "fourth"
    lengths = np.linalg.norm(np.diff([first.xy, second.xy, fourth.xy], axis=0), axis=1)
    assert lengths[1] > 4 * lengths[0]


def test_a_step_is_the_row_that_compare_gives(drifting, way):
    row = wf.compare(drifting, "second", "fourth").row("mouse")
    assert (way.steps[3].shift, way.steps[3].q) == (row.shift, row.q)


def test_the_path_figure_joins_the_groups_that_have_the_word(way):
    axes = plot_path(way.word, way.steps, None, None, False).axes[0]
    assert [arrow.xy for arrow in arrows(axes)] == [way.steps[1].xy, way.steps[3].xy]
    assert {"first", "second", "fourth"} <= {text.get_text() for text in axes.texts}


def test_a_word_of_one_group_has_no_path(drifting):
    with pytest.raises(wf.WordfieldError, match="at least two groups, and does so in 1"):
        wf.trace(drifting, "mouse", ["second", "third"])
