"""The compiled steps of reading, which run on all threads at once.

The caller makes every array: a kernel that allocates takes far longer to compile on a first start.
"""

import numpy as np
from numpy.typing import NDArray

from .._compile import kernel

_FNV_BASIS = np.uint64(0xCBF29CE484222325)
_FNV_PRIME = np.uint64(0x100000001B3)
_NEWLINE, _SPACE, _COMMA, _FULL_STOP = b"\n ,."


@kernel()
def simplify(
    data: NDArray[np.uint8], plain: NDArray[np.uint8], exact: bool, out: NDArray[np.uint8]
) -> None:
    """Map each byte by `plain` and add a space. Unless `exact`, blank a stop that ends a piece."""
    out[len(data)] = following = np.uint8(_SPACE)
    for at in range(len(data) - 1, -1, -1):
        byte = plain[data[at]]
        stop = ((byte == _FULL_STOP) | (byte == _COMMA)) & (following <= _SPACE) & (not exact)
        out[at], following = _SPACE if stop else byte, byte


@kernel()
def intern(
    data: NDArray[np.uint8],
    slots: NDArray[np.int32],
    spellings: NDArray[np.uint8],
    starts: NDArray[np.int32],
    known: int,
    out: NDArray[np.int32],
) -> tuple[int, int]:
    """Write the number of each piece of `data` to `out`; return (pieces written, pieces known).

    `data` ends in a space. A newline is piece 0. Any other piece p is spelled, with a newline
    after it, at spellings[starts[p]:starts[p + 1]]. `slots` is a hash table of piece numbers
    with linear probing, and its size is a power of two.
    """
    mask = len(slots) - 1
    written = start = 0
    code = _FNV_BASIS
    for stop in range(len(data)):
        byte = data[stop]
        if byte != _SPACE and byte != _NEWLINE:
            code = (code ^ np.uint64(byte)) * _FNV_PRIME
            continue
        size = stop - start
        if size:
            slot = np.int64((code >> np.uint64(32)) ^ code) & mask
            while slots[slot]:
                at = starts[slots[slot]]
                same = 0
                while same < size and spellings[at + same] == data[start + same]:
                    same += 1
                if same == size and spellings[at + size] == _NEWLINE:
                    break
                slot = (slot + 1) & mask
            if not slots[slot]:
                at = starts[known]
                for i in range(size):
                    spellings[at + i] = data[start + i]
                spellings[at + size] = _NEWLINE
                slots[slot] = known
                known += 1
                starts[known] = at + size + 1
            out[written] = slots[slot]
            written += 1
        if byte == _NEWLINE:
            out[written] = 0
            written += 1
        start, code = stop + 1, _FNV_BASIS
    return written, known


@kernel()
def expand(
    pieces: NDArray[np.int32],
    offsets: NDArray[np.int32],
    tokens: NDArray[np.int32],
    out: NDArray[np.int32],
) -> None:
    """Put tokens[offsets[p]:offsets[p + 1]] in place of each piece p."""
    written = 0
    for piece in pieces:
        for at in range(offsets[piece], offsets[piece + 1]):
            out[written] = tokens[at]
            written += 1
