"""Rewrites non-standard text into its standard form.

>>> from normwerk import Normalizer
>>> Normalizer("gsw").normalize(["hüt hani kei ziit"])[0].normalized
'heute habe ich keine Zeit'
"""

from importlib.metadata import version

from ._native import NormwerkError
from ._normalizer import Normalizer
from ._results import (
    Alternative,
    Classification,
    Dropped,
    Edit,
    Explanation,
    Normalized,
    Report,
    Unit,
)

__all__ = [
    "Alternative",
    "Classification",
    "Dropped",
    "Edit",
    "Explanation",
    "Normalized",
    "Normalizer",
    "NormwerkError",
    "Report",
    "Unit",
]
__version__ = version("normwerk")

# Pickles name the class by its public place.
Normalizer.__module__ = __name__
