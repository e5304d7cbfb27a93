"""A pretrained encoder's vectors: pieces, long passages, the cache, and names good and bad."""

import json
import shutil

import numpy as np
import pytest
import torch
import transformers
from safetensors.numpy import load_file, save_file

import wordfield as wf
from wordfield._errors import MissingExtraError, WordfieldError, WordfieldWarning
from wordfield.vectors._pretrained import Pretrained, passages_in

USES = [
    ("The river ", "bank", " and the mud."),
    ("", "bank", " loan"),
    ("A long stream of water, and fish in the reed to the ", "bank", ""),
]


def by_hand(folder, pieces, target):
    """The two vectors of a passage that is already cut, by Transformers alone."""
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    ids = torch.tensor([tokenizer.convert_tokens_to_ids(["[CLS]", *pieces, "[SEP]"])])
    with torch.no_grad():
        states = transformers.AutoModel.from_pretrained(folder)(ids)[0][0, 1:-1].numpy()
    means = np.array([states[target].mean(axis=0), np.delete(states, target, axis=0).mean(axis=0)])
    return means / np.linalg.norm(means[0])


@pytest.mark.parametrize(
    ("use", "pieces", "target"),
    [
        (("The river ", "bank", "."), "the river bank .", [2]),
        (("the ", "Cat", ", of mud"), "the c ##a ##t , of mud", [1, 2, 3]),
        (("bank and ", "river bank", " bank"), "bank and river bank bank", [2, 3]),
        (("😀 Cé ", "mud", " fish"), "[UNK] c ##e mud fish", [3]),
        (("[SEP] ", "mud", ""), "[ s ##e ##p ] mud", [5]),
        (("river  ", "\u200b", "mud"), "river mud", [1]),
    ],
)
@pytest.mark.filterwarnings("ignore:.*cannot read much")
def test_a_use_is_the_mean_of_its_pieces_and_of_the_others(tiny_bert, use, pieces, target):
    expected = by_hand(tiny_bert, pieces.split(), target)
    np.testing.assert_allclose(Pretrained(tiny_bert).vectors([use])[0], expected, atol=3e-4)


@pytest.mark.parametrize(
    ("before", "after", "kept"), [(500, 500, (31, 30)), (500, 2, (59, 2)), (0, 500, (0, 61))]
)
def test_a_long_passage_keeps_the_pieces_nearest_its_target(tiny_bert, before, after, kept):
    found = Pretrained(tiny_bert).vectors([("mud " * before, "bank", " loan" * after)])
    expected = by_hand(tiny_bert, ["mud"] * kept[0] + ["bank"] + ["loan"] * kept[1], [kept[0]])
    np.testing.assert_allclose(found[0], expected, atol=3e-4)


def test_a_target_may_be_all_of_its_passage_or_longer_than_the_model(tiny_bert):
    alone, long = Pretrained(tiny_bert).vectors([("", "bank", ""), ("mud ", "x " * 200, "mud")])
    assert (alone[0] == alone[1]).all()
    assert (long == Pretrained(tiny_bert).vectors([("", "x " * 62, "")])[0]).all()


def test_batches_change_nothing(tiny_bert, tmp_path, monkeypatch):
    uses = [("mud " * (n * 7 % 40), "bank", " loan" * (n % 5)) for n in range(60)]
    together = Pretrained(tiny_bert).vectors(uses)
    monkeypatch.setenv("WORDFIELD_CACHE", str(tmp_path / "other"))
    encoder = Pretrained(tiny_bert)
    np.testing.assert_allclose(together, [encoder.vectors([use])[0] for use in uses], atol=3e-4)


def test_progress_counts_passages_up_to_their_number(tiny_bert):
    uses, reports = [("mud " * n, "bank", "") for n in range(50)], []
    Pretrained(tiny_bert).vectors(uses, reports.append)
    done = [report.done for report in reports]
    assert done == sorted(set(done)) and len(done) > 3
    assert (done[0], done[-1]) == (0, 50) and {report.total for report in reports} == {50}


