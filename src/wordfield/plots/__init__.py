"""Figures for papers, as PNG, SVG or PDF. Each module imports Matplotlib only if it draws."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
