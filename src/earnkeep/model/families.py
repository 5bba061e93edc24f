"""What kind of number the target is. All that differs between the kinds is in these classes."""

from abc import ABC, abstractmethod

import numpy as np

from earnkeep.model.links import IDENTITY, LOG, LOGIT, ROOT, Link

SMALLEST_VARIANCE = 1e-10
MOST_RANGES, TOUCHING = 10, 0.5  # in standard deviations of the residuals
SURE, SEPARATED_SHARE, SEPARATED_ROWS = 0.9, 0.4, 20  # of the rarer outcome


class Family(ABC):
    name: str
    link: Link
    score_name: str  # of 1 − deviance / null deviance
    measure = "deviance_explained"  # its key in result files
    is_least_squares = False  # then one solve is the whole fit
    has_wild_values = True
    has_ranges = True  # for a row's target; else `low` and `high` bound its mean
    least_dispersion = 0.0
    longest_step = 3.0  # of the linear predictor, in one Newton step

    @property
    def links(self) -> tuple[Link, ...]:
        """The scales on which its effects may add up."""
        return (self.link,)

    def other_scores(
        self, y: np.ndarray, mean: np.ndarray, weights: np.ndarray
    ) -> dict[str, float]:
        """Those that only this family has."""
        return {}

    def is_separated(self, y: np.ndarray, mean: np.ndarray) -> bool:
        """Whether a fit of few levels cuts the target into ranges that touch but never overlap."""
        rounded = np.round((mean - mean.min()) / (np.ptp(mean) or 1), 9)
        levels, members, sizes = np.unique(rounded, return_inverse=True, return_counts=True)
        if not 2 <= len(levels) <= MOST_RANGES or sizes.min() < SEPARATED_ROWS:
            return False
        ranges = np.array(
            [(y[members == at].min(), y[members == at].max()) for at in range(len(levels))]
        )
        steps = ranges[1:, 0] - ranges[:-1, 1]
        return bool((steps >= 0).all() and steps.max() < TOUCHING * np.std(y - mean))

    def range_scale(self, link: Link) -> Link:
        """The scale on which the errors of a model are about even."""
        return link

    def inside(self, mean: np.ndarray) -> np.ndarray:
        """The nearest mean that the link can give."""
        return np.maximum(mean, SMALLEST_VARIANCE)

    @abstractmethod
    def variance(self, mean: np.ndarray) -> np.ndarray: ...

    @abstractmethod
    def deviance(self, y: np.ndarray, mean: np.ndarray) -> np.ndarray:
        """Each row's share of the misfit."""

    def working(self, y: np.ndarray, linear: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The residuals and weights of the least squares that is one Newton step from `linear`."""
        mean = self.link.inverse(linear)
        variance = np.maximum(self.variance(mean), SMALLEST_VARIANCE)
        return (y - mean) / variance, variance

    def null_mean(
        self, y: np.ndarray, weights: np.ndarray | None = None, offset: np.ndarray | None = None
    ) -> np.ndarray:
        """Each row's mean under the intercept alone. `offset` is the log of the exposure."""
        exposure = np.ones(len(y)) if offset is None else np.exp(offset)
        return exposure * (np.average(y, weights=weights) / np.average(exposure, weights=weights))

    def explained(
        self,
        y: np.ndarray,
        mean: np.ndarray,
        weights: np.ndarray | None = None,
        offset: np.ndarray | None = None,
    ) -> float:
        """The share of the null deviance that `mean` removes; not a number if there is none."""
        null, left = (
            np.average(self.deviance(y, predicted), weights=weights)
            for predicted in (self.null_mean(y, weights, offset), mean)
        )
        return float(1 - left / null) if np.ptp(y) and null else np.nan


class Normal(Family):
    name, link, score_name, is_least_squares = "normal", IDENTITY, "R²", True
    measure, longest_step = "r2", np.inf

    @property
    def links(self) -> tuple[Link, ...]:
        return IDENTITY, ROOT, LOG

    def inside(self, mean: np.ndarray) -> np.ndarray:
        return mean

    def variance(self, mean: np.ndarray) -> np.ndarray:
        return np.ones(np.shape(mean))

    def deviance(self, y: np.ndarray, mean: np.ndarray) -> np.ndarray:
        return np.square(y - mean)


class Binary(Family):
    name, link, score_name = "binary", LOGIT, "deviance explained"
    has_wild_values, has_ranges, least_dispersion = False, False, 1.0

    def other_scores(
        self, y: np.ndarray, mean: np.ndarray, weights: np.ndarray
    ) -> dict[str, float]:
        ranks = np.unique(mean, return_inverse=True)[1]
        yes, no = np.bincount(ranks, weights * y), np.bincount(ranks, weights * (1 - y))
        return {
            "auc": float(yes @ (np.cumsum(no) - no / 2) / (yes.sum() * no.sum() or np.nan)),
            "log_loss": float(np.average(self.deviance(y, mean), weights=weights) / 2),
            "brier": float(np.average(np.square(y - mean), weights=weights)),
        }

    def is_separated(self, y: np.ndarray, mean: np.ndarray) -> bool:
        """Whether a fit is all but sure, and rightly, of much of the rarer outcome."""
        rare, chance = (y, mean) if y.mean() <= 0.5 else (1 - y, 1 - mean)
        sure = rare[chance > SURE]
        return bool(sure.all() and len(sure) >= max(SEPARATED_SHARE * rare.sum(), SEPARATED_ROWS))

    def inside(self, mean: np.ndarray) -> np.ndarray:
        return np.clip(mean, SMALLEST_VARIANCE, 1 - SMALLEST_VARIANCE)

    def variance(self, mean: np.ndarray) -> np.ndarray:
        return mean * (1 - mean)

    def deviance(self, y: np.ndarray, mean: np.ndarray) -> np.ndarray:
        return -2 * np.log(np.maximum(np.where(y > 0, mean, 1 - mean), 1e-15))


class Count(Family):
    name, link, score_name = "count", LOG, "deviance explained"

    def range_scale(self, link: Link) -> Link:
        return ROOT

    def variance(self, mean: np.ndarray) -> np.ndarray:
        return mean

    def deviance(self, y: np.ndarray, mean: np.ndarray) -> np.ndarray:
        mean = np.maximum(mean, 1e-300)
        return 2 * (y * np.log(np.where(y > 0, y / mean, 1)) - (y - mean))


FAMILIES: dict[str, Family] = {family.name: family for family in (Normal(), Binary(), Count())}
