"""A real server on loopback, for as long as a block lasts."""

from contextlib import contextmanager
from threading import Thread

from wordfield.explorer._server import Explorer


@contextmanager
def serving(texts, port=0, edits=None):
    explorer = Explorer(texts, port, edits=edits)
    thread = Thread(target=explorer.run)
    thread.start()
    try:
        yield explorer.url
    finally:
        explorer.stop()
        thread.join()
