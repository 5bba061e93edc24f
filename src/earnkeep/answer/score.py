"""The one use of the test rows: score a finished model."""

from collections import Counter
from typing import Any

import numpy as np
import pandas as pd

from earnkeep.answer.accuracy import Predictions
from earnkeep.config import Score
from earnkeep.data.sample import Sample
from earnkeep.model.families import FAMILIES
from earnkeep.model.fitted import Model


def score(
    model: Model, rows: Sample, baselines: dict[str, Any], settings: Score
) -> tuple[dict[str, Any], pd.DataFrame]:
    """The scores, in the target's units, and the predictions behind them."""
    blocks, counts = [], Counter[str]()
    for block in rows.blocks():
        index = pd.RangeIndex(len(block))
        blocks.append(model.predict_encoded(block.gathered(), block.exposure, index))
        counts.update(blocks[-1].attrs.pop("counts"))
    priced, actual = pd.concat(blocks, ignore_index=True), rows.actual
    found = Predictions.of(rows, priced["prediction"].to_numpy())
    inside = (priced["low"] <= actual) & (actual <= priced["high"])
    scores: dict[str, Any] = {
        **found.headline(settings),
        **found.diagnosis(),
        "coverage": inside.mean() if model.ranges else None,
        "impossible": counts.get("impossible", 0),
        "cautions": dict(counts),
        "baselines": baselines,
    }
    for worst in scores["worst_rows"]:
        worst["caution"] = priced["caution"].iloc[np.searchsorted(found.rows, worst["row"])]
    if model.transform == "log":
        scores["r2_log"] = FAMILIES["normal"].explained(
            rows.y, np.log(found.predicted), rows.weights
        )
    known = pd.DataFrame({"row": found.rows, "actual": actual}, copy=False)
    return scores, pd.concat([known, priced], axis=1)
