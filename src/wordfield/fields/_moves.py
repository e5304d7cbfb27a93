"""Moving a word's lesser peaks and locations across the plane, which a gradient cannot do.

Let peaks and locations lie on fixed *sites*, and hold all other words still. A word's `sim` with
them is then linear in its height or weight at each site. So least squares against the teacher
tells, for every site at once, what a peak or a location would gain there.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from .._compile import kernel
from .._workers import Workers, ranges
from ..vectors import unit
from ._shape import Floats, Shape
from .kernels._peak_axis import BELL, AxisPeak, bell, lines, named
from .kernels._training import FITTING

Indices = NDArray[np.intp]

_CELL, _SITES = 0.6, 1024  # sites are the centres of weight of the fullest cells of a grid
_GRID = 128
_POOL, _PROBES = 24_000, 4000  # the other words are so many, from among the commonest
_NARROWNESS = 1.3
_RIDGE = 0.02
_MOVED = 0.6  # the share of a word's locations that move
_AXES_TRIED = 3
_HEIGHTS = 0.3, 9


def move(shape: Shape, rows: Floats, teacher: Floats, workers: Workers, peaks: bool) -> None:
    """Choose anew, in place, each word's lightest locations, and all `peaks` but its highest."""
    if not shape.weights(rows).any() or not np.isfinite(rows).all():  # The next step tells that.
        return
    sites = _Grid.of(shape, rows[:_POOL])
    probes = np.unique(np.linspace(0, min(len(rows), _POOL) - 1, _PROBES).astype(int))
    fit = _LeastSquares(shape, rows[probes], teacher[probes], sites, workers)

    def some(piece: tuple[int, int]) -> None:
        part, vectors = rows[slice(*piece)], teacher[slice(*piece)]
        if peaks and shape.n_layers > 2:
            _move_peaks(shape, part, vectors, sites, fit)
        _move_locations(shape, part, vectors, sites, fit)

    workers.run(some, ranges(len(rows), 256))


