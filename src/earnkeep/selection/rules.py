"""The rules for k. Each takes a decision's selectors, and names one model of one of them."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from earnkeep.config import Decision
from earnkeep.errors import InputError
from earnkeep.linear.basis import Basis
from earnkeep.linear.rows import Rows
from earnkeep.selection import stepwise
from earnkeep.selection.design import Design
from earnkeep.selection.path import Path
from earnkeep.selection.response import Response
from earnkeep.selection.selectors import SELECTORS, as_seen_by, select


class Pick(NamedTuple):
    selector: str
    k: int  # as the decision lists it, so perhaps more than there are blocks
    design: Design
    blocks: np.ndarray
    score: dict[str, Any]
    proven: bool = True

    @property
    def terms(self) -> np.ndarray:
        return self.design.blocks.terms(self.blocks)


class HeldOut(NamedTuple):
    design: Design
    X: Rows
    response: Response


def pick_k(selector: str, design: Design, k: int, score: dict[str, Any]) -> Pick:
    largest = max(k, len(as_seen_by(selector, design).kept))
    return _pick(selector, select(selector, design.searching(max_k=largest)), k, score)


def in_sample(design: Design, decision: Decision, q: float) -> Pick:
    """Rules that need no held-out rows. Between selectors, the noise rules go by BIC."""
    if decision.rule in ("aic", "bic"):
        picks = [_by_criterion(name, design, decision) for name in decision.selectors]
    else:
        picks = [_by_bar(name, design, decision, q) for name in decision.selectors]
    return min(picks, key=lambda pick: (round(pick.score["score"], 6), pick.k))


def best(held_out: HeldOut, decision: Decision) -> Pick:
    """The highest validation R² to three decimals; then the smallest k, then the first listed."""
    picks = []
    for selector in decision.selectors:
        path = _path(selector, held_out.design, decision)
        sizes = _sizes(path, decision)
        r2 = held_out.response.explained(path.deviances(*held_out[1:]))[path.position(sizes)]
        at = best_position(r2)
        picks.append(
            _pick(selector, path, sizes[at], {"measure": "r2_validation", "score": r2[at]})
        )
    return min(picks, key=lambda pick: (-np.round(np.nan_to_num(pick.score["score"]), 3), pick.k))


def best_position(r2_by_rising_k: np.ndarray) -> int:
    return int(np.argmax(np.round(r2_by_rising_k, 3)))


def one_se(design: Design, folds: Sequence[HeldOut], count: int, decision: Decision) -> Pick:
    """The smallest k whose pooled error is within one standard error of the lowest.

    Repeats steady the estimate but bring no new rows, so the error is that of `count` folds.
    """
    rows = np.array([len(fold.response) for fold in folds])
    options, errors = [], []
    for selector in decision.selectors:
        paths = [_path(selector, fold.design, decision) for fold in folds]
        sizes = _sizes(max(paths, key=lambda path: path.k[-1]), decision)
        options += [(k, selector) for k in sizes.tolist()]
        by_fold = zip(paths, folds, strict=True)
        errors.append([p.deviances(f.X, f.response)[p.position(sizes)] for p, f in by_fold])
    by_option = np.hstack(errors)
    pooled = by_option.sum(axis=0) / rows.sum()
    lowest = np.argmin(pooled)
    spread = np.std(by_option[:, lowest] / rows, ddof=len(folds) > 1) / np.sqrt(count)
    null = np.nan_to_num(design.response.null_deviance, nan=1.0) / len(design.y)
    near = np.flatnonzero(pooled <= pooled[lowest] + spread + 1e-12 * null)
    winner = min(near, key=lambda option: options[option][0])
    k, selector = options[winner]
    score = {"measure": "r2_cross_validated", "score": 1 - pooled[winner] / null}
    return pick_k(selector, design, k, score)


def _by_criterion(selector: str, design: Design, decision: Decision) -> Pick:
    path = _path(selector, design, decision)
    sizes = _sizes(path, decision)
    scores = path.criteria()[decision.rule][path.position(sizes)]
    at = np.argmin(np.round(scores, 6))
    return _pick(selector, path, sizes[at], {"measure": decision.rule, "score": scores[at]})


def _by_bar(selector: str, design: Design, decision: Decision, q: float) -> Pick:
    seen = as_seen_by(selector, design.searching(max_k=decision.max_k))
    _check_budget(seen, decision)
    screened = decision.rule == "screened"
    levels = (stepwise.screened_levels if screened else stepwise.noise_levels)(seen, q)
    is_open = decision.k is None and len(seen.kept) <= seen.problem.max_rank
    if is_open and SELECTORS[selector].ranks_by_weight:
        ranking = select(selector, design).models[-1]
        order = stepwise.forward_to_bar(seen, levels, ranking)
        pick = Pick(selector, len(order), seen, np.array(order, dtype=int), {})
    elif is_open and selector == "forward":
        if screened:
            order = stepwise.forward_with_second_thoughts(seen, levels, q)
        else:
            order = stepwise.forward_to_bar(seen, levels)
        pick = Pick(selector, len(order), seen, np.array(order, dtype=int), {})
    else:
        path = _path(selector, design, decision)
        sizes, stop = _sizes(path, decision), path.k[stepwise.along_path(path, levels)]
        pick = _pick(selector, path, sizes[sizes <= stop].max(initial=sizes[0]), {})
    basis = Basis(design.problem, pick.terms)
    bic = seen.fitter.criteria(seen.fitter.whole(basis).rss[0], basis.rank)["bic"]
    return pick._replace(score={"measure": "bic", "score": float(bic)})


def _path(selector: str, design: Design, decision: Decision) -> Path:
    seen = as_seen_by(selector, design)
    _check_budget(seen, decision)
    limits = [k for k in (decision.max_k, decision.k and max(decision.k)) if k is not None]
    largest = max(min(limits), len(seen.kept)) if limits else None
    return select(selector, design.searching(max_k=largest))


def _check_budget(design: Design, decision: Decision) -> None:
    if decision.max_k is not None and decision.max_k < len(design.kept):
        raise InputError(f"max_k is {decision.max_k}, but `keep` alone takes {len(design.kept)}")


def _sizes(path: Path, decision: Decision) -> np.ndarray:
    sizes = path.k if decision.k is None else np.unique(decision.k)
    return sizes if decision.max_k is None else sizes[sizes <= decision.max_k]


def _pick(selector: str, path: Path, k: int, score: dict[str, Any]) -> Pick:
    blocks = path.models[path.position(k)]
    return Pick(selector, int(k), path.design, blocks, score, len(blocks) not in path.unproven)
