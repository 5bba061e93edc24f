"""What a selector sees: prepared rows, and the units that it may choose among."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from earnkeep.config import SUBSET_NODES
from earnkeep.linear.blocks import Blocks
from earnkeep.linear.problem import Problem
from earnkeep.linear.rows import Rows, only
from earnkeep.model.families import Family
from earnkeep.selection.fitter import Fitter, LeastSquares
from earnkeep.selection.iterated import Iterated
from earnkeep.selection.response import NORMAL, Response, relative


@dataclass(frozen=True)
class Search:
    whole_columns: bool = True
    max_k: int | None = None  # no larger model is needed, so a selector may stop there
    nodes: int = SUBSET_NODES
    max_terms: int | None = None  # a path ends with the first model that has so many


@dataclass(frozen=True)
class Design:
    X: Rows
    y: np.ndarray
    problem: Problem  # for a yes/no or count target, the first step of its fit
    blocks: Blocks  # the units of choice: whole columns, or single terms
    kept: tuple[int, ...] = ()  # blocks that are in every model
    groups: np.ndarray | None = None
    times: np.ndarray | None = None
    search: Search = Search()
    pools: dict[int, list[int]] = field(default_factory=dict)  # see Preparation.pools
    family: Family = NORMAL
    weights: np.ndarray | None = None  # as in a Response, and all above zero
    offset: np.ndarray | None = None

    @classmethod
    def of(
        cls,
        X: np.ndarray,
        y: np.ndarray,
        groups: np.ndarray | None = None,
        times: np.ndarray | None = None,
        weights: np.ndarray | None = None,
        *,
        family: Family = NORMAL,
        offset: np.ndarray | None = None,
    ) -> Self:
        """Rows of weight zero are left out."""
        if weights is not None and not weights.all():
            rows = np.flatnonzero(weights)
            X, y, weights = X[rows], y[rows], weights[rows]
            groups, times, offset = (a if a is None else a[rows] for a in (groups, times, offset))
        design = cls.responding(X, Response(y, family, relative(weights), offset))
        return replace(design, groups=groups, times=times)

    @classmethod
    def responding(cls, X: Rows, response: Response, problem: Problem | None = None) -> Self:
        """Each column of X as a block, for independent rows. Their `problem` may be at hand."""
        design = cls(X, response.y, problem or response.problem(X), Blocks.singles(X.shape[1]))
        return replace(
            design, family=response.family, weights=response.weights, offset=response.offset
        )

    @classmethod
    def without_rows(cls, problem: Problem) -> Self:
        """Enough for any selector, though not for the noise bar."""
        terms = len(problem.means)
        return cls(np.empty((0, terms)), np.empty(0), problem, Blocks.singles(terms))

    @cached_property
    def response(self) -> Response:
        return Response(self.y, self.family, self.weights, self.offset)

    @cached_property
    def fitter(self) -> Fitter:
        kind = LeastSquares if self.response.is_least_squares else Iterated
        return kind(self.X, self.response, self.problem)

    @property
    def largest_k(self) -> int:
        limit = self.search.max_k
        return len(self.blocks) if limit is None else min(limit, len(self.blocks))

    def within_reach(self, order: Sequence[int] | np.ndarray) -> np.ndarray:
        """The start of `order`, up to `max_k` or the block that brings it to `max_terms`."""
        blocks = np.asarray(order, dtype=int)[: max(self.largest_k, len(self.kept))]
        if self.search.max_terms is None:
            return blocks
        reached = np.searchsorted(np.cumsum(self.blocks.sizes[blocks]), self.search.max_terms)
        return blocks[: max(reached + 1, len(self.kept))]

    def searching(self, **changes: Any) -> Self:
        return replace(self, search=replace(self.search, **changes))

    def only(self, terms: np.ndarray) -> Self:
        """Some of the terms, in this order and each as a block, read off the same factor."""
        X, problem, blocks = (
            only(self.X, terms),
            self.problem.only(terms),
            Blocks.singles(len(terms)),
        )
        return replace(self, X=X, problem=problem, blocks=blocks, kept=(), pools={})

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
