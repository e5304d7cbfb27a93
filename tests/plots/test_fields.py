from itertools import combinations
from types import SimpleNamespace

import numpy as np
import pytest

import wordfield as wf

QUERIES = ["bank", "river + financial - 0.5 * war", "the moon and the sun"]


@pytest.fixture(scope="module")
def panels(planted_model):
    return wf.plot_fields(planted_model, QUERIES, word_fields=True).axes[:3]


def test_panels_share_one_plane_and_one_scale(panels):
    assert [axes.get_title("left") for axes in panels] == QUERIES
    assert len({(axes.get_xlim(), axes.get_ylim()) for axes in panels}) == 1
    scales = [axes.collections[0] for axes in panels]
    assert len({(*scale.levels, scale.norm.vmin, scale.norm.vmax) for scale in scales}) == 1


def test_a_sum_is_said_to_be_one(panels):
    assert [axes.get_xlabel() for axes in panels[:2]] == [
        "",
        "A sum of separate fields: river, financial, war",
    ]
    assert panels[2].get_xlabel() == "A sum of separate fields: the, moon, and, sun"


def test_a_contour_runs_where_the_field_has_its_height(panels, planted_model):
    field, contours = planted_model.fields.parse(QUERIES[1]), panels[1].collections[0]
    bands = zip(contours.levels, contours.levels[1:], contours.get_paths()[1:], strict=False)
    errors = [
        np.maximum(np.abs(field(path.vertices) + 1.5 - (low + high) / 2) / (high - low) - 0.5, 0)
        for low, high, path in bands
        if len(path.vertices)
    ]
    assert np.quantile(np.concatenate(errors), 0.9) < 0.2  # of a band's height


def test_circles_are_the_locations_with_area_by_weight(panels, planted_model):
    bank, circles = planted_model.fields["bank"], panels[0].collections[1]
    weighty = bank.weights > 0
    assert np.array_equal(circles.get_offsets(), bank.locations[weighty])
    assert np.ptp(circles.get_sizes() / bank.weights[weighty]) < 1e-6


def test_peaks_are_named_and_no_label_overlaps(panels, topics):
    bold = [label for label in panels[2].texts if label.get_fontweight() == "bold"]
    assert set(bold[0].get_text().split()) <= set(topics["sky"])
    for axes in panels:
        boxes = [label.get_window_extent() for label in axes.texts]
        assert not any(a.overlaps(b) for a, b in combinations(boxes, 2))


def letters(axes):
    return {text.get_text(): text.get_position() for text in axes.texts if text.get_bbox_patch()}


def names(axes):
    bold = (t for t in axes.texts if t.get_fontweight() == "bold" and not t.get_bbox_patch())
    return {" ".join(text.get_text().split()) for text in bold}


def test_a_word_is_drawn_as_its_senses_lettered_and_named(planted_model, panels):
    senses = planted_model.senses("bank")
    figure = wf.plot_fields(planted_model, ["Bank", "bank/b", "bank/b + sky", "ban*"])
    word, one, mixed, search = figure.axes[:4]
    assert letters(word).keys() == letters(search).keys() == {"a", "b"}
    for sense in senses:
        assert letters(word)[sense.key[-1]] == pytest.approx(sense.location, abs=0.05)
        assert f"{sense.key}, {sense.share:.0%}: {sense.label}" in word.get_xlabel()
    assert names(word) == {sense.label for sense in senses}
    assert names(one) == {senses["bank/b"].label} < names(mixed)
    assert list(letters(one)) == list(letters(mixed)) == ["b"]
    assert (letters(panels[0]), panels[0].get_xlabel()) == ({}, "")
    for axes in (word, mixed):
        for part in (axes._left_title, axes.xaxis.label):
            assert all(figure.bbox.contains(*xy) for xy in part.get_window_extent().corners())


def test_an_edit_is_drawn_as_it_is_and_never_under_the_models_names(planted_model):
    edited = planted_model.senses("bank").split(0).rename(0, "$x$ <b>")
    own, bare = wf.plot_fields(planted_model, {"own": edited, "bare": edited.field}).axes[:2]
    assert sorted(letters(own)) == sorted(letters(bare)) == sorted(s.key[-1] for s in edited)
    assert all(sense.label in own.get_xlabel() for sense in edited)
    assert bare.get_xlabel() == ""


def test_a_field_can_have_any_title(planted_model, tmp_path):
    titled = {"$\\nothing$": 2 * planted_model.fields["bank"]}
    figure = wf.plot_fields(planted_model, titled, tmp_path / "titled.pdf")
    assert figure.axes[0].get_title("left") == "$\\nothing$"
    assert (tmp_path / "titled.pdf").read_bytes().startswith(b"%PDF")


def test_what_cannot_be_drawn_is_named(planted_model):
    with pytest.raises(KeyError, match="river"):
        wf.plot_fields(planted_model, "rivver")
    with pytest.raises(wf.WordfieldError, match="cancel out"):
        wf.plot_fields(planted_model, {"nothing": 0 * planted_model.fields["bank"]})
    for count in (0, 25):
        with pytest.raises(wf.WordfieldError, match=f"1 to 24 fields, not {count}"):
            wf.plot_fields(planted_model, ["bank"] * count)
    solid = SimpleNamespace(fields=SimpleNamespace(locations=np.zeros((5, 10, 3))))
    with pytest.raises(wf.WordfieldError, match="3 dimensions"):
        wf.plot_fields(solid, "a")
