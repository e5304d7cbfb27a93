"""One object that holds a corpus, its vectors and its fields; how it is built; and its file."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
