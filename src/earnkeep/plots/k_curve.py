"""B4. Validation R² by the size of the model, on the fewest rows and on the most."""

from typing import Any

import numpy as np
import pandas as pd

from earnkeep.names import count, in_words
from earnkeep.plots import sweeps
from earnkeep.plots.panels import Chart, mark
from earnkeep.plots.scales import log_span, r2_span, span
from earnkeep.plots.sheet import Results, Sheet
from earnkeep.plots.text import not_shown

LINEAR_UP_TO = 30
MOST_POINTS = 250


def k_curve(sheet: Sheet, results: Results) -> None:
    summary, chosen = results["k_curve_summary"], results["k_chosen"]
    row_counts = sorted({summary["rows"].min(), summary["rows"].max()}, reverse=True)
    shown = summary[summary["rows"].isin(row_counts)]
    limits = r2_span(sweeps.with_band(shown, "r2_validation"))
    sheet.headline(
        _finding(chosen),
        f"Validation R² for {sheet.fitted}. A marker is the best k, whose score flatters it,",
        f"having been picked on these rows. {sweeps.K_MEANS}",
        sweeps.about_repeats(shown),
        "Curves that plunge leave the chart." * int(shown["r2_validation"].min() < limits[0]),
        not_shown(summary["rows"].nunique(), len(row_counts), "row counts"),
    )
    styles = sweeps.selector_styles(summary["selector"], sheet.theme)
    sheet.key(styles)
    best_k = chosen.set_index(["rows", "noise_columns", "selector"])["k"]
    for rows in row_counts:
        cases = dict(list(shown[shown["rows"] == rows].groupby("noise_columns")))
        log = {noise: curves["k"].max() > LINEAR_UP_TO for noise, curves in cases.items()}
        charts = sheet.charts(
            *(
                (
                    f"R² on {count(rows, 'row')}, {sweeps.about_noise(noise)}",
                    "k kept" + " (log scale)" * int(log[noise]),
                )
                for noise in cases
            ),
            height=200 if len(row_counts) == 1 else 140,
        )
        for chart, (noise, curves) in zip(charts, cases.items(), strict=True):
            chart.y_axis(limits)
            chart.x_axis(
                (log_span if log[noise] else span)(curves["k"], pad=0.04), log[noise], whole=True
            )
            for selector, curve in curves.groupby("selector", sort=False):
                _curve(
                    chart,
                    curve.sort_values("k"),
                    best_k.get((rows, noise, selector), np.nan),
                    styles[selector],
                )


def _curve(chart: Chart, curve: pd.DataFrame, best_k: float, style: dict[str, Any]) -> None:
    best = np.interp(best_k, curve["k"], curve["r2_validation"])
    chart.axes.plot(
        best_k,
        best,
        **mark(style["color"], style["marker"]) | {"ms": 7.5, "mec": chart.theme.paper},
        zorder=3,
    )
    if len(curve) > MOST_POINTS:  # evenly along the log axis
        curve = curve.iloc[
            np.unique(np.geomspace(1, len(curve), MOST_POINTS).round().astype(int)) - 1
        ]
    sweeps.median_and_band(chart, curve, "k", "r2_validation", **style | {"marker": "", "lw": 1.4})


def _finding(chosen: pd.DataFrame) -> str:
    most = chosen[chosen["rows"] == chosen["rows"].max()]
    best = most[most["noise_columns"] == most["noise_columns"].min()].sort_values(
        "k", kind="stable"
    )
    start = f"On {count(best['rows'].iloc[0], 'row')}, the best k"
    each = [f"{sweeps.median_k(row.k)} for {row.selector}" for row in best.itertuples()]
    if len(best) > 1 and best["k"].nunique() == 1:
        return f"{start} is {sweeps.median_k(best['k'].iloc[0])} for every selector"
    if len(best) > 3:
        return f"{start} runs from {each[0]} to {each[-1]}"
    return f"{start} is {in_words(each)}"
