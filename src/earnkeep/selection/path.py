"""A model for each k, and the scores of them all."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from earnkeep.linear.basis import Basis
from earnkeep.linear.rows import Rows
from earnkeep.selection.design import Design
from earnkeep.selection.response import Response


class Run(NamedTuple):
    """Nested models: the first `smallest` blocks of `order`, then one more, up to all."""

    order: np.ndarray
    smallest: int
    basis: Basis | None = None  # of the terms of `order`, where a selector has it at hand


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
    def nested(cls, design: Design, order: np.ndarray, basis: Basis | None = None) -> Self:
        return cls._of_runs(design, [Run(order, len(design.kept), basis)])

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
        models, ranks, fits = [], [], []
        for whole_order, smallest, known in runs:
            order = design.within_reach(whole_order)
            if smallest > len(order):
                break
            terms = design.blocks.terms(order)
            basis = known or Basis(design.problem, terms)
            ends = design.blocks.subset(order).starts
            rank = basis.ranks_along(terms)[ends[smallest:]]
            rank = rank[rank <= design.problem.max_rank]
            models += [order[:k] for k in range(smallest, smallest + len(rank))]
            ranks.append(rank)
            fits.append(design.fitter.nested(basis, rank))
        rss, weights, intercepts = (np.hstack(parts) for parts in zip(*fits, strict=True))
        return cls(design, models, np.concatenate(ranks), rss, weights, intercepts)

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
        return self.design.fitter.criteria(self.rss, self.rank)

    def deviances(self, X: Rows, response: Response) -> np.ndarray:
        """Each model's deviance on other rows: for least squares, its summed squared error."""
        return response.deviances(X, self.weights, self.intercepts)
