"""The compiled kernel of the best-subset search.

A node has *fixed* blocks, which are in all of its subsets, and *free* ones. Branching on a free
block fixes it in a child, one level up the stack, and drops it from the node itself; so a node's
depth is its number of fixed blocks. Each node holds two views of its free terms:

- Their *residuals* on the fixed terms, by modified Gram-Schmidt. Every rss that is reported comes
  from these, so it is as accurate as a QR factorisation.
- Their *weights* b and *inverse* Gram matrix H in the model of all fixed and free terms, whose rss
  is the node's *floor*. These only prune. A term that the others all but explain would ruin H, so
  it is left out of this view and counts as costing nothing to drop, which keeps the bounds valid.
"""

from typing import Any, NamedTuple

import numba
import numpy as np
from numba.extending import register_jitable

DEPENDENT = 1e-9  # a term with less than this norm left adds no direction
TIE = 1e-12  # a smaller difference in rss is a tie
ROUNDING = 1e-13  # the floor counts directions down to here, since a subset may magnify them
MAX_INFLATION = 1e6  # a larger variance inflation keeps a term out of H
SAFETY = 1 - 1e-5  # shrinks what is read from H by more than its rounding error
FEW = 6  # beyond so many blocks to add, the sum of their gains seldom prunes
NODE_SIZE = 2000  # a node counts once more towards the budget for each so many numbers it updates

NODE = np.dtype(
    [
        ("free", np.int64),  # how many blocks are free
        ("tracked", np.int64),  # how many terms H covers
        ("rank", np.int64),  # of the fixed terms
        ("largest", np.int64),  # the largest size at which the node may still hold a winner
        ("target", np.int64),  # the target's row among the residuals
        ("branch", np.int64),  # the block that the child has fixed
        ("floor", np.float64),
        ("stale", np.bool_),  # whether a new factorisation would tighten the floor
    ],
    align=True,
)

# The kernel allocates nothing, so it can do without reference counts on its many array views.
_OPTIONS: dict[str, Any] = {
    "error_model": "numpy",
    "fastmath": {"reassoc", "contract", "nsz"},
    "_nrt": False,
}
entry_point = numba.njit(cache=True, **_OPTIONS)
compiled = register_jitable(**_OPTIONS)  # no wrapper for Python, which is slow to compile


class Best(NamedTuple):
    """The best subset so far, by size."""

    members: np.ndarray  # [size, block]
    rss: np.ndarray
    rank: np.ndarray


class Stack(NamedTuple):
    """The open nodes, by depth."""

    widths: np.ndarray  # [block] its number of terms
    least_eigenvalue: float  # of the Gram matrix of all terms, each block made orthonormal
    nodes: np.ndarray  # [depth] of dtype NODE
    free: np.ndarray  # [depth, :] blocks, ascending
    residuals: np.ndarray  # [depth, term, :] a row for each term, and the target last
    first_row: np.ndarray  # [depth, block] where its terms start among the residuals
    gains: np.ndarray  # [depth, block] what it would take off the rss of the fixed blocks
    owners: np.ndarray  # [depth, tracked term] its block
    weights: np.ndarray  # [depth, tracked term]
    inverse: np.ndarray  # [depth, tracked term, tracked term]


class Scratch(NamedTuple):
    rows: np.ndarray  # shaped as one node's residuals
    factor: np.ndarray  # [tracked term, tracked term + 1]
    by_term: np.ndarray  # [term + 1]
    by_block: np.ndarray  # [block]
    by_free: np.ndarray  # [free block]
    least_costs: np.ndarray  # [number of blocks dropped]
    members: np.ndarray  # [block]


@entry_point
def explore(
    stack: Stack, best: Best, scratch: Scratch, depth: int, smallest: int, budget: float
) -> tuple[int, float]:
    """Search sizes from `smallest` up until the stack is empty (depth -1) or the budget is spent.

    Returns the depth to resume from, and the nodes spent.
    """
    spent = 0.0
    while depth >= 0 and spent < budget:
        node = stack.nodes[depth]
        work = stack.residuals.shape[2] * node.target / NODE_SIZE
        spent += 1 + work
        # With two blocks or fewer left to choose, trying them all is as cheap as factoring.
        if node.stale and node.largest > depth + 2 and _factor(stack, scratch, depth):
            spent += work * node.target / 2
        if _narrow(stack, best, scratch, depth, smallest):
            _branch(stack, scratch, depth, _strongest(stack, scratch, depth))
            depth += 1
            try_additions(stack, best, scratch, depth)
            if stack.nodes[depth].largest <= depth + 1:
                depth -= 1
        else:
            depth -= 1
    return depth, spent


