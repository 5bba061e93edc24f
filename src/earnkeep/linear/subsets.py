"""The best subset of columns of each size, exactly, by branch and bound."""

import logging
import math
from collections.abc import Iterable, Sequence
from itertools import compress, takewhile
from typing import NamedTuple

import numpy as np

from earnkeep.linear import branch_and_bound as kernel

logger = logging.getLogger(__name__)

STACK_BYTES = 2**28  # sizes that would need a deeper stack than this holds stay unproven
QUICK = 2000  # nodes that take about as long as working out the warm starts
JOINT_SHARE = 0.75  # of the budget, for searching all sizes at once
NODES_PER_REPORT = 2_000_000


class Subset(NamedTuple):
    blocks: tuple[int, ...]  # ascending indices into `blocks`, the kept ones included
    rss: float
    proven: bool


def search(
    terms: np.ndarray,
    target: np.ndarray,
    blocks: Sequence[np.ndarray],
    *,
    kept: Sequence[int] = (),
    max_size: int | None = None,
    max_rank: int | None = None,
    nodes: int,
    starts: Iterable[Sequence[int]] = (),
) -> list[Subset]:
    """The subset of blocks with the least rss, for each size from `len(kept)` to `max_size`.

    `terms` and `target` are any arrays with the inner products of the centred data, scaled to
    norm 1, and `blocks[i]` lists the terms that enter or leave together as column i. The list
    stops before the first size whose best model has a rank above `max_rank`. Ties go to the
    lexicographically smallest subset.

    Once the budget of `nodes` is spent, the sizes still open get the best subset found, which is
    no worse than any prefix of the orders of blocks in `starts`. A large node counts as several,
    so that a budget takes about as long on any table. A search that ends quickly never reads
    `starts`, so a generator spares their cost.
    """
    kept = sorted({int(block) for block in kept})
    free = sorted(set(range(len(blocks))).difference(kept))
    largest = len(free) if max_size is None else min(max_size - len(kept), len(free))
    if largest < 0:
        return []

    bases = [_basis(terms[:, blocks[block]]) for block in kept + free]
    problem = _Problem(bases, target, len(kept))
    best = problem.first_guess(largest)
    position = {block: index for index, block in enumerate(free)}
    orders = ([position[block] for block in start if block in position] for start in starts)
    proven = _prove(problem, best, nodes, orders)

    sizes = takewhile(lambda k: max_rank is None or best.rank[k] <= max_rank, range(largest + 1))
    return [
        Subset(
            tuple(sorted([*kept, *compress(free, best.members[size].tolist())])),
            float(best.rss[size]),
            bool(proven[size]),
        )
        for size in sizes
    ]


def _basis(terms: np.ndarray) -> np.ndarray:
    """Orthogonal rows that span a block. They keep their lengths, so as not to magnify rounding."""
    if terms.shape[1] == 1 and terms.any():
        return terms.T
    directions, lengths, _ = np.linalg.svd(terms, full_matrices=False)
    return (directions * lengths).T[lengths >= kernel.DEPENDENT]


def _least_eigenvalue(terms: np.ndarray) -> float:
    """Of the correlations between rows; rounded down, so that it is safe and the same anywhere."""
    if len(terms) > terms.shape[1]:
        return 0.0
    units = terms / np.linalg.norm(terms, axis=1, keepdims=True)
    least = np.linalg.eigvalsh(units @ units.T).min(initial=1.0)
    return max(math.floor(1000 * least - 0.5), 0) / 1000


def _project_out(rows: np.ndarray, count: int) -> int:
    return kernel.project_out(rows, count, np.empty(len(rows)))


class _Problem:
    """The blocks to choose from, once the first `kept` are projected out."""

    def __init__(self, bases: list[np.ndarray], target: np.ndarray, kept: int) -> None:
        terms = np.vstack([np.empty((0, len(target))), *bases])
        rows = kernel.with_probe(terms, target)
        widths = np.array([len(basis) for basis in bases], dtype=np.int64)
        kept_terms = int(widths[:kept].sum())
        self.kept_rank = _project_out(rows, kept_terms)
        self.rows = rows[kept_terms:]  # one for each term, block after block, and the target last
        self.widths = widths[kept:]
        self.least_eigenvalue = _least_eigenvalue(terms)
        self.blocks = np.split(self.rows, np.cumsum(self.widths))[:-1]

    def first_guess(self, largest: int) -> kernel.Best:
        """The first blocks, for each size: what every tie comes down to if nothing beats them."""
        rss = np.full(largest + 1, np.inf)
        rss[0] = self.rows[-1] @ self.rows[-1]
        members = np.zeros((largest + 1, len(self.widths)), dtype=bool)
        best = kernel.Best(members, rss, np.full(largest + 1, self.kept_rank))
        self.offer_prefixes(best, list(range(largest)))
        return best

    def offer_prefixes(self, best: kernel.Best, order: list[int]) -> None:
        order = order[: len(best.rss) - 1]
        rows = np.vstack([*(self.blocks[block] for block in order), self.rows[-1]])
        members = np.zeros(len(self.widths), dtype=bool)
        rank = self.kept_rank
        for size, block in enumerate(order, start=1):
            rank += _project_out(rows, self.widths[block])
            rows = rows[self.widths[block] :]
            members[block] = True
            kernel.offer(best, size, members, rows[-1] @ rows[-1], rank)

    def trackable_terms(self) -> int:
        """The most terms for which a floor is worth its factorisation.

        More terms than rows usually fit perfectly, and a floor of zero prunes nothing.
        """
        terms, length = len(self.rows) - 1, self.rows.shape[1] - 1
        rows = self.rows.copy()
        _project_out(rows, terms)
        fits_perfectly = rows[-1] @ rows[-1] < kernel.TIE
        return min(terms + self.kept_rank, length if fits_perfectly else 2 * length)


