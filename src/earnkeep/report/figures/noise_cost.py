"""What noise columns do to the fit and validation scores, and how rows cure it."""

import pandas as pd

from earnkeep.names import count
from earnkeep.report.figures import sweeps
from earnkeep.report.figures.panels import Chart
from earnkeep.report.figures.scales import span
from earnkeep.report.figures.sheet import Results, Sheet
from earnkeep.report.figures.text import listed
from earnkeep.words import r2

LARGEST_COST = 2.0


def noise_cost(sheet: Sheet, results: Results) -> None:
    summary, facts = results["noise_cost_summary"], results["facts"]
    if summary["cost"].isna().all():
        sheet.leave_out(sweeps.NO_SCORE)
        return
    by_rows = summary[summary["noise_columns"] == facts["noise_columns"]]
    fewest = by_rows["rows"].min()
    by_noise = summary[summary["rows"] == fewest]
    sheet.headline(
        _finding(by_rows, facts, sheet.score),
        f"Straight lines for {sheet.fitted} on {listed(facts['base']) or 'no real column'}, with",
        f"random columns added. Their cost is the validation {sheet.score} that is lost.",
        "Theory is its expectation for normal columns." * bool(summary["cost_theory"].any()),
        sweeps.about_repeats(by_rows),
    )
    swept = len(by_rows) > 1
    scores, costs = sheet.charts(
        (f"{sheet.score} on {count(fewest, 'fit row')}", "Noise columns"),
        (f"Cost of {count(facts['noise_columns'], 'noise column')}", "Fit rows (log scale)")
        if swept
        else (f"Cost in validation {sheet.score}", "Noise columns"),
        ends=["validation", "measured"],
    )
    _scores(scores, by_noise)
    _costs(
        costs,
        *((by_rows, "rows") if swept else (by_noise, "noise_columns")),
        facts["tolerable_cost"],
    )


def _scores(chart: Chart, table: pd.DataFrame) -> None:
    lines = {"fit": chart.theme.blue, "validation": chart.theme.orange}
    floor = table["r2_validation"].iloc[0] - _largest_cost(table)
    chart.y_axis(span(sweeps.with_band(table, "r2_fit", "r2_validation").clip(lower=floor)))
    chart.x_counts(table["noise_columns"])
    for rows, colour in lines.items():
        sweeps.median_and_band(chart, table, "noise_columns", f"r2_{rows}", colour)
    chart.label_ends((table[f"r2_{rows}"].iloc[-1], rows, colour) for rows, colour in lines.items())


def _costs(chart: Chart, table: pd.DataFrame, x: str, tolerable: float) -> None:
    theme, last = chart.theme, table.iloc[-1]
    costs = sweeps.with_band(table, "cost").join(table["cost_theory"])
    chart.y_axis(span(0, tolerable, costs.clip(upper=_largest_cost(table))))
    chart.x_counts(table[x], log=x == "rows")
    chart.axes.axhline(tolerable, color=theme.grey, linewidth=0.9, linestyle=":")
    sweeps.median_and_band(chart, table, x, "cost", theme.orange)
    chart.line(table[x], table["cost_theory"], theme.ink, ls="--", lw=1, marker="")
    chart.label_ends(
        [
            (last["cost"], "measured", theme.orange),
            (last["cost_theory"], "theory", theme.ink),
            (tolerable, "tolerable", theme.quiet),
        ]
    )


def _largest_cost(table: pd.DataFrame) -> float:
    """Where the axes end, since near saturation the cost has no bound."""
    return max(LARGEST_COST, 1.5 * table["cost"][table["noise_columns"] > 0].min())


def _finding(by_rows: pd.DataFrame, facts: Results, score: str) -> str:
    first, enough = by_rows["rows"].iloc[0], facts["tolerable_from_rows"]
    cost, tolerable = by_rows["cost"].iloc[0], f"{facts['tolerable_cost']:g}"
    start = (
        f"Adding {count(facts['noise_columns'], 'noise column')}"
        f" {'costs' if cost >= 0 else 'happens to gain'} {r2(abs(cost))} of validation {score}"
        f" on {count(first, 'row')}"
    )
    if len(by_rows) == 1:
        return start
    if enough is None:
        last = by_rows.iloc[-1]
        return f"{start}, and costs {r2(last['cost'])} even on {last['rows']:,.0f}"
    return f"{start}, and costs under {tolerable} from {enough:,} rows on"
