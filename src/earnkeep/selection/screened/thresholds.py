"""What a feature must show to enter a model or stay in it: a p-value, and a gain."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from math import comb
from typing import Self

from earnkeep.model.features import Feature, columns_of

# The share of the level q that each search gets. Columns of no use as lines get little of it.
NEW_CURVES, NEW_PAIRS = 0.05, 0.05
KEPT_CURVES, KEPT_PAIRS = 0.4, 0.15
EASIEST = 2.0
PP, PC = 1.5, 1
# The share of a column's least gain that a shape must bring to columns that are kept anyway.
CURVE_GAIN, PAIR_GAIN = 0.25, 0.5
# Staying is easier than entering, so that nothing comes and goes.
STAYING_GAIN, STAYING_LEVEL = 0.8, 2


@dataclass(frozen=True)
class Thresholds:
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

        That is Benjamini and Gavrilov's bar, which eases as real finds show that there are more.
        """
        is_new, search = self._new([feature]) > 0, _search(feature)
        finds, rivals = self._found[search] + 1, len(self.kept)
        if is_new:
            finds, rivals = sum(name not in self.forced for name in self.kept) + 1, self.columns
        if search == "pair":
            paired = rivals + len(self.forced) * is_new
            share, finds, rivals = (
                NEW_PAIRS if is_new else KEPT_PAIRS,
                self._found[search] + 1,
                comb(paired, 2),
            )
            return self.q * min(share * finds**PP / max(rivals + 1 - finds, 1), EASIEST)
        if search == "curve":
            share = NEW_CURVES if is_new else KEPT_CURVES * finds**PC
        elif not is_new:
            return self.q * EASIEST
        else:
            share = 1
            # Once a first find shows that the target is not random, a column that is of use alone
            # competes only with the others that are. A crowd of noise then does not raise its bar.
            if finds > 1 and feature.columns[0] in self.of_use_alone:
                rivals = len(self.of_use_alone)
        return self.q * min(share * finds / max(rivals + 1 - finds, 1), EASIEST)

    def gain(self, *features: Feature) -> float:
        shares = self._new(features) or (PAIR_GAIN if features[0].shape == "pair" else CURVE_GAIN)
        return shares * self.least_gain

    def to_stay(self, features: Sequence[Feature]) -> tuple[float, float]:
        """The gain and the level, beside a model that lacks them."""
        is_shape = len(features) == 1 and not features[0].is_straight
        level = STAYING_LEVEL * self.level(features[0]) if is_shape else 1
        return STAYING_GAIN * self.gain(*features), min(level, 1.5 * EASIEST * self.q)

    def _new(self, features: Sequence[Feature]) -> int:
        return sum(name not in self.kept for name in columns_of(features))


def _search(feature: Feature) -> str:
    return "straight" if feature.is_straight else "pair" if feature.shape == "pair" else "curve"
