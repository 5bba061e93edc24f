"""The best model of each size, by branch and bound."""

from dataclasses import replace

from earnkeep.selection.design import Design
from earnkeep.selection.path import Path
from earnkeep.selection.selectors.backward import backward_order
from earnkeep.selection.selectors.forward import forward_order
lazy from earnkeep.linear.subsets import search


def best_subset(design: Design) -> Path:
    problem, blocks = design.problem, design.blocks
    found = search(
        problem.terms,
        problem.target,
        [blocks.terms([block]) for block in range(len(blocks))],
        kept=design.kept,
        max_size=design.largest_k,
        max_rank=problem.max_rank,
        nodes=design.search.nodes,
        starts=(order(design).tolist() for order in (forward_order, backward_order)),
    )
    path = Path.of_sets(design, [subset.blocks for subset in found] or [design.kept])
    return replace(path, unproven=frozenset(len(s.blocks) for s in found if not s.proven))
