"""Gradient boosting on every column: what a black box would make of the table."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor
from threadpoolctl import threadpool_limits

from earnkeep.config import Method
from earnkeep.data.column import CATEGORIES
from earnkeep.data.sample import Sample
from earnkeep.data.studied import studied
from earnkeep.errors import LeftOut

SETTINGS = {
    "learning_rate": 0.06,
    "max_iter": 500,
    "max_leaf_nodes": 12,
    "min_samples_leaf": 10,
    "early_stopping": True,
}
# So many rows bear longer steps, which go as far with fewer trees. Without the penalty, one such
# step in a leaf of a rare outcome would overshoot for good.
MANY_ROWS = 10_000
FOR_MANY_ROWS = {"learning_rate": 0.15, "max_iter": 200, "l2_regularization": 1.0}
MOST_LEVELS = 255  # scikit-learn's limit; rarer ones count as gaps
MOST_COLUMNS = 1000
FEWEST_ROWS = 20


@dataclass(frozen=True)
class Boosting:
    estimator: Any
    columns: list[str]
    commonest: dict[int, np.ndarray]  # of each nominal column, by its position

    @classmethod
    def of(cls, sample: Sample, method: Method) -> Self:
        """On as many rows as the search for shapes sees."""
        sample = studied(sample.distinct(), method)
        if len(sample) < FEWEST_ROWS or len(sample.columns) > MOST_COLUMNS:
            raise LeftOut(f"boosting needs {FEWEST_ROWS} rows, and takes {MOST_COLUMNS:,} columns")
        columns = [column.name for column in sample.columns]
        commonest = {
            at: _commonest(sample.values([column.name])[0])
            for at, column in enumerate(sample.columns)
            if column.kind in CATEGORIES
        }
        options = SETTINGS | {
            "categorical_features": list(commonest) or None,
            "random_state": method.sample_seed,
        }
        options |= FOR_MANY_ROWS if len(sample) >= MANY_ROWS else {}
        estimator = {
            "normal": lambda: HistGradientBoostingRegressor(**options),
            "count": lambda: HistGradientBoostingRegressor(loss="poisson", **options),
            "binary": lambda: HistGradientBoostingClassifier(**options),
        }[sample.schema.family]()
        boosting, exposure = cls(estimator, columns, commonest), sample.exposure
        weights = (
            np.ones(len(sample)) * exposure * (1 if sample.weights is None else sample.weights)
        )
        try:
            with threadpool_limits(1):
                estimator.fit(
                    boosting._matrix(sample),
                    sample.y / exposure,
                    weights if np.ptp(weights) else None,
                )
        except ValueError as error:  # too few rows of one outcome to stop early by
            raise LeftOut(f"boosting failed: {error}") from None
        return boosting

    def predict(self, held: Sample) -> np.ndarray:
        with threadpool_limits(1):
            predicted = np.concatenate([*map(self._means, held.blocks())]) * held.exposure
        return np.exp(predicted) if held.schema.transform == "log" else predicted

    def _means(self, block: Sample) -> np.ndarray:
        if hasattr(self.estimator, "predict_proba"):
            return self.estimator.predict_proba(self._matrix(block))[:, 1]
        return self.estimator.predict(self._matrix(block))

    def _matrix(self, sample: Sample) -> np.ndarray:
        values = sample.values(self.columns)
        for at, common in self.commonest.items():
            values[at, ~np.isin(values[at], common)] = np.nan
        return values.T


def _commonest(codes: np.ndarray) -> np.ndarray:
    levels, counts = np.unique(codes[~np.isnan(codes)], return_counts=True)
    return levels[np.argsort(-counts, kind="stable")[:MOST_LEVELS]]
