import scipy.linalg  # noqa: F401
from threadpoolctl import threadpool_info, threadpool_limits

from wordfield._workers import one_thread


def test_overlapping_limits_hold_until_the_last_ends_and_are_then_lifted():
    def threads():
        return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}

    first, second = one_thread(), one_thread()
    with threadpool_limits(2):
        first.__enter__()
        second.__enter__()
        first.__exit__(None, None, None)
        assert threads() <= {1}
        second.__exit__(None, None, None)
        assert threads() <= {2}
