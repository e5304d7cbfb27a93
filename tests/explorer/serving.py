"""A real server on loopback, for as long as a block lasts."""

from contextlib import contextmanager
from threading import Thread
from unittest.mock import patch

from wordfield import WordfieldError
from wordfield.explorer import Explorer, Session, _model_cache

RUNNING = set()  # the addresses that are being served


def untrained():
    """For a test of a corpus's map: the fields fail at once, and take no time."""
    return patch.object(_model_cache, "build", side_effect=WordfieldError("This test needs none."))


@contextmanager
def serving(texts, port=0, edits=None):
    explorer = Explorer(Session(texts, edits=edits), port)
    thread = Thread(target=explorer.run)
    thread.start()
    RUNNING.add(explorer.url)
    try:
        yield explorer.url
    finally:
        RUNNING.discard(explorer.url)
        explorer.stop()
        thread.join()
