"""The command, and the training that goes on behind the map."""

import os
import shutil
import signal
import socket
import subprocess
import sys
from contextlib import closing
from http.client import HTTPConnection
from threading import Event, Thread
from urllib.parse import urlsplit

import pytest

import wordfield as wf
from wordfield._progress import Progress
from wordfield.explorer import Explorer, Session, _map_answers, _model_cache, recall_or_read
from wordfield.explorer._session import Grouping


@pytest.fixture(autouse=True)
def no_page_to_wait_for(monkeypatch):
    monkeypatch.setattr(_map_answers, "_WAIT_S", 0)


@pytest.fixture
def builds(monkeypatch, planted_model, tmp_path):
    """An empty cache, and the seed of each training, which gives the planted model at once."""
    seeds = []

    def build(corpus, seed, **options):
        seeds.append(seed)
        return planted_model

    monkeypatch.setenv("WORDFIELD_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(_model_cache, "build", build)
    return seeds


def trained(corpus, seed=0):
    (session := Session(corpus, seed)).prepare()
    return session


def test_the_map_works_while_the_fields_train(visit, serve, planted_corpus, monkeypatch, builds):
    go_on = Event()

    def slow_build(corpus, progress, **options):
        progress(Progress("Counting", 1, 4))
        go_on.wait()
        return wf.build(corpus, progress=progress, **options)

    monkeypatch.setattr(_model_cache, "build", slow_build)
    try:
        tab = visit(serve(planted_corpus), "word=otter", fresh=True)
        assert "otter" in tab.places()
        tab.page.wait_for_selector("#training:has-text('counting') progress[value='0.25']")
        assert "counting" in tab.click(".link", "see its senses").text("#waiting")
    finally:
        go_on.set()
    tab.page.wait_for_selector("#nearest .word")
    assert tab.page.is_hidden("#training")


def test_a_failed_training_is_shown(visit, serve, planted_corpus, builds, no_training):
    tab = visit(serve(planted_corpus), "view=field", fresh=True)
    tab.until_says("#waiting", "could not be trained. This test")
    assert tab.click("#map-tab").places()


def test_a_second_start_needs_no_training(planted_corpus, planted_model, builds):
    assert not Session(planted_corpus).status()["ready"]
    trained(planted_corpus)
    again = Session(planted_corpus).model(Grouping())
    assert again.fields.most_similar("bank") == planted_model.fields.most_similar("bank")
    assert builds == [0]


def test_other_texts_or_another_seed_are_trained_anew(planted_corpus, planted_folder, builds):
    trained(planted_corpus)
    trained(planted_corpus, seed=1)
    trained(wf.read(planted_folder / "early", min_count=5))
    assert builds == [0, 1, 0]


@pytest.fixture
def start(monkeypatch, planted_folder, tmp_path):
    """Start on a copy of the planted texts, train if need be, and say whether they were read."""
    monkeypatch.setenv("WORDFIELD_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(
        _model_cache, "build", lambda corpus, seed, **_: wf.build(corpus, seed=seed, effort=0.01)
    )
    folder = shutil.copytree(planted_folder, tmp_path / "texts")

    def started(seed=0, **options):
        texts = recall_or_read([folder], options, seed, lambda: wf.read(folder, **options))
        trained(texts, seed)
        return "read" if isinstance(texts, wf.Corpus) else "recalled"

    return started


def test_a_second_start_reads_nothing_and_repeats_the_warnings(start, tmp_path):
    (tmp_path / "texts" / "scan.pdf").write_bytes(b"%PDF-1.4")
    for expected in ("read", "recalled"):
        with pytest.warns(wf.WordfieldWarning, match="scan.pdf"):
            assert start() == expected


def test_any_change_to_the_files_or_options_is_read_again(start, tmp_path):
    stop_words = tmp_path / "stop.txt"
    stop_words.write_text("otter")
    book = min((tmp_path / "texts").rglob("*.txt"))
    assert [start(stop_words=stop_words), start(stop_words=stop_words)] == ["read", "recalled"]
    stop_words.write_text("river")
    assert [start(stop_words=stop_words), start(), start(seed=1)] == ["read"] * 3

    before = book.stat()
    book.write_bytes(book.read_bytes().replace(b"e", b"a", 1))
    os.utime(book, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert start() == "read"
    book.rename(book.with_stem("renamed"))
    assert [start(), start()] == ["read", "recalled"]
    [note, *_] = sorted((tmp_path / "cache").glob("read-*"), key=os.path.getmtime, reverse=True)
    note.write_text("[")
    assert start() == "read"


def test_a_damaged_cache_is_replaced(planted_corpus, builds, tmp_path):
    trained(planted_corpus)
    [cached] = (tmp_path / "cache").glob("explorer-*")
    cached.write_bytes(cached.read_bytes()[:1000])
    trained(planted_corpus)
    assert Session(planted_corpus).status()["ready"]
    assert builds == [0, 0]


def test_the_cache_keeps_five_models(planted_corpus, builds, tmp_path):
    for seed in range(7):
        trained(planted_corpus, seed)
    assert len(list((tmp_path / "cache").glob("explorer-*"))) == 5


def test_without_a_cache_the_fields_still_come(planted_corpus, builds, tmp_path):
    (tmp_path / "cache").write_text("a file, where the folder should be")
    with pytest.warns(wf.WordfieldWarning, match="WORDFIELD_CACHE"):
        assert trained(planted_corpus).status()["ready"]


def test_stopping_in_the_middle_of_an_answer_logs_no_error(planted_model, monkeypatch, capfd):
    asked, go_on = Event(), Event()
    monkeypatch.setattr(_map_answers, "ladder", lambda: (asked.set(), go_on.wait()))
    explorer = Explorer(Session(planted_model), port=0)
    thread = Thread(target=explorer.run)
    thread.start()
    with closing(HTTPConnection("127.0.0.1", explorer.port)) as connection:
        connection.request("GET", "/api/ladder?books=0")
        asked.wait()
        explorer.stop()
        thread.join()
    go_on.set()
    assert capfd.readouterr().err == ""


@pytest.mark.skipif(sys.platform == "win32", reason="sends a POSIX signal")
def test_the_command_leaves_a_busy_port_stops_at_ctrl_c_and_is_named_in_the_page(
    visit, planted_folder, tmp_path
):
    folder = shutil.copytree(planted_folder, tmp_path / "my texts")
    shutil.copy(folder / "early" / "one.txt", folder / "late" / "again.txt")
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        options = ["--no-browser", "--port", str(port), "--seed", "99"]
        process = subprocess.Popen(
            [sys.executable, "-m", "wordfield", "explore", "my texts", *options],
            cwd=tmp_path,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            # Started in the background, a test run would pass on its deafness to Ctrl-C.
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )
        try:
            url = process.stdout.readline().strip()
            tab = visit(url, fresh=True).until_says("#notices", "Duplicate books")
            process.send_signal(signal.SIGINT)
            said = process.communicate(timeout=120)[1]
        finally:
            process.kill()
    assert f"Port {port} is taken" in said
    assert "wordfield.edits.json" in said
    assert (process.returncode, "Traceback" in said) == (130, False)
    command = f"wordfield explore 'my texts' --no-browser --seed 99 --port {urlsplit(url).port}"
    told = tab.until_says("#notices", "has stopped").text("#notices")
    assert all(part in told for part in (url, str(tmp_path), command))
