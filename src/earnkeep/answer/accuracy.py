"""How good predictions are, and how sure we can be of that."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from earnkeep.config import Score
from earnkeep.data.alike import count_distinct
from earnkeep.data.resample import Structure, ranks
from earnkeep.data.sample import Sample
from earnkeep.data.wild import fences, most_wild, tamed
from earnkeep.model.families import FAMILIES, Family

BANDS, CALIBRATION_BANDS = 5, 10
WORST_ROWS = 5
MAX_UNITS = 2000  # more are merged at no loss, since only their sums are resampled
FAR_ERROR = 6.0  # times the root mean square of the others
LEAP = 2.0  # times the next largest error
SWAYS = 0.02  # of the score


@dataclass(frozen=True)
class Predictions:
    """Of rows that the model did not see, in the target's units. A row may recur."""

    family: Family
    actual: np.ndarray
    predicted: np.ndarray
    weights: np.ndarray
    offset: np.ndarray
    rows: np.ndarray  # as splits.csv numbers them
    units: np.ndarray  # labels of the sets of rows that are independent of one another

    @classmethod
    def of(cls, sample: Sample, predicted: np.ndarray) -> Self:
        rows = len(sample)
        return cls(
            FAMILIES[sample.schema.family],
            sample.actual,
            predicted,
            np.ones(rows) if sample.weights is None else sample.weights,
            np.zeros(rows) if sample.offset is None else sample.offset,
            sample.positions,
            units_of(sample.structure, sample.index),
        )

    def take(self, chosen: np.ndarray) -> Self:
        arrays = self.actual, self.predicted, self.weights, self.offset, self.rows, self.units
        return type(self)(self.family, *(array[chosen] for array in arrays))

    def judged(self, tames: bool) -> Self:
        """With any wild targets pulled in as the model `tames` them."""
        if not tames:
            return self
        _, once, members = np.unique(self.rows, return_index=True, return_inverse=True)
        return replace(self, actual=tamed(self.actual[once], self.offset[once])[members])

    @cached_property
    def null_deviances(self) -> np.ndarray:
        mean = self.family.null_mean(self.actual, self.weights, self.offset)
        return self.weights * self.family.deviance(self.actual, mean)

    @cached_property
    def losses(self) -> np.ndarray:
        """Their mean is 1 − `score`."""
        deviances = self.weights * self.family.deviance(self.actual, self.predicted)
        return deviances / (self.null_deviances.mean() or 1)

    @property
    def score(self) -> float:
        """R², or the share of the deviance explained."""
        return self.family.explained(self.actual, self.predicted, self.weights, self.offset)

    def gain_over(self, other: Predictions) -> tuple[float, float]:
        """The difference in score on the same rows, and its standard error."""
        gains = other.losses - self.losses
        sums = np.bincount(ranks(self.units), gains - gains.mean())
        error = np.sqrt(sums @ sums * len(sums) / max(len(sums) - 1, 1)) / len(gains)
        return float(gains.mean()), float(error)

    def headline(self, settings: Score) -> dict[str, Any]:
        """`score` is the family's own measure, which is also given under its `measure`."""
        errors, weights, family = np.abs(self.predicted - self.actual), self.weights, self.family
        r2 = FAMILIES["normal"].explained(self.actual, self.predicted, weights)
        scores = self._with_intervals(r2, settings)
        own = {
            name.replace(family.measure, "score"): value
            for name, value in scores.items()
            if name.startswith(family.measure)
        }
        return {
            **scores,
            **own,
            "measure": family.measure,
            "rmse": np.sqrt(np.average(errors**2, weights=weights)),
            "mae": np.average(errors, weights=weights),
            "median_percent_error": self._median_percent_error(),
            **family.other_scores(self.actual, self.predicted, weights),
        }

    def diagnosis(self) -> dict[str, Any]:
        """Bias by band of the prediction, and the rows that weigh most in the loss."""
        _, first, members = np.unique(self.rows, return_index=True, return_inverse=True)
        losses = np.bincount(members, self.losses)
        worst = np.argsort(-losses, kind="stable")
        return {
            "rows": len(first),
            "bands": self._bands(BANDS),
            "calibration": self._bands(CALIBRATION_BANDS),
            "worst_rows": [
                {
                    "row": self.rows[first[at]],
                    "actual": self.actual[first[at]],
                    "predicted": self.predicted[first[at]],
                    "share_of_error": losses[at] / max(losses.sum(), np.finfo(float).tiny),
                }
                for at in worst[:WORST_ROWS]
            ],
            "without_wild": self._without_wild(self.rows[first[worst]], losses[worst]),
        }

    def _without_wild(self, rows: np.ndarray, falling: np.ndarray) -> dict[str, Any] | None:
        """Where a few rows make the score: which, and the score of the others."""
        errors, rest = np.sqrt(falling), falling[most_wild(len(rows)) :].mean()
        wild = rows[
            (errors > fences(errors[None, ::-1], LEAP)[1]) & (falling > FAR_ERROR**2 * rest)
        ]
        if not len(wild) or not self.family.has_wild_values:
            return None
        score = self.take(~np.isin(self.rows, wild)).score
        return {"rows": wild, "score": score} if abs(score - self.score) > SWAYS else None

    def _bands(self, count: int) -> list[dict[str, Any]]:
        edges = np.quantile(self.predicted, np.arange(1, count) / count, method="lower")
        band = np.searchsorted(np.unique(edges), self.predicted)
        found = []
        for inside in (band == position for position in np.flatnonzero(np.bincount(band))):
            both = [self.predicted[inside], self.actual[inside]]
            predicted, actual = np.average(both, axis=1, weights=self.weights[inside])
            rows = count_distinct(self.rows[inside])
            found.append(
                {"rows": rows, "predicted": predicted, "actual": actual, "bias": predicted - actual}
            )
        return found

    def _median_percent_error(self) -> float | None:
        """None where half of the targets are zero, which no percentage reaches, or yes and no."""
        errors, far = np.abs(self.predicted - self.actual), np.full(len(self.actual), np.inf)
        relative = np.divide(errors, np.abs(self.actual), where=self.actual != 0, out=far)
        if np.ptp(self.weights):
            typical = np.quantile(relative, 0.5, weights=self.weights, method="inverted_cdf")
        else:
            typical = np.median(relative)
        return 100 * typical if np.isfinite(typical) and self.family.has_ranges else None

    def _with_intervals(self, r2: float, settings: Score) -> dict[str, float | None]:
        """Each with a 95% bootstrap interval over the units."""
        members = ranks(self.units) % MAX_UNITS
        count, weights = members.max() + 1, self.weights
        draws = np.random.default_rng(settings.seed).integers(count, size=(settings.draws, count))

        def drawn(values: np.ndarray) -> np.ndarray:
            return np.bincount(members, values)[draws].sum(axis=1)

        def bounded(name: str, score: float, left: np.ndarray, null: np.ndarray) -> dict[str, Any]:
            low = high = None
            if count > 1 and (varied := null > 0).any():
                low, high = np.quantile(1 - left[varied] / null[varied], [0.025, 0.975])
            return {name: score, f"{name}_low": low, f"{name}_high": high}

        centred = self.actual - np.average(self.actual, weights=weights)
        squares = drawn(weights * centred**2)
        spread = squares - drawn(weights * centred) ** 2 / drawn(weights)
        errors = drawn(weights * (self.predicted - self.actual) ** 2)
        found = bounded("r2", r2, errors, spread * (spread > 1e-12 * squares))
        if self.family.measure in found:
            return found
        null = drawn(self.null_deviances / (self.null_deviances.mean() or 1))
        return found | bounded(self.family.measure, self.score, drawn(self.losses), null)


def units_of(structure: Structure, rows: np.ndarray) -> np.ndarray:
    """The group, the stretch of time, the set of copies, or else the row itself."""
    units = structure.units()
    return rows if units is None else units
