"""Each column's kind with its reason, and the rows that repeat one another."""

from typing import Any

import pandas as pd

from earnkeep.config import Dataset
from earnkeep.data import derived
from earnkeep.data.column import USABLE
from earnkeep.data.gap_codes import without_codes
from earnkeep.data.infer import infer
from earnkeep.data.schema import Schema
from earnkeep.data.target import Target


def columns(
    training: pd.DataFrame, target: Target, settings: Dataset, layout: pd.DataFrame
) -> tuple[Schema, pd.DataFrame, dict[str, Any]]:
    schema = infer(training, target, settings, layout)
    frame = derived.with_derived(without_codes(training, schema.gap_codes), schema.derived)
    offered = set(schema.candidates)
    table = pd.DataFrame(
        [
            (
                c.name,
                c.kind,
                frame[c.name].isna().sum(),
                len(c.levels),
                schema.notes[c.name],
                c.name in offered,
            )
            for c in schema.columns
        ],
        columns=["column", "kind", "missing", "levels", "note", "candidate"],
    )
    used = [c.name for c in schema.columns if c.kind in USABLE and c.name in offered]
    facts = {"candidates": len(used), "identical_rows": _identical(frame, [schema.target, *used])}
    return schema, table, facts


def _identical(frame: pd.DataFrame, columns: list[str]) -> int:
    """Rows that equal an earlier one in each of `columns`."""
    suspects = frame[columns[:3]].duplicated(keep=False)  # spares most rows the full comparison
    return int(frame.loc[suspects, columns].duplicated().sum())
