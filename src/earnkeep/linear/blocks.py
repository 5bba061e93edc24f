"""Runs of neighbouring terms that enter and leave a model together."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np


@dataclass(frozen=True)
class Blocks:
    starts: np.ndarray  # of each block, and the end of the last

    @classmethod
    def singles(cls, terms: int) -> Self:
        return cls(np.arange(terms + 1))

    @classmethod
    def by_label(cls, labels: np.ndarray) -> Self:
        """A block for each run of equal, non-negative labels."""
        return cls(np.flatnonzero(np.diff(labels, prepend=-1, append=-2)))

    def __len__(self) -> int:
        return len(self.starts) - 1

    @cached_property
    def sizes(self) -> np.ndarray:
        return np.diff(self.starts)

    def terms(self, blocks: Sequence[int] | np.ndarray) -> np.ndarray:
        """The terms of `blocks`, in their order."""
        if len(blocks) == 1:
            return np.arange(self.starts[blocks[0]], self.starts[blocks[0] + 1])
        chosen = np.asarray(blocks, dtype=int)
        if len(self) == self.starts[-1]:
            return chosen
        sizes = self.sizes[chosen]
        return np.repeat(self.starts[chosen + 1] - np.cumsum(sizes), sizes) + np.arange(sizes.sum())

    def subset(self, blocks: Sequence[int] | np.ndarray) -> Self:
        """`blocks` alone, with their terms numbered as `terms(blocks)` lists them."""
        return type(self)(np.append(0, np.cumsum(self.sizes[np.asarray(blocks, dtype=int)])))

    def batches(self) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """The blocks of several terms by rough size: (blocks, their terms padded with -1)."""
        magnitude = np.where(self.sizes > 1, np.ceil(np.log2(np.maximum(self.sizes, 8))), 0)
        for shared in np.unique(magnitude[magnitude > 0]):
            members = np.flatnonzero(magnitude == shared)
            steps = np.arange(self.sizes[members].max())
            inside = steps < self.sizes[members, None]
            yield members, np.where(inside, self.starts[members, None] + steps, -1)
