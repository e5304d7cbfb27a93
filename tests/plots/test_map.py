from importlib.resources import files
from itertools import combinations
from xml.etree import ElementTree

import numpy as np
import pytest
from matplotlib.colors import to_hex

import wordfield as wf
from wordfield.markov import MapCache
from wordfield.plots._map import _markers
from wordfield.plots._style import GROUP_COLOURS, SHARED_COLOUR


def grouped(books):
    texts = {name: text.split() for name, text in books.items()}
    return wf.from_texts(texts, groups={book: [book] for book in books}, min_count=1)


def key_of(figure):
    legend = figure.legends[0]
    pairs = zip(legend.get_texts(), legend.legend_handles, strict=True)
    return {text.get_text(): dot.get_color() for text, dot in pairs}


def test_labels_fill_the_map_sit_at_their_words_and_never_overlap():
    bible = files("wordfield.corpus") / "sample" / "Bible"
    corpus = wf.read([bible / "Ruth.txt.xz", bible / "Mark.txt.xz"], min_count=5)
    axes = wf.plot_map(corpus, books="Mark", order=3, weighting="ppmi").axes[0]
    view = MapCache(corpus).view("Mark", 3, "ppmi")
    assert 80 <= len(axes.texts) < len(view.word_ids)  # There is room for about 90.
    assert (
        axes.texts[0].get_text() == corpus.vocabulary.words[view.word_ids[view.label_rank == 0][0]]
    )
    for label in axes.texts:
        row = view.word_ids.searchsorted(corpus.vocabulary.index[label.get_text()])
        assert np.array_equal(label.xy, view.xy[row])
    boxes = [label.get_window_extent() for label in axes.texts]
    assert not any(a.overlaps(b) for a, b in combinations(boxes, 2))
    low, high = view.axes[0]
    assert high
    assert all(word in axes.get_xlabel() for word in low[:3] + high[:3])


def test_every_cluster_has_a_label(planted_corpus, topics):
    named = {t.get_text() for t in wf.plot_map(planted_corpus, weighting="ppmi").axes[0].texts}
    assert all(named & set(words) - {"bank"} for words in topics.values())


def test_named_points_show_their_source_by_shape_too():
    figure = wf.plot_map(grouped({"a": "x s x s", "b": "y s y s"}))
    assert [dot.get_marker() for dot in figure.legends[0].legend_handles] == ["s", "^", "o"]
    view = MapCache(grouped({"a": "x s x s", "b": "y s y s"})).view()
    assert _markers(view).tolist() == ["o", "s", "^"]  # s, x and y


def test_hue_marks_the_source_and_stays_with_it():
    corpus = grouped({"off": "z s z", "a": "x s x s", "b": "y s y s"})
    figure = wf.plot_map(corpus, books=["a", "b"])
    assert key_of(figure) == {"a": GROUP_COLOURS[1], "b": GROUP_COLOURS[2], "shared": SHARED_COLOUR}
    drawn = {to_hex(colour) for colour in figure.axes[0].collections[0].get_facecolors()}
    assert drawn == set(key_of(figure).values())


def test_groups_past_the_last_colour_share_it():
    key = key_of(wf.plot_map(grouped({f"g{i}": f"w{i} s w{i}" for i in range(12)})))
    assert list(key)[8:] == ["g8", "3 others", "shared"]
    assert key["3 others"] == GROUP_COLOURS[9]


def test_words_and_names_stay_text(tmp_path):
    corpus = grouped({"$\\bad{$": "$\\nothing$ <b>--&\x01 " * 3, "_b": "x y x $\\nothing$ x"})
    figure = wf.plot_map(corpus, tmp_path / "map.svg")
    assert list(key_of(figure)) == ["$\\bad{$", "_b", "shared"]
    assert "$\\nothing$" in [label.get_text() for label in figure.axes[0].texts]
    assert ElementTree.parse(tmp_path / "map.svg").getroot().tag.endswith("svg")


def test_one_word_is_a_map_and_none_is_a_message():
    corpus = grouped({"one": "a a a"})
    assert [label.get_text() for label in wf.plot_map(corpus).axes[0].texts] == ["a"]
    with pytest.raises(wf.WordfieldError, match="no words"):
        wf.plot_map(corpus, books=[])
