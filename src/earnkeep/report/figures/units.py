"""The units in which a reader meets an effect, whatever the scale on which effects add up."""

from collections.abc import Callable, Sequence
from typing import NamedTuple, Self

import numpy as np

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
            return cls(f"the odds ratio for {target} = {outcome}", LOG.inverse, is_ratio=True)
        if link is LOG and subject.family.link is LOG:
            each = f" per {shorten(subject.exposure)}" if subject.exposure else ""
            return cls(f"the rate ratio of {target}{each}", LOG.inverse, is_ratio=True)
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

    def limits(self, effects: Sequence[np.ndarray], bands: Sequence[np.ndarray] = ()) -> Span:
        if not self.is_ratio:
            return span(0, *effects, *bands)
        return log_span(1, *effects, *(np.clip(b, 1 / WIDEST_RATIO, WIDEST_RATIO) for b in bands))

    def ticks(self, limits: Span, most: int = 6) -> Ticks:
        if not self.is_ratio:
            return {
                at: f"{'+' * bool(at > 0)}{label}{self.suffix}"
                for at, label in round_ticks(limits, most).items()
            }
        if limits[1] < 6 * limits[0]:
            return {at: f"×{label}" for at, label in round_ticks(limits, most).items()}
        ticks = list(log_ticks(limits).items())
        step, one = len(ticks) // (most + 2) + 1, sum(at < 1 for at, _ in ticks)
        return {
            at: f"×{label if len(label) < 8 else f'{at:.0e}'}"
            for at, label in ticks[one % step :: step]
        }


def _percent(effect: np.ndarray) -> np.ndarray:
    return 100 * (LOG.inverse(effect) - 1)
