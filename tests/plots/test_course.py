from types import SimpleNamespace

import numpy as np
import pytest
from PIL import Image

import wordfield as wf
from wordfield.plots import Course, plot_course


def planted(ordered=True, last_units=1, **more):
    """A railway sense is absent from three periods, and the last period is one short text."""

    def row(period, share):
        rate, thin = 100 * share, period == 5
        ends = {"low": max(share - 0.1, 0), "high": min(share + 0.1, 1) if share else 0.9}
        rates = {"per_million_low": rate / 2, "per_million_high": 9000 if thin else rate + 20}
        counts = {"count": rate, "units": last_units if thin else 9}
        return SimpleNamespace(share=share, per_million=rate, **counts, **ends, **rates, **more)

    shares = [0, 0, 0, 0.6, 0.7, 0.8]
    rows = [row(k, share) for k, late in enumerate(shares) for share in (1 - late, late)]
    periods, names = [f"18{k}0" for k in range(6)], ["retinue", "railway"]
    rise = ("railway rises at 1830", 2.5, 2, 3) if ordered else None
    return Course("train", "year", periods, ordered, names, rows, "Share", "", rise)


def key(figure):
    return [text.get_text() for text in figure.legends[0].get_texts()]


def test_thin_periods_and_absent_senses_do_not_take_over():
    figure = plot_course(planted())
    shares, rates = figure.axes
    assert key(figure) == ["retinue", "railway", "rests on one text", "railway rises at 1830"]
    assert "rests on one author" in key(plot_course(planted()._replace(unit="author")))
    assert 120 <= rates.get_ylim()[1] < 150
    [band] = shares.collections[2].get_paths()
    assert set(band.vertices[:, 0]) == {3, 4}
    assert [2.5, 2.5] in [list(line.get_xdata()) for line in shares.lines]


@pytest.mark.parametrize("ordered", [True, False])
def test_a_figure_fits_a_journal(ordered, tmp_path):
    options = {"ylabel": "Anteil", "measure": "share", "greyscale": True, "bands": False}
    course = planted(ordered).titled("", "Jahr")
    figure = plot_course(course, tmp_path / "a.png", size=(3.3, 2.5), **options)
    pixels = np.array(Image.open(tmp_path / "a.png").convert("RGB"))
    assert pixels.shape == (750, 990, 3)
    assert not np.ptp(pixels, axis=2).any()
    [axes] = figure.axes
    titles = {axes.get_xlabel(), axes.get_ylabel().removesuffix(" (uses)")}
    assert (titles, figure.get_suptitle()) == ({"Jahr", "Anteil"}, "")
    assert not any(np.isfinite(p.vertices).all() for c in axes.collections for p in c.get_paths())


def test_corrected_shares_are_drawn_over_the_tagged_ones():
    figure = plot_course(planted(corrected=0.5, corrected_low=0.4, corrected_high=0.6))
    lines = [list(line.get_ydata()) for line in figure.axes[0].lines]
    assert lines[0] == [0.5] * 6
    assert [0, 0, 0, 0.6, 0.7, 0.8] in lines
    assert "uncorrected" in key(figure) and "not audited" not in key(figure)


def test_a_period_with_no_audit_is_marked_and_the_last_is_named():
    course = planted(corrected=0.5, corrected_low=0.4, corrected_high=0.6)
    course.rows[0].corrected = course.rows[1].corrected = None
    figure = plot_course(course, size=(2, 4), measure="share")
    assert "not audited" in key(figure)
    assert figure.axes[0].get_xticklabels()[-1].get_text() == "1850"


@pytest.mark.parametrize(
    "bad", [{"size": (85, 60)}, {"size": 3}, {"measure": "x"}, {"ylabel": [*"abc"]}]
)
def test_a_bad_option_is_named(bad):
    with pytest.raises(wf.WordfieldError, match=next(iter(bad))):
        plot_course(planted(), **bad)


def test_the_panels_fill_the_figure_when_no_period_is_thin():
    (figure := plot_course(planted(last_units=9))).draw_without_rendering()
    assert sum(axes.get_position().height for axes in figure.axes) > 0.6
