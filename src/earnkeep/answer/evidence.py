"""What the training rows show about each column, beside the columns that were kept."""

from typing import Any

import numpy as np
import pandas as pd

from earnkeep.config import Settings
from earnkeep.data.column import NUMBERS
from earnkeep.linear.additions import Additions
from earnkeep.linear.basis import Basis
from earnkeep.linear.criteria import gain_needed
from earnkeep.linear.explain import explain, explained_share
from earnkeep.linear.fit import fit
from earnkeep.selection.bar import Bar, of_use_alone
from earnkeep.selection.dependence import Groups
from earnkeep.selection.design import Design
from earnkeep.selection.prepared import Prepared
from earnkeep.selection.stepwise import screened_levels

Z_ONE_SIDED_95 = 1.645
EXACT = 1 - 1e-10
KNOTS = 8
SPLINES_AT_ONCE = 40


def evidence(prepared: Prepared, kept: list[int], settings: Settings) -> pd.DataFrame:
    """A row for each block. `gain` is what it adds to the kept columns other than itself."""
    design = prepared.design
    problem, blocks = design.problem, design.blocks
    model = Additions(problem, blocks, kept)
    alone, gains = Additions(problem, blocks).gains(), model.gains()
    levels = screened_levels(design, settings.noise_q)(len(kept) + 1)
    inflation = _design_effects(prepared, kept)
    bar = Bar(design, model.basis)

    rows = []
    for block in range(len(blocks)):
        terms, others = blocks.terms([block]), model.basis
        if block in kept:
            others = Basis(problem, blocks.terms([other for other in kept if other != block]))
            gains[block] = max(others.rss() - model.rss, 0)
        rss, gain = others.rss(), gains[block]
        added = max(len(others.trial(terms)[0]), 1)
        freedom = max(problem.rows - 1 - others.rank - added, 1)
        # The root of an F statistic is close to normal, with unit variance.
        error = max(rss - gain, 0) / freedom * inflation[block]
        high = (np.sqrt(gain) + Z_ONE_SIDED_95 * np.sqrt(error)) ** 2 - (added - 1) * error
        # A kept column has only to stay in. Any other has to get in, past every test of the bar.
        level = settings.noise_q if block in kept else levels[block]
        p = 0.0 if block in kept else bar.p_value(terms, level)
        plain = needed = float(gain_needed(level, rss, added, freedom))
        if p >= level and gain > plain:
            credited = float(gain_needed(p, rss, added, freedom))
            needed = plain * gain / max(credited, plain * gain / rss)
        rows.append(
            {
                "gain": gain,
                "gain_high": min(max(high, gain, Z_ONE_SIDED_95**2 * error), rss),
                "noise_bar": needed,
                "clears_bar": p < level,
                "is_fragile": p >= level and gain > 2 * plain,
                **_likeness(prepared, block, kept, others, settings.thresholds.twin),
            }
        )
    table = pd.DataFrame(rows, index=prepared.columns, columns=list(rows[0]) if rows else None)
    return table.assign(r2_alone=alone, of_use_alone=of_use_alone(design, alone, settings.noise_q))


def _likeness(
    prepared: Prepared, block: int, kept: list[int], others: Basis, enough: float
) -> dict[str, Any]:
    """How far the `others` explain a block and, if it is left out, which of them do."""
    problem, body = prepared.design.problem, _body(prepared, block)
    share, twins = min(explained_share(problem, body, others), 1.0), list[int]()
    if block not in kept and share >= enough:
        twins = explain(problem, prepared.design.blocks, body, kept, enough)[0]
    # A coarser grouping of its twin's levels is no copy: it does not explain the twin in turn.
    is_copy = (
        len(twins) == 1
        and share >= EXACT
        and explained_share(problem, _body(prepared, twins[0]), Basis(problem, body)) >= EXACT
    )
    return {
        "explained": share,
        "vif": 1 / max(1 - share, 1e-12),
        "twins": [prepared.columns[twin] for twin in twins],
        "is_copy": is_copy,
    }


