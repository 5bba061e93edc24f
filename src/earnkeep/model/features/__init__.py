"""Features, the units that the rule `screened` selects. Each module here learns one kind."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from earnkeep.model.axes import Axis, Cells

Shape = Literal["line", "gaps", "levels", "curve", "weekday", "season", "hour", "pair"]


@dataclass(frozen=True, eq=False)
class Feature:
    """Terms whose weights are shrunk by one penalty.

    Each axis has a basis, with a line for each function and an entry for each slot. The terms
    are all products of one function an axis, scaled so that equal weights are equally plausible.
    Without a basis, each slot is a term: such levels are counted, and never expanded.
    """

    shape: Shape
    axes: tuple[Axis, ...]
    bases: tuple[np.ndarray, ...] = ()

    @cached_property
    def columns(self) -> tuple[str, ...]:
        return tuple(axis.column for axis in self.axes)

    @cached_property
    def is_counted(self) -> bool:
        return len(self.bases) < len(self.axes)

    @cached_property
    def is_straight(self) -> bool:
        """Whether a plain linear model would have it too."""
        return self.shape in ("line", "gaps", "levels") and not self.axes[0].part

    @cached_property
    def size(self) -> int:
        return self.axes[0].slots if self.is_counted else int(np.prod([len(b) for b in self.bases]))

    def terms(self, cells: Cells) -> np.ndarray:
        """A line for each term."""
        first, *second = (
            axis.lookup(basis, axis.read(cells))
            for axis, basis in zip(self.axes, self.bases, strict=True)
        )
        return (first[:, None] * second[0]).reshape(self.size, -1) if second else first

    def tables(self) -> np.ndarray:
        """Each term's value in every slot."""
        first, *second = self.bases
        if not second:
            return first
        return np.einsum("ai,bj->abij", first, second[0]).reshape(self.size, first.shape[1], -1)


def columns_of(features: Iterable[Feature]) -> list[str]:
    return list(dict.fromkeys(name for feature in features for name in feature.columns))


def with_gap(functions: np.ndarray, gap: np.ndarray | float = 0.0) -> np.ndarray:
    """A basis from its values at the knots or levels. What an axis does not list is average."""
    functions = np.atleast_2d(functions)
    basis = np.zeros((len(functions), functions.shape[1] + 2))
    basis[:, :-2], basis[:, -2] = functions, gap
    return basis
