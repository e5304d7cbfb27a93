"""The Markov model of a corpus: counts, spectral coordinates, alignment, entropy and the walk."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
