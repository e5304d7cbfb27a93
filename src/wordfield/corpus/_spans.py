"""Where the tokens of a block of text stand, found several times faster than by the tokeniser."""

from string import ascii_letters, digits

import numpy as np
from numpy.typing import NDArray

from ..reading import OUTSIDE_WORDS, Tokenizer

_OTHER, _SPACE, _PUNCTUATION, _STOP, _LETTER, _DIGIT = range(6)
_KINDS = np.full(129, _OTHER, np.uint8)  # The last stands for all that is not ASCII.
_KINDS[list(b" \n")], _KINDS[list(OUTSIDE_WORDS)], _KINDS[list(b".,")] = _SPACE, _PUNCTUATION, _STOP
_KINDS[list(ascii_letters.encode())], _KINDS[list(digits.encode())] = _LETTER, _DIGIT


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
