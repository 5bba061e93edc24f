"""Cross-validation of a whole decision: every fold chooses, shapes and fits for itself."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from earnkeep.answer.accuracy import Predictions
from earnkeep.config import Decision, Method, Settings
from earnkeep.data.sample import Sample
from earnkeep.data.studied import studied
from earnkeep.errors import LeftOut
from earnkeep.model.fitted import Model
from earnkeep.model.ranges import Ranges
from earnkeep.selection.decide import decide
from earnkeep.selection.folds import folds

# A shorter model is clearly better by two standard errors, or by this much whatever the error:
# one absurd prediction makes a loss that is no larger than its own error.
FAR_BETTER, BETTER = 0.1, 0.01
EVERY_SIZE, STEP = 30, 5  # above that many columns, shorter models are scored in such steps


def out_of_fold(
    pairs: Iterable[tuple[Sample, Sample]], predict: Callable[[Sample, Sample], np.ndarray]
) -> Predictions:
    done = [(held, predict(inner, held)) for inner, held in pairs]
    rows = replace(done[0][0], index=np.concatenate([held.index for held, _ in done]))
    return Predictions.of(rows, np.concatenate([predicted for _, predicted in done]))


@dataclass(frozen=True)
class Validation:
    whole: Predictions
    # For each fold, the predictions by the number of columns, up to the whole model's.
    paths: list[dict[int, np.ndarray]]
    tames: bool

    @classmethod
    def of(
        cls,
        sample: Sample,
        decision: Decision,
        method: Method,
        tames: bool,
        with_path: bool = False,
    ) -> Self:
        paths = []

        def predict(inner: Sample, held: Sample) -> np.ndarray:
            choice = decide(inner, decision, method)
            shorter = choice.shorter() if with_path else ()
            scored = (c for c in shorter if (k := len(c.columns)) <= EVERY_SIZE or k % STEP == 0)
            paths.append({len(c.columns): c.predict(held) for c in (choice, *scored)})
            return paths[-1][len(choice.columns)]

        return cls(out_of_fold(folds(sample, method), predict), paths, tames)

    @cached_property
    def judged(self) -> Predictions:
        """What comparisons go by."""
        return self.whole.judged(self.tames)

    def up_to(self, k: int) -> Validation:
        """Had every fold stopped at k columns."""
        paths = [
            {size: found for size, found in path.items() if size <= max(k, min(path))}
            for path in self.paths
        ]
        predicted = np.concatenate([path[max(path)] for path in paths])
        return Validation(replace(self.whole, predicted=predicted), paths, self.tames)

    @cached_property
    def clearly_better_size(self) -> int | None:
        """The best number of columns at which to stop, if going on is clearly worse."""
        gains = [
            self.up_to(k).judged.gain_over(self.judged) for k in range(max(map(max, self.paths)))
        ]
        clear = [
            k
            for k, (gain, error) in enumerate(gains)
            if gain > min(max(2 * error, BETTER), FAR_BETTER)
        ]
        return max(clear, key=lambda k: gains[k][0], default=None)


def scores_of(found: Predictions, model: Model, settings: Settings) -> dict[str, Any]:
    impossible = len(np.unique(found.rows[found.predicted < 0])) if model.never_negative else 0
    return found.headline(settings.score) | found.diagnosis() | {"impossible": impossible}


def with_ranges(model: Model, found: Predictions) -> Model:
    if not model.family.has_ranges:
        return model
    scale, distinct = model.family.range_scale(model.link), len(np.unique(found.rows))
    ranges = Ranges.of(found.actual, found.predicted, found.weights, distinct, scale)
    return replace(model, ranges=ranges)


def other_groups(sample: Sample, decision: Decision, settings: Settings) -> dict[str, Any] | None:
    """Where rows come in groups, the score for the kind of new row that the split does not hold.

    `split.by` holds out new groups. Any other split holds out new rows of known groups.
    """
    sample = studied(sample.in_file_order(), settings)
    whole = sample.whole
    if whole.times is not None or (whole.groups is None and whole.clusters is None):
        return None
    is_set = whole.groups is not None
    other = whole.within_groups() if is_set else whole.across_groups()

    def predict(inner: Sample, held: Sample) -> np.ndarray:
        return decide(replace(inner, whole=whole), decision, settings).predict(held)

    try:
        found = out_of_fold(folds(replace(sample, whole=other), settings, repeats=1), predict)
    except LeftOut:
        return None
    wild = {"without_wild": found.diagnosis()["without_wild"]}
    return {"groups": "known" if is_set else "new"} | found.headline(settings.score) | wild
