"""A pretrained encoder's points: pieces, batches, the cache, and names good and bad."""

import json
import shutil

import numpy as np
import pytest
from safetensors.numpy import load_file, save_file

import wordfield as wf
from wordfield import WordfieldError, WordfieldWarning
from wordfield._progress import silent
from wordfield.contexts import Pretrained, Uses, chosen_encoder, is_name
from wordfield.corpus import search

USES = [
    ("The river ", "bank", " and the mud."),
    ("", "bank", " loan"),
    ("A long stream of water, and fish in the reed to the ", "bank", ""),
]
CORPUS = wf.from_texts(["the river bank and the mud of a loan to the bank " * 20], min_count=1)


def encoder(name):
    return Pretrained(chosen_encoder(name), CORPUS, silent)


def states(name, quotes):
    """At the layer of points, and at the last."""
    found = dict(encoder(name).states(quotes, True, None))
    return np.array([found[i] for i in range(len(quotes))])


def by_transformers(folder, pieces, target):
    torch, transformers = map(pytest.importorskip, ["torch", "transformers"])
    vocabulary = (folder / "vocab.txt").read_text().split()
    ids = torch.tensor([list(map(vocabulary.index, ["[CLS]", *pieces, "[SEP]"]))])
    with torch.no_grad():
        layers = transformers.AutoModel.from_pretrained(folder)(ids, output_hidden_states=True)
    return np.array([each[0, 1:-1][target].mean(axis=0) for each in layers.hidden_states[-2:]])


@pytest.mark.parametrize(
    ("use", "pieces", "target"),
    [
        (("The river ", "bank", "."), "the river bank .", [2]),
        (("the ", "Cat", ", of mud"), "the c ##a ##t , of mud", [1, 2, 3]),
        (("bank and ", "river bank", " bank"), "bank and river bank bank", [2, 3]),
        (("😀 Cé ", "mud", " fish"), "[UNK] c ##e mud fish", [3]),
        (("[SEP] ", "mud", ""), "[ s ##e ##p ] mud", [5]),
        (("river  ", "\u200b", "mud"), "river mud", [1]),
        (("mud " * 500, "bank", " loan" * 2), "mud " * 61 + "bank loan loan", [61]),
        (("mud " * 500, "bank", " loan" * 500), "mud " * 32 + "bank" + " loan" * 31, [32]),
    ],
    ids=range(8),
)
@pytest.mark.filterwarnings("ignore:.*cannot read much")
def test_a_use_in_int8_is_the_mean_of_its_pieces_in_transformers(tiny_bert, use, pieces, target):
    expected = by_transformers(tiny_bert, pieces.split(), target)
    np.testing.assert_allclose(states(tiny_bert, [use])[0], expected, atol=0.06)


@pytest.mark.parametrize("kind", ["roberta", "gpt2", "t5"])
def test_other_kinds_of_model_work_and_a_device_gives_the_same(own_bert, kind, monkeypatch):
    """RoBERTa has two positions fewer, GPT-2 no padding, and T5 a decoder to leave out."""
    transformers = pytest.importorskip("transformers")
    sizes = {
        "roberta": {"intermediate_size": 8, "max_position_embeddings": 20, "pad_token_id": 1},
        "gpt2": {"n_positions": 20, "bos_token_id": 0, "eos_token_id": 0},
        "t5": {"d_ff": 8, "d_kv": 4},
    }[kind]
    transformers.BertTokenizerFast.from_pretrained(own_bert).save_pretrained(own_bert)
    config = transformers.AutoConfig.for_model(
        kind, vocab_size=200, hidden_size=8, num_hidden_layers=2, num_attention_heads=2, **sizes
    )
    transformers.set_seed(0)
    transformers.AutoModel.from_config(config).save_pretrained(own_bert)
    uses = [*USES, ("mud " * 300, "bank", " mud" * 300)]
    found = states(own_bert, uses)
    assert found.shape == (4, 2, 8) and len(np.unique(found[:, 0], axis=0)) == 4
    monkeypatch.setenv("WORDFIELD_DEVICE", "cpu")
    np.testing.assert_allclose(states(own_bert, uses), found, atol=0.01)
    monkeypatch.setenv("WORDFIELD_DEVICE", "cuda:99")
    with pytest.raises(WordfieldError, match='no device "cuda:99"'):
        states(own_bert, uses)