# Candidates


@entry_point
def try_additions(stack: Stack, best: Best, scratch: Scratch, depth: int) -> None:
    """Score the fixed blocks with each single free one."""
    node, residuals = stack.nodes[depth], stack.residuals[depth]
    target = residuals[node.target]
    fixed_rss = _dot(target, target)
    for block in stack.free[depth, : node.free]:
        first = stack.first_row[depth, block]
        gain, rank = _gain(residuals[first : first + stack.widths[block]], target, scratch)
        stack.gains[depth, block] = gain
        if fixed_rss - gain <= best.rss[depth + 1] + TIE:
            _mark_fixed(stack, depth, scratch.members)
            scratch.members[block] = True
            offer(best, depth + 1, scratch.members, fixed_rss - gain, node.rank + rank)


@compiled
def _gain(terms: np.ndarray, target: np.ndarray, scratch: Scratch) -> tuple[float, int]:
    """How much of the target's sum of squares the terms explain, and their rank."""
    width = len(terms)
    if width == 1:
        square = _dot(terms[0], terms[0])
        if _adds_direction(terms[0], square, DEPENDENT):
            return _dot(terms[0], target) ** 2 / square, 1
        return 0.0, 0
    rows = scratch.rows[: width + 1]
    _copy_rows(terms, rows)
    _copy(target, rows[width])
    rank = project_out(rows, width, scratch.by_term)
    return _dot(target, target) - _dot(rows[width], rows[width]), rank


@entry_point
def offer(best: Best, size: int, members: np.ndarray, rss: float, rank: int) -> None:
    """Record a subset if it wins."""
    rss = max(rss, 0.0)
    tied = rss <= best.rss[size] + TIE
    if rss < best.rss[size] - TIE or (tied and _precedes(members, best.members[size])):
        _copy(members, best.members[size])
        best.rss[size] = min(rss, best.rss[size])  # so that a run of ties cannot drift upwards
        best.rank[size] = rank


@compiled
def _precedes(members: np.ndarray, others: np.ndarray) -> bool:
    """Whether one subset comes lexicographically before another of its size."""
    for block in range(len(members)):
        if members[block] != others[block]:
            return members[block]
    return False


@compiled
def _mark_fixed(stack: Stack, depth: int, members: np.ndarray) -> None:
    _clear(members)
    for ancestor in range(depth):
        members[stack.nodes[ancestor].branch] = True


# Bounds


@compiled
def _narrow(stack: Stack, best: Best, scratch: Scratch, depth: int, smallest: int) -> bool:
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
    _mark_fixed(stack, depth, scratch.members)
    for block in stack.free[depth, : size - depth]:
        scratch.members[block] = True
    return _precedes(scratch.members, best.members[size])


@compiled
def _bound_costs(stack: Stack, scratch: Scratch, depth: int) -> None:
    """For each count d, a lower bound on what dropping any d free blocks adds to the floor."""
    node = stack.nodes[depth]
    if node.tracked == 0:
        _clear(scratch.least_costs)
        return
    _additive_costs(stack, scratch, depth)
    for i in range(node.free):
        scratch.by_free[i] = SAFETY * scratch.by_block[stack.free[depth, i]]
    _sum_smallest(scratch.by_free[: node.free], scratch.least_costs)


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
    return _dot(target, target) - total / stack.least_eigenvalue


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
    _clear(scratch.by_block)
    for i in range(count):
        steps[i] = weights[i] / inverse[i, i]
    for i in range(count):
        crowding = 0.0
        for j in range(count):
            product = steps[i] * inverse[i, j] * steps[j]
            crowding += (product + abs(product)) / 2  # max(product, 0), in a form that vectorises
        if crowding > 0:
            scratch.by_block[stack.owners[depth, i]] += (steps[i] * weights[i]) ** 2 / crowding


