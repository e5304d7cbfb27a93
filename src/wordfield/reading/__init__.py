"""Files to documents: finding, unpacking and decoding them, and a reader for each format."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
