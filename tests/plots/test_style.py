import subprocess
import sys
import warnings
from itertools import combinations
from pathlib import Path

import matplotlib as mpl
import numpy as np
import pytest
from matplotlib.figure import Figure
from matplotlib.font_manager import fontManager

import wordfield as wf
from wordfield.plots._figure import Labeller, drawing

SIGNATURES = {"png": b"\x89PNG", "svg": b"<?xml", "PDF": b"%PDF"}


def figure_of(text, path=None):
    with drawing([text], path, None, (2, 1)) as figure:
        figure.subplots().set_title(text)
    return figure


@pytest.fixture
def bundled_fonts_only(monkeypatch):
    bundled = [f for f in fontManager.ttflist if Path(f.fname).is_relative_to(mpl.get_data_path())]
    monkeypatch.setattr(fontManager, "ttflist", bundled)


@pytest.mark.parametrize("kind", SIGNATURES)
def test_bytes_depend_on_neither_the_date_nor_the_users_settings(kind, tmp_path, monkeypatch):
    first, second = tmp_path / f"first.{kind}", tmp_path / f"second.{kind}"
    figure_of("word", first)
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "0")
    with mpl.rc_context({"font.size": 30, "savefig.facecolor": "red"}):
        figure_of("word", second)
        assert mpl.rcParams["font.size"] == 30
    assert first.read_bytes() == second.read_bytes()
    assert first.read_bytes().startswith(SIGNATURES[kind])


def test_a_bad_destination_is_refused(tmp_path):
    with pytest.raises(wf.WordfieldError, match=r"\.png, \.svg or \.pdf"):
        figure_of("word", tmp_path / "figure.jpg")
    with pytest.raises(wf.WordfieldError, match="Cannot write"):
        figure_of("word", tmp_path / "missing" / "figure.png")
    assert not list(tmp_path.iterdir())


@pytest.mark.usefixtures("bundled_fonts_only")
def test_a_letter_that_the_usual_font_lacks_comes_from_another():
    figure = figure_of("λόγος слово の")  # Matplotlib's STIX has this one kana
    assert len(figure.axes[0].title.get_fontfamily()) == 2
    with warnings.catch_warnings(action="error"):
        figure.draw_without_rendering()


@pytest.mark.usefixtures("bundled_fonts_only")
def test_a_letter_that_no_font_has_is_reported_once(tmp_path):
    with pytest.warns(UserWarning) as caught:
        figure_of("漢字", tmp_path / "figure.png")
    assert [str(warning.message)[:26] for warning in caught] == ["No installed font has 字 漢,"]


def test_crowded_labels_are_moved_or_left_out():
    figure = Figure(figsize=(3, 3))
    axes = figure.subplots()
    labeller = Labeller(axes)
    placed = [labeller.add("crowded", xy, [3]) for xy in np.random.default_rng(0).random((80, 2))]
    boxes = [label.get_window_extent() for label in axes.texts]
    assert 10 < sum(placed) == len(boxes) < 80
    assert not any(a.overlaps(b) for a, b in combinations(boxes, 2))
    assert all(axes.bbox.contains(*box.min) and axes.bbox.contains(*box.max) for box in boxes)


def test_a_label_does_not_cut_a_line():
    figure = Figure(figsize=(3, 3))
    axes = figure.subplots()
    labeller = Labeller(axes)
    labeller.keep_line_clear((0.55, 0.1), (0.55, 0.9))
    assert labeller.add("beside", (0.5, 0.5), [3])
    assert axes.texts[0].get_horizontalalignment() == "right"


def test_the_colours_and_results_import_without_matplotlib():
    script = "import sys, wordfield as wf; wf.Trend, wf.Step; sys.exit('matplotlib' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0
