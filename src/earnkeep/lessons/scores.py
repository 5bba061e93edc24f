"""Each term alone, set beside what it adds to all the others."""

from typing import TypedDict

import numpy as np

from earnkeep.config import Method
from earnkeep.data.sample import Sample
from earnkeep.errors import LeftOut
from earnkeep.lessons.scope import need_least_squares
from earnkeep.linear.removals import Removals
from earnkeep.selection.alone import alone
from earnkeep.selection.factors import NO_FACTORS, Factors
from earnkeep.selection.prepared import Prepared
from earnkeep.study import Study, study

MOST_TERMS = 1500  # fitting them all together takes time with the cube of their number


class Facts(TypedDict):
    terms: int
    rows: int
    best_five: list[str]
    rows_left_out: list[str]


@study(scores="term column r f p rank r2 adds column_adds")
def scores(training: Sample, settings: Method, factors: Factors = NO_FACTORS) -> Study:
    need_least_squares(training)
    prepared = Prepared.of(training.fit_rows(), settings, factors.of_set("fit"))
    problem, blocks = prepared.design.problem, prepared.design.blocks
    if not len(blocks):
        raise LeftOut("no column varies in enough of the fit rows")
    table = alone(prepared).assign(adds=np.nan, column_adds=np.nan)
    too_many = len(table) > MOST_TERMS
    everything = None if too_many else Removals(problem, np.arange(len(table)))
    if everything and everything.rank <= problem.max_rank:
        table["adds"] = everything.costs()
        whole = everything.block_costs(blocks, np.arange(len(blocks)))
        table["column_adds"] = whole[prepared.preparation.owners]
    table = table.sort_values("rank")
    limit = f"what each term adds to the others, since there are more than {MOST_TERMS:,}"
    facts: Facts = {
        "terms": len(table),
        "rows": problem.rows,
        "best_five": table["term"][:5].tolist(),
        "rows_left_out": [limit] if too_many else [],
    }
    return Study({"scores": table}, dict(facts))
