"""Should we buy these columns? What a named block adds to the rest on held-out rows."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from earnkeep.answer.accuracy import Predictions
from earnkeep.config import Settings
from earnkeep.data.column import CATEGORIES
from earnkeep.data.sample import Sample
from earnkeep.errors import LeftOut
from earnkeep.scratch import Scratch
from earnkeep.selection import sweep
from earnkeep.selection.decide import as_decided
from earnkeep.selection.screened.shaped import Shaped
from earnkeep.study import Study, study

Z_95 = 1.96


@study(part="offer rows repeat gain error noise_gain")
def offers_part(training: Sample, part: sweep.Part, settings: Settings) -> Study:
    """The rest are those other columns that earn their keep on each sample's rows.

    With all of them, the gain on few rows would drown in the error of an overfitted model.
    """
    rows, main = [], settings.decisions["main"]
    for offer, patterns in settings.offers.items():
        block = training.schema.roster.usable(patterns, f"offers.{offer}")
        others = [column.name for column in training.columns if column.name not in block]
        both = training.only([*others, *block])
        padded = both.with_noise(_noise_as_wide_as(training.only(block), settings))
        noise = [column.name for column in padded.columns[len(both.columns) :]]
        held = sweep.validation_rows(padded, settings)
        for repeat, fit in sweep.samples(padded, part, settings):
            if len(noise) + 2 > len(fit) or not np.ptp(held.y) or not np.ptp(fit.y):
                continue
            rest = Shaped.start(fit, as_decided(main, settings), main.max_k).grown(others)
            before = Predictions.of(held, rest.predict(held)).judged(rest.tames)
            # Noise goes in as lines: it has no shapes to find.
            offered = rest.grown([*rest.columns, *block], [*rest.columns, *block])
            (gain, error), (noise_gain, _) = (
                replace(before, predicted=more.predict(held)).gain_over(before)
                for more in (offered, rest.holding(noise))
            )
            rows.append((offer, len(fit), repeat, gain, error, noise_gain))
    if not rows:
        raise LeftOut(f"{part.rows or 'all the'} rows are too few to fit the offered columns")
    return Study({"part": rows}, {})


def _noise_as_wide_as(block: Sample, settings: Settings) -> list[np.ndarray]:
    width = sum(
        min(len(column.levels), settings.max_levels) - 1 if column.kind in CATEGORIES else 1
        for column in block.columns
    )
    random, scratch = np.random.default_rng(settings.noise.seed), Scratch()
    return [scratch.keep(random.standard_normal(len(block.targets))) for _ in range(width)]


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
