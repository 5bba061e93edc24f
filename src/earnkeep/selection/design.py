"""What a selector sees: prepared rows, and the units that it may choose among."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from earnkeep.config import SUBSET_NODES
from earnkeep.linear.blocks import Blocks
from earnkeep.linear.problem import Problem, Rows


@dataclass(frozen=True)
class Search:
    whole_columns: bool = True
    max_k: int | None = None  # no larger model is needed, so a selector may stop there
    nodes: int = SUBSET_NODES


@dataclass(frozen=True)
class Design:
    X: Rows
    y: np.ndarray
    problem: Problem
    blocks: Blocks  # the units of choice: whole columns, or single terms
    kept: tuple[int, ...] = ()  # blocks that are in every model
    groups: np.ndarray | None = None
    times: np.ndarray | None = None
    search: Search = Search()
    pools: dict[int, list[int]] = field(default_factory=dict)  # see Preparation.pools

    @classmethod
    def of(
        cls,
        X: np.ndarray,
        y: np.ndarray,
        groups: np.ndarray | None = None,
        times: np.ndarray | None = None,
    ) -> Self:
        return cls(X, y, Problem.of(X, y), Blocks.singles(X.shape[1]), (), groups, times)

    @classmethod
    def without_rows(cls, problem: Problem) -> Self:
        """Enough for any selector, though not for the noise bar."""
        terms = len(problem.means)
        return cls(np.empty((0, terms)), np.empty(0), problem, Blocks.singles(terms))

    @property
    def largest_k(self) -> int:
        limit = self.search.max_k
        return len(self.blocks) if limit is None else min(limit, len(self.blocks))

    def searching(self, **changes: Any) -> Self:
        return replace(self, search=replace(self.search, **changes))

    def by_term(self) -> Self:
        kept = tuple(self.blocks.terms(self.kept).tolist())
        return replace(self, blocks=Blocks.singles(self.X.shape[1]), kept=kept)

    def free(self) -> np.ndarray:
        """The blocks that are open to choice."""
        return np.delete(np.arange(len(self.blocks)), self.kept)

    def after_kept(self, order: Sequence[int] | np.ndarray) -> np.ndarray:
        """The kept blocks, then the others in `order`."""
        order, kept = np.asarray(order, dtype=int), np.array(self.kept, dtype=int)
        return np.append(kept, order[~np.isin(order, kept)]) if self.kept else order

    @cached_property
    def matrix(self) -> np.ndarray:
        """All of X at once. Most work needs only `problem`, so it is made on first use."""
        return self.X[:]
