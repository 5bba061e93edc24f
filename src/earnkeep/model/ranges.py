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
    def of(cls, actual: np.ndarray, predicted: np.ndarray, distinct_rows: int, scale: Link) -> Self:
        # A fold's model may have had another scale, and predicted what this one cannot hold.
        least = -np.inf if scale.name == "identity" else actual.min()
        actual, predicted = (
            scale.forward(actual),
            scale.forward(
                np.maximum(predicted, min(least, predicted[predicted > 0].min(initial=np.inf)))
            ),
        )
        bands = min(max(distinct_rows // ROWS_A_BAND, 1), MAX_BANDS)
        # Bands of about equal size, with each edge at a value that some prediction exceeds.
        edges = np.unique(np.quantile(predicted, np.arange(1, bands) / bands, method="lower"))
        edges = edges[np.searchsorted(np.sort(predicted), edges, "right") <= len(predicted) * 0.9]
        band = np.searchsorted(edges, predicted)
        below, above = [], []
        for position in range(len(edges) + 1):
            errors = np.sort((actual - predicted)[band == position])
            # The order statistics that split-conformal prediction takes for each tail.
            tail = max(math.floor((len(errors) + 1) * (1 - COVERAGE) / 2 + 1e-9), 1)
            below.append(min(float(errors[tail - 1]), 0.0))
            above.append(max(float(errors[-tail]), 0.0))
        return cls(COVERAGE, edges.tolist(), below, above)

    def around(self, predicted: np.ndarray, scale: Link) -> tuple[np.ndarray, np.ndarray]:
        with np.errstate(divide="ignore"):  # a prediction may be too small to have a logarithm
            centres = scale.forward(predicted)
        band = np.searchsorted(self.edges, centres)
        low, high = (scale.inverse(centres + np.take(by, band)) for by in (self.below, self.above))
        return np.minimum(low, predicted), np.maximum(high, predicted)


def confidence_range(estimate: np.ndarray, error: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Where the true value of an estimate lies, as against a single row's target."""
    return estimate - Z * error, estimate + Z * error
