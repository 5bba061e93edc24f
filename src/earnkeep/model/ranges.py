"""A range around each prediction, from the errors made on rows that were held out."""

import math
from typing import NamedTuple, Self

import numpy as np

from earnkeep.model.links import Link

COVERAGE = 0.9
MAX_BANDS = 5
ROWS_A_BAND = 400
Z = 1.6449  # the normal quantile for that coverage


class Ranges(NamedTuple):
    """Errors often grow with the prediction, so each band of predictions has its own offsets.

    Edges and offsets are on a scale, on which the errors are more even than in the target's units.
    """

    coverage: float
    edges: list[float]
    below: list[float]
    above: list[float]

    @classmethod
    def of(
        cls,
        actual: np.ndarray,
        predicted: np.ndarray,
        weights: np.ndarray,
        distinct_rows: int,
        scale: Link,
    ) -> Self:
        # A fold's model may have had another scale, and predicted what this one cannot hold.
        least = -np.inf if scale.name == "identity" else actual.min()
        actual, predicted = (
            scale.forward(actual),
            scale.forward(
                np.maximum(predicted, min(least, predicted[predicted > 0].min(initial=np.inf)))
            ),
        )
        edges = _edges(predicted, distinct_rows)
        band, errors = np.searchsorted(edges, predicted), actual - predicted
        inside = [band == position for position in range(len(edges) + 1)]
        below = [min(_tail(errors[rows], weights[rows]), 0.0) for rows in inside]
        above = [max(-_tail(-errors[rows], weights[rows]), 0.0) for rows in inside]
        return cls(COVERAGE, edges.tolist(), below, above)

    def around(self, predicted: np.ndarray, scale: Link) -> tuple[np.ndarray, np.ndarray]:
        with np.errstate(divide="ignore"):  # a prediction may be too small to have a logarithm
            centres = scale.forward(predicted)
        band = np.searchsorted(self.edges, centres)
        low, high = (scale.inverse(centres + np.take(by, band)) for by in (self.below, self.above))
        return np.minimum(low, predicted), np.maximum(high, predicted)


def _edges(predicted: np.ndarray, distinct_rows: int) -> np.ndarray:
    """Bands of about equal size, but the highest, where errors change fastest, is halved again."""
    bands = min(max(distinct_rows // ROWS_A_BAND, 1), MAX_BANDS)
    above = [1 - position / bands for position in range(1, bands)]  # the share of the rows
    while bands == MAX_BANDS and above[-1] * distinct_rows >= ROWS_A_BAND:
        above.append(above[-1] / 2)
    edges = np.unique(np.quantile(predicted, 1 - np.array(above), method="lower"))
    # Where predictions tie, an edge may leave few rows above it.
    exceeding = 1 - np.searchsorted(np.sort(predicted), edges, "right") / len(predicted)
    return edges[exceeding >= min(above, default=0) / 2]


def _tail(errors: np.ndarray, weights: np.ndarray) -> float:
    """The order statistic that split-conformal prediction takes for the lower tail."""
    order = np.argsort(errors, kind="stable")
    rank = max(math.floor((len(errors) + 1) * (1 - COVERAGE) / 2 + 1e-9), 1)
    ranks = weights[order].cumsum() / (weights.mean() or 1)
    return float(errors[order[np.searchsorted(ranks[:-1], rank - 1e-9)]])


def confidence_range(estimate: np.ndarray, error: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Where the true value of an estimate lies, as against a single row's target."""
    return estimate - Z * error, estimate + Z * error
