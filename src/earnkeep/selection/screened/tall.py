"""The features that were found on a sample, fitted to all the rows a block at a time."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from functools import reduce
from operator import add

import numpy as np

from earnkeep.data.sample import Sample
from earnkeep.model.features import Feature
from earnkeep.model.features.levels import levels
from earnkeep.selection.screened.equations import Solution
from earnkeep.selection.screened.ridge import Ridge
from earnkeep.selection.screened.target import ScaledTarget
from earnkeep.selection.screened.terms import Terms

STEPS = 3  # of Newton's method, from so good a start
SWEEPS = 25  # of backfitting, which need no rows


def on_all_rows(fit: Ridge, sample: Sample, fixed: Collection[Feature]) -> Iterator[Ridge]:
    """One solution, on each block of the rows."""
    again = {  # all the rows may have more levels
        f: levels(f.columns[0], sample.gathered(), f.axes[0].part) if f.shape == "levels" else f
        for f in fit.variances
    }
    scaled = {name: getattr(fit.target, name) for name in ("scale", "centre", "spread")}
    target = replace(ScaledTarget.of(sample, fit.target.is_tamed), **scaled)
    found = fit.starting({again[feature]: v for feature, v in fit.variances.items()})
    fixed, steps = [again[feature] for feature in fixed if feature in again], list[Solution]([fit])
    has_new_levels = any(new.size > old.size for old, new in again.items())
    for _ in range(1 + has_new_levels if target.family.is_least_squares else STEPS):
        if target.family.is_least_squares:  # what is far out must not depend on a row's neighbours
            misses = (b.target.values - b.linear for b in _blocks(found, steps, sample, target))
            target = replace(target, reach=target.reach_among(np.abs(np.concatenate([*misses]))))
        equations = reduce(add, map(Ridge.equations, _blocks(found, steps, sample, target)))
        for _ in range(SWEEPS if len(found.counted) > 1 else 1):
            found = equations.solve(found, fixed)
        steps.append(found)
    return _blocks(found, [found], sample, target)


def _blocks(
    found: Solution, steps: Sequence[Solution], sample: Sample, whole: ScaledTarget
) -> Iterator[Ridge]:
    """No row's linear predictor is stored, so the `steps` so far are taken again."""
    for rows in sample.slices():
        terms, target = Terms(sample.take(rows)), whole.part(rows)
        linear = reduce(target.limit_step, (terms.linear(step) + target.offset for step in steps))
        share = replace(found, spent=found.spent * len(terms) / len(sample))
        yield Ridge.of(share, terms, target, linear)
