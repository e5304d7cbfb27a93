"""Points to senses: finding, tagging and describing them."""

from ._entry import Unfitted

__all__ = ["Unfitted"]
