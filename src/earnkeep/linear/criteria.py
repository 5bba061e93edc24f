"""Scores of a fitted model, from `rss` (1 − R²), its rank and the rows."""

import numpy as np
from numpy.typing import ArrayLike
lazy from scipy.special import betainc, betaincinv

from earnkeep.linear.problem import DEPENDENT, Problem

# Below this a fit is perfect and the rest is rounding; the floor keeps every score finite.
PERFECT = DEPENDENT**2
TIE = 1e-11


def criteria(
    problem: Problem, rss: ArrayLike, rank: ArrayLike, effective_rows: float | None = None
) -> dict[str, np.ndarray]:
    """R², adjusted R², AIC and BIC. With no residual degree of freedom, only R² is a number."""
    n = problem.rows
    rss = np.maximum(rss, PERFECT)
    p = np.where(np.less_equal(rank, problem.max_rank), rank, np.nan)
    evidence = effective_rows or n
    misfit = evidence * (np.log(rss / n) + 2 * np.log(problem.target_length))
    return {
        "r2": 1 - rss,
        "adj_r2": 1 - rss * (n - 1) / (n - p - 1),
        "aic": misfit + 2 * (p + 2),
        "bic": misfit + np.log(evidence) * (p + 2),
    }


def p_value(gain: ArrayLike, rss: ArrayLike, added: ArrayLike, freedom: ArrayLike) -> np.ndarray:
    """The chance that `added` normal columns gain as much, leaving `rss` on `freedom` degrees."""
    left = np.maximum(rss, PERFECT)
    return betainc(np.divide(freedom, 2), np.divide(added, 2), left / (left + gain))


def gain_needed(level: float, rss: float, added: ArrayLike, freedom: ArrayLike) -> np.ndarray:
    """The gain at which `p_value` falls to `level`, for a model that leaves `rss` before it."""
    return rss * (1 - betaincinv(np.divide(freedom, 2), np.divide(added, 2), level))


def r2_score(y: np.ndarray, squared_errors: ArrayLike) -> np.ndarray:
    """R² from summed squared errors; not a number where `y` does not vary."""
    spread = np.square(y - y.mean()).sum() if np.ptp(y) else np.nan
    return 1 - np.divide(squared_errors, spread)


def best_first(scores: np.ndarray) -> np.ndarray:
    """Positions by falling score. Scores equal but for rounding stay in their given order."""
    order = np.argsort(-scores, kind="stable")
    tier = np.cumsum(np.diff(scores[order], prepend=np.inf) < -TIE)
    return order[np.lexsort((order, tier))]
