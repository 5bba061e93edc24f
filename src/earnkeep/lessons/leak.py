"""How much a selector flatters itself when it is fitted before the split."""

from collections.abc import Sequence
from typing import TypedDict

import numpy as np

from earnkeep.config import Settings
from earnkeep.data.sample import Sample
from earnkeep.errors import LeftOut
from earnkeep.lessons.repeat import Columns, Repeat
from earnkeep.lessons.validation import scorer
from earnkeep.linear.criteria import best_first
from earnkeep.selection import sweep
from earnkeep.selection.prepared import Prepared, design_of
from earnkeep.study import Study, study

MEASURES = ["r2_leaky", "r2_honest", "flattery"]
HEADER = " ".join(["rows", "repeat", "k", *MEASURES])


class Facts(TypedDict):
    k: int
    flattery_by_rows: dict[str, float]
    rows_left_out: list[str]


def divided(sample: Sample, settings: Settings) -> dict[str, Sample]:
    parts = sample.structure.hold_out(settings.split.validation, settings.split.seed)
    inner, held = (sample.take(positions).in_file_order() for positions in parts)
    return {"inner": inner, "held": held}


def flattery(repeat: Repeat) -> list[Columns]:
    settings, factors, k = repeat.settings, repeat.factors, repeat.settings.leak.k
    inner, held = divided(repeat.rows, settings).values()
    if len(inner) < k + 2 or len(held) < 2:
        raise LeftOut(f"{len(repeat.rows):,} rows are too few to split and fit {k} terms")

    def score(seen: Prepared) -> float:
        """R² on `held` of the k best terms by what was `seen`, with weights fitted on `inner`."""
        best = best_first(seen.design.problem.correlations() ** 2)[:k]
        chosen = seen.preparation.only(np.sort(best))
        design = design_of(chosen, inner, factors.of_set("inner"))
        weights, intercept = design.fitter.fit(terms := design.free())
        judge = scorer(chosen, held, factors.of_set("held"))
        return float(judge.explained(terms, weights[:, None], np.array([intercept]))[0])

    leaky = score(repeat.prepared)
    honest = score(Prepared.of(inner, settings, factors.of_set("inner")))
    return [{"k": k, "r2_leaky": leaky, "r2_honest": honest, "flattery": leaky - honest}]


@study(
    leak=HEADER,
    leak_summary="rows repeats r2_leaky r2_leaky_low r2_leaky_high r2_honest r2_honest_low"
    " r2_honest_high flattery flattery_low flattery_high",
)
def leak(parts: Sequence[Study]) -> Study:
    table, reasons = sweep.gather(parts, [])
    summary = sweep.over_repeats(table, ["rows"], MEASURES)
    by_rows = dict(zip(summary["rows"].astype(str), summary["flattery"], strict=True))
    facts: Facts = {"k": table["k"].iloc[0], "flattery_by_rows": by_rows, "rows_left_out": reasons}
    return Study({"leak": table, "leak_summary": summary}, dict(facts))
