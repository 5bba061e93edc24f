"""The rules `noise` and `screened`: a column enters only if it clears the noise bar."""

from collections.abc import Callable

import numpy as np

from earnkeep.linear.additions import Additions
from earnkeep.linear.basis import Basis
from earnkeep.linear.criteria import best_first, gain_needed, p_value
from earnkeep.selection.bar import Bar, of_use_alone
from earnkeep.selection.design import Design
from earnkeep.selection.fitter import Growing
from earnkeep.selection.path import Path

# For a step, counted from 1: the p-value that each block must stay below.
Levels = Callable[[int], np.ndarray]


def noise_levels(design: Design, q: float) -> Levels:
    """Step k of m candidates enters below q·k/m."""
    candidates = max(len(design.free()), 1)
    return lambda step: np.full(len(design.blocks), q * step / candidates)


def screened_levels(design: Design, q: float) -> Levels:
    """As `noise_levels`, but a column of use alone competes only with the others that are.

    It is already known not to be random, so a crowd of random columns should not raise its bar.
    """
    useful = of_use_alone(design, Additions(design.problem, design.blocks).gains(), q)
    useful[list(design.kept)] = False
    rivals = np.where(useful, useful.sum(), max(len(design.free()), 1))
    return lambda step: q * np.minimum(step / rivals, 1)


def forward_to_bar(design: Design, levels: Levels, ranking: np.ndarray | None = None) -> list[int]:
    """Forward selection among the blocks that clear their bar, by gain or else by `ranking`."""
    model = design.fitter.additions(design.blocks, design.kept)
    _grow(model, design, levels, ranking)
    return model.order


def forward_with_second_thoughts(design: Design, levels: Levels, q: float) -> list[int]:
    """`forward_to_bar`, which also finds columns that work only together, and drops any that
    later ones have made redundant."""
    model = design.fitter.additions(design.blocks, design.kept)
    _grow(model, design, levels)
    if team := _team(model, design, q / max(len(design.free()), 1)):
        model.add(*team)
        _grow(model, design, levels)
    return _without_redundant(model.order, design, q)


def along_path(path: Path, levels: Levels) -> int:
    """The position of the last model before one whose newcomers miss their bar."""
    design, last, step = path.design, 0, 1
    for position, (model, newcomers) in enumerate(zip(path.models, path.added(), strict=True)):
        if path.rank[position] == path.rank[last]:
            continue  # a redundant level is neither a discovery nor a miss
        for block in newcomers:
            others = Basis(design.problem, design.blocks.terms(model[model != block]))
            level = levels(step)[block]
            if Bar(design, others).p_value(design.blocks.terms([block]), level) >= level:
                return last
        last, step = position, step + 1
    return last


def _grow(
    model: Growing, design: Design, levels: Levels, ranking: np.ndarray | None = None
) -> None:
    while len(model.order) < design.largest_k and model.basis.rank < design.problem.max_rank:
        gains, level = model.gains(), levels(len(model.order) - len(design.kept) + 1)
        # No calibrated p-value is below that of an F test on one degree of freedom.
        freedom = design.problem.max_rank - model.basis.rank
        hopeful = np.flatnonzero(gains > gain_needed(level.max(), model.rss, 1, freedom))
        plain = p_value(gains[hopeful], model.rss - gains[hopeful], 1, freedom)
        hopeful = hopeful[plain < level[hopeful]]
        if ranking is None:
            hopeful = hopeful[best_first(gains[hopeful] / model.rss)]
        else:
            hopeful = ranking[np.isin(ranking, hopeful)]
        bar = Bar(design, model.basis)
        for block in hopeful.tolist():
            if bar.p_value(design.blocks.terms([block]), level[block]) < level[block]:
                model.add(block)
                break
        else:
            return


def _team(model: Growing, design: Design, level: float) -> list[int]:
    """Blocks that none can enter alone, though the model of everything clearly needs them."""
    problem, blocks, waiting = design.problem, design.blocks, np.flatnonzero(model.waiting)
    if len(waiting) < 2 or blocks.starts[-1] > 0.8 * problem.max_rank:
        return []
    everything = design.fitter.removals(np.arange(blocks.starts[-1]))
    costs = everything.block_costs(blocks, waiting)
    p = p_value(costs, everything.rss, blocks.sizes[waiting], problem.rows - 1 - everything.rank)
    team = waiting[p < level].tolist()
    if not 2 <= len(team) <= design.largest_k - len(model.order):
        return []
    # There are about m² teams to find by chance, where there are m single columns.
    level /= len(waiting)
    return team if Bar(design, model.basis).p_value(blocks.terms(team), level) < level else []


def _without_redundant(order: list[int], design: Design, q: float) -> list[int]:
    fixed = len(design.kept)
    while len(order) > fixed + 1:
        model, blocks = (
            design.fitter.removals(design.blocks.terms(order)),
            design.blocks.subset(order),
        )
        costs = model.block_costs(blocks, np.arange(fixed, len(order)))
        added = np.maximum(blocks.sizes[fixed:] - 1, 1)
        p = p_value(costs, model.rss, added, design.problem.rows - 1 - model.rank)
        weakest = best_first(-p)[-1]
        if p[weakest] < q:
            break
        order = order[: fixed + weakest] + order[fixed + weakest + 1 :]
    return order
