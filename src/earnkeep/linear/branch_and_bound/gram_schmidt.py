"""Projections, from which every reported rss comes."""

import numpy as np

from earnkeep.linear.branch_and_bound.compiling import compiled
from earnkeep.linear.branch_and_bound.vectors import dot, subtract

DEPENDENT = 1e-9  # a term with less than this norm left adds no direction
ROUNDING = 1e-13  # the floor counts directions down to here, since a subset may magnify them


def with_probe(terms: np.ndarray, target: np.ndarray) -> np.ndarray:
    """Rows for the kernel: each term and then the target, with one more coordinate.

    That coordinate is a tiny random number, which projections magnify just as they do rounding
    errors. So where a duration is exactly end - start, and 1e8 times smaller than either, what is
    left of it is mostly probe, and is known to be noise although it is longer than DEPENDENT.
    """
    probe = ROUNDING * np.random.default_rng(0).standard_normal(len(terms))
    return np.ascontiguousarray(np.block([[terms, probe[:, None]], [target, 0.0]]))


@compiled
def project_out(rows: np.ndarray, count: int, spare: np.ndarray) -> int:
    """Project the first `count` rows out of the later ones, in place, and return their rank."""
    rank = 0
    for row in range(count):
        rank += eliminate(rows[row:], DEPENDENT, spare)
    return rank


@compiled
def eliminate(rows: np.ndarray, tolerance: float, factor_row: np.ndarray) -> bool:
    """One step of modified Gram-Schmidt; return whether the first row adds a direction.

    If it adds none, the factor is that of a row with a direction of its own, `tolerance` long.
    """
    pivot = rows[0]
    square = dot(pivot, pivot)
    independent = adds_direction(pivot, square, tolerance)
    factor_row[0] = np.sqrt(square) if independent else tolerance
    scale = independent / factor_row[0]
    for row in range(1, len(rows)):
        factor_row[row] = along = scale * dot(pivot, rows[row])
        subtract(rows[row], scale * along, pivot)
    return independent


@compiled
def adds_direction(residual: np.ndarray, square: float, tolerance: float) -> bool:
    """Whether a residual with this sum of squares is more than rounding (see `with_probe`)."""
    return square >= tolerance**2 and square > 2 * residual[-1] ** 2
