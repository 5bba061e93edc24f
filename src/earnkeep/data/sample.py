"""Training rows as numbers. Taking rows or columns copies nothing."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Protocol, Self

import numpy as np
import pandas as pd

from earnkeep.data import derived
from earnkeep.data.alike import first_rows, group_labels
from earnkeep.data.column import USABLE, Column, Kind
from earnkeep.data.gap_codes import without_codes
from earnkeep.data.noise import noise_names
from earnkeep.data.resample import Structure
from earnkeep.data.schema import Schema
from earnkeep.data.split import structure_of
from earnkeep.errors import LeftOut


class Line(Protocol):
    """A column's numbers: an array, or whatever gives them up as one does."""

    def take(self, rows: np.ndarray, /, *, out: Any = ..., mode: Any = ...) -> np.ndarray: ...


def precedence(name: str) -> tuple[int, str]:
    """Between columns that tie, the shorter name wins, then the earlier in the alphabet.

    Columns are held in this order, so their order in the file never changes an answer.
    """
    return len(name), name


def encoded(frame: pd.DataFrame, schema: Schema) -> Iterator[np.ndarray]:
    """The target as the model sees it, then each usable column as numbers."""
    y = frame[schema.target].to_numpy(float)
    yield np.log(y) if schema.transform == "log" else y
    frame = derived.with_derived(without_codes(frame, schema.gap_codes), schema.derived)
    yield from (c.encode(frame[c.name]) for c in schema.columns if c.kind in USABLE)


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

    @classmethod
    def of(cls, frame: pd.DataFrame, schema: Schema, layout: pd.DataFrame | None = None) -> Self:
        layout = pd.DataFrame(index=frame.index) if layout is None else layout
        return cls.of_lines(list(encoded(frame, schema)), schema, layout)

    @classmethod
    def of_lines(cls, lines: list[np.ndarray], schema: Schema, layout: pd.DataFrame) -> Self:
        """The candidate columns, from what `encoded` gives; `only` reaches the others."""
        usable = {column.name: column for column in schema.columns if column.kind in USABLE}
        y, *rest = lines
        offered = sorted(usable.keys() & schema.candidates, key=precedence)
        columns, cells = (
            tuple(usable[name] for name in offered),
            dict(zip(usable, rest, strict=True)),
        )
        whole = structure_of(layout)
        if schema.groups and schema.groups.key:
            key = np.array([cells[name] for name in schema.groups.key])
            whole = replace(whole, clusters=group_labels(key))
        return cls(schema, columns, np.arange(len(y)), {**cells}, y, layout, whole)

    def __len__(self) -> int:
        return len(self.index)

    @cached_property
    def y(self) -> np.ndarray:
        """The target as the model sees it: its logarithm under `transform: log`."""
        return self.targets[self.index]

    @cached_property
    def weights(self) -> np.ndarray | None:
        """Scaled to a mean of 1, so that their unit does not matter."""
        if "weight" not in self.layout:
            return None
        weights = self.layout["weight"].to_numpy()[self.index]
        return weights / weights.mean()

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
        return np.exp(self.y) if self.schema.transform == "log" else self.y

    @property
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

    def gathered(self, rows: slice = slice(None)) -> dict[str, np.ndarray]:
        """The cells by column, each taken when it is first asked for."""
        return _Gathered(self, rows)

    def take(self, positions: np.ndarray) -> Self:
        return replace(self, index=self.index[positions])

    def distinct(self) -> Self:
        """With one row of each set of copies: the first of those in play."""
        if self.whole.copies is None:
            return self
        return self.take(first_rows(self.whole.copies[self.index]))

    def in_file_order(self) -> Self:
        return replace(self, index=np.sort(self.index))

    def joined(self, other: Self) -> Self:
        """With `other`, which shares no row with this, in file order."""
        return replace(self, index=np.sort(np.append(self.index, other.index)))

    def at_most(self, rows: int, seed: int) -> Self:
        """These rows in their order or, if they are more than `rows`, a seeded sample."""
        return self if len(self) <= rows else self.take(np.sort(self.structure.draw(rows, seed)))

    def fit_rows(self) -> Self:
        """In the order that the split returned them."""
        return self._part(validation=False)

    def draw(self, rows: int | None, seed: int) -> Self:
        """A sample of `rows` fit rows, in the order drawn; all of them for None."""
        if rows is None:
            return self
        if rows > len(self):
            raise LeftOut(f"row counts above the {len(self):,} fit rows that there are")
        return self.take(self.structure.draw(rows, seed))

    def validation_rows(self) -> Self:
        return self._part(validation=True).in_file_order()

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

    def _part(self, validation: bool) -> Self:
        inside = self.index[self.layout["is_validation"].to_numpy()[self.index] == validation]
        return replace(self, index=inside[np.argsort(self.layout["turn"].to_numpy()[inside])])


class _Gathered(dict[str, np.ndarray]):
    def __init__(self, sample: Sample, rows: slice) -> None:
        self._sample, self._rows = sample, rows

    def __missing__(self, name: str) -> np.ndarray:
        return self.setdefault(name, self._sample.values([name], self._rows)[0])
