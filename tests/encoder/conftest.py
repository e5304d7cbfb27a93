"""A BERT small enough to make in a moment, whose weights are planted and not trained."""

import shutil
from string import ascii_lowercase

import pytest

SPECIAL = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]"]
SIZE, POSITIONS = 64, 66


@pytest.fixture(scope="session")
def tiny_bert(topics, tmp_path_factory):
    """Each topic's words lie together, and attention adds the passage's mean to every piece.

    Words outside the topics are cut into letters.
    """
    import torch
    from transformers import BertConfig, BertModel, BertTokenizerFast

    folder = tmp_path_factory.mktemp("tiny-bert")
    words = sorted({word for group in topics.values() for word in group})
    letters = [*ascii_lowercase, *(f"##{letter}" for letter in ascii_lowercase)]
    pieces = [*SPECIAL, *".,[]", *letters, "the", "of", "and", "in", "to", *words]
    (folder / "vocab.txt").write_text("\n".join(pieces) + "\n", encoding="utf-8")
    BertTokenizerFast.from_pretrained(folder).save_pretrained(folder)

    torch.manual_seed(0)
    config = BertConfig(
        vocab_size=len(pieces),
        hidden_size=SIZE,
        num_hidden_layers=1,
        num_attention_heads=2,
        intermediate_size=16,
        max_position_embeddings=POSITIONS,
    )
    model = BertModel(config)
    with torch.no_grad():
        table = model.embeddings.word_embeddings.weight.normal_()
        for group in topics.values():
            table[[pieces.index(word) for word in group if word != "bank"]] += torch.randn(SIZE)
        attention = model.encoder.layer[0].attention
        attention.self.value.weight.copy_(torch.eye(SIZE))
        attention.output.dense.weight.copy_(3 * torch.eye(SIZE))
    model.save_pretrained(folder)
    return folder


@pytest.fixture
def own_bert(tiny_bert, tmp_path):
    """A copy that a test may change."""
    return shutil.copytree(tiny_bert, tmp_path / "bert")


@pytest.fixture(autouse=True)
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("WORDFIELD_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("WORDFIELD_THREADS", "1")
    return tmp_path / "cache"


@pytest.fixture(autouse=True)
def downloads(tiny_bert, tmp_path, monkeypatch):
    """Stands in for the hub, which has one model, "someone/tiny". Lists the names asked of it."""
    import huggingface_hub
    from huggingface_hub import constants

    asked = []

    def download(name, allow_patterns, ignore_patterns):
        asked.append(name)
        if name != "someone/tiny":
            raise ConnectionError("No route to the hub.\nA page of advice.")
        repository = tmp_path / "hub" / "models--someone--tiny"
        snapshot = repository / "snapshots" / "abc"
        snapshot.mkdir(parents=True, exist_ok=True)
        (repository / "refs").mkdir(exist_ok=True)
        (repository / "refs" / "main").write_text("abc")
        for pattern in allow_patterns:
            for path in tiny_bert.glob(pattern):
                shutil.copy(path, snapshot)
        return str(snapshot)

    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
    monkeypatch.setattr(huggingface_hub, "snapshot_download", download)
    return asked


@pytest.fixture
def without_the_extra(monkeypatch):
    """Call it, and importing PyTorch, Transformers or the hub's client fails from then on."""
    import sys

    from wordfield.vectors import _pretrained

    def uninstall():
        _pretrained._network.cache_clear()
        monkeypatch.delitem(sys.modules, "wordfield.vectors._pretrained_network", raising=False)
        for name in ("torch", "transformers", "huggingface_hub"):
            monkeypatch.setitem(sys.modules, name, None)

    return uninstall
