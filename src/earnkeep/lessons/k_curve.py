"""The validation score of each selector's model of every size."""

from collections.abc import Sequence
from typing import Any, TypedDict

import numpy as np

from earnkeep import names
from earnkeep.lessons.repeat import Columns, Repeat
from earnkeep.lessons.validation import FactoredScorer, Scorer
from earnkeep.selection import sweep
from earnkeep.selection.path import Path
from earnkeep.selection.prepared import Prepared
from earnkeep.selection.rules import best_position
from earnkeep.selection.selectors import objection, select
from earnkeep.study import Study, study

HEADER = "rows repeat noise_columns selector k added noise_kept r2_fit r2_validation proven"
# Where curves end, unless `curve_terms` is set. A curve costs the square of its length or more.
WHOLE_UP_TO, MOST_TERMS = 500, 250
MOST_ITERATED_K, MOST_ITERATED_TERMS = 40, 80
CURVE = ["rows", "noise_columns", "selector"]


class Facts(TypedDict):
    best: list[dict[str, Any]]  # each curve's best k on the most rows
    rows_left_out: list[str]


def curves(repeat: Repeat) -> list[Columns]:
    """Without the noise columns, and with them."""
    noisy, found = repeat.prepared, []
    plain, response = noisy.without_noise(), noisy.design.response
    max_k, most = _ends(noisy, repeat.settings.curve_terms)
    for count, prepared in {0: plain, len(noisy.columns) - len(plain.columns): noisy}.items():
        for selector in repeat.settings.selectors:
            if reason := objection(selector, response):
                repeat.limits.append(reason)
                continue
            path = select(selector, prepared.design.searching(max_k=max_k, max_terms=most))
            if max_k and path.k[-1] == max_k < len(path.design.blocks):
                repeat.limits.append(f"models beyond k = {max_k} (`curve_terms`)")
            elif most <= len(path.design.blocks.terms(path.models[-1])) < len(path.weights):
                repeat.limits.append(f"models beyond the first with {most:,} terms (`curve_terms`)")
            labels = {"noise_columns": count, "selector": np.array(selector, dtype=object)}
            found.append(labels | _curve(prepared, path, repeat.scorer))
    return found


def _ends(prepared: Prepared, curve_terms: int | None) -> tuple[int | None, int]:
    """The k, and the number of terms, at which a curve ends."""
    if curve_terms is not None:
        return None, curve_terms
    if not prepared.design.response.is_least_squares:
        return MOST_ITERATED_K, MOST_ITERATED_TERMS
    return None, WHOLE_UP_TO if len(prepared.preparation.terms) <= WHOLE_UP_TO else MOST_TERMS


def _curve(prepared: Prepared, path: Path, scorer: Scorer | FactoredScorer) -> Columns:
    block_names, is_noise = prepared.block_names(path.design), prepared.is_noise(path.design)
    k, used = path.k, np.flatnonzero(path.weights.any(axis=1))
    added = [names.join(block_names[block] for block in new) for new in path.added()]
    curve = {
        "k": k,
        "added": np.array(added, dtype=object),
        "noise_kept": np.array([np.count_nonzero(is_noise[model]) for model in path.models]),
        "r2_fit": 1 - path.rss,
        "r2_validation": scorer.explained(used, path.weights[used], path.intercepts),
        "proven": ~np.isin(k, list(path.unproven)),
    }
    return {name: values[k > 0] for name, values in curve.items()}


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
    facts: Facts = {
        "best": most_rows[[*CURVE, "k", "noise_kept", "r2_validation"]].to_dict("records"),
        "rows_left_out": reasons,
    }
    return Study({"k_curve": table, "k_curve_summary": summary, "k_chosen": chosen}, dict(facts))
