"""What would improve the model. Each gain is measured by following the advice in training folds."""

import logging
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from earnkeep.answer import accuracy, remedies
from earnkeep.answer.remedies import Remedy
from earnkeep.config import Columns, Decision, Settings
from earnkeep.data.column import Kind
from earnkeep.data.infer import infer
from earnkeep.data.resample import Structure
from earnkeep.data.sample import Sample
from earnkeep.errors import InputError, LeftOut
from earnkeep.linear.additions import Additions
from earnkeep.model.fitted import in_target_units
from earnkeep.selection.bar import Bar
from earnkeep.selection.decide import decide, out_of_fold
from earnkeep.selection.prepared import Prepared
from earnkeep.study import Study, study
from earnkeep.words import config_lines

MOST_MEASURED = 4
MOST_SCREENED = 100  # columns; past that only the kept ones are tried
CLEAR_DROP = 0.02


@dataclass(frozen=True)
class Trial:
    """Out-of-fold predictions in the target's units."""

    rows: Sample
    actual: np.ndarray
    predicted: np.ndarray

    @classmethod
    def of(cls, sample: Sample, main: Decision, settings: Settings) -> Self:
        found, transform = out_of_fold(sample, main, settings), sample.schema.transform
        both = (in_target_units(x, transform) for x in (found.rows.y, found.predicted))
        return cls(found.rows, *both)

    @property
    def losses(self) -> np.ndarray:
        """Their mean is 1 − R²."""
        return np.square(self.predicted - self.actual) / (self.actual.var() or 1)

    @property
    def typical_error(self) -> float:
        return accuracy.scores(self.actual, self.predicted)["median_percent_error"]


@study(advice="finding column gain config gain_error advice")
def advice(
    frame: pd.DataFrame, sample: Sample, kept: list[str], main: Decision, settings: Settings
) -> Study:
    """`sample` is made from `frame`, the training rows or `study_rows` of them."""
    kept = [column.name for column in sample.columns if column.name in kept]
    present = Trial.of(sample, main, settings)
    hopeful = [*remedies.for_target(sample, kept), *_screened(frame, sample, kept, settings)]
    measured: list[dict[str, Any]] = []
    for remedy in hopeful:
        logging.getLogger(__name__).info("measuring: %s", remedy.text)
        try:
            trial = Trial.of(_following(remedy.patch, frame, sample, settings), main, settings)
        except InputError:
            continue  # a name is taken, or the decision's size budget leaves no room
        measured += _if_it_helps(remedy, present, trial, settings)
    best_of_each: dict[tuple[str, str], dict[str, Any]] = {}
    for row in sorted(measured, key=lambda row: -row["gain"]):
        best_of_each.setdefault((row["finding"], row["column"]), row)
    rows = [*_drift(present, sample, main, settings), *best_of_each.values()]
    return Study({"advice": rows}, {"pieces": len(rows)})


def _screened(
    frame: pd.DataFrame, sample: Sample, kept: list[str], settings: Settings
) -> list[Remedy]:
    """The few remedies whose new terms clear the noise bar beside the kept columns."""
    columns = [c.name for c in sample.columns] if len(sample.columns) <= MOST_SCREENED else kept
    options = {
        f"(option {number})": remedy
        for number, remedy in enumerate(remedies.for_columns(sample, columns, settings.max_levels))
    }
    patch = {
        "derived": {name: remedy.formula for name, remedy in options.items()},
        "nominal": [name for name, remedy in options.items() if remedy.has_levels],
    }
    wider = _following(patch, frame, sample, settings)
    usable = [name for name in (*kept, *options) if name in wider.cells]  # some come out constant
    prepared = Prepared.of(wider.only(usable), settings, keep=False)
    start = [block for block, name in enumerate(prepared.columns) if name not in options]
    model = Additions(prepared.design.problem, prepared.design.blocks, start)
    bar, level = Bar(prepared.design, model.basis), settings.noise_q / max(len(options), 1)
    gains, found = model.gains(), dict[tuple[str, str], Remedy]()
    for block in np.argsort(-gains, kind="stable"):
        if gains[block] < settings.thresholds.negligible or len(found) == MOST_MEASURED:
            break
        remedy = options[prepared.columns[block]]
        key, terms = (remedy.finding, remedy.column), prepared.design.blocks.terms([block])
        if key not in found and bar.p_value(terms, level) < level:
            found[key] = remedy
    return list(found.values())