def _prove(
    problem: _Problem, best: kernel.Best, nodes: int, starts: Iterable[list[int]]
) -> np.ndarray:
    """Improve `best` within the budget, and return which of its sizes are proven."""
    largest = len(best.rss) - 1
    proven = np.isin(np.arange(largest + 1), [0, len(problem.widths)])
    if proven.all():
        return proven
    tree = _Tree(problem, best)
    if tree.deepest == largest and tree.search(1, largest, min(nodes * JOINT_SHARE, QUICK)):
        return np.ones_like(proven)
    for order in starts:
        problem.offer_prefixes(best, order)
    # One pass over all sizes shares the most work. Should it fail, small sizes may yet be in reach.
    if tree.search(1, tree.deepest, nodes * JOINT_SHARE):
        proven[: tree.deepest + 1] = True
        return proven
    for size in range(1, tree.deepest + 1):
        if not tree.search(size, size, nodes):
            logger.info("Best subsets: out of nodes; proven up to %d free columns", size - 1)
            break
        proven[size] = True
    return proven


class _Tree:
    """The kernel's memory, and the count of nodes over all passes."""

    def __init__(self, problem: _Problem, best: kernel.Best) -> None:
        blocks, rows, tracked = len(problem.widths), problem.rows, problem.trackable_terms()
        affordable = STACK_BYTES // (rows.nbytes + 8 * tracked**2)
        self.deepest = levels = min(len(best.rss) - 1, max(affordable, 2))
        self.problem = problem
        self.best = best
        self.spent = 0.0
        self.stack = kernel.Stack(
            widths=problem.widths,
            least_eigenvalue=problem.least_eigenvalue,
            nodes=np.zeros(levels, dtype=kernel.NODE),
            free=np.empty((levels, blocks), dtype=np.int64),
            residuals=np.empty((levels, *rows.shape)),
            first_row=np.empty((levels, blocks), dtype=np.int64),
            gains=np.empty((levels, blocks)),
            owners=np.empty((levels, tracked), dtype=np.int64),
            weights=np.empty((levels, tracked)),
            inverse=np.empty((levels, tracked, tracked)),
        )
        self.scratch = kernel.Scratch(
            rows=np.empty_like(rows),
            factor=np.empty((tracked, tracked + 1)),
            by_term=np.empty(len(rows)),
            by_block=np.empty(blocks),
            by_free=np.empty(blocks),
            least_costs=np.empty(blocks + 1),
            members=np.empty(blocks, dtype=bool),
        )

    def search(self, smallest: int, largest: int, limit: float) -> bool:
        """Search a range of sizes until `limit` nodes are spent in all; return whether it ended."""
        self._plant(largest)
        depth = 0 if largest > 1 else -1
        while depth >= 0 and self.spent < limit:
            budget = float(min(limit - self.spent, NODES_PER_REPORT))
            depth, spent = kernel.explore(
                self.stack, self.best, self.scratch, depth, smallest, budget
            )
            self.spent += spent
            if spent >= NODES_PER_REPORT:
                logger.info("Best subsets of up to %d columns: %d nodes", largest, self.spent)
        return depth < 0

    def _plant(self, largest: int) -> None:
        """Set up the root, in which every block is free."""
        problem, stack, root = self.problem, self.stack, self.stack.nodes[0]
        root["free"], root["target"] = len(problem.widths), len(problem.rows) - 1
        root["rank"], root["largest"] = problem.kept_rank, largest
        root["tracked"], root["floor"], root["stale"] = 0, 0.0, True
        stack.free[0] = np.arange(len(problem.widths))
        stack.residuals[0] = problem.rows
        stack.first_row[0] = np.cumsum(problem.widths) - problem.widths
        kernel.try_additions(stack, self.best, self.scratch, 0)
