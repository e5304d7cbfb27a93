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
_MARKS: dict[Token, int] = {"\n": LINE_END, "\n\n": HYPHEN}  # No token is blank.
# One call brings about a million characters, so an emptied table always has room.
_SLOTS = 1 << 21
_BYTES = 1 << 25


class TypeNumbering:
    """Numbers the types of a stream of text in the order in which they first appear."""

    def __init__(self, tokenizer: Tokenizer, compiled: bool = True) -> None:
        self._tokenizer, self._compiled = tokenizer, compiled
        self._numbers: dict[Token, int] = defaultdict(count().__next__, _MARKS)
        self._pieces: dict[bytes, int] = defaultdict(count(1).__next__, {b"\n": 0})
        self._forget_pieces()

    @property
    def types(self) -> list[Token]:
        return list(self._numbers)[len(_MARKS) :]

    def _forget_pieces(self) -> None:
        self._slots, self._starts = np.zeros(_SLOTS, np.int32), np.zeros(_SLOTS, np.int32)
        self._spellings = np.empty(_BYTES, np.uint8)
        # Piece p is read as tokens[offsets[p]:offsets[p + 1]]; piece 0 is the line end.
        self._tokens = np.array([LINE_END], np.int32)
        self._offsets = np.array([0, 1], np.int32)

    def number(self, tokens: Sequence[Token]) -> NDArray[np.int32]:
        """The numbers of tokens that are already split."""
        return np.fromiter(map(self._numbers.__getitem__, tokens), np.int32, len(tokens))

    def encode(self, text: bytes) -> NDArray[np.int32]:
        """The numbers of the tokens of some UTF-8, with LINE_END and HYPHEN among them."""
        tokenizer = self._tokenizer
        blanked = b"" if tokenizer.exact else OUTSIDE_WORDS
        if b"\xd7" in text:  # A Hebrew acronym has a quote inside it.
            blanked = blanked.replace(b'"', b"")
        # For each byte, the simplest that gives the same tokens.
        plain = bytes.maketrans(blanked, b" " * len(blanked))
        cased = tokenizer.exact or tokenizer.keep_case or tokenizer.dotless
        encode = self._by_kernels if self._compiled else self._by_splitting
        return encode(text, plain if cased else plain.lower())

    def _by_splitting(self, text: bytes, plain: bytes) -> NDArray[np.int32]:
        """Slower than the kernels, but for a few books quicker than compiling them."""
        spaced = text.translate(plain).replace(b"\n", b" \n ")
        if not self._tokenizer.exact:
            spaced = spaced.replace(b", ", b" ").replace(b". ", b" ")
        numbers = map(self._pieces.__getitem__, filter(None, spaced.split(b" ")))
        pieces = np.fromiter(numbers, np.int32)
        self._learn(b"\n".join([*islice(self._pieces, len(self._offsets) - 1, None), b""]))
        sizes = np.diff(self._offsets)[pieces]
        shifts = (self._offsets[pieces] - sizes.cumsum() + sizes).repeat(sizes)
        return self._tokens[shifts + np.arange(len(shifts))]

    def _by_kernels(self, text: bytes, plain: bytes) -> NDArray[np.int32]:
        from ._piece_kernels import expand, intern, simplify

        # This has the same tokens as the text, and half as many distinct pieces.
        data = np.empty(len(text) + 1, np.uint8)
        raw, table = np.frombuffer(text, np.uint8), np.frombuffer(plain, np.uint8)
        simplify(raw, table, self._tokenizer.exact, data)
        known = len(self._offsets) - 1
        if known + len(data) // 2 > 0.9 * _SLOTS or self._starts[known] + len(data) > _BYTES:
            self._forget_pieces()
            known = 1
        pieces = np.empty(len(data), np.int32)
        written, now = intern(data, self._slots, self._spellings, self._starts, known, pieces)
        self._learn(self._spellings[self._starts[known] : self._starts[now]].tobytes())
        numbers = np.empty(np.diff(self._offsets).take(pieces[:written]).sum(), np.int32)
        expand(pieces[:written], self._offsets, self._tokens, numbers)
        return numbers

    def _learn(self, pieces: bytes) -> None:
        """Number the tokens of new pieces, which come one to a line. Most are one plain word."""
        listed = np.array(pieces.decode().split("\n")[:-1], object)
        plain = np.fromiter(map(bytes.isalnum, pieces.split(b"\n")), bool, len(listed))
        plain &= not self._tokenizer.dotless
        others = listed[~plain].tolist()
        text = "\n".join([*others, ""])
        found = np.array(self._tokenizer.tokenize(text, line_ends=True), object)
        ends = np.flatnonzero(found == "\n")
        if JOIN in text:  # A piece that was wrapped keeps its inner line ends.
            ends = ends[np.cumsum([piece.count(JOIN) + 1 for piece in others]) - 1]
        if BREAK in text:
            found[found == BREAK] = "\n\n"
        sizes = np.ones(len(listed), np.int64)
        sizes[~plain] = np.diff(ends, prepend=-1) - 1
        tokens = listed.repeat(sizes)
        tokens[~plain.repeat(sizes)] = np.delete(found, ends)
        offsets = len(self._tokens) + sizes.cumsum()
        self._offsets = np.concatenate([self._offsets, offsets], dtype=np.int32)
        self._tokens = np.concatenate([self._tokens, self.number(tokens.tolist())])