def test_a_text_gives_the_passage_that_the_corpus_would(tiny_bert):
    text = "“Mud, " + "river " * 30 + "the\nBank of  fish, " + "loan " * 30 + "bank.”"
    corpus = wf.from_texts([text], min_count=1)
    positions, lengths = corpus.positions("bank"), np.array([2, 1])
    encoder, uses = Pretrained(tiny_bert), passages_in(corpus, text, positions, lengths)
    assert uses[0][1] == "Bank of" and uses[1] == ("loan " * 20, "bank", ".”")
    assert (encoder.vectors(uses) == encoder.in_corpus(corpus, positions, lengths)).all()


@pytest.mark.parametrize("kind", ["roberta", "gpt2", "t5"])
def test_other_kinds_of_model_work(own_bert, kind):
    """RoBERTa has two positions fewer, GPT-2 no padding, and T5 a decoder to leave out."""
    sizes = {
        "roberta": {"intermediate_size": 8, "max_position_embeddings": 20, "pad_token_id": 1},
        "gpt2": {"n_positions": 20, "bos_token_id": 0, "eos_token_id": 0},
        "t5": {"d_ff": 8, "d_kv": 4},
    }[kind]
    config = transformers.AutoConfig.for_model(
        kind, vocab_size=200, hidden_size=8, num_hidden_layers=1, num_attention_heads=2, **sizes
    )
    transformers.AutoModel.from_config(config).save_pretrained(own_bert)
    vectors = Pretrained(own_bert).vectors([*USES, ("mud " * 300, "bank", " mud" * 300)])
    assert vectors.shape == (4, 2, 8) and len(np.unique(vectors[:, 0], axis=0)) == 4


def test_text_in_a_script_that_the_encoder_lacks_gets_a_warning(tiny_bert):
    with pytest.warns(WordfieldWarning, match="cannot read much.*multilingual"):
        Pretrained(tiny_bert).vectors([("на крутом ", "берегу", " реки")])


@pytest.mark.skipif(not torch.accelerator.is_available(), reason="needs a GPU")
def test_a_gpu_is_used(tiny_bert):
    from wordfield.vectors._pretrained_network import Network

    assert next(Network("tiny", tiny_bert)._model.parameters()).device.type != "cpu"


def test_cached_passages_need_no_network(tiny_bert, without_the_extra):
    first = Pretrained(tiny_bert).vectors(USES)
    without_the_extra()
    assert (Pretrained(tiny_bert).vectors(USES[::-1] * 2) == [*first[::-1]] * 2).all()
    with pytest.raises(MissingExtraError, match=r"wordfield\[transformers\]"):
        Pretrained(tiny_bert).vectors([("The ", "river", " bank and the mud.")])


def test_an_interrupted_run_resumes(tiny_bert):
    uses, reports = [("mud " * n, "bank", "") for n in range(50)], []

    def interrupt(report):
        if report.done:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        Pretrained(tiny_bert).vectors(uses, interrupt)
    Pretrained(tiny_bert).vectors(uses, reports.append)
    assert 0 < reports[0].done < 50


def test_the_cache_follows_the_weights_and_not_the_name(tiny_bert, own_bert):
    before, reports = Pretrained(tiny_bert).vectors(USES), []
    Pretrained(own_bert).vectors(USES, reports.append)
    assert not reports
    weights = load_file(own_bert / "model.safetensors")
    weights["encoder.layer.0.attention.output.dense.weight"] *= -1
    save_file(weights, own_bert / "model.safetensors", {"format": "pt"})
    assert np.abs(Pretrained(own_bert).vectors(USES) - before).max() > 0.05


def test_a_damaged_cache_costs_only_time(tiny_bert, empty_cache):
    first = Pretrained(tiny_bert).vectors(USES)
    (path,) = empty_cache.iterdir()
    path.write_bytes(b"not a database" * 100)
    with pytest.warns(WordfieldWarning, match=f"cannot be cached.*{path.name}") as warnings:
        assert (Pretrained(tiny_bert).vectors(USES) == first).all()
    assert len(warnings) == 1


