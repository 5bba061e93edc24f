"""The schema of a table, from its settings and its training rows alone."""

from typing import Any

import pandas as pd

from earnkeep import names
from earnkeep.config import Columns
from earnkeep.data import derived
from earnkeep.data.column import CATEGORIES, USABLE, Column, Kind
from earnkeep.data.kinds import judge, ordinal
from earnkeep.data.schema import Schema
from earnkeep.data.target import Target
from earnkeep.errors import InputError

MAX_TERMS = 20_000


def infer(training: pd.DataFrame, predicted: Target, settings: Columns) -> Schema:
    """`training` is indexed by each row's position in the file."""
    target = predicted.name
    for name, formula in settings.derived.items():
        read = {names.find(word, training.columns) for word in derived.inputs(name, formula)}
        if target in read:
            raise InputError(f"derived.{name}: a formula that reads the target would leak it")
    frame = derived.with_derived(training, settings.derived)

    def listed(setting: str, wanted: Any) -> list[str]:
        return [n for n in names.resolve_all(wanted, frame.columns, setting) if n != target]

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
        names.resolve(name, frame.columns, "ordinal"): order
        for name, order in settings.ordinal.items()
    }
    grouping = names.resolve_all(settings.split.by or [], frame.columns, "split.by")

    judged = []
    for name, cells in frame.items():
        if name == target:
            continue
        if name in roles:
            judged.append((Column(name, Kind.DROPPED), f"it is the `{roles[name]}`"))
        elif name in dropped:
            judged.append((Column(name, Kind.DROPPED), "listed in `drop`"))
        elif grouping == [name] and name not in asked:
            judged.append((Column(name, Kind.IDENTIFIER), "it names the groups of `split.by`"))
        elif name in orders:
            judged.append(ordinal(cells, orders[name], settings.match_case))
        else:
            judged.append(judge(cells, declared.get(name), name in keep, settings))
    columns = [column for column, _ in judged]
    candidates = [c for c in columns if c.name in offered and c.kind is not Kind.DROPPED]
    _check_size(candidates, settings.max_levels)
    notes = {column.name: note for column, note in judged}
    dates = [name for name, dtype in training.dtypes.items() if dtype.kind == "M"]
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
    )


def _check_size(candidates: list[Column], max_levels: int) -> None:
    usable = [column for column in candidates if column.kind in USABLE]
    if not usable:
        aside = names.in_words(f"{column.name} ({column.kind})" for column in candidates)
        raise InputError(f"there is no column to choose from beside the target. {aside}".strip())
    terms = sum(min(len(c.levels), max_levels) if c.kind in CATEGORIES else 1 for c in usable)
    if terms > MAX_TERMS:
        raise InputError(
            f"the columns make {terms:,} terms, and the limit is {MAX_TERMS:,}."
            " Narrow them with `columns`, `drop` or `max_levels`."
        )
