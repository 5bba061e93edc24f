"""How much of the score the first few kept columns give."""

import pandas as pd

from earnkeep.report.figures.panels import dashes, mark
from earnkeep.report.figures.scales import score_span
from earnkeep.report.figures.sheet import MOST_ROWS, Results, Sheet
from earnkeep.report.figures.text import not_shown, shorten
from earnkeep.report.figures.tile import Measure
from earnkeep.words import r2


def shortlist(sheet: Sheet, results: Results) -> None:
    steps, theme = results["shortlist"], sheet.theme
    short, whole = steps[steps["shortlisted"]].iloc[-1], steps.iloc[-1]
    order = steps["k"].mask(steps["k"].isin([short["k"], whole["k"]]), 0)
    shown = steps.loc[order.nsmallest(MOST_ROWS).index.sort_values()]
    sheet.headline(
        _finding(short, whole, sheet.score),
        f"Cross-validated {sheet.score} for {sheet.target} as the kept columns are added, the most",
        "useful first. Each fold stops at that many of its own columns.",
        not_shown(len(steps), len(shown), "steps"),
    )
    listed = shown["shortlisted"]
    key = {"on the shortlist": mark(theme.blue)}
    if not listed.all():
        key["kept as well"] = mark(theme.quiet, fill=theme.paper)
    whole_line = dashes(theme.orange)
    sheet.key(key | {"with every kept column": whole_line})
    [strip] = sheet.table(
        [f"{row.k:,}. {row.column}" for row in shown.itertuples()],
        Measure(f"{sheet.score} with the columns so far", [r2(score) for score in shown["r2"]]),
    )
    strip.x_axis(score_span(0, shown["r2"]))
    strip.axes.axvline(whole["r2"], **whole_line)
    strip.stems(0, shown["r2"], [theme.blue if flag else theme.grey for flag in listed])
    strip.dots(shown["r2"].where(listed), theme.blue)
    strip.dots(shown["r2"].mask(listed), theme.quiet, hollow=True)


def _finding(short: pd.Series, whole: pd.Series, name: str) -> str:
    score = f"{name} {r2(short['r2'])}"
    if whole["k"] == 1:
        return f"The one kept column, {shorten(whole['column'])}, gives {score}"
    if short["k"] == whole["k"]:
        return f"The shortlist needs all {whole['k']:,} kept columns, which give {score}"
    first = (
        f"Alone, {shorten(short['column'])} gives"
        if short["k"] == 1
        else f"{short['k']:,} columns give"
    )
    return f"{first} {score}, against {r2(whole['r2'])} with all {whole['k']:,} kept"
