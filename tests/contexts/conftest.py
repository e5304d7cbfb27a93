"""A hub that has one tiny model, and a cache for each test."""

import shutil

import pytest

from wordfield.contexts import _pretrained


@pytest.fixture
def own_bert(tiny_bert, tmp_path):
    """A copy that a test may change."""
    return shutil.copytree(tiny_bert, tmp_path / "bert")


@pytest.fixture(autouse=True)
def empty_cache(tmp_path, monkeypatch):
    _pretrained._loaded.cache_clear()
    monkeypatch.setenv("WORDFIELD_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture(autouse=True)
def downloads(tiny_bert, tmp_path, monkeypatch):
    """Stands in for the hub, which has "someone/tiny" at "aaa…". Lists what is asked of it."""
    import huggingface_hub
    from huggingface_hub import constants

    asked = []

    def download(repo_id, revision, tqdm_class, filename=None, allow_patterns=(), **_):
        asked.append((repo_id, revision))
        if repo_id != "someone/tiny" or not (tmp_path / "online").exists():
            raise ConnectionError("No route to the hub.\nA page of advice.")
        repository = tmp_path / "hub" / "models--someone--tiny"
        snapshot = repository / "snapshots" / ("a" * 40)
        snapshot.mkdir(parents=True, exist_ok=True)
        (repository / "refs").mkdir(exist_ok=True)
        (repository / "refs" / "main").write_text("a" * 40)
        for path in (
            path for each in allow_patterns or [filename] for path in tiny_bert.glob(each)
        ):
            tqdm_class(total=2, unit="B").update(1)
            shutil.copy(path, snapshot)
        return str(snapshot)

    (tmp_path / "online").touch()
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
    monkeypatch.setattr(huggingface_hub, "snapshot_download", download)
    monkeypatch.setattr(huggingface_hub, "hf_hub_download", download)
    return asked


@pytest.fixture
def elsewhere(tmp_path, monkeypatch):
    """Call it, and from then on there is no cache, no copy of a model and no network."""

    def move():
        shutil.rmtree(tmp_path / "hub", ignore_errors=True)
        (tmp_path / "online").unlink()
        monkeypatch.setenv("WORDFIELD_CACHE", str(tmp_path / "other cache"))

    return move


@pytest.fixture
def passages_read(monkeypatch):
    """The number of passages in each batch that the network is given."""
    sizes, states_of = [], _pretrained.states_of

    def counted(model, last, batch):
        sizes.append(len(batch))
        return states_of(model, last, batch)

    monkeypatch.setattr(_pretrained, "states_of", counted)
    return sizes
