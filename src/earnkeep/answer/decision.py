"""Carry out a named decision on the training rows, and describe the model that results."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from earnkeep import names
from earnkeep.answer import accuracy
from earnkeep.config import Decision, Settings
from earnkeep.data.column import CATEGORIES, Kind
from earnkeep.data.sample import Sample
from earnkeep.errors import InputError, LeftOut
from earnkeep.lessons.scores import alone
from earnkeep.model.fitted import Model, in_target_units
from earnkeep.model.ranges import Ranges
from earnkeep.selection.decide import OutOfFold, Stage, decide, out_of_fold


class Outcome(NamedTuple):
    choice: dict[str, Any]
    candidates: pd.DataFrame
    model: dict[str, Any]
    weights: pd.DataFrame
    examples: pd.DataFrame
    facts: dict[str, Any]


def decision(
    training: Sample, chosen: Decision, settings: Settings, habits: Mapping[str, Any]
) -> Outcome:
    """`training` comes with the noise columns if the decision asks for them."""
    fit = training.fit_rows()
    rows = chosen.rows if chosen.rows and chosen.rows <= len(fit) else None
    parts = fit.draw(rows, settings.sample_seed), training.validation_rows()
    sample = parts[0].joined(parts[1])
    choice, refit = decide(sample, chosen, settings, parts)
    if absent := [name for name in training.schema.keep if name not in refit.columns]:
        raise InputError(
            f"keep: {absent[0]!r} cannot be in a model. It is constant or free text, or its weight"
            f" would rest on fewer than {settings.min_level_rows} rows (`min_level_rows`)."
        )
    read = settings.read.model_dump(include={"missing", "decimal", "day_first"})
    own = {name: habits[at] for name in refit.model.inputs if (at := names.find(name, habits))}
    model = replace(refit.model, read=read, habits=own)
    facts = _describe(refit) | {"rule": chosen.rule, "rows": len(sample), "fit_rows": len(parts[0])}
    try:
        predicted = out_of_fold(sample, chosen, settings)
    except LeftOut as reason:
        facts["cross_validation"] = {"left_out": str(reason)}
    else:
        model, facts["cross_validation"] = cross_validated(model, predicted, settings)
    candidates = alone(choice.prepared)
    candidates["kept"] = candidates.index.isin(choice.pick.terms)
    return Outcome(
        {"rule": chosen.rule} | _describe(choice) | choice.pick.score,
        candidates.sort_values("rank"),
        model.to_json(),
        _weights(model),
        _examples(model, settings.examples),
        facts | {"priced_alike": _priced_alike(model), "intercept": model.intercept},
    )


def cross_validated(
    model: Model, found: OutOfFold, settings: Settings
) -> tuple[Model, dict[str, Any]]:
    """The model with its ranges, and the scores of the procedure that made it."""
    rows, distinct = found.rows, len(np.unique(found.rows.index))
    actual, predicted = (in_target_units(x, model.transform) for x in (rows.y, found.predicted))
    units = accuracy.units_of(rows.structure, rows.index)
    impossible = len(np.unique(rows.index[predicted < 0])) if model.never_negative else 0
    scores = (
        accuracy.scores(actual, predicted)
        | accuracy.r2_interval(actual, predicted, units, settings.score)
        | accuracy.diagnosis(actual, predicted, rows.positions)
        | {"rows": distinct, "impossible": impossible}
    )
    return replace(model, ranges=Ranges.of(rows.y, found.predicted, distinct)), scores


def _describe(stage: Stage) -> dict[str, Any]:
    pick, preparation = stage.pick, stage.prepared.preparation
    return {
        "selector": pick.selector,
        "k": len(pick.blocks),
        "columns": stage.columns,
        "terms": [preparation.terms[term].name for term in pick.terms],
        "noise_kept": sum(preparation.columns[name].kind is Kind.NOISE for name in stage.columns),
        "proven": pick.proven,
    }


def _weights(model: Model) -> pd.DataFrame:
    """`effect` is the change per unit or, for a level, against the level named in `against`."""
    terms, columns = model.preparation.terms, model.preparation.columns
    table = pd.DataFrame(
        {
            "term": [term.name for term in terms],
            "column": [term.column for term in terms],
            "weight": model.weights,
            "weight_per_unit": model.weights / [term.scale for term in terms],
            "rows": [term.rows for term in terms],
            "role": [term.role for term in terms],
            "kind": [columns[term.column].kind for term in terms],
        }
    )
    table = table.assign(effect=table["weight_per_unit"], against="")
    for name, levels in table[table["role"] == "level"].groupby("column"):
        if len(levels) == len(model.preparation.weighted[name]):
            commonest = levels.loc[levels["rows"].idxmax()]
            table.loc[levels.index, "effect"] -= commonest["weight"]
            table.loc[levels.index, "against"] = commonest["term"]
    is_log = model.transform == "log"
    table["effect_percent"] = (
        100 * (in_target_units(table["effect"], "log") - 1) if is_log else None
    )
    return table


def _priced_alike(model: Model) -> dict[str, dict[str, list[str]]]:
    """For each nominal column: the levels whose term was not kept, and those too rare for one."""
    preparation, found = model.preparation, {}
    for name, column in preparation.columns.items():
        if column.kind in CATEGORIES:
            own = {term.slot for term in preparation.terms if term.column == name}
            weighted = preparation.weighted[name]
            levels = dict(enumerate(column.levels))
            found[name] = {
                "no_term": [levels.get(slot, "missing") for slot in weighted if slot not in own],
                "rare": [level for slot, level in levels.items() if slot not in weighted],
            }
    return {name: levels for name, levels in found.items() if any(levels.values())}


def _examples(model: Model, examples: list[dict[str, Any]]) -> pd.DataFrame:
    """A column that an example leaves out counts as a gap."""
    given = pd.DataFrame(examples, dtype=object)
    absent = {name: None for name in model.inputs if not names.find(name, given.columns)}
    try:
        priced = model.predict(given.assign(**absent)) if examples else pd.DataFrame()
    except InputError as error:
        raise InputError(f"examples: {error}") from None
    priced = priced.reindex(columns=["prediction", "low", "high", "caution"])
    given = given.rename(columns={name: f"given_{name}" for name in ["example", *priced]})
    return pd.concat([given, priced], axis=1).rename_axis("example").reset_index()
