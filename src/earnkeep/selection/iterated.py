"""Logistic and Poisson models for the selectors. Only a chosen model is ever fitted: candidates
to enter get a score test, and candidates to leave get Wald's."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike
from scipy.linalg import lapack

from earnkeep.linear.additions import block_gains, block_grams
from earnkeep.linear.basis import Basis
from earnkeep.linear.blocks import Blocks
from earnkeep.linear.fit import fit
from earnkeep.linear.problem import Problem
from earnkeep.linear.removals import Removals
from earnkeep.linear.rows import Mapped, Rows, held_if_small, only, products, row_blocks, times
from earnkeep.selection import newton
from earnkeep.selection.fitter import Fitter, Growing, Models, Shrinking
from earnkeep.selection.response import Response

# With less information than this left in a term of length 1, its score is mostly rounding.
SPENT = 1e-8
# Wald's test of a separating term fades with its rows' weights, so they keep this share of them.
LEAST_INFORMATION = 0.01
REFIT_AFTER = 0.05  # this share of a model's terms has left


class Iterated(Fitter):
    """Reweighted least squares, of which `problem` is the first step."""

    perfect = 1e-5  # the rows are separated, and the rest shrinks only as the weights grow

    def __init__(self, X: Rows, response: Response, problem: Problem) -> None:
        super().__init__(X, response, problem)
        self._null = float(np.nan_to_num(response.null_deviance, nan=1.0))
        self._solved: dict[tuple[int, ...], newton.Solution] = {
            (): newton.Solution(np.array([response.null_intercept]), self._null)
        }

    def fit(self, terms: np.ndarray) -> tuple[np.ndarray, float]:
        basis = Basis(self.problem, terms)
        Z, start = newton.regressors(self.X, basis), self._solved[()].coefficients
        mean, *along = newton.solve(Z, self.response, start, newton.FINE).coefficients
        fitted = self.problem.terms[:, basis.independent] @ (newton.mixture(basis) @ along)
        model = fit(replace(self.problem, target=fitted, target_mean=mean, target_length=1), terms)
        return model.weights, model.intercept

    def nested(self, basis: Basis, ranks: np.ndarray) -> Models:
        Z = newton.regressors(self.X, basis)
        coefficients, deviances = np.zeros((basis.rank + 1, len(ranks))), np.empty(len(ranks))
        for at, rank in enumerate(ranks):
            solution = self._solve(basis.independent[:rank], only(Z, slice(rank + 1)))
            coefficients[: len(solution.coefficients), at], deviances[at] = solution
        weights = np.zeros((len(self.problem.means), len(ranks)))
        weights[basis.independent] = newton.mixture(basis) @ coefficients[1:]
        weights /= self.problem.lengths[:, None]
        intercepts = coefficients[0] - self.problem.means @ weights
        return Models(deviances / self._null, weights, intercepts)

    def additions(self, blocks: Blocks, start: Sequence[int] = ()) -> Growing:
        return ScoreTests(self, blocks, start)

    def removals(self, terms: np.ndarray, units: np.ndarray | None = None) -> Shrinking:
        return WaldTests(self, terms, units)

    def criteria(self, rss: ArrayLike, rank: ArrayLike) -> dict[str, np.ndarray]:
        rows, parameters = self.response.effective_rows, np.add(rank, 1)
        misfit = np.multiply(rss, self._null * rows / len(self.response))
        return {
            "r2": np.subtract(1, rss),
            "aic": misfit + 2 * parameters,
            "bic": misfit + np.log(rows) * parameters,
        }

    def at(self, basis: Basis) -> tuple[Rows, np.ndarray, float]:
        """The regressors of the model of `basis`, its linear predictor, and its rss."""
        Z = newton.regressors(self.X, basis)
        coefficients, deviance = self._solve(basis.independent, Z)
        return Z, times(only(Z, slice(len(coefficients))), coefficients), deviance / self._null

    @cached_property
    def standardized(self) -> Rows:
        means, lengths = self.problem.means, self.problem.lengths
        return held_if_small(Mapped(self.X, lambda block: (block - means) / lengths, len(means)))

    def _solve(self, terms: list[int], Z: Rows) -> newton.Solution:
        """Starts from the longest run of the first `terms` that has been fitted before."""
        key = tuple(terms)
        known = next(key[:n] for n in range(len(key), -1, -1) if key[:n] in self._solved)
        solution = self._solved[known]
        if known != key and solution.deviance > self.perfect * self._null:
            solution = newton.solve(Z, self.response, solution.coefficients, newton.ROUGH)
        return self._solved.setdefault(key, solution)


class ScoreTests:
    """As `Additions`, with a gain that is to the deviance as its like is to the squared error."""

    def __init__(self, fitter: Iterated, blocks: Blocks, start: Sequence[int]) -> None:
        self._fitter, self._blocks, self._batches = fitter, blocks, list(blocks.batches())
        self.basis = Basis(fitter.problem)
        self.order: list[int] = []
        self.waiting = np.ones(len(blocks), dtype=bool)
        self.add(*start)

    def add(self, *blocks: int) -> None:
        self.order += blocks
        self.waiting[list(blocks)] = False
        self._batches = [
            (members[live], terms[live])
            for members, terms in self._batches
            if (live := self.waiting[members]).any()
        ]
        self.basis.extend(self._blocks.terms(blocks))
        self._Z, self._linear, self.rss = self._fitter.at(self.basis)

    def gains(self) -> np.ndarray:
        if self.rss <= self._fitter.perfect:
            return np.zeros(len(self._blocks))
        response, X, Z = self._fitter.response, self._fitter.standardized, self._Z
        residual, information = response.working(self._linear)
        root = np.sqrt(information)
        left, crossed = np.zeros(X.shape[1]), np.zeros((Z.shape[1] + 1, X.shape[1]))
        grams = [np.zeros((*terms.shape, terms.shape[1])) for _, terms in self._batches]
        for rows in row_blocks(X):
            terms = X[rows] * root[rows, None]
            left += np.einsum("ij,ij->j", terms, terms)
            crossed += (np.vstack([Z[rows].T, residual[rows]]) * root[rows]) @ terms
            for total, (_, members) in zip(grams, self._batches, strict=True):
                total += block_grams(terms, members)
        factor = newton.information_factor(Z, information)
        overlap = lapack.dtrtri(factor, lower=True)[0] @ crossed[:-1]
        left -= np.einsum("ij,ij->j", overlap, overlap)
        unsolved = lapack.dtrtrs(factor, products(residual * information, Z), lower=True)[0]
        slopes = np.append(crossed[-1] - unsolved @ overlap, 0)
        batches = [
            (members, terms, total - block_grams(overlap, terms))
            for total, (members, terms) in zip(grams, self._batches, strict=True)
        ]
        scores = block_gains(self._blocks, self.waiting, slopes, left, left < SPENT, batches)
        return np.maximum(scores, 0) * self.rss / len(response) / response.dispersion(self._linear)


class WaldTests:
    """As `Removals`. Between refits, a term leaves by one step of least squares."""

    def __init__(self, fitter: Iterated, terms: np.ndarray, units: np.ndarray | None) -> None:
        self._fitter, self._terms, self._in_own_units = fitter, terms, units is not None
        self._present = np.ones(len(terms), dtype=bool)
        self._refit()

    def weights(self) -> np.ndarray:
        return self._current().weights()

    def remove(self, term: int) -> None:
        self._present[term] = False
        self._model.remove(term)

    def block_costs(self, blocks: Blocks, asked: np.ndarray) -> np.ndarray:
        return self._current().block_costs(blocks, asked) * self._to_gain

    def _current(self) -> Removals:
        if self._present.sum() < (1 - REFIT_AFTER) * self._fitted_terms:
            self._refit()
        return self._model

    def _refit(self) -> None:
        fitter, response = self._fitter, self._fitter.response
        basis = Basis(fitter.problem, self._terms[self._present])
        _, linear, self.rss = fitter.at(basis)
        self.rank, self._fitted_terms = basis.rank, self._present.sum()
        at_first = response.working(np.full(len(linear), response.null_intercept))[1]
        information = np.maximum(response.working(linear)[1], LEAST_INFORMATION * at_first)
        problem = Problem.of(only(fitter.X, self._terms), linear, information)
        lengths = fitter.problem.lengths[self._terms]
        units = problem.lengths / (1 if self._in_own_units else lengths)
        remaining = replace(problem, terms=problem.terms * self._present)
        self._model = Removals(remaining, np.arange(len(self._terms)), units)
        self._to_gain = problem.target_length**2 * self.rss / len(linear)
        self._to_gain /= response.dispersion(linear)
