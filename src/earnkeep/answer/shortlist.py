"""The few kept columns that give nearly all of the score, and what stopping there costs."""

from itertools import pairwise

import numpy as np
import pandas as pd

from earnkeep.answer.decision import Decided
from earnkeep.errors import LeftOut
from earnkeep.study import Study, study


@study(shortlist="k column r2 cost shortlisted")
def shortlist(main: Decided, enough: float) -> Study:
    """Each fold stops at k of its own columns, so the costs owe nothing to the held-out rows."""
    validation, kept = main.validation, main.choice.columns
    if not kept:
        raise LeftOut("no column is kept")
    if isinstance(validation, str):
        raise LeftOut(validation)
    nested = [kept, *(choice.columns for choice in main.choice.shorter())]
    dropped = [name for more, fewer in pairwise(nested) for name in more if name not in fewer]
    order = [*nested[-1], *dropped[::-1]]
    sizes = np.arange(1, len(order) + 1)
    scores = np.array(
        [*(validation.up_to(k).judged.score for k in sizes[:-1]), validation.judged.score]
    )
    cost = scores[-1] - scores
    # Two columns that are kept only as a pair leave together, so not every size has a model.
    is_enough = ~(cost > (1 - enough) * max(scores[-1], 0)) & np.isin(sizes, [*map(len, nested)])
    k = int(sizes[np.argmax(is_enough)])
    table = pd.DataFrame({"k": sizes, "column": order, "r2": scores, "cost": cost})
    facts = {"columns": order[:k], "of": len(order), "r2": scores[k - 1], "cost": cost[k - 1]}
    return Study({"shortlist": table.assign(shortlisted=sizes <= k)}, facts)
