"""A shard is the tokens and text of some inputs. Shards are made apart, then appended to one."""

import re
import weakref
from array import array
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from tempfile import SpooledTemporaryFile
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from .._errors import WordfieldError
from .._workers import ranges
from ..reading import (
    BREAK,
    COLUMNS,
    HYPHENS,
    JOIN,
    LONGEST_TOKEN,
    UNSPACED,
    Document,
    ReadLog,
    ReadSettings,
    Segment,
    Token,
    column_key,
    pattern,
    split_text,
)
from ._column import recode
from ._pieces import HYPHEN, LINE_END, TypeNumbering
from ._text import compressed

CHUNK = 1 << 21  # Tokens that are in memory at once.
_IN_MEMORY = 8 << 20  # Bytes of a spool.
_BLOCK = 4096  # Characters tokenised again for one passage.
_BATCH = 1 << 20  # Characters encoded in one call.
_NO_HALF = rf"{UNSPACED}|[ʼ\u0640\p{{N}}]"


class Spool:
    """An array that grows in memory while it is small, and on disk after that.

    Its file has no name, so not even a kill leaves it behind.
    """

    def __init__(self, dtype: DTypeLike) -> None:
        self._dtype = np.dtype(dtype)
        self._file = SpooledTemporaryFile(_IN_MEMORY)  # noqa: SIM115
        weakref.finalize(self, self._file.close)

    def __len__(self) -> int:
        return self._file.tell() // self._dtype.itemsize

    def append(self, values: ArrayLike) -> None:
        self._file.write(np.ascontiguousarray(values, self._dtype.base).data)

    def finish(self) -> NDArray[Any]:
        """All that was appended, read-only."""
        with self._file as file:
            if file.tell() > _IN_MEMORY:
                file.flush()
                return np.asarray(np.memmap(file, self._dtype, "r"))
            file.seek(0)
            return np.frombuffer(file.read(), self._dtype)


