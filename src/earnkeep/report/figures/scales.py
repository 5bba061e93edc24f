"""The range of an axis and its ticks."""

import math
from collections.abc import Sequence

import numpy as np
from matplotlib.ticker import MaxNLocator
from numpy.typing import ArrayLike

from earnkeep.report.figures.text import fixed

Span = tuple[float, float]
Ticks = dict[float, str]

SMALLEST_GAIN = 1e-6


def span(*values: ArrayLike, pad: float = 0.07) -> Span:
    """A range with room around every finite value."""
    known = _finite(values)
    low, high = known.min(), known.max()
    size = max(abs(low), abs(high))
    room = pad * (high - low) if high - low > 1e-9 * size else 0.05 * size or 0.5
    return low - room, high + room


def log_span(*values: ArrayLike, pad: float = 0.07) -> Span:
    low, high = span(np.log(_finite(values)), pad=pad)
    return math.exp(low), math.exp(high)


def gain_span(*gains: ArrayLike) -> Span:
    """Whole powers of ten, for gains that differ by orders of magnitude."""
    known = np.maximum(_finite(gains), SMALLEST_GAIN)
    low, high = math.floor(math.log10(known.min())), math.ceil(math.log10(known.max()))
    return 10.0 ** min(low, high - 1) / 1.3, 10.0**high * 1.3


def score_span(*scores: ArrayLike) -> Span:
    """A held-out score has no floor, and a plunge near saturation would flatten all the rest."""
    known = _finite(scores)
    best = known.max()
    floor = 0 if best > 0.2 else min(2 * best, 0) - 0.5
    return span(np.maximum(known, floor))


def round_ticks(limits: Span, most: int, whole: bool = False) -> Ticks:
    locator = MaxNLocator(most, steps=[1, 2, 5, 10], integer=whole, min_n_ticks=1 if whole else 2)
    values = np.asarray(locator.tick_values(*limits))
    decimals = max(-math.floor(math.log10(values[1] - values[0]) + 1e-6), 0)
    inside = [value for value in values if limits[0] <= value <= limits[1]]
    if decimals > 7 or np.abs(values).max() >= 1e10:
        return {v: f"{v:z.{_digits_apart(values)}g}".replace("-", "−") for v in inside}
    return {value: fixed(value, decimals) for value in inside}


def log_ticks(limits: Span) -> Ticks:
    low, high = np.log10(limits)
    steps = (1, 2, 5) if high - low < 3 else (1,)
    return {
        value: fixed(value, max(-power, 0))
        for power in range(math.floor(low), math.ceil(high))
        for value in (step * 10.0**power for step in steps)
        if limits[0] <= value <= limits[1]
    }


def days(dates: ArrayLike) -> np.ndarray:
    """Since 1970, from ISO 8601."""
    return np.asarray(np.asarray(dates, str), "datetime64[us]").astype(float) / 86_400e6


def date_ticks(limits: Span) -> Ticks:
    """At whole years, months, days or minutes: the largest that give a few."""
    ends = (np.array(limits) * 86_400).astype("int64").astype("datetime64[s]")
    for unit in "YMDm":
        first, last = ends.astype(f"datetime64[{unit}]")
        if (steps := int((last - first).astype(int))) >= 2:
            break
    moments = first + np.arange(1, steps + 1, steps // 5 + 1)
    labels = [str(moment).rpartition("T")[2] for moment in moments]
    return dict(zip(days(moments).tolist(), labels, strict=True))


def spread(wanted: Sequence[float], gap: float, top: float) -> list[float]:
    """Ascending places near those `wanted`, `gap` apart and none above `top`."""
    places: list[float] = []
    for place in wanted:
        places.append(max(place, places[-1] + gap) if places else place)
    return [min(place, top - gap * (len(places) - 1 - at)) for at, place in enumerate(places)]


def _digits_apart(values: np.ndarray) -> int:
    return math.floor(math.log10(np.abs(values).max() / (values[1] - values[0]))) + 2


def _finite(values: Sequence[ArrayLike]) -> np.ndarray:
    flat = np.concatenate([np.ravel(np.asarray(part, dtype=float)) for part in values])
    return flat[np.isfinite(flat)] if np.isfinite(flat).any() else np.ones(1)
