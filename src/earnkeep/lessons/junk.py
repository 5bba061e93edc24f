"""In-sample scores as random columns are added to the whole ladder."""

from typing import TypedDict

import numpy as np
import pandas as pd

from earnkeep.config import Settings
from earnkeep.data.sample import Sample
from earnkeep.errors import LeftOut
from earnkeep.lessons.ladder import prepare_ladder
from earnkeep.lessons.scope import need_least_squares
from earnkeep.linear.basis import Basis
from earnkeep.linear.chance import random_gains
from earnkeep.linear.criteria import criteria
from earnkeep.study import Study, study


class Facts(TypedDict):
    draws: int
    steps: int
    r2_rises: int
    r2_change: float
    adj_r2_change: float
    aic_change: float
    bic_change: float


@study(junk="junk_columns r2 adj_r2 aic bic")
def junk(training: Sample, settings: Settings) -> Study:
    need_least_squares(training, unweighted=True)
    design = prepare_ladder(training, settings).design
    basis = Basis(design.problem, np.arange(design.X.shape[1]))
    if basis.rank >= design.problem.max_rank:
        raise LeftOut("the ladder alone uses up the rows, so no column can be added")
    shape = (settings.junk.draws, settings.junk.columns)
    gains = random_gains(basis, design.matrix, design.y, shape, settings.junk.seed)
    rss = basis.rss() - np.cumulative_sum(gains, axis=1, include_initial=True)
    counts = np.arange(rss.shape[1])
    scores = criteria(design.problem, rss, basis.rank + counts)
    means = {name: values.mean(axis=0) for name, values in scores.items()}
    change = {name: values[-1] - values[0] for name, values in means.items()}
    facts: Facts = {
        "draws": len(gains),
        "steps": counts[-1],
        "r2_rises": int(np.count_nonzero(np.diff(means["r2"]) > 0)),
        "r2_change": change["r2"],
        "adj_r2_change": change["adj_r2"],
        "aic_change": change["aic"],
        "bic_change": change["bic"],
    }
    return Study({"junk": pd.DataFrame({"junk_columns": counts, **means})}, dict(facts))
