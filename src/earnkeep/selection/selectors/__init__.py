"""The selectors by name. Each turns a design into a path."""

from collections.abc import Callable
from typing import NamedTuple

from earnkeep.errors import InputError
from earnkeep.selection.design import Design
from earnkeep.selection.path import Path
from earnkeep.selection.response import Response
from earnkeep.selection.selectors.backward import backward
from earnkeep.selection.selectors.best_subset import best_subset
from earnkeep.selection.selectors.forward import forward
from earnkeep.selection.selectors.kbest import kbest
from earnkeep.selection.selectors.lasso import lasso
from earnkeep.selection.selectors.rfe import rfe, rfe_standardized


class Entry(NamedTuple):
    select: Callable[[Design], Path]
    takes_whole_columns: bool
    ranks_by_weight: bool = False  # which junk can head, so a miss says nothing of what follows
    needs_least_squares: bool = False


SELECTORS = {
    "kbest": Entry(kbest, False),
    "rfe": Entry(rfe, False, ranks_by_weight=True),
    "rfe_standardized": Entry(rfe_standardized, False, ranks_by_weight=True),
    "lasso": Entry(lasso, False),
    "forward": Entry(forward, True),
    "backward": Entry(backward, True),
    "best_subset": Entry(best_subset, True, needs_least_squares=True),
}


def objection(selector: str, response: Response) -> str | None:
    """Why `selector` cannot serve this target, if it cannot."""
    if SELECTORS[selector].needs_least_squares and not response.is_least_squares:
        return (
            f"`{selector}` exists only for least squares, and the target is {response.family.name}"
        )
    return None


def as_seen_by(selector: str, design: Design) -> Design:
    """The design in the units that `selector` chooses among."""
    if selector not in SELECTORS:
        raise InputError(f"there is no selector {selector!r}; choose from {', '.join(SELECTORS)}")
    if reason := objection(selector, design.response):
        raise InputError(f"{reason}; `forward` or `backward` can take its place")
    whole = SELECTORS[selector].takes_whole_columns and design.search.whole_columns
    return design if whole else design.by_term()


def select(selector: str, design: Design) -> Path:
    design = as_seen_by(selector, design)
    path = SELECTORS[selector].select(design)
    if not path.models:
        raise InputError(f"keep: {design.problem.rows} rows are too few to fit those columns")
    return path
