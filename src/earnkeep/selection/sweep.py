"""What the sweeps over row counts share."""

import logging
from collections.abc import Iterator, Sequence
from itertools import chain

import numpy as np
import pandas as pd

from earnkeep.catalogue import Part
from earnkeep.config import Settings
from earnkeep.data.sample import Sample
from earnkeep.errors import LeftOut
from earnkeep.selection.prepared import with_weight
from earnkeep.study import Study

BAND = (0.1, 0.9)


def samples(training: Sample, part: Part, settings: Settings) -> Iterator[tuple[int, Sample]]:
    """Each repeat's fit rows. A draw in which the target does not vary is passed over."""
    fit_rows = with_weight(training).fit_rows()
    for repeat in part.repeats:
        fit = fit_rows.draw(part.rows, settings.sample_seed + repeat)
        if not np.ptp(fit.y):
            continue
        logging.getLogger(__name__).info("repeat %d on %d rows", repeat, len(fit))
        yield repeat, fit


def validation_rows(training: Sample, settings: Settings) -> Sample:
    return training.validation_rows().at_most(settings.sweep_validation_rows, settings.sample_seed)


def gather(parts: Sequence[Study], keys: list[str]) -> tuple[pd.DataFrame, list[str]]:
    """The parts as one table by rows and repeat, and the reasons for any that were left out."""
    stated = ([part.facts.get("left_out"), *part.facts.get("limits", [])] for part in parts)
    reasons = list(dict.fromkeys(filter(None, chain.from_iterable(stated))))
    tables = [part.tables["part"] for part in parts if len(part.tables.get("part", ()))]
    if not tables:
        raise LeftOut("; ".join(reasons) or "no model could be scored")
    # A row count that equals `all` is the same sample twice.
    table = pd.concat(tables).drop_duplicates(["rows", "repeat", *keys])
    return table.sort_values(["rows", "repeat"], kind="stable", ignore_index=True), reasons


def over_repeats(table: pd.DataFrame, keys: list[str], measures: list[str]) -> pd.DataFrame:
    """The median of each measure, with its 10th and 90th percentiles as `_low` and `_high`."""
    groups = table.groupby(keys, sort=False)[measures]
    low, high = (groups.quantile(share) for share in BAND)
    parts = [groups.median(), low.add_suffix("_low"), high.add_suffix("_high")]
    return pd.concat([*parts, groups.size().rename("repeats")], axis=1).reset_index()


def holds_from(rows: pd.Series, holds: pd.Series) -> int | None:
    """The smallest row count from which on `holds` is always true."""
    later = rows[rows > rows[~holds].to_numpy().max(initial=0)]
    return int(later.min()) if len(later) else None
