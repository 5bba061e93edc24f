"""The first set of each size on the lasso path of the standardized terms, refitted."""

import warnings
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
lazy from sklearn.exceptions import ConvergenceWarning
lazy from sklearn.linear_model import lars_path

from earnkeep.linear.basis import Basis
from earnkeep.linear.criteria import TIE
from earnkeep.linear.problem import Problem
from earnkeep.linear.rows import times
from earnkeep.selection.design import Design
from earnkeep.selection.path import Path

# LARS stops at a fixed absolute penalty, which a target of length 1 would reach early.
TARGET_LENGTH = 1e6


def lasso(design: Design) -> Path:
    problem, free = design.problem, design.free()
    # Between copies the path is not unique, and rounding would decide it.
    overlap = np.abs(problem.terms[:, free].T @ problem.terms[:, free])
    free = free[~np.triu(overlap > 1 - TIE, 1).any(axis=0)]
    by_size = {0: free[:0]}
    if len(free):
        exact = design.response.is_least_squares
        for weights in _knots(design, problem, free) if exact else _reweighted_knots(design, free):
            active = free[_is_active(weights)]
            by_size.setdefault(len(active), active)
    return Path.of_sets(design, ([*design.kept, *by_size[size]] for size in sorted(by_size)))


def _knots(
    design: Design, problem: Problem, free: np.ndarray, steps: int | None = None
) -> np.ndarray:
    """A line of weights for each knot. Terms are penalised as `design` standardizes them."""
    unpenalised, scale = (
        Basis(problem, design.kept),
        (problem.lengths / design.problem.lengths)[free],
    )
    terms = unpenalised.remainder(problem.terms[:, free]) * scale
    target = unpenalised.remainder(problem.target) * TARGET_LENGTH
    with warnings.catch_warnings():
        # It warns each time that it passes over a dependent term, as it should.
        warnings.simplefilter("ignore", ConvergenceWarning)
        knots = lars_path(terms, target, method="lasso", max_iter=steps or 8 * min(terms.shape))[2]
    return knots.T * scale / TARGET_LENGTH


def _reweighted_knots(design: Design, free: np.ndarray) -> Iterator[np.ndarray]:
    """A knot for each size, on the least squares that is one Newton step from the knot before."""
    response, kept = design.response, np.array(design.kept, dtype=int)
    linear, size = design.fitter.linear(Basis(design.problem, kept)), 0
    while size < min(design.largest_k, design.search.max_terms or len(free)):
        problem = response.problem(design.X, linear)
        knots = _knots(design, problem, free, 2 * size + 10)
        knot = next((weights for weights in knots if _is_active(weights).sum() > size), None)
        if knot is None:
            return
        yield knot
        rest = replace(problem, target=problem.target - problem.terms[:, free] @ knot)
        weights = Basis(rest, kept).nested_weights()[:, -1]
        weights[free] = knot
        weights, intercept = problem.in_units(weights)
        linear, size = times(design.X, weights) + intercept, _is_active(knot).sum()


def _is_active(weights: np.ndarray) -> np.ndarray:
    # At the knot where a term leaves, its weight is zero but for rounding.
    return np.abs(weights) > 1e-12 * np.abs(weights).max()
