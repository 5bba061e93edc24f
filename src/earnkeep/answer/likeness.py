"""How far the kept columns, as straight lines and levels, explain each column."""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from earnkeep.linear.basis import Basis
from earnkeep.linear.explain import explain, explained_share
from earnkeep.selection.prepared import Prepared

EXACT = 1 - 1e-10
RELATED = 0.25  # the share explained from which one column can stand in for another


class Likeness(NamedTuple):
    explained: float = 0.0
    twins: tuple[str, ...] = ()  # of a left-out column: the few that explain enough of it
    is_copy: bool = False
    nearest: str | None = None  # the kept column that it is most related to

    @property
    def vif(self) -> float:
        return 1 / max(1 - self.explained, 1e-12)


def likenesses(lines: Prepared, columns: Collection[str], enough: float) -> dict[str, Likeness]:
    problem, blocks, names = lines.design.problem, lines.design.blocks, lines.columns
    kept = [block for block, name in enumerate(names) if name in columns]
    model, found = Basis(problem, blocks.terms(kept)), {}
    for block, name in enumerate(names):
        body, others = _body(lines, block), model
        if name in columns:
            others = Basis(problem, blocks.terms([other for other in kept if other != block]))
        share = min(explained_share(problem, body, others), 1.0)
        if name in columns or share < RELATED:
            found[name] = Likeness(share)
            continue
        twins = explain(problem, blocks, body, kept, enough, None if share >= enough else 1)[0]
        # A coarser grouping of its twin's levels is no copy: it does not explain the twin in turn.
        is_copy = (
            len(twins) == 1
            and share >= EXACT
            and explained_share(problem, _body(lines, twins[0]), Basis(problem, body)) >= EXACT
        )
        named = tuple(names[twin] for twin in twins)
        found[name] = Likeness(share, named if share >= enough else (), is_copy, named[0])
    return found


def related(lines: Prepared, name: str) -> np.ndarray:
    """Which columns have a term that is related to one of this column's."""
    terms, blocks = lines.design.problem.terms, lines.design.blocks
    overlap = np.square(terms[:, blocks.terms([lines.columns.index(name)])].T @ terms).max(axis=0)
    return np.maximum.reduceat(overlap, blocks.starts[:-1]) >= RELATED


def _body(lines: Prepared, block: int) -> np.ndarray:
    """A block's terms, less any flag for gaps: a twin may have other gaps."""
    terms = lines.design.blocks.terms([block])
    return terms[:1] if lines.preparation.terms[terms[0]].role == "value" else terms
