"""The choices that decide what is learned from a corpus."""

import math
from dataclasses import asdict, dataclass
from typing import Any, Literal

from .._errors import WordfieldError, require_at_least
from ..fields import LARGEST_SHAPE, Shape


@dataclass(frozen=True)
class BuildSettings:
    """See `build` for what each means."""

    dim: int
    layers: int
    locations: int
    start: Literal["spectral", "random"]
    effort: float
    families: bool
    device: str | None = None

    def __post_init__(self) -> None:
        require_at_least(1, dim=self.dim, layers=self.layers, locations=self.locations)
        shape, most = self.shape, LARGEST_SHAPE
        if any(asdict(shape)[name] > limit for name, limit in asdict(most).items()):
            raise WordfieldError(
                f"A field may have up to {most.dim} dimensions, {most.n_layers} layers and "
                f"{most.n_locations} locations."
            )
        if self.start not in ("spectral", "random"):
            raise WordfieldError(f'start must be "spectral" or "random", not "{self.start}".')
        if not 0 < self.effort < math.inf:
            raise WordfieldError(f"effort must be a number above 0, not {self.effort}.")

    def require_device(self) -> None:
        """Not a check of the settings themselves: a model opens where its device is missing."""
        if self.device is not None:
            from .._device import find_device

            find_device(self.device)

    @property
    def shape(self) -> Shape:
        return Shape(int(self.dim), int(self.layers), int(self.locations))

    def as_json(self) -> dict[str, Any]:
        """With Python's own numbers, though NumPy's were given."""
        sizes = {name: int(getattr(self, name)) for name in ("dim", "layers", "locations")}
        method = {"start": self.start, "effort": float(self.effort)}
        device = {} if self.device is None else {"device": str(self.device)}
        return sizes | method | {"families": bool(self.families)} | device
