"""The uses of a word that are read, where reading them all would take minutes."""

from ..contexts import COUNTS
from ..model import Senses
from ._design import Design
from ._permutation import Integers

_READ, _COUNTED = 96, 1000  # uses, by a pretrained encoder and by counts


def sample_size(encoder: str) -> int:
    return _COUNTED if encoder == COUNTS else _READ


def sampled_tags(senses: Senses, design: Design) -> tuple[Integers, Integers]:
    """The positions and senses of a sample that is spread over the groups and their units."""
    positions = design.spread(senses.positions)[: sample_size(senses.encoder)]
    return positions, senses.labels_at(positions)
