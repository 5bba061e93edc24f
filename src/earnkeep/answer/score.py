"""The one use of the test rows: score a finished model."""

from collections import Counter
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from earnkeep.answer.accuracy import Predictions
from earnkeep.config import Score
from earnkeep.data.sample import Sample
from earnkeep.model.families import FAMILIES
from earnkeep.model.fitted import Model

MOST_SHOWN, WORST_SHOWN = 1000, 10


class Scored(NamedTuple):
    test: dict[str, Any]  # the scores, in the target's units
    test_predictions: pd.DataFrame
    test_shown: pd.DataFrame  # no more of them than a figure can show


def score(model: Model, rows: Sample, baselines: dict[str, Any], settings: Score) -> Scored:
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
        "coverage": np.average(inside, weights=rows.weights) if model.ranges else None,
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
    table = pd.concat([known, priced], axis=1)
    return Scored(scores, table, table[["actual", "prediction"]].iloc[_shown(found)])


def _shown(found: Predictions) -> np.ndarray:
    """An even spread of the predictions, with the worst misses and the outermost targets."""
    if (rows := len(found.rows)) <= MOST_SHOWN:
        return np.arange(rows)
    worst = pd.Series(found.predicted - found.actual).abs().nlargest(WORST_SHOWN).index
    telling = np.union1d(worst, [found.actual.argmin(), found.actual.argmax()])
    order = np.argsort(found.predicted, kind="stable")
    rest = order[~np.isin(order, telling)]
    even = np.linspace(0, len(rest) - 1, MOST_SHOWN - len(telling)).astype(int)
    return np.append(rest[even], telling)
