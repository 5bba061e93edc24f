"""What the settings keep the model from doing. Each gain is measured in the training folds."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from earnkeep.answer.accuracy import Predictions
from earnkeep.answer.decision import Decided
from earnkeep.answer.validation import Validation
from earnkeep.config import Decision, Method
from earnkeep.data.column import Kind
from earnkeep.data.resample import Structure
from earnkeep.data.sample import Sample
from earnkeep.data.studied import studied
from earnkeep.errors import LeftOut
from earnkeep.selection.decide import as_decided, decide, is_shaped
from earnkeep.study import Study, study
from earnkeep.words import config_lines

CLEAR_DROP = 0.02
ALL_SHAPES = Method.model_fields["shapes"].default


class Advice(NamedTuple):
    finding: str
    column: str
    gain: float
    config: str
    gain_error: float
    advice: str


@study(advice=" ".join(Advice._fields))
def advice(main: Decided) -> Study:
    if isinstance(main.validation, str):
        raise LeftOut(main.validation)
    present = main.validation.judged
    pieces = [*_drift(main, present), *_freedoms(main, present)]
    return Study({"advice": pieces}, {"pieces": len(pieces)})


def _freedoms(main: Decided, present: Predictions) -> Iterator[Advice]:
    """What the default would choose by itself, and these settings forbid."""
    sample, settings, decision = main.sample, main.settings, main.decision
    own: dict[str, Any] = {
        "rule": "screened",
        "selectors": ["forward"],
        "k": None,
        "whole_columns": True,
    }
    if is_shaped(decision, settings):
        own = {}
    options: list[tuple[str, str, dict[str, Any], Sample, Decision]] = []
    if own or set(as_decided(decision, settings).shapes) != set(ALL_SHAPES):
        own["shapes"] = ALL_SHAPES
        patch = {"decisions": {"main": own}}
        options.append(
            (
                "shapes",
                "Let the model have curves and pairs.",
                patch,
                sample,
                decision.model_copy(update=own),
            )
        )
    if sample.schema.transform == "none" and is_shaped(decision, settings) and sample.y.min() >= 0:
        open_scale = replace(sample, schema=replace(sample.schema, transform=None))
        text = f"Let the scale of {sample.schema.target} be chosen."
        options.append(("scale", text, {"transform": None}, open_scale, decision))
    for finding, text, patch, rows, changed in options:
        trial = Validation.of(rows, changed, settings, main.choice.tames).judged
        gain, error = trial.gain_over(present)
        if gain >= max(settings.thresholds.negligible, 2 * error):
            yield Advice(finding, sample.schema.target, gain, config_lines(patch), error, text)


def _drift(main: Decided, present: Predictions) -> Iterator[Advice]:
    """Date columns on whose latest rows the model does clearly worse than on random ones."""
    settings, split = main.settings, main.settings.split
    sample = studied(main.sample.distinct(), settings)
    dates = [column.name for column in sample.schema.columns if column.kind is Kind.DATE]
    for name in [] if split.order or split.by else dates:
        times = sample.values([name])[0]
        if np.isnan(times).any():
            continue
        try:
            parts = Structure(len(sample), times=times).hold_out(
                split.test or split.validation, split.seed
            )
        except LeftOut:
            continue
        earlier, latest = map(sample.take, parts)
        predicted = decide(earlier, main.decision, settings).predict(latest)
        late = Predictions.of(latest, predicted).judged(main.choice.tames)
        # Against the same variation, or a trend that holds would look like drift.
        losses = late.losses * late.null_deviances.mean() / (present.null_deviances.mean() or 1)
        # A calm last stretch would hide it, so the folds' loss on that stretch counts too.
        when = main.sample.values([name])[0][np.searchsorted(main.sample.positions, present.rows)]
        is_late = when > times[parts[0]].max()
        on_late = present.losses[is_late].sum() / present.weights[is_late].sum()
        error = losses.std() / np.sqrt(len(losses))
        drop = losses.mean() - min(present.losses.mean(), on_late + error)
        is_clear, is_slight = (
            drop > max(CLEAR_DROP, 2 * error),
            drop > settings.thresholds.negligible,
        )
        if is_clear or (is_slight and _errors_persist(present, when)):
            text = f"Test on the latest rows by {name}: random rows flatter the model."
            ordered = split.model_dump(exclude_defaults=True) | {"order": name}
            yield Advice(
                "drift",
                name,
                late.score - present.score,
                config_lines({"split": ordered}),
                error,
                text,
            )


def _errors_persist(present: Predictions, times: np.ndarray) -> bool:
    """Whether neighbours in time share their errors, so that a random split leaks between them."""
    once = np.unique(present.rows, return_index=True)[1]
    errors = (present.predicted - present.actual)[once]
    signs = np.sign(errors - np.median(errors))[np.argsort(times[once], kind="stable")]
    return bool(signs[1:] @ signs[:-1] > 4 * np.sqrt(len(signs)))