def test_a_state_does_not_depend_on_its_batch_or_the_threads(tiny_bert, monkeypatch):
    uses = [
        ("mud " * (n % 6), "bank", " loan" * (5 - n % 6) + " sun" * (n // 30)) for n in range(60)
    ]
    uses += [("mud bank ", "loan", " loan loan loan"), ("", "x " * 200, "")]
    together = states(tiny_bert, uses)
    monkeypatch.setenv("WORDFIELD_THREADS", "1")
    assert (together == [states(tiny_bert, [use])[0] for use in uses]).all()


def test_a_checkpoint_with_only_a_list_of_pieces_gives_the_same(tiny_bert, own_bert):
    (own_bert / "tokenizer.json").unlink()
    assert (states(own_bert, USES) == states(tiny_bert, USES)).all()


def test_neighbouring_words_share_one_reading_of_their_passage(tiny_bert, passages_read):
    text = " ".join(np.random.default_rng(0).choice(["mud", "sun", "tax", "war"], 800))
    corpus = wf.from_texts([text], min_count=1)
    hits = search(corpus, "mud|sun|tax|war")
    states(tiny_bert, Uses.in_corpus(corpus, hits, np.arange(800)).quotes())
    assert sum(passages_read) == 800 // 8 - 2


def test_a_text_gives_the_passages_that_the_corpus_would_as_they_are_written():
    text = "“Mud, " + "river " * 30 + "the\nBank of  fish, " + "loan " * 30 + "bank.”"
    corpus = wf.from_texts([text], min_count=1)
    hits = search(corpus, "bank")
    quotes = Uses.in_corpus(corpus, hits, np.arange(2)).quotes()
    assert quotes[0][1] == "Bank" and quotes[1] == ("loan " * 23, "bank", ".”")
    assert Uses.in_texts(corpus.vocabulary, hits, ["no", text])[0].quotes()[1:] == quotes


@pytest.mark.parametrize(
    ("before", "word", "name"),
    [
        ("to Vanity ", "Fair", True),
        ("said Mr. ", "Gay", True),
        ("was dull. ", "Gay", False),
        ("he said, “", "Fair", False),
        ("of verse, ", "Fair", False),
        ("A ", "FAIR", False),
        ("a ", "fair", False),
    ],
)
def test_a_capital_counts_only_where_nothing_else_explains_it(before, word, name):
    assert is_name((before, word, "")) == name


def test_text_in_a_script_that_the_encoder_lacks_gets_a_warning(tiny_bert):
    with pytest.warns(WordfieldWarning, match="cannot read much.*multilingual"):
        states(tiny_bert, [("на крутом ", "берегу", " реки")])


def test_an_interrupted_run_resumes(tiny_bert):
    uses, reports = [("mud " * n, "bank", "") for n in range(50)], []

    def interrupt(report):
        if report.total == 50 and report.done:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        encoder(tiny_bert).read(uses, False, interrupt)
    encoder(tiny_bert).read(uses, False, reports.append)
    assert 0 < reports[0].done < reports[-1].done == reports[-1].total == 50


def test_the_cache_follows_the_weights_and_not_the_name(tiny_bert, own_bert):
    before, reports = encoder(tiny_bert).read(USES, False, silent), []
    assert encoder(own_bert).read(USES, False, reports.append) == before and not reports
    weights = load_file(own_bert / "model.safetensors")
    weights["bert.encoder.layer.0.attention.output.dense.weight"] *= -1
    save_file(weights, own_bert / "model.safetensors", {"format": "pt"})
    assert encoder(own_bert).read(USES, False, silent) != before


def test_a_damaged_cache_costs_only_time(tiny_bert, empty_cache):
    first = encoder(tiny_bert).read(USES, False, silent)
    (path,) = empty_cache.iterdir()
    path.write_bytes(b"not a database" * 100)
    with pytest.warns(WordfieldWarning, match=f"cannot be cached.*{path.name}") as warnings:
        assert encoder(tiny_bert).read(USES, False, silent) == first
    assert len(warnings) == 1


def test_a_name_is_downloaded_once_with_progress_and_prints_nothing(tiny_bert, downloads, capfd):
    reports = []
    fetched = Pretrained("someone/tiny", CORPUS, reports.append)
    assert fetched.name == "someone/tiny@" + "a" * 40
    assert {report.stage for report in reports} == {"Downloading someone/tiny"}
    downloads.clear()
    for name in ("someone/tiny", fetched.name):
        assert (states(name, USES) == states(tiny_bert, USES)).all()
    assert not downloads and capfd.readouterr() == ("", "")


@pytest.mark.parametrize(
    ("short", "name"),
    [("english", "google-bert/bert-base-uncased"), ("multilingual", "FacebookAI/xlm-roberta-base")],
)
def test_a_default_stands_for_a_name_at_one_revision(short, name, downloads):
    with pytest.raises(WordfieldError, match=r"could not be downloaded \(No route to the hub\)"):
        encoder(short)
    assert [(asked, len(revision)) for asked, revision in downloads] == [(name, 40)]


@pytest.mark.parametrize(
    ("text", "settings", "name"),
    [
        ("It was the best of times, and it was the worst.", {}, "bert-base-uncased"),
        ("Es war einmal ein König in einem Land, so alt.", {}, "xlm-roberta"),
        ("Жил-был король, и была у него дочь.", {}, "xlm-roberta"),
        ("Cats chase mice.", {"language": "en"}, "bert-base-uncased"),
    ],
)
def test_auto_goes_by_the_language(text, settings, name, monkeypatch):
    monkeypatch.delenv("WORDFIELD_ENCODER")
    assert name in chosen_encoder("auto", wf.from_texts([text], min_count=1, **settings))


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
        encoder(name)
    assert not downloads


def cut_short(folder):
    path = folder / "model.safetensors"
    path.write_bytes(path.read_bytes()[:5000])


def drop_a_weight(folder):
    weights = load_file(folder / "model.safetensors")
    del weights["bert.encoder.layer.0.output.dense.weight"]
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
        (drop_a_weight, "its weights lack encoder.layer.0.output"),
        (drop_the_vocabulary, "no tokenizer.json"),
        (keep_one_shard, "no model.safetensors"),
        (bring_own_code, "custom code|needs (torch|transformers)"),
    ],
)
def test_a_folder_that_is_not_a_whole_model_gets_one_line(own_bert, damage, message):
    damage(own_bert)
    with pytest.raises(WordfieldError, match=message) as error:
        states(own_bert, USES)
    assert "\n" not in str(error.value) and not (own_bert / "ran").exists()
