"""Should we buy these columns? What a named block adds to the rest on held-out rows."""

from collections.abc import Sequence

import numpy as np

from earnkeep.answer.accuracy import standard_error
from earnkeep.config import Decision, Settings
from earnkeep.data.column import CATEGORIES
from earnkeep.data.sample import Sample
from earnkeep.errors import LeftOut
from earnkeep.linear.basis import Basis
from earnkeep.selection import sweep
from earnkeep.selection.decide import decide
from earnkeep.selection.prepared import Prepared
from earnkeep.study import Study, study

Z_95 = 1.96


@study(part="offer rows repeat gain error noise_gain")
def offers_part(training: Sample, part: sweep.Part, settings: Settings) -> Study:
    """The rest are those other columns that earn their keep on each sample's rows.

    With all of them, the gain on few rows would drown in the error of an overfitted model.
    """
    rows = []
    for offer, patterns in settings.offers.items():
        block = training.schema.roster.usable(patterns, f"offers.{offer}")
        others = [column.name for column in training.columns if column.name not in block]
        padded = training.only([]).with_noise(_noise_as_wide_as(training.only(block), settings))
        noise, held = [c.name for c in padded.columns], sweep.validation_rows(padded, settings)
        for repeat, fit in sweep.samples(padded, part, settings):
            rest = decide(fit.only(others), Decision(), settings)[1].columns
            gains, noise_gains = (
                _gains(fit, rest, more, held, settings) for more in (block, noise)
            )
            if gains is not None and noise_gains is not None:
                error = standard_error(gains, held.structure)
                rows.append((offer, len(fit), repeat, gains.mean(), error, noise_gains.mean()))
    if not rows:
        raise LeftOut(f"{part.rows or 'all the'} rows are too few to fit the offered columns")
    return Study({"part": rows}, {})


def _noise_as_wide_as(block: Sample, settings: Settings) -> list[np.ndarray]:
    width = sum(
        min(len(column.levels), settings.max_levels) - 1 if column.kind in CATEGORIES else 1
        for column in block.columns
    )
    return list(np.random.default_rng(settings.noise.seed).standard_normal((width, len(block))))


def _gains(
    fit: Sample, rest: list[str], more: list[str], held: Sample, settings: Settings
) -> np.ndarray | None:
    """For each held-out row, what `more` columns take off its share of 1 − R²."""
    prepared = Prepared.of(fit.only([*rest, *more]), settings)
    problem, terms = prepared.design.problem, np.arange(prepared.design.X.shape[1])
    basis = Basis(problem, terms)
    if basis.rank > problem.max_rank or not np.ptp(held.y):
        return None
    before = basis.ranks_along(terms)[prepared.design.blocks.starts[len(rest)]]
    weights, intercepts = problem.in_units(basis.nested_weights()[:, [before, basis.rank]])
    errors = np.square(prepared.held_out(held)[0][:] @ weights + intercepts - held.y[:, None])
    return (errors[:, 0] - errors[:, 1]) / held.y.var()


@study(offers="offer rows gain gain_low gain_high noise_gain repeats pays")
def offers(parts: Sequence[Study]) -> Study:
    if not parts:
        raise LeftOut("no `offers` are configured")
    table, reasons = sweep.gather(parts, ["offer"])
    groups = table.assign(variance=table["error"] ** 2).groupby(["offer", "rows"])
    summary = groups[["gain", "noise_gain", "variance"]].mean().assign(repeats=groups.size())
    # Repeats share their validation rows, so only the spread between them averages out.
    between = groups["gain"].var().fillna(0) / summary["repeats"]
    margin = Z_95 * np.sqrt(summary["variance"] + between)
    summary = summary.assign(gain_low=summary["gain"] - margin, gain_high=summary["gain"] + margin)
    summary = summary.assign(pays=summary["gain_low"] > 0).reset_index()
    pays_from = {
        offer: sweep.holds_from(rows["rows"], rows["pays"])
        for offer, rows in summary.groupby("offer")
    }
    return Study({"offers": summary}, {"pays_from_rows": pays_from, "rows_left_out": reasons})
