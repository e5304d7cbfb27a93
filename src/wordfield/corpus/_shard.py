"""A shard is the tokens and text of some inputs. Shards are made apart, then merged."""

import re
from array import array
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray

from .._errors import WordfieldError
from ..reading import (
    BREAK,
    HYPHENS,
    JOIN,
    LONGEST_TOKEN,
    UNSPACED,
    Document,
    ReadLog,
    Segment,
    Token,
    Tokenizer,
    check_columns,
    column_key,
    pattern,
    split,
)
from ._encoder import HYPHEN, LINE_END, TypeNumbering
from ._spool import Spool
from ._text import compressed

_BLOCK = 4096  # Characters tokenised again for one passage.
_BATCH = 1 << 20  # Characters encoded in one call.
_NO_HALF = rf"{UNSPACED}|[ʼ\u0640\p{{N}}]"

BLOCK = np.dtype([(name, np.int64) for name in ("document", "tokens", "bytes")])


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
    blocks: NDArray[np.void]
    places: list[str]  # Of each block.
    lines: NDArray[np.int64]  # (first token, number) of each line that has a token.
    hyphens: NDArray[np.int64]  # The tokens that follow a hyphen at a line's end.
    text: NDArray[np.uint8]
    frames: NDArray[np.int64]  # (size, packed size) of each frame.


class ShardWriter:
    """Takes documents one at a time, and holds about a batch of their text in memory."""

    def __init__(self, tokenizer: Tokenizer, compiled: bool = True) -> None:
        self._tokenizer = tokenizer
        self._gap = re.compile(tokenizer.gaps)
        self._encoder = TypeNumbering(tokenizer, compiled)
        self._records: list[ReadLog] = []
        self._inputs = array("i")
        self._columns: dict[str, RawColumn] = {}
        self._key = cache(column_key)
        self._waiting_size = 0
        self._waiting: list[tuple[int, Segment]] = []
        self._ids, self._text = Spool(np.int32), Spool(np.uint8)
        self._blocks, self._lines = Spool(BLOCK), Spool(np.int64)
        self._hyphens = Spool(np.int64)
        self._frames = array("q")
        self._places: list[str] = []

    def begin(self, include: Sequence[str]) -> ReadLog:
        """Start on the next input."""
        self._records.append(ReadLog(include=include))
        return self._records[-1]

    def write(self, documents: Iterable[Document]) -> Iterator[int]:
        """Add documents to the current input. Yields the tokens so far after each batch."""
        for document in documents:
            number = len(self._inputs)
            self._inputs.append(len(self._records) - 1)
            for segment in document.segments:
                for block in self._cut(segment):
                    self._queue(number, block)
                    if self._waiting_size > _BATCH:
                        self._flush()
                        yield len(self._ids)
            for name, cell in document.cells:
                if name:
                    self._describe(number, name, cell)

    def _describe(self, document: int, name: str, cell: str) -> None:
        if (column := self._columns.get(key := self._key(name))) is None:
            column = self._columns[key] = RawColumn(name)
            check_columns(len(self._columns))
        column.pad(document)
        if len(column.codes) == document:
            column.codes.append(column.number(cell))

    def finish(self) -> Shard:
        self._flush()
        return Shard(
            self._records,
            np.array(self._inputs, np.int32),
            self._columns,
            self._encoder.types,
            self._ids.finish(),
            self._blocks.finish(),
            self._places,
            self._lines.finish().reshape(-1, 2),
            self._hyphens.finish(),
            self._text.finish(),
            np.array(self._frames, np.int64).reshape(-1, 2),
        )

    def _cut(self, segment: Segment) -> Iterator[Segment]:
        if segment.tokens is not None:
            _check_length((t if isinstance(t, str) else t[0] for t in segment.tokens), segment.line)
            yield segment
            return
        line = segment.line
        for text in split(segment.text, _BLOCK, self._tokenizer.exact):
            if _may_hold_long_token(text, self._gap):
                _check_length(self._tokenizer.tokenize(text), line)
            yield Segment(text, line, place=segment.place)
            line += _line_ends(text)

    def _queue(self, document: int, block: Segment) -> None:
        if self._waiting and (self._waiting[0][1].tokens is None) != (block.tokens is None):
            self._flush()
        self._waiting.append((document, block))
        self._waiting_size += len(block.text) + 16

    def _flush(self) -> None:
        if not self._waiting:
            return
        documents, segments = zip(*self._waiting, strict=True)
        self._waiting, self._waiting_size = [], 0
        data = [segment.text.encode() for segment in segments]
        blocks = np.empty(len(data), BLOCK)
        blocks["document"] = documents
        blocks["tokens"], blocks["bytes"] = self._store_tokens(segments), list(map(len, data))
        self._blocks.append(blocks)
        self._places += (segment.place for segment in segments)
        for size, frame in compressed(b"".join(data)):
            self._text.append(np.frombuffer(frame, np.uint8))
            self._frames.extend([size, len(frame)])

    def _store_tokens(self, blocks: tuple[Segment, ...]) -> NDArray[np.int64]:
        """Store ids and lines, and count each block's tokens. A line end leads every block."""
        if blocks[0].tokens is None:
            texts = [block.text for block in blocks]
            # A stop ends each block, so that no hyphen reaches into the next.
            text = "\n".join(["", *texts]) if self._tokenizer.exact else "\n" + " .\n".join(texts)
            ids = self._encode(text)
            n_lines = np.array([1 + _line_ends(block.text) for block in blocks])
        else:
            ids = self._encoder.number(
                [t for block in blocks for t in ("\n", *(block.tokens or ()))]
            )
            n_lines = np.ones(len(blocks), np.int64)
        ends = np.flatnonzero(ids == LINE_END)
        ids = ids[ids != LINE_END]
        firsts = np.append(ends - np.arange(len(ends)), len(ids))
        leads = np.append(0, n_lines.cumsum())
        numbers = np.repeat([block.line for block in blocks] - leads[:-1], n_lines)
        lines = np.column_stack([len(self._ids) + firsts[:-1], numbers + np.arange(len(ends))])
        self._lines.append(lines[np.diff(firsts) > 0])
        self._ids.append(ids)
        return np.diff(firsts[leads])

    def _encode(self, text: str) -> NDArray[np.int32]:
        """Note each hyphen that may break a word. Whether it does is known only at the end."""
        broken = 0
        for hyphen in "" if self._tokenizer.exact else HYPHENS:
            if hyphen in text:
                text, found = _at_line_end(hyphen).subn(_break, text)
                broken += found
        ids = self._encoder.encode(text)
        if not broken:
            return ids
        marks = np.flatnonzero(ids[ids != LINE_END] == HYPHEN)
        self._hyphens.append(len(self._ids) + marks - np.arange(len(marks)))
        return ids[ids != HYPHEN]


