"""Each column's kind with its reason, and the gap codes and groups that were found."""

from dataclasses import asdict
from typing import Any

import pandas as pd

from earnkeep.config import Dataset
from earnkeep.data.column import USABLE
from earnkeep.data.excerpt import Excerpt
from earnkeep.data.infer import count_terms, infer
from earnkeep.data.schema import Schema
from earnkeep.data.target import Target


def columns(
    training: Excerpt, target: Target, settings: Dataset, layout: pd.DataFrame
) -> tuple[Schema, pd.DataFrame, dict[str, Any]]:
    schema = infer(training, target, settings, layout)
    frame, offered = training.with_derived(schema.derived, schema.gap_codes), {*schema.candidates}
    gaps = {column.name: frame.gaps(column.name) for column in schema.columns}
    for name, codes in schema.gap_codes.items():
        gaps[name] += int(frame[name].isin(codes).sum())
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
