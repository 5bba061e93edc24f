"""The units in which a reader meets an effect, whatever the scale on which effects add up."""

from collections.abc import Callable
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from earnkeep.model.links import IDENTITY, LINKS, LOG, LOGIT
from earnkeep.report.figures.scales import Span, Ticks, log_span, log_ticks, round_ticks, span
from earnkeep.report.figures.sheet import Sheet
from earnkeep.report.figures.text import shorten
from earnkeep.words import amount

WIDEST_RATIO = 1e4  # beyond it a band says only that there is no bound


class Units(NamedTuple):
    meaning: str
    convert: Callable[[np.ndarray], np.ndarray]
    is_ratio: bool = False
    suffix: str = ""

    @classmethod
    def of(cls, sheet: Sheet, scale: str, intercept: float) -> Self:
        link, subject, target = LINKS[scale], sheet.subject, sheet.target
        if link is LOGIT:
            outcome = shorten(subject.outcome or "")
            return cls(f"the odds ratio that {target} is {outcome}", _ratio, is_ratio=True)
        if link is LOG and subject.family.link is LOG:
            each = f" per {shorten(subject.exposure)}" if subject.exposure else ""
            return cls(f"the rate ratio of {target}{each}", _ratio, is_ratio=True)
        if link is LOG:
            return cls(f"the change in {target}, in percent", _percent, suffix="%")
        typical = link.inverse(np.array(intercept))
        start = "" if link is IDENTITY else f" from a typical {amount(float(typical))}"
        return cls(
            f"the change in {target}{start}",
            lambda effect: link.inverse(intercept + effect) - typical,
        )

    @property
    def none(self) -> float:
        """No effect."""
        return 1 if self.is_ratio else 0

    def words(self, effect: float) -> str:
        value = float(self.convert(np.array(effect)))
        return f"×{amount(value)}" if self.is_ratio else amount(value, sign=True) + self.suffix

    def limits(self, *values: ArrayLike) -> Span:
        return (log_span if self.is_ratio else span)(self.none, *values)

    def ticks(self, limits: Span, most: int = 5) -> Ticks:
        if not self.is_ratio:
            return {
                at: f"{'+' * bool(at > 0)}{label}{self.suffix}"
                for at, label in round_ticks(limits, most).items()
            }
        ticks = log_ticks(limits) if limits[1] > 6 * limits[0] else round_ticks(limits, most)
        return {at: f"×{label}" for at, label in ticks.items()}


def _ratio(effect: np.ndarray) -> np.ndarray:
    return np.clip(LOG.inverse(effect), 1 / WIDEST_RATIO, WIDEST_RATIO)


def _percent(effect: np.ndarray) -> np.ndarray:
    return 100 * (LOG.inverse(effect) - 1)
