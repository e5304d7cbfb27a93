"""The inputs as one shard: files, which threads or a cluster read apart, or Python's objects."""

import hashlib
import threading
import zipfile
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import CancelledError
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from functools import cache, partial
from itertools import chain, islice
from typing import IO, Any

from .._errors import WordfieldError
from .._progress import Progress, Report
from .._workers import Workers
from ..reading import (
    MB,
    Document,
    InputFile,
    ReadLog,
    ReadSettings,
    Segment,
    marked,
    naming,
    prose,
    read_input,
)
from ._shard import Shard, ShardWriter

Task = tuple[InputFile, ...]

# Small files share a task, and so a table of pieces. Tasks never depend on who will do them.
_TASK_BYTES = 2 * MB
_WORTH_COMPILING = 10 * MB
_ONE_OFF = ContextVar("one_off", default=False)
_MOST_BOOKS = 1000
_TOKENS_IN_BLOCK = 500


@contextmanager
def one_off() -> Iterator[None]:
    """For a caller that must show something soon: small files are read without Numba."""
    token = _ONE_OFF.set(True)
    try:
        yield
    finally:
        _ONE_OFF.reset(token)


def read_files(
    sources: Sequence[InputFile], settings: ReadSettings, workers: Workers, progress: Report
) -> Shard:
    total, tasks = max(1, _size(sources)), list(_tasks(sources))
    done, lock, stopped = Counter[InputFile](), threading.Lock(), threading.Event()

    def tick(task: Task, position: int) -> None:
        """Add up what the threads have read, and stop them once nobody waits for the result."""
        if stopped.is_set():
            raise CancelledError
        with lock:
            done[task[0]] = max(done[task[0]], position)
            progress(Progress("Reading", done.total(), total))

    progress(Progress("Reading", 0, total))
    compiled = not _ONE_OFF.get() or total > _WORTH_COMPILING
    read = partial(_read_task, settings, compiled, None if workers.client else tick)
    whole = ShardWriter(settings)
    try:
        for task, shard in zip(tasks, workers.map(read, tasks), strict=True):
            tick(task, _size(task))
            whole.append(shard)
    finally:
        stopped.set()
    return whole.finish()


def _size(sources: Iterable[InputFile]) -> int:
    return sum(source.size for source in sources)


def _tasks(sources: Sequence[InputFile]) -> Iterator[Task]:
    start = size = 0
    for stop, source in enumerate(sources, 1):
        size += source.size
        if size >= _TASK_BYTES or stop == len(sources):
            yield tuple(sources[start:stop])
            start, size = stop, 0


def _read_task(
    settings: ReadSettings, compiled: bool, tick: Callable[[Task, int], None] | None, task: Task
) -> Shard:
    writer = ShardWriter(settings, compiled)

    def write(number: int, documents: Iterable[Document], file: IO[bytes]) -> None:
        for _ in writer.write(documents):
            if tick:
                tick(task, _size(task[:number]) + min(file.tell(), task[number].size))

    with ExitStack() as stack:
        archive = cache(lambda path: stack.enter_context(zipfile.ZipFile(path)))
        for number, source in enumerate(task):
            read_input(source, writer.begin(), archive, partial(write, number))
    return writer.finish()


def read_texts(texts: Any, settings: ReadSettings) -> tuple[Shard, list[str]]:
    """The shard of some strings or lists of tokens, and a name for each input."""
    if isinstance(texts, str | bytes) or not isinstance(texts, Iterable):
        raise WordfieldError(
            f"Expected several texts, not one {type(texts).__name__}. Put it in a list: [text]."
        )
    writer, names, formats = ShardWriter(settings), [], set[str]()
    for name, own in _books(texts):
        names.append(name)
        with naming(name):
            deque(writer.write(_documents(own, writer.begin(), formats)), maxlen=0)
    return writer.finish(), names


def _books(texts: Iterable[Any]) -> Iterable[tuple[str, Iterable[Any]]]:
    """Each text is a book, unless there are so many that they must be sentences or rows."""
    if isinstance(texts, Mapping):
        if len(set(map(str, texts))) < len(texts):
            raise WordfieldError("Two books have the same name. Give each its own.")
        return ((str(name), [text]) for name, text in texts.items())
    # A generator may hand out the same list again, refilled.
    rest = (t if isinstance(t, str | bytes) or not isinstance(t, Iterable) else [*t] for t in texts)
    first = list(islice(rest, _MOST_BOOKS + 1))
    if len(first) > _MOST_BOOKS:
        return [("texts", chain(first, rest))]
    return [(f"book {number}", [text]) for number, text in enumerate(first, 1)]


def _documents(texts: Iterable[Any], record: ReadLog, formats: set[str]) -> Iterator[Document]:
    """`formats` are those of the texts so far, in all books."""
    digest = hashlib.sha256()

    def hashed(segments: Iterable[Segment], number: int) -> Iterator[Segment]:
        for segment in segments:
            try:
                digest.update(segment.text.encode())
            except UnicodeEncodeError:
                raise WordfieldError("it holds a lone surrogate. Decode it again.") from None
            yield segment._replace(line=segment.line + number)

    for number, text in enumerate(texts):
        if isinstance(text, str):
            text = text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
            record.format, segments = "text", prose([text], record)
        else:
            record.format, segments = "tokens", _token_segments(text, record)
        yield Document(hashed(segments, number))
        formats.add(record.format)
        if len(formats) > 1:
            raise WordfieldError(
                "strings and lists of tokens are mixed. Where a list of tokens is due, give "
                "text.split(); or give every text as a string."
            )
    record.sha256 = digest.hexdigest()


def _token_segments(tokens: Any, record: ReadLog) -> Iterator[Segment]:
    if isinstance(tokens, bytes) or not isinstance(tokens, Iterable):
        kind = type(tokens).__name__
        raise WordfieldError(f"a text is a string or a list of tokens, not {kind}.")
    rest = iter(tokens)
    while block := list(islice(rest, _TOKENS_IN_BLOCK)):
        if odd := [token for token in block if not isinstance(token, str)]:
            raise WordfieldError(f"a token must be a string, not {type(odd[0]).__name__}.")
        words = [str(token) for token in block if token.strip()]
        record.removed["blank tokens"] += len(block) - len(words)
        yield Segment("".join(f"{marked(word)} " for word in words), 1, words)
