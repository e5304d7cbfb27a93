"""The training kernel's speed, as a share of what this processor can do.

With the optimiser, and on two threads, the time is by the clock, so the cores must be idle.
To see it with AVX2 alone, set NUMBA_CPU_NAME=haswell and NUMBA_CPU_FEATURES=+avx2,+fma.
"""

import time

import numpy as np
from _common import report, timed
from numba import njit

import wordfield as wf
from wordfield._compile import aligned_zeros
from wordfield._lanes import LANES, constant, emitted
from wordfield._workers import Workers
from wordfield.fields import Shape
from wordfield.fields._descent import Descent
from wordfield.fields._start import spectral_start
from wordfield.fields._training import _fitting
from wordfield.fields.kernels._blocks import constants, padded
from wordfield.fields.kernels._formulas import (
    TRAINING_TERMS,
    Layer,
    backward,
    dot,
    forward,
    planar,
    plus,
)
from wordfield.fields.kernels._peak_axis import ZeroLine, as_layers, falloffs, responses
from wordfield.fields.kernels._training import FITTING, Scratch, set_gradients
from wordfield.vectors import unit

SHAPE, WORDS, SETS, SLOTS = Shape(2, 4, 10), 56_000, 1024, 16
ROUNDS, STEPS = 20, 16


class Operation:
    """A number that remembers how it was worked out. As in `Lanes`, zeros and ones are free."""

    def __init__(self, *inputs):
        self.inputs = [each for each in inputs if isinstance(each, Operation)]

    def __add__(self, other):
        return self if other == 0 else Operation(self, other)

    def __sub__(self, other):
        return Operation(self, other)

    def __mul__(self, other):
        return 0.0 if other == 0 else self if other in (1, -1) else Operation(self, other)

    __radd__, __rmul__ = __add__, __mul__
    __rsub__ = __truediv__ = __rtruediv__ = __sub__

    def clip(self, low, high):
        return Operation(Operation(self))


def _with_layers(given: Operation) -> list:
    layers = [Layer([given] * 2, [given] * 2, given)] * SHAPE.n_layers
    x, path = [given] * 2, []
    for layer in layers:
        t, moved = planar(layer, x, TRAINING_TERMS)
        path.append((x, t))
        x = moved
    steps = list(forward(layers, path))
    *_, (_, by_x) = returns = list(backward(layers, steps, given * -0.5, layers))
    by_layers = [each for by, _ in returns for each in (*by.v, *by.u, by.b)]
    return [given + given * (steps[-1].trace * -0.5), *by_x, *by_layers]


def _with_an_axis(given: Operation) -> list:
    """As `_pairs` has it: the integral, the sums for each line, and the location's gradient."""
    each = [given] * SHAPE.n_layers
    zrs, roots = falloffs([ZeroLine(*[given] * 4)] * SHAPE.n_layers, [given] * 2, given)
    slopes, parts, rise = responses(each[1:], zrs, roots)
    moments = [total for slope in slopes for total in plus([given] * 2, slope, [given] * 2)]
    by_point = plus([given] * 3, given, [dot(slopes, each), dot(slopes, each), rise])
    return [*(given + term for term in (*slopes, *parts)), *moments, *by_point]


def operations_a_pair(on_axis: bool) -> int:
    """Additions, multiplications, divisions and comparisons that a pair's results depend on.

    The teacher's cosine, which is in whole numbers, is timed but not counted.
    """
    left, needed = (_with_an_axis if on_axis else _with_layers)(Operation()), set()
    while left:
        if (each := left.pop()) not in needed:
            needed.add(each)
            left += each.inputs
    scaled_by_the_error = 4 * SHAPE.n_layers - 1 if on_axis else SHAPE.size
    return 2 * (SHAPE.n_locations * (len(needed) - 1) + 2 * scaled_by_the_error)


@emitted
def _multiply_and_add(memory, chains):
    with memory.loop(1000):
        values = [memory[i] for i in range(chains)]
        for _ in range(16):
            values = [value * 0.999 + 0.001 for value in values]
        for i, value in enumerate(values):
            memory[i] = value


@njit
def _spin(memory, chains):
    for _ in range(100):
        _multiply_and_add((memory, chains))


def busy(job) -> float:
    """The seconds for which a job has this thread running."""
    start = time.thread_time()
    job()
    return time.thread_time() - start


def peak() -> float:
    """Operations a second of nothing but fused multiply-adds, at the best number side by side."""
    rates = []
    for chains in (6, 12):
        job = aligned_zeros(chains, LANES), constant(chains)
        seconds = min(busy(lambda job=job: _spin(*job)) for _ in range(ROUNDS))
        rates.append(100 * 1000 * 16 * chains * LANES * 2 / seconds)
    return max(rates)


def measure() -> None:
    rng = np.random.default_rng(0)
    vectors = unit(rng.standard_normal((WORDS, 256), np.float32))
    rows = spectral_start(SHAPE, vectors, rng, Workers())
    words = [f"w{at}" for at in range(WORDS)]
    stage = _fitting(vectors, wf.from_texts([words], min_count=1, tokenized=True), rng, Workers())
    plan = stage.plan

    def rate(job) -> float:
        """Pairs a second, in the best of several steps on new words."""
        steps = (stage.draw(rng, SETS) for _ in range(ROUNDS))
        return SETS * len(plan) / min(busy(lambda sets=sets: job(sets)) for sets in steps)

    one, two = (Descent(SHAPE, rows, vectors, Workers(threads)) for threads in (1, 2))
    most, width = peak(), one.state.shape[2]
    report("Peak of one core", f"{most / 1e9:.0f} billion operations a second")
    memory = aligned_zeros(SETS, SLOTS, width), aligned_zeros(SETS), Scratch.of(SHAPE, SLOTS, width)
    for name, on_axis in (("Kernel, peak axes", True), ("Kernel, general layers", False)):
        table = one.state[0] if on_axis else padded(SHAPE, as_layers(SHAPE, one.state[0]))
        first, rest = (table, one._teacher), (*memory, constants(SHAPE), constant(on_axis))
        pairs = rate(lambda sets, a=first, b=rest: set_gradients(*a, sets, plan, FITTING, *b))
        operations = operations_a_pair(on_axis)
        share = pairs * operations / most
        figure = f"{pairs / 1e6:.1f}M pairs/s on one core, {operations:,} operations each"
        report(name, f"{figure}, {share:.0%} of peak", "35% of peak", share >= 0.35)

    def learn(descent: Descent) -> float:
        """As in a build: the words of some steps are drawn, and then the steps are taken."""
        seeds = map(np.random.default_rng, rng.integers(1 << 32, size=STEPS))
        sets = descent._workers.map(lambda each: stage.draw(each, SETS), seeds)
        return descent.learn(stage, [(some, 0.1) for some in sets])

    seconds = [[timed(lambda d=d: learn(d))[1] for d in (one, two)] for _ in range(ROUNDS)]
    steps = STEPS * SETS * len(plan) / np.median(seconds, axis=0)
    figure = f"{steps[0] / 1e6:.1f}M pairs/s on one thread, {steps[1] / steps[0]:.2f} times on two"
    report("With the optimiser", figure, "1.7 times", steps[1] >= 1.7 * steps[0])


if __name__ == "__main__":
    measure()
