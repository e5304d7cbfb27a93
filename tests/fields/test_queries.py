"""Questions to the planted model, in which only "bank" belongs to two topics."""

import numpy as np
import pytest

import wordfield as wf
from wordfield.fields import _planar
from wordfield.fields.kernels._integral import compiled_integrals


@pytest.fixture
def fields(planted_model):
    return planted_model.fields


@pytest.fixture(params=["fields", "vectors"])
def table(request, planted_model):
    return getattr(planted_model, request.param)


def words(found):
    return [word for word, _ in found]


def test_both_tables_have_gensims_names(table, planted_corpus):
    assert table.index_to_key == list(table) == list(planted_corpus.counts)
    assert table.index_to_key[table.key_to_index["river"]] == "river"
    assert len(table) == len(planted_corpus.counts)
    assert ("river" in table, "RIVER" in table, "thames" in table) == (True, True, False)
    assert 7 not in table


def test_neighbours_share_the_topic(table, topics):
    for name, members in topics.items():
        assert set(words(table.most_similar(name, topn=6))) <= set(members)


def test_most_similar_ranks_by_similarity(table):
    found = table.most_similar("Bank", topn=1000)
    assert sorted(words(found)) == sorted(set(table) - {"bank"})
    scores = [score for _, score in found]
    assert scores == sorted(scores, reverse=True)
    assert scores == pytest.approx([table.similarity("bank", w) for w in words(found)], abs=1e-4)
    assert words(table.most_similar("bank", topn=3)) == words(found)[:3]
    assert table.most_similar("bank", topn=0) == []


def test_gensims_ways_to_ask_for_all_scores_or_the_commonest_words(table):
    ranked = table.most_similar("bank", topn=len(table))
    scores = dict(zip(table, table.most_similar("bank", topn=None), strict=True))
    assert scores == pytest.approx({**dict(ranked), "bank": 1}, abs=1e-3)
    common = [word for word in words(ranked) if table.key_to_index[word] < 20]
    assert words(table.most_similar("bank", topn=5, restrict_vocab=20)) == common[:5]
    assert table.most_similar("bank", topn=None, restrict_vocab=20).shape == (20,)


def test_no_similarity_is_above_one(fields):
    table = fields.table.copy()
    table[-1] = table[fields.key_to_index["river"]]
    fields.shape.weights(table)[-1] *= 30
    arrays = {name: fields._arrays[name] for name in ("scale", "reference")}
    arrays |= {"parameters": table, "levels": fields.levels_of(table, exact=True)}
    heavy = wf.Fields(fields.vocabulary, fields.shape, arrays)
    twin = heavy.index_to_key[-1]
    assert heavy._scores(heavy["river"], table, arrays["levels"])[-1] > 1
    assert heavy.similarity("river", twin) == heavy.pair_similarities([twin], ["river"])[0] == 1
    assert heavy.most_similar("river")[0] == (twin, 1)
    assert heavy.most_similar("river", topn=None).max() == 1


def test_a_word_seen_only_alone_is_explained(tmp_path):
    model = wf.build(wf.from_texts(["a b c d e f a c e b d f " * 5, "alone"], min_count=1))
    why = 'Nothing was learned about "alone".*documents of one word'
    for table in (model.fields, model.vectors):
        with pytest.raises(wf.WordfieldError, match=why):
            table.most_similar("alone")
        with pytest.raises(wf.WordfieldError, match=why):
            table.similarity("a", "alone")
        with pytest.warns(wf.WordfieldWarning, match=why):
            table.most_similar(["a", "alone"])
    with pytest.warns(wf.WordfieldWarning, match=why):
        assert not model.vectors["alone"].any()
    with pytest.warns(wf.WordfieldWarning, match=why):
        wf.write_word2vec(model.vectors, tmp_path / "vectors.txt")


def test_taking_one_sense_away_leaves_the_other(table, topics):
    for away, left in [("river", "money"), ("money", "river")]:
        score = dict(table.most_similar("bank", away, topn=len(table)))
        means = {name: np.mean([score.get(w, 0) for w in topics[name]]) for name in topics}
        assert (min(means, key=means.get), max(means, key=means.get)) == (away, left)


def test_weights_and_entries_may_stand_for_words(table):
    plain = table.most_similar(["bank"], ["river"])
    assert table.most_similar([("bank", 1), ("river", -1.0)]) == plain
    assert table.most_similar(("bank", 1.0), "river") == plain
    by_entry = dict(table.most_similar(table["bank"] - table["river"], topn=len(table)))
    assert [by_entry[word] for word in words(plain)] == pytest.approx(list(dict(plain).values()))


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        ({}, wf.WordfieldError, "at least one word"),
        ({"positive": "rivre"}, KeyError, "never seen.*river"),
        ({"positive": "river", "topn": -1}, wf.WordfieldError, "topn must be 0 or more"),
        ({"positive": "river", "topn": 2.5}, TypeError, "topn must be a whole number"),
        ({"positive": [("river", np.nan)]}, wf.WordfieldError, "finite"),
        ({"positive": [("river", "bank")]}, wf.WordfieldError, "finite"),
        ({"positive": "river", "negative": "river"}, wf.WordfieldError, "cancel out"),
        ({"positive": ["sky", "war"], "negative": ["sky", "war"]}, wf.WordfieldError, "cancel"),
        ({"positive": [("sky", 0.1), ("sky", 0.2), ("sky", -0.3)]}, wf.WordfieldError, "cancel"),
        ({"positive": [("sky", 0)]}, wf.WordfieldError, "cancel out"),
        ({"positive": np.ones(3)}, (TypeError, wf.WordfieldError), "word"),
    ],
)
def test_bad_queries_are_refused(table, arguments, error, message):
    with pytest.raises(error, match=message):
        table.most_similar(**arguments)


