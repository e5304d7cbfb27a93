"""Reading as tasks that threads, or the workers of a cluster, do apart."""

import hashlib
import threading
import zipfile
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from functools import cache, partial
from pathlib import Path

from .._errors import WordfieldError
from .._progress import Progress, Report
from .._workers import Workers
from ..reading._documents import Record
from ..reading._limits import MB, UnreadableError
from ..reading._opening import opened, read_beside
from ..reading._settings import Settings
from ..reading._sources import Source
from ..reading._unpacking import damage, naming, unpacked
from ..reading.formats._choice import documents
from ._shard import Shard, ShardWriter

STAGE = "Reading"
# Small files share a task, and so a table of pieces. Tasks never depend on who will do them.
_TASK_BYTES = 2 * MB
_WORTH_COMPILING = 10 * MB
_ONE_OFF = ContextVar("one_off", default=False)

Tick = Callable[[Source, int], None]


@contextmanager
def one_off() -> Iterator[None]:
    """For a caller that must show something soon: small files are read without Numba."""
    token = _ONE_OFF.set(True)
    try:
        yield
    finally:
        _ONE_OFF.reset(token)


def read_shards(
    sources: Sequence[Source], settings: Settings, workers: Workers, progress: Report
) -> Iterator[Shard]:
    """The shards of these files, in order."""
    meter = _Meter(sources, progress)
    tasks = list(_tasks(sources))
    compiled = not _ONE_OFF.get() or sum(source.size for source in sources) > _WORTH_COMPILING
    tick = None if workers.client else meter.tick
    task = partial(_read, settings=settings, tick=tick, compiled=compiled)
    try:
        for done, shard in zip(tasks, workers.map(task, tasks), strict=True):
            meter.finish(done)
            yield shard
    finally:
        meter.stopped = True


def _tasks(sources: Sequence[Source]) -> Iterator[list[Source]]:
    task, size = list[Source](), 0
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

    def __init__(self, sources: Sequence[Source], progress: Report) -> None:
        self.stopped = False
        self._progress = progress
        self._total = max(1, sum(source.size for source in sources))
        self._done = 0
        self._reached: dict[Source, int] = {}
        self._lock = threading.Lock()
        progress(Progress(STAGE, 0, self._total))

    def tick(self, source: Source, position: int) -> None:
        if self.stopped:
            raise CancelledError
        with self._lock:
            self._advance(source, position)
            self._progress(Progress(STAGE, self._done, self._total))

    def finish(self, sources: Sequence[Source]) -> None:
        with self._lock:
            for source in sources:
                self._advance(source, source.size)
            self._progress(Progress(STAGE, self._done, self._total))

    def _advance(self, source: Source, position: int) -> None:
        before = self._reached.get(source, 0)
        self._reached[source] = max(before, min(position, source.size))
        self._done += self._reached[source] - before


def _read(sources: list[Source], settings: Settings, tick: Tick | None, compiled: bool) -> Shard:
    writer = ShardWriter(settings.tokenizer, compiled)
    with ExitStack() as stack:
        archive = cache(lambda path: stack.enter_context(zipfile.ZipFile(path)))
        for source in sources:
            record = writer.begin(settings.include)
            with naming(source.file):
                record.failure = _attempt(
                    partial(_add, source, record, archive, writer, settings, tick)
                )
                if record.failure and source.named:
                    raise WordfieldError(record.failure)
    return writer.finish()


def _attempt(read: Callable[[], None]) -> str | None:
    """Why a file could not be read, if it could not."""
    try:
        read()
    except UnreadableError as error:
        return str(error)
    except PermissionError:
        return "you may not open it. Check its permissions, and close any program that has it open."
    except Exception as error:
        if reason := damage(error):
            return reason
        raise
    return None


def _add(
    source: Source,
    record: Record,
    archive: Callable[[Path], zipfile.ZipFile],
    writer: ShardWriter,
    settings: Settings,
    tick: Tick | None,
) -> None:
    with opened(source, archive) as raw:
        record.sha256 = hashlib.file_digest(raw, "sha256").hexdigest()  # type: ignore[call-overload]
        raw.seek(0)
        with unpacked(raw, "" if source.unpacked_epub else source.place[-1]) as stream:
            beside = partial(read_beside, source, archive)
            for _ in writer.write(documents(stream, source, settings, record, beside)):
                if tick:
                    tick(source, raw.tell())
