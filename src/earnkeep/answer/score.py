"""The one use of the test rows: score a finished model."""

from typing import Any

import numpy as np
import pandas as pd

from earnkeep.answer.accuracy import Predictions
from earnkeep.config import Score
from earnkeep.data.sample import Sample
from earnkeep.model.families import FAMILIES
from earnkeep.model.fitted import Model


def score(
    model: Model, test: pd.DataFrame, rows: Sample, baselines: dict[str, Any], settings: Score
) -> tuple[dict[str, Any], pd.DataFrame]:
    """The scores, in the target's units, and the predictions behind them. `rows` are `test`."""
    priced, actual = model.predict_typed(test), test[model.target].to_numpy()
    found, counts = Predictions.of(rows, priced["prediction"].to_numpy()), priced.attrs["counts"]
    inside = (priced["low"] <= actual) & (actual <= priced["high"])
    scores: dict[str, Any] = {
        **found.headline(settings),
        **found.diagnosis(),
        "coverage": inside.mean() if model.ranges else None,
        "impossible": counts.get("impossible", 0),
        "cautions": counts,
        "baselines": baselines,
    }
    for worst in scores["worst_rows"]:
        worst["caution"] = priced.at[worst["row"], "caution"]
    if model.transform == "log":
        scores["r2_log"] = FAMILIES["normal"].explained(
            rows.y, np.log(found.predicted), rows.weights
        )
    priced.insert(0, "actual", actual)
    return scores, priced.rename_axis("row").reset_index()
