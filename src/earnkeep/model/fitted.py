"""A fitted model with its preparation: what model.json holds, and how it prices new rows."""

import json
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd

from earnkeep import names
from earnkeep.config import Read
from earnkeep.data import derived
from earnkeep.data.column import NUMBERS, Kind
from earnkeep.data.new_rows import typed_as_before
from earnkeep.data.sample import Sample
from earnkeep.errors import InputError
from earnkeep.model.cautions import find_cautions
from earnkeep.model.prepare import Preparation
from earnkeep.model.ranges import Ranges

FORMAT = 1


@dataclass(frozen=True)
class Model:
    target: str
    transform: str | None
    formulas: dict[str, str]
    preparation: Preparation
    weights: np.ndarray
    intercept: float
    never_negative: bool  # no fitted row had a target below zero
    dates: list[str]  # the columns that held dates
    ranges: Ranges | None = None
    # How the training table spelled its cells: as configured, and as each input showed.
    read: dict[str, Any] = field(default_factory=dict)
    habits: dict[str, Any] = field(default_factory=dict)

    @classmethod
    def of(
        cls, sample: Sample, preparation: Preparation, weights: np.ndarray, intercept: float
    ) -> Self:
        schema = sample.schema
        formulas = derived.behind(preparation.columns, schema.derived)
        never_negative = schema.transform == "log" or bool(sample.y.min() >= 0)
        return cls(
            schema.target,
            schema.transform,
            formulas,
            preparation,
            *preparation.centred(weights, intercept),
            never_negative,
            schema.dates,
        )

    @classmethod
    def load(cls, path: str | Path) -> Self:
        try:
            return cls.from_json(json.loads(Path(path).read_bytes()))
        except OSError as error:
            raise InputError(f"cannot open {path}: {error.strerror}") from None
        except InputError:
            raise
        except (ValueError, KeyError, TypeError, AttributeError):
            raise InputError(f"{path} is not a model.json that earnkeep wrote") from None

    @classmethod
    def from_json(cls, saved: dict[str, Any]) -> Self:
        if saved["format"] > FORMAT:
            raise InputError(f"this model has format {saved['format']}: upgrade earnkeep to use it")
        preparation = Preparation.from_json(saved["preparation"])
        return cls(
            saved["target"],
            saved["transform"],
            dict(saved["derived"]),
            preparation,
            np.array(saved["weights"], dtype=float).reshape(len(preparation.terms)),
            float(saved["intercept"]),
            saved["never_negative"],
            saved["dates"],
            saved["ranges"] and Ranges(**saved["ranges"]),
            saved["read"],
            saved["habits"],
        )

    def to_json(self) -> dict[str, Any]:
        return {
            "format": FORMAT,
            "target": self.target,
            "transform": self.transform,
            "derived": list(self.formulas.items()),  # pairs, since their order matters
            "preparation": self.preparation.to_json(),
            "weights": self.weights.tolist(),
            "intercept": self.intercept,
            "never_negative": self.never_negative,
            "dates": self.dates,
            "ranges": self.ranges and self.ranges._asdict(),
            "read": self.read,
            "habits": self.habits,
        }

    @property
    def inputs(self) -> list[str]:
        """The columns that new rows must have."""
        columns = self.preparation.columns.values()
        needed = [column.name for column in columns if column.kind is not Kind.NOISE]
        needed += [name for formula in self.formulas.items() for name in derived.inputs(*formula)]
        return [name for name in dict.fromkeys(needed) if not names.find(name, self.formulas)]

    @property
    def levelled(self) -> list[str]:
        return [c.name for c in self.preparation.columns.values() if c.kind not in NUMBERS]

    def linear(self, sample: Sample) -> np.ndarray:
        """Predictions on the model's scale, for rows of the table that it was fitted on."""
        return self.preparation.rows_of(sample)[:] @ self.weights + self.intercept

    def predict(self, table: pd.DataFrame, read: Read | None = None) -> pd.DataFrame:
        """`prediction`, `low`, `high` and `caution` for each row, in the target's units.

        `attrs["counts"]` says how many rows had gaps, rare levels or far-out values.
        """
        if not isinstance(table, pd.DataFrame):
            raise InputError(f"the rows should be a DataFrame, not a {type(table).__name__}")
        present = dict.fromkeys(map(str, table.columns))
        if absent := [name for name in self.inputs if not names.find(name, present)]:
            raise InputError(f"the model needs columns that the table lacks: {', '.join(absent)}")
        wanted = [n for n in (*self.inputs, *self.preparation.columns) if n not in self.formulas]
        read = read or Read(**self.read)
        typed = typed_as_before(table, read, wanted, self.levelled, self.dates, self.habits)
        return self.predict_typed(typed).set_axis(table.index)

    def predict_typed(self, table: pd.DataFrame) -> pd.DataFrame:
        """As `predict`, for rows that were read together with the training rows."""
        full = derived.with_derived(table, self.formulas)
        # New rows have no noise columns, so those stand at their mean.
        cells = {
            name: column.encode(full[name]) if name in full else np.zeros(len(table))
            for name, column in self.preparation.columns.items()
        }
        X = self.preparation.transform(lambda ns: np.array([cells[n] for n in ns]), len(table))
        linear = X @ self.weights + self.intercept
        low, high = self.ranges.around(linear) if self.ranges else (linear * np.nan,) * 2
        result = pd.DataFrame({"prediction": linear, "low": low, "high": high}, index=table.index)
        result = in_target_units(result, self.transform)

        cautions = list(find_cautions(self.preparation, cells))
        if self.never_negative:
            negative = result["prediction"].to_numpy() < 0
            result["low"] = result["low"].where(negative, result["low"].clip(lower=0))
            cautions.append(("impossible", negative, f"{self.target} was never below zero"))
        notes = np.full(len(table), "", dtype=object)
        flagged: dict[str, Any] = Counter()
        for kind, rows, note in cautions:
            flagged[kind] = flagged[kind] | rows
            if note:
                notes[rows] += f"; {note}"
        result["caution"] = [note[2:] for note in notes]
        result.attrs["counts"] = {
            kind: int(n) for kind, rows in flagged.items() if (n := rows.sum())
        }
        return result


def beside(table: pd.DataFrame, predicted: pd.DataFrame) -> pd.DataFrame:
    """Both, with no name twice. Earlier predictions give way; the user's own columns do not."""

    def free(name: str, prefix: str) -> str:
        return free(f"{prefix}_{name}", prefix) if names.find(name, table.columns) else name

    earlier = [name for name in table.columns[-4:] if name.removeprefix("predicted_") in predicted]
    if len(earlier) == 4:
        table = table.rename(columns={name: free(name, "earlier") for name in earlier})
    return pd.concat([table, predicted.rename(columns=lambda n: free(n, "predicted"))], axis=1)


def in_target_units(linear: Any, transform: str | None) -> Any:
    """Undo the target's transform. Under `log` this gives the median, not the mean."""
    return np.exp(np.minimum(linear, 300)) if transform == "log" else linear
