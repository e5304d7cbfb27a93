"""The tree and the tagger, on points whose answers are planted."""

import numpy as np
import pytest

from wordfield.contexts import Geometry
from wordfield.senses import UNLABELLED, Tagger, cluster
from wordfield.senses._clustering import distances
from wordfield.vectors import unit

GEOMETRY = Geometry(space=1, threshold=0.2, sharpness=17, borrowed=4)


def cloud(means, sizes, noise=1.0):
    """Points of length one around these means, and the mean of each."""
    labels = np.arange(len(sizes)).repeat(sizes)
    centres = unit(np.pad(np.array(means, float), [(0, 0), (0, 200 - len(means[0]))]))
    spread = noise * np.random.default_rng(0).standard_normal((len(labels), 200)) / 200**0.5
    return np.float32(unit(centres[labels] + spread)), labels


@pytest.mark.parametrize("noise", [0.3, 1.5])
def test_the_distance_is_that_of_the_true_means_whatever_the_noise(noise):
    points, labels = cloud([[1, 0], [0.6, 0.8]], [60, 60], noise)
    assert distances(points, labels)[0, 1] == pytest.approx(0.4, abs=0.04)


def test_the_threshold_joins_near_clusters_and_the_tree_keeps_them_apart():
    points, labels = cloud([[1, 0, 0], [1, 0.5, 0], [0, 0, 1]], [100, 60, 40], 0.5)
    tree = cluster(points)
    assert sorted(np.bincount(tree.cut(0.2))) == [40, 160]
    assert len(set(zip(tree.levels[2], labels, strict=True))) == 3
    assert not tree.cut(1.5).any()


def test_a_cluster_of_under_three_in_a_hundred_is_no_sense():
    for rare, count in [(5, 1), (15, 2)]:
        points, _ = cloud([[1, 0], [0, 1]], [300 - rare, rare], 0.5)
        assert cluster(points).cut(0.2).max() + 1 == count


def test_equal_examples_do_not_flood_a_rare_sense():
    points, labels = cloud([[1, 0], [1, 0.45]], [900, 100], 1.5)
    given = np.full(1000, UNLABELLED)
    given[:5], given[-5:] = 0, 1
    taught = Tagger.fit(points, given, np.ones(1000), GEOMETRY).tags(points)[0]
    nearest = (points @ unit(np.array([points[:5].sum(0), points[-5:].sum(0)])).T).argmax(axis=1)
    assert abs(taught.mean() - 0.1) < 0.05 < abs(nearest.mean() - 0.1)
    assert np.mean(taught == labels) > np.mean(nearest == labels)


def test_splitting_and_merging_move_no_use_of_another_sense():
    points, labels = cloud([[1, 0, 0], [1, 0.4, 0], [1, 0.2, 0.3]], [100, 100, 100], 2)
    whole = Tagger.fit(points, labels % 2, np.ones(300), GEOMETRY)
    own = labels % 2 == 0
    parts = Tagger.fit(points[own], labels[own], np.ones(200), GEOMETRY)
    before, divided = whole.tags(points)[0], whole.divided(0, parts)
    assert set(divided.tags(points)[0]) == {0, 1, 2}
    assert ((divided.tags(points)[0] == 1) == (before == 1)).all()
    again = divided.renumbered(np.array([0, 1, 0]))
    np.testing.assert_allclose(again.tags(points), whole.tags(points), atol=1e-5)


def test_an_answer_moves_the_machines_tagger_only_as_far_as_it_disagrees(world):
    senses = world.senses("seal")
    first = senses.positions[senses.labels == 0]
    mixed = [f"t0w{i} t1w{i} seal t2w{i} t0w{i + 1}" for i in range(20)]
    agreed = senses.retag(first[:1], 0, learn=True)
    np.testing.assert_allclose(agreed.probabilities(mixed), senses.probabilities(mixed), atol=0.02)
    disagreed = senses.retag(first[:5], 1, learn=True)
    # From all of the first sense's topic to all of the second's: the border between them moves.
    sweep = [[f"t{int(i < n)}w{i}" for i in range(24)] for n in range(25)]
    sweep = [" ".join([*text[::2], "seal", *text[:0:-2]]) for text in sweep]
    before, after = (each.probabilities(sweep)[:, 1].mean() for each in (senses, disagreed))
    assert after > before + 0.02


def test_a_recut_follows_the_tree_and_keeps_keys_names_and_the_users_tags(world):
    senses = world.senses("seal").rename(0, "animal")
    own = senses.positions[senses.labels == 2][:3]
    senses = senses.retag(own, 2)
    assert senses.recut(3).labels.tolist() == senses.labels.tolist()
    more, fewer = senses.recut(4), senses.recut(2)
    assert sorted(sense.key for sense in more) == ["seal/a", "seal/b", "seal/c", "seal/d"]
    assert len(fewer) == 2 and sum(fewer.counts()) == 300 and fewer["animal"].count >= 180
    assert len(set(zip(senses.labels, fewer.labels, strict=True))) == 3
    for cut in (more, fewer, senses.recut(1)):
        assert cut.positions[cut.by_user].tolist() == own.tolist() and not cut.unfitted
    again = fewer.recut(3)
    assert again.counts() == pytest.approx([180, 90, 30], abs=3)
    assert {sense.key for sense in again} - {sense.key for sense in fewer} == {"seal/d"}
    with pytest.raises(ValueError, match="too few different uses"):
        world.senses("once").recut(2)
