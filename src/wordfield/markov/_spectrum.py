"""U Sigma of a sparse matrix, to full precision, largest first and with fixed signs."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from .._workers import one_thread


def u_sigma(matrix: csr_array, dim: int) -> NDArray[np.float64]:
    """The first `dim` columns of U Sigma. Those past the rank of the matrix are zero."""
    from scipy.sparse.linalg import svds  # slow to import, and the map does not need it

    coordinates = np.zeros((matrix.shape[0], dim))
    if not matrix.data.any():
        return coordinates
    with one_thread():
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
