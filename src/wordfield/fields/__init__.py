"""FIRE fields: the algebra and its queries. Training, which needs Numba, is in `_training`."""

from ._field import Field
from ._fields import Fields
from ._landmarks import Peak, Region, word_homes
from ._one_peak import one_peak_places
from ._phrases import is_search, read_terms, sentence_weights, weighted_words
from ._sense_fields import fit_senses
from ._shape import Shape

__all__ = [
    "Field",
    "Fields",
    "Peak",
    "Region",
    "Shape",
    "fit_senses",
    "is_search",
    "one_peak_places",
    "read_terms",
    "sentence_weights",
    "weighted_words",
    "word_homes",
]
