"""Terms by how well each does alone, as SelectKBest(f_regression) ranks them."""

from earnkeep.linear.criteria import best_first
from earnkeep.selection.design import Design
from earnkeep.selection.path import Path


def kbest(design: Design) -> Path:
    # F rises with r², which neither overflows nor underflows.
    order = best_first(design.problem.correlations() ** 2)
    return Path.nested(design, design.after_kept(order))
