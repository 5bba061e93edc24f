"""The validation score of each selector's model of every size."""

from collections.abc import Sequence

import pandas as pd

from earnkeep import names
from earnkeep.config import Settings
from earnkeep.data.sample import Sample
from earnkeep.selection import sweep
from earnkeep.selection.prepared import Prepared
from earnkeep.selection.response import Response
from earnkeep.selection.rules import best_position
from earnkeep.selection.selectors import objection, select
from earnkeep.study import Study, study

HEADER = "rows repeat noise_columns selector k added noise_kept r2_fit r2_validation proven"
MOST_ITERATED_TERMS = 50
CURVE = ["rows", "noise_columns", "selector"]


@study(part=HEADER)
def k_curve_part(training: Sample, part: sweep.Part, settings: Settings) -> Study:
    """`training` comes with the noise columns."""
    validation, curves = sweep.validation_rows(training, settings), []
    response = Response.of(validation)
    objections = {name: objection(name, response) for name in settings.selectors}
    most = None if response.is_least_squares else MOST_ITERATED_TERMS
    for repeat, fit in sweep.samples(training, part, settings):
        noisy = Prepared.of(fit, settings)
        X, plain = noisy.preparation.rows_of(validation)[:], noisy.without_noise()
        for count, prepared in {0: plain, len(noisy.columns) - len(plain.columns): noisy}.items():
            held_out = X[:, : len(prepared.preparation.terms)], response
            labels = {"rows": len(fit), "repeat": repeat, "noise_columns": count}
            usable = (name for name, reason in objections.items() if not reason)
            curves += [_curve(prepared, name, held_out, labels, most) for name in usable]
    limits = [*objections.values(), most and f"models beyond the first with {most} terms"]
    return Study({"part": pd.concat(curves) if curves else []}, {"limits": limits})


def _curve(
    prepared: Prepared, selector: str, held_out: tuple, labels: dict, most: int | None
) -> pd.DataFrame:
    path = select(selector, prepared.design.searching(max_terms=most))
    block_names, is_noise = prepared.block_names(path.design), prepared.is_noise(path.design)
    curve = {
        "selector": selector,
        "k": path.k,
        "added": [names.join(block_names[block] for block in new) for new in path.added()],
        "noise_kept": [is_noise[model].sum() for model in path.models],
        "r2_fit": 1 - path.rss,
        "r2_validation": held_out[1].explained(path.deviances(*held_out)),
        "proven": [k not in path.unproven for k in path.k],
    }
    return pd.DataFrame(labels | curve)[path.k > 0]


@study(
    k_curve=HEADER,
    k_curve_summary="rows noise_columns selector k repeats r2_fit"
    " r2_validation r2_validation_low r2_validation_high",
    k_chosen="rows noise_columns selector repeats k k_low k_high noise_kept r2_validation",
)
def k_curve(parts: Sequence[Study]) -> Study:
    table, reasons = sweep.gather(parts, ["noise_columns", "selector", "k"])
    scores = table.groupby([*CURVE, "repeat"], sort=False)["r2_validation"]
    winners = table.loc[[r2.index[best_position(r2.to_numpy())] for _, r2 in scores]]
    chosen = sweep.over_repeats(winners, CURVE, ["k", "noise_kept", "r2_validation"])
    summary = sweep.over_repeats(table, [*CURVE, "k"], ["r2_fit", "r2_validation"])
    most_rows = chosen[chosen["rows"] == chosen["rows"].max()]
    facts = {
        "best": most_rows[[*CURVE, "k", "noise_kept", "r2_validation"]].to_dict("records"),
        "rows_left_out": reasons,
    }
    return Study({"k_curve": table, "k_curve_summary": summary, "k_chosen": chosen}, facts)
