"""A decision from start to end: prepare, choose, refit. And the same inside every fold."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from earnkeep.config import Decision, Method
from earnkeep.data.sample import Sample
from earnkeep.model.fitted import Model
from earnkeep.selection import rules
from earnkeep.selection.prepared import Prepared
from earnkeep.selection.rules import HeldOut, Pick


@dataclass(frozen=True)
class Stage:
    """A pick, and the rows that it was made on."""

    prepared: Prepared
    pick: Pick

    @cached_property
    def model(self) -> Model:
        preparation = self.prepared.preparation.only(self.pick.terms)
        return Model.of(self.prepared.sample, preparation, *self.prepared.fit(self.pick.terms))

    @property
    def columns(self) -> list[str]:
        terms = self.prepared.preparation.terms
        return list(dict.fromkeys(terms[term].column for term in self.pick.terms))


def decide(
    sample: Sample, decision: Decision, method: Method, parts: tuple[Sample, Sample] | None = None
) -> tuple[Stage, Stage]:
    """The choice, and its refit on all of `sample`. They differ only under the rule `best`.

    That rule divides `sample` into fit and validation rows, unless `parts` does.
    """

    def prepare(rows: Sample) -> Prepared:
        prepared = Prepared.of(rows, method)
        if decision.whole_columns is None:
            return prepared
        return replace(
            prepared, design=prepared.design.searching(whole_columns=decision.whole_columns)
        )

    def hold_out(fitted: Prepared, others: Sample) -> HeldOut:
        return HeldOut(fitted.design, *fitted.held_out(others))

    if decision.rule == "best":
        if parts is None:
            inner, held = sample.structure.hold_out(method.split.validation, method.split.seed)
            parts = sample.take(inner), sample.take(held)
        first = prepare(parts[0])
        choice = rules.best(hold_out(first, parts[1]), decision)
        final = prepare(sample)
        refit = rules.pick_k(choice.selector, final.design, choice.k, choice.score)
        return Stage(first, choice), Stage(final, refit)

    final = prepare(sample)
    if decision.rule == "one_se":
        inner_folds = folds(sample, method, method.cross_validation.repeats)
        held_out = [hold_out(prepare(inner), held) for inner, held in inner_folds]
        pick = rules.one_se(final.design, held_out, method.cross_validation.folds, decision)
    else:
        pick = rules.in_sample(final.design, decision, decision.noise_q or method.noise_q)
    return (Stage(final, pick),) * 2


def folds(
    sample: Sample, method: Method, repeats: int | None = None
) -> Iterator[tuple[Sample, Sample]]:
    """(fit, held out) pairs. By default they repeat until `enough_rows` have been predicted."""
    settings = method.cross_validation
    sample = sample.in_file_order().at_most(method.study_rows, method.sample_seed)
    repeats = repeats or min(settings.repeats, math.ceil(settings.enough_rows / len(sample)))
    for inner, held in sample.structure.folds(settings.folds, repeats, settings.seed):
        yield sample.take(inner), sample.take(held)


@dataclass(frozen=True)
class OutOfFold:
    """Predictions, on the model's scale, by models whose choice and fit never saw the row."""

    rows: Sample
    predicted: np.ndarray


def out_of_fold(sample: Sample, decision: Decision, method: Method) -> OutOfFold:
    pairs = list(folds(sample, method))
    predicted = [decide(inner, decision, method)[1].model.linear(held) for inner, held in pairs]
    index = np.concatenate([held.index for _, held in pairs])
    return OutOfFold(replace(sample, index=index), np.concatenate(predicted))