@cache
def _at_line_end(hyphen: str) -> re.Pattern[str]:
    before = rf"(?<=[^\W\d_]{hyphen})|(?<=[\u0300-\u036f\u0900-\u0dff]{hyphen})"
    return re.compile(rf"{hyphen}(?=[ \t]*+[\n\v\f]\s{{0,150}}+([^\W\d_]))(?:{before})")


def _break(found: re.Match[str]) -> str:
    """A capital begins another word, as in Anglo-Saxon, unless all is in capitals."""
    before, after = found.string[found.start() - 1], found[1]
    letters = pattern(r"\p{L}\p{M}*\Z").search(
        found.string, max(0, found.start() - 4), found.start()
    )
    if (
        not letters
        or (after.isupper() and not before.isupper())
        or pattern(_NO_HALF).search(before + after)
    ):
        return found[0]
    return f" {BREAK} "


def _line_ends(text: str) -> int:
    return text.count("\n") + (text.count(JOIN) if JOIN in text else 0)


def _may_hold_long_token(text: str, gap: re.Pattern[str]) -> bool:
    """A token past the limit covers a whole window of half that size, which then has no gap."""
    half = LONGEST_TOKEN // 2
    return not all(gap.search(text, at, at + half) for at in range(0, len(text) - half + 1, half))


def _check_length(tokens: Iterable[str], line: int) -> None:
    longest = max(tokens, key=len, default="")
    if len(longest) > LONGEST_TOKEN:
        raise WordfieldError(
            f'the word "{longest[:20]}...", at or soon after line {line:,}, is longer than the '
            f"limit of {LONGEST_TOKEN:,} characters. Take it out, or put spaces between the words."
        )
