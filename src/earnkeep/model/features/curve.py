"""Curves: splines that are straight between knots, and whose wiggles are shrunk the more the
faster they are. That is a smoothing spline's penalty, written as a basis."""

import numpy as np

from earnkeep.model.axes import YEAR, Knots
from earnkeep.model.features import Feature, with_gap
from earnkeep.model.features.line import Number

MOST_KNOTS, ROWS_A_KNOT = 24, 6
DECAY = 1.5  # a wave of frequency k is expected to be k to this power times smaller
BY_RANK = 0.7  # how far distance along a column is measured in ranks, and not in its units
PROBES = 400
SLIGHT = 1e-4
PERIODS = {"season": YEAR, "hour": 24.0}


def curve(number: Number) -> Feature | None:
    """All that a column does beyond its line. None if it has too few values to bend."""
    axis, waves = smooth_basis(number, int(min(MOST_KNOTS, len(number.ordered) / ROWS_A_KNOT)))
    if len(axis.points) < 3:
        return None
    probes = _probes(number)
    centred = axis.points - probes.mean()
    straight = with_gap(centred / probes.std())
    seen = axis.lookup(np.vstack([straight, waves]), probes)
    slopes = seen[1:] @ seen[0] / (seen[0] @ seen[0])
    bends = principal(waves - slopes[:, None] * straight, seen[1:] - slopes[:, None] * seen[0])
    return Feature("curve", (axis,), (bends,))


def cycle(column: str, part: str) -> Feature:
    """The season or the hour of a date: a curve whose ends meet."""
    phases, frequencies = (
        np.linspace(0, 1, MOST_KNOTS + 1),
        np.arange(1.0, MOST_KNOTS // 2)[:, None],
    )
    angles = 2 * np.pi * frequencies * phases
    waves = np.vstack([wave(angles) / frequencies**DECAY for wave in (np.sin, np.cos)])
    axis = Knots(column, phases * PERIODS[part], part)  # type: ignore[arg-type]
    return Feature(part, (axis,), (with_gap(waves),))  # type: ignore[arg-type]


def smooth_basis(number: Number, knots: int) -> tuple[Knots, np.ndarray]:
    """Knots where the rows lie, and centred waves over them, the slowest first."""
    values, first, counts = np.unique(number.ordered, return_index=True, return_counts=True)
    ranks = first + counts / 2
    along = BY_RANK * _unit(ranks) + (1 - BY_RANK) * _unit(values)
    if len(values) > (knots := max(knots, 3)):
        marks = np.interp(np.linspace(0, 1, knots), along, np.arange(len(values)))
        chosen = np.unique(marks.round().astype(int))
        values, along = values[chosen], along[chosen]
    frequencies = np.arange(1.0, max(knots, len(values)))[:, None]
    # Cosines are flat at the ends, so the two slowest are replaced by powers, which are not.
    waves = np.cos(np.pi * frequencies * along)
    waves[:2] = np.vstack([2 * along - 1, 2 * (2 * along - 1) ** 2])[: len(waves)]
    axis, basis = Knots(number.column, values), with_gap(waves / frequencies**DECAY)
    basis[:, : axis.gap] -= axis.lookup(basis, _probes(number)).mean(axis=1, keepdims=True)
    return axis, basis


def principal(basis: np.ndarray, seen: np.ndarray) -> np.ndarray:
    """The same prior as uncorrelated functions, the largest first, with a total variance of 1."""
    variances, mixtures = np.linalg.eigh(seen @ seen.T / seen.shape[1])
    return mixtures.T[variances > SLIGHT * variances[-1]][::-1] @ basis / np.sqrt(variances.sum())


def _probes(number: Number) -> np.ndarray:
    """Values that stand for all the rows."""
    rows = len(number.ordered)
    return number.ordered[np.linspace(0, rows - 1, min(rows, PROBES)).round().astype(int)]


def _unit(rising: np.ndarray) -> np.ndarray:
    return (rising - rising[0]) / (rising[-1] - rising[0])
