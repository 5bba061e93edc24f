"""The model of all of a node's terms: its rss, weights and inverse Gram matrix."""

import numpy as np

from earnkeep.linear.branch_and_bound.compiling import compiled
from earnkeep.linear.branch_and_bound.gram_schmidt import ROUNDING, eliminate
from earnkeep.linear.branch_and_bound.state import Scratch, Stack
from earnkeep.linear.branch_and_bound.vectors import clear, copy_into, copy_rows, dot, subtract

MAX_INFLATION = 1e6  # a larger variance inflation keeps a term out of H
SAFETY = 1 - 1e-5  # shrinks what is read from H by more than its rounding error


@compiled
def factor_afresh(stack: Stack, scratch: Scratch, depth: int) -> bool:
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
        for _ in range(copy_block(stack, depth, block, rows[row:])):
            owners[row] = block
            row += 1
    copy_into(stack.residuals[depth, node.target], rows[count])
    for term in range(count):
        eliminate(rows[term:], ROUNDING, factor[term, term:])
    node.floor = dot(rows[count], rows[count])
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
        clear(row)
        row[term] = 1.0
        for j in range(term, count):
            row[j] /= factor[j, j]
            subtract(row[j + 1 :], row[j], factor[j, j + 1 :])
        if dot(row[:count], row[:count]) < MAX_INFLATION:
            copy_into(row[:count], factor[tracked])  # that row of R is no longer needed
            owners[tracked] = owners[term]
            stack.weights[depth, tracked] = -row[count]
            for other in range(tracked + 1):
                entry = dot(row[term:count], factor[other, term:])
                inverse[tracked, other] = inverse[other, tracked] = entry
            tracked += 1
    stack.nodes[depth].tracked = tracked


@compiled
def pass_inverse(stack: Stack, depth: int, count: int) -> None:
    copy_into(stack.owners[depth, :count], stack.owners[depth + 1])
    copy_into(stack.weights[depth, :count], stack.weights[depth + 1])
    for term in range(count):
        copy_into(stack.inverse[depth, term, :count], stack.inverse[depth + 1, term])


@compiled
def move_last(stack: Stack, depth: int, block: int) -> int:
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
def drop_last_term(stack: Stack, depth: int) -> None:
    """Take a term out of the floor's model: a rank-one update of H and b."""
    node, weights, inverse = stack.nodes[depth], stack.weights[depth], stack.inverse[depth]
    node.tracked = last = node.tracked - 1
    node.floor += SAFETY * weights[last] ** 2 / inverse[last, last]
    for term in range(last):
        share = inverse[last, term] / inverse[last, last]
        weights[term] -= share * weights[last]
        subtract(inverse[term, :last], share, inverse[last])


@compiled
def copy_block(stack: Stack, depth: int, block: int, rows: np.ndarray) -> int:
    first, width = stack.first_row[depth, block], stack.widths[block]
    copy_rows(stack.residuals[depth, first : first + width], rows)
    return width
