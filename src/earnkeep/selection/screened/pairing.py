"""The pairs worth a trial. One product, Xᵀ diag(r) X, scores them all."""

from collections import Counter
from collections.abc import Collection, Iterator

import numpy as np

from earnkeep.model.features import Feature, with_gap
from earnkeep.model.features.pair import Side, pair, smooth_side
from earnkeep.selection.screened.candidates import Candidates
from earnkeep.selection.screened.ridge import Ridge
from earnkeep.selection.screened.survey import Survey

MOST_PAIRS, FORMS_A_PAIR = 24, 2
STRONGEST = 10  # kept effects, among which pairs may bend
MOST_STRAIGHT_TERMS, MOST_LEVELS = 160, 12


def pairs(candidates: Candidates, straight: Collection[Feature]) -> list[Feature]:
    """Products of two straight sides, also of columns that are useless alone, or of two others."""
    fit = candidates.fit
    bent, lines = (
        list(_of_effects(candidates.survey, fit)),
        list(_of_straight(straight, fit.columns)),
    )
    sides = bent + [Side(feature.axes[0], feature.bases[0]) for feature in lines]
    is_straight = np.arange(len(sides)) >= len(bent)
    named = [side.axis.name if side.axis.part != "code" else side.axis.column for side in sides]
    owners = np.unique(named, return_inverse=True)[1]
    if len(set(named)) < 2:
        return []
    made = [axis.lookup(basis, axis.read(fit.terms.cells)) for axis, basis in bent]
    evidence, gains = _scores(candidates, [*made, *map(fit.terms.of, lines)])
    is_kept = np.isin([side.axis.column for side in sides], fit.columns)
    evidence -= np.where(is_kept[:, None] & is_kept, 0.5, np.log(len(sides)))
    is_open = (is_straight[:, None] == is_straight) & (owners[:, None] < owners)
    first, second = np.nonzero(is_open & (evidence > 0) & (gains > candidates.least_gain / 3))

    best, taken = [], Counter[tuple[int, int]]()
    for at in np.argsort(-evidence[first, second].round(6), kind="stable").tolist():
        taken[both := (owners[first[at]], owners[second[at]])] += 1
        if taken[both] <= FORMS_A_PAIR:
            best.append(pair(sides[first[at]], sides[second[at]]))
        if len(best) == MOST_PAIRS:
            break
    return best


def _scores(candidates: Candidates, sides: list[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    """The evidence and the gain of every product. Single precision is enough to rank them."""
    X, starts = np.vstack(sides, dtype=np.float32), np.cumsum([0, *map(len, sides)])[:-1]

    def summed(by_term: np.ndarray) -> np.ndarray:
        return np.add.reduceat(np.add.reduceat(by_term, starts, axis=0), starts, axis=1)

    squares = np.square(X * candidates.scores.astype(np.float32) @ X.T, dtype=float)
    X *= X * np.sqrt(candidates.weights, dtype=np.float32)
    lengths = (X @ X.T).astype(float) + 1e-9
    evidence = candidates.evidence(summed(squares), summed(lengths), summed(lengths**2))
    return evidence, summed(squares / lengths)


def _of_effects(survey: Survey, fit: Ridge) -> Iterator[Side]:
    """For each of the strongest effects: the effect itself, and a few smooth functions."""
    effects: dict[str, list[Feature]] = {}
    for feature in fit.expanded:
        if feature.shape not in ("pair", "gaps"):
            effects.setdefault(feature.axes[0].name, []).append(feature)
    sizes = {
        name: np.std(sum(fit.weights[f] @ fit.terms.of(f) for f in features))
        for name, features in effects.items()
    }
    for name in sorted(filter(sizes.get, effects), key=lambda name: -sizes[name])[:STRONGEST]:
        first = effects[name][0]
        side = Side(first.axes[0], first.bases[0])
        smooth = (
            smooth_side(survey.number(first.columns[0]))
            if first.shape in ("line", "curve")
            else side
        )
        if any(feature.shape == "curve" for feature in effects[name]):
            side = smooth
        at = np.append(side.axis.points, np.nan)
        values = np.sum(
            [f.axes[0].lookup(fit.weights[f] @ f.bases[0], at) for f in effects[name]], 0
        )
        yield Side(side.axis, with_gap(values[:-1], values[-1]) / sizes[name])
        if 1 < len(smooth.basis) <= MOST_LEVELS:
            yield smooth


def _of_straight(features: Collection[Feature], kept: Collection[str]) -> Iterator[Feature]:
    """Lines, few levels, and the gaps of kept columns, which another column may fill."""
    room = MOST_STRAIGHT_TERMS
    for feature in sorted(features, key=lambda feature: feature.columns[0] not in kept):
        is_idle_gap = feature.shape == "gaps" and feature.columns[0] not in kept
        if feature.size <= min(room, MOST_LEVELS) and not is_idle_gap:
            room -= feature.size
            yield feature
