"""Columns to terms. Everything here is learned from exactly the rows that a model is fitted on."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from functools import cached_property, partial
from itertools import groupby, pairwise
from typing import Any, Literal, NamedTuple, Self

import numpy as np

from earnkeep.data.column import CATEGORIES, Column, Kind
from earnkeep.data.sample import Sample
from earnkeep.linear.rows import Levels

CHUNK_CELLS = 2**16  # few enough to stay in the cache through every step
PROBES = 2**14  # rows
MANY_LEVELS = 300  # from here on, counting pairs of levels beats multiplying them out
STANDARDIZED = Kind.NUMERIC, Kind.DATE
# Makes a new array with a line of encoded cells for each named column.
Values = Callable[[Sequence[str]], np.ndarray]


class Term(NamedTuple):
    name: str
    column: str
    role: Literal["value", "missing", "level"]
    rows: int  # that hold this level, this gap, or any value
    fill: float = 0.0  # where a row gives nothing to go by: the median, or the level's share
    centre: float = 0.0
    scale: float = 1.0
    slot: int | None = None  # of a level: see `slots`
    low: float | None = None  # of a value: its range, less the outermost thousandth at each end
    high: float | None = None


@dataclass(frozen=True)
class Preparation:
    columns: dict[str, Column]
    terms: list[Term]  # a column's terms are neighbours
    weighted: dict[str, list[int]]  # for each nominal column, the slots that have a term

    @classmethod
    def fit(
        cls,
        sample: Sample,
        min_level_rows: int,
        max_levels: int,
        moments: Mapping[str, tuple[float, float]] | None = None,
    ) -> Self:
        """`moments` are the mean and standard deviation of columns that have no gaps.

        Their medians and ranges, on which no fit depends, are then read off a few of the rows.
        """
        # Noise goes in as it is, so there is nothing to learn.
        found = {
            column.name: [Term(column.name, column.name, "value", len(sample))]
            for column in sample.columns
            if column.kind is Kind.NOISE
        }
        weighted = {}
        numbers = [c for c in sample.columns if c.kind not in (Kind.NOISE, *CATEGORIES)]
        if moments:
            known = [c for c in numbers if c.name in moments and c.kind in STANDARDIZED]
            for name, terms in _learned(sample.take(_probes(len(sample))), known, min_level_rows):
                centre, scale = moments[name]
                exact = [t._replace(rows=len(sample), centre=centre, scale=scale) for t in terms]
                found |= {name: exact} if exact else {}
        found.update(_learned(sample, [c for c in numbers if c.name not in found], min_level_rows))
        for column in sample.columns:
            if column.kind in CATEGORIES:
                codes = sample.values([column.name])[0]
                found[column.name] = _level_terms(column, codes, min_level_rows, max_levels)
                weighted[column.name] = [t.slot for t in found[column.name] if t.slot is not None]
        columns = {column.name: column for column in sample.columns if found[column.name]}
        return cls(columns, [term for name in columns for term in found[name]], weighted)

    def only(self, terms: Iterable[int]) -> Self:
        chosen = [self.terms[term] for term in terms]
        columns = {term.column: self.columns[term.column] for term in chosen}
        weighted = {name: slots for name, slots in self.weighted.items() if name in columns}
        return replace(self, columns=columns, terms=chosen, weighted=weighted)

    @cached_property
    def owners(self) -> np.ndarray:
        """For each term, the position of its column in `columns`."""
        positions = {name: position for position, name in enumerate(self.columns)}
        return np.array([positions[term.column] for term in self.terms], dtype=int)

    def transform(self, values: Values, rows: int, fitting: bool = False) -> np.ndarray:
        """A row for each row and a column for each term.

        A rare level is the average level, but in `fitting` it is none of them. Its shares would
        part two columns' coinciding levels by a sliver, and the fit would price that in millions.
        """
        prepared = np.empty((len(self.terms), rows))
        numbers = [i for i, term in enumerate(self.terms) if term.role != "level"]
        for chunk in _chunks(numbers, rows):
            prepared[chunk] = self._numbers([self.terms[i] for i in chunk], values)
        for name, run in self.level_runs:
            lookup, codes = (
                self.lookup(name, run, fitting),
                slots(self.columns[name], values([name])[0]),
            )
            lookup.take(codes, axis=1, out=prepared[run.start : run.stop], mode="wrap")
        return prepared.T

    def rows_of(self, sample: Sample, *, fitting: bool = False) -> PreparedRows:
        return PreparedRows(self, sample, fitting)

    def centred(self, weights: np.ndarray, intercept: float) -> tuple[np.ndarray, float]:
        """The same predictions, with the weights of a column's levels summing to zero."""
        weights = weights.copy()
        for name, terms in self._averaging_runs:
            if len(terms) == len(self.weighted[name]):
                intercept += weights[terms].mean()
                weights[terms] -= weights[terms].mean()
        return weights, float(intercept)

    def pools(self, rows: int) -> dict[int, list[int]]:
        """The terms of each column that prices some of its `rows` as average, under the first."""
        levels = (list(run) for _, run in self._averaging_runs)
        return {ts[0]: ts for ts in levels if sum(self.terms[t].rows for t in ts) < rows}

    def to_json(self) -> dict[str, Any]:
        return {
            "columns": [asdict(column) for column in self.columns.values()],
            "terms": [term._asdict() for term in self.terms],
            "weighted": self.weighted,
        }

    @classmethod
    def from_json(cls, saved: dict[str, Any]) -> Self:
        columns = {column["name"]: Column(**column) for column in saved["columns"]}
        return cls(columns, [Term(**term) for term in saved["terms"]], saved["weighted"])

    @cached_property
    def level_runs(self) -> list[tuple[str, range]]:
        """Each run of neighbouring terms that are levels of one column."""
        runs, start = [], 0
        for (name, role), group in groupby(self.terms, lambda term: (term.column, term.role)):
            stop = start + len(list(group))
            if role == "level":
                runs.append((name, range(start, stop)))
            start = stop
        return runs

    @property
    def _averaging_runs(self) -> list[tuple[str, range]]:
        """Those in which a level with no term is the average level, not part of a fitted rest."""
        return [(name, run) for name, run in self.level_runs if self.terms[run.start].fill]

    def lookup(self, name: str, run: range, fitting: bool) -> np.ndarray:
        """A line for each term of `run`, with its value for each of the column's `slots`."""
        terms = self.terms[run.start : run.stop]
        lookup = np.zeros((len(terms), len(self.columns[name].levels) + 2))
        if not fitting:
            lookup += np.array([term.fill for term in terms])[:, None]
            lookup[:, self.weighted[name]] = 0
        lookup[np.arange(len(terms)), np.array([term.slot for term in terms])] = 1
        return lookup

    def _numbers(self, terms: list[Term], values: Values) -> np.ndarray:
        lines = values([term.column for term in terms])
        for line, term in zip(lines, terms, strict=True):
            if self.columns[term.column].kind is Kind.ORDINAL:
                line[line < 0] = np.nan  # an unknown grade says no more than a gap
            if term.role == "missing":
                line[:] = np.isnan(line)
        fill, centre, scale = np.array([(t.fill, t.centre, t.scale) for t in terms]).T[..., None]
        if np.isnan(lines.sum()):
            np.copyto(lines, fill, where=np.isnan(lines))
        if centre.any():
            lines -= centre
        if (scale != 1).any():
            lines /= scale
        return lines


