"""The schema of a table, from its settings and its training rows alone."""

from dataclasses import replace
from typing import Any

import pandas as pd

from earnkeep import names
from earnkeep.config import Columns, Split
from earnkeep.data import derived
from earnkeep.data.alike import first_rows
from earnkeep.data.column import CATEGORIES, USABLE, Column, Kind, labels
from earnkeep.data.excerpt import Excerpt
from earnkeep.data.gap_codes import GapCode, find_gap_codes
from earnkeep.data.groups import Groups, find_groups, set_groups
from earnkeep.data.kinds import judge, ordinal
from earnkeep.data.schema import Schema
from earnkeep.data.target import Target
from earnkeep.errors import InputError

MAX_TERMS = 20_000


def infer(training: Excerpt, predicted: Target, settings: Columns, layout: pd.DataFrame) -> Schema:
    target, known = predicted.name, dict.fromkeys([*training.columns, *settings.derived])
    inputs = set()
    for name, formula in settings.derived.items():
        read = {names.find(word, training.columns) for word in derived.inputs(name, formula)}
        if target in read:
            raise InputError(f"derived.{name}: a formula that reads the target would leak it")
        inputs |= read

    def listed(setting: str, wanted: Any) -> list[str]:
        return [n for n in names.resolve_all(wanted, known, setting) if n != target]

    keep, dropped = listed("keep", settings.keep), set(listed("drop", settings.drop))
    if both := dropped.intersection(keep):
        raise InputError(f"keep: {min(both)!r} is also in `drop`")
    roles = {predicted.weight: "weight", predicted.exposure: "exposure"}
    if taken := [name for name in keep if name in roles]:
        raise InputError(f"keep: {taken[0]!r} is the {roles[taken[0]]}, and never a candidate")
    asked = listed("columns", settings.columns or []) + keep
    offered = set(asked if settings.columns is not None else [*training.columns, *asked])
    declared = dict.fromkeys(listed("numeric", settings.numeric), Kind.NUMERIC)
    declared |= dict.fromkeys(listed("nominal", settings.nominal), Kind.NOMINAL)
    orders = {
        names.resolve(name, known, "ordinal"): order for name, order in settings.ordinal.items()
    }
    grouping = names.resolve_all(settings.split.by or [], known, "split.by")

    once = first_rows(layout["copy"].to_numpy()) if "copy" in layout else slice(None)
    if target not in names.matching(settings.numeric, known):
        _check_target(find_gap_codes(target, training[target].to_numpy(float)[once]))

    def judge_one(name: str, rows: Excerpt) -> tuple[Column, str]:
        if name in roles:
            return Column(name, Kind.DROPPED), f"it is the `{roles[name]}`"
        if name in dropped:
            return Column(name, Kind.DROPPED), "listed in `drop`"
        if grouping == [name] and name not in asked:
            return Column(name, Kind.IDENTIFIER), "it names the groups of `split.by`"
        if name in orders:
            return ordinal(rows[name], orders[name], settings.match_case)
        return judge(rows, name, declared.get(name), name in keep, settings)

    judged, codes = [], []
    distinct = training.take(once)
    for name in training.columns:
        if name == target:
            continue
        column, note = judge_one(name, training)
        is_quantity = column.kind is Kind.NUMERIC or (name in dropped and name in inputs)
        may_be_coded = is_quantity and name not in declared and training.kind(name) == "f"
        if may_be_coded and (found := find_gap_codes(name, distinct[name].to_numpy())):
            column = replace(column, gap_codes=tuple(code.value for code in found))
            note += f"; a gap is written as {' or '.join(labels(column.gap_codes))}"
            codes += found
        judged.append((column, note))
    frame = training.with_derived(settings.derived, {c.name: c.gap_codes for c, _ in judged})
    judged += [judge_one(name, frame) for name in settings.derived]
    columns = [column for column, _ in judged]
    candidates = [c for c in columns if c.name in offered and c.kind is not Kind.DROPPED]
    _check_size(candidates, settings.max_levels)
    notes = {column.name: note for column, note in judged}
    dates = [name for name in training.columns if training.kind(name) == "M"]
    offer = [column.name for column in candidates]
    return Schema(
        target,
        settings.transform,
        settings.derived,
        columns,
        offer,
        keep,
        dates,
        notes,
        predicted.family,
        predicted.outcomes,
        predicted.weight,
        predicted.exposure,
        codes,
        _groups(frame.take(once), layout.iloc[once], candidates, grouping, settings.split),
    )


def _groups(
    frame: Excerpt, layout: pd.DataFrame, candidates: list[Column], by: list[str], split: Split
) -> Groups | None:
    usable = sorted((c for c in candidates if c.kind in USABLE), key=lambda column: column.name)
    if by:
        return set_groups(frame, usable, layout["group"].to_numpy(), by)
    return None if split.independent else find_groups(frame, usable)


def _check_target(codes: list[GapCode]) -> None:
    if not codes:
        return
    name, values = codes[0].column, labels(code.value for code in codes)
    rows = names.count(sum(code.rows for code in codes), "training row")
    raise InputError(
        f"the target {name!r} is {' or '.join(values)} in {rows}, far from its other values."
        f" If that stands for a gap, add {names.in_words(values)} to `read.missing`, and those rows"
        f" are left out. If it is real, list {name!r} under `numeric`."
    )


def count_terms(usable: list[Column], max_levels: int) -> int:
    return sum(min(len(c.levels), max_levels) if c.kind in CATEGORIES else 1 for c in usable)


def _check_size(candidates: list[Column], max_levels: int) -> None:
    usable = [column for column in candidates if column.kind in USABLE]
    if not usable:
        aside = names.in_words(f"{column.name} ({column.kind})" for column in candidates)
        raise InputError(f"there is no column to choose from beside the target. {aside}".strip())
    if (terms := count_terms(usable, max_levels)) > MAX_TERMS:
        raise InputError(
            f"the columns make {terms:,} terms, and the limit is {MAX_TERMS:,}."
            " Narrow them with `columns`, `drop` or `max_levels`."
        )
