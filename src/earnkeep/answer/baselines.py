"""What a chosen model should be compared with: every column, ridge, and the mean alone."""

from dataclasses import replace
from typing import Any

import numpy as np

from earnkeep.answer.decision import cross_validated
from earnkeep.config import Settings
from earnkeep.data.sample import Sample
from earnkeep.errors import LeftOut
from earnkeep.linear.fit import fit, ridge
from earnkeep.model.fitted import Model
from earnkeep.selection.decide import OutOfFold, folds
from earnkeep.selection.prepared import Prepared


def baselines(training: Sample, settings: Settings) -> tuple[dict[str, Any], dict[str, Any]]:
    """The models as JSON, and their scores in the folds that the decisions use."""
    models = _fit(training, settings)
    try:
        fitted = [(_fit(inner, settings), held) for inner, held in folds(training, settings)]
    except LeftOut as reason:
        return _saved(models), {"left_out": str(reason)}
    rows = replace(training, index=np.concatenate([held.index for _, held in fitted]))
    facts = {}
    for name in [name for name in models if all(name in found for found, _ in fitted)]:
        predicted = np.concatenate([found[name].linear(held) for found, held in fitted])
        models[name], scores = cross_validated(models[name], OutOfFold(rows, predicted), settings)
        facts[name] = {key: scores[key] for key in ("r2", "r2_low", "r2_high", "rmse")}
    return _saved(models), facts


def _saved(models: dict[str, Model]) -> dict[str, Any]:
    return {name: model.to_json() for name, model in models.items()}


def _fit(sample: Sample, settings: Settings) -> dict[str, Model]:
    prepared = Prepared.of(sample, settings)
    problem, preparation = prepared.design.problem, prepared.preparation
    everything, models = fit(problem), {}
    if everything.rank <= problem.max_rank:
        models["all_columns"] = (preparation, everything.weights, everything.intercept)
    models["ridge"] = (preparation, *ridge(problem))
    models["mean"] = (preparation.only([]), np.empty(0), problem.target_mean)
    return {name: Model.of(sample, *parts) for name, parts in models.items()}
