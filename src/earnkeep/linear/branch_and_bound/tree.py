"""The walk over the nodes, depth first."""

from earnkeep.linear.branch_and_bound.bounds import narrow
from earnkeep.linear.branch_and_bound.candidates import TIE, try_additions
from earnkeep.linear.branch_and_bound.compiling import compiled
from earnkeep.linear.branch_and_bound.floor import (
    copy_block,
    drop_last_term,
    factor_afresh,
    move_last,
    pass_inverse,
)
from earnkeep.linear.branch_and_bound.gram_schmidt import project_out
from earnkeep.linear.branch_and_bound.state import Best, Scratch, Stack, borrow
from earnkeep.linear.branch_and_bound.vectors import clear, copy_into, remove

NODE_SIZE = 2000  # a node counts once more towards the budget for each so many numbers it updates


@compiled
def explore(
    stack: Stack, best: Best, scratch: Scratch, depth: int, smallest: int, budget: float
) -> tuple[int, float]:
    """Search sizes from `smallest` up until the stack is empty (depth -1) or the budget is spent.

    Returns the depth to resume from, and the nodes spent.
    """
    stack, best, scratch = borrow(stack, best, scratch)
    spent = 0.0
    while depth >= 0 and spent < budget:
        node = stack.nodes[depth]
        work = stack.residuals.shape[2] * node.target / NODE_SIZE
        spent += 1 + work
        # With two blocks or fewer left to choose, trying them all is as cheap as factoring.
        if node.stale and node.largest > depth + 2 and factor_afresh(stack, scratch, depth):
            spent += work * node.target / 2
        if narrow(stack, best, scratch, depth, smallest):
            _branch(stack, scratch, depth, _strongest(stack, scratch, depth))
            depth += 1
            try_additions(stack, best, scratch, depth)
            if stack.nodes[depth].largest <= depth + 1:
                depth -= 1
        else:
            depth -= 1
    return depth, spent


@compiled
def _strongest(stack: Stack, scratch: Scratch, depth: int) -> int:
    """The free block that would be missed most, so that the branch without it is soon pruned."""
    node, costs = stack.nodes[depth], scratch.by_block
    free = stack.free[depth, : node.free]
    clear(costs)
    for term in range(node.tracked):
        cost = stack.weights[depth, term] ** 2 / stack.inverse[depth, term, term]
        costs[stack.owners[depth, term]] += cost
    strongest, most = free[0], 0.0
    for block in free:
        # An untracked block has no known cost; what it gains stands in.
        worth = costs[block] if costs[block] > 0 else stack.gains[depth, block]
        if worth > most + TIE:
            strongest, most = block, worth
    return strongest


@compiled
def _branch(stack: Stack, scratch: Scratch, depth: int, block: int) -> None:
    """Fix the block in a new child, and drop it from the node."""
    node, child = stack.nodes[depth], stack.nodes[depth + 1]
    node.branch = block
    remove(stack.free[depth, : node.free], block)
    node.free -= 1
    copy_into(stack.free[depth, : node.free], stack.free[depth + 1])
    child.free, child.largest = node.free, node.largest
    child.floor, child.stale = node.floor, node.stale
    _pass_residuals(stack, scratch, depth, block)

    child.tracked = move_last(stack, depth, block)
    if child.largest > depth + 2:
        pass_inverse(stack, depth, child.tracked)
    node.stale |= node.tracked - child.tracked < stack.widths[block]
    while node.tracked > child.tracked:
        drop_last_term(stack, depth)


@compiled
def _pass_residuals(stack: Stack, scratch: Scratch, depth: int, block: int) -> None:
    """Give the child the free terms and the target, with the block projected out."""
    node, child = stack.nodes[depth], stack.nodes[depth + 1]
    rows = stack.residuals[depth + 1]
    row = copy_block(stack, depth, block, rows)
    for other in stack.free[depth, : node.free]:
        stack.first_row[depth + 1, other] = row
        row += copy_block(stack, depth, other, rows[row:])
    copy_into(stack.residuals[depth, node.target], rows[row])
    child.target = row
    child.rank = node.rank + project_out(rows[: row + 1], stack.widths[block], scratch.by_term)
