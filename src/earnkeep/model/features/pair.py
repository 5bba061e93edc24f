"""Pairs: what two columns do together beyond the sum of their effects."""

from typing import NamedTuple

import numpy as np

from earnkeep.model.axes import Axis
from earnkeep.model.features import Feature
from earnkeep.model.features.curve import smooth_basis
from earnkeep.model.features.line import Number

KNOTS = 7
WAVES = 4


class Side(NamedTuple):
    """One factor of a pair: a few centred functions of a column."""

    axis: Axis
    basis: np.ndarray


def pair(first: Side, second: Side) -> Feature:
    return Feature("pair", (first.axis, second.axis), (first.basis, second.basis))


def smooth_side(number: Number) -> Side:
    axis, waves = smooth_basis(number, KNOTS)
    return Side(axis, waves[: min(WAVES, len(axis.points) - 1)])
