"""A fitted model: a sum of effects on a scale, and how it predicts new rows."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
from pandas.api.extensions import ExtensionArray

from earnkeep import names
from earnkeep.config import Read
from earnkeep.data import derived
from earnkeep.data.column import NUMBERS, Kind
from earnkeep.data.gap_codes import without_codes
from earnkeep.data.new_rows import typed_as_before
from earnkeep.data.sample import OnDemand, Sample
from earnkeep.errors import InputError
from earnkeep.model.axes import Cells
from earnkeep.model.cautions import Caution, Input
from earnkeep.model.effect import Effect
from earnkeep.model.families import FAMILIES, Family
from earnkeep.model.links import LOG, Link
from earnkeep.model.ranges import Ranges, confidence_range
from earnkeep.reading.layout import column_names
lazy from earnkeep.model.formula import formula
lazy from earnkeep.model.saved import dumps, load
lazy from earnkeep.model.sql import sql

PREDICTED = ["prediction", "low", "high", "caution"]
BASE = "base"


@dataclass(frozen=True)
class Model:
    target: str
    family: Family
    link: Link  # the scale on which the effects add up
    intercept: float
    effects: list[Effect]
    sources: list[Input]  # the columns behind the effects
    never_negative: bool  # no fitted row had a target below zero
    lift: float = 0.0  # added after the link is undone, which turns a centre into a mean
    floored: bool = False  # predictions stop at zero
    ceiling: float | None = None  # of a prediction, for one unit of exposure
    transform: str | None = None  # as configured; under `log` a prediction is the median
    outcomes: list[str] | None = None  # of a yes/no target; the second is the one predicted
    exposure: str | None = None
    intercept_error: float | None = None
    ranges: Ranges | None = None
    formulas: dict[str, str] = field(default_factory=dict)
    gap_codes: dict[str, tuple[float, ...]] = field(default_factory=dict)  # of what formulas read
    dates: list[str] = field(default_factory=list)  # the columns that held dates
    # How the training table spelled its cells: as configured, and as each input showed.
    read: dict[str, Any] = field(default_factory=dict)
    habits: dict[str, Any] = field(default_factory=dict)

    @classmethod
    def of(
        cls, sample: Sample, intercept: float, sources: list[Input], effects: list[Effect]
    ) -> Self:
        """On the scale that the settings give."""
        schema, family = sample.schema, FAMILIES[sample.schema.family]
        is_log = schema.transform == "log"
        formulas = derived.behind([source.column.name for source in sources], schema.derived)
        read = [name for formula in formulas.items() for name in derived.inputs(*formula)]
        return cls(
            schema.target,
            family,
            LOG if is_log else family.link,
            float(intercept),
            effects,
            sources,
            is_log or bool(sample.y.min() >= 0),
            transform="log" if is_log else None,
            outcomes=schema.outcomes,
            exposure=schema.exposure,
            formulas=formulas,
            gap_codes={
                at: codes
                for name, codes in schema.gap_codes.items()
                if (at := names.find(name, read))
            },
            dates=schema.dates,
        )

    @staticmethod
    def load(path: str | Path) -> Model:
        return load(Path(path))

    def save(self, path: str | Path) -> None:
        Path(path).write_text(dumps(self), encoding="utf-8")

    def formula(self) -> str:
        """The whole model, laid out for a person."""
        return formula(self)

    def sql(self) -> str:
        """One expression over the table's columns that gives `prediction`."""
        return sql(self)

    def spelled(self, read: Read, habits: Mapping[str, Any]) -> Self:
        """Remembering how the training table wrote its cells."""
        own = {name: habits[at] for name in self.inputs if (at := names.find(name, habits))}
        settled = read.model_dump(include={"missing", "decimal", "day_first"})
        return replace(self, read=settled, habits=own)

    @cached_property
    def source_of(self) -> dict[str, Input]:
        return {source.column.name: source for source in self.sources}

    @property
    def columns(self) -> list[str]:
        return list(self.source_of)

    @property
    def noise(self) -> list[str]:
        """The noise columns that it kept. New rows have none, so there they stand at zero."""
        return [name for name, s in self.source_of.items() if s.column.kind is Kind.NOISE]

    @property
    def codes(self) -> dict[str, tuple[float, ...]]:
        """The numbers that stand for a gap, by column."""
        own = {name: source.column.gap_codes for name, source in self.source_of.items()}
        return {name: codes for name, codes in (own | self.gap_codes).items() if codes}

    @cached_property
    def inputs(self) -> list[str]:
        """The columns that new rows must have."""
        needed = [s.column.name for s in self.sources if s.column.kind is not Kind.NOISE]
        needed += [name for formula in self.formulas.items() for name in derived.inputs(*formula)]
        needed += filter(None, [self.exposure])
        return [name for name in dict.fromkeys(needed) if not names.find(name, self.formulas)]

    def mean(self, linear: np.ndarray, exposure: np.ndarray | float = 1.0) -> np.ndarray:
        """Predictions in the target's units, from the sum of the intercept and the effects."""
        mean = self.link.inverse(linear) + self.lift
        return np.clip(mean, 0 if self.floored else None, self.ceiling) * exposure

    def predict_sample(self, sample: Sample) -> np.ndarray:
        """For rows of the table that it was fitted on."""
        linear = [self.linear(self.cells_of(block), len(block)) for block in sample.blocks()]
        return self.mean(np.concatenate(linear), sample.exposure)

    def linear(self, cells: Cells, rows: int) -> np.ndarray:
        return sum((effect.at(cells) for effect in self.effects), np.full(rows, self.intercept))

    def cells_of(self, sample: Sample) -> Cells:
        return OnDemand(lambda name: self.source_of[name].usable(sample.values([name])[0]))

    def predict(
        self, table: pd.DataFrame, read: Read | None = None, *, explain: bool = False
    ) -> pd.DataFrame:
        """`prediction`, `low`, `high` and `caution` for each row, in the target's units.

        With `explain`, also the parts that add up to the prediction: a base, and one for each
        column and pair.
        `attrs["counts"]` says how many rows had gaps, rare levels or far-out values.
        """
        if not isinstance(table, pd.DataFrame):
            raise InputError(f"the rows should be a DataFrame, not a {type(table).__name__}")
        typed = self.typed(table, read or Read(**self.read), {})
        return self.predict_typed(typed, explain=explain).set_axis(table.index)

    def typed(self, cells: pd.DataFrame, read: Read, settled: dict[str, Any]) -> pd.DataFrame:
        """Its columns, read as the training rows were. The blocks of a file share `settled`."""
        present = column_names(cells.columns)
        if absent := [name for name in self.inputs if not names.find(name, present)]:
            raise InputError(f"the model needs columns that the table lacks: {', '.join(absent)}")
        wanted = [name for name in (*self.inputs, *self.columns) if name not in self.formulas]
        levelled = [s.column.name for s in self.sources if s.column.kind not in NUMBERS]
        return typed_as_before(cells, read, wanted, levelled, self.dates, self.habits, settled)

    def predict_typed(self, table: pd.DataFrame, *, explain: bool = False) -> pd.DataFrame:
        """As `predict`, for columns as `typed` gives them."""
        full = derived.with_derived(without_codes(table, self.gap_codes), self.formulas)
        encoded = {  # new rows have no noise columns, so those stand at their mean
            name: source.column.encode(full[name]) if name in full else np.zeros(len(table))
            for name, source in self.source_of.items()
        }
        return self.predict_encoded(encoded, self._exposure(table), table.index, explain=explain)

    def predict_encoded(
        self, encoded: Cells, exposure: Any, index: pd.Index, *, explain: bool = False
    ) -> pd.DataFrame:
        """As `predict`, for columns as a `Sample` holds them."""
        cells = {name: source.usable(encoded[name]) for name, source in self.source_of.items()}
        cautions = [c for name, s in self.source_of.items() for c in s.cautions(encoded[name])]
        cautions += (caution for effect in self.effects for caution in effect.cautions(cells))
        cautions.sort(key=lambda caution: caution.kind == "far_out")

        linear = self.linear(cells, len(index))
        prediction = self.mean(linear, exposure)
        low, high = self._range(cells, linear, prediction)
        if self.ceiling is not None:
            held = self.link.inverse(linear) + self.lift > self.ceiling
            cautions.append(
                Caution("far_out", held, "it is held near the highest fitted prediction")
            )
        if self.never_negative:
            low = np.where(prediction < 0, low, np.maximum(low, 0))
            cautions.append(
                Caution("impossible", prediction < 0, f"{self.target} was never below zero")
            )
        columns = dict(
            zip(PREDICTED, (prediction, low, high, _notes(cautions, len(index))), strict=True)
        )
        result = pd.DataFrame(
            columns | (self._parts(cells, linear, exposure) if explain else {}), index=index
        )
        flagged: dict[str, Any] = Counter()
        for kind, rows, _ in cautions:
            flagged[kind] = flagged[kind] | rows
        result.attrs["counts"] = {
            kind: int(n) for kind, rows in flagged.items() if (n := rows.sum())
        }
        return result

    def _exposure(self, table: pd.DataFrame) -> np.ndarray:
        if self.exposure is None:
            return np.ones(len(table))
        exposure = derived.as_numbers(table[self.exposure])
        if (faulty := np.flatnonzero(~(exposure >= 0))).size:
            raise InputError(
                f"the exposure {self.exposure!r} is empty or negative in data row {faulty[0] + 1}."
                " Give 1 for a rate."
            )
        return exposure

    def _range(
        self, cells: Cells, linear: np.ndarray, prediction: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        if self.ranges:
            return self.ranges.around(prediction, self.family.range_scale(self.link))
        if self.family.has_ranges or self.intercept_error is None:
            return prediction * np.nan, prediction * np.nan
        variance = self.intercept_error**2 + sum(e.at(cells, e.errors) ** 2 for e in self.effects)
        low, high = confidence_range(linear, np.sqrt(variance))
        return self.mean(low), self.mean(high)

    def _parts(self, cells: Cells, linear: np.ndarray, exposure: np.ndarray) -> dict[str, Any]:
        """Each effect gets the share of the way from the base that it has on the link's scale."""
        start = np.full(len(linear), self.intercept)
        # Effects that cancel leave no way to share, so the slope is taken over a short one.
        way = np.where(
            np.abs(linear - start) > (short := 1e-9 * (1 + abs(self.intercept))),
            linear - start,
            short,
        )
        base = self.mean(start, exposure)
        slope = (self.mean(start + way, exposure) - base) / way
        parts: dict[str, Any] = defaultdict(float, {BASE: base})
        for effect in self.effects:
            parts[f"part: {' × '.join(effect.columns)}"] += slope * effect.at(cells)
        return parts


def _notes(cautions: list[Caution], rows: int) -> ExtensionArray:
    """Each row points to its text, so that a text is made once however many rows share it."""
    links, chosen = [(0, "")], np.zeros(rows, int)  # each note, with the link before it
    for _, flagged, note in cautions:
        if note and flagged.any():
            before, positions = np.unique(chosen[flagged], return_inverse=True)
            chosen[flagged] = len(links) + positions
            links += [(at, note) for at in before.tolist()]

    def text(at: int) -> str:
        notes = []
        while at:
            at, note = links[at]
            notes.append(note)
        return "; ".join(reversed(notes))

    positions, used = pd.factorize(chosen)
    return pd.array(list(map(text, used.tolist())), "str").take(positions)


def beside(table: pd.DataFrame, predicted: pd.DataFrame) -> pd.DataFrame:
    """Both, with no name twice. Earlier predictions give way; the user's own columns do not."""

    def free(name: str, prefix: str) -> str:
        return free(f"{prefix}_{name}", prefix) if names.find(name, table.columns) else name

    earlier = [name for name in table.columns[-4:] if name.removeprefix("predicted_") in PREDICTED]
    if len(earlier) == 4:
        table = table.rename(columns={name: free(name, "earlier") for name in earlier})
    return pd.concat([table, predicted.rename(columns=lambda n: free(n, "predicted"))], axis=1)