def _following(
    patch: dict[str, Any], frame: pd.DataFrame, sample: Sample, settings: Settings
) -> Sample:
    changed = Columns(
        **settings.model_dump(include=set(Columns.model_fields)) | _lines(patch, settings)
    )
    return Sample.of(
        frame, infer(frame, sample.schema.predicted, changed, sample.layout), sample.layout
    )


def _lines(patch: dict[str, Any], settings: Settings) -> dict[str, Any]:
    """The settings that `patch` changes, each with its whole new value."""

    def combined(present: Any, more: Any) -> Any:
        if isinstance(more, str):
            return more
        if isinstance(more, dict):
            return present | more
        return (["*"] if present is None else present) + more

    return {key: combined(getattr(settings, key), more) for key, more in patch.items()}


def _if_it_helps(
    remedy: Remedy, present: Trial, trial: Trial, settings: Settings
) -> Iterator[dict[str, Any]]:
    gains = present.losses - trial.losses
    gain = gains.mean()
    error = accuracy.standard_error(gains, trial.rows.structure, trial.rows.index)
    helps = gain >= max(settings.thresholds.negligible, 2 * error)
    if remedy.finding == "log_target" and (present.predicted < 0).any():
        # Never predicting below zero is worth having even where R² does not rise.
        helps |= trial.typical_error < present.typical_error and gain > -CLEAR_DROP
    if helps:
        config = config_lines(_lines(remedy.patch, settings))
        yield _row(remedy.finding, remedy.column, gain, config, error, remedy.text)


def _drift(
    present: Trial, sample: Sample, main: Decision, settings: Settings
) -> Iterator[dict[str, Any]]:
    """Date columns on whose latest rows the model does clearly worse than on random ones."""
    dates = [column.name for column in sample.schema.columns if column.kind is Kind.DATE]
    for name in [] if settings.split.order or settings.split.by else dates:
        times = sample.values([name])[0]
        if np.isnan(times).any():
            continue
        try:
            earlier, latest = Structure(len(sample), times=times).hold_out(
                settings.split.test or settings.split.validation, settings.split.seed
            )
        except LeftOut:
            continue
        held, model = sample.take(latest), decide(sample.take(earlier), main, settings)[1].model
        both = (in_target_units(x, sample.schema.transform) for x in (held.y, model.linear(held)))
        losses = Trial(held, *both).losses
        drop, error = losses.mean() - present.losses.mean(), losses.std() / np.sqrt(len(losses))
        is_clear = drop > max(CLEAR_DROP, 2 * error)
        if is_clear or (drop > settings.thresholds.negligible and _errors_persist(present, name)):
            text = f"Test on the latest rows by {name}: random rows flatter the model"
            split = settings.split.model_dump(exclude_defaults=True) | {"order": name}
            yield _row("drift", name, -drop, config_lines({"split": split}), error, text)


def _errors_persist(trial: Trial, date: str) -> bool:
    """Whether neighbours in time share their errors, so that a random split leaks between them."""
    once = np.unique(trial.rows.index, return_index=True)[1]
    errors = (trial.predicted - trial.actual)[once]
    signs = np.sign(errors - np.median(errors))[
        np.argsort(trial.rows.values([date])[0][once], kind="stable")
    ]
    return bool(signs[1:] @ signs[:-1] > 4 * np.sqrt(len(signs)))


def _row(
    finding: str, column: str, gain: float, config: str, error: float, text: str
) -> dict[str, Any]:
    return {
        "finding": finding,
        "column": column,
        "gain": gain,
        "config": config,
        "gain_error": error,
        "advice": f"{text}.",
    }
