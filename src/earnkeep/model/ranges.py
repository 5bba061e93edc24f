"""A range around each prediction, from the errors made on rows that were held out."""

import math
from typing import NamedTuple, Self

import numpy as np

COVERAGE = 0.9
MAX_BANDS = 5
ROWS_A_BAND = 400


class Ranges(NamedTuple):
    """Errors often grow with the prediction, so each band of predictions has its own offsets."""

    coverage: float
    edges: list[float]
    below: list[float]
    above: list[float]

    @classmethod
    def of(cls, actual: np.ndarray, predicted: np.ndarray, distinct_rows: int) -> Self:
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

    def around(self, predicted: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        band = np.searchsorted(self.edges, predicted)
        return predicted + np.take(self.below, band), predicted + np.take(self.above, band)
