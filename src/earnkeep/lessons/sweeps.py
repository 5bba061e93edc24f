"""One row count of the three sweeps. Each repeat is prepared and factored once for them all."""

from collections.abc import Callable

from earnkeep.catalogue import Part
from earnkeep.config import Settings
from earnkeep.data.sample import Sample
from earnkeep.errors import LeftOut
from earnkeep.lessons import k_curve, leak, noise_cost
from earnkeep.lessons.repeat import Columns, Repeat, table_of
from earnkeep.lessons.validation import Validation
from earnkeep.selection import sweep
from earnkeep.selection.factors import NO_FACTORS, Factors
from earnkeep.selection.prepared import with_weight
from earnkeep.study import Study

SWEEPS: dict[str, tuple[str, Callable[[Repeat], list[Columns]]]] = {
    "k_curve": (k_curve.HEADER, k_curve.curves),
    "noise_cost": (noise_cost.HEADER, noise_cost.costs),
    "leak": (leak.HEADER, leak.flattery),
}


def row_sets(training: Sample, settings: Settings) -> dict[str, Sample]:
    """Those that the sweep of all the fit rows prepares or scores."""
    fit = with_weight(training).fit_rows()
    try:
        return {"fit": fit} | leak.divided(fit, settings)
    except LeftOut:
        return {"fit": fit}


def sweep_part(
    training: Sample, part: Part, base: list[str], settings: Settings, factors: Factors = NO_FACTORS
) -> dict[str, Study]:
    """Each sweep's part, by its name. `training` comes with the noise columns."""
    found: dict[str, list[Columns]] = {name: [] for name in SWEEPS}
    limits: dict[str, list[str]] = {name: [] for name in SWEEPS}
    wanted = dict.fromkeys([*(column.name for column in training.columns), *base])
    validation = Validation(sweep.validation_rows(training, settings).only(wanted))
    # An iterated fit goes over its rows again at every step of every model.
    is_bounded = part.rows is None and not validation.response.is_least_squares
    try:
        for number, drawn in sweep.samples(training, part, settings):
            rows = drawn.at_most(settings.study_rows, settings.sample_seed) if is_bounded else drawn
            repeat = Repeat(rows, validation, base, settings, factors)
            labels = {"rows": len(rows), "repeat": number}
            for name, (_, measure) in SWEEPS.items():
                try:
                    found[name] += [labels | columns for columns in measure(repeat)]
                except LeftOut as reason:
                    limits[name].append(str(reason))
                limits[name] += repeat.limits
                repeat.limits.clear()
                if len(rows) < len(drawn):
                    limits[name].append(f"fit rows beyond {len(rows):,} (`study_rows`)")
    except LeftOut as reason:
        limits = {name: [str(reason)] for name in SWEEPS}
    return {
        name: Study(
            {"part": table_of(found[name], header)}, {"limits": [*dict.fromkeys(limits[name])]}
        )
        for name, (header, _) in SWEEPS.items()
    }
