"""U Sigma of a sparse matrix, to full precision, largest first and with fixed signs."""

import threading
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from threadpoolctl import threadpool_limits


class _SerialAlgebra:
    """Holds BLAS to one thread: sums that are split among threads round differently.

    The limit is the whole process's, so the first caller sets it and the last one lifts it.
    """

    def __init__(self) -> None:
        self._lock, self._callers = threading.Lock(), 0

    def __enter__(self) -> None:
        with self._lock:
            if not self._callers:
                self._limits = threadpool_limits(1)
            self._callers += 1

    def __exit__(self, *error: object) -> None:
        with self._lock:
            self._callers -= 1
            if not self._callers:
                self._limits.restore_original_limits()


serial_algebra = _SerialAlgebra()


def u_sigma(matrix: csr_array, dim: int) -> NDArray[np.float64]:
    """The first `dim` columns of U Sigma. Those past the rank of the matrix are zero."""
    from scipy.sparse.linalg import svds  # slow to import, and the map does not need it

    coordinates = np.zeros((matrix.shape[0], dim))
    if not matrix.data.any():
        return coordinates
    with serial_algebra:
        if dim < min(matrix.shape):
            u, sigma, _ = svds(matrix, dim, rng=0, return_singular_vectors="u")
        else:  # more than ARPACK can give, and no larger than the result
            u, sigma, _ = np.linalg.svd(matrix.toarray(), full_matrices=False)
    coordinates[:, : len(sigma)] = (u * sigma)[:, np.argsort(-sigma, kind="stable")]
    return coordinates * signs(coordinates)


def signs(coordinates: NDArray[Any]) -> NDArray[Any]:
    """For each column, the sign that makes its largest entry positive."""
    upright = coordinates.max(axis=0) >= -coordinates.min(axis=0)
    return np.where(upright, 1, -1).astype(coordinates.dtype)
