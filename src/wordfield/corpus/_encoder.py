"""Text to type numbers, at the cost of tokenising each distinct piece once.

A *piece* is what stands between two spaces, such as `“Don’t`. No word crosses white space, so the
tokens of a text are those of its pieces, and a few pieces make up most of any text.
"""

from collections import defaultdict
from collections.abc import Sequence
from itertools import count, islice

import numpy as np
from numpy.typing import NDArray

from ..reading import BREAK, JOIN, OUTSIDE_WORDS, Token, Tokenizer

LINE_END, HYPHEN = -1, -2
# One call brings about a million characters, so an emptied table always has room.
_SLOTS = 1 << 21
_BYTES = 1 << 25


def _simplest_bytes(tokenizer: Tokenizer) -> NDArray[np.uint8]:
    """For each byte, one that gives the same tokens."""
    blanked = b"" if tokenizer.exact else OUTSIDE_WORDS
    plain = bytes.maketrans(blanked, b" " * len(blanked))
    cased = tokenizer.exact or tokenizer.keep_case or tokenizer.dotless
    return np.frombuffer(plain if cased else plain.lower(), np.uint8).copy()


class TypeNumbering:
    """Numbers the types of a stream of text in the order in which they first appear."""

    def __init__(self, tokenizer: Tokenizer, compiled: bool = True) -> None:
        self._tokenizer, self._compiled = tokenizer, compiled
        self._pieces: dict[bytes, int] = defaultdict(count(1).__next__, {b"\n": 0})
        self._plain = _simplest_bytes(tokenizer)
        self._plain_hebrew = self._plain.copy()
        self._plain_hebrew[ord('"')] = ord('"')
        self._numbers: dict[Token, int] = defaultdict(count().__next__, {"\n": LINE_END})
        if not tokenizer.exact:
            self._numbers[BREAK] = HYPHEN
        self._forget_pieces()

    @property
    def types(self) -> list[Token]:
        return [token for token, number in self._numbers.items() if number >= 0]

    def _forget_pieces(self) -> None:
        self._slots = np.zeros(_SLOTS, np.int32)
        self._spellings = np.empty(_BYTES, np.uint8)
        self._starts = np.zeros(_SLOTS, np.int32)
        # Piece p is read as tokens[offsets[p]:offsets[p + 1]]; piece 0 is the line end.
        self._tokens = np.array([LINE_END], np.int32)
        self._offsets = np.array([0, 1], np.int32)

    def number(self, tokens: Sequence[Token]) -> NDArray[np.int32]:
        """The numbers of tokens that are already split."""
        return np.fromiter(map(self._numbers.__getitem__, tokens), np.int32, len(tokens))

    def encode(self, text: str) -> NDArray[np.int32]:
        """The numbers of the tokens of `text`, with LINE_END and HYPHEN among them."""
        encoded = text.encode()
        plain = self._plain_hebrew if b"\xd7" in encoded else self._plain
        if not self._compiled:
            return self._by_splitting(encoded, plain)
        return self._by_kernels(encoded, plain, len(text))

    def _by_splitting(self, encoded: bytes, plain: NDArray[np.uint8]) -> NDArray[np.int32]:
        """Slower than the kernels, but for a few books quicker than compiling them."""
        spaced = encoded.translate(plain.tobytes()).replace(b"\n", b" \n ")
        if not self._tokenizer.exact:
            spaced = spaced.replace(b", ", b" ").replace(b". ", b" ")
        numbers = map(self._pieces.__getitem__, filter(None, spaced.split(b" ")))
        pieces = np.fromiter(numbers, np.int32)
        new = islice(self._pieces, len(self._offsets) - 1, None)
        self._learn(b"\n".join([*new, b""]).decode())
        sizes = np.diff(self._offsets)[pieces]
        shifts = (self._offsets[pieces] - sizes.cumsum() + sizes).repeat(sizes)
        return self._tokens[shifts + np.arange(len(shifts))]

    def _by_kernels(
        self, encoded: bytes, plain: NDArray[np.uint8], length: int
    ) -> NDArray[np.int32]:
        from ._intern import expand, intern, simplify

        raw = np.frombuffer(encoded, np.uint8)
        # This has the same tokens as the text, and half as many distinct pieces.
        data = np.empty(len(raw) + 1, np.uint8)
        simplify(raw, plain, self._tokenizer.exact, data)
        known = len(self._offsets) - 1
        if known + length // 2 > 0.7 * _SLOTS or self._starts[known] + len(data) > _BYTES:
            self._forget_pieces()
            known = 1
        pieces = np.empty(len(data), np.int32)
        written, now = intern(data, self._slots, self._spellings, self._starts, known, pieces)
        self._learn(self._spellings[self._starts[known] : self._starts[now]].tobytes().decode())
        numbers = np.empty(np.diff(self._offsets).take(pieces[:written]).sum(), np.int32)
        expand(pieces[:written], self._offsets, self._tokens, numbers)
        return numbers

    def _learn(self, pieces: str) -> None:
        """Number the tokens of new pieces, which come one to a line. Most are one plain word."""
        listed = np.array(pieces.split("\n")[:-1], object)
        plain = np.fromiter(map(bytes.isalnum, pieces.encode().split(b"\n")), bool, len(listed))
        plain &= not self._tokenizer.dotless
        others = listed[~plain].tolist()
        text = "\n".join([*others, ""])
        found = np.array(self._tokenizer.tokenize(text, line_ends=True), object)
        ends = np.flatnonzero(found == "\n")
        if JOIN in text:  # A piece that was wrapped keeps its inner line ends.
            ends = ends[np.cumsum([piece.count(JOIN) + 1 for piece in others]) - 1]
        sizes = np.ones(len(listed), np.int64)
        sizes[~plain] = np.diff(ends, prepend=-1) - 1
        tokens = listed.repeat(sizes)
        tokens[~plain.repeat(sizes)] = np.delete(found, ends)
        offsets = len(self._tokens) + sizes.cumsum()
        self._offsets = np.concatenate([self._offsets, offsets], dtype=np.int32)
        self._tokens = np.concatenate([self._tokens, self.number(tokens.tolist())])
