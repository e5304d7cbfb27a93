"""Building: the same model every time, and a clear refusal where there can be none."""

import os
import signal
import subprocess
import sys
import tracemalloc
from types import SimpleNamespace

import numpy as np
import pytest

import wordfield as wf
from wordfield.fields import Shape
from wordfield.model import _build, _container

EFFORT = 0.15

# `wordfield build`, which signals itself once training has left its first checkpoint.
# The thread stands for a worker in the middle of a long task.
INTERRUPTED = """
import os, sys, threading
from wordfield.cli import main
from wordfield.model import _build, _container

write, written = _container.write, []
def write_and_signal(*arguments):
    write(*arguments)
    written.append(True)
    if len(written) == 3:
        os.kill(os.getpid(), number)

_container.write, _build.SECONDS_BETWEEN_WRITES = write_and_signal, 0
number = int(sys.argv.pop(1))
threading.Timer(120, os._exit, [99]).start()
main()
"""


@pytest.fixture(scope="module")
def wide_text(tmp_path_factory):
    """Enough different words for every stage to have work for several threads."""
    rng = np.random.default_rng(0)
    ids = 100 * rng.integers(60, size=(1500, 1)) + rng.integers(100, size=(1500, 40))
    path = tmp_path_factory.mktemp("wide") / "wide.txt"
    path.write_text("\n".join(" ".join(f"w{i}" for i in line) for line in ids))
    return path


@pytest.fixture(scope="module")
def unbroken(wide_text, planted_model):
    """A build on one thread, once the planted model has had the kernels compiled."""
    corpus, path, reports = wf.read(wide_text), wide_text.with_suffix(".wordfield"), []
    tracemalloc.start()
    try:
        wf.build(corpus, effort=EFFORT, threads=1, progress=reports.append).save(path)
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    steps = [report for report in reports if report.loss is not None]
    return SimpleNamespace(corpus=corpus, file=path, reports=reports, steps=steps, peak=peak)


