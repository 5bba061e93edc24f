"""The main model's predictions for the test rows, against what happened."""

from math import ceil

import numpy as np
import pandas as pd

from earnkeep.names import count
from earnkeep.report.figures.panels import dashes, mark
from earnkeep.report.figures.scales import span
from earnkeep.report.figures.sheet import Results, Sheet
from earnkeep.words import amount, percent

MOST_POINTS, WORST_POINTS = 1000, 10


def test_predictions(sheet: Sheet, results: Results) -> None:
    rows, test, theme = results["test_predictions"], results["test"], sheet.theme
    shown, bands = _thinned(rows), pd.DataFrame(test["bands"])
    # One wild prediction must not press all the others into a corner.
    limits = span(shown["actual"], shown["prediction"].clip(*span(rows["actual"], pad=1)), pad=0.04)
    wild = ~shown["prediction"].between(*limits)
    sheet.headline(
        _finding(test, sheet.target, positive=rows["actual"].min() > 0),
        f"The main model on {count(test['rows'], 'test row')}, which played no part in making it.",
        f"Shown are {len(shown):,}: the {WORST_POINTS} worst misses and an even spread of the rest."
        * (len(shown) < len(rows)),
    )
    dot = mark(theme.blue, ms=3.6 if len(shown) > 100 else 5.5, mew=0, alpha=0.55)
    band = mark(theme.orange, "D", ms=7, mec=theme.paper)
    exact = dashes(theme.quiet)
    beyond = mark(theme.ink, "x")
    key = {"a test row": dot, "mean of a band of predictions": band, "a perfect prediction": exact}
    sheet.key(key | ({"off the scale": beyond} if wild.any() else {}))
    [chart] = sheet.charts((f"Actual {sheet.target}", f"Predicted {sheet.target}"), height=300)
    chart.y_axis(limits)
    chart.x_axis(limits)
    chart.axes.plot(shown["prediction"][~wild], shown["actual"][~wild], **dot)
    chart.axes.plot(
        shown["prediction"][wild].clip(*limits), shown["actual"][wild], **beyond, clip_on=False
    )
    chart.axes.plot(limits, limits, **exact)
    chart.axes.plot(bands["predicted"], bands["actual"], **band)


def _thinned(rows: pd.DataFrame) -> pd.DataFrame:
    if len(rows) <= MOST_POINTS:
        return rows
    worst = (rows["prediction"] - rows["actual"]).abs().nlargest(WORST_POINTS).index
    rest = rows.drop(worst).sort_values("prediction", kind="stable").index
    even = np.linspace(0, len(rest) - 1, MOST_POINTS - WORST_POINTS).astype(int)
    return rows.loc[rest[even].append(worst)]


def _finding(test: Results, target: str, positive: bool) -> str:
    # A percentage means little for a target that can be zero or below.
    if positive and (typical := test["median_percent_error"] or 0) >= 1:
        within = percent(ceil(typical) / 100)
        return f"Half of the predictions are within {within} of the actual {target}"
    return f"The predictions miss the actual {target} by {amount(test['mae'])} on average"
