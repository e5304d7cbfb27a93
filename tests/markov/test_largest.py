"""The kernel that keeps a row's largest entries, against a sort."""

import numpy as np
import pytest
from scipy.sparse import csr_array

from wordfield.markov._largest import largest


@pytest.mark.parametrize("topn", [1, 6])
def test_the_largest_come_first_and_a_tie_goes_to_the_first_column(topn):
    table = np.random.default_rng(0).integers(1, 40, (30, 200)).astype(np.float32)
    expected = np.argsort(-table, kind="stable")[:, :topn]
    backwards = csr_array(table[:, ::-1])
    backwards.indices = 199 - backwards.indices
    for rows in (table, backwards):
        columns, values = largest(rows, topn)
        assert columns.tolist() == expected.tolist()
        assert values.tolist() == np.take_along_axis(table, expected, 1).tolist()


def test_a_short_row_is_padded():
    columns, values = largest(np.float32([[-np.inf, 2]]), 2)
    assert (columns.tolist(), values.tolist()) == ([[1, -1]], [[2, 0]])
