"""See what the words of your own texts mean: a spectral map, word fields and senses.

`__init__.pyi` lists the whole public interface. Each name is imported on first use, so that a
query does not pay for the libraries that training needs.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
