"""Scoring subsets, and keeping the best of each size."""

import numpy as np

from earnkeep.linear.branch_and_bound.compiling import compiled
from earnkeep.linear.branch_and_bound.gram_schmidt import DEPENDENT, adds_direction, project_out
from earnkeep.linear.branch_and_bound.state import Best, Scratch, Stack
from earnkeep.linear.branch_and_bound.vectors import clear, copy_into, copy_rows, dot

TIE = 1e-12  # a smaller difference in rss is a tie


@compiled
def try_additions(stack: Stack, best: Best, scratch: Scratch, depth: int) -> None:
    """Score the fixed blocks with each single free one."""
    node, residuals = stack.nodes[depth], stack.residuals[depth]
    target = residuals[node.target]
    fixed_rss = dot(target, target)
    for block in stack.free[depth, : node.free]:
        first = stack.first_row[depth, block]
        gain, rank = _gain(residuals[first : first + stack.widths[block]], target, scratch)
        stack.gains[depth, block] = gain
        if fixed_rss - gain <= best.rss[depth + 1] + TIE:
            mark_fixed(stack, depth, scratch.members)
            scratch.members[block] = True
            offer(best, depth + 1, scratch.members, fixed_rss - gain, node.rank + rank)


@compiled
def _gain(terms: np.ndarray, target: np.ndarray, scratch: Scratch) -> tuple[float, int]:
    """How much of the target's sum of squares the terms explain, and their rank."""
    width = len(terms)
    if width == 1:
        square = dot(terms[0], terms[0])
        if adds_direction(terms[0], square, DEPENDENT):
            return dot(terms[0], target) ** 2 / square, 1
        return 0.0, 0
    rows = scratch.rows[: width + 1]
    copy_rows(terms, rows)
    copy_into(target, rows[width])
    rank = project_out(rows, width, scratch.by_term)
    return dot(target, target) - dot(rows[width], rows[width]), rank


@compiled
def offer(best: Best, size: int, members: np.ndarray, rss: float, rank: int) -> None:
    """Record a subset if it wins."""
    rss = max(rss, 0.0)
    tied = rss <= best.rss[size] + TIE
    if rss < best.rss[size] - TIE or (tied and precedes(members, best.members[size])):
        copy_into(members, best.members[size])
        best.rss[size] = min(rss, best.rss[size])  # so that a run of ties cannot drift upwards
        best.rank[size] = rank


@compiled
def precedes(members: np.ndarray, others: np.ndarray) -> bool:
    """Whether one subset comes lexicographically before another of its size."""
    for block in range(len(members)):
        if members[block] != others[block]:
            return members[block]
    return False


@compiled
def mark_fixed(stack: Stack, depth: int, members: np.ndarray) -> None:
    clear(members)
    for ancestor in range(depth):
        members[stack.nodes[ancestor].branch] = True