@pytest.fixture
def keys(planted_model, topics):
    return {topic_of(sense, topics): sense.key for sense in planted_model.senses("bank")}


def test_a_key_stands_wherever_a_word_does(table, keys, topics):
    for name, other in [("river", "money"), ("money", "river")]:
        assert keys[name] in table
        assert set(words(table.most_similar(keys[name].upper(), topn=8))) <= set(topics[name])
        assert table.similarity(keys[name], name) > table.similarity(keys[other], name) + 0.3
    assert "bank/c" not in table
    with pytest.raises(KeyError, match='no sense "bank/c"'):
        table.most_similar(["river", "bank/c"])


def test_senses_are_listed_among_the_neighbours_on_request(table, keys):
    found = dict(table.most_similar("river", topn=20, senses=True))
    assert [word for word in found if word.startswith("bank/")] == [keys["river"]]
    assert found[keys["river"]] == pytest.approx(table.similarity("river", keys["river"]), abs=1e-4)
    assert set(words(table.most_similar("river", topn=99))) <= set(table)
    assert not {*keys.values()} & {*words(table.most_similar("bank", topn=99, senses=True))}


def test_a_sum_with_a_key_is_exact(planted_model, fields):
    mix, sense = fields.parse("bank/b + 0.5 * boat"), planted_model.senses("bank")["bank/b"].field
    assert mix @ fields["sky"] == pytest.approx((sense + fields["boat"] / 2) @ fields["sky"])
    keyed, plain = map(fields.sentence, ("the boat and/or bank/b.", "the boat and/or bank."))
    assert np.array_equal(keyed.coefficients, plain.coefficients)
    assert np.array_equal(keyed.layers[-1], sense.layers[0])


def test_a_words_field(fields):
    bank = fields["bank"]
    assert isinstance(bank, wf.Field)
    assert (bank.locations.shape, bank.weights.shape) == ((10, 2), (10,))
    assert np.array_equal(bank.locations, fields.locations[fields.key_to_index["bank"]])
    assert fields.weights.min() >= 0
    assert bank @ (fields["river"] + fields["financial"]) > bank @ (fields["sky"] + fields["war"])


def test_the_kernel_agrees_with_its_twin_on_trained_fields(fields):
    # These have far longer layers than random ones, so single precision is tried harder.
    a, b = np.indices((len(fields), len(fields)), np.int32)
    exact = _planar.integrals(fields.shape, fields.table, a, b, exact=True)
    found = compiled_integrals(fields.shape, fields.table, a, b)
    assert found == pytest.approx(exact, abs=1e-3 * exact.max())


def test_changing_an_answer_does_not_change_the_model(planted_model, fields):
    before = fields["bank"] @ fields["river"], planted_model.vectors.similarity("bank", "river")
    fields["bank"].locations[:] = 0
    fields["bank"].weights[:] = 0
    planted_model.vectors["bank"][:] = 0
    after = fields["bank"] @ fields["river"], planted_model.vectors.similarity("bank", "river")
    assert after == before


def test_similarity_is_symmetric_and_the_same_for_a_word_and_its_field(fields):
    score = fields.similarity("bank", "river")
    assert fields.similarity("river", "bank") == pytest.approx(score)
    assert fields.similarity(fields["bank"], "river") == pytest.approx(score)
    halves = fields["bank"] / 2 + fields["bank"] / 2
    assert fields.similarity(halves, "river") == pytest.approx(score)


def test_calibration_puts_all_topics_on_one_scale(fields, topics):
    pure = [[word for word in members if word != "bank"] for members in topics.values()]
    within = [fields.pair_similarities(each[1:], each[:-1]).mean() for each in pure]
    between = [fields.pair_similarities(pure[i], pure[i - 1]).mean() for i in range(len(pure))]
    assert min(within) > 0.2
    # A word's overlaps average zero, and three words in four are of another topic.
    assert between == pytest.approx([-np.mean(within) / 3] * len(pure), abs=0.1)


def test_similarity_ignores_size_and_is_one_for_the_same_field(fields):
    mix = fields.sentence("the bank of the river")
    assert fields.pair_similarities(["bank", mix], ["bank", 7 * mix]) == pytest.approx([1, 1])
    assert fields.similarity(7 * mix, "boat") == pytest.approx(fields.similarity(mix, "boat"))
    with pytest.raises(wf.WordfieldError, match="cancel out"):
        fields.similarity(0 * mix, "boat")


