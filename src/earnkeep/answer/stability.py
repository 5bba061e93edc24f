"""Would other rows have led to the same columns, with the same signs?"""

import logging
from typing import Any

import numpy as np
import pandas as pd

from earnkeep.config import Decision, Settings
from earnkeep.linear.fit import fit
from earnkeep.linear.problem import Problem
from earnkeep.selection.decide import decide
from earnkeep.selection.prepared import Prepared

RELATED = 0.5  # the correlation from which one column can stand in for another


def stability(
    prepared: Prepared, kept: list[int], decision: Decision, settings: Settings
) -> tuple[pd.DataFrame, dict[str, Any]]:
    """The whole decision is made again on each resample, a share of the rows without repeats."""
    sample, design, resamples = prepared.sample, prepared.design, settings.resamples
    terms, blocks = design.blocks.terms(kept), design.blocks.subset(kept)
    X = design.matrix[:, terms]
    centred = X - X.mean(axis=0)

    def contributions(problem: Problem) -> np.ndarray:
        parts = centred * fit(problem).weights
        return np.add.reduceat(parts, blocks.starts[:-1], axis=1) if kept else parts

    usual, selected, same_sign = contributions(Problem.of(X, design.y)), [], []
    for number in range(resamples.count):
        logging.getLogger(__name__).info("resample %d of %d", number + 1, resamples.count)
        rows = sample.structure.scatter(1 - resamples.share, resamples.seed + number)[0]
        columns = decide(sample.take(rows), decision, settings)[1].columns
        selected.append(np.isin(prepared.columns, columns))
        again = contributions(Problem.of(X[rows], design.y[rows]))
        same_sign.append(np.einsum("ij,ij->j", usual, again) > 0)

    chosen, sign_share = np.array(selected), np.full(len(prepared.columns), np.nan)
    sign_share[kept] = np.mean(same_sign, axis=0)
    table = pd.DataFrame(
        {
            "selected_share": chosen.mean(axis=0),
            "sign_share": sign_share,
            "swaps": _swaps(prepared, kept, chosen),
        },
        index=prepared.columns,
    )
    facts = {
        "resamples": resamples.count,
        "distinct_sets": len(np.unique(chosen, axis=0)),
        "kept_again": chosen[:, kept].mean() if kept else None,
    }
    return table, facts


def _swaps(prepared: Prepared, kept: list[int], chosen: np.ndarray) -> list[list[str]]:
    """For each block, the related blocks that resamples take in its place."""
    terms, blocks = prepared.design.problem.terms, prepared.design.blocks
    swaps: list[list[str]] = [[] for _ in prepared.columns]
    for block in kept:
        without, beside = chosen[~chosen[:, block]], chosen[chosen[:, block]]
        overlap = np.abs(terms[:, blocks.terms([block])].T @ terms).max(axis=0)
        related = np.maximum.reduceat(overlap, blocks.starts[:-1]) >= RELATED
        rarely_beside = beside.sum(axis=0) <= 0.2 * len(beside)
        stands_in = related & rarely_beside & (without.sum(axis=0) >= 2)
        for other in np.setdiff1d(np.flatnonzero(stands_in), kept):
            swaps[block].append(prepared.columns[other])
            swaps[other].append(prepared.columns[block])
    return swaps
