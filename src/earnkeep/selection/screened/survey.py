"""One look at every column of a sample, from which its features are learned on demand."""

import re
from collections.abc import Callable, Collection
from functools import cached_property, wraps
from typing import Any

import numpy as np

from earnkeep.data.alike import agreement, labelled
from earnkeep.data.column import CATEGORIES, Kind
from earnkeep.data.group_keys import CONSTANT, MIN_GROUPS
from earnkeep.data.wild import fences
from earnkeep.model.axes import YEAR
from earnkeep.model.features import Feature
from earnkeep.model.features.curve import curve, cycle
from earnkeep.model.features.levels import levels
from earnkeep.model.features.line import Number, gaps, line
from earnkeep.selection.screened.terms import Terms

LEVERAGED = 2.0  # a column's value is pulled in sooner than it is called wild
FEWEST_CODES, ROWS_A_CODE = 5, 4
CLOCK = re.compile(r"(?i)t|time|trend|period|day|week|month|quarter|year")
ALIKE = 0.999  # the R² above which two columns may be one thing but for rounding


def _remembered[T](learn: Callable[[Survey, str], T]) -> Callable[[Survey, str], T]:
    """A feature is told apart by identity, so each is learned once."""

    @wraps(learn)
    def recall(survey: Survey, name: str) -> T:
        if (learn, name) not in survey.learned:
            survey.learned[learn, name] = learn(survey, name)
        return survey.learned[learn, name]

    return recall


