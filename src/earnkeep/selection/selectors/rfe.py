"""Recursive elimination: drop the term with the smallest weight, refit, repeat."""

import numpy as np

from earnkeep.selection.design import Design
from earnkeep.selection.path import Path

TIE = 1e-9


def rfe(design: Design) -> Path:
    return _eliminate(design, design.problem.lengths)


def rfe_standardized(design: Design) -> Path:
    return _eliminate(design, None)


def _eliminate(design: Design, units: np.ndarray | None) -> Path:
    model = design.fitter.removals(np.arange(len(design.blocks)), units)
    waiting, dropped = design.free(), []
    while len(waiting):
        sizes = np.abs(model.weights()[waiting])
        last_smallest = np.flatnonzero(sizes <= sizes.min() * (1 + TIE))[-1]
        dropped.append(waiting[last_smallest])
        model.remove(dropped[-1])
        waiting = np.delete(waiting, last_smallest)
    return Path.nested(design, design.after_kept(dropped[::-1]))
