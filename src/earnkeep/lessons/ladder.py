"""In-sample scores as the ladder's columns are added in order."""

import numpy as np
import pandas as pd

from earnkeep import names
from earnkeep.config import Settings
from earnkeep.data.sample import Sample
from earnkeep.errors import LeftOut
from earnkeep.lessons.scope import need_least_squares
from earnkeep.selection.path import Path
from earnkeep.selection.prepared import Prepared
from earnkeep.study import Study, study


def prepare_ladder(training: Sample, settings: Settings) -> Prepared:
    """The rows and columns of every in-sample study."""
    need_least_squares(training)
    columns = training.schema.roster.usable(settings.ladder or [], "ladder")
    sample = training.only(columns).at_most(settings.study_rows, settings.sample_seed)
    prepared = Prepared.of(sample, settings, keep=False)
    if not prepared.columns:
        raise LeftOut("no ladder column varies in enough rows")
    return prepared


@study(ladder="columns terms r2 adj_r2 aic bic added")
def ladder(training: Sample, settings: Settings) -> Study:
    prepared = prepare_ladder(training, settings)
    path = Path.nested(prepared.design, np.arange(len(prepared.columns)))
    steps = [names.join(prepared.columns[:k]) for k in path.k]
    table = pd.DataFrame({"columns": steps, "terms": path.rank, **path.criteria()})[1:]
    if table.empty:
        raise LeftOut("there are too few rows to fit the first ladder column")
    table["added"] = prepared.columns[: len(table)]
    return Study({"ladder": table}, {"rows": len(prepared.sample)} | winners(table))


def winners(table: pd.DataFrame) -> dict[str, str]:
    """The model that each score prefers; the first listed among equals."""
    signs = {"r2": 1, "adj_r2": 1, "aic": -1, "bic": -1}
    return {
        f"best_by_{score}": table.at[(sign * table[score]).round(12).idxmax(), "columns"]
        for score, sign in signs.items()
    }
