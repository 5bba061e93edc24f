"""Each term's scores by itself."""

import numpy as np
import pandas as pd

from earnkeep.linear.criteria import PERFECT, best_first, p_value
from earnkeep.selection.prepared import Prepared


def alone(prepared: Prepared) -> pd.DataFrame:
    """A row for each term, in their order."""
    problem, terms = prepared.design.problem, prepared.preparation.terms
    r, freedom = problem.correlations(), max(prepared.design.response.effective_rows - 2, 1)
    # Taken from the residual itself: 1 − r² has no digits left near a perfect fit.
    rss = np.maximum(np.square(problem.target[:, None] - problem.terms * r).sum(axis=0), PERFECT)
    return pd.DataFrame(
        {
            "term": [term.name for term in terms],
            "column": [term.column for term in terms],
            "r": r,
            "r2": r**2,
            "f": r**2 / rss * freedom,
            "p": p_value(r**2, rss, 1, freedom),
            "rank": np.argsort(best_first(r**2)) + 1,
        }
    )
