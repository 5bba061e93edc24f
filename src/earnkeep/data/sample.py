"""Training rows as numbers. Taking rows or columns copies nothing."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import pairwise
from typing import Any, NamedTuple, Protocol, Self

import numpy as np
import pandas as pd

from earnkeep.data.alike import first_rows, group_labels
from earnkeep.data.column import USABLE, Column, Kind
from earnkeep.data.excerpt import Excerpt
from earnkeep.data.noise import noise_names
from earnkeep.data.resample import Structure
from earnkeep.data.schema import Schema
from earnkeep.data.split import structure_of
from earnkeep.data.wild import fences
from earnkeep.errors import LeftOut

BLOCK_ROWS = 2**15


class Line(Protocol):
    """A column's numbers: an array, or whatever gives them up as one does."""

    def take(self, rows: np.ndarray, /, *, out: Any = ..., mode: Any = ...) -> np.ndarray: ...


def precedence(name: str) -> tuple[int, str]:
    """Between columns that tie, the shorter name wins, then the earlier in the alphabet.

    Columns are held in this order, so their order in the file never changes an answer.
    """
    return len(name), name


def encoded(rows: Excerpt, schema: Schema) -> Iterator[np.ndarray]:
    """The target, then each usable column as numbers, then the labels of any groups found."""
    yield rows[schema.target].to_numpy(float)
    rows, key = rows.with_derived(schema.derived, schema.gap_codes), []
    for column in schema.columns:
        if column.kind in USABLE:
            yield (line := column.encode(rows[column.name]))
            key += [line] if schema.groups and column.name in schema.groups.key else []
    if key:
        yield group_labels(key).astype(float)


class Fetched:
    """Some rows of a line, held from their first use."""

    def __init__(self, line: Line, rows: np.ndarray) -> None:
        self._line, self._rows = line, rows

    @cached_property
    def take(self) -> Any:
        return self._line.take(self._rows).take


class Clipped(NamedTuple):
    line: Line
    low: float
    high: float

    def take(self, rows: np.ndarray, /, *, out: Any = None, mode: Any = "raise") -> np.ndarray:
        return np.clip(self.line.take(rows, out=out, mode=mode), self.low, self.high, out=out)


