"""The uses of a word that are read, where reading them all would take minutes."""

from ..model import Senses
from ._design import Design
from ._permutation import Integers

_READ, _COUNTED = 96, 5000  # uses, by a pretrained encoder and by counts


def sampled_tags(senses: Senses, design: Design) -> tuple[Integers, Integers]:
    """The positions and senses of a sample that is spread over the groups and their units."""
    positions = design.spread(senses.positions)[
        : _COUNTED if senses.encoder in (None, "counts") else _READ
    ]
    return positions, senses.labels_at(positions)
