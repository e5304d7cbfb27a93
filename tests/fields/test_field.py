"""The algebra of fields, on random parameters: nothing here depends on training."""

import numpy as np
import pytest

import wordfield as wf
from wordfield.fields import Field, Shape
from wordfield.fields._planar import integrals, two_way_integrals
from wordfield.fields.kernels._integral import compiled_integrals

USUAL = Shape(2, 4, 10)
SHAPES = [USUAL, Shape(1, 1, 1), Shape(3, 2, 5), Shape(2, 8, 20)]
every_shape = pytest.mark.parametrize("shape", SHAPES, ids=lambda shape: f"{shape.size}")


def random_rows(shape, n, seed=0):
    rows = np.random.default_rng(seed).normal(0, 0.7, (n, shape.size)).astype(np.float32)
    shape.weights(rows)[:] = np.abs(shape.weights(rows))
    return rows


def random_fields(shape, n):
    return [Field(shape, row[None], [1.0]) for row in random_rows(shape, n)]


def flow(layers, point):
    """The planar layers, one after another, as the paper writes them."""
    dim = len(point)
    for layer in layers:
        v, u, b = layer[:dim], layer[dim:-1], layer[-1]
        point = point + np.tanh(v @ point + b) * u
    return point


@pytest.mark.parametrize(("layers", "locations", "size"), [(4, 10, 50), (8, 20, 100), (4, 1, 23)])
def test_a_word_has_the_papers_number_of_parameters(layers, locations, size):
    assert Shape(2, layers, locations).size == size


def test_one_layer_by_hand():
    # v = (1, 0), u = (-2, 0), b = 0, so J = diag(1 - 2 sech(x)^2, 1) and f = sech(x)^2 - 1.
    field = Field(Shape(2, 1, 1), np.array([[1, 0, -2, 0, 0, 1, 7, 3]], np.float32), [1.0])
    assert field([[0, 5], [1, 0], [50, 0]]) == pytest.approx([0, np.cosh(1) ** -2 - 1, -1])
    assert (field.locations.tolist(), field.weights.tolist()) == ([[1, 7]], [3])
    assert field @ field == pytest.approx(2 * 3 * (np.cosh(1) ** -2 - 1))


@every_shape
def test_the_field_is_minus_the_mean_diagonal_of_a_numerical_jacobian(shape):
    (field,) = random_fields(shape, 1)
    (layers,) = field.layers
    points = np.random.default_rng(1).normal(size=(20, shape.dim))
    steps = 1e-6 * np.eye(shape.dim)
    jacobians = [[flow(layers, s + h) - flow(layers, s - h) for h in steps] for s in points]
    expected = -np.trace(jacobians, axis1=1, axis2=2) / 2e-6 / shape.dim
    assert field(points) == pytest.approx(expected, abs=1e-7)


@every_shape
def test_the_product_is_both_integrals_and_nothing_else(shape):
    a, b = random_fields(shape, 2)
    expected = a(b.locations) @ b.weights + b(a.locations) @ a.weights
    assert a @ b == pytest.approx(expected, rel=1e-12)
    assert b @ a == pytest.approx(expected, rel=1e-12)


@every_shape
def test_the_kernel_agrees_with_its_twin(shape):
    table = random_rows(shape, 40)
    table[0] *= 30  # far out on the tails of tanh
    table[1] = 0
    # 7 x 11 pairs do not fill the last vector.
    a, b = np.random.default_rng(2).integers(40, size=(2, 7, 11), dtype=np.int32)
    a[0, :2] = 0, 1
    twin = two_way_integrals(shape, table[a.ravel()].astype(float), table[b.ravel()].astype(float))
    found, mild = compiled_integrals(shape, table, a, b), ((a > 0) & (b > 0)).ravel()
    assert found.shape == (7, 11)
    assert found.ravel()[mild] == pytest.approx(twin[mild], rel=1e-4, abs=1e-4)
    assert found.ravel()[~mild] == pytest.approx(twin[~mild], rel=1e-2, abs=1e-2)


def test_the_kernel_gives_the_same_on_any_number_of_threads():
    table = random_rows(USUAL, 300)
    a, b = np.indices((300, 300), np.int32)
    one, three = (compiled_integrals(USUAL, table, a, b, threads) for threads in (1, 3))
    assert np.array_equal(one, three)
    assert one[-1] == pytest.approx(two_way_integrals(USUAL, table[a[-1]], table), abs=1e-3)


@pytest.mark.parametrize("compiled", [True, False], ids=["kernel", "numpy"])
def test_every_route_to_an_integral_gives_the_same(compiled):
    table, rows = random_rows(USUAL, 60), np.arange(60)
    exact = integrals(USUAL, table, rows[:, None], rows, exact=True)
    quick = integrals(USUAL, table, rows[:, None], rows, kernel=compiled)
    assert quick == pytest.approx(exact, abs=1e-4)
    assert not np.array_equal(quick, exact)


@every_shape
def test_composition_is_exact(shape):
    a, b, c, d = random_fields(shape, 4)
    mix = a + 0.5 * b - c / 4
    points = np.random.default_rng(3).normal(size=(30, shape.dim))
    assert mix(points) == pytest.approx(a(points) + 0.5 * b(points) - c(points) / 4, abs=1e-12)
    assert np.array_equal(mix.locations, np.concatenate([a.locations, b.locations, c.locations]))
    assert np.array_equal(mix.weights, np.concatenate([a.weights, b.weights / 2, -c.weights / 4]))
    assert mix @ d == pytest.approx(a @ d + 0.5 * (b @ d) - (c @ d) / 4, abs=1e-10)
    assert mix @ mix == pytest.approx(2 * mix(mix.locations) @ mix.weights, abs=1e-10)


def test_fields_work_with_sum_and_with_numpy_numbers():
    a, b = random_fields(USUAL, 2)
    total = sum([np.float32(2) * a, b * np.int64(3), -a])
    assert total([1, 2]) == pytest.approx(a([1, 2]) + 3 * b([1, 2]))


def test_points_may_have_any_leading_shape():
    (field,) = random_fields(USUAL, 1)
    grid = np.random.default_rng(4).normal(size=(100, 90, 2))
    assert field(grid)[99, 89] == pytest.approx(field(grid[99, 89]))
    assert field(np.zeros((0, 2))).shape == (0,)


def test_what_has_no_meaning_is_refused():
    (a,), (other,) = random_fields(USUAL, 1), random_fields(SHAPES[1], 1)
    with pytest.raises(wf.WordfieldError, match=r"shape \(n, 2\), not \(4, 3\)"):
        a(np.zeros((4, 3)))
    with pytest.raises(wf.WordfieldError, match="finite"):
        a * np.nan
    for mixing in (lambda: a + other, lambda: a @ other):
        with pytest.raises(wf.WordfieldError, match="different shapes"):
            mixing()
    for nonsense in (lambda: a * a, lambda: a + 1, lambda: 1 + a, lambda: a @ "bank"):
        with pytest.raises(TypeError):
            nonsense()
