"""Which blocks account for other terms."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from earnkeep.linear.additions import Additions
from earnkeep.linear.basis import Basis
from earnkeep.linear.blocks import Blocks
from earnkeep.linear.criteria import best_first
from earnkeep.linear.problem import Problem

EXACT = 1e-12
WORTH_NAMING = 0.02


def explained_share(problem: Problem, terms: np.ndarray, by: Basis) -> float:
    """The R² of `terms` on a basis, averaged over the directions that they span."""
    own = problem.terms[:, terms] if len(terms) == 1 else Basis(problem, terms).directions
    return float(np.square(own.T @ by.directions).sum() / max(own.shape[1], 1))


def explain(
    problem: Problem,
    blocks: Blocks,
    terms: np.ndarray,
    among: Sequence[int],
    enough: float,
    most: int | None = None,
) -> tuple[list[int], float]:
    """Few of the blocks `among` that explain at least `enough` of `terms`, and how much they do.

    An exact dependency is named whole, however small its last part.
    """
    pool, local = blocks.terms(among), blocks.subset(among)
    others = replace(problem, terms=problem.terms[:, pool])
    models = [
        Additions(replace(others, target=direction), local)
        for direction in Basis(problem, terms).directions.T
    ]
    shares = [0.0]
    while len(shares) <= min(len(among), most or len(among)) and shares[-1] < 1 - EXACT:
        gains = np.mean([model.gains() for model in models], axis=0)
        block = int(best_first(np.where(models[0].waiting, gains, -1))[0])
        # A small step is worth taking only if it removes much of what is left.
        if shares[-1] >= enough and gains[block] < min(WORTH_NAMING, (1 - shares[-1]) / 2):
            break
        for model in models:
            model.add(block)
        shares.append(1 - float(np.mean([model.rss for model in models])))
    order = models[0].order
    for block in order[-2::-1]:  # an early stand-in may be idle once the real parts are in
        rest = [other for other in order if other != block]
        share = explained_share(problem, terms, Basis(problem, pool[local.terms(rest)]))
        if share >= shares[-1] - EXACT:
            order = rest
    return [among[block] for block in order], shares[-1]