@dataclass(frozen=True)
class PreparedRows:
    """A sample's terms, made a block of rows at a time so that a tall table is held once."""

    preparation: Preparation
    sample: Sample
    fitting: bool

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.sample), len(self.preparation.terms)

    def only(self, terms: np.ndarray | slice) -> Self:
        chosen = np.arange(self.shape[1])[terms].tolist()
        return replace(self, preparation=self.preparation.only(chosen))

    def levels(self) -> Levels | None:
        runs = [run for _, run in self.preparation.level_runs]
        terms = sum(map(len, runs))
        pays = terms >= max(MANY_LEVELS, 10 * len(runs)) and self.shape[0] > self.shape[1] + 1
        return Levels(runs, self._codes) if pays and self.fitting else None

    def _codes(self, rows: slice) -> np.ndarray:
        lines, terms = [], self.preparation.terms
        for name, run in self.preparation.level_runs:
            column = self.preparation.columns[name]
            places = np.full(len(column.levels) + 2, len(run))
            places[np.array([terms[term].slot for term in run])] = range(len(run))
            lines.append(places[slots(column, self.sample.values([name], rows)[0])])
        return np.array(lines)

    def __getitem__(self, rows: slice) -> np.ndarray:
        values = partial(self.sample.values, rows=rows)
        return self.preparation.transform(values, len(self.sample.index[rows]), self.fitting)


