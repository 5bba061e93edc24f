"""What the sweeps share within one draw of fit rows."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from earnkeep.config import Settings
from earnkeep.data.sample import Sample
from earnkeep.lessons.validation import FactoredScorer, Scorer, Validation
from earnkeep.selection.factors import NO_FACTORS, Factors
from earnkeep.selection.prepared import Prepared

Columns = dict[str, Any]  # some rows of a table: arrays, and single values that hold for them all


@dataclass(frozen=True)
class Repeat:
    rows: Sample  # in the order drawn, with the noise columns
    validation: Validation
    base: list[str]
    settings: Settings
    factors: Factors = NO_FACTORS  # of the sets that `sweeps.row_sets` names
    limits: list[str] = field(default_factory=list)  # what a sweep says that it has left out

    @cached_property
    def prepared(self) -> Prepared:
        return Prepared.of(self.rows, self.settings, self.factors.of_set("fit"))

    @cached_property
    def scorer(self) -> Scorer | FactoredScorer:
        return self.validation.scorer(self.prepared.preparation)


def table_of(pieces: list[Columns], header: str) -> pd.DataFrame:
    names = header.split()
    lines = zip(
        *(np.broadcast_arrays(*(np.atleast_1d(p[n]) for n in names)) for p in pieces), strict=True
    )
    return pd.DataFrame(dict(zip(names, map(np.concatenate, lines), strict=False)), columns=names)