def test_sentences_on_one_topic_are_alike_whatever_their_lengths(fields, topics):
    short, long = ([" ".join(t[part]) for t in topics.values()] for part in np.s_[:2, 2:12])
    scores = [[fields.similarity(*map(fields.sentence, (a, b))) for b in long] for a in short]
    same = np.eye(len(topics), dtype=bool)
    assert np.array(scores)[same].min() > np.array(scores)[~same].max()


def test_many_pairs_at_once_are_the_pairs_one_by_one(fields):
    a = ["bank", fields.sentence("the river bank"), fields["sky"] - 2 * fields["sky"]]
    b = [fields["money"] + fields["war"], "river", "bank"]
    one_by_one = [fields.similarity(x, y) for x, y in zip(a, b, strict=True)]
    assert fields.pair_similarities(a, b) == pytest.approx(one_by_one, abs=1e-4)
    xs, ys = ([fields[x] if isinstance(x, str) else x for x in side] for side in (a, b[:2]))
    assert fields.integrals(a, b[:2]) == pytest.approx(np.array([[x @ y for y in ys] for x in xs]))
    assert fields.pair_similarities([], []).shape == (0,)
    assert fields.integrals([], b).shape == (0, 3)


def test_neighbours_do_not_depend_on_whether_the_kernel_is_loaded(fields, monkeypatch):
    monkeypatch.setattr(_planar, "_EXACT_PAIRS", 0)
    answers = []
    for compiled in (True, False):
        monkeypatch.setattr(fields, "_kernel", compiled)
        answers.append(fields.most_similar("bank"))
    assert answers[0] == answers[1]


def test_bad_arguments_are_refused(fields):
    with pytest.raises(wf.WordfieldError, match="equally long, not 1 and 2"):
        fields.pair_similarities(["river"], ["bank", "sky"])
    for many in (fields.pair_similarities, fields.integrals):
        with pytest.raises(TypeError, match="two lists"):
            many("river", "money")
    with pytest.raises(TypeError, match="must be a string, not list"):
        fields[["river"]]
    with pytest.raises(TypeError, match="must be a string, not list"):
        fields.sentence(["river", "bank"])
    with pytest.raises(wf.WordfieldError, match="2 coordinates"):
        fields.responding([0, 0, 0])
    with pytest.raises(wf.WordfieldError, match="topn"):
        fields.responding([0, 0], topn=-1)


def topic_of(landmark, topics):
    """The topic that most of its words belong to, or None."""
    own = (name for name in topics if 2 * len({*topics[name]} & {*landmark.words[:5]}) > 5)
    return next(own, None)


@pytest.fixture(scope="module", params=range(4))
def any_seed(request, planted_corpus):
    return wf.build(planted_corpus, seed=request.param)


def test_bank_has_a_peak_for_each_sense_and_no_other(any_seed, topics):
    senses = any_seed.senses("bank")
    peaks = any_seed.fields.peaks(senses.field)
    assert sorted(topic_of(peak, topics) for peak in peaks) == ["money", "river"]
    for peak in peaks:
        assert topic_of(senses[peak.sense], topics) == topic_of(peak, topics)


def test_a_plain_words_one_peak_is_where_its_topic_responds(any_seed, topics):
    for name, members in topics.items():
        (peak,) = any_seed.fields.peaks(any_seed.senses(name).field)
        assert (peak.sense, topic_of(peak, topics)) == (f"{name}/a", name)
        assert len(set(words(any_seed.fields.responding(peak.location, 6))) & set(members)) >= 4


def test_peaks_are_summits_highest_first(fields):
    field, around = fields.parse("river + war"), [[0.1, 0], [-0.1, 0], [0, 0.1], [0, -0.1]]
    peaks = fields.peaks(field)
    heights = [peak.height for peak in peaks]
    assert len(peaks) >= 2
    assert heights == sorted(heights, reverse=True)
    assert heights == pytest.approx([field(peak.location) for peak in peaks])
    assert all(field(peak.location + around).max() < peak.height for peak in peaks[:2])


def test_responding_lists_the_highest_fields_at_a_point(fields):
    values = {word: fields[word]([1, -1]) for word in fields}
    found = fields.responding([1, -1], topn=len(fields))
    assert dict(found) == pytest.approx(values, abs=0.01)
    assert found[:3] == fields.responding([1, -1], topn=3)
    assert found[0][1] == pytest.approx(max(values.values()), abs=0.01)


def test_regions_name_every_topic_and_lie_within_the_extent(fields, topics):
    known = {word for members in topics.values() for word in members}
    # Words of no topic, such as "the", may have regions of their own.
    named = [r for r in fields.regions if topic_of(r, topics) or known.issuperset(r.words)]
    assert {topic_of(region, topics) for region in named} == set(topics)
    low, high = fields.extent
    assert all(((low < r.location) & (r.location < high)).all() for r in fields.regions)
    inside = ((low < fields.locations) & (fields.locations < high)).all(axis=-1)
    assert fields.weights[inside].sum() > 0.98 * fields.weights.sum()
