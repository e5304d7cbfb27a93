"""From counts to the matrix whose rows are placed on the map."""

from typing import Any

import numpy as np
from scipy.sparse import csr_array

from .._errors import WordfieldError

WEIGHTINGS = ("probability", "hellinger", "ppmi")


def check_weighting(weighting: str) -> None:
    if weighting not in WEIGHTINGS:
        raise WordfieldError(
            f"There is no weighting {weighting!r}. Choose one of: {', '.join(WEIGHTINGS)}."
        )


def weighted(counts: csr_array, weighting: str, dtype: Any = np.float64) -> csr_array:
    """P(w' | w), its square root, or max(0, log P(w' | w) / P(w')). An empty row stays empty."""
    check_weighting(weighting)
    n_rows, n_columns = counts.shape
    row_sums = counts @ np.ones(n_columns, counts.dtype)
    p = counts.data.astype(dtype)
    p /= np.repeat(row_sums.astype(dtype), np.diff(counts.indptr))
    if weighting == "hellinger":
        p = np.sqrt(p)
    elif weighting == "ppmi":
        marginal = (np.ones(n_rows, counts.dtype) @ counts) / max(row_sums.sum(), 1)
        p = np.maximum(np.log(p / marginal.astype(dtype)[counts.indices]), 0)
    return csr_array((p, counts.indices, counts.indptr), shape=counts.shape)
