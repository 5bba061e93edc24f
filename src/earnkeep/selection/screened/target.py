"""The target as the search sees it: on a scale, with its wild values pulled in."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from earnkeep.data.sample import Sample
from earnkeep.data.wild import WILD, most_wild, tamed
from earnkeep.model.families import FAMILIES, Family
from earnkeep.model.links import IDENTITY, ROOT, Link
from earnkeep.selection.screened.equations import Spread

FAR_RESIDUAL = 2.8  # standard deviations
A_CROWD = 5  # rows
EXACT = 1e-14  # of the target's variance: the dispersion of a perfect fit


class Working(NamedTuple):
    """The weighted least squares that is one Newton step from the present fit."""

    residual: np.ndarray
    weights: np.ndarray
    spread: Spread

    @property
    def dispersion(self) -> float:
        return self.spread.dispersion


class Back(NamedTuple):
    """The way from a linear predictor back to the mean of the target."""

    scale: Link
    centre: float
    spread: float
    lift: float = 0.0

    def mean(self, linear: np.ndarray) -> np.ndarray:
        return self.scale.inverse(self.centre + self.spread * linear) + self.lift


@dataclass(frozen=True, eq=False)
class ScaledTarget:
    family: Family
    y: np.ndarray
    weights: np.ndarray
    offset: np.ndarray
    least_dispersion: float
    scale: Link = IDENTITY
    # Least squares sees the target standardized, so that one range of penalties suits any unit.
    centre: float = 0.0
    spread: float = 1.0
    is_tamed: bool = False
    reach: float | None = None  # at which residuals are clipped; by default these rows decide

    @classmethod
    def of(cls, sample: Sample, may_tame: bool) -> Self:
        family, rows = FAMILIES[sample.schema.family], len(sample)
        is_tamed = may_tame and family.has_wild_values
        weights = np.broadcast_to(1.0, rows) if sample.weights is None else sample.weights
        return cls(
            family,
            tamed(sample.y, sample.offset) if is_tamed else sample.y,
            weights,
            np.zeros(rows) if sample.offset is None else sample.offset,
            max(family.least_dispersion * _telling_weight(sample.y, weights), EXACT),
            is_tamed=is_tamed,
        )

    def part(self, rows: slice) -> Self:
        return replace(self, y=self.y[rows], weights=self.weights[rows], offset=self.offset[rows])

    def on(self, scale: Link) -> Self:
        if not self.family.is_least_squares:
            return self
        values = scale.forward(self.y)
        centre = np.average(values, weights=self.weights)
        spread = np.sqrt(np.average(np.square(values - centre), weights=self.weights)) or 1.0
        return replace(self, scale=scale, centre=centre, spread=spread)

    def totals(self, linear: np.ndarray) -> np.ndarray:
        """Of the weights, the target, and the predictions with the scale merely undone."""
        undone = self.family.link.inverse(Back(self.scale, self.centre, self.spread).mean(linear))
        return np.array([(self.weights * values).sum() for values in (1, self.y, undone)])

    def back(self, totals: np.ndarray) -> Back:
        """Undoing a scale and clipping residuals both miss the rows' total, which this restores."""
        back, means = Back(self.scale, self.centre, self.spread), totals[1:] / totals[0]
        if self.scale is ROOT:
            return back._replace(lift=float(means[0] - means[1]))
        wanted, found = self.scale.forward(self.family.link.forward(self.family.inside(means)))
        return back._replace(centre=float(self.centre + wanted - found))

    def back_from(self, linear: np.ndarray) -> Back:
        return self.back(self.totals(linear))

    def limit_step(self, before: np.ndarray, after: np.ndarray) -> np.ndarray:
        """Moves the linear predictor `after` no further than one Newton step should go."""
        longest = self.family.longest_step
        return np.clip(after, before - longest, before + longest, out=after)

    @cached_property
    def values(self) -> np.ndarray:
        return (self.scale.forward(self.y) - self.centre) / self.spread

    @cached_property
    def null(self) -> np.ndarray:
        """The linear predictor of the intercept alone."""
        mean = self.family.null_mean(self.values, self.weights, self.offset)
        return self.family.link.forward(self.family.inside(mean))

    @cached_property
    def null_deviance(self) -> float:
        return max(self.deviance(self.null), EXACT)

    def deviance(self, linear: np.ndarray) -> float:
        return float(
            self.weights @ self.family.deviance(self.values, self.family.link.inverse(linear))
        )

    def working(self, linear: np.ndarray, spent: float) -> Working:
        """`spent` is the fit's degrees of freedom."""
        residual, variance = self.family.working(self.values, linear)
        # A count's errors are skewed, so to clip them would lower its largest predictions.
        if self.family.is_least_squares:
            reach = self.reach or self.reach_among(np.abs(residual))
            residual = np.clip(residual, -reach, reach)
        weights, rows = variance * self.weights, len(linear)
        scatter = np.square(weights * residual).sum() / weights.sum() * rows / max(rows - spent, 1)
        return Working(residual, weights, Spread(scatter, weights.sum(), self.least_dispersion))

    def reach_among(self, sizes: np.ndarray) -> float:
        """The size at which residuals are clipped. It touches only a few, so no tail is cut off.

        `sizes` are those of these rows' residuals, and are reordered.
        """
        cut, crowd = len(sizes) - self._most_clipped - 1, max(len(sizes) - A_CROWD, 0)
        sizes.partition([cut, crowd])
        rest = sizes[: cut + 1]
        reach = max(rest[-1], FAR_RESIDUAL * np.sqrt(rest @ rest / len(rest)))
        # A crowd that far out is no slip, but something that the model has yet to find.
        return (sizes[crowd] if sizes[crowd] > WILD * reach else reach) or np.inf

    @cached_property
    def _most_clipped(self) -> int:
        """Where most targets are zero, the others are all that there is to learn from."""
        return most_wild(int(np.count_nonzero(self.y != np.median(self.y))))


def _telling_weight(y: np.ndarray, weights: np.ndarray) -> float:
    """About the least that the weights of the rows which make a score's variance can come to."""
    if not np.ptp(weights):
        return 1.0
    # Where a rare outcome was drawn more often than the other, its rows are the light ones.
    is_rare = y != np.median(y)
    return min(1 / np.mean(weights**2), weights[is_rare].mean() if is_rare.any() else 1.0)
