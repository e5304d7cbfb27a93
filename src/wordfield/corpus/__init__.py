"""Token ids, with books, groups, the index of positions and the way back to each passage."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
