"""The truncated SVD and its sparse products, against dense ones."""

import numpy as np
import pytest
from scipy.sparse import csr_array, random_array

from wordfield._workers import Workers
from wordfield.markov import gram, multiply, truncated_svd


def test_the_kernel_gives_scipys_products_and_the_same_bytes_on_any_threads():
    # Two pieces of rows, a part of a block of columns, and a row with no entry.
    rng = np.random.default_rng(0)
    dense = random_array((1100, 1300), density=0.5, dtype=np.float32, rng=rng).toarray()
    dense[5] = 0
    matrix, block = csr_array(dense), rng.random((1300, 45), np.float32)
    with Workers(3) as workers:
        np.testing.assert_allclose(multiply(matrix, block, workers), dense @ block, rtol=1e-4)
        product = gram(matrix, block[:, :32], workers)
    np.testing.assert_allclose(product, dense.T @ (dense @ block[:, :32]), rtol=1e-4)
    np.testing.assert_array_equal(product, gram(matrix, block[:, :32]))


@pytest.mark.parametrize("rank", [0, 1, 5, 32, 40, 70])
@pytest.mark.parametrize("wanted", [4, 32, 65])
def test_right_vectors_stop_where_the_rank_does(rank, wanted):
    rng = np.random.default_rng(rank)
    dense = (rng.normal(size=(90, rank)) @ rng.normal(size=(rank, 80))).astype(np.float32)
    values, right = truncated_svd(csr_array(dense), wanted, 1e-3, gram=gram)
    sigma = np.linalg.svd(dense, compute_uv=False)[:wanted]
    assert values == pytest.approx(sigma, rel=1e-3, abs=1e-3)
    assert np.linalg.norm(dense @ right, axis=0) == pytest.approx(sigma, rel=1e-3, abs=1e-3)
    assert right.T @ right == pytest.approx(np.diag(np.arange(wanted) < rank) * 1.0, abs=1e-3)


def test_a_flat_spectrum_is_found_to_full_precision_through_restarts():
    matrix = random_array((700, 600), density=0.02, format="csr", rng=0)
    _, sigma, exact = np.linalg.svd(matrix.toarray())
    values, right = truncated_svd(matrix, 20, 1e-11)
    assert values == pytest.approx(sigma[:20], abs=1e-10)
    assert np.abs(exact[:20] @ right) == pytest.approx(np.eye(20), abs=1e-7)
    assert np.array_equal(right.max(axis=0), np.abs(right).max(axis=0))


def test_a_wide_block_finds_every_copy_of_a_repeated_value():
    sigma = np.r_[np.ones(50), np.linspace(0.9, 0.1, 400)]
    values, _ = truncated_svd(csr_array(np.diag(sigma)), 60, 1e-11, width=60)
    assert values == pytest.approx(sigma[:60], abs=1e-10)
