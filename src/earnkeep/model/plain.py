"""Plain straight lines and levels, from a `Preparation` and its weights, as a model's parts."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby

import numpy as np

from earnkeep.data.column import CATEGORIES
from earnkeep.model.axes import Knots, Levels
from earnkeep.model.cautions import Input
from earnkeep.model.effect import Effect, Weighted
from earnkeep.model.features import Feature, with_gap
from earnkeep.model.prepare import Preparation, Term


def plain_parts(
    preparation: Preparation,
    weights: np.ndarray,
    covariance: np.ndarray | None = None,
    means: np.ndarray | None = None,
) -> tuple[list[Input], list[Effect]]:
    """With `means`, each effect is zero where its terms stand at them."""
    means = np.zeros(len(weights)) if means is None else means
    inputs, effects, terms = [], [], preparation.terms
    for name, positions in _by_column(preparation):
        own, column = [terms[at] for at in positions], preparation.columns[name]
        block = None if covariance is None else covariance[np.ix_(positions, positions)]
        if column.kind in CATEGORIES:
            gap, weighted = len(column.levels), preparation.weighted[name]
            feature = _levels(own, gap, weighted)
            inputs.append(
                Input(column, gap in weighted, None, tuple(s for s in weighted if s != gap))
            )
        else:
            feature = _line(own, means[positions])
            extents = [(t.low, t.high) for t in own if t.low is not None and t.high is not None]
            inputs.append(
                Input(column, any(t.role == "missing" for t in own), next(iter(extents), None))
            )
        feature = replace(feature, bases=(feature.bases[0] - means[positions, None],))
        effects.append(Effect.of(Weighted([feature], weights[positions], block), goes_on=True))
    return inputs, effects


def _by_column(preparation: Preparation) -> Iterator[tuple[str, list[int]]]:
    owners = preparation.owners
    for _, group in groupby(np.argsort(owners, kind="stable").tolist(), owners.__getitem__):
        positions = list(group)
        yield preparation.terms[positions[0]].column, positions


def _levels(terms: list[Term], gap: int, weighted: list[int]) -> Feature:
    """A level too rare for a weight, like an unseen one, has each term at its `fill`."""
    points = sorted(slot for slot in weighted if slot != gap)
    slots = np.array([*points, gap, -1])
    basis = np.array([np.where(np.isin(slots, weighted), slots == t.slot, t.fill) for t in terms])
    return Feature("levels", (Levels(terms[0].column, np.array(points, float)),), (basis,))


def _line(terms: list[Term], means: np.ndarray) -> Feature:
    value = next((term for term in terms if term.role == "value"), None)
    knots = np.array([0.0, 1.0])
    if value and value.low is not None and value.high is not None and value.low < value.high:
        knots = np.array([value.low, value.high])
        turn = value.centre + value.scale * means[terms.index(value)]  # of the standard error
        if value.low < turn < value.high:
            knots = np.insert(knots, 1, turn)
    bases = [
        with_gap((knots - term.centre) / term.scale, (term.fill - term.centre) / term.scale)
        if term.role == "value"
        else with_gap(0 * knots - term.centre / term.scale, (1 - term.centre) / term.scale)
        for term in terms
    ]
    return Feature(
        "line" if value else "gaps", (Knots(terms[0].column, knots),), (np.vstack(bases),)
    )
