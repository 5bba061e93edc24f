"""The target of some rows, with all that is needed to score a prediction of it."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from earnkeep.data.sample import Sample
from earnkeep.linear.problem import Problem
from earnkeep.linear.rows import Rows, only, row_blocks
from earnkeep.model.families import FAMILIES, Family

CACHED_CELLS = 2**13
NORMAL = FAMILIES["normal"]


@dataclass(frozen=True)
class Response:
    y: np.ndarray
    family: Family = NORMAL
    weights: np.ndarray | None = None  # with a mean of 1; None where all are equal
    offset: np.ndarray | None = None

    @classmethod
    def of(cls, sample: Sample) -> Self:
        family = FAMILIES[sample.schema.family]
        return cls(sample.y, family, relative(sample.weights), sample.offset)

    def __len__(self) -> int:
        return len(self.y)

    @property
    def is_least_squares(self) -> bool:
        return self.family.is_least_squares

    @property
    def is_ordinary(self) -> bool:
        """Whether this is unweighted least squares, for which the F test is exact."""
        return self.is_least_squares and self.weights is None

    @cached_property
    def effective_rows(self) -> float:
        """As many equally weighted rows as would give a mean this precise (Kish)."""
        return len(self) if self.weights is None else len(self) / np.square(self.weights).mean()

    @cached_property
    def null_intercept(self) -> float:
        mean = self.family.null_mean(self.y, self.weights, self.offset)[:1]
        with np.errstate(divide="ignore"):  # where no row has the outcome, or every row
            linear = np.nan_to_num(self.family.link.forward(mean), posinf=30, neginf=-30)
        return float(linear[0] - (0 if self.offset is None else self.offset[0]))

    @cached_property
    def null_deviance(self) -> float:
        """Not a number where the target does not vary."""
        null = self.deviance(np.full(len(self), self.null_intercept))
        return float(null) if np.ptp(self.y) and null else np.nan

    def explained(self, deviance: np.ndarray | float) -> np.ndarray:
        """R², or its like for this family."""
        return 1 - np.divide(deviance, self.null_deviance)

    def deviance(self, linear: np.ndarray, rows: slice = slice(None)) -> np.ndarray:
        """Summed over `rows`. `linear` leaves out the offset, and may hold a line a model."""
        each = self.family.deviance(self.y[rows], self.mean(linear, rows))
        return each.sum(axis=-1) if self.weights is None else each @ self.weights[rows]

    def deviances(self, X: Rows, weights: np.ndarray, intercepts: np.ndarray) -> np.ndarray:
        """The deviance of each model, given as a column of `weights` on the terms of X."""
        used = np.flatnonzero(weights.any(axis=1))
        if 2 * len(used) < len(weights):
            X, weights = only(X, used), weights[used]
        total = np.zeros(len(intercepts))
        for rows in row_blocks(X):
            linear = weights.T @ X[rows].T
            few = max(CACHED_CELLS // linear.shape[1], 1)
            for models in (slice(start, start + few) for start in range(0, len(total), few)):
                total[models] += self.deviance(linear[models] + intercepts[models, None], rows)
        return total

    def mean(self, linear: np.ndarray, rows: slice = slice(None)) -> np.ndarray:
        return self.family.link.inverse(
            linear if self.offset is None else linear + self.offset[rows]
        )

    def working(self, linear: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The residuals and weights of the least squares that is one Newton step from `linear`."""
        residual, information = self.family.working(
            self.y, linear if self.offset is None else linear + self.offset
        )
        return residual, information if self.weights is None else information * self.weights

    def score_variance(self, linear: np.ndarray) -> np.ndarray:
        """What the family expects of the square of each row's weighted error."""
        information = self.working(linear)[1]
        return information if self.weights is None else information * self.weights

    def dispersion(self, linear: np.ndarray) -> float:
        """Those squares over what is expected of them: a ratio of sums, which no one row sways."""
        errors = np.multiply(*self.working(linear))
        return max(errors @ errors / self.score_variance(linear).sum(), np.finfo(float).tiny)

    def problem(self, X: Rows, linear: np.ndarray | None = None) -> Problem:
        """That least squares, factored. By default the step starts from the intercept alone."""
        if self.is_least_squares:
            return Problem.of(X, self.y, self.weights)
        linear = np.full(len(self), self.null_intercept) if linear is None else linear
        residual, information = self.working(linear)
        return Problem.of(X, linear + residual, information)


def relative(weights: np.ndarray | None) -> np.ndarray | None:
    """Weights with a mean of 1; None if they are all the same."""
    return None if weights is None or not np.ptp(weights) else weights / weights.mean()
