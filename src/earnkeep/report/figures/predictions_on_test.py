"""The main model's predictions for the test rows, against what happened."""

from math import ceil

import pandas as pd

from earnkeep.data.wild import tamed
from earnkeep.names import count
from earnkeep.report.figures.panels import dashes, mark
from earnkeep.report.figures.scales import log_ticks, round_ticks, span
from earnkeep.report.figures.sheet import Results, Sheet
from earnkeep.report.figures.text import shorten
from earnkeep.words import amount, percent

FEW_OUTCOMES = 8
SKEWED = 4  # times the middle band's prediction


def test_predictions(sheet: Sheet, results: Results) -> None:
    rows, test = results["test_predictions"], results["test"]
    # Single outcomes such as yes and no, or a few small counts, say little until they are averaged.
    is_coarse = (
        rows["actual"].nunique() <= FEW_OUTCOMES and not sheet.subject.family.is_least_squares
    )
    if is_coarse:
        _calibration(sheet, test)
    else:
        _scatter(sheet, rows, test)


def _calibration(sheet: Sheet, test: Results) -> None:
    bands, theme, outcome = pd.DataFrame(test["calibration"]), sheet.theme, sheet.subject.outcome
    top, shown = bands.iloc[-1], amount if outcome is None else _chance
    what = f"Mean {sheet.target}" if outcome is None else f"Share that is {shorten(outcome)}"
    # Rare outcomes would leave most bands in one corner.
    is_spread = top["predicted"] > SKEWED * bands["predicted"].median()
    power, most = 0.5 if is_spread else 1, bands[["predicted", "actual"]].max(axis=None)
    sheet.headline(
        f"Calibration: the highest predictions average {shown(top['predicted'])},"
        f" and those rows turn out at {shown(top['actual'])}",
        f"The main model for {sheet.target} on {count(test['rows'], 'test row')}, in",
        f"{count(len(bands), 'band')} from the lowest predictions to the highest.",
        "The axes are square roots, which spreads the low bands." * bool(is_spread),
    )
    dot, exact = mark(theme.blue, ms=6), dashes(theme.quiet)
    sheet.key({"a band of test rows": dot, "perfect calibration": exact})
    [chart] = sheet.charts((what, "Predicted"), height=260)
    limits, scale = span(0, most**power, pad=0.04), 1 if outcome is None else 100
    ticks = round_ticks((0, scale * most), 5)
    if is_spread:
        ticks = {0: "0"} | log_ticks((scale * most / 100, scale * most))
        ticks = dict(list(ticks.items())[:1] + list(ticks.items())[:0:-2])
    ticks = {(at / scale) ** power: label + "%" * (scale > 1) for at, label in ticks.items()}
    chart.y_axis(limits, ticks=ticks)
    chart.x_axis(limits, ticks=ticks)
    chart.axes.plot(limits, limits, **exact)
    chart.axes.plot(bands["predicted"] ** power, bands["actual"] ** power, **dot)


def _chance(share: float) -> str:
    return f"{share:.1%}"


def _scatter(sheet: Sheet, shown: pd.DataFrame, test: Results) -> None:
    theme = sheet.theme
    bands = pd.DataFrame(test["bands"])
    # One wild target or prediction must not press all the others into a corner.
    usual = tamed(shown["actual"].to_numpy())
    limits = span(usual, shown["prediction"].clip(*span(usual, pad=1)), pad=0.04)
    wild = ~(shown["prediction"].between(*limits) & shown["actual"].between(*limits))
    sheet.headline(
        _finding(test, sheet.target, positive=shown["actual"].min() > 0),
        f"The main model on {count(test['rows'], 'test row')}, which played no part in making it.",
        f"Shown are {len(shown):,}: the worst misses, the extremes and an even spread of the rest."
        * (len(shown) < test["rows"]),
    )
    dot = mark(theme.blue, ms=3.6 if len(shown) > 100 else 5.5, mew=0, alpha=0.55)
    band = mark(theme.orange, "D", ms=7, mec=theme.paper)
    exact = dashes(theme.quiet)
    beyond = mark(theme.ink, "x")
    key = {"a test row": dot, "mean of a band of predictions": band, "a perfect prediction": exact}
    sheet.key(key | ({"off the scale": beyond} if wild.any() else {}))
    [chart] = sheet.charts((f"Actual {sheet.target}", f"Predicted {sheet.target}"), height=280)
    chart.y_axis(limits)
    chart.x_axis(limits)
    chart.axes.plot(shown["prediction"][~wild], shown["actual"][~wild], **dot)
    edge = shown.loc[wild, ["prediction", "actual"]].clip(*limits)
    chart.axes.plot(edge["prediction"], edge["actual"], **beyond, clip_on=False)
    chart.axes.plot(limits, limits, **exact)
    chart.axes.plot(bands["predicted"], bands["actual"], **band)


def _finding(test: Results, target: str, positive: bool) -> str:
    # A percentage means little for a target that can be zero or below.
    if positive and (typical := test["median_percent_error"] or 0) >= 1:
        within = percent(ceil(typical) / 100)
        return f"Half of the predictions are within {within} of the actual {target}"
    return f"The predictions miss the actual {target} by {amount(test['mae'])} on average"
