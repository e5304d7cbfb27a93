"""Senses by a pretrained encoder, through the public interface: found, taught, kept and opened."""

import numpy as np
import pytest
from safetensors.numpy import load_file, save_file

import wordfield as wf

RIVER = "Boat and ferry in the river bank mud, reed and water"
MONEY = "Loan of cash to the credit bank fund, debt and interest"


@pytest.fixture
def model(planted_file):
    return wf.load(planted_file)


def by_the_river(model, senses, topics):
    """For each use, whether its paragraph is about rivers. Uses near two topics count as either."""
    passages = model.corpus.passages(senses.positions, width=8)
    words = [model.corpus.vocabulary.tokenize(passage.text) for passage in passages]
    river, money = (
        np.array([sum(word in topics[topic] for word in each) for each in words])
        for topic in ("river", "money")
    )
    return river > money


def test_the_planted_senses_are_found(model, tiny_bert, topics):
    reports = []
    senses = model.senses("bank", encoder=tiny_bert, progress=reports.append)
    assert len(senses) == 2 and senses.encoder == str(tiny_bert)
    assert reports[-1].done == reports[-1].total == 300 == len(senses.positions) - senses.pending
    river, money = senses.assign([RIVER, MONEY])
    assert (
        np.mean(senses.labels == np.where(by_the_river(model, senses, topics), river, money)) > 0.9
    )
    assert set(senses[river].words[:3]) <= set(topics["river"])
    assert set(senses[river].substitutes) <= set(topics["river"])
    assert len(senses[river].substitutes) == 4
    assert min(sense.stability for sense in senses) > 0.9

    again = model.senses("bank", encoder=str(tiny_bert))
    assert [sense.key for sense in again] == [sense.key for sense in senses]
    assert (again.labels == senses.labels).all()
    assert not {sense.key for sense in senses} & {sense.key for sense in model.senses("bank")}


def test_a_plain_word_stays_whole(planted_folder, tiny_bert):
    """Each paragraph is a document here, as the tiny BERT would read on into the next topic."""
    paragraphs = (planted_folder / "early" / "one.txt").read_text("utf-8").split("\n\n")
    model = wf.build(wf.from_texts(paragraphs))
    counts = [len(model.senses(word, encoder=tiny_bert)) for word in ("comet", "sword", "bank")]
    assert counts == [1, 1, 2]


def test_a_query_for_several_words_comes_apart(model, tiny_bert):
    senses = model.senses("the comet|sword", encoder=tiny_bert)
    comets = np.isin(senses.positions, model.corpus.find("the comet"))
    assert (
        len(senses) == 2 and np.mean(comets == (senses.labels == senses.labels[comets][0])) > 0.95
    )


def test_teaching_takes_texts_and_positions(model, tiny_bert, topics):
    built_in = model.senses("bank")
    river = by_the_river(model, built_in, topics)
    examples = {"river": [RIVER], "money": built_in.positions[~river][:5]}
    taught = built_in.teach(examples, encoder=tiny_bert)
    assert taught.encoder == str(tiny_bert) and taught.by_user.sum() == 5
    index = [sense.label for sense in taught].index("river")
    assert np.mean((taught.labels == index) == river) > 0.9
    long = "tax " * 500 + "fish, water and mud " * 6 + RIVER + " willow" * 20 + " coin" * 500
    chances = taught.probabilities([RIVER, MONEY, long])[:, index]
    assert chances[0] > 0.9 and chances[1] < 0.1 and chances[2] > 0.9
    with pytest.warns(wf.WordfieldWarning, match="not in 2 of the 2"):
        chances = taught.probabilities(["fish and otter", ""])
    assert chances[0, index] > 0.9 and np.allclose(chances.sum(axis=1), 1)


def test_edits_go_on_with_the_encoder(model, tiny_bert):
    senses = model.senses("bank", encoder=tiny_bert)
    position = senses.positions[senses.labels == 0][0]
    edited = senses.split(0).merge(1, 2).retag([position], 1, learn=True)
    assert len(edited) == 2 and edited.encoder == senses.encoder
    assert edited.positions[edited.by_user].tolist() == [position]


@pytest.fixture
def built(planted_model):
    """The planted model, as if it had been built with an encoder."""

    def built(encoder):
        corpus, arrays, record, _ = planted_model._parts
        return wf.Model(corpus, arrays, record | {"encoder": str(encoder)})

    return built


