"""Logistic and Poisson models by Newton's method, on the directions of a basis.

Those directions are orthonormal under the weights of the intercept alone, so each step is well
conditioned, and a smaller model's coefficients are a warm start for a larger one.
"""

from typing import NamedTuple

import numpy as np
from scipy.linalg import lapack

from earnkeep.linear.basis import Basis
from earnkeep.linear.rows import Mapped, Rows, held_if_small, only, products, row_blocks, times
from earnkeep.selection.response import Response

# Too small to move a regular fit. It holds the weight of a separating column at about 20.
RIDGE = 1e-10
# A fit ends with the step that gains less than this share of the null deviance. The error that is
# left goes with the square of that gain.
ROUGH, FINE = 1e-6, 1e-14
MOST_STEPS, MOST_HALVINGS = 100, 40


class Solution(NamedTuple):
    coefficients: np.ndarray  # the intercept, then one for each direction
    deviance: float


def mixture(basis: Basis) -> np.ndarray:
    """The basis's inverse triangle, with signs that do not depend on how its terms entered."""
    inverse = basis.triangle_inverse()
    return inverse * np.sign(inverse.diagonal())


def regressors(X: Rows, basis: Basis) -> Rows:
    """A column of ones, then the directions of `basis`, with an entry for each row of X."""
    terms, problem = np.array(basis.independent, dtype=int), basis.problem
    mixing = mixture(basis).T / problem.lengths[terms]

    def of_block(block: np.ndarray) -> np.ndarray:
        lines = np.ones((len(terms) + 1, len(block)))
        np.matmul(mixing, (block - problem.means[terms]).T, out=lines[1:])
        return lines.T

    return held_if_small(Mapped(only(X, terms), of_block, len(terms) + 1))


def solve(Z: Rows, response: Response, start: np.ndarray, tolerance: float) -> Solution:
    """The least deviance on `regressors` Z. `start` may leave out coefficients at its end."""
    coefficients = np.zeros(Z.shape[1])
    coefficients[: len(start)] = start
    linear = times(Z, coefficients)
    deviance = response.deviance(linear)
    enough = tolerance * np.nan_to_num(response.null_deviance, nan=np.inf)
    for _ in range(MOST_STEPS):
        step, gain = _step(Z, response, linear, coefficients)
        change = times(Z, step)
        for _ in range(MOST_HALVINGS):
            lower = response.deviance(linear + change)
            if lower <= deviance or gain <= enough:
                break
            step, change, gain = step / 2, change / 2, gain / 2
        coefficients, linear, deviance = coefficients + step, linear + change, lower
        if gain <= enough:
            break
    return Solution(coefficients, float(deviance))


def information_factor(Z: Rows, information: np.ndarray) -> np.ndarray:
    """The lower Cholesky factor of Z'WZ."""
    hessian, root = np.zeros((Z.shape[1],) * 2), np.sqrt(information)
    for rows in row_blocks(Z):
        scaled = Z[rows] * root[rows, None]
        hessian += scaled.T @ scaled
    hessian.flat[:: len(hessian) + 1] += RIDGE + 1e-14 * hessian.diagonal()
    return lapack.dpotrf(hessian, lower=True)[0]


def _step(
    Z: Rows, response: Response, linear: np.ndarray, coefficients: np.ndarray
) -> tuple[np.ndarray, float]:
    """Newton's step, and the fall in deviance that it promises."""
    residual, information = response.working(linear)
    gradient = products(residual * information, Z) - RIDGE * coefficients
    step = lapack.dpotrs(information_factor(Z, information), gradient, lower=True)[0]
    return step, float(step @ gradient)
