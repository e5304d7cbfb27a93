"""Several floats that behave as one number, for writing vectorised kernels as plain formulas.

A function marked `@emitted` runs once, while Numba compiles its caller, and its arithmetic
writes LLVM instructions. Its Python loops are therefore unrolled.
"""

from __future__ import annotations

import inspect
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import chain, product
from typing import Any

from llvmlite import ir
from numba import config, types
from numba.core import cgutils
from numba.core.codegen import get_host_cpu_features
from numba.extending import intrinsic

# LLVM would split sixteen lanes to fit any processor, but without AVX-512 run out of registers.
_ASKED = config.CPU_FEATURES  # type: ignore[attr-defined]
_FEATURES = get_host_cpu_features() if _ASKED is None else _ASKED
LANES = 16 if "+avx512bw" in _FEATURES else 8
_VECTOR = ir.VectorType(ir.FloatType(), LANES)
_intrinsic: Any = intrinsic  # its own types would have callers pass the typing context
_FUSE = ("contract",)  # a * b + c may become one instruction; nothing is reordered


class Lanes:
    """One value in each lane. Exact zeros and ones cost no instruction."""

    def __init__(self, builder: ir.IRBuilder, value: ir.Value) -> None:
        self.builder, self.value = builder, value

    def _raw(self, other: Lanes | float) -> ir.Value:
        return other.value if isinstance(other, Lanes) else _VECTOR([float(other)] * LANES)

    def _apply(self, name: str, left: Lanes | float, right: Lanes | float) -> Lanes:
        emit = getattr(self.builder, name)
        return Lanes(self.builder, emit(self._raw(left), self._raw(right), flags=_FUSE))

    def __add__(self, other: Lanes | float) -> Lanes:
        return self if other == 0 else self._apply("fadd", self, other)

    def __sub__(self, other: Lanes | float) -> Lanes:
        return self._apply("fsub", self, other)

    def __rsub__(self, other: float) -> Lanes:
        return self._apply("fsub", other, self)

    def __mul__(self, other: Lanes | float) -> Any:
        return 0.0 if other == 0 else self if other == 1 else self._apply("fmul", self, other)

    def __truediv__(self, other: Lanes | float) -> Lanes:
        return self._apply("fdiv", self, other)

    def __rtruediv__(self, other: float) -> Lanes:
        return self._apply("fdiv", other, self)

    def __pow__(self, exponent: float) -> Lanes:
        assert exponent == 0.5
        kind = ir.FunctionType(_VECTOR, [_VECTOR])
        root = cgutils.get_or_insert_function(self.builder.module, kind, f"llvm.sqrt.v{LANES}f32")
        return Lanes(self.builder, self.builder.call(root, [self.value]))

    __radd__ = __add__
    __rmul__ = __mul__

    def clip(self, low: Lanes | float, high: Lanes | float) -> Lanes:
        value = self.value
        for test, bound in (("<", self._raw(high)), (">", self._raw(low))):
            value = self.builder.select(self.builder.fcmp_ordered(test, value, bound), value, bound)
        return Lanes(self.builder, value)

    def below(self, bound: Lanes | float) -> Lanes:
        """One where the value is less than the bound, and elsewhere zero."""
        test = self.builder.fcmp_ordered("<", self.value, self._raw(bound))
        return Lanes(self.builder, self.builder.select(test, self._raw(1), self._raw(0)))

    def shuffle(self, other: Lanes, order: list[int]) -> Lanes:
        mask = ir.VectorType(ir.IntType(32), LANES)(order)
        return Lanes(self.builder, self.builder.shuffle_vector(self.value, other.value, mask))


class Memory:
    """A float32 array, seen as a run of `Lanes`."""

    def __init__(self, builder: ir.IRBuilder, pointer: ir.Value) -> None:
        self.builder, self.pointer = builder, builder.bitcast(pointer, _VECTOR.as_pointer())

    def at(self, index: int | ir.Value, stride: int | ir.Value = 1) -> Memory:
        """The same memory from vector `index * stride` on."""
        offset = self.builder.mul(_whole(index), _whole(stride))
        return Memory(self.builder, self.builder.gep(self.pointer, [offset]))

    def __getitem__(self, index: int) -> Lanes:
        return Lanes(self.builder, self.builder.load(self.at(index).pointer, align=4))

    def __setitem__(self, index: int, value: Lanes | float) -> None:
        raw = value.value if isinstance(value, Lanes) else _VECTOR([float(value)] * LANES)
        self.builder.store(raw, self.at(index).pointer, align=4)

    def read(self, count: int) -> list[Lanes]:
        return [self[i] for i in range(count)]

    def write(self, *rows: Iterable[Lanes | float]) -> None:
        for i, value in enumerate(chain(*rows)):
            self[i] = value

    def temporary(self, count: int) -> Memory:
        """New memory for `count` vectors, on the stack."""
        return Memory(self.builder, cgutils.alloca_once(self.builder, _VECTOR, count))

    def everywhere(self, index: ir.Value) -> Lanes:
        """The float at this index, in every lane."""
        floats = self.builder.bitcast(self.pointer, ir.FloatType().as_pointer())
        value = self.builder.load(self.builder.gep(floats, [index]))
        first = Lanes(self.builder, self.builder.insert_element(_VECTOR(None), value, _whole(0)))
        return first.shuffle(first, [0] * LANES)

    @contextmanager
    def loop(self, *bounds: int | ir.Value) -> Iterator[ir.Value]:
        """Like `range`, and never unrolled: a kernel would not fit the decoded-code cache."""
        start, stop = map(_whole, (0, *bounds)[-2:])
        with cgutils.for_range(self.builder, stop, start) as loop:
            yield loop.index
            last = self.builder.block
        module = self.builder.module
        hint = module.add_metadata([ir.MetaDataString(module, "llvm.loop.unroll.disable")])
        # LLVM wants a loop's own node to begin with a reference to itself.
        node = ir.MDValue(module, [], name=str(len(module.metadata)))
        node.operands = (node, hint)
        last.terminator.set_metadata("llvm.loop", node)


