"""The few kept columns that give nearly all of the score, and what stopping there costs."""

import numpy as np
import pandas as pd

from earnkeep.config import Settings
from earnkeep.data.sample import Sample, precedence
from earnkeep.errors import LeftOut
from earnkeep.linear.criteria import r2_score
from earnkeep.selection.decide import folds
from earnkeep.selection.path import Path
from earnkeep.selection.prepared import Prepared
from earnkeep.selection.selectors.forward import forward
from earnkeep.study import Study, study


@study(shortlist="k column r2 cost shortlisted")
def shortlist(training: Sample, kept: list[str], settings: Settings) -> Study:
    """R² is on the model's scale, in folds that fit the named columns afresh."""
    sample = training.only(sorted(training.schema.among_candidates(kept), key=precedence))
    whole = Prepared.of(sample, settings)
    if not whole.columns:
        raise LeftOut("no column is kept")
    order = [whole.columns[block] for block in forward(whole.design).models[-1]]
    sizes = np.arange(len(order) + 1)
    errors, targets = np.zeros(len(sizes)), []
    for inner, held in folds(sample, settings):
        prepared = Prepared.of(inner, settings)
        blocks = {name: block for block, name in enumerate(prepared.columns)}  # a fold may lack one
        path = Path.nested(
            prepared.design, np.array([blocks[n] for n in order if n in blocks], int)
        )
        if not path.models:
            raise LeftOut("a fold has too few rows for the columns in `keep`")
        present = np.cumsum([0, *(name in blocks for name in order)])
        errors += path.deviances(*prepared.held_out(held))[path.position(present)]
        targets.append(held.y)
    r2 = r2_score(np.concatenate(targets), errors)
    cost = r2[-1] - r2
    enough = cost <= (1 - settings.thresholds.shortlist) * max(r2[-1], 0)
    fewest = max(len(whole.design.kept), 1)
    k = fewest + int(np.argmax(enough[fewest:]))
    table = pd.DataFrame({"k": sizes, "column": ["", *order], "r2": r2, "cost": cost})
    facts = {"columns": order[:k], "of": len(order), "r2": r2[k], "cost": cost[k]}
    return Study({"shortlist": table.assign(shortlisted=sizes <= k)[1:]}, facts)
