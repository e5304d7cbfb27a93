"""The text of a corpus, kept compressed, and the way from a token back to its passage.

All text is one string of UTF-8, cut into *frames* that are compressed one by one. A *block* is a
few thousand characters of one document; its first token is recorded. A token's place is
found by tokenising its block again, so nothing is stored per token.
"""

import json
import re
from collections.abc import Mapping
from functools import lru_cache
from string import ascii_letters, digits
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .._errors import WordfieldError
from .._workers import ranges
from ..reading import CLOSE, JOIN, MAY_JOIN, OPEN, OUTSIDE_WORDS, Tokenizer

_FRAME = 1 << 17  # Bytes unpacked for one passage.
_MARKED = re.compile(f"{OPEN}[^{CLOSE}]*{CLOSE}")
_MARKS = re.compile(f"[{JOIN}{OPEN}{CLOSE}\xad{MAY_JOIN}]")
_BLANKS = re.compile(r"[\s\x00-\x1f\x7f-\x9f]+")
# Line ends that were never a space: after a hyphen, and within Chinese or Japanese.
_WIDE = "[\u3001-\u9fff\uff01-\uff60]"
_WRAPS = re.compile(rf"(?<=\w-)(?:\n| +\v)[ \t]*|(?<={_WIDE})\n\s*(?={_WIDE}|\Z)")
_OPENING = re.compile(r"[\"'‘“«„(\[¿¡「『（《]*\Z")
_CLOSING = re.compile(r"[\"'’”»)\].,;:!?…。，、；：！？」』）》।]{0,4}")
# The kinds of character, by which `token_spans` finds plain tokens.
_OTHER, _SPACE, _PUNCTUATION, _STOP, _LETTER, _DIGIT = range(6)
_KINDS = np.full(129, _OTHER, np.uint8)  # The last stands for all that is not ASCII.
_KINDS[list(b" \n")], _KINDS[list(OUTSIDE_WORDS)], _KINDS[list(b".,")] = _SPACE, _PUNCTUATION, _STOP
_KINDS[list(ascii_letters.encode())], _KINDS[list(digits.encode())] = _LETTER, _DIGIT


def packed_places(places: list[str], starts: NDArray[np.int64]) -> dict[str, NDArray[Any]]:
    """The arrays for the places of blocks that start at these positions, if any has a place."""
    import zstandard

    if not any(places):
        return {}
    changes = [k for k, place in enumerate(places) if not k or place != places[k - 1]]
    data = zstandard.compress(json.dumps([places[k] for k in changes]).encode())
    return {"place_starts": starts[changes], "places": np.frombuffer(data, np.uint8)}


def unpacked_places(data: NDArray[np.uint8]) -> list[str]:
    """Raises `ValueError` if the array is not what `packed_places` made."""
    import zstandard

    try:
        return [str(place) for place in json.loads(zstandard.decompress(data.tobytes()))]
    except (zstandard.ZstdError, MemoryError) as error:
        raise ValueError from error


def compressed(text: bytes) -> tuple[NDArray[np.uint8], NDArray[np.int64]]:
    """The frames of some text, end to end, and the (size, packed size) of each."""
    import zstandard

    packer = zstandard.ZstdCompressor(level=1, write_checksum=True)
    parts = [text[start:stop] for start, stop in ranges(len(text), _FRAME)]
    frames = list(map(packer.compress, parts))
    sizes = np.column_stack([list(map(len, parts)), list(map(len, frames))])
    return np.frombuffer(b"".join(frames), np.uint8), sizes


class TextRun(NamedTuple):
    """Some consecutive blocks of one document's text."""

    text: str
    first: int  # the position of its first token
    spans: NDArray[Any]  # where each token starts and stops in `text`


