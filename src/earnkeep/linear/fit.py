"""One model with an intercept: least squares, or ridge."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.linalg import eigh

from earnkeep.linear.basis import Basis
from earnkeep.linear.criteria import criteria
from earnkeep.linear.problem import DEPENDENT, GRAM_SAFE, GRAM_ZERO, Problem
from earnkeep.linear.removals import Removals


@dataclass(frozen=True)
class Fit:
    weights: np.ndarray
    intercept: float
    rank: int
    r2: float
    adj_r2: float
    aic: float
    bic: float


def fit(problem: Problem, terms: np.ndarray | None = None) -> Fit:
    """Least squares on `terms` (all by default). Dependent terms get the shortest weights."""
    terms = np.arange(len(problem.means)) if terms is None else terms
    model = Removals(problem, terms, problem.lengths[terms])
    weights = model.weights() * problem.target_length
    intercept = float(problem.target_mean - problem.means[terms] @ weights)
    scores = {name: float(x) for name, x in criteria(problem, model.rss, model.rank).items()}
    return Fit(weights, intercept, model.rank, **scores)


def polished_fit(problem: Problem, X: np.ndarray, y: np.ndarray) -> Fit:
    """`fit`, with one step of iterative refinement where the terms are nearly dependent.

    Even QR loses digits with the square of the condition number when residuals are large.
    A gradient summed in extended precision wins them back.
    """
    terms = np.arange(X.shape[1])
    plain, inverse = fit(problem), Basis(problem, terms).triangle_inverse()
    if plain.rank < len(terms) or np.square(inverse).sum() < 1 / GRAM_SAFE:
        return plain
    precise = X.astype(np.longdouble)
    residual = y - precise @ plain.weights - plain.intercept
    gradient = ((residual - residual.mean()) @ precise).astype(float) / problem.lengths
    step = inverse @ (gradient @ inverse) / problem.lengths
    intercept = float(plain.intercept + residual.mean() - problem.means @ step)
    return replace(plain, weights=plain.weights + step, intercept=intercept)


def ridge(problem: Problem) -> tuple[np.ndarray, float]:
    """Weights and intercept on standardized terms, penalised by generalised cross-validation."""
    singular, right, along = _spectrum(problem)
    outside = np.square(problem.target - problem.terms @ (along / singular @ right)).sum()
    penalties = np.logspace(-10, 4, 57)[:, None]
    shrunk = singular**2 / (singular**2 + penalties)
    rss = outside + np.square(along * (1 - shrunk)).sum(axis=1)
    freedom = problem.rows - 1 - shrunk.sum(axis=1)
    # With less than one degree of freedom the criterion is 0 / 0.
    best = np.argmin(np.where(freedom >= 1, rss / np.maximum(freedom, 1) ** 2, np.inf))
    steps = along * shrunk[best] / singular
    weights, intercept = problem.in_units(steps @ right)
    return weights, float(intercept)


def _spectrum(problem: Problem) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The singular values that are not zero, their right vectors, and the target along the left."""
    terms = problem.terms
    if problem.is_large and problem.rows > terms.shape[1]:
        # Several times quicker, and blind only to directions that the least penalty wipes out.
        squares, vectors = eigh(terms.T @ terms, overwrite_a=True, driver="evd")
        first = np.searchsorted(squares, GRAM_ZERO)
        singular, right = np.sqrt(squares[first:]), vectors[:, first:].T
        return singular, right, right @ (problem.target @ terms) / singular
    left, singular, right = np.linalg.svd(terms, full_matrices=False)
    rank = np.count_nonzero(singular >= DEPENDENT)
    return singular[:rank], right[:rank], problem.target @ left[:, :rank]
