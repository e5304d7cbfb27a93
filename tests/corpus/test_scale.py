"""Threads, the disk and a cluster change nothing in the result."""

import os
import threading
import tracemalloc

import numpy as np
import psutil
import pytest
from distributed import Client, LocalCluster

import wordfield as wf
from wordfield._workers import Workers
from wordfield.corpus import _inputs, _shard
from wordfield.markov import _counts


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    folder = tmp_path_factory.mktemp("library")
    rng = np.random.default_rng(0)
    for book in range(24):
        lines = (" ".join(f"w{k}" for k in line) for line in rng.zipf(1.3, (200, 10)))
        (folder / f"{book}.txt").write_text("\n".join(lines), encoding="utf-8")
    return folder


@pytest.fixture
def small_tasks(monkeypatch):
    monkeypatch.setattr(_inputs, "_TASK_BYTES", 1)
    monkeypatch.setattr(_counts, "_TOKENS_AT_ONCE", 1)
    monkeypatch.setattr(_counts, "_SMALLEST_SHARD", 2000)


def assert_same(corpus, other):
    assert corpus.fingerprint == other.fingerprint
    assert np.array_equal(corpus.ids, other.ids)
    assert corpus.vocabulary.types == other.vocabulary.types
    positions = range(0, corpus.n_tokens, 997)
    assert corpus.passages(positions) == other.passages(positions)


def test_the_result_does_not_depend_on_threads_or_on_how_work_is_cut(library, monkeypatch):
    whole = wf.read(library, threads=1)
    monkeypatch.setattr(_inputs, "_TASK_BYTES", 1)
    steps = []
    assert_same(wf.read(library, threads=3, progress=steps.append), whole)
    done = [step.done for step in steps]
    assert done == sorted(done)
    assert (done[0], done[-1]) == (0, steps[-1].total)


def test_large_arrays_live_on_disk(library, monkeypatch):
    in_memory = wf.read(library)
    monkeypatch.setattr(_shard, "_IN_MEMORY", 1000)
    on_disk = wf.read(library)
    assert isinstance(on_disk.ids.base, np.memmap)
    assert_same(on_disk, in_memory)


def test_memory_does_not_grow_with_the_length_of_a_line(write, monkeypatch):
    monkeypatch.setattr(_shard, "_IN_MEMORY", 1000)
    peaks = []
    for millions in (3, 9):
        path = write("line.txt", b"one two three four five " * (200_000 * millions))
        tracemalloc.start()
        assert wf.read(path, threads=1).n_tokens == millions * 1_000_000
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] < peaks[0] + 6_000_000  # A byte for each token added.


def test_an_interrupt_stops_the_threads_in_the_middle_of_their_files(write, monkeypatch):
    paths = [write(f"{name}.txt", f"{name} word " * 2_000_000) for name in "ab"]
    steps, before = [], threading.enumerate()

    def interrupted(workers, function, items):
        for item in items:
            workers._pool.submit(function, item)
        raise KeyboardInterrupt

    monkeypatch.setattr(Workers, "map", interrupted)
    with pytest.raises(KeyboardInterrupt):
        wf.read(paths, threads=2, progress=steps.append)
    for thread in threading.enumerate():
        if thread.name.startswith("wordfield") and thread not in before:
            thread.join()
    assert steps[-1].done < steps[-1].total / 2


@pytest.fixture(scope="module")
def cluster():
    with (
        LocalCluster(
            n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
        ) as cluster,
        Client(cluster, set_as_default=False) as client,
    ):
        yield client


class Saboteur:
    """A progress report that kills a worker's process at its third step, with work in hand."""

    def __init__(self, client):
        self.client, self.steps, self.victim = client, 0, None

    def __call__(self, progress):
        self.steps += 1
        if self.steps == 3:
            held = self.client.has_what()
            busiest = max(held, key=lambda address: len(held[address]))
            self.victim = psutil.Process(self.client.run(os.getpid, workers=[busiest])[busiest])
            self.victim.kill()

    def struck(self):
        self.victim.wait(30)
        return not self.victim.is_running() and self.steps > 10


def test_a_cluster_that_loses_workers_reads_and_counts_exactly(library, small_tasks, cluster):
    local = wf.read(library)
    saboteur = Saboteur(cluster)
    assert_same(wf.read(library, client=cluster, progress=saboteur), local)
    assert saboteur.struck()

    cluster.wait_for_workers(2, timeout=120)
    job = (local.ids, local.spans(), len(local.vocabulary), [3, 2, 1])
    saboteur = Saboteur(cluster)
    with Workers(client=cluster) as workers:
        counts = _counts.count_pairs(*job, workers, progress=saboteur)
    assert saboteur.struck()
    assert counts.sum() > 0
    assert (counts != _counts.count_pairs(*job)).nnz == 0


def test_the_scheduler_flag(library, cluster, run, write):
    address = cluster.scheduler.address
    assert (
        run("inspect", library, "--json", "--scheduler", address).json
        == run("inspect", library, "--json").json
    )
    refused = run("inspect", write("scan.txt", b"%PDF-1.7"), "--scheduler", address)
    assert refused.code == 1
    assert "scan.txt: it is a PDF" in refused.err