def slots(column: Column, codes: np.ndarray) -> np.ndarray:
    """A level's position; after the last level comes the gap, and -1 is any unseen level."""
    return np.where(np.isnan(codes), len(column.levels), codes).astype(int)


def _probes(rows: int) -> np.ndarray:
    """Positions spread by the golden ratio, which no period in the rows can match."""
    return np.unique((np.arange(PROBES) * (5**0.5 - 1) / 2 % 1 * rows).astype(int))


def _chunks(items: list[Any], rows: int) -> Iterator[list[Any]]:
    size = max(1, CHUNK_CELLS // max(rows, 1))
    return (items[start : start + size] for start in range(0, len(items), size))


def _learned(
    sample: Sample, columns: list[Column], min_rows: int
) -> Iterator[tuple[str, list[Term]]]:
    for chunk in _chunks(columns, len(sample)):
        yield from _number_terms(chunk, sample.values([c.name for c in chunk]), min_rows)


def _number_terms(
    columns: list[Column], values: np.ndarray, min_rows: int
) -> Iterator[tuple[str, list[Term]]]:
    """The median-filled value and a flag for gaps, each only if enough rows bear on it."""
    rows = values.shape[1]
    present = rows - np.count_nonzero(np.isnan(values), axis=1)
    last = np.maximum(present - 1, 0)
    ranks = np.column_stack([last // 1000, last // 2, (last + 1) // 2, last - last // 1000])
    low, below, above, high = _at_ranks(values, ranks).T
    median = (below + above) / 2
    if (present < rows).any():
        np.copyto(values, median[:, None], where=np.isnan(values))
    values -= median[:, None]
    unusual = np.count_nonzero(values, axis=1)
    facts = np.column_stack([median, median + values.mean(axis=1), values.std(axis=1), low, high])

    scaling: tuple[float, float]
    for column, seen, varying, (fill, centre, scale, least, most) in zip(
        columns, present.tolist(), unusual.tolist(), facts.tolist(), strict=True
    ):
        name, share, terms = column.name, 1 - seen / rows, []
        standardize = column.kind in STANDARDIZED
        if seen and varying >= min_rows:
            scaling = (centre, scale) if standardize else (0.0, 1.0)
            terms.append(Term(name, name, "value", seen, fill, *scaling, None, least, most))
        if min(seen, rows - seen) >= min_rows:
            scaling = (share, (share * (1 - share)) ** 0.5) if standardize else (0.0, 1.0)
            terms.append(Term(f"{name}=missing", name, "missing", rows - seen, 0.0, *scaling))
        yield name, terms


def _at_ranks(lines: np.ndarray, ranks: np.ndarray) -> np.ndarray:
    """Each line's values at its rising `ranks`, with gaps last. The lines are reordered."""
    if lines.shape[1] < CHUNK_CELLS:
        lines.sort(axis=1)
    else:  # NumPy is quick only at one rank a time
        for line, wanted in zip(lines, ranks, strict=True):
            for before, rank in pairwise([-1, *np.unique(wanted)]):
                line[before + 1 :].partition(rank - before - 1)
    return np.take_along_axis(lines, ranks, axis=1)


def _level_terms(column: Column, codes: np.ndarray, min_rows: int, max_levels: int) -> list[Term]:
    counts = np.bincount(slots(column, codes), minlength=len(column.levels) + 1)
    commonest = np.sort(np.argsort(-counts, kind="stable")[:max_levels])
    weighted = commonest[counts[commonest] >= min_rows].tolist()
    if len(weighted) < 2:
        return []
    # So many levels leave a rest that is fitted as one more, and need not be like the commonest.
    has_rest = (
        np.count_nonzero(counts) > max_levels and np.delete(counts, weighted).sum() >= min_rows
    )
    shares = np.zeros(len(counts)) if has_rest else counts / counts[weighted].sum()
    labels = [*column.levels, "(empty)" if "missing" in column.levels else "missing"]
    return [
        Term(f"{column.name}={labels[s]}", column.name, "level", int(counts[s]), shares[s], slot=s)
        for s in weighted
    ]
