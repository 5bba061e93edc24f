"""What the search keeps: its open nodes, and the best subsets so far."""

from typing import NamedTuple

import numpy as np

from earnkeep.linear.branch_and_bound.compiling import borrowed, compiled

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


@compiled
def borrow(stack: Stack, best: Best, scratch: Scratch) -> tuple[Stack, Best, Scratch]:
    return (
        Stack(
            borrowed(stack.widths),
            stack.least_eigenvalue,
            borrowed(stack.nodes),
            borrowed(stack.free),
            borrowed(stack.residuals),
            borrowed(stack.first_row),
            borrowed(stack.gains),
            borrowed(stack.owners),
            borrowed(stack.weights),
            borrowed(stack.inverse),
        ),
        Best(borrowed(best.members), borrowed(best.rss), borrowed(best.rank)),
        Scratch(
            borrowed(scratch.rows),
            borrowed(scratch.factor),
            borrowed(scratch.by_term),
            borrowed(scratch.by_block),
            borrowed(scratch.by_free),
            borrowed(scratch.least_costs),
            borrowed(scratch.members),
        ),
    )
