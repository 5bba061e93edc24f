"""Each ladder column's gain beside the others, against random columns in its place."""

from typing import Any, TypedDict

import numpy as np
import pandas as pd

from earnkeep.config import Settings
from earnkeep.data.sample import Sample
from earnkeep.errors import LeftOut
from earnkeep.lessons.ladder import prepare_ladder
from earnkeep.lessons.scope import need_least_squares
from earnkeep.linear.basis import Basis
from earnkeep.linear.chance import random_gains
from earnkeep.study import Study, study

BINS = 40


class Facts(TypedDict):
    draws: int
    weakest: dict[str, Any]  # the row of the column that random ones beat most often


@study(
    noise_bar="column gain noise_median noise_mean noise_max noise_expected share_noise_better"
    " directions needed_adj_r2 needed_aic needed_bic",
    noise_bar_histogram="column gain_from gain_to draws",
)
def noise_bar(training: Sample, settings: Settings) -> Study:
    need_least_squares(training, unweighted=True)
    prepared = prepare_ladder(training, settings)
    design, n = prepared.design, len(prepared.sample)
    everything = Basis(design.problem, np.arange(design.X.shape[1]))
    if everything.rank >= design.problem.max_rank:
        raise LeftOut("there are too few rows to fit the whole ladder")
    rows, bins = [], []
    for block, column in enumerate(prepared.columns):
        others = Basis(design.problem, design.blocks.terms(np.delete(design.free(), block)))
        rss, directions = others.rss(), everything.rank - others.rank
        gain = max(rss - everything.rss(), 0) if directions else 0.0
        d = max(directions, 1)  # an exact twin is still held against one random column
        shape, seed = (settings.noise_bar.draws, d), settings.noise_bar.seed
        noise = random_gains(others, design.matrix, design.y, shape, seed).sum(axis=1)
        expected = rss * d / (n - others.rank - 1)
        rows.append(
            {
                "column": column,
                "gain": gain,
                "noise_median": np.median(noise),
                "noise_mean": noise.mean(),
                "noise_max": noise.max(),
                "noise_expected": expected,
                "share_noise_better": np.mean(noise > gain),
                "directions": directions,
                "needed_adj_r2": expected,  # adjusted R² admits whatever beats the average
                "needed_aic": -rss * np.expm1(-2 * d / n),
                "needed_bic": -rss * np.expm1(-np.log(n) * d / n),
            }
        )
        draws, edges = np.histogram(noise, BINS, (0, noise.max()))
        bins += [(column, *bin) for bin in zip(edges, edges[1:], draws, strict=False)]
    table = pd.DataFrame(rows)
    weakest = table.loc[table["share_noise_better"].idxmax()].to_dict()
    facts: Facts = {"draws": settings.noise_bar.draws, "weakest": weakest}
    return Study({"noise_bar": table, "noise_bar_histogram": bins}, dict(facts))
