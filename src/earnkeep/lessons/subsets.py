"""Every subset of a short ladder, or the best of each size of a long one, by AIC."""

from collections.abc import Iterator

import pandas as pd

from earnkeep import names
from earnkeep.config import Settings
from earnkeep.data.sample import Sample
from earnkeep.lessons.ladder import prepare_ladder, winners
from earnkeep.linear.basis import Basis
from earnkeep.linear.blocks import Blocks
from earnkeep.selection.selectors import select
from earnkeep.study import Study, study

LIST_ALL_UP_TO = 12


@study(subsets="columns size terms r2 adj_r2 aic bic proven")
def subsets(training: Sample, settings: Settings) -> Study:
    prepared = prepare_ladder(training, settings)
    design, unproven = prepared.design, frozenset[int]()
    exhaustive = len(design.blocks) <= LIST_ALL_UP_TO
    if exhaustive:
        models, ranks, rss = zip(*_every(Basis(design.problem), design.blocks, ()), strict=True)
    else:
        path = select("best_subset", design.searching(whole_columns=True))
        models, ranks, rss = tuple(path.models), tuple(path.rank), tuple(path.rss)
        unproven = path.unproven
    table = pd.DataFrame(
        {
            "columns": [names.join(prepared.columns[b] for b in sorted(m)) for m in models],
            "size": [len(model) for model in models],
            "terms": ranks,
            **design.fitter.criteria(rss, ranks),
            "proven": [len(model) not in unproven for model in models],
        }
    )
    table = table.dropna().sort_values("size", kind="stable")
    facts = {"models": len(table), "every_subset": exhaustive} | winners(table)
    by_aic = table.sort_values("aic", kind="stable", key=lambda aic: aic.round(8))
    return Study({"subsets": by_aic}, facts)


def _every(
    basis: Basis, blocks: Blocks, chosen: tuple[int, ...]
) -> Iterator[tuple[tuple[int, ...], int, float]]:
    """Depth first, so that each subset costs one more block on the factor of its parent."""
    rank = basis.rank
    yield chosen, rank, basis.rss()
    for block in range(max(chosen, default=-1) + 1, len(blocks)):
        basis.extend(blocks.terms([block]))
        yield from _every(basis, blocks, (*chosen, block))
        basis.truncate(rank)