class Survey:
    def __init__(self, terms: Terms, min_rows: int) -> None:
        """A column is usable if it sets `min_rows` rows apart from the others."""
        self.terms, sample = terms, terms.sample
        least = self._in_sample(min_rows)
        self.learned: dict[Any, Any] = {}
        self.columns = {column.name: column for column in sample.columns}
        self.kinds = {column.name: column.kind for column in sample.columns}
        self.numbers = [name for name, kind in self.kinds.items() if kind not in CATEGORIES]
        self._times = sample.structure.times
        self.dates = [name for name, kind in self.kinds.items() if kind is Kind.DATE]
        self._at = {name: position for position, name in enumerate(self.numbers)}
        values = sample.values(self.numbers)
        self._ordered = np.sort(values, axis=1)  # gaps go last
        self._present = present = np.count_nonzero(~np.isnan(values), axis=1)
        low, high = (fence[:, None] for fence in fences(self._ordered, LEVERAGED))
        np.clip(self._ordered, low, high, out=self._ordered)
        middle = np.maximum(np.column_stack([present - 1, present]) // 2, 0)
        medians = np.take_along_axis(self._ordered, middle, axis=1).mean(axis=1, keepdims=True)

        # Every line at once, as `line` would give it.
        np.clip(values, low, high, out=values)
        values -= medians
        values[np.isnan(values)] = 0
        self.varies = np.count_nonzero(values, axis=1) >= least
        shifts = values.mean(axis=1, keepdims=True)
        values -= shifts
        scales = np.sqrt(np.einsum("ij,ij->i", values, values) / len(sample))
        self._centres = (medians + shifts)[:, 0]
        self._scales = np.where(self.varies, scales, np.inf)
        self.lines = np.divide(values, self._scales[:, None], out=values)
        self._learn_levels_and_gaps(least)

    def _in_sample(self, rows: int) -> int:
        """How many of so many rows of the table must show."""
        return max(int(rows * self.terms.sample.share), min(rows, 2))

    def _learn_levels_and_gaps(self, least: int) -> None:
        terms, present = self.terms, self._present
        self.levels = {
            name: feature
            for name, kind in self.kinds.items()
            if kind in CATEGORIES and not np.isnan(terms.cells[name]).all()
            for feature in [levels(name, terms.cells)]
            if np.count_nonzero(np.bincount(terms.slots(feature.axes[0])) >= least) >= 2
        }
        has_gaps = np.minimum(present, len(terms) - present) >= least
        self.gaps = {n: gaps(self.number(n)) for n in np.array(self.numbers, object)[has_gaps]}
        self.usable = [
            name
            for name in self.kinds
            if name in self.levels or name in self.gaps or self.has_line(name)
        ]

    def has_line(self, name: str) -> bool:
        return name in self._at and bool(self.varies[self._at[name]])

    def number(self, name: str) -> Number:
        at = self._at[name]
        ordered = self._ordered[at, : self._present[at]]
        return Number(name, ordered, self._centres[at], self._scales[at])

    def straight(self, name: str) -> list[Feature]:
        """The features that a plain linear model gives a column."""
        found = [self.line(name) if self.has_line(name) else self.levels.get(name)]
        return [feature for feature in (*found, self.gaps.get(name)) if feature]

    def is_time(self, name: str) -> bool:
        return self.kinds[name] is Kind.DATE or self.runs_with_time(name)

    def is_trend(self, name: str) -> bool:
        return self.is_time(name) or bool(CLOCK.fullmatch(name))

    def runs_with_time(self, name: str) -> bool:
        """Whether it is the column of `split.order`, or as good as that."""
        times = self._times
        if times is None or not self.has_line(name) or not np.ptp(times):
            return False
        return bool(np.corrcoef(times, self.lines[self._at[name]])[0, 1] ** 2 > ALIKE)

    def periods(self, names: Collection[str]) -> np.ndarray | None:
        """The rows' labels by the coarsest time in which these other columns do not vary."""
        if self._times is not None or not self._periods or any(map(self.is_trend, names)):
            return None
        lines, rows = np.array([self.terms.cells[n] for n in names]), np.arange(len(self.terms))
        for labels in self._periods:
            first = np.unique(labels, return_index=True)[1][labels]
            if (agreement(lines, rows[first != rows], first[first != rows]) >= CONSTANT).all():
                return labels
        return None

    @cached_property
    def _periods(self) -> list[np.ndarray]:
        """For each time that several rows share, the coarsest first."""
        found = (labelled(self.terms.cells[name]) for name in filter(self.is_trend, self.numbers))
        shared = (labels for labels in found if MIN_GROUPS <= labels.max() + 1 <= len(labels) / 2)
        return sorted(shared, key=np.max)

    @cached_property
    def order(self) -> np.ndarray:
        """For each number, the rows by rising value."""
        return np.argsort(self.lines, axis=1)

    @cached_property
    def coded(self) -> list[str]:
        """The whole numbers that repeat enough to be levels."""
        ordered = self._ordered
        distinct = 1 + np.count_nonzero(ordered[:, 1:] > ordered[:, :-1], axis=1)
        is_thinned = self.terms.sample.whole.clusters is None  # else a key keeps its rows together
        rows_a_code = self._in_sample(ROWS_A_CODE) if is_thinned else ROWS_A_CODE
        repeats = (distinct >= FEWEST_CODES) & (distinct * rows_a_code <= self._present)
        return [
            name
            for name in np.array(self.numbers, object)[repeats & self.varies]
            if self.kinds[name] is Kind.NUMERIC and not self.is_time(name)
            if (values := self.number(name).ordered)[0] % 1 == 0
            and (values == values.round()).all()
        ]

    @_remembered
    def line(self, name: str) -> Feature:
        feature = line(self.number(name), self.is_trend(name))
        self.terms.give(feature, self.lines[None, self._at[name]])
        return feature

    @_remembered
    def curve(self, name: str) -> Feature | None:
        return curve(self.number(name))

    @_remembered
    def codes(self, name: str) -> Feature | None:
        return levels(name, self.terms.cells, "code") if name in self.coded else None

    @_remembered
    def calendar(self, name: str) -> list[Feature]:
        """Those of a date's weekday, season and hour that come round in these rows."""
        if self.kinds[name] is not Kind.DATE or not self.has_line(name):
            return []
        days = self.number(name).ordered
        span, weekday = days[-1] - days[0], levels(name, self.terms.cells, "weekday")
        return [
            feature
            for feature, comes_round in (
                (weekday, span >= 14 and len(weekday.axes[0].points) > 1),
                (cycle(name, "season"), span >= 1.25 * YEAR),
                (cycle(name, "hour"), span >= 2 and np.ptp(days % 1) > 1e-6),
            )
            if comes_round
        ]

    @_remembered
    def twins(self, name: str) -> list[str]:
        """The numbers from which this one differs by no more than the coarser one's step."""
        if not self.has_line(name):
            return []
        unexplained = 1 - np.square(self.lines @ self.lines[self._at[name]] / len(self.terms))
        return [
            other
            for at in np.flatnonzero(unexplained < 1 - ALIKE)
            if (other := self.numbers[at]) != name
            if unexplained[at] <= max(self._step(name), self._step(other), 1e-6) ** 2
        ]

    def _step(self, name: str) -> float:
        """The least distance between two values, in standard deviations."""
        steps = np.diff(self.number(name).ordered)
        return float(steps[steps > 0].min() / self._scales[self._at[name]])