class TextStore:
    """Finds the original wording around a token."""

    def __init__(self, arrays: Mapping[str, NDArray[Any]], tokenizer: Tokenizer) -> None:
        self._text = arrays["text"]
        self._frame_starts, self._frame_offsets = np.asarray(arrays["frames"])
        self._first_tokens, self._starts, self._stops = np.asarray(arrays["blocks"])
        self.joins = np.asarray(arrays["joins"]) if "joins" in arrays else np.empty(0, np.int64)
        self._tokenizer = tokenizer
        self._frame = lru_cache(8)(self._unpack_frame)
        self._block = lru_cache(64)(self._load_block)

    def quote(self, first: int, position: int, last: int, end: int) -> tuple[str, str, str]:
        """The text from token `first` to token `last`, cut before `position` and after `end`."""
        from zstandard import ZstdError

        try:
            return self._quote(first, position, last, end)
        except (ZstdError, UnicodeDecodeError, LookupError, MemoryError) as error:
            # Format 1 has no checksum that would have caught this sooner.
            raise WordfieldError(
                "The text in this model is damaged. Copy the model again, or build it again."
            ) from error

    def _quote(self, first: int, position: int, last: int, end: int) -> tuple[str, str, str]:
        text, origin, spans = self.run(first, last)
        start, left = spans[first - origin, 0], spans[position - origin, 0]
        right, stop = spans[end - origin, 1], spans[last - origin, 1]
        if not self._tokenizer.exact:
            start -= _length(_OPENING.search(text, max(start - 4, 0), start))
            stop += _length(_CLOSING.match(text, stop))
        before, word, after = text[start:left], text[left:right], text[right:stop]
        return shown_text(before), shown_text(word), shown_text(after)

    def run(self, first: int, last: int, sentence_end: str = "") -> TextRun:
        """The blocks that hold the tokens from `first` to `last`.

        Text that came already split has a block for each sentence, and `sentence_end` after it.
        """
        low, high = self._first_tokens.searchsorted([first, last], "right").tolist()
        blocks, text, spans = list(map(self._block, range(low - 1, high))), "", []
        for block in blocks:
            spans.append(block.spans + len(text))
            text += block.text + (sentence_end if OPEN in block.text else "")
        return TextRun(text, blocks[0].first, np.concatenate(spans))

    def between(self, start: int, stop: int) -> bytes:
        """The text between two offsets."""
        first, last = self._frame_starts.searchsorted([start, stop - 1], "right") - 1
        data = b"".join(self._frame(frame) for frame in range(first, last + 1))
        origin = self._frame_starts[first]
        return data[start - origin : stop - origin]

    def _load_block(self, number: int) -> TextRun:
        text = self.between(self._starts[number], self._stops[number]).decode()
        marked: list[tuple[int, int]] = []
        for found in _MARKED.finditer(text):
            # A token with no text of its own is a part of the contraction before it.
            marked.append(marked[-1] if marked and len(found[0]) == 2 else found.span())
        spans = np.array(marked, np.int64) if marked else token_spans(self._tokenizer, text)
        edges = [*self._first_tokens[number : number + 2], np.inf][:2]
        joins = self.joins[slice(*self.joins.searchsorted(edges))] - edges[0]
        block = TextRun(text, int(edges[0]), spans)
        return _rejoined(block, joins) if len(joins) else block

    def _unpack_frame(self, number: int) -> bytes:
        import zstandard

        start, stop = self._frame_offsets[number : number + 2]
        return zstandard.decompress(self._text[start:stop].tobytes())


def _rejoined(block: TextRun, joins: NDArray[np.int64]) -> TextRun:
    """Make one token of each word that a hyphen broke, and hide the hyphen and the line end."""
    firsts = joins + np.arange(len(joins))
    letters, spans = list(block.text), block.spans
    for start, stop in zip(spans[firsts, 1].tolist(), spans[firsts + 1, 0].tolist(), strict=True):
        letters[start:stop] = (JOIN if c == "\n" else "\xad" for c in letters[start:stop])
    spans[firsts, 1] = spans[firsts + 1, 1]
    return TextRun("".join(letters), block.first, np.delete(spans, firsts + 1, axis=0))


def _length(found: re.Match[str] | None) -> int:
    return len(found[0]) if found else 0


def shown_text(text: str) -> str:
    """Stored text on one line, without the marks that reading added."""
    return _BLANKS.sub(" ", _WRAPS.sub("", _MARKS.sub("", text)))


def token_spans(tokenizer: Tokenizer, text: str) -> NDArray[np.int64]:
    """`tokenizer.spans(text)`, as an array.

    Between two spaces, plain ASCII has a token for each run of letters and digits. Only the
    rest goes through the tokeniser.
    """
    if tokenizer.exact:
        return np.array(tokenizer.spans(text), np.int64).reshape(-1, 2)
    codes = np.frombuffer(text.encode("utf-32-le"), "<u4")
    kinds = _KINDS.take(codes, mode="clip")
    unusual = kinds == _OTHER
    unusual[1:-1] |= (kinds[1:-1] == _STOP) & (kinds[:-2] == _DIGIT) & (kinds[2:] == _DIGIT)
    chunks = (kinds == _SPACE).cumsum()
    hard = np.bincount(chunks[unusual], minlength=len(text) + 1)[chunks] > 0
    plain = np.flatnonzero(np.diff((kinds >= _LETTER) & ~hard, prepend=False, append=False))
    rest = np.array(tokenizer.spans(codes[hard].tobytes().decode("utf-32-le")), np.int64)
    past = np.arange(2)  # A span stops past its last letter.
    others = np.flatnonzero(hard)[rest.reshape(-1, 2) - past] + past
    return np.sort(np.concatenate([plain, others.ravel()]), kind="stable").reshape(-1, 2)
