"""The first set of each size on the lasso path of the standardized terms, refitted."""

import warnings

import numpy as np

from earnkeep.linear.basis import Basis
from earnkeep.linear.criteria import TIE
from earnkeep.selection.design import Design
from earnkeep.selection.path import Path

# LARS stops at a fixed absolute penalty, which a target of length 1 would reach early.
TARGET_LENGTH = 1e6


def lasso(design: Design) -> Path:
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.linear_model import lars_path

    problem, free = design.problem, design.free()
    # Between copies the path is not unique, and rounding would decide it.
    overlap = np.abs(problem.terms[:, free].T @ problem.terms[:, free])
    free = free[~np.triu(overlap > 1 - TIE, 1).any(axis=0)]
    by_size = {0: free[:0]}
    if len(free):
        unpenalised = Basis(problem, design.kept)
        terms = unpenalised.remainder(problem.terms[:, free])
        target = unpenalised.remainder(problem.target) * TARGET_LENGTH
        with warnings.catch_warnings():
            # It warns each time that it passes over a dependent term, as it should.
            warnings.simplefilter("ignore", ConvergenceWarning)
            knots = lars_path(terms, target, method="lasso", max_iter=8 * min(terms.shape))[2]
        for weights in np.abs(knots.T):
            # At the knot where a term leaves, its weight is zero but for rounding.
            active = free[weights > 1e-12 * weights.max()]
            by_size.setdefault(len(active), active)
    return Path.of_sets(design, ([*design.kept, *by_size[size]] for size in sorted(by_size)))
