"""Making dependent rows look independent, so that a p-value means what it says."""

from typing import NamedTuple, Protocol, Self

import numpy as np

from earnkeep.linear.basis import Basis
from earnkeep.linear.criteria import criteria
from earnkeep.linear.problem import Problem

MAX_LAGS = 14


class Discount(NamedTuple):
    inflation: float  # of a test statistic
    freedom: float  # the degrees of freedom behind its denominator


class Dependence(Protocol):
    def whiten(self, columns: np.ndarray, residual: np.ndarray) -> np.ndarray:
        """`columns`, mixed across rows in the way that would make `residual` independent."""

    def discount(self, kept: np.ndarray, new: np.ndarray, residual: np.ndarray) -> Discount:
        """What whitening leaves to be allowed for in a test of `new` beside `kept`."""


class Groups:
    """Rows of a group share a random effect."""

    def __init__(self, labels: np.ndarray) -> None:
        _, self.members, self.sizes = np.unique(labels, return_inverse=True, return_counts=True)
        self._order = np.argsort(self.members, kind="stable")
        self._spare_rows = max(len(labels) - len(self.sizes), 1)

    def sums(self, columns: np.ndarray) -> np.ndarray:
        return np.add.reduceat(columns[self._order], np.cumsum(self.sizes) - self.sizes)

    def whiten(self, columns: np.ndarray, residual: np.ndarray) -> np.ndarray:
        rows, groups = len(residual), len(self.sizes)
        share = self._between(residual[:, None])[0]
        within = max((1 - share) / self._spare_rows, 1e-6 / rows)
        between = max(share / max(groups - 1, 1) - within, 0) * groups / rows
        pull = 1 - np.sqrt(within / (within + self.sizes * between))
        return columns - (self.sums(columns) * (pull / self.sizes)[:, None])[self.members]

    def discount(self, kept: np.ndarray, new: np.ndarray, residual: np.ndarray) -> Discount:
        groups = len(self.sizes)
        ours, theirs = self._between(new).mean(), self._between(residual[:, None])[0]
        variance = ours * theirs / groups + (1 - ours) * (1 - theirs) / self._spare_rows
        # Satterthwaite: a column that varies only between groups is tested on the groups.
        spare_groups = max(groups - 1 - self._between(kept).sum(), 1)
        freedom = 1 / (ours**2 / spare_groups + (1 - ours) ** 2 / self._spare_rows)
        return Discount(max(variance * len(residual), 1), freedom)

    def _between(self, columns: np.ndarray) -> np.ndarray:
        """The share of each column's variance that lies between the groups."""
        centred = columns - columns.mean(axis=0)
        total = np.square(centred).sum(axis=0)
        return (1 / self.sizes) @ np.square(self.sums(centred)) / np.where(total > 0, total, 1)


class Series(NamedTuple):
    """Rows in time follow an autoregression, of the order that AIC prefers."""

    order: np.ndarray

    @classmethod
    def of(cls, times: np.ndarray) -> Self:
        return cls(np.argsort(times, kind="stable"))

    def whiten(self, columns: np.ndarray, residual: np.ndarray) -> np.ndarray:
        weights = _autoregression(residual[self.order])
        columns, lags = columns[self.order], len(weights)
        white = columns[lags:].copy()
        for lag, weight in enumerate(weights, 1):
            white -= weight * columns[lags - lag : -lag]
        return white

    def discount(self, kept: np.ndarray, new: np.ndarray, residual: np.ndarray) -> Discount:
        return Discount(1, np.inf)


def dependences(groups: np.ndarray | None, times: np.ndarray | None) -> list[Dependence]:
    if times is None:
        return [] if groups is None else [Groups(groups)]
    shared_moments = len(np.unique(times)) <= len(times) / 2
    return [Series.of(times), Groups(times)] if shared_moments else [Series.of(times)]


def _autoregression(series: np.ndarray) -> np.ndarray:
    lags = min(MAX_LAGS, len(series) // 15 + 1)
    windows = np.lib.stride_tricks.sliding_window_view(series, lags + 1)[:, ::-1]
    problem = Problem.of(windows[:, 1:], windows[:, 0])
    basis = Basis(problem, np.arange(lags))
    aic = criteria(problem, basis.nested_rss(), np.arange(basis.rank + 1))["aic"]
    best = np.argmin(np.nan_to_num(aic, nan=np.inf))
    return np.trim_zeros(problem.in_units(basis.nested_weights()[:, best])[0], "b")
