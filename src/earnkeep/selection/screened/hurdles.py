"""What a feature must show to enter a model or stay in it: a p-value, and a gain."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from math import comb
from typing import Self

from earnkeep.model.features import Feature, columns_of

# The share of the level q that each search gets. Columns of no use as lines get little of it.
NEW_SHAPES = 0.05
KEPT_SHAPES = {"curve": 0.25, "pair": 0.15}
# Once a table has shown one shape it is no straight-line table, so the next come much easier.
EASING = {"curve": 3, "pair": 1.5}
# The most that a level eases to, in units of q: for a new column, and for a kept one.
EASIEST_COLUMN, EASIEST = 0.5, 2.0
# The share of a column's least gain that a shape must bring to columns that are kept anyway.
CURVE_GAIN, PAIR_GAIN = 0.25, 0.5
# Staying is easier than entering, so that nothing comes and goes.
STAYING_GAIN, STAYING_LEVEL, EASIEST_TO_STAY = 0.8, 2.0, 3.0


@dataclass(frozen=True)
class Hurdles:
    q: float
    least_gain: float  # of a column, in deviance
    columns: int  # that are open to choice
    of_use_alone: Collection[str]
    forced: Collection[str]
    model: Sequence[Feature] = ()

    def beside(self, model: Sequence[Feature]) -> Self:
        return replace(self, model=model)

    @cached_property
    def kept(self) -> Collection[str]:
        return dict.fromkeys(columns_of(self.model))

    @cached_property
    def _found(self) -> Counter[str]:
        return Counter(map(_search, self.model))

    @property
    def least_of_all(self) -> float:
        return CURVE_GAIN * self.least_gain

    def level(self, feature: Feature) -> float:
        """The k-th find among m rivals needs a p-value below q·k / (m + 1 − k).

        That is Benjamini and Gavrilov's bar, which eases as finds show that there are more.
        """
        search, is_new = _search(feature), self._new([feature]) > 0
        step = sum(name not in self.forced for name in self.kept) + 1
        if search == "straight":
            share = self._of_column(feature.columns[0], step) if is_new else EASIEST
        else:
            columns = self.columns + len(self.forced) if is_new else len(self.kept)
            rivals, finds = comb(columns, len(feature.axes)), self._found[search] + 1
            if is_new and search == "curve":
                share = NEW_SHAPES * _eased(step, rivals)
            else:
                first = NEW_SHAPES if is_new else KEPT_SHAPES[search]
                share = first * finds ** (EASING[search] - 1) * _eased(finds, rivals)
        return self.q * min(share, EASIEST)

    def _of_column(self, name: str, step: int) -> float:
        """Once a first find shows that the target is not random, a column that is of use alone
        competes only with the others that are. A crowd of noise then does not raise its bar."""
        rivals = len(self.of_use_alone) if step > 1 and name in self.of_use_alone else self.columns
        return min(_eased(step, rivals), max(EASIEST_COLUMN, 1 / self.columns))

    def gain(self, *features: Feature) -> float:
        shares = self._new(features) or (PAIR_GAIN if features[0].shape == "pair" else CURVE_GAIN)
        return shares * self.least_gain

    def to_stay(self, features: Sequence[Feature]) -> tuple[float, float]:
        """The gain and the level, beside a model that lacks them."""
        is_shape = len(features) == 1 and not features[0].is_straight
        level = STAYING_LEVEL * self.level(features[0]) if is_shape else 1
        return STAYING_GAIN * self.gain(*features), min(level, EASIEST_TO_STAY * self.q)

    def _new(self, features: Sequence[Feature]) -> int:
        return sum(name not in self.kept for name in columns_of(features))


def _eased(finds: int, rivals: int) -> float:
    return finds / max(rivals + 1 - finds, 1)


def _search(feature: Feature) -> str:
    return "straight" if feature.is_straight else "pair" if feature.shape == "pair" else "curve"
