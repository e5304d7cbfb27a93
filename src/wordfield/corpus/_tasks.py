"""Reading as tasks that threads, or the workers of a cluster, do apart."""

import threading
import zipfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from functools import cache, partial
from typing import IO

from .._progress import Progress, Report
from .._workers import Workers
from ..reading import MB, Document, InputFile, ReadSettings, read_input
from ._shard import Shard, ShardWriter

STAGE = "Reading"
# Small files share a task, and so a table of pieces. Tasks never depend on who will do them.
_TASK_BYTES = 2 * MB
_WORTH_COMPILING = 10 * MB
_ONE_OFF = ContextVar("one_off", default=False)

Tick = Callable[[InputFile, int], None]


@contextmanager
def one_off() -> Iterator[None]:
    """For a caller that must show something soon: small files are read without Numba."""
    token = _ONE_OFF.set(True)
    try:
        yield
    finally:
        _ONE_OFF.reset(token)


def read_shards(
    sources: Sequence[InputFile], settings: ReadSettings, workers: Workers, progress: Report
) -> Shard:
    """The shards of these files, as one."""
    whole = ShardWriter(settings.tokenizer)
    meter = _Meter(sources, progress)
    tasks = list(_tasks(sources))
    compiled = not _ONE_OFF.get() or sum(source.size for source in sources) > _WORTH_COMPILING
    tick = None if workers.client else meter.tick
    task = partial(_read, settings=settings, tick=tick, compiled=compiled)
    try:
        for done, shard in zip(tasks, workers.map(task, tasks), strict=True):
            meter.finish(done)
            whole.append(shard)
    finally:
        meter.stopped = True
    return whole.finish()


def _tasks(sources: Sequence[InputFile]) -> Iterator[list[InputFile]]:
    task, size = list[InputFile](), 0
    for source in sources:
        task.append(source)
        size += source.size
        if size >= _TASK_BYTES:
            yield task
            task, size = [], 0
    if task:
        yield task


class _Meter:
    """Adds up what the threads have read, and stops them once nobody waits for the result."""

    def __init__(self, sources: Sequence[InputFile], progress: Report) -> None:
        self.stopped = False
        self._progress = progress
        self._total = max(1, sum(source.size for source in sources))
        self._done = 0
        self._reached: dict[InputFile, int] = {}
        self._lock = threading.Lock()
        progress(Progress(STAGE, 0, self._total))

    def tick(self, source: InputFile, position: int) -> None:
        if self.stopped:
            raise CancelledError
        with self._lock:
            self._advance(source, position)
            self._progress(Progress(STAGE, self._done, self._total))

    def finish(self, sources: Sequence[InputFile]) -> None:
        with self._lock:
            for source in sources:
                self._advance(source, source.size)
            self._progress(Progress(STAGE, self._done, self._total))

    def _advance(self, source: InputFile, position: int) -> None:
        before = self._reached.get(source, 0)
        self._reached[source] = max(before, min(position, source.size))
        self._done += self._reached[source] - before


def _read(
    sources: list[InputFile], settings: ReadSettings, tick: Tick | None, compiled: bool
) -> Shard:
    writer = ShardWriter(settings.tokenizer, compiled)

    def write(source: InputFile, documents: Iterable[Document], file: IO[bytes]) -> None:
        for _ in writer.write(documents):
            if tick:
                tick(source, file.tell())

    with ExitStack() as stack:
        archive = cache(lambda path: stack.enter_context(zipfile.ZipFile(path)))
        for source in sources:
            record = writer.begin(settings)
            read_input(source, record, archive, partial(write, source))
    return writer.finish()
