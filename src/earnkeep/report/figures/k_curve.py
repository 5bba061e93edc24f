"""The validation score by the size of the model, on the fewest rows and on the most."""

import numpy as np
import pandas as pd

from earnkeep.names import count, in_words
from earnkeep.report.figures import sweeps
from earnkeep.report.figures.panels import Chart, Style, mark
from earnkeep.report.figures.scales import Span, log_span, score_span, span
from earnkeep.report.figures.sheet import Results, Sheet
from earnkeep.report.figures.text import not_shown

CURVE = ["rows", "noise_columns", "selector"]
MOST_POINTS = 250


def k_curve(sheet: Sheet, results: Results) -> None:
    summary, chosen = results["k_curve_summary"], results["k_chosen"]
    if summary["r2_validation"].isna().all():
        sheet.leave_out(sweeps.NO_SCORE)
        return
    row_counts = sorted({summary["rows"].min(), summary["rows"].max()}, reverse=True)
    shown = summary[summary["rows"].isin(row_counts)]
    shown = shown.merge(chosen[[*CURVE, "k"]].rename(columns={"k": "best_k"}), "left", CURVE)
    # The largest k may be within reach of one sample only, and the median would jump to it.
    complete = shown["repeats"] == shown.groupby(CURVE)["repeats"].transform("max")
    shown = shown[complete | (shown["k"] <= np.ceil(shown["best_k"]))]
    tables = [shown[shown["rows"] == rows] for rows in row_counts]
    plunges = any(table["r2_validation"].min() < _limits(table)[0] for table in tables)
    sheet.headline(
        _finding(chosen, sheet.score),
        f"Validation {sheet.score} for {sheet.fitted}. Markers show the best k, whose score is",
        f"flattered by being picked on these rows. {sweeps.K_MEANS}",
        sweeps.about_repeats(shown),
        "Curves that plunge leave the chart." * plunges,
        not_shown(summary["rows"].nunique(), len(row_counts), "row counts"),
    )
    styles = sweeps.selector_styles(summary["selector"], sheet.theme)
    sheet.key(styles)
    for table in tables:
        cases = [case for _, case in table.groupby("noise_columns")]
        charts = sheet.charts(*(_labels(case, sheet.score) for case in cases), height=170)
        for chart, case in zip(charts, cases, strict=True):
            chart.y_axis(_limits(table))
            _curves(chart, case, styles)


def _limits(table: pd.DataFrame) -> Span:
    return score_span(sweeps.with_band(table, "r2_validation"))


def _labels(case: pd.DataFrame, score: str) -> tuple[str, str]:
    rows, noise = case["rows"].iloc[0], case["noise_columns"].iloc[0]
    return (
        f"{score} on {count(rows, 'row')}, {sweeps.about_noise(noise)}",
        "k kept (log scale)" if sweeps.needs_log(case["k"]) else "k kept",
    )


def _curves(chart: Chart, case: pd.DataFrame, styles: dict[str, Style]) -> None:
    log = sweeps.needs_log(case["k"])
    chart.x_axis((log_span if log else span)(case["k"], pad=0.04), log, whole=True)
    line: Style = {"marker": "", "lw": 1.4, "opacity": sweeps.band_opacity(len(styles))}
    for selector, curve in case.sort_values("k", kind="stable").groupby("selector", sort=False):
        style, best_k = styles[selector], curve["best_k"].iloc[0]
        sweeps.median_and_band(chart, _thinned(curve), "k", "r2_validation", **style | line)
        # Hollow, since selectors often agree on a point.
        marker = mark(style["color"], style["marker"], fill="none", ms=8, mew=1.5)
        best = np.interp(best_k, curve["k"], curve["r2_validation"])
        chart.axes.plot(best_k, best, **marker, zorder=3)


def _thinned(curve: pd.DataFrame) -> pd.DataFrame:
    """Points spread evenly along a log axis."""
    if len(curve) <= MOST_POINTS:
        return curve
    return curve.iloc[np.unique(np.geomspace(1, len(curve), MOST_POINTS).round().astype(int)) - 1]


def _finding(chosen: pd.DataFrame, score: str) -> str:
    most = chosen[chosen["rows"] == chosen["rows"].max()]
    best = most[most["noise_columns"] == most["noise_columns"].min()].sort_values(
        "k", kind="stable"
    )
    rows = count(best["rows"].iloc[0], "row")
    if best["r2_validation"].max() <= 0:
        return f"On {rows}, no k brings the validation {score} above zero"
    start = f"On {rows}, the best k"
    each = [f"{sweeps.median_k(row.k)} for {row.selector}" for row in best.itertuples()]
    if len(best) > 1 and best["k"].nunique() == 1:
        return f"{start} is {sweeps.median_k(best['k'].iloc[0])} for every selector"
    if len(best) > 3:
        return f"{start} runs from {each[0]} to {each[-1]}"
    return f"{start} is {in_words(each)}"