@dataclass(frozen=True)
class _Grid:
    places: Floats
    nearest: Indices  # for each cell
    closeness: Floats  # at each site, the value of a peak of height one at each other
    apart: NDArray[np.bool_]  # where that is next to nothing

    @classmethod
    def of(cls, shape: Shape, rows: Floats) -> "_Grid":
        points, weights = shape.locations(rows).reshape(-1, 2), shape.weights(rows).ravel()
        cells = _cells(points)
        totals, *moments = (np.bincount(cells, weights * x) for x in (1, *points.T))
        fullest = np.argsort(-totals, kind="stable")[: min(_SITES, np.count_nonzero(totals))]
        places = (np.stack(moments, axis=1)[fullest] / totals[fullest, None]).astype(np.float32)
        centres = _CELL * (np.indices((_GRID, _GRID), np.float32).reshape(2, -1).T - _GRID // 2)
        squares = (places * places).sum(axis=1)
        nearest = (squares - 2 * centres @ places.T).argmin(axis=1)
        x, y = (_NARROWNESS * (axis[:, None] - axis) for axis in places.T)
        return cls(places, nearest, closeness := bell(x) * bell(y), closeness < 0.1)

    def at(self, points: Floats) -> Indices:
        return self.nearest[_cells(points)]


def _cells(points: Floats) -> Indices:
    x, y = np.moveaxis((np.rint(points / _CELL) + _GRID // 2).clip(0, _GRID - 1), -1, 0)
    return (x * _GRID + y).astype(np.intp)


@dataclass(frozen=True)
class _Equations:
    """The normal equations for the amounts of one kind: heights, or weights.

    A *slope* is what the error would fall by at first, for an amount of one `size` at a site.
    """

    sizes: Floats
    targets: Floats  # (dimensions, sites): the slopes that a teacher's vector gives
    own: Floats  # (sites, sites): the slopes that an amount of one of this kind takes away
    other: Floats  # and of the other kind

    @classmethod
    def of(cls, targets: Floats, own: Floats, other: Floats) -> "_Equations":
        squares = own.diagonal()
        sizes = ((1 + _RIDGE) * squares + _RIDGE * squares.mean() + 1e-12) ** -0.5
        return cls(sizes, targets * sizes, own * sizes, np.ascontiguousarray(other * sizes))

    def take(self, slopes: Floats, sites: Indices) -> Floats:
        """Each word's best amount at its site, which is taken from its slopes."""
        amounts = np.maximum(slopes[np.arange(len(sites)), sites], 0) * self.sizes[sites]
        _subtract(slopes, self.own, sites[:, None], amounts[:, None])
        return amounts


def _subtract(rows: Floats, table: Floats, sites: Indices, amounts: Floats) -> None:
    """From each row take the table's rows for its sites, times its amounts: both (rows, k)."""
    _subtract_rows(rows, table, np.ascontiguousarray(sites), amounts.astype(np.float32, "C"))


@kernel(fastmath={"contract"})
def _subtract_rows(rows: Floats, table: Floats, sites: Indices, amounts: Floats) -> None:
    for word, k in np.ndindex(sites.shape):
        row, taken, amount = rows[word], table[sites[word, k]], amounts[word, k]
        for i in range(len(row)):
            row[i] -= amount * taken[i]


@kernel(error_model="numpy")
def _on_axes(across: Floats, offsets: Floats, x: Floats, y: Floats) -> Floats:
    """The root of `bell`, for each axis at each site."""
    out, top = np.empty((len(offsets), len(x)), np.float32), np.float32(BELL)
    for word in range(len(out)):
        row, dx, dy, offset = out[word], across[word, 0], across[word, 1], offsets[word]
        for i in range(len(x)):
            z = dx * x[i] + dy * y[i] - offset
            root = top / (z * z + top)
            row[i] = root * root
    return out


class _LeastSquares:
    def __init__(
        self, shape: Shape, rows: Floats, teacher: Floats, sites: _Grid, workers: Workers
    ) -> None:
        points = np.vstack([sites.places.T, np.ones(len(sites.places), np.float32)])

        def columns(piece: tuple[int, int]) -> Floats:
            """Each word's `sim` with a weight of one at each site, and with a peak there."""
            part = rows[slice(*piece)]
            own = lines(*named(shape.layers(part).transpose(1, 2, 0)))
            *across, along = (bell(np.stack(line[:3], axis=1) @ points) for line in own)
            rise = sum(line.height[:, None] * h for line, h in zip(own, across, strict=False))
            weights = np.zeros_like(along)
            _subtract(
                weights, sites.closeness, sites.at(shape.locations(part)), -shape.weights(part)
            )
            return np.stack([rise * along, weights])

        both = np.concatenate(list(workers.map(columns, ranges(len(rows), 64))), axis=1)
        both -= both.mean(axis=1, keepdims=True)  # as the word's level will
        (w, h), t = both, FITTING.slope * teacher
        pairs = (w, h), (w, w), (h, h), (t, w), (t, h)
        wh, ww, hh, tw, th = workers.map(lambda pair: pair[0].T @ pair[1] / len(t), pairs)
        self.weights, self.heights = _Equations.of(tw, ww, wh.T), _Equations.of(th, hh, wh)


def _peaks_of(shape: Shape, rows: Floats) -> tuple[Floats, Floats]:
    """The places (words, L - 1, 2) and the heights (words, L - 1)."""
    layers = shape.layers(rows)
    peaks, axis = AxisPeak(*np.moveaxis(layers[:, :-1], -1, 0)), layers[:, -1:]
    return axis[..., :2] + peaks.place[..., None] * unit(axis[..., 2:4]), peaks.height


def _move_locations(
    shape: Shape, rows: Floats, vectors: Floats, sites: _Grid, fit: _LeastSquares
) -> None:
    equations, words = fit.weights, np.arange(len(rows))
    locations, weights = shape.locations(rows), shape.weights(rows)
    slopes = vectors @ equations.targets
    at = sites.at(locations)
    (places, heights) = _peaks_of(shape, rows)
    _subtract(slopes, equations.own, at, weights)
    _subtract(slopes, equations.other, sites.at(places), heights)
    for k in np.argsort(weights, kind="stable").T[: round(_MOVED * shape.n_locations)]:
        _subtract(slopes, equations.own, at[words, k, None], -weights[words, k, None])
        best = slopes.argmax(axis=1)
        locations[words, k], weights[words, k] = sites.places[best], equations.take(slopes, best)


def _move_peaks(
    shape: Shape, rows: Floats, vectors: Floats, sites: _Grid, fit: _LeastSquares
) -> None:
    """Try axes from the highest peak through the best other sites, and keep the one whose peaks
    gain most."""
    equations, words, layers = fit.heights, np.arange(len(rows)), shape.layers(rows)
    places, heights = _peaks_of(shape, rows)
    origins, highest = places[words, heights.argmax(axis=1)], heights.max(axis=1)
    slopes = vectors @ equations.targets
    _subtract(slopes, equations.other, sites.at(shape.locations(rows)), shape.weights(rows))
    _subtract(slopes, equations.own, sites.at(origins[:, None]), highest[:, None])
    untried, most = slopes.copy(), np.full(len(rows), -1.0)
    level = AxisPeak(*layers[:, 0].T).level.copy()
    for _ in range(_AXES_TRIED):
        site = untried.argmax(axis=1)
        untried *= sites.apart[site]
        along = unit(sites.places[site] - origins + 1e-4)
        across = _NARROWNESS * along[:, ::-1] * np.array([-1, 1], np.float32)
        on_axis = _on_axes(across.copy(), np.vecdot(across, origins), *sites.places.T.copy())
        left, gain, parts = slopes.copy(), 0.0, [AxisPeak(_NARROWNESS, 0, 0, highest, level)]
        for turn in range(shape.n_layers - 2):
            site = (left * on_axis).argmax(axis=1) if turn else site
            share = on_axis[words, site]
            height = equations.take(left, site) * share
            gain += (height / equations.sizes[site]) ** 2
            place = np.vecdot(sites.places[site] - origins, along)
            parts.append(AxisPeak(_NARROWNESS, 0, place, height.clip(*_HEIGHTS)))
        better, most = gain > most, np.maximum(gain, most)
        for at, part in enumerate([*parts, (*origins.T, *along.T, _NARROWNESS)]):
            layers[better, at] = np.stack(np.broadcast_arrays(*part), axis=1)[better]