def test_a_build_reads_nothing_and_records_its_encoder(planted_corpus, downloads, tmp_path):
    model = wf.build(planted_corpus, encoder="someone/tiny", effort=0.01)
    assert model.encoder == "someone/tiny" and not downloads
    assert model.senses("bank").encoder == "someone/tiny"
    model.save(tmp_path / "model")
    assert wf.load(tmp_path / "model").describe()["encoder"] == "someone/tiny@" + "a" * 40


def test_senses_come_from_a_sample_and_tagging_resumes(built, tiny_bert, passages_read):
    senses = built(tiny_bert).senses("bank")
    shown = repr(senses), senses.verdict, senses[0].passages, senses.field, senses.assign([RIVER])
    rest = len(senses.positions) - 300
    assert senses.pending == rest > 500 and shown
    assert len(senses.labels_at(senses.positions[:40])) == 40 and senses.pending >= rest - 40

    def interrupt(step):
        if step.done > 200:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        built(tiny_bert).senses("bank", progress=interrupt).counts()
    passages_read.clear()
    counts = built(tiny_bert).senses("bank").counts()
    assert 0 < sum(passages_read) < rest - 200
    passages_read.clear()
    again = built(tiny_bert).senses("bank")
    assert (again.pending, again.counts(), passages_read) == (0, counts, [])


def test_edits_give_the_same_tags_whether_or_not_all_were_tagged_first(built, own_bert):
    early = built(own_bert).senses("bank").split(0).merge(0, 1)
    assert early.pending
    late = built(own_bert).senses("bank")
    assert sum(late.counts()) and not late.pending
    late = late.split(0).merge(0, 1)
    assert [early[i].key for i in early.labels] == [late[i].key for i in late.labels]


def test_a_saved_model_gives_the_same_senses_with_no_encoder(built, elsewhere, tmp_path):
    model = built("someone/tiny")
    model.keep(model.senses("river|loan").recut(3))
    senses = {word: model.senses(word) for word in ("bank", "river|loan")}
    senses["bank"].counts()  # as saving would, this tags every use
    changes, ranking = list(wf.trends(model, words=["bank"]).records()), model.polysemy("comet")
    model.save(tmp_path / "model")
    tables = {word: list(each.uses.records()) for word, each in senses.items()}
    more = senses["bank"].recut(3)
    elsewhere()
    opened = wf.load(tmp_path / "model")
    assert {word: list(opened.senses(word).uses.records()) for word in senses} == tables
    assert list(wf.trends(opened, words=["bank"]).records()) == changes
    assert (opened.polysemy("comet"), opened.encoder) == (ranking, "someone/tiny")
    found = opened.senses("bank")
    assert len(opened.fields.peaks(found.field)) == 2 and found.encoder == "someone/tiny"
    assert [sense.label for sense in found.recut(3)] == [sense.label for sense in more]
    assert found.merge(0, 1).counts() == [len(found.positions)]
    with pytest.raises(wf.WordfieldError, match=r"needs the encoder.*could not be downloaded"):
        found.assign([RIVER])


def test_counts_stand_in_for_an_encoder_that_cannot_be_had(built, elsewhere, tmp_path):
    elsewhere()
    model = built("someone/tiny")
    with pytest.warns(wf.WordfieldWarning, match="could not be downloaded.*found with counts"):
        senses = model.senses("bank")
    assert (len(senses), senses.encoder, model.encoder) == (2, "counts", "counts")
    model.save(tmp_path / "model")
    (tmp_path / "online").touch()
    assert wf.load(tmp_path / "model").senses("bank").encoder == "someone/tiny"


def test_stand_in_senses_go_once_the_encoder_can_be_had(built, elsewhere, tmp_path):
    elsewhere()
    model = built("someone/tiny")
    with pytest.warns(wf.WordfieldWarning, match="found with counts"):
        assert model.senses("bank").encoder == "counts"
    (tmp_path / "online").touch()
    model.senses("comet", encoder="someone/tiny")  # Naming it tries the download again.
    assert model.senses("bank").encoder == "someone/tiny"