def _body(prepared: Prepared, block: int) -> np.ndarray:
    """A block's terms, less any flag for gaps: a twin may have other gaps."""
    terms = prepared.design.blocks.terms([block])
    return terms[:1] if prepared.preparation.terms[terms[0]].role == "value" else terms


def effects(prepared: Prepared, kept: list[int]) -> pd.DataFrame:
    """Whether each kept column pulls with the target or against it, and by how much a unit.

    A unit is the step to the rarer level for a column of two, and undefined for more.
    """
    problem, blocks = prepared.design.problem, prepared.design.blocks
    weights = np.zeros(len(problem.means))
    weights[blocks.terms(kept)] = fit(problem, blocks.terms(kept)).weights
    rows = {}
    for block in kept:
        terms = blocks.terms([block])
        first, last = (prepared.preparation.terms[term] for term in terms[[0, -1]])
        step, unit = np.full(len(terms), np.nan), ""
        if first.role == "value":
            terms, step, unit = terms[:1], np.array([1 / first.scale]), "a unit"
        elif len(terms) == 2:
            step = np.array([1.0, -1.0] if first.rows < last.rows else [-1.0, 1.0])
            unit = f"for {(first if first.rows < last.rows else last).name}"
        pull = (weights * problem.lengths)[terms] @ problem.correlations()[terms]
        alone = fit(problem, terms).weights @ step
        rows[prepared.columns[block]] = (pull < 0, weights[terms] @ step, alone, unit)
    header = ["against_target", "effect", "effect_alone", "unit"]
    return pd.DataFrame.from_dict(rows, orient="index", columns=header)


def spline_gains(
    prepared: Prepared, kept: list[int], asked: list[int], q: float
) -> dict[str, float]:
    """The gain of each `asked` block whose linear spline clears the noise bar beside `kept`."""
    design, preparation = prepared.design, prepared.preparation
    X, starts, level = design.matrix, design.blocks.starts, q / max(len(design.blocks), 1)
    numbers = [b for b in asked if preparation.columns[prepared.columns[b]].kind in NUMBERS]
    base, found = X[:, design.blocks.terms(kept)], {}
    knots = min(KNOTS, max(len(X) // 25, 3))
    for start in range(0, len(numbers), SPLINES_AT_ONCE):
        batch = numbers[start : start + SPLINES_AT_ONCE]
        splines = [_ramps(X[:, starts[block]], knots) for block in batch]
        wide = Design.of(np.hstack([base, *splines]), design.y, design.groups, design.times)
        bar = Bar(wide, Basis(wide.problem, np.arange(base.shape[1])))
        ends = base.shape[1] + np.cumsum([spline.shape[1] for spline in splines])
        for block, spline, end in zip(batch, splines, ends, strict=True):
            terms = np.arange(end - spline.shape[1], end)
            if len(terms) > 1 and bar.p_value(terms, level) < level:
                both = Basis(wide.problem, np.append(np.arange(base.shape[1]), terms))
                found[prepared.columns[block]] = bar.rss - both.rss()
    return found


def _ramps(values: np.ndarray, knots: int) -> np.ndarray:
    edges = np.unique(np.quantile(values, np.linspace(0, 1, knots), method="nearest"))
    return np.clip(values[:, None], edges[:-1], edges[1:])


def _design_effects(prepared: Prepared, kept: list[int]) -> np.ndarray:
    """For each block: how much less dependent rows tell than as many independent ones."""
    design, units = prepared.design, prepared.sample.structure.units()
    if units is None:
        return np.ones(len(design.blocks))
    X, terms, groups = design.matrix, design.blocks.terms(kept), Groups(units)
    model = fit(design.problem, terms)
    residual = design.y - X[:, terms] @ model.weights - model.intercept
    ratios = []
    for block in range(len(design.blocks)):
        own = design.blocks.terms([block])
        products = (X[:, own] - design.problem.means[own]) * residual[:, None]
        ratios.append(np.square(groups.sums(products)).sum() / (np.square(products).sum() or 1))
    return np.maximum(ratios, 1)
