"""The explorer: one front end, fed by a local server or by data saved inside the page."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
