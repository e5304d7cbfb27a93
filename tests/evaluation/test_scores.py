"""Scores, against answers that are planted or worked out by hand."""

import csv

import numpy as np
import pytest
from gensim.models import KeyedVectors
from scipy.stats import pearsonr, spearmanr

import wordfield as wf
from wordfield.evaluation._sets import read_sets
from wordfield.evaluation._subjects import OutsideLexicon
from wordfield.evaluation._tasks import ordered_pairs


def keyed(**vectors):
    table = KeyedVectors(len(next(iter(vectors.values()))))
    table.add_vectors(list(vectors), np.array(list(vectors.values()), dtype=np.float32))
    return table


COMPASS = keyed(east=(2, 0), ene=(3, 1), ne=(1, 1), north=(0, 5), west=(-1, 0), void=(0, 0))


def score_of(folder, text, model=COMPASS, **options):
    (folder / "set.csv").write_text(text, encoding="utf-8")
    (score,) = wf.evaluate(model, folder / "set.csv", **options)
    return score


def test_spearman_and_coverage_by_hand(tmp_path):
    # The cosines fall from row to row, and the ratings swap the middle two: 1 - 6 * 2 / 60.
    score = score_of(tmp_path, "east,ene,4\nEAST,ne,2\neast,north,3\neast,west,1\neast,up,9\n")
    assert score.score == pytest.approx(0.8)
    assert (score.covered, score.total, score.known_words) == (4, 5, 0.9)


@pytest.mark.parametrize("protocol", ["default", "paper"])
@pytest.mark.parametrize(
    "text",
    [
        "up,down,1\nin,out,2\n",
        "east,ne,1\n",
        "east,ne,1\neast,ene,1\nne,west,1\n",
        "void,void,1\nvoid,void,2\nvoid,void,3\n",
    ],
)
@pytest.mark.filterwarnings("error")
def test_an_undefined_score_is_none(tmp_path, text, protocol):
    assert score_of(tmp_path, text, protocol=protocol).score is None


def test_the_mean_weighs_sets_alike(tmp_path):
    (tmp_path / "right.csv").write_text("east,ene,4\neast,ne,3\neast,north,2\neast,west,1\n")
    (tmp_path / "wrong.csv").write_text("east,ene,1\neast,ne,2\neast,west,3\n")
    (tmp_path / "unknown.csv").write_text("up,down,1\n")
    scores = {score.name: score for score in wf.evaluate(COMPASS, tmp_path)}
    assert scores["right"].score == pytest.approx(1)
    assert scores["mean"].score == pytest.approx(0, abs=1e-12)
    assert (scores["mean"].covered, scores["mean"].total) == (7, 8)


def test_sentence_vectors_and_overlap_by_hand(tmp_path):
    corpus = wf.from_texts(["east " * 990 + "north " * 9 + "ne"], min_count=1)
    (tmp_path / "STS.input.x.txt").write_text("east north\tnorth\neast\tne up\nne\tne\nup\tne\n")
    (tmp_path / "STS.gs.x.txt").write_text("3\n1\n5\n2\n")
    (score,) = wf.evaluate(keyed(east=(2, 0), north=(0, 5), ne=(1, 1)), tmp_path, corpus=corpus)
    mean = np.array([2 * 0.001 / 0.991, 5 * 0.001 / 0.010])
    cosines = [mean[1] / np.linalg.norm(mean), 0.5**0.5, 1]
    assert score.score == pytest.approx(pearsonr(cosines, [3, 1, 5])[0], abs=1e-5)
    assert score.baseline == pytest.approx(pearsonr([0.5**0.5, 0, 1], [3, 1, 5])[0])
    assert (score.covered, score.total, score.known_words) == (3, 4, 0.8)


def test_wic_splits_at_the_median_and_knows_the_majority(tmp_path):
    others = ["ene", "ne", "north", "west"]
    (tmp_path / "a.data.txt").write_text("".join(f"x\tN\t0-0\teast\t{word}\n" for word in others))
    (tmp_path / "a.gold.txt").write_text("F\nF\nF\nT\n")
    (score,) = wf.evaluate(COMPASS, tmp_path)
    assert (score.score, score.baseline) == (0.25, 0.75)