@compiled
def _factor(stack: Stack, scratch: Scratch, depth: int) -> bool:
    """Work out the floor, b and H afresh, unless there are too many terms for them to be of use."""
    node, owners = stack.nodes[depth], stack.owners[depth]
    free = stack.free[depth, : node.free]
    count = 0
    for block in free:
        count += stack.widths[block]
    if count + node.rank > len(owners):
        return False

    rows, factor = scratch.rows[: count + 1], scratch.factor
    row = 0
    for block in free:
        for _ in range(_copy_block(stack, depth, block, rows[row:])):
            owners[row] = block
            row += 1
    _copy(stack.residuals[depth, node.target], rows[count])
    for term in range(count):
        _eliminate(rows[term:], ROUNDING, factor[term, term:])
    node.floor = _dot(rows[count], rows[count])
    node.stale = False
    _invert(stack, scratch, depth, count)
    return True


@compiled
def _invert(stack: Stack, scratch: Scratch, depth: int, count: int) -> None:
    """From the factor [R z], set b = inv(R) z and H = inv(R) inv(R)' for the terms fit to track."""
    factor, inverse, owners = scratch.factor, stack.inverse[depth], stack.owners[depth]
    row = scratch.by_term[: count + 1]
    tracked = 0
    for term in range(count):
        # Forward substitution leaves a row of inv(R), followed by minus the term's weight.
        _clear(row)
        row[term] = 1.0
        for j in range(term, count):
            row[j] /= factor[j, j]
            _subtract(row[j + 1 :], row[j], factor[j, j + 1 :])
        if _dot(row[:count], row[:count]) < MAX_INFLATION:
            _copy(row[:count], factor[tracked])  # that row of R is no longer needed
            owners[tracked] = owners[term]
            stack.weights[depth, tracked] = -row[count]
            for other in range(tracked + 1):
                entry = _dot(row[term:count], factor[other, term:])
                inverse[tracked, other] = inverse[other, tracked] = entry
            tracked += 1
    stack.nodes[depth].tracked = tracked


# Branching


@compiled
def _strongest(stack: Stack, scratch: Scratch, depth: int) -> int:
    """The free block that would be missed most, so that the branch without it is soon pruned."""
    node, costs = stack.nodes[depth], scratch.by_block
    free = stack.free[depth, : node.free]
    _clear(costs)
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
    _remove(stack.free[depth, : node.free], block)
    node.free -= 1
    _copy(stack.free[depth, : node.free], stack.free[depth + 1])
    child.free, child.largest = node.free, node.largest
    child.floor, child.stale = node.floor, node.stale
    _pass_residuals(stack, scratch, depth, block)

    child.tracked = _move_last(stack, depth, block)
    if child.largest > depth + 2:
        _pass_inverse(stack, depth, child.tracked)
    node.stale |= node.tracked - child.tracked < stack.widths[block]
    while node.tracked > child.tracked:
        _drop_last_term(stack, depth)


@compiled
def _pass_residuals(stack: Stack, scratch: Scratch, depth: int, block: int) -> None:
    """Give the child the free terms and the target, with the block projected out."""
    node, child = stack.nodes[depth], stack.nodes[depth + 1]
    rows = stack.residuals[depth + 1]
    row = _copy_block(stack, depth, block, rows)
    for other in stack.free[depth, : node.free]:
        stack.first_row[depth + 1, other] = row
        row += _copy_block(stack, depth, other, rows[row:])
    _copy(stack.residuals[depth, node.target], rows[row])
    child.target = row
    child.rank = node.rank + project_out(rows[: row + 1], stack.widths[block], scratch.by_term)


@compiled
def _pass_inverse(stack: Stack, depth: int, count: int) -> None:
    _copy(stack.owners[depth, :count], stack.owners[depth + 1])
    _copy(stack.weights[depth, :count], stack.weights[depth + 1])
    for term in range(count):
        _copy(stack.inverse[depth, term, :count], stack.inverse[depth + 1, term])


@compiled
def _move_last(stack: Stack, depth: int, block: int) -> int:
    """Move the block's tracked terms behind the others, and return how many others there are."""
    owners, weights, inverse = stack.owners[depth], stack.weights[depth], stack.inverse[depth]
    count = last = stack.nodes[depth].tracked
    for term in range(count - 1, -1, -1):
        if owners[term] == block:
            last -= 1
            owners[term], owners[last] = owners[last], owners[term]
            weights[term], weights[last] = weights[last], weights[term]
            for j in range(count):
                inverse[term, j], inverse[last, j] = inverse[last, j], inverse[term, j]
            for i in range(count):
                inverse[i, term], inverse[i, last] = inverse[i, last], inverse[i, term]
    return last


