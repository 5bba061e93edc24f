"""The one use of the test rows: score a finished model."""

from typing import Any

import numpy as np
import pandas as pd

from earnkeep.answer import accuracy
from earnkeep.config import Score
from earnkeep.data.split import structure_of
from earnkeep.model.fitted import Model


def score(
    model: Model,
    baselines: dict[str, Model],
    test: pd.DataFrame,
    layout: pd.DataFrame,
    settings: Score,
) -> tuple[dict[str, Any], pd.DataFrame]:
    """The scores, in the target's units, and the predictions behind them."""
    actual, rows = test[model.target].to_numpy(), test.index.to_numpy()
    units = accuracy.units_of(structure_of(layout), rows)

    def headline(predicted: np.ndarray) -> dict[str, Any]:
        interval = accuracy.r2_interval(actual, predicted, units, settings)
        return accuracy.scores(actual, predicted) | interval

    priced = model.predict_typed(test)
    predicted, counts = priced["prediction"].to_numpy(), priced.attrs["counts"]
    inside = (priced["low"] <= actual) & (actual <= priced["high"])
    scores: dict[str, Any] = headline(predicted) | {
        "rows": len(test),
        "coverage": inside.mean() if model.ranges else None,
        "impossible": counts.get("impossible", 0),
        "cautions": counts,
        **accuracy.diagnosis(actual, predicted, rows),
        "baselines": {
            name: headline(baseline.predict_typed(test)["prediction"].to_numpy())
            for name, baseline in baselines.items()
        },
    }
    for worst in scores["worst_rows"]:
        worst["caution"] = priced.at[worst["row"], "caution"]
    if model.transform == "log":
        scores["r2_log"] = accuracy.scores(np.log(actual), np.log(predicted))["r2"]
    priced.insert(0, "actual", actual)
    return scores, priced.rename_axis("row").reset_index()