class RawColumn:
    """A column as it is read: its distinct cells, and for each document so far a code or -1."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.numbers: dict[str, int] = {}
        self.codes = array("i")

    def pad(self, documents: int) -> None:
        if len(self.codes) < documents:
            self.codes.extend(array("i", [-1]) * (documents - len(self.codes)))

    def number(self, cell: str) -> int:
        return self.numbers.setdefault(cell, len(self.numbers))


@dataclass(frozen=True)
class Shard:
    """Its ids index its own `types`. Its blocks follow each other in `ids` and in the text."""

    records: list[ReadLog]
    inputs: NDArray[np.int32]  # Of each document, as an index into `records`.
    columns: dict[str, RawColumn]
    types: list[Token]
    ids: NDArray[np.int32]
    blocks: NDArray[np.int64]  # (document, tokens, bytes) of each block.
    places: list[str]  # Of each block.
    lines: NDArray[np.int64]  # (first token, number) of each line that has a token.
    hyphens: NDArray[np.int64]  # The tokens that follow a hyphen at a line's end.
    text: NDArray[np.uint8]
    frames: NDArray[np.int64]  # (size, packed size) of each frame.


class _Waiting(NamedTuple):
    document: int
    block: Segment
    n_lines: int


class ShardWriter:
    """Takes documents one at a time, and holds about a batch of their text in memory."""

    def __init__(self, settings: ReadSettings, compiled: bool = True) -> None:
        self._settings, self._tokenizer = settings, settings.tokenizer
        self._numbering = TypeNumbering(self._tokenizer, compiled)
        # Text with a gap this often has no token past the limit, even once it is normalised.
        run = f".{{0,{LONGEST_TOKEN // 2 - 1}}}"
        self._has_gaps = re.compile(f"(?:{run}{self._tokenizer.gaps})*+{run}", re.DOTALL).fullmatch
        self._records, self._inputs = list[ReadLog](), array("i")
        self._columns, self._key = dict[str, RawColumn](), cache(column_key)
        self._waiting, self._waiting_size = list[_Waiting](), 0
        self._ids, self._text, self._hyphens = Spool(np.int32), Spool(np.uint8), Spool(np.int64)
        self._blocks, self._places = Spool((np.int64, 3)), list[str]()
        self._lines, self._frames = Spool((np.int64, 2)), Spool((np.int64, 2))

    def begin(self) -> ReadLog:
        """Start on the next input."""
        self._records.append(ReadLog(self._settings))
        return self._records[-1]

    def write(self, documents: Iterable[Document]) -> Iterator[None]:
        """Add documents to the current input. Yields after each batch."""
        for document in documents:
            number = len(self._inputs)
            self._inputs.append(len(self._records) - 1)
            for block, n_lines in self._cut(document.segments):
                waiting = self._waiting
                if waiting and (waiting[0].block.tokens is None) != (block.tokens is None):
                    self._flush()
                self._waiting.append(_Waiting(number, block, n_lines))
                self._waiting_size += len(block.text) + 16
                if self._waiting_size > _BATCH:
                    self._flush()
                    yield
            for name, cell in document.cells:
                if name:
                    self._describe(number, name, cell)

    def append(self, shard: Shard) -> None:
        """Types stay in the order of first appearance, however the work was cut into shards."""
        for key, cells in shard.columns.items():
            column = self._columns.setdefault(key, RawColumn(cells.name))
            column.pad(len(self._inputs))
            codes = recode(list(map(column.number, cells.numbers)), np.asarray(cells.codes))
            column.codes.frombytes(codes.tobytes())
        self._blocks.append(shard.blocks + np.array([len(self._inputs), 0, 0]))
        self._lines.append(shard.lines + np.array([len(self._ids), 0]))
        self._hyphens.append(shard.hyphens + len(self._ids))
        self._inputs.frombytes((shard.inputs + len(self._records)).tobytes())
        self._records += shard.records
        self._places += shard.places
        self._text.append(shard.text)
        self._frames.append(shard.frames)
        numbers = self._numbering.number(shard.types)
        for start, stop in ranges(len(shard.ids), CHUNK):
            self._ids.append(numbers.take(shard.ids[start:stop]))

    def finish(self) -> Shard:
        self._flush()
        return Shard(
            self._records,
            np.array(self._inputs, np.int32),
            self._columns,
            self._numbering.types,
            self._ids.finish(),
            self._blocks.finish(),
            self._places,
            self._lines.finish(),
            self._hyphens.finish(),
            self._text.finish(),
            self._frames.finish(),
        )

    def _describe(self, document: int, name: str, cell: str) -> None:
        if (column := self._columns.get(key := self._key(name))) is None:
            column = self._columns[key] = RawColumn(name)
            COLUMNS.check(len(self._columns))
        column.pad(document)
        if len(column.codes) == document:
            column.codes.append(column.number(cell))

    def _cut(self, segments: Iterable[Segment]) -> Iterator[tuple[Segment, int]]:
        """The blocks of a document, each with the number of its lines."""
        for segment in segments:
            line = segment.line
            if segment.tokens is not None:
                _check_length((t if isinstance(t, str) else t[0] for t in segment.tokens), line)
                yield segment, 1
                continue
            for text in split_text(segment.text, _BLOCK, self._tokenizer.exact):
                if not self._has_gaps(text):
                    _check_length(self._tokenizer.tokenize(text), line)
                ends = text.count("\n") + (text.count(JOIN) if JOIN in text else 0)
                yield Segment(text, line, place=segment.place), ends + 1
                line += ends

    def _flush(self) -> None:
        if not self._waiting:
            return
        documents, blocks, n_lines = zip(*self._waiting, strict=True)
        self._waiting, self._waiting_size = [], 0
        data = [block.text.encode() for block in blocks]
        sizes = self._store_tokens(self._encode(blocks, data), blocks, np.array(n_lines))
        self._blocks.append(np.column_stack([documents, sizes, list(map(len, data))]))
        self._places += (block.place for block in blocks)
        text, frames = compressed(b"".join(data))
        self._text.append(text)
        self._frames.append(frames)

    def _encode(self, blocks: Sequence[Segment], data: list[bytes]) -> NDArray[np.int32]:
        """The ids of blocks, with a LINE_END before each line."""
        if blocks[0].tokens is not None:
            tokens = [token for block in blocks for token in ("\n", *(block.tokens or ()))]
            return self._numbering.number(tokens)
        if not self._tokenizer.exact:
            data = list(map(_with_breaks, (block.text for block in blocks), data))
        ids = self._numbering.encode(b"\n".join([b"", *data]))
        if HYPHEN not in ids:
            return ids
        marks = np.flatnonzero(ids[ids != LINE_END] == HYPHEN)
        self._hyphens.append(len(self._ids) + marks - np.arange(len(marks)))
        return ids[ids != HYPHEN]

    def _store_tokens(
        self, ids: NDArray[np.int32], blocks: Sequence[Segment], n_lines: NDArray[np.int64]
    ) -> NDArray[np.int64]:
        """Store ids and lines, and count each block's tokens."""
        ends = np.flatnonzero(ids == LINE_END)
        ids = ids[ids != LINE_END]
        firsts = np.append(ends - np.arange(len(ends)), len(ids))
        leads = np.append(0, n_lines.cumsum())
        numbers = np.repeat([block.line for block in blocks] - leads[:-1], n_lines)
        lines = np.column_stack([len(self._ids) + firsts[:-1], numbers + np.arange(len(ends))])
        self._lines.append(lines[np.diff(firsts) > 0])
        self._ids.append(ids)
        return np.diff(firsts[leads])


def _with_breaks(text: str, encoded: bytes) -> bytes:
    """With BREAK for each hyphen that may break a word. Whether it does is known only later."""
    marked = text
    for hyphen in HYPHENS:
        if hyphen in text:
            marked = _at_line_end(hyphen).sub(_break, marked)
    return encoded if marked is text else marked.encode()


@cache
def _at_line_end(hyphen: str) -> re.Pattern[str]:
    before = rf"(?<=[^\W\d_]{hyphen})|(?<=[\u0300-\u036f\u0900-\u0dff]{hyphen})"
    return re.compile(rf"{hyphen}(?=[ \t]*+[\n\v\f]\s{{0,150}}+([^\W\d_]))(?:{before})")


def _break(found: re.Match[str]) -> str:
    """A capital begins another word, as in Anglo-Saxon, unless all is in capitals."""
    text, at = found.string, found.start()
    before, after = text[at - 1], found[1]
    if not pattern(r"\p{L}\p{M}*\Z").search(text, max(0, at - 4), at):
        return found[0]
    apart = (after.isupper() and not before.isupper()) or pattern(_NO_HALF).search(before + after)
    return found[0] if apart else f" {BREAK} "


def _check_length(tokens: Iterable[str], line: int) -> None:
    longest = max(tokens, key=len, default="")
    if len(longest) > LONGEST_TOKEN:
        raise WordfieldError(
            f'the word "{longest[:20]}...", at or soon after line {line:,}, is longer than the '
            f"limit of {LONGEST_TOKEN:,} characters. Take it out, or put spaces between the words."
        )
