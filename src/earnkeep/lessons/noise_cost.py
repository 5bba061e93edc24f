"""What columns of pure noise cost a small model on held-out rows."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from earnkeep.config import Settings
from earnkeep.data.column import Kind
from earnkeep.data.sample import Sample
from earnkeep.errors import LeftOut
from earnkeep.linear.basis import Basis
from earnkeep.model.prepare import Preparation
from earnkeep.selection import sweep
from earnkeep.selection.design import Design
from earnkeep.selection.response import Response
from earnkeep.study import Study, study

MEASURES = ["r2_fit", "r2_validation", "noise_weight", "chance_correlation", "cost", "cost_theory"]
HEADER = " ".join(["rows", "repeat", "noise_columns", *MEASURES])


@study(part=HEADER)
def noise_cost_part(training: Sample, part: sweep.Part, settings: Settings) -> Study:
    """`training` holds the base columns, then the noise columns."""
    validation = sweep.validation_rows(training, settings)
    rows = [
        {"rows": len(fit), "repeat": repeat} | scores
        for repeat, fit in sweep.samples(training, part, settings)
        for scores in _scores(fit.in_file_order(), validation, settings)
    ]
    return Study({"part": rows}, {})


def _scores(fit: Sample, validation: Sample, settings: Settings) -> Iterator[dict[str, Any]]:
    preparation = Preparation.fit(fit, settings.min_level_rows, settings.max_levels)
    preparation = preparation.only(
        position for position, term in enumerate(preparation.terms) if term.role != "missing"
    )
    design = Design.responding(preparation.rows_of(fit, fitting=True), Response.of(fit))
    problem, n, held = design.problem, len(fit), Response.of(validation)
    terms = np.arange(len(preparation.terms))
    noise = sum(column.kind is Kind.NOISE for column in preparation.columns.values())
    first_noise = len(terms) - noise
    counts = np.unique(np.minimum([0, *settings.noise.counts], noise))

    basis = Basis(problem, terms)
    ranks = basis.ranks_along(terms)[first_noise + counts]
    ranks = ranks[ranks <= problem.max_rank]
    rss, weights, intercepts = design.fitter.nested(basis, ranks)
    r2 = held.explained(held.deviances(preparation.rows_of(validation), weights, intercepts))
    for at in range(len(ranks)):
        added, spare = slice(first_noise, first_noise + counts[at]), n - ranks[at] - 2
        has_theory = spare and design.response.is_ordinary
        yield {
            "noise_columns": counts[at],
            "r2_fit": 1 - rss[at],
            "r2_validation": r2[at],
            "noise_weight": np.abs(weights[added, at]).mean() if at else np.nan,
            "chance_correlation": np.abs(problem.correlations()[added]).mean() if at else np.nan,
            "cost": r2[0] - r2[at],
            # The expected squared error of p normal terms is proportional to 1 / (n − p − 2).
            "cost_theory": (1 - r2[0]) * (ranks[at] - ranks[0]) / spare if has_theory else np.nan,
        }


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
    facts = {
        "base": base,
        "noise_columns": most["noise_columns"].iloc[0],
        "cost_by_rows": dict(zip(most["rows"].astype(str), most["cost"], strict=True)),
        "tolerable_cost": tolerable,
        "tolerable_from_rows": sweep.holds_from(most["rows"], most["cost"] < tolerable),
        "rows_left_out": reasons,
    }
    return Study({"noise_cost": table, "noise_cost_summary": summary}, facts)
