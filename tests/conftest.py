"""Small corpora with planted answers, and a way to run the command."""

import io
import json
import os
import shutil
import zipfile
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from string import ascii_lowercase

import numpy as np
import pytest
from hypothesis import settings

import wordfield as wf

# These test the extras. The other tests that need PyTorch skip by themselves.
NEED_TORCH = ["exchange/test_firelang.py", "fields/test_embedding.py", "fields/test_device.py"]
collect_ignore = [] if find_spec("torch") else NEED_TORCH

settings.register_profile("seeded", derandomize=True, max_examples=30, deadline=None, database=None)
settings.load_profile("seeded")

TOPICS = {
    "river": "river water stream shore fish boat reed mud flood willow ferry otter bank",
    "money": "money loan credit debt coin financial fund interest cash price tax wage bank",
    "sky": "sky star moon sun cloud comet planet night orbit dawn eclipse meteor",
    "war": "war sword army battle shield spear soldier siege arrow captain fort helmet",
}
GLUE = ["the", "of", "and", "a", "in", "to"]


def planted_text(seed, paragraphs=160):
    """Paragraphs that each keep to one topic. Only "bank" belongs to two."""
    rng = np.random.default_rng(seed)
    topics = [words.split() for words in TOPICS.values()]
    lines = []
    for _ in range(paragraphs):
        topic = topics[rng.integers(len(topics))]
        words = np.where(rng.random(60) < 0.3, rng.choice(GLUE, 60), rng.choice(topic, 60))
        lines.append(" ".join(words).capitalize() + ".")
    return "\n\n".join(lines) + "\n"


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("WORDFIELD_CACHE", str(tmp_path_factory.mktemp("cache")))
        patch.setenv("WORDFIELD_ENCODER", "counts")
        patch.setenv("HF_HUB_OFFLINE", "1")
        yield


@pytest.fixture(autouse=True)
def no_work_elsewhere():
    """Tests edit copies of one model, and each would be told of the last one's edits."""
    yield
    shutil.rmtree(Path(os.environ["WORDFIELD_CACHE"], "edits"), ignore_errors=True)


@pytest.fixture(scope="session")
def topics():
    return {name: words.split() for name, words in TOPICS.items()}


@pytest.fixture(scope="session")
def planted_folder(tmp_path_factory):
    """Books one and two in the group "early", three and four in "late"."""
    root = tmp_path_factory.mktemp("planted")
    for seed, name in enumerate(["early/one", "early/two", "late/three", "late/four"]):
        path = root / f"{name}.txt"
        path.parent.mkdir(exist_ok=True)
        path.write_text(planted_text(seed), encoding="utf-8")
    return root


@pytest.fixture(scope="session")
def planted_corpus(planted_folder):
    return wf.read([planted_folder / "early", planted_folder / "late"], min_count=5)


@pytest.fixture(scope="session")
def planted_model(planted_corpus):
    return wf.build(planted_corpus, seed=0)


@pytest.fixture(scope="session")
def planted_file(planted_model, tmp_path_factory):
    path = tmp_path_factory.mktemp("model") / "planted.wordfield"
    wf.Model(*planted_model._parts[:-1]).save(path)  # without the senses that earlier tests found
    return path


@pytest.fixture(scope="session")
def tiny_bert(topics, tmp_path_factory):
    """A checkpoint whose weights are planted and not trained.

    Each topic's words lie together, and attention adds the passage's mean to every piece. Words
    outside the topics are cut into letters.
    """
    from safetensors.numpy import save_file
    from tokenizers import BertWordPieceTokenizer

    folder, rng, size = tmp_path_factory.mktemp("tiny-bert"), np.random.default_rng(0), 64
    words = sorted({word for group in topics.values() for word in group})
    letters = [*ascii_lowercase, *(f"##{letter}" for letter in ascii_lowercase)]
    special = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]"]
    pieces = [*special, *".,[]", *letters, "the", "of", "and", "in", "to", *words]
    (folder / "vocab.txt").write_text("\n".join(pieces) + "\n", encoding="utf-8")
    BertWordPieceTokenizer(str(folder / "vocab.txt")).save(str(folder / "tokenizer.json"))

    table = rng.normal(size=(len(pieces), size))
    for group in topics.values():
        table[[pieces.index(word) for word in group if word != "bank"]] += rng.normal(size=size)
    weights = {
        "bert.embeddings.word_embeddings.weight": table,
        "bert.embeddings.position_embeddings.weight": rng.normal(0, 0.02, (66, size)),
        "bert.embeddings.token_type_embeddings.weight": rng.normal(0, 0.02, (2, size)),
        "cls.predictions.bias": np.zeros(len(pieces)),
    }
    parts = {"bert.embeddings.LayerNorm": np.ones(size)}
    parts["cls.predictions.transform.dense"] = np.eye(size)
    parts["cls.predictions.transform.LayerNorm"] = np.ones(size)
    for layer in range(2):
        own = {
            "attention.self.query": rng.normal(0, 0.02, (size, size)),
            "attention.self.key": rng.normal(0, 0.02, (size, size)),
            "attention.self.value": np.eye(size),
            "attention.output.dense": 3 * np.eye(size),
            "attention.output.LayerNorm": rng.normal(1, 0.1, size),
            "intermediate.dense": rng.normal(0, 0.1, (16, size)),
            "output.dense": rng.normal(0, 0.1, (size, 16)),
            "output.LayerNorm": rng.normal(1, 0.1, size),
        }
        parts |= {f"bert.encoder.layer.{layer}.{name}": part for name, part in own.items()}
    for name, part in parts.items():
        weights |= {f"{name}.weight": part, f"{name}.bias": rng.normal(0, 0.05, len(part))}
    weights = {name: np.float32(part) for name, part in weights.items()}
    save_file(weights, folder / "model.safetensors", {"format": "pt"})
    config = {"model_type": "bert", "vocab_size": len(pieces), "hidden_size": size}
    config |= {"num_hidden_layers": 2, "num_attention_heads": 2, "intermediate_size": 16}
    (folder / "config.json").write_text(json.dumps(config | {"max_position_embeddings": 66}))
    return folder


@pytest.fixture(scope="session")
def sample_corpus():
    return wf.sample()


@dataclass
class Outcome:
    code: int
    out: str
    err: str

    @property
    def json(self):
        assert self.code == 0, self.err
        return json.loads(self.out)


@pytest.fixture
def run(capsys):
    """Run `wordfield ARGUMENTS...` in this process."""
    from wordfield.cli import main

    def run(*arguments):
        with pytest.raises(SystemExit) as stop:
            main([str(argument) for argument in arguments])
        return Outcome(stop.value.code or 0, *capsys.readouterr())

    return run


@pytest.fixture
def write(tmp_path):
    """Write a file under a temporary folder: text as UTF-8, a dict as a zip archive."""

    def write(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, dict):
            buffer = io.BytesIO()
            with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
                for member, data in content.items():
                    archive.writestr(member, data)
            content = buffer.getvalue()
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


@pytest.fixture(scope="session")
def tokens():
    """Every token of a corpus, in order."""
    return lambda corpus: [corpus.vocabulary.types[i] for i in corpus.ids]


@pytest.fixture(scope="session")
def first():
    """The first passage of a word."""

    def first(corpus, word, width=12):
        return corpus.passages(corpus.positions(corpus.vocabulary.lookup(word))[:1], width)[0]

    return first
