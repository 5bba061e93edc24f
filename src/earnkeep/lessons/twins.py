"""Columns that say the same thing, and what that does to their weights."""

from collections.abc import Iterable, Iterator
from functools import reduce
from itertools import combinations, combinations_with_replacement
from typing import Any, TypedDict

import numpy as np
import pandas as pd

from earnkeep import names
from earnkeep.config import Settings
from earnkeep.data.column import CATEGORIES
from earnkeep.data.sample import Sample
from earnkeep.errors import InputError, LeftOut
from earnkeep.lessons.scope import need_least_squares
from earnkeep.linear.basis import Basis
from earnkeep.linear.blocks import Blocks
from earnkeep.linear.explain import explain
from earnkeep.linear.fit import fit
from earnkeep.linear.problem import Problem
from earnkeep.linear.removals import Removals
from earnkeep.model.prepare import Preparation, Term
from earnkeep.model.verbatim import Verbatim
from earnkeep.selection.prepared import with_weight
from earnkeep.study import Study, study

PROPORTIONAL = 0.99
MOST_SETS, MOST_MEMBERS = 6, 6
TILE = 256
SINGULAR = 1e18  # stands for an infinite condition number


class Facts(TypedDict):
    detected: bool
    sets: dict[str, dict[str, Any]]  # the rows of the table `twins`
    sets_left_out: list[str]


@study(
    twins="set columns rows rank condition_raw condition_standardized exact prediction_gap",
    correlations="set column other r",
    halves="set split half term weight weight_alone",
    twin_weights="set term weight low high negative halves alone_low alone_high alone_negative",
    twin_pairs="set column other ratio weight low high",
)
def twins(training: Sample, settings: Settings) -> Study:
    need_least_squares(training)
    fit_rows = with_weight(training).fit_rows()
    sets = settings.twins
    if sets is None:
        sets = detect(fit_rows.at_most(settings.study_rows, settings.sample_seed), settings)
    if not sets:
        raise LeftOut("no numeric column is nearly a copy of others")
    tables: dict[str, list[dict[str, Any]]] = {}
    too_small = []
    for name, wanted in sets.items():
        sample = _complete_rows(fit_rows, wanted, f"twins.{name}")
        if len(sample) < 2 * (len(sample.columns) + 2):
            too_small.append(name)
            continue
        for table, row in _examine(sample, settings):
            tables.setdefault(table, []).append({"set": name} | row)
    if not tables:
        raise LeftOut("too few rows are complete in each set of twins")
    facts: Facts = {
        "detected": settings.twins is None,
        "sets": {row["set"]: row for row in tables["twins"]},
        "sets_left_out": too_small,
    }
    return Study(tables, dict(facts))


def detect(sample: Sample, settings: Settings) -> dict[str, list[str]]:
    """Sets of numeric columns in which one is mostly explained by the others; tightest first."""
    numbers = sample.only(c.name for c in sample.columns if c.kind not in CATEGORIES)
    preparation = Preparation.fit(numbers, settings.min_level_rows, settings.max_levels)
    preparation = preparation.only(i for i, t in enumerate(preparation.terms) if t.role == "value")
    columns = list(preparation.columns)
    if len(columns) < 2:
        return {}
    problem, everyone = (
        Problem.of(preparation.rows_of(sample), sample.y, sample.weights),
        np.arange(len(columns)),
    )
    if len(columns) <= problem.rows / 2:
        shares = 1 - 1 / Removals(problem, everyone).inflation()
    else:  # any column is a sum of the others, so only pairs mean anything
        shares = _closest_shares(problem.terms)

    sets: dict[str, list[str]] = {}
    placed, enough = set[int](), settings.thresholds.twin
    # Later columns first: a copy has the longer name, and is explained by its original.
    for term in np.argsort(shares.round(9), kind="stable")[::-1].tolist():
        if shares[term] < enough or len(sets) == MOST_SETS:
            break
        if term not in placed:
            among = np.delete(everyone, term).tolist()
            blocks, own = Blocks.singles(len(columns)), np.array([term])
            parts, share = explain(problem, blocks, own, among, enough, MOST_MEMBERS - 1)
            if share >= enough:
                placed.update([term, *parts])
                members = [columns[at] for at in sorted([term, *parts])]
                sets[names.join(members)] = members
    return sets


def _closest_shares(terms: np.ndarray) -> np.ndarray:
    """Each term's largest r² with another. Each pair is met once, in a tile that fits the cache."""
    closest = np.zeros(terms.shape[1])
    tiles = [slice(start, start + TILE) for start in range(0, len(closest), TILE)]
    for some, others in combinations_with_replacement(tiles, 2):
        r = np.abs(terms[:, some].T @ terms[:, others])
        if some == others:
            np.fill_diagonal(r, 0)
        np.maximum(closest[some], r.max(axis=1), out=closest[some])
        np.maximum(closest[others], r.max(axis=0), out=closest[others])
    return closest**2


