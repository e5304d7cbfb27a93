"""Word vectors. Making them, which needs SciPy and Numba, is in `_cooccurrence`."""

from ._vectors import Vectors, unit

__all__ = ["Vectors", "unit"]
