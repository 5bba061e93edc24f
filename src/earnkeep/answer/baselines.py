"""What a chosen model should be compared with: every column, ridge, the mean alone, boosting."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from earnkeep.answer.accuracy import Predictions
from earnkeep.answer.validation import out_of_fold, with_ranges
from earnkeep.config import Settings
from earnkeep.data.sample import Sample
from earnkeep.errors import LeftOut
from earnkeep.linear.basis import Basis
from earnkeep.linear.fit import ridge
from earnkeep.linear.problem import LARGE, Problem
from earnkeep.linear.rows import times
from earnkeep.model.fitted import Model
from earnkeep.model.plain import plain_parts
from earnkeep.model.prepare import Preparation
from earnkeep.model.saved import from_json, to_json
from earnkeep.selection.design import Design
from earnkeep.selection.factors import Factors
from earnkeep.selection.folds import folds
from earnkeep.selection.plain import plain_predictions
from earnkeep.selection.prepared import Prepared
lazy from earnkeep.answer.boosting import Boosting

# On few rows, more steps let a level that separates the outcomes talk the penalty down.
STEPS, TALL_STEPS = 5, 12
SETTLED = 1e-5  # of the null deviance
LONGEST_STEP = 2.0  # of a row's linear predictor; from further off, a step overshoots
INFORMATION_A_TERM = 100  # about that of so many rare events
REPORTED = ("r2", "r2_low", "r2_high", "score", "score_low", "score_high", "rmse")


class Lines(NamedTuple):
    preparation: Preparation
    weights: np.ndarray
    intercept: float

    def predict(self, held: Sample) -> np.ndarray:
        return plain_predictions(*self, held)

    def model(self, sample: Sample) -> Model:
        weights, intercept = self.preparation.centred(self.weights, self.intercept)
        return Model.of(sample, intercept, *plain_parts(self.preparation, weights))


class Baselines(NamedTuple):
    models: dict[str, Any]  # each as model.json
    ridge: dict[str, Any]
    facts: dict[str, Any]  # their scores in the folds that the decisions use


def baselines(
    training: Sample, settings: Settings, habits: Mapping[str, Any], factors: Factors
) -> Baselines:
    prepared = Prepared.of(training.distinct(), settings, factors.of_set("distinct"))
    models = {name: lines.model(training) for name, lines in _fit(prepared, settings).items()}
    try:
        if prepared.design.problem.is_large:
            raise LeftOut(f"with more than {LARGE:,} terms, they are fitted only once")
        found = _in_folds(training, settings, list(models))
    except LeftOut as reason:
        facts: dict[str, Any] = {"left_out": str(reason)}
    else:
        models["ridge"] = with_ranges(models["ridge"], found["ridge"])
        facts = {name: _reported(predictions, settings) for name, predictions in found.items()}
    saved = {name: to_json(model.spelled(settings.read, habits)) for name, model in models.items()}
    return Baselines(saved, saved["ridge"], facts | _boosting_in_folds(training, settings))


def _in_folds(training: Sample, settings: Settings, models: list[str]) -> dict[str, Predictions]:
    pairs = list(folds(training, settings))
    fitted = {
        id(inner): _fit(Prepared.of(inner.distinct(), settings), settings) for inner, _ in pairs
    }

    def predictor(name: str) -> Callable[[Sample, Sample], np.ndarray]:
        return lambda inner, held: fitted[id(inner)][name].predict(held)

    names = [name for name in models if all(name in fold for fold in fitted.values())]
    return {name: out_of_fold(pairs, predictor(name)) for name in names}


def _boosting_in_folds(training: Sample, settings: Settings) -> dict[str, Any]:
    """Its cross-validated score, which is worth its time only where the test rows are too few."""
    share = settings.split.test
    if len(training) * share >= (1 - share) * max(settings.score.enough_test_rows, 1):
        return {}
    with suppress(LeftOut):
        pairs = islice(folds(training, settings), settings.cross_validation.folds)
        found = out_of_fold(pairs, lambda inner, held: Boosting.of(inner, settings).predict(held))
        return {"boosting": _reported(found, settings)}
    return {}


def baseline_scores(
    models: dict[str, Any], training: Sample, test: Sample, settings: Settings
) -> dict[str, Any]:
    """On the test rows."""
    predictors: dict[str, Callable[[Sample], np.ndarray]] = {
        name: from_json(saved).predict_sample for name, saved in models.items()
    }
    with suppress(LeftOut):
        predictors["boosting"] = Boosting.of(training, settings).predict
    return {
        name: Predictions.of(test, predict(test)).headline(settings.score)
        for name, predict in predictors.items()
    }


def _reported(found: Predictions, settings: Settings) -> dict[str, Any]:
    scores = found.headline(settings.score)
    return {key: scores[key] for key in REPORTED}


def _fit(prepared: Prepared, settings: Settings) -> dict[str, Lines]:
    design, preparation, models = prepared.design, prepared.preparation, {}
    terms, problem, response = np.arange(design.X.shape[1]), design.problem, design.response
    is_tall = len(response) > max(settings.study_rows, 10 * len(terms))
    last = _last_step(design, 0 if response.is_least_squares else TALL_STEPS if is_tall else STEPS)
    if not problem.is_large and Basis(problem, terms).rank <= problem.max_rank:
        # Where the rows say much, the unshrunk fit is so near to ridge's that one step serves both.
        information = response.working(np.full(len(response), response.null_intercept))[1].sum()
        is_near = is_tall and information > INFORMATION_A_TERM * len(terms)
        fitter = (Design.without_rows(last) if is_near else design).fitter
        models["all_columns"] = Lines(preparation, *fitter.fit(terms))
    models["ridge"] = Lines(preparation, *ridge(last))
    models["mean"] = Lines(preparation.only([]), np.empty(0), response.null_intercept)
    return models


def _last_step(design: Design, steps: int) -> Problem:
    """The least squares of ridge's last Newton step."""
    response, problem = design.response, design.problem
    linear = np.full(len(response), response.null_intercept)
    for _ in range(steps):
        weights, intercept = ridge(problem)
        change = times(design.X, weights) + intercept - linear
        if response.working(linear)[1] @ change**2 < SETTLED * response.null_deviance:
            break
        linear += change.clip(-LONGEST_STEP, LONGEST_STEP)
        problem = response.problem(design.X, linear)
    return problem
