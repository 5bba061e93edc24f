"""Lower bounds on the rss, by which a node is pruned."""

from earnkeep.linear.branch_and_bound.candidates import TIE, mark_fixed, precedes
from earnkeep.linear.branch_and_bound.compiling import compiled
from earnkeep.linear.branch_and_bound.floor import SAFETY
from earnkeep.linear.branch_and_bound.state import Best, Scratch, Stack
from earnkeep.linear.branch_and_bound.vectors import clear, dot, sum_smallest

FEW = 6  # beyond so many blocks to add, the sum of their gains seldom prunes


@compiled
def narrow(stack: Stack, best: Best, scratch: Scratch, depth: int, smallest: int) -> bool:
    """Lower the node's largest size past those it cannot win; return whether any size is left."""
    node = stack.nodes[depth]
    _bound_costs(stack, scratch, depth)
    # Size depth + 1 was settled by try_additions.
    for size in range(min(node.largest, depth + node.free), max(depth + 2, smallest) - 1, -1):
        bound = node.floor + scratch.least_costs[depth + node.free - size]
        if bound <= best.rss[size] + TIE:
            bound = max(bound, _rss_after_adding(stack, scratch, depth, size - depth))
        if bound < best.rss[size] - TIE or (
            bound <= best.rss[size] + TIE and _may_win_tie(stack, best, scratch, depth, size)
        ):
            node.largest = size
            return True
    return False


@compiled
def _may_win_tie(stack: Stack, best: Best, scratch: Scratch, depth: int, size: int) -> bool:
    mark_fixed(stack, depth, scratch.members)
    for block in stack.free[depth, : size - depth]:
        scratch.members[block] = True
    return precedes(scratch.members, best.members[size])


@compiled
def _bound_costs(stack: Stack, scratch: Scratch, depth: int) -> None:
    """For each count d, a lower bound on what dropping any d free blocks adds to the floor."""
    node = stack.nodes[depth]
    if node.tracked == 0:
        clear(scratch.least_costs)
        return
    _additive_costs(stack, scratch, depth)
    for i in range(node.free):
        scratch.by_free[i] = SAFETY * scratch.by_block[stack.free[depth, i]]
    sum_smallest(scratch.by_free[: node.free], scratch.least_costs)


@compiled
def _rss_after_adding(stack: Stack, scratch: Scratch, depth: int, count: int) -> float:
    """A lower bound on the rss of the fixed blocks with any `count` free ones.

    Together, blocks gain at most the sum of their own gains over the least eigenvalue.
    """
    if count > FEW or stack.least_eigenvalue == 0:
        return 0.0
    node = stack.nodes[depth]
    gains = scratch.by_free[: node.free]
    for i in range(node.free):
        gains[i] = stack.gains[depth, stack.free[depth, i]]
    total = 0.0
    for _ in range(count):
        top = 0
        for i in range(node.free):
            top = i if gains[i] > gains[top] else top
        total += gains[top]
        gains[top] = 0.0
    target = stack.residuals[depth, node.target]
    return dot(target, target) - total / stack.least_eigenvalue


@compiled
def _additive_costs(stack: Stack, scratch: Scratch, depth: int) -> None:
    """Set a cost for each block, such that dropping any set of them adds at least their sum.

    Dropping terms D adds b' inv(H[D, D]) b, which is at least 2 t'b - t'Ht for any t that is
    zero outside D. Take t_i = s_i v_i on D, with the steps v = b / diag(H) and s >= 0. As
    2 s_i s_j <= s_i² + s_j², t'Ht is at most the sum over D of s_i² c_i, where the crowding c_i
    sums max(v_i H_ij v_j, 0) over all j. The best s leaves the sum over D of (v_i b_i)² / c_i.
    """
    count = stack.nodes[depth].tracked
    inverse, weights = stack.inverse[depth], stack.weights[depth]
    steps = scratch.by_term
    clear(scratch.by_block)
    for i in range(count):
        steps[i] = weights[i] / inverse[i, i]
    for i in range(count):
        crowding = 0.0
        for j in range(count):
            product = steps[i] * inverse[i, j] * steps[j]
            crowding += (product + abs(product)) / 2  # max(product, 0), in a form that vectorises
        if crowding > 0:
            scratch.by_block[stack.owners[depth, i]] += (steps[i] * weights[i]) ** 2 / crowding
