"""Each decision and baseline on the test rows."""

import pandas as pd

from earnkeep.names import count
from earnkeep.report.figures.scales import r2_span, span
from earnkeep.report.figures.sheet import MOST_ROWS, Measure, Results, Sheet
from earnkeep.report.figures.text import not_shown, shorten
from earnkeep.words import r2

BASELINES = {
    "all_columns": "every column",
    "ridge": "ridge on every column",
    "mean": "the mean alone",
    "boosting": "gradient boosting",
}
LOWEST_SHOWN = -2
SCORE = ["r2", "r2_low", "r2_high"]


def test_scores(sheet: Sheet, results: Results) -> None:
    test, theme = results["test"], sheet.theme
    if test["r2"] is None:
        sheet.leave_out(f"R² is undefined, since {sheet.target} does not vary in the test rows")
        return
    everyone = results["decisions_test"]
    decisions = everyone.sort_values("decision", key=lambda name: name != "main", kind="stable")[
        :MOST_ROWS
    ]
    rows = [
        (
            "Decisions",
            f"{shorten(d.decision, 90)} ({d.selector}, k = {d.k:,})",
            theme.blue,
            d.r2_test,
            d.r2_test_low,
            d.r2_test_high,
        )
        for d in decisions.itertuples()
    ] + [
        ("Baselines", BASELINES[name], theme.grey, *(scores[key] for key in SCORE))
        for name, scores in test["baselines"].items()
    ]
    table = pd.DataFrame(rows, columns=["group", "name", "colour", *SCORE]).astype(
        dict.fromkeys(SCORE, float)
    )
    sheet.headline(
        _finding(test),
        f"R² for {sheet.target}, in its own units, on rows that played no part in any choice, with",
        "95% bootstrap intervals. Picking a decision by these scores would spend the test rows.",
        not_shown(len(everyone), len(decisions), "decisions"),
    )
    values = [_with_interval(*scores) for scores in table[SCORE].to_numpy()]
    [strip] = sheet.table(
        list(table["name"]), Measure("Test R²", values), groups=list(table["group"]), room=190
    )
    strip.x_axis(span(r2_span(0, table[SCORE]), max(test["r2"], LOWEST_SHOWN), pad=0.01))
    strip.zero_line()
    strip.intervals(table["r2_low"], table["r2_high"], list(table["colour"]))
    strip.dots(table["r2"], list(table["colour"]))


def _with_interval(score: float, low: float, high: float) -> str:
    return r2(score) + ("" if pd.isna(low) else f" ({r2(round(low, 3))} to {r2(round(high, 3))})")


def _finding(test: Results) -> str:
    rival = next(name for name in BASELINES if name in test["baselines"])
    return (
        f"On {count(test['rows'], 'test row')} the main model has an R² of {r2(test['r2'])},"
        f" against {r2(test['baselines'][rival]['r2'])} with {BASELINES[rival]}"
    )