@dataclass(frozen=True)
class Sample:
    schema: Schema
    columns: tuple[Column, ...]  # those in play
    index: np.ndarray  # the rows in play
    # These hold every row and column that was loaded, and are shared between samples.
    cells: dict[str, Line]
    targets: np.ndarray
    layout: pd.DataFrame  # as split.Parts.training
    whole: Structure
    tame_cells: dict[str, Line] = field(default_factory=dict)  # see `tamed`
    share: float = 1.0  # of the rows that these stand for: see `studied`

    @classmethod
    def of(cls, rows: Excerpt, schema: Schema, layout: pd.DataFrame | None = None) -> Self:
        layout = pd.DataFrame(index=rows.index) if layout is None else layout
        return cls.of_lines(encoded(rows, schema), schema, layout)

    @classmethod
    def of_lines(cls, lines: Iterable[np.ndarray], schema: Schema, layout: pd.DataFrame) -> Self:
        """The candidate columns, from what `encoded` gives; `only` reaches the others."""
        usable = {column.name: column for column in schema.columns if column.kind in USABLE}
        targets = next(rest := iter(lines))
        cells: dict[str, Line] = dict(zip(usable, rest, strict=False))
        whole = replace(structure_of(layout), clusters=next(rest, None))
        offered = sorted(usable.keys() & schema.candidates, key=precedence)
        columns = tuple(usable[name] for name in offered)
        return cls(schema, columns, np.arange(len(targets)), cells, targets, layout, whole)

    def __len__(self) -> int:
        return len(self.index)

    @cached_property
    def y(self) -> np.ndarray:
        """The target as the model sees it: its logarithm under `transform: log`."""
        return np.log(self.actual) if self.schema.transform == "log" else self.actual

    @cached_property
    def weights(self) -> np.ndarray | None:
        """Scaled to a mean of 1, so that their unit does not matter."""
        if "weight" not in self.layout:
            return None
        weights = self.layout["weight"].to_numpy()[self.index]
        return weights / weights.mean()

    @property
    def total_weight(self) -> float:
        """In the weights' own unit."""
        if "weight" not in self.layout:
            return len(self)
        return float(self.layout["weight"].to_numpy()[self.index].sum())

    @cached_property
    def offset(self) -> np.ndarray | None:
        """The logarithm of each row's exposure."""
        if "exposure" not in self.layout:
            return None
        return np.log(self.layout["exposure"].to_numpy()[self.index])

    @property
    def exposure(self) -> np.ndarray | float:
        return 1.0 if self.offset is None else np.exp(self.offset)

    @property
    def actual(self) -> np.ndarray:
        """The target in its own units."""
        return self.targets[self.index]

    @cached_property
    def structure(self) -> Structure:
        return self.whole.take(self.index)

    @property
    def positions(self) -> np.ndarray:
        """Each row's position among the file's data rows."""
        return self.layout.index.to_numpy()[self.index]

    def values(self, columns: Sequence[str], rows: slice = slice(None)) -> np.ndarray:
        """A new array, with a line for each of `columns`."""
        index = self.index[rows]
        values = np.empty((len(columns), len(index)))
        for name, line in zip(columns, values, strict=True):
            self.cells[name].take(index, out=line, mode="wrap")  # any other mode buffers
        return values

    def gathered(self) -> dict[str, np.ndarray]:
        return OnDemand(lambda name: self.values([name])[0])

    def take(self, positions: np.ndarray | slice) -> Self:
        return replace(self, index=self.index[positions])

    def slices(self, most: int = BLOCK_ROWS) -> list[slice]:
        """Of about equal length, by default short enough for any work to be done in memory."""
        count = -(-len(self) // most) or 1
        return [slice(*ends) for ends in pairwise(np.arange(count + 1) * len(self) // count)]

    def blocks(self) -> Iterable[Self]:
        return [self] if len(self) <= BLOCK_ROWS else map(self.take, self.slices())

    def tamed(self, names: Iterable[str]) -> Self:
        """With these columns' wild values, among all the loaded rows, pulled in."""
        cells = dict(self.cells)
        for name in names:
            if name not in self.tame_cells:
                ordered = np.sort(cells[name].take(np.arange(len(self.targets))))
                (low,), (high,) = fences(ordered[None])
                self.tame_cells[name] = Clipped(cells[name], low, high)
            cells[name] = self.tame_cells[name]
        return replace(self, cells=cells)

    def distinct(self) -> Self:
        """With one row of each set of copies: the first of those in play."""
        if self.whole.copies is None:
            return self
        return self.take(first_rows(self.whole.copies[self.index]))

    def in_file_order(self) -> Self:
        is_so = (self.index[1:] >= self.index[:-1]).all()
        return self if is_so else replace(self, index=np.sort(self.index))

    def joined(self, other: Self) -> Self:
        """With `other`, which shares no row with this, in file order."""
        return replace(self, index=np.flatnonzero(self._is_in_play() | other._is_in_play()))

    def at_most(self, rows: int, seed: int) -> Self:
        """These rows in their order or, if they are more than `rows`, a seeded sample."""
        if len(self) <= rows:
            return self
        return self.take(np.sort(self.structure.draw(rows, seed))).on_its_own()

    def fit_rows(self) -> Self:
        """In the order that the split returned them."""
        by_turn = self.layout["by_turn"].to_numpy()
        is_fit = self._is_in_play() & ~self.layout["is_validation"].to_numpy()
        return replace(self, index=by_turn[is_fit[by_turn]].astype(np.intp))

    def draw(self, rows: int | None, seed: int) -> Self:
        """A sample of `rows` fit rows, in the order drawn; all of them for None."""
        if rows is None:
            return self
        if rows > len(self):
            raise LeftOut(f"row counts above the {len(self):,} fit rows that there are")
        return self.take(self.structure.draw(rows, seed))

    def validation_rows(self) -> Self:
        is_validation = self._is_in_play() & self.layout["is_validation"].to_numpy()
        return replace(self, index=np.flatnonzero(is_validation))

    def only(self, names: Iterable[str]) -> Self:
        """These columns, in this order."""
        known = {column.name: column for column in (*self.schema.columns, *self.columns)}
        return replace(self, columns=tuple(known[name] for name in names))

    def with_noise(self, noise: Sequence[Line]) -> Self:
        """Offer noise columns too, each given for every loaded row."""
        named = noise_names(len(noise), (column.name for column in self.schema.columns))
        columns = self.columns + tuple(Column(name, Kind.NOISE) for name in named)
        return replace(
            self, columns=columns, cells=self.cells | dict(zip(named, noise, strict=True))
        )

    def on_its_own(self, stand_for: np.ndarray | None = None) -> Self:
        """As if no other rows were loaded. Cells that lie far apart are then fetched only once.

        A row that is to `stand_for` more rows than another weighs as much more.
        """
        layout = self.layout.drop(columns="by_turn", errors="ignore").iloc[self.index]
        if stand_for is not None:
            layout = layout.assign(weight=stand_for * layout.get("weight", 1.0))
        return replace(
            self,
            index=np.arange(len(self)),
            cells={name: Fetched(line, self.index) for name, line in self.cells.items()},
            targets=self.actual,
            layout=layout,
            whole=self.structure,
            tame_cells={},
        )

    def _is_in_play(self) -> np.ndarray:
        """For each loaded row."""
        is_in_play = np.zeros(len(self.targets), bool)
        is_in_play[self.index] = True
        return is_in_play


class OnDemand(dict[str, np.ndarray]):
    """Cells by column, each column taken when it is first asked for."""

    def __init__(self, take: Callable[[str], np.ndarray]) -> None:
        self._take = take

    def __missing__(self, name: str) -> np.ndarray:
        return self.setdefault(name, self._take(name))
