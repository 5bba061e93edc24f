"""What the figures of sweeps over row counts share."""

from collections.abc import Iterable
from typing import Any

import pandas as pd

from earnkeep.names import count
from earnkeep.report.figures.panels import Chart, Style
from earnkeep.report.figures.style import Theme

# Seven hues are too many to tell apart by hue alone.
MARKERS = "osD^vPX"
DASHES = ("-", "-", (0, (4, 1.5)), (0, (1, 1)), (0, (5, 1, 1, 1)), (0, (2, 1)), (0, (7, 2)))
OPACITY = 0.16  # of a band
LINEAR_UP_TO = 30
NO_SCORE = "there is no score, since the target does not vary in the validation rows"
K_MEANS = "k counts terms or whole columns. This is the textbook's k, not our recommendation."


def median_and_band(
    chart: Chart,
    table: pd.DataFrame,
    x: str,
    measure: str,
    color: str,
    opacity: float = OPACITY,
    **style: Any,
) -> None:
    chart.band(table[x], table[f"{measure}_low"], table[f"{measure}_high"], color, opacity)
    chart.line(table[x], table[measure], color, **style)


def with_band(table: pd.DataFrame, *measures: str) -> pd.DataFrame:
    return table[[measure + end for measure in measures for end in ("", "_low", "_high")]]


def about_repeats(table: pd.DataFrame) -> str:
    most = table["repeats"].max()
    if most == 1:
        return "One sample of rows, so there is no band."
    single = table.loc[table["repeats"] == 1, "rows"]
    but = (
        f" (one sample of {single.max():,} rows)"
        if len(single) and single.max() == table["rows"].max()
        else ""
    )
    return f"Medians of {most:,} samples, with bands from the 10th to the 90th percentile{but}."


def about_noise(columns: int) -> str:
    return f"with {count(columns, 'noise column')}" if columns else "without noise"


def selector_styles(selectors: Iterable[str], theme: Theme) -> dict[str, Style]:
    return {
        selector: {"color": colour, "marker": marker, "ls": dashes}
        for selector, colour, marker, dashes in zip(
            dict.fromkeys(selectors), theme.series, MARKERS, DASHES, strict=False
        )
    }


def band_opacity(lines: int) -> float:
    """Many bands on top of each other must not bury the lines."""
    return OPACITY * min(3 / lines, 1)


def needs_log(k: pd.Series) -> bool:
    return bool(k.max() > LINEAR_UP_TO)


def median_k(k: float) -> str:
    """A median of whole numbers may fall between two."""
    return f"{k:,.1f}".removesuffix(".0")
