"""Word vectors from co-occurrence. Making them loads SciPy and Numba, and using them does not."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
