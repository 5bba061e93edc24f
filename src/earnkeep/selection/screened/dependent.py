"""The noise bar for rows that come in groups or in time, which tell less than they seem to."""

from functools import partial

import numpy as np
from scipy import sparse
from scipy.special import ndtr, stdtr

from earnkeep.linear.basis import Basis
from earnkeep.selection.bar import Bar
from earnkeep.selection.design import Design
from earnkeep.selection.screened.trial import Trial

MOST_DIRECTIONS, MOST_PARTS = 8, 4  # of the feature, and of the model: whitening is dear
ROUGH = 3  # times the level, past which the cheap test settles it
STRETCHES = 8
NAMES_THE_GROUPS = 0.9  # of their number, in levels
MOST_LEVERAGE = 0.95


def dependent_p_value(trial: Trial, level: float, is_trend: bool) -> float:
    """0 where rows are independent. Past `level`, any larger value may come back."""
    structure = trial.growth.fit.terms.sample.structure
    if structure.times is not None:
        return _in_time(trial, structure.times, level, is_trend)
    groups = structure.clusters if structure.groups is None else structure.groups
    if groups is None:
        return 0.0
    members, feature = np.unique(groups, return_inverse=True)[1], trial.features[0]
    levels = len(feature.axes[0].points) if feature.shape == "levels" else 0
    # New rows come from the groups that were found, so the column that names them may speak.
    shared = np.count_nonzero(np.bincount(members) > 1)
    if structure.groups is None and levels > NAMES_THE_GROUPS * shared:
        return 0.0
    return _in_groups(trial, members)


def _group_means(weights: np.ndarray, members: np.ndarray) -> sparse.csr_array:
    """An orthonormal direction for each group."""
    shares = weights / np.bincount(members, weights)[members]
    return sparse.csr_array((np.sqrt(shares), members, np.arange(len(members) + 1)))


def _leverages(directions: np.ndarray, means: sparse.csr_array) -> np.ndarray:
    """How much of each group's mean the `directions` can fit."""
    if sparse.issparse(directions):
        return ((directions @ means) ** 2).sum(axis=0)
    summing = means.T  # one by one, since SciPy would first transpose them all
    return np.square([summing @ direction for direction in directions]).sum(axis=0)


def period_p_value(trial: Trial, periods: np.ndarray) -> float:
    """A feature with one value a period, as in a panel, is held against the periods' errors.

    Their variance is pooled, so that a holiday which falls in only two can be told.
    """
    growth = trial.growth
    means = _group_means(growth.weights, periods)
    freedom = max(means.shape[1] - _leverages(growth.directions, means).sum(), 1)
    squares = np.square(growth.residual @ means).sum()
    trial = trial.against(squares / freedom)
    freedom = max(freedom - trial.shares.sum(), 0.5)
    return trial.p_value(max(squares - trial.gain, 0) / freedom, freedom)


def _in_groups(trial: Trial, members: np.ndarray) -> float:
    """The part of a feature that varies between groups is held against the groups' errors."""
    growth, rows = trial.growth, len(members)
    means = _group_means(growth.weights, members)
    of_groups = partial(_leverages, means=means)
    # Unshrunk, a curve could pass through every group's mean and leave no error to go by.
    before = of_groups(trial.directions) @ (growth.residual @ means) ** 2 / trial.leverage.sum()
    trial = trial.against(before)
    leverage, known = of_groups(trial.directions), of_groups(growth.directions)
    room = 1 - np.minimum(leverage + known, MOST_LEVERAGE)
    between = leverage @ ((trial.residual @ means) ** 2 / room)
    within = max(trial.leverage.sum() - leverage.sum(), 0) * trial.robust_variance
    if not between:
        return 0.0
    groups = max(min(leverage.sum() ** 2 / (leverage @ leverage), room.sum()), 0.5)
    freedom = (between + within) ** 2 / (between**2 / groups + within**2 / rows)
    return trial.p_value((between + within) / trial.leverage.sum(), freedom)


def _in_time(trial: Trial, times: np.ndarray, level: float, is_trend: bool) -> float:
    # A score is the plain product of a term with these, so they take the target's place.
    growth = trial.growth
    root = np.sqrt(growth.weights)
    if not is_trend and (p := _roughly(trial, np.argsort(times, kind="stable"))) > ROUGH * level:
        return p
    scores, new = root * growth.residual, trial.main_terms(MOST_DIRECTIONS) / root
    parts = sorted(growth.parts, key=lambda part: -part.var())
    parts[MOST_PARTS:] = [np.sum(parts[MOST_PARTS:], axis=0)] if parts[MOST_PARTS:] else []
    kept = np.array(parts).reshape(-1, len(root)) / root
    design = Design.of(np.vstack([kept, new]).T, scores, times=times)
    old, tested = np.split(np.arange(len(kept) + len(new)), [len(kept)])
    by_rank = growth.fit.target.family.is_least_squares  # ranks would drown a rare outcome in ties
    p = Bar(design, Basis(design.problem, old), by_rank).p_value(tested, level)
    return min(p, 2 * _drift(scores, times)) if is_trend else p


def _roughly(trial: Trial, order: np.ndarray) -> float:
    """A cheap and eager form of the test, which whitens by one lag and takes the fit as given."""
    after = trial.residual[order]
    both = np.array([trial.growth.residual[order], trial.growth.residual[order] - after])
    persistence = max(after[1:] @ after[:-1] / (after @ after or 1), 0)
    errors, step = both[:, 1:] - persistence * both[:, :-1]
    z = errors @ step / np.sqrt((errors @ errors) * (step @ step) / len(step) or 1)
    return float(2 * ndtr(-z))


def _drift(scores: np.ndarray, times: np.ndarray) -> float:
    """Does the target move the same way from stretch to stretch? A random walk does not.

    Whitening takes a steep trend for such a walk, and then gives it no credit.
    """
    if len(scores) < 4 * STRETCHES:
        return 1.0
    stretches = np.array_split(scores[np.argsort(times, kind="stable")], STRETCHES)
    steps = np.diff([stretch.mean() for stretch in stretches])
    # In a random walk, neighbouring steps are correlated by a quarter.
    error = np.sqrt(1.5 * steps.var(ddof=1) / len(steps)) or 1e-300
    return float(2 * stdtr(len(steps) - 2, -abs(steps.mean()) / error))
