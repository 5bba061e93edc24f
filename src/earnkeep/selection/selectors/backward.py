"""Drop the column whose loss lowers R² least, and repeat."""

import numpy as np

from earnkeep.linear.basis import Basis
from earnkeep.linear.criteria import best_first
from earnkeep.selection.design import Design
from earnkeep.selection.path import Path
from earnkeep.selection.selectors.forward import forward


def backward(design: Design) -> Path:
    return Path.nested(design, backward_order(design))


def backward_order(design: Design) -> np.ndarray:
    start = _largest_model(design)
    blocks = design.blocks.subset(start)
    model = design.fitter.removals(design.blocks.terms(start))
    waiting, dropped = np.flatnonzero(~np.isin(start, design.kept)), []
    while len(waiting):
        cheapest = best_first(model.block_costs(blocks, waiting))[-1]
        dropped.append(start[waiting[cheapest]])
        for term in blocks.terms([waiting[cheapest]]):
            model.remove(term)
        waiting = np.delete(waiting, cheapest)
    return design.after_kept(dropped[::-1])


def _largest_model(design: Design) -> np.ndarray:
    """All the blocks or, where they would fit perfectly, as many as forward selection reaches."""
    everything = np.arange(len(design.blocks))
    if Basis(design.problem, design.blocks.terms(everything)).rank <= design.problem.max_rank:
        return everything
    reached = forward(design.searching(max_k=None, max_terms=None)).models
    return np.sort(reached[-1]) if reached else everything[:0]