def test_every_stage_reports_its_end_and_training_its_loss(unbroken):
    assert {report.stage: report.done / report.total for report in unbroken.reports} == {
        report.stage: 1 for report in unbroken.reports
    }
    assert unbroken.steps
    assert np.isfinite([step.loss for step in unbroken.steps]).all()


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals")
@pytest.mark.parametrize(("name", "status"), [("SIGINT", 130), ("SIGKILL", -9)])
def test_a_build_resumes_in_another_process_on_other_threads_and_gives_the_same_file(
    name, status, wide_text, unbroken, tmp_path, run, monkeypatch
):
    output = tmp_path / "model"
    build = ["build", str(wide_text), "-o", str(output), "--effort", str(EFFORT)]
    child = subprocess.run(
        [sys.executable, "-c", INTERRUPTED, str(signal.Signals[name].value), *build, "--threads=3"],
        capture_output=True,
        text=True,
        env=os.environ | {"PYTHONHASHSEED": "7", "OPENBLAS_NUM_THREADS": "2"},
        # A test run in the background would pass on its deafness to Ctrl-C.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    assert (child.returncode, "Traceback" in child.stderr) == (status, False), child.stderr
    assert [path.name for path in tmp_path.iterdir()] == [".model.checkpoint"]

    taken = []
    monkeypatch.setattr(_build.CheckpointFile, "offer", lambda _, **state: taken.append(state))
    assert run(*build, "--threads=2").code == 0
    assert 0 < len(taken) < len(unbroken.steps)
    assert output.read_bytes() == unbroken.file.read_bytes()
    assert list(tmp_path.iterdir()) == [output]


@pytest.fixture
def checkpoint(planted_corpus, tmp_path, monkeypatch):
    """Left by a build of the planted corpus that was stopped in its first step of training."""

    def stop(step):
        if step.loss is not None:
            raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(_build, "SECONDS_BETWEEN_WRITES", 0)
        wf.build(planted_corpus, effort=EFFORT, checkpoint=tmp_path / "state", progress=stop)
    return tmp_path / "state"


def test_another_jobs_checkpoint_is_not_resumed(planted_corpus, checkpoint):
    fresh, other_seed = (wf.build(planted_corpus, seed=seed, effort=EFFORT) for seed in (1, 0))
    found = wf.build(planted_corpus, seed=1, effort=EFFORT, checkpoint=checkpoint)
    assert np.array_equal(found.fields.layers, fresh.fields.layers)
    assert not np.array_equal(found.fields.layers, other_seed.fields.layers)


def test_a_checkpoint_among_the_texts_does_not_make_them_another_job(tmp_path):
    (tmp_path / "book.txt").write_text("Call me Ishmael.")
    before = wf.read(tmp_path).fingerprint
    (tmp_path / ".model.checkpoint").write_bytes(b"state")
    assert wf.read(tmp_path).fingerprint == before


def test_a_file_that_is_no_checkpoint_is_not_overwritten(planted_corpus, planted_file):
    with pytest.raises(wf.WordfieldError, match="not a checkpoint"):
        wf.build(planted_corpus, checkpoint=planted_file)


def test_divergence_stops_the_build(planted_corpus, checkpoint):
    file = _container.File(checkpoint)
    arrays, header = file.arrays, file.header
    state = {name: a * np.nan for name, a in arrays.items() if a.dtype.kind == "f"}
    _container.write(checkpoint, {**arrays, **state, "vectors": arrays["vectors"]}, header)
    with pytest.raises(wf.WordfieldError, match="diverged"):
        wf.build(planted_corpus, effort=EFFORT, checkpoint=checkpoint)


def test_the_papers_random_start_learns_the_topics_by_training(planted_corpus, topics):
    def share_in_topic(effort):
        fields = wf.build(planted_corpus, start="random", effort=effort).fields
        near = {name: dict(fields.most_similar(name, topn=8)) for name in topics}
        return np.mean([word in topics[name] for name in topics for word in near[name]])

    assert share_in_topic(1e-6) < 0.6
    assert share_in_topic(1) > 0.9


def test_another_shape_builds_and_is_recorded(planted_corpus, topics, tmp_path):
    wf.build(planted_corpus, seed=np.int64(4), dim=np.int32(3), layers=2, locations=5).save(
        tmp_path / "model"
    )
    model = wf.load(tmp_path / "model")
    assert (model.fields["sky"].locations.shape, model.fields.layers.shape[1:]) == ((5, 3), (2, 7))
    assert (model.describe()["seed"], model.describe()["settings"]["dim"]) == (4, 3)
    in_topic = [
        near in members
        for members in topics.values()
        for word in members
        for near, _ in model.fields.most_similar(word, topn=5)
    ]
    assert np.mean(in_topic) > 0.95
    assert all(set(dict(model.fields.most_similar(t, topn=5))) <= set(topics[t]) for t in topics)
    assert all(model.fields.peaks(word)[0].location.shape == (3,) for word in topics)


@pytest.mark.parametrize(
    "texts",
    [["a b c d e"], ["a b c d e " * 500], ["a b", "c", "d", "e"], ["x " * 900 + "a b c d"]],
    ids=["five tokens", "a cycle", "one pair", "one word"],
)
def test_a_tiny_corpus_gives_finite_answers(texts):
    model = wf.build(wf.from_texts(texts, min_count=1), effort=EFFORT)
    for table in (model.vectors, model.fields):
        scores = [score for _, score in table.most_similar("a")]
        assert len(scores) == 4
        assert np.isfinite(scores).all()
    assert np.isfinite([*model.fields.extent, model.fields.regions[0].location]).all()
    assert all(np.isfinite(peak.height) for peak in model.fields.peaks("a"))


@pytest.mark.filterwarnings("ignore:Duplicate books")
@pytest.mark.parametrize(
    ("texts", "message"),
    [
        (["a b c a b c d"], "7 tokens were read, and 3 words reach the minimum count of 2"),
        (list("abcde" * 2), "No word stands near another"),
    ],
)
def test_too_little_to_learn_from_says_what_to_change(texts, message):
    with pytest.raises(wf.WordfieldError, match=message):
        wf.build(wf.from_texts(texts, min_count=2))


@pytest.mark.parametrize(
    ("setting", "error", "message"),
    [
        ({"dim": 0}, wf.WordfieldError, "dim must be 1 or more"),
        ({"dim": 2.7}, TypeError, "dim must be a whole number"),
        ({"dim": 9}, wf.WordfieldError, "up to 8 dimensions"),
        ({"layers": 33}, wf.WordfieldError, "32 layers"),
        ({"locations": 257}, wf.WordfieldError, "256 locations"),
        ({"seed": -1}, wf.WordfieldError, "seed must be 0 or more"),
        ({"start": "warm"}, wf.WordfieldError, '"spectral" or "random"'),
        ({"effort": 0}, wf.WordfieldError, "effort must be"),
        ({"effort": np.nan}, wf.WordfieldError, "effort must be"),
        ({"threads": 0}, wf.WordfieldError, "threads must be 1 or more"),
        ({"checkpoint": "no/such/folder"}, wf.WordfieldError, "Cannot write"),
    ],
)
def test_a_bad_setting_is_refused_before_any_work(planted_corpus, setting, error, message):
    with pytest.raises(error, match=message):
        wf.build(planted_corpus, progress=pytest.fail, **setting)


def test_build_wants_a_corpus():
    with pytest.raises(TypeError, match=r"wordfield\.read"):
        wf.build("books/")


def test_a_job_too_large_for_memory_is_refused_before_any_work(planted_corpus, monkeypatch):
    monkeypatch.setattr("psutil.virtual_memory", lambda: SimpleNamespace(available=10**8))
    with pytest.raises(wf.WordfieldError, match=r"needs about .* 0\.1 GB is free.*--max-words"):
        wf.build(planted_corpus, progress=pytest.fail)


def test_the_estimate_covers_what_a_build_allocates(unbroken):
    estimate = _build.memory_needed(unbroken.corpus, Shape(2, 4, 10)) - _build.LIBRARIES
    assert unbroken.peak < estimate < 20 * unbroken.peak