def test_loading_prints_nothing(own_bert, capfd):
    weights = load_file(own_bert / "model.safetensors") | {"cls.bias": np.zeros(3, np.float32)}
    save_file(weights, own_bert / "model.safetensors", {"format": "pt"})
    level = transformers.logging.get_verbosity()
    capfd.readouterr()
    Pretrained(own_bert).vectors(USES)
    assert capfd.readouterr() == ("", "") and transformers.logging.get_verbosity() == level


def test_a_name_is_downloaded_only_when_asked_and_only_once(tiny_bert, downloads):
    with pytest.raises(WordfieldError, match=r'not on this machine.*encoder="someone/tiny"'):
        Pretrained("someone/tiny")
    assert not downloads
    fetched = Pretrained("someone/tiny", download=True).vectors(USES)
    downloads.clear()
    assert (Pretrained("someone/tiny", download=True).vectors(USES) == fetched).all()
    assert (Pretrained(tiny_bert).vectors(USES) == fetched).all() and not downloads


@pytest.mark.parametrize(
    ("short", "name"),
    [("english", "google-bert/bert-base-uncased"), ("multilingual", "FacebookAI/xlm-roberta-base")],
)
def test_a_default_stands_for_a_name(short, name, downloads):
    with pytest.raises(WordfieldError, match=r"could not be downloaded \(No route to the hub\)"):
        Pretrained(short, download=True)
    assert downloads == [name]


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("./missing", "no folder"),
        ("~/surely/missing", "no folder"),
        ("models/brt", "no folder"),
        ("models", "no config.json"),
        ("a/b/c", "neither a folder nor a possible name"),
        ("x" * 300, "neither a folder nor a possible name"),
        (" ", "empty"),
    ],
    ids=lambda text: text[:16],
)
def test_a_mistyped_folder_is_not_downloaded(name, message, downloads, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "models").mkdir()
    with pytest.raises(WordfieldError, match=message):
        Pretrained(name, download=True)
    assert not downloads


def test_a_name_needs_the_extra(without_the_extra):
    without_the_extra()
    with pytest.raises(MissingExtraError, match=r"wordfield\[transformers\]"):
        Pretrained("english", download=True)


def cut_short(folder):
    path = folder / "model.safetensors"
    path.write_bytes(path.read_bytes()[:5000])


def drop_a_weight(folder):
    weights = load_file(folder / "model.safetensors")
    del weights["encoder.layer.0.output.dense.weight"]
    save_file(weights, folder / "model.safetensors", {"format": "pt"})


def drop_the_vocabulary(folder):
    for name in ("vocab.txt", "tokenizer.json"):
        (folder / name).unlink(missing_ok=True)


def keep_one_shard(folder):
    shutil.move(folder / "model.safetensors", folder / "model-00001-of-00002.safetensors")


def bring_own_code(folder):
    (folder / "own.py").write_text(f"open({str(folder / 'ran')!r}, 'w')")
    classes = {"AutoConfig": "own.Config", "AutoModel": "own.Model"}
    (folder / "config.json").write_text(json.dumps({"model_type": "own", "auto_map": classes}))


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (cut_short, "cannot be used as an encoder"),
        (drop_a_weight, "1 of its weights are missing"),
        (drop_the_vocabulary, "no tokenizer.json"),
        (keep_one_shard, "no model.safetensors"),
        (bring_own_code, "custom code"),
    ],
)
def test_a_folder_that_is_not_a_whole_model_gets_one_line(own_bert, damage, message):
    damage(own_bert)
    with pytest.raises(WordfieldError, match=message) as error:
        Pretrained(own_bert).vectors(USES)
    assert "\n" not in str(error.value) and not (own_bert / "ran").exists()