def _complete_rows(fit_rows: Sample, wanted: list[str], setting: str) -> Sample:
    columns = fit_rows.schema.roster.usable(wanted, setting)
    sample = fit_rows.only(columns)
    if nominal := [column.name for column in sample.columns if column.kind in CATEGORIES]:
        raise InputError(f"{setting}: twins are numeric columns, and {nominal[0]!r} has levels")
    has_gaps = [np.isnan(block.values(columns)).any(axis=0) for block in sample.blocks()]
    return sample.take(~np.concatenate(has_gaps))


def _examine(sample: Sample, settings: Settings) -> Iterator[tuple[str, dict[str, Any]]]:
    columns = [column.name for column in sample.columns]
    raw = Verbatim([Term(name, name, "value", len(sample)) for name in columns])
    problem = Problem.of(raw.rows_of(sample), sample.y, sample.weights)
    weights = fit(problem).weights
    yield "twins", {"columns": names.join(columns)} | _conditioning(problem, sample, weights)

    together = np.column_stack([problem.terms, problem.target])
    r, labels = together.T @ together, [*columns, sample.schema.target]
    for i, j in combinations(range(len(labels)), 2):
        yield "correlations", {"column": labels[i], "other": labels[j], "r": r[i, j]}

    halves = _halves(sample.at_most(settings.study_rows, settings.sample_seed), columns, settings)
    for row in halves.to_dict("records"):
        yield "halves", row
    joint, alone = (
        halves[name].to_numpy().reshape(-1, len(columns)).T for name in ("weight", "weight_alone")
    )
    for term, weight, beside, single in zip(columns, weights, joint, alone, strict=True):
        row = {"term": term, "weight": weight, "halves": len(beside)}
        yield "twin_weights", row | _spread(beside) | _spread(single, "alone_")
    for i, j in combinations(range(len(columns)), 2):
        if abs(r[i, j]) >= PROPORTIONAL:
            ratio = r[i, j] * problem.lengths[j] / problem.lengths[i]
            pair = {"column": columns[i], "other": columns[j], "ratio": ratio}
            combined = {"weight": weights[i] + ratio * weights[j]}
            yield "twin_pairs", pair | combined | _spread(joint[i] + ratio * joint[j])


def _conditioning(problem: Problem, sample: Sample, weights: np.ndarray) -> dict[str, Any]:
    independent = np.array(Basis(problem, np.arange(len(weights))).independent, dtype=int)
    fewer = fit(problem, independent).weights

    def blocks(centres: np.ndarray | float) -> Iterator[np.ndarray]:
        columns = [column.name for column in sample.columns]
        return (block.values(columns).T - centres for block in sample.blocks())

    gaps = (X @ weights - X[:, independent] @ fewer for X in blocks(problem.means))
    standardized = (X / problem.lengths * np.sqrt(problem.rows) for X in blocks(problem.means))
    return {
        "rows": problem.rows,
        "rank": len(independent) + 1,
        "condition_raw": _condition(blocks(0.0)),
        "condition_standardized": _condition(standardized),
        "exact": len(independent) < len(weights),
        "prediction_gap": max(np.abs(gap).max() for gap in gaps),
    }


def _condition(blocks: Iterable[np.ndarray]) -> float:
    """Of these rows beside a column of ones. A triangle has the singular values of its rows."""
    designs = (np.column_stack([np.ones(len(X)), X]) for X in blocks)
    whole = reduce(lambda *both: np.asarray(np.linalg.qr(np.vstack(both), mode="r")), designs)
    return min(np.linalg.cond(whole), SINGULAR)


def _halves(sample: Sample, columns: list[str], settings: Settings) -> pd.DataFrame:
    rows = []
    for split in range(settings.halves.splits):
        for half, positions in enumerate(
            sample.structure.scatter(0.5, settings.halves.seed + split)
        ):
            part = sample.take(positions)
            problem = Problem.of(part.values(columns).T, part.y, part.weights)
            alone = problem.in_units(problem.correlations())[0]
            weights = zip(columns, fit(problem).weights, alone, strict=True)
            rows += [(split, half, *weight) for weight in weights]
    return pd.DataFrame(rows, columns=["split", "half", "term", "weight", "weight_alone"])


def _spread(weights: np.ndarray, prefix: str = "") -> dict[str, Any]:
    spread = {"low": weights.min(), "high": weights.max(), "negative": (weights < 0).sum()}
    return {prefix + name: value for name, value in spread.items()}