def test_another_encoder_takes_over_with_the_users_names_and_tags(model, tiny_bert, topics):
    senses = model.senses("bank")
    river = senses.assign([RIVER])[0]
    own = senses.positions[senses.labels != river][:2]
    model.keep(senses.rename(river, "shore").retag(own, river))
    model.senses("river")
    moved = model.with_encoder(tiny_bert)
    after = moved.senses("bank")
    assert after.encoder == moved.senses("river").encoder == moved.encoder == str(tiny_bert)
    assert after["shore"].key == senses[river].key
    assert after.positions[after.by_user].tolist() == own.tolist()
    in_shore = after.labels == after.index(after["shore"])
    assert np.mean(in_shore == by_the_river(model, after, topics)) > 0.9


def test_many_words_share_their_passages(built, tiny_bert, passages_read):
    words, model = ["bank", "river", "loan", "water", "cash"], built(tiny_bert)
    assert model.find_senses(words) == words
    found = [model.senses(word) for word in words]
    assert not any(each.pending for each in found)
    assert sum(passages_read) < 0.85 * sum(len(each.positions) for each in found)


def test_a_cluster_reads_what_threads_would(built, tiny_bert, tmp_path, monkeypatch):
    distributed = pytest.importorskip("distributed")
    expected = built(tiny_bert).senses("comet").confidence
    monkeypatch.setenv("WORDFIELD_CACHE", str(tmp_path / "other"))
    settings = {"processes": False, "n_workers": 1, "dashboard_address": None}
    with distributed.Client(**settings) as client, distributed.get_task_stream() as tasks:
        (model := built(tiny_bert)).find_senses(["comet"], client=client)
    assert tasks.data and model.senses("comet").confidence.tolist() == expected.tolist()


def test_an_encoder_is_the_same_under_another_name(model, tiny_bert):
    model.keep(model.senses("bank", encoder=tiny_bert).rename(0, "first"))
    assert model.senses("bank", encoder="someone/tiny")[0].label == "first"


def test_other_weights_under_the_same_name_are_not_mixed_in(model, own_bert, tmp_path):
    model.keep(model.senses("bank", encoder=own_bert).rename(0, "first"))
    before = model.senses("bank").assign([RIVER, MONEY])
    model.save(tmp_path / "kept.wordfield")
    weights = load_file(own_bert / "model.safetensors")
    weights["bert.embeddings.word_embeddings.weight"] *= -1
    save_file(weights, own_bert / "model.safetensors", {"format": "pt"})
    opened = wf.load(tmp_path / "kept.wordfield")
    with pytest.warns(wf.WordfieldWarning, match="has changed"):
        assert opened.senses("bank").assign([RIVER, MONEY]) == before
    assert opened.senses("bank", encoder=own_bert)[0].label != "first"


def test_senses_carry_over_to_more_books(model, planted_folder, tiny_bert, topics, tmp_path):
    fewer = wf.build(wf.read([planted_folder / "early"], min_count=5))
    fewer.use_edits(tmp_path / "edits.json")
    fewer.keep(fewer.senses("bank").teach({"river": [RIVER], "money": [MONEY]}, encoder=tiny_bert))
    model.use_edits(tmp_path / "edits.json")
    senses = model.senses("bank")
    index = [sense.label for sense in senses].index("river")
    assert np.mean((senses.labels == index) == by_the_river(model, senses, topics)) > 0.9
    assert senses.encoder == str(tiny_bert)
    assert not model.unfitted


def test_a_bad_encoder_changes_nothing(model, tmp_path):
    before = repr(model.senses("bank"))
    with pytest.raises(wf.WordfieldError, match="no folder"):
        model.senses("bank", encoder=tmp_path / "missing")
    with pytest.raises(TypeError, match="a name or a folder, not bool"):
        model.senses("bank", encoder=True)
    assert repr(model.senses("bank")) == before


def test_a_name_does_not_hide_among_the_common_words_uses(topics, tiny_bert):
    """Their company differs too little to part them, were it not for the capital."""
    rng, sky, war = np.random.default_rng(0), topics["sky"], topics["war"]
    uses = [("gay", sky)] * 90 + [("Gay", sky * 2 + war)] * 30 + [("", war)] * 99
    texts = [" ".join([*rng.choice(near, 9), form, *rng.choice(near, 9)]) for form, near in uses]
    senses = wf.build(wf.from_texts(texts), encoder=tiny_bert, effort=0.01).senses("gay")
    assert np.mean(senses.labels == [0] * 90 + [1] * 30) > 0.95
    assert senses[1].label.startswith("the name Gay") and "name" not in senses[0].label
    lower = wf.from_texts([text.lower() for text in texts])
    assert len(wf.build(lower, encoder=tiny_bert, effort=0.01).senses("gay")) == 1
