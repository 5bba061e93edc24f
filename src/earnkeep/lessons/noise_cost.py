"""What columns of pure noise cost a small model on held-out rows."""

from collections.abc import Sequence
from typing import TypedDict

import numpy as np

from earnkeep.data.column import Kind
from earnkeep.errors import LeftOut
from earnkeep.lessons.repeat import Columns, Repeat
from earnkeep.linear.basis import Basis
from earnkeep.model.prepare import Preparation
from earnkeep.selection import sweep
from earnkeep.selection.prepared import Prepared
from earnkeep.study import Study, study

MEASURES = ["r2_fit", "r2_validation", "noise_weight", "chance_correlation", "cost", "cost_theory"]
HEADER = " ".join(["rows", "repeat", "noise_columns", *MEASURES])


class Facts(TypedDict):
    base: list[str]
    noise_columns: int
    cost_by_rows: dict[str, float]
    tolerable_cost: float
    tolerable_from_rows: int | None
    rows_left_out: list[str]


def costs(repeat: Repeat) -> list[Columns]:
    """The base model with each count of noise columns."""
    noise = [column.name for column in repeat.rows.columns if column.kind is Kind.NOISE]
    if {column.name for column in repeat.rows.columns}.issuperset(repeat.base):
        prepared, scorer = repeat.prepared, repeat.scorer
    else:
        prepared = Prepared.of(repeat.rows.only([*repeat.base, *noise]), repeat.settings)
        scorer = repeat.validation.scorer(prepared.preparation)
    terms = _terms(prepared.preparation, [*repeat.base, *noise])
    design, first_noise = prepared.design.only(terms), len(terms) - len(noise)
    counts = np.unique(np.minimum([0, *repeat.settings.noise.counts], len(noise)))
    needed = np.arange(first_noise + counts[-1])
    basis = Basis(design.problem, needed)
    ranks = basis.ranks_along(needed)[first_noise + counts]
    ranks = ranks[ranks <= design.problem.max_rank]
    if not len(ranks):
        return []
    rss, weights, intercepts = design.fitter.nested(basis, ranks)
    r2, alone = scorer.explained(terms, weights, intercepts), design.problem.correlations()
    added = [slice(first_noise, first_noise + count) for count in counts[1 : len(ranks)]]
    # The expected squared error of p normal terms is proportional to 1 / (n − p − 2).
    spare = design.problem.max_rank - ranks
    spare = np.where((spare > 0) & design.response.is_ordinary, spare, np.nan)
    found = {
        "noise_columns": counts[: len(ranks)],
        "r2_fit": 1 - rss,
        "r2_validation": r2,
        "noise_weight": [np.nan, *(abs(weights[a, at]).mean() for at, a in enumerate(added, 1))],
        "chance_correlation": [np.nan, *(abs(alone[a]).mean() for a in added)],
        "cost": r2[0] - r2,
        "cost_theory": (1 - r2[0]) * (ranks - ranks[0]) / spare,
    }
    return [found]


def _terms(preparation: Preparation, columns: list[str]) -> np.ndarray:
    """The terms of `columns`, in their order. As in the lesson, gaps are filled but not flagged."""
    turn, terms = {name: turn for turn, name in enumerate(columns)}, preparation.terms
    wanted = [at for at, t in enumerate(terms) if t.column in turn and t.role != "missing"]
    return np.array(sorted(wanted, key=lambda at: turn[terms[at].column]), dtype=int)


@study(
    noise_cost=HEADER,
    noise_cost_summary="rows noise_columns repeats r2_fit r2_fit_low r2_fit_high r2_validation"
    " r2_validation_low r2_validation_high cost cost_low cost_high cost_theory",
)
def noise_cost(parts: Sequence[Study], base: list[str], tolerable: float) -> Study:
    table, reasons = sweep.gather(parts, ["noise_columns"])
    summary = sweep.over_repeats(table, ["rows", "noise_columns"], MEASURES)
    most = summary[summary["noise_columns"] == summary["noise_columns"].max()]
    if not most["noise_columns"].any():
        raise LeftOut("there are no noise columns, or too few rows to fit the fewest of them")
    facts: Facts = {
        "base": base,
        "noise_columns": most["noise_columns"].iloc[0],
        "cost_by_rows": dict(zip(most["rows"].astype(str), most["cost"], strict=True)),
        "tolerable_cost": tolerable,
        "tolerable_from_rows": sweep.holds_from(most["rows"], most["cost"] < tolerable),
        "rows_left_out": reasons,
    }
    return Study({"noise_cost": table, "noise_cost_summary": summary}, dict(facts))
