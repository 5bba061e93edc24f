"""A model for each k, and the scores of them all."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from earnkeep.linear.basis import Basis
from earnkeep.linear.criteria import criteria
from earnkeep.linear.problem import Rows, row_blocks
from earnkeep.selection.design import Design


class Run(NamedTuple):
    """Nested models: the first `smallest` blocks of `order`, then one more, up to all."""

    order: np.ndarray
    smallest: int


@dataclass(frozen=True)
class Path:
    """Arrays have an entry a model, by rising k. Each model leaves a degree of freedom."""

    design: Design
    models: list[np.ndarray]  # blocks
    rank: np.ndarray
    rss: np.ndarray
    weights: np.ndarray  # terms × models, in the units of the design
    intercepts: np.ndarray
    unproven: frozenset[int] = frozenset()  # sizes at which a search ran out of budget

    @classmethod
    def nested(cls, design: Design, order: np.ndarray) -> Self:
        return cls._of_runs(design, [Run(order, len(design.kept))])

    @classmethod
    def of_sets(cls, design: Design, models: Iterable[Iterable[int]]) -> Self:
        """Models of rising size, of which each nested stretch shares a factorisation."""
        runs: list[Run] = []
        for model in map(set, models):
            last = set(runs[-1].order.tolist()) if runs else None
            if last is not None and last < model and len(model - last) == 1:
                runs[-1] = runs[-1]._replace(order=np.append(runs[-1].order, [*model - last]))
            else:
                runs.append(Run(design.after_kept(sorted(model)), len(model)))
        return cls._of_runs(design, runs)

    @classmethod
    def _of_runs(cls, design: Design, runs: list[Run]) -> Self:
        models, ranks, rss, weights = [], [], [], []
        for order, smallest in runs:
            terms = design.blocks.terms(order)
            basis = Basis(design.problem, terms)
            ends = design.blocks.subset(order).starts
            rank = basis.ranks_along(terms)[ends[smallest:]]
            rank = rank[rank <= design.problem.max_rank]
            models += [order[:k] for k in range(smallest, smallest + len(rank))]
            ranks.append(rank)
            rss.append(basis.nested_rss()[rank])
            weights.append(basis.nested_weights()[:, rank])
        in_units = design.problem.in_units(np.hstack(weights))
        return cls(design, models, np.concatenate(ranks), np.concatenate(rss), *in_units)

    @property
    def k(self) -> np.ndarray:
        return np.array([len(model) for model in self.models], dtype=int)

    def position(self, k: int | np.ndarray) -> np.ndarray:
        """Where the model of size k stands. A k beyond either end means that end."""
        return np.maximum(np.searchsorted(self.k, k, side="right") - 1, 0)

    def added(self) -> list[list[int]]:
        """For each model, the blocks that the one before it lacks."""
        found, before = [], np.empty(0, dtype=int)
        for model in self.models:
            grown = len(before) and model.base is before.base
            found.append(
                (model[len(before) :] if grown else model[~np.isin(model, before)]).tolist()
            )
            before = model
        return found

    def criteria(self) -> dict[str, np.ndarray]:
        return criteria(self.design.problem, self.rss, self.rank)

    def squared_errors(self, X: Rows, y: np.ndarray) -> np.ndarray:
        """Each model's summed squared error on other rows."""
        total = np.zeros(len(self.models))
        for rows in row_blocks(X):
            errors = X[rows] @ self.weights
            errors += self.intercepts
            errors -= y[rows, None]
            total += np.einsum("ij,ij->j", errors, errors)
        return total
