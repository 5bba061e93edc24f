"""Factors of blocks of rows. They stack, so rows that are factored once serve many problems."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from earnkeep.linear.problem import Problem


@dataclass(frozen=True)
class Factor:
    """`root` has the weighted inner products of the centred [X y], in the data's own units."""

    root: np.ndarray
    means: np.ndarray
    rows: int
    weight: float  # of all the rows

    @classmethod
    def of(cls, problem: Problem, weight: float) -> Self:
        """The weights behind `problem` had a mean of 1."""
        lengths = np.append(problem.lengths, problem.target_length)
        root = np.column_stack([problem.terms, problem.target])
        root *= lengths * np.sqrt(weight / problem.rows)
        return cls(root, np.append(problem.means, problem.target_mean), problem.rows, weight)

    def mixed(self, mixture: np.ndarray, constants: np.ndarray) -> Self:
        """That of X @ mixture + constants, with the same target."""
        root = np.column_stack([self.root[:, :-1] @ mixture, self.root[:, -1]])
        means = np.append(self.means[:-1] @ mixture + constants, self.means[-1])
        return type(self)(root, means, self.rows, self.weight)

    def stacked(self, other: Self) -> Self:
        """That of the rows of both. One more row makes up for their different means."""
        weight, apart = self.weight + other.weight, other.means - self.means
        between = np.sqrt(self.weight * other.weight / weight) * apart
        root = np.asarray(np.linalg.qr(np.vstack([self.root, other.root, between]), mode="r"))
        means = self.means + other.weight / weight * apart
        return type(self)(root, means, self.rows + other.rows, weight)

    def problem(self) -> Problem:
        root = self.root * np.sqrt(self.rows / self.weight)
        return Problem.of_factor(root, self.means, self.rows)
