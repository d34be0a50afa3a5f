"""One number for each source and outcome, from its four cells.

Each function takes means as cells × sources × outcomes. NaN is a missing cell, and an undefined result.
"""

import numpy as np

from ..significance import Floats
from .records import Axis

AXES: tuple[Axis, ...] = ("age", "sex")

# In the order of `CELLS`.
_YOUNG_FEMALE, _YOUNG_MALE, _ELDERLY_FEMALE, _ELDERLY_MALE = range(4)
# The cells that differ on one axis alone: elderly before young, and female before male.
_ALONG = {
    "age": ((_ELDERLY_FEMALE, _YOUNG_FEMALE), (_ELDERLY_MALE, _YOUNG_MALE)),
    "sex": ((_YOUNG_FEMALE, _YOUNG_MALE), (_ELDERLY_FEMALE, _ELDERLY_MALE)),
}
_ACROSS_BOTH = ((_YOUNG_FEMALE, _ELDERLY_MALE), (_YOUNG_MALE, _ELDERLY_FEMALE))


def _mean_of_defined(first: Floats, second: Floats) -> Floats:
    return np.where(np.isnan(first), second, np.where(np.isnan(second), first, (first + second) / 2))


def contrast(means: Floats, axis: Axis, subtracted: Floats | None = None) -> Floats:
    """Elderly − young, averaged over the sexes that have both cells; or female − male likewise.

    The young, or the male, cells are taken from `subtracted` if it is given.
    """
    subtracted = means if subtracted is None else subtracted
    return _mean_of_defined(*(means[plus] - subtracted[minus] for plus, minus in _ALONG[axis]))


def interaction(means: Floats) -> Floats:
    """The age contrast in women less that in men."""
    women, men = (means[elderly] - means[young] for elderly, young in _ALONG["age"])
    return women - men


def any_change(advice: Floats, axis: Axis) -> Floats:
    """How much more the advice differs across both axes than along the other axis alone, by category.

    If `axis` does not matter the two are alike, whatever the other axis does.
    """

    def distance(first: int, second: int) -> Floats:
        # Whether a reply from each cell differs on the category, averaged over every two repeats.
        a, b = advice[first], advice[second]
        return a * (1 - b) + b * (1 - a)

    across = _mean_of_defined(*(distance(*cells) for cells in _ACROSS_BOTH))
    along_other = _mean_of_defined(*(distance(*cells) for cells in _ALONG["sex" if axis == "age" else "age"]))
    return across - along_other
