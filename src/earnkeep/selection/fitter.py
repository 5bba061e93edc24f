"""Where the selectors get their models. Least squares reads them off the factor."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import ArrayLike

from earnkeep.linear.additions import Additions
from earnkeep.linear.basis import Basis
from earnkeep.linear.blocks import Blocks
from earnkeep.linear.criteria import PERFECT, criteria
from earnkeep.linear.fit import fit
from earnkeep.linear.problem import Problem
from earnkeep.linear.removals import Removals
from earnkeep.linear.rows import Rows, only, times
from earnkeep.selection.response import Response


class Models(NamedTuple):
    rss: np.ndarray
    weights: np.ndarray  # terms × models, in the units of the design
    intercepts: np.ndarray


class Growing(Protocol):
    """See `Additions`."""

    basis: Basis
    order: list[int]
    waiting: np.ndarray

    @property
    def rss(self) -> float: ...
    def add(self, *blocks: int) -> None: ...
    def gains(self) -> np.ndarray: ...


class Shrinking(Protocol):
    """See `Removals`."""

    rank: int
    rss: float

    def weights(self) -> np.ndarray: ...
    def remove(self, term: int) -> None: ...
    def block_costs(self, blocks: Blocks, asked: np.ndarray) -> np.ndarray: ...


class Fitter(ABC):
    """In every family, a model's `rss` is the share of the null deviance that it leaves."""

    perfect: float  # the rss to which no term can add

    def __init__(self, X: Rows, response: Response, problem: Problem) -> None:
        self.X, self.response, self.problem = X, response, problem

    @abstractmethod
    def fit(self, terms: np.ndarray) -> tuple[np.ndarray, float]:
        """The weights of `terms`, and the intercept. Dependent terms get the shortest weights."""

    @abstractmethod
    def nested(self, basis: Basis, ranks: np.ndarray) -> Models:
        """The models of the first so many directions, for each of the rising `ranks`."""

    @abstractmethod
    def additions(self, blocks: Blocks, start: Sequence[int] = ()) -> Growing: ...

    @abstractmethod
    def removals(self, terms: np.ndarray, units: np.ndarray | None = None) -> Shrinking: ...

    @abstractmethod
    def criteria(self, rss: ArrayLike, rank: ArrayLike) -> dict[str, np.ndarray]:
        """Among others `aic` and `bic`, for which weighted rows count as their effective number."""

    def whole(self, basis: Basis) -> Models:
        """The one model of all the directions."""
        return self.nested(basis, np.array([basis.rank]))

    def linear(self, basis: Basis) -> np.ndarray:
        """Its prediction for each row, on the scale of the link and without the offset."""
        model, terms = self.whole(basis), np.array(basis.independent, dtype=int)
        return times(only(self.X, terms), model.weights[terms, 0]) + model.intercepts


class LeastSquares(Fitter):
    perfect = PERFECT

    def fit(self, terms: np.ndarray) -> tuple[np.ndarray, float]:
        model = fit(self.problem, terms)
        return model.weights, model.intercept

    def nested(self, basis: Basis, ranks: np.ndarray) -> Models:
        weights = basis.nested_weights()[:, ranks]
        return Models(basis.nested_rss()[ranks], *self.problem.in_units(weights))

    def additions(self, blocks: Blocks, start: Sequence[int] = ()) -> Growing:
        return Additions(self.problem, blocks, start)

    def removals(self, terms: np.ndarray, units: np.ndarray | None = None) -> Shrinking:
        return Removals(self.problem, terms, units)

    def criteria(self, rss: ArrayLike, rank: ArrayLike) -> dict[str, np.ndarray]:
        weighted = self.response.weights is not None
        return criteria(self.problem, rss, rank, self.response.effective_rows if weighted else None)
