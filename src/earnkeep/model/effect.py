"""An effect: what one column, or one pair, adds to a prediction, as a table of values."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from typing import NamedTuple, Self

import numpy as np

from earnkeep.model.axes import Axis, Cells, Knots
from earnkeep.model.cautions import Caution
from earnkeep.model.features import Feature, Shape

PAIRED_TREND = 5  # times its fitted range, that a trend goes on in a pair


class Weighted(NamedTuple):
    """Features with their fitted weights, and the covariance of those where it is known."""

    features: Sequence[Feature]
    weights: np.ndarray
    covariance: np.ndarray | None  # of counted levels, its diagonal


@dataclass(frozen=True, eq=False)
class Effect:
    shape: Shape
    axes: tuple[Axis, ...]
    values: np.ndarray  # a dimension for each axis, and along it an entry for each slot
    errors: np.ndarray | None = None  # standard errors of the values

    @classmethod
    def of(cls, fitted: Weighted, reach: Iterable[float] = (), goes_on: bool = False) -> Self:
        """The sum of features over the same columns, on the knots of them all.

        A line among them is drawn on to the knots in `reach`, and for ever if it `goes_on`.
        """
        features, weights, covariance = fitted
        shape = max(
            (feature.shape for feature in features), key=lambda s: (s != "gaps", s != "line")
        )
        if features[0].is_counted:
            errors = None if covariance is None else np.sqrt(covariance)
            return cls(shape, features[0].axes, weights, errors)
        same = [sorted(feature.axes, key=_name) for feature in features]
        axes = tuple(_merged(group, reach, goes_on) for group in zip(*same, strict=True))
        tables = np.concatenate([_moved(feature, axes).tables() for feature in features])
        flat, slots = tables.reshape(len(weights), -1), tables.shape[1:]
        if covariance is None:
            return cls(shape, axes, (weights @ flat).reshape(slots))
        variances = np.einsum("ij,ij->j", flat, covariance @ flat).clip(0)
        return cls(shape, axes, (weights @ flat).reshape(slots), np.sqrt(variances).reshape(slots))

    @property
    def columns(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(axis.column for axis in self.axes))

    @property
    def name(self) -> str:
        return " × ".join(axis.name for axis in self.axes)

    def at(self, cells: Cells, table: np.ndarray | None = None) -> np.ndarray:
        """Its value in each row, or that of another table over its axes."""
        *first, last = self.axes
        found = last.lookup(self.values if table is None else table, last.read(cells))
        for axis in first:
            shares = axis.lookup(np.eye(axis.slots), axis.read(cells))
            found = np.einsum("ij,ij->j", shares, found)
        return found

    def cautions(self, cells: Cells) -> Iterator[Caution]:
        """A number that is taken as levels has unseen levels too."""
        if len(self.axes) == 1 and (axis := self.axes[0]).part == "code":
            unseen = axis.nearest(axis.read(cells)) > axis.gap
            yield Caution("unseen_level", unseen, f"{axis.column} has an unseen level")


def by_columns(features: Iterable[Feature]) -> list[list[Feature]]:
    """The features that make one effect each. Pairs come last."""
    groups: dict[frozenset[tuple[str, str]], list[Feature]] = {}
    for feature in features:
        groups.setdefault(frozenset(map(_name, feature.axes)), []).append(feature)
    return sorted(groups.values(), key=lambda group: len(group[0].axes))


def _name(axis: Axis) -> tuple[str, str]:
    return axis.column, axis.part


def _merged(axes: Sequence[Axis], reach: Iterable[float], goes_on: bool) -> Axis:
    if not isinstance(axes[0], Knots):
        return axes[0]
    trends = [axis for axis in axes if isinstance(axis, Knots) and axis.goes_on]
    if trends and not goes_on:  # in a pair, whose table has edges
        low, high = trends[0].points[[0, -1]]
        reach = [low - PAIRED_TREND * (high - low), high + PAIRED_TREND * (high - low)]
    points = reduce(np.union1d, [axis.points for axis in axes], np.array([*reach], float))
    return replace(axes[0], points=points, goes_on=goes_on)


def _moved(feature: Feature, axes: Sequence[Axis]) -> Feature:
    """The same terms on axes with more knots."""
    own = {
        _name(axis): (axis, basis) for axis, basis in zip(feature.axes, feature.bases, strict=True)
    }
    bases = []
    for new in axes:
        axis, basis = own[_name(new)]
        if isinstance(axis, Knots):
            axis = replace(axis, goes_on=axis.goes_on or feature.shape == "line")
            basis = axis.lookup(basis, np.append(new.points, [np.nan, np.nan]))
        bases.append(basis)
    return Feature(feature.shape, tuple(axes), tuple(bases))
