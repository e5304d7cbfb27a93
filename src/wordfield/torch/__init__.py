"""Word fields as a PyTorch layer. This needs the extra `wordfield[torch]`."""

from ..fields import FieldEmbedding

__all__ = ["FieldEmbedding"]
