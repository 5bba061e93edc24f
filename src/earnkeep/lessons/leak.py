"""How much a selector flatters itself when it is fitted before the split."""

from collections.abc import Sequence
from typing import TypedDict

import numpy as np

from earnkeep.data.sample import Sample
from earnkeep.errors import LeftOut
from earnkeep.lessons.repeat import Columns, Repeat
from earnkeep.linear.criteria import best_first
from earnkeep.linear.rows import times
from earnkeep.selection import sweep
from earnkeep.selection.design import Design
from earnkeep.selection.prepared import Prepared
from earnkeep.selection.response import Response
from earnkeep.study import Study, study

MEASURES = ["r2_leaky", "r2_honest", "flattery"]
HEADER = " ".join(["rows", "repeat", "k", *MEASURES])


class Facts(TypedDict):
    k: int
    flattery_by_rows: dict[str, float]
    rows_left_out: list[str]


def flattery(repeat: Repeat) -> list[Columns]:
    sample, settings, k = repeat.rows, repeat.settings, repeat.settings.leak.k
    parts = sample.structure.hold_out(settings.split.validation, settings.split.seed)
    inner, held = (sample.take(positions).in_file_order() for positions in parts)
    if len(inner) < k + 2 or len(held) < 2:
        raise LeftOut(f"{len(sample):,} rows are too few to split and fit {k} terms")
    leaky, honest = (
        _score(seen, inner, held, k) for seen in (repeat.prepared, Prepared.of(inner, settings))
    )
    return [{"k": k, "r2_leaky": leaky, "r2_honest": honest, "flattery": leaky - honest}]


def _score(seen: Prepared, inner: Sample, held: Sample, k: int) -> float:
    """R² on `held` of the k best terms by what was `seen`, with weights fitted on `inner`."""
    chosen = seen.preparation.only(np.sort(best_first(seen.design.problem.correlations() ** 2)[:k]))
    design = Design.responding(chosen.rows_of(inner, fitting=True), Response.of(inner))
    weights, intercept = design.fitter.fit(design.free())
    response = Response.of(held)
    linear = times(chosen.rows_of(held), weights) + intercept
    return float(response.explained(response.deviance(linear)))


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
