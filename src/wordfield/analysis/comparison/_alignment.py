"""The motion that takes away what all words share: a change of style is no change of meaning."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import orthogonal_procrustes

from ._contexts import Floats
from ._sides import Side, dot

ANCHORS = 1000  # the most frequent shared words
_TRUSTED = 0.9  # the share of them, the least moved, that the second fit uses


@dataclass(frozen=True)
class Motion:
    """For each split, a centre for either side and a rotation of the second onto the first."""

    centre_a: Floats  # (n_splits, 1, dim)
    centre_b: Floats
    rotation: Floats  # (n_splits, dim, dim)

    def apply(self, a: Floats, b: Floats) -> tuple[Floats, Floats]:
        """Both sides' places, each (n_splits, n_words, dim), in one frame."""
        return a - self.centre_a, (b - self.centre_b) @ self.rotation

    @staticmethod
    def join(parts: list["Motion"]) -> "Motion":
        """One motion for the splits of all the parts."""
        return Motion(
            np.concatenate([part.centre_a for part in parts]),
            np.concatenate([part.centre_b for part in parts]),
            np.concatenate([part.rotation for part in parts]),
        )


def align(a: Side, b: Side, min_each: int) -> Motion:
    """Fit the motion to the anchors twice, the second time without those that moved most."""
    usable = a.enough(min_each) & b.enough(min_each)
    weight = usable / (1 / a.evidence + 1 / b.evidence)
    x, y = _fit(a.place, b.place, weight).apply(a.place, b.place)
    moved = np.where(usable, dot(x - y, x - y) - a.noise - b.noise, np.inf)
    rank = moved.argsort(axis=1).argsort(axis=1)
    return _fit(a.place, b.place, weight * (rank < _TRUSTED * usable.sum(axis=1, keepdims=True)))


def _fit(a: Floats, b: Floats, weight: Floats) -> Motion:
    """Weighted Procrustes.

    The two sides already share their axes, so each axis joins in as one more anchor. That
    holds the rotation near none in directions about which the words say little.
    """
    n_anchors = np.maximum(np.count_nonzero(weight, axis=1), 1)
    share = (weight / np.maximum(weight.sum(axis=1, keepdims=True), 1e-9)).astype(np.float32)
    centre_a, centre_b = share[:, None] @ a, share[:, None] @ b
    cross = (b.mT * share[:, None]) @ a - centre_b.mT @ centre_a
    axes = np.eye(a.shape[-1], dtype=np.float32)
    hold = np.abs(np.trace(cross, axis1=1, axis2=2)) / n_anchors + 1e-9
    rotation = [
        orthogonal_procrustes(axes, c + h * axes)[0] for c, h in zip(cross, hold, strict=True)
    ]
    return Motion(centre_a, centre_b, np.array(rotation, np.float32))