def _whole(number: int | ir.Value) -> ir.Value:
    return ir.IntType(64)(number) if isinstance(number, int) else number


def constant(number: int) -> tuple[bool, ...]:
    """Carry a number in a tuple's length. That is part of its type, so Numba compiles, and
    caches, one version of a kernel for each value."""
    return (True,) * number


def emitted(function: Callable[..., None]) -> Any:
    """Make `function` callable from Numba, with its arguments in one tuple.

    It sees float32 arrays as `Memory`, a `constant` as its number, and other integer arrays
    as a function from an index to the value there.
    """

    def convert(context: Any, builder: ir.IRBuilder, kind: Any, value: ir.Value) -> Any:
        if isinstance(kind, types.BaseTuple):
            return len(kind)
        if not isinstance(kind, types.Array):
            return context.cast(builder, value, kind, types.int64)
        data = context.make_array(kind)(context, builder, value).data
        if kind.dtype == types.float32:
            return Memory(builder, data)
        return lambda index: context.cast(
            builder, builder.load(cgutils.gep(builder, data, index)), kind.dtype, types.int64
        )

    def typed(typing_context: Any, kinds: Any) -> Any:
        def generate(context: Any, builder: ir.IRBuilder, signature: Any, values: Any) -> Any:
            given = zip(kinds, cgutils.unpack_tuple(builder, values[0]), strict=True)
            function(*(convert(context, builder, kind, value) for kind, value in given))
            return context.get_dummy_value()

        return types.void(kinds), generate

    typed.__name__, typed.__doc__ = function.__name__, inspect.getdoc(function)
    return intrinsic(typed)


@_intrinsic
def prefetch(typing_context: Any, table: Any, row: Any) -> Any:
    """Have a row of a table brought into the second-level cache, without waiting for it."""

    def generate(context: Any, builder: ir.IRBuilder, signature: Any, values: Any) -> Any:
        array = context.make_array(table)(context, builder, values[0])
        size = builder.extract_value(array.strides, 0)
        start = builder.mul(context.cast(builder, values[1], row, types.intp), size)
        data, flag = builder.bitcast(array.data, cgutils.voidptr_t), ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, flag, flag, flag])
        hint = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        with cgutils.for_range_slice(builder, size.type(0), size, size.type(64)) as (at, _):
            line = builder.gep(data, [builder.add(start, at)])
            builder.call(hint, [line, flag(0), flag(2), flag(1)])
        return context.get_dummy_value()

    return types.void(table, row), generate


def dot_products(first: list[Memory], second: list[Memory], count: ir.Value) -> Lanes:
    """The dot product of each row of `first` with each of `second`, one to a lane.

    A row is `count` vectors of int8. Processors multiply half of one, and add each two
    neighbouring products, in one instruction.
    """
    builder, int32 = first[0].builder, ir.IntType(32)
    small, wide = (ir.VectorType(kind, 2 * LANES) for kind in (ir.IntType(8), int32))
    sums = ir.VectorType(int32, LANES)
    halves = [sums(list(range(odd, 2 * LANES, 2))) for odd in (0, 1)]
    totals = [cgutils.alloca_once_value(builder, sums(None)) for _ in range(LANES)]

    def load(row: Memory, at: ir.Value) -> ir.Value:
        half = builder.gep(builder.bitcast(row.pointer, small.as_pointer()), [at])
        return builder.sext(builder.load(half, align=4), wide)

    with first[0].loop(builder.add(count, count)) as at:
        sides = ([load(row, at) for row in rows] for rows in (first, second))
        for total, pair in zip(totals, product(*sides), strict=True):
            terms = builder.mul(*pair)
            added = builder.add(*(builder.shuffle_vector(terms, terms, half) for half in halves))
            builder.store(builder.add(builder.load(total), added), total)
    rows = [Lanes(builder, builder.sitofp(builder.load(total), _VECTOR)) for total in totals]
    while len(rows) > 1:
        rows = [_folded(*rows[i : i + 2]) for i in range(0, len(rows), 2)]
    return rows[0]


def _folded(a: Lanes, b: Lanes) -> Lanes:
    """The sums of neighbouring lanes of a, and then of b."""
    even, odd = (a.shuffle(b, list(range(start, 2 * LANES, 2))) for start in (0, 1))
    return even + odd


def transpose(rows: list[Lanes]) -> list[Lanes]:
    """As many vectors as lanes, as a square matrix turned over.

    Each four by four part is turned by two perfect shuffles, and then the parts change places.
    Processors have one instruction for each of these shuffles.
    """
    lanes = range(LANES)
    low = [lane // 4 * 4 + lane % 4 // 2 + lane % 2 * LANES for lane in lanes]
    ways = low, [lane + 2 for lane in low]
    for _ in range(2):
        pairs = (i for i in lanes if i % 4 < 2)
        rows = [rows[i].shuffle(rows[i + 2], way) for i in pairs for way in ways]
    for step in (4, 8)[: LANES // 8]:
        low = [lane - step + LANES if lane & step else lane for lane in lanes]
        ways = low, [lane + step for lane in low]
        rows = [rows[i & ~step].shuffle(rows[i | step], ways[bool(i & step)]) for i in lanes]
    return rows
