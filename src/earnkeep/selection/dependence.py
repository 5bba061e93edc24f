"""Making dependent rows look independent, so that a p-value means what it says."""

from typing import NamedTuple, Protocol

import numpy as np
lazy from scipy.fft import dct

from earnkeep.linear.basis import Basis
from earnkeep.linear.criteria import criteria
from earnkeep.linear.problem import Problem

MAX_LAGS = 14
TREND_DEGREE = 2
SLOWEST_WAVES = 4  # in the band where a random walk has most of its variance


class Discount(NamedTuple):
    inflation: float  # of a test statistic
    freedom: float  # the degrees of freedom behind its denominator


class Dependence(Protocol):
    def background(self, new: np.ndarray) -> np.ndarray:
        """Columns, the constant among them, whose part in the target `new` gets no credit for."""

    def whiten(self, columns: np.ndarray, residual: np.ndarray) -> np.ndarray:
        """`columns`, mixed across rows in the way that would make `residual` independent."""

    def strata(self, columns: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """How each centred column's squared length divides among strata, and their dimensions."""


def discount(
    structure: Dependence, model: np.ndarray, added: int, residual: np.ndarray
) -> Discount:
    """What whitening leaves to allow for, in a test of the last `added` orthonormal directions.

    A column is tested against the residual variance of the strata that it lies in, on the few
    degrees of freedom that those may have (Satterthwaite).
    """
    squares, dimensions = structure.strata(np.column_stack([model, residual]))
    spare = np.maximum(dimensions - squares[:, :-1].sum(axis=1), 1)
    parts = squares[:, -1 - added : -1].mean(axis=1) * squares[:, -1] / spare
    if not parts.any():
        return Discount(1, np.inf)
    overall = squares[:, -1].sum() / spare.sum()
    return Discount(max(parts.sum() / overall, 1), parts.sum() ** 2 / (parts**2 / spare).sum())


class Groups:
    """Rows of a group share a random effect."""

    def __init__(self, labels: np.ndarray) -> None:
        _, self.members, self.sizes = np.unique(labels, return_inverse=True, return_counts=True)
        self._order = np.argsort(self.members, kind="stable")

    def sums(self, columns: np.ndarray) -> np.ndarray:
        return np.add.reduceat(columns[self._order], np.cumsum(self.sizes) - self.sizes)

    def background(self, new: np.ndarray) -> np.ndarray:
        return np.ones((len(new), 1))

    def whiten(self, columns: np.ndarray, residual: np.ndarray) -> np.ndarray:
        rows, groups = len(residual), len(self.sizes)
        squares, dimensions = self.strata(residual[:, None] - residual.mean())
        across, within = squares[:, 0] / np.maximum(dimensions, 1)
        within = max(within, 1e-6 * across) or 1.0  # copies of a row have no variance within
        between = max(across - within, 0) * groups / rows
        pull = 1 - np.sqrt(within / (within + self.sizes * between))
        return columns - (self.sums(columns) * (pull / self.sizes)[:, None])[self.members]

    def strata(self, columns: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Between the groups, and within them."""
        between = (1 / self.sizes) @ np.square(self.sums(columns))
        within = np.maximum(np.square(columns).sum(axis=0) - between, 0)
        groups = len(self.sizes)
        return np.array([between, within]), np.array([groups - 1, len(columns) - groups])


class Series:
    """Rows in time follow an autoregression, of the order that AIC prefers."""

    def __init__(self, times: np.ndarray) -> None:
        self.order = np.argsort(times, kind="stable")
        self._clock = (times - times.mean()) / (times.std() or 1)

    def background(self, new: np.ndarray) -> np.ndarray:
        """A smooth trend, which any random walk matches in part. Only time itself may claim it."""
        is_time = np.square(self._clock @ new).sum() > 0.999 * len(new) * np.square(new).sum()
        return np.vander(self._clock, 1 if is_time else TREND_DEGREE + 1)

    def whiten(self, columns: np.ndarray, residual: np.ndarray) -> np.ndarray:
        weights = _autoregression(residual[self.order])
        columns, lags = columns[self.order], len(weights)
        white = columns[lags:].copy()
        for lag, weight in enumerate(weights, 1):
            white -= weight * columns[lags - lag : -lag]
        return white

    def strata(self, columns: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Bands of frequency, each three times as wide as the one before."""
        spectrum = np.square(dct(columns, axis=0, norm="ortho")[1:])
        ends = SLOWEST_WAVES * 3 ** np.arange(20)
        starts = np.append(0, ends[ends <= len(spectrum) / 2])
        return np.add.reduceat(spectrum, starts), np.diff(starts, append=len(spectrum))


def dependences(groups: np.ndarray | None, times: np.ndarray | None) -> list[Dependence]:
    if times is None:
        return [] if groups is None else [Groups(groups)]
    shared_moments = len(np.unique(times)) <= len(times) / 2
    return [Series(times), Groups(times)] if shared_moments else [Series(times)]


def _autoregression(series: np.ndarray) -> np.ndarray:
    lags = min(MAX_LAGS, len(series) // 15 + 1)
    windows = np.lib.stride_tricks.sliding_window_view(series, lags + 1)[:, ::-1]
    problem = Problem.of(windows[:, 1:], windows[:, 0])
    basis = Basis(problem, np.arange(lags))
    aic = criteria(problem, basis.nested_rss(), np.arange(basis.rank + 1))["aic"]
    best = np.argmin(np.nan_to_num(aic, nan=np.inf))
    return np.trim_zeros(problem.in_units(basis.nested_weights()[:, best])[0], "b")
