"""A decision among unshrunk straight lines and levels, as the textbooks make it."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from earnkeep.config import Decision, Method
from earnkeep.data.sample import Sample
from earnkeep.linear.blocks import Blocks
from earnkeep.linear.criteria import best_first
from earnkeep.linear.rows import only, times
from earnkeep.model.fitted import Model
from earnkeep.model.plain import plain_parts
from earnkeep.model.prepare import Preparation
from earnkeep.selection import rules
from earnkeep.selection.folds import folds
from earnkeep.selection.prepared import Prepared
from earnkeep.selection.rules import HeldOut, Pick


@dataclass(frozen=True)
class Plain:
    """A pick, and the rows that it was made on."""

    prepared: Prepared
    pick: Pick
    before_refit: Plain | None = None
    tames = False

    @cached_property
    def preparation(self) -> Preparation:
        return self.prepared.preparation.only(self.pick.terms)

    @property
    def columns(self) -> list[str]:
        return list(self.preparation.columns)

    @cached_property
    def fitted(self) -> tuple[np.ndarray, float]:
        """The weights of the terms, and the intercept."""
        return self.preparation.centred(*self.prepared.fit(self.pick.terms))

    @cached_property
    def model(self) -> Model:
        (weights, intercept), design = self.fitted, self.prepared.design
        X = only(design.X, self.pick.terms)
        response, linear = design.response, times(X, weights) + intercept
        problem = response.problem(X, linear)
        spent = len(linear) / max(len(linear) - len(weights) - 1, 1)
        dispersion = max(response.dispersion(linear) * spent, response.family.least_dispersion)
        inverse = np.linalg.pinv(problem.terms.T @ problem.terms, 1e-12, hermitian=True)
        information = response.working(linear)[1]
        # Unequal weights cost precision, by about Kish's factor.
        dispersion *= response.score_variance(linear).sum() / information.sum()
        covariance = dispersion * inverse / np.outer(problem.lengths, problem.lengths)
        # About the terms' weighted means, the intercept's error is independent of the others.
        sources, effects = plain_parts(self.preparation, weights, covariance, problem.means)
        model = Model.of(
            self.prepared.sample, intercept + problem.means @ weights, sources, effects
        )
        return replace(model, intercept_error=float(np.sqrt(dispersion / information.sum())))

    def predict(self, held: Sample) -> np.ndarray:
        return plain_predictions(self.preparation, *self.fitted, held)

    def shorter(self) -> Iterator[Plain]:
        """Without the column that is missed least, and so on, down to those in `keep`."""
        design, owners = self.prepared.design, self.prepared.preparation.owners
        terms, forced = np.sort(self.pick.terms), owners[design.blocks.terms(design.kept)]
        while True:
            blocks = Blocks.by_label(owners[terms])
            free = np.flatnonzero(~np.isin(owners[terms[blocks.starts[:-1]]], forced))
            if not len(free):
                return
            costs = design.fitter.removals(terms).block_costs(blocks, free)
            terms = np.delete(terms, blocks.terms([free[best_first(costs)[-1]]]))
            pick = self.pick._replace(k=len(terms), design=design.by_term(), blocks=terms)
            yield Plain(self.prepared, pick)


def plain_predictions(
    preparation: Preparation, weights: np.ndarray, intercept: float, held: Sample
) -> np.ndarray:
    """In the target's units, without the cost of making a model's tables."""
    linear = times(preparation.rows_of(held), weights) + intercept
    return Model.of(held, intercept, [], []).mean(linear, held.exposure)


def plain_choice(
    sample: Sample, decision: Decision, method: Method, parts: tuple[Sample, Sample] | None = None
) -> Plain:
    """The rule `best` divides `sample` into fit and validation rows, unless `parts` does."""

    def prepare(rows: Sample) -> Prepared:
        prepared = Prepared.of(rows.distinct(), method)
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
        return Plain(final, refit, Plain(first, choice))

    final = prepare(sample)
    if decision.rule == "one_se":
        inner_folds = folds(sample, method, method.cross_validation.repeats)
        held_out = [hold_out(prepare(inner), held) for inner, held in inner_folds]
        pick = rules.one_se(final.design, held_out, method.cross_validation.folds, decision)
    else:
        pick = rules.in_sample(final.design, decision, decision.noise_q or method.noise_q)
    return Plain(final, pick)
