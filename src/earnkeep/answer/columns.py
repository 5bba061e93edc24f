"""Each column's kind with its reason, and the gap codes and groups that were found."""

from dataclasses import asdict
from typing import Any

import pandas as pd

from earnkeep.config import Dataset
from earnkeep.data import derived
from earnkeep.data.column import USABLE
from earnkeep.data.gap_codes import without_codes
from earnkeep.data.infer import count_terms, infer
from earnkeep.data.schema import Schema
from earnkeep.data.target import Target


def columns(
    training: pd.DataFrame, target: Target, settings: Dataset, layout: pd.DataFrame
) -> tuple[Schema, pd.DataFrame, dict[str, Any]]:
    schema = infer(training, target, settings, layout)
    frame = derived.with_derived(without_codes(training, schema.gap_codes), schema.derived)
    offered, gaps = set(schema.candidates), (len(frame) - frame.count()).to_dict()
    table = pd.DataFrame(
        [
            (
                c.name,
                c.kind,
                gaps[c.name],
                len(c.levels),
                schema.notes[c.name],
                c.name in offered,
            )
            for c in schema.columns
        ],
        columns=["column", "kind", "missing", "levels", "note", "candidate"],
    )
    usable = [c for c in schema.columns if c.kind in USABLE and c.name in offered]
    facts = {
        "candidates": len(usable),
        "terms": count_terms(usable, settings.max_levels),
        "gap_codes": [asdict(code) for code in schema.codes],
        "groups": schema.groups and asdict(schema.groups),
    }
    return schema, table, facts