def test_matching_takes_frequency_out_of_polysemy():
    several = np.array([True, True, True, False, False, False])
    log_counts = np.array([9, 5, 3, 5.1, 3, 1])
    assert ordered_pairs(log_counts, several) == pytest.approx(6.5 / 9)
    assert ordered_pairs(log_counts, several, log_counts) == 0.25  # One pair wrong, one tied.
    assert ordered_pairs(several * 1.0, several, log_counts) == 1
    assert ordered_pairs(log_counts, several, np.arange(6)) is None


@pytest.fixture(scope="module")
def planted_scores(planted_model, sets):
    # An explorer that served the shared model left its fields on the kernel, which rounds apart.
    fresh = wf.Model(*planted_model._parts[:-1])
    return {(s.task, s.model, s.measure): s for s in wf.evaluate(fresh, sets)}


@pytest.mark.parametrize("model", ["fields", "vectors"])
@pytest.mark.parametrize(
    ("task", "measure"),
    [
        ("word similarity", "Spearman"),
        ("sentence similarity", "Pearson"),
        ("word in context", "accuracy"),
        ("sense induction", "ARI"),
    ],
)
def test_planted_topics_beat_the_baselines(planted_scores, task, measure, model):
    from_contexts = (task, model) == ("sense induction", "fields")
    score = planted_scores[task, "contexts" if from_contexts else model, measure]
    assert score.score > 0.8
    assert score.baseline is None or score.baseline <= 0.5
    assert score.covered == score.total


def test_the_planted_ambiguous_word_ranks_first(planted_scores):
    score = planted_scores["polysemy", "contexts", "AUC"]
    assert (score.score, score.covered, score.total) == (1, 5, 6)


def test_the_polysemy_of_fields_is_their_number_of_peaks(planted_model, planted_scores):
    bank, *plain = (
        len(planted_model.fields.peaks(w)) for w in ["bank", "otter", "coin", "comet", "spear"]
    )
    expected = np.mean(np.sign(bank - np.array(plain)) + 1) / 2
    assert planted_scores["polysemy", "fields", "AUC"].score == expected


def wic(folder, pairs):
    """Each of `pairs` is two sentences whose word is starred, and the answer."""
    lines = []
    for *texts, _ in pairs:
        places = "-".join(str(text[: text.index("*")].count(" ")) for text in texts)
        lines.append("\t".join(["bank", "N", places, *texts]).replace("*", ""))
    (folder / "a.data.txt").write_text("\n".join(lines))
    (folder / "a.gold.txt").write_text("\n".join(answer for *_, answer in pairs))
    return folder / "a.data.txt"


def test_contexts_compare_the_marked_uses_in_any_form(planted_model, topics, tmp_path):
    river, money = (
        " ".join(sorted(set(topics[name]) - {"bank"})[:6]) for name in ("river", "money")
    )
    # One sentence has both senses, so only the position tells the answer.
    both = f"Well , {river} {{}}bank {river} {'the ' * 30}{money} {{}}bank {money}"
    first, second, other = both.format("*", ""), both.format("", "*"), f"{river} *Banks {river}"
    path = wic(
        tmp_path,
        [(first, other, "T"), (second, other, "F"), (other, first, "T"), (other, second, "F")],
    )
    scores = {score.model: score.score for score in wf.evaluate(planted_model, path)}
    assert scores["contexts"] == 1


def test_a_pretrained_encoder_reads_a_sample_and_says_so(planted_model, tiny_bert, tmp_path, run):
    model = planted_model.with_encoder(tiny_bert)
    path = wic(tmp_path, [("a *bank", f"the {'old ' * n}*bank", "FT"[n % 2]) for n in range(10)])
    with pytest.warns(wf.WordfieldWarning, match="random sample"):
        scores = wf.evaluate(model, path, passages=8)
    assert {s.model: s.covered for s in scores} == {"fields": 10, "vectors": 10, "contexts": 4}
    model.save(tmp_path / "m.wordfield")
    table = run("evaluate", tmp_path / "m.wordfield", path, "--passages", 8).out.splitlines()
    assert [row.split()[-3:-1] for row in table[-2:]] == [["10", "10"], ["4", "10"]]


@pytest.mark.parametrize("part", ["fields", "vectors"])
def test_the_default_scores_what_users_get(planted_model, sets, tmp_path, part):
    table = getattr(planted_model, part)
    pairs = [item.texts for item in read_sets(sets / "pairs.csv")[0].items]
    text = "".join(f"{a},{b},{at}.0\n" for at, (a, b) in enumerate(pairs))
    expected = spearmanr([table.similarity(a, b) for a, b in pairs], range(len(pairs)))[0]
    assert score_of(tmp_path, text, table).score == pytest.approx(expected, abs=1e-3)