@compiled
def _drop_last_term(stack: Stack, depth: int) -> None:
    """Take a term out of the floor's model: a rank-one update of H and b."""
    node, weights, inverse = stack.nodes[depth], stack.weights[depth], stack.inverse[depth]
    node.tracked = last = node.tracked - 1
    node.floor += SAFETY * weights[last] ** 2 / inverse[last, last]
    for term in range(last):
        share = inverse[last, term] / inverse[last, last]
        weights[term] -= share * weights[last]
        _subtract(inverse[term, :last], share, inverse[last])


@compiled
def _copy_block(stack: Stack, depth: int, block: int, rows: np.ndarray) -> int:
    first, width = stack.first_row[depth, block], stack.widths[block]
    _copy_rows(stack.residuals[depth, first : first + width], rows)
    return width


# Gram-Schmidt and vectors


def with_probe(terms: np.ndarray, target: np.ndarray) -> np.ndarray:
    """Rows for the kernel: each term and then the target, with one more coordinate.

    That coordinate is a tiny random number, which projections magnify just as they do rounding
    errors. So where a duration is exactly end - start, and 1e8 times smaller than either, what is
    left of it is mostly probe, and is known to be noise although it is longer than DEPENDENT.
    """
    probe = ROUNDING * np.random.default_rng(0).standard_normal(len(terms))
    return np.ascontiguousarray(np.block([[terms, probe[:, None]], [target, 0.0]]))


@entry_point
def project_out(rows: np.ndarray, count: int, spare: np.ndarray) -> int:
    """Project the first `count` rows out of the later ones, in place, and return their rank."""
    rank = 0
    for row in range(count):
        rank += _eliminate(rows[row:], DEPENDENT, spare)
    return rank


@compiled
def _eliminate(rows: np.ndarray, tolerance: float, factor_row: np.ndarray) -> bool:
    """One step of modified Gram-Schmidt; return whether the first row adds a direction.

    If it adds none, the factor is that of a row with a direction of its own, `tolerance` long.
    """
    pivot = rows[0]
    square = _dot(pivot, pivot)
    independent = _adds_direction(pivot, square, tolerance)
    factor_row[0] = np.sqrt(square) if independent else tolerance
    scale = independent / factor_row[0]
    for row in range(1, len(rows)):
        factor_row[row] = along = scale * _dot(pivot, rows[row])
        _subtract(rows[row], scale * along, pivot)
    return independent


@compiled
def _adds_direction(residual: np.ndarray, square: float, tolerance: float) -> bool:
    """Whether a residual with this sum of squares is more than rounding (see `with_probe`)."""
    return square >= tolerance**2 and square > 2 * residual[-1] ** 2


@compiled
def _sum_smallest(values: np.ndarray, sums: np.ndarray) -> None:
    """Set sums[d] to the sum of the d smallest values, none of which is negative."""
    _clear(sums)
    # Sorting by counting has no branches to mispredict. Equal values land on the same place.
    for value in values:
        place = 1
        for i in range(len(values)):
            place += values[i] < value
        sums[place] = value
    value = 0.0
    for count in range(1, len(values) + 1):
        value = max(value, sums[count])
        sums[count] = sums[count - 1] + value


@compiled
def _dot(left: np.ndarray, right: np.ndarray) -> float:
    total = 0.0
    for i in range(len(left)):
        total += left[i] * right[i]
    return total


@compiled
def _subtract(vector: np.ndarray, multiple: float, other: np.ndarray) -> None:
    for i in range(len(vector)):
        vector[i] -= multiple * other[i]


@compiled
def _copy(source: np.ndarray, destination: np.ndarray) -> None:
    for i in range(len(source)):
        destination[i] = source[i]


@compiled
def _copy_rows(source: np.ndarray, destination: np.ndarray) -> None:
    for row in range(len(source)):
        _copy(source[row], destination[row])


@compiled
def _clear(vector: np.ndarray) -> None:
    for i in range(len(vector)):
        vector[i] = 0


@compiled
def _remove(ascending: np.ndarray, value: int) -> None:
    for i in range(len(ascending) - 1):
        if ascending[i] >= value:
            ascending[i] = ascending[i + 1]