def test_sentences_are_scored_as_users_compose_them(planted_model, planted_scores, sets):
    fields = planted_model.fields
    (data,) = read_sets(sets / "STS.input.topics.txt")
    asked = [fields.similarity(*map(fields.sentence, item.texts)) for item in data.items]
    score = planted_scores["sentence similarity", "fields", "Pearson"]
    assert score.score == pytest.approx(
        pearsonr(asked, [item.gold for item in data.items])[0], abs=1e-5
    )


def test_exported_vectors_score_as_the_model_does(planted_model, sets, tmp_path):
    wf.write_word2vec(planted_model.vectors, tmp_path / "out.bin", binary=True)
    outside = wf.evaluate(tmp_path / "out.bin", sets, corpus=planted_model.corpus)
    assert outside == wf.evaluate(planted_model.vectors, sets)


def test_fields_alone_have_no_senses(planted_model, sets):
    with pytest.warns(wf.WordfieldWarning, match="senses need the text"):
        tasks = [score.task for score in wf.evaluate(planted_model.fields, sets)]
    assert tasks == ["word similarity", "sentence similarity", "word in context", *["polysemy"] * 2]


@pytest.mark.parametrize("protocol", ["default", "paper"])
@pytest.mark.filterwarnings("error")
def test_a_model_that_knows_no_word_gets_no_score(sets, protocol):
    scores = wf.evaluate(COMPASS, sets, protocol=protocol)
    assert len({score.task for score in scores}) == 5
    assert {(score.score, score.covered, score.known_words) for score in scores} == {(None, 0, 0)}


def test_outside_words_match_as_written_before_any_case():
    lexicon = OutsideLexicon(["Bush", "bush", "Paris", "PARIS", "don't"], None)
    assert [lexicon.find(word) for word in ["bush", "Bush", "paris", "rome"]] == [1, 0, 2, None]
    assert lexicon.encode("Don’t, Paris! Rome").tolist() == [4, 2, -1]
    np.testing.assert_allclose(lexicon.counts / lexicon.counts[0], 1 / np.arange(1, 6))


def test_an_alphabetical_file_cannot_tell_frequency():
    with pytest.warns(wf.WordfieldWarning, match="alphabetical"):
        OutsideLexicon(list("abcdefghijklmnopqrstuvwxyz"), None)


def test_mistakes_are_named(planted_model, sets):
    with pytest.raises(wf.WordfieldError, match='"default" or "paper"'):
        wf.evaluate(COMPASS, sets, protocol="fire")
    with pytest.raises(wf.WordfieldError, match="Cannot score a Corpus"):
        wf.evaluate(planted_model.corpus, sets)
    with pytest.raises(wf.WordfieldError, match="own word counts"):
        wf.evaluate(planted_model, sets, corpus=planted_model.corpus)


def test_the_command_gives_the_same_scores(run, planted_file, planted_scores, sets, tmp_path):
    rows = run("evaluate", planted_file, sets, "--json", "--csv", tmp_path / "out.csv").json
    assert [wf.Score(**row) for row in rows] == list(planted_scores.values())
    with (tmp_path / "out.csv").open(encoding="utf-8-sig", newline="") as file:
        assert [float(row["known_words"]) for row in csv.DictReader(file)] == [
            row["known_words"] for row in rows
        ]


def test_the_table_sets_fields_beside_vectors(run, planted_file, planted_scores, sets):
    title, header, _, row = run("evaluate", planted_file, sets / "pairs.csv").out.splitlines()
    fields, vectors = (
        planted_scores["word similarity", name, "Spearman"] for name in ("fields", "vectors")
    )
    assert title == "Word similarity (baseline: spelling)"
    assert header.split()[:5] == ["set", "measure", "fields", "vectors", "baseline"]
    assert row.split()[2:4] == [f"{fields.score:.3f}", f"{vectors.score:.3f}"]


def test_swapped_arguments_get_a_message(run, planted_file, sets):
    outcome = run("evaluate", sets / "pairs.csv", planted_file)
    assert outcome.code == 1
    assert "model comes first" in outcome.err
