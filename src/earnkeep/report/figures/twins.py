"""How closely the columns of each set of twins follow each other, and the target."""

from typing import Any

import pandas as pd

from earnkeep.names import count
from earnkeep.report.figures.panels import mark
from earnkeep.report.figures.scales import span
from earnkeep.report.figures.sheet import MOST_ROWS, Results, Sheet
from earnkeep.report.figures.text import fixed, not_shown, shorten, width
from earnkeep.report.figures.tile import INNER, Measure
from earnkeep.words import amount

NAME_ROOM = 78
NEARLY_ONE = 0.9995


def twins(sheet: Sheet, results: Results) -> None:
    pairs, theme = results["correlations"], sheet.theme
    with_target = pairs["other"] == pairs.groupby("set")["other"].transform("last")
    pairs = pairs.assign(with_target=with_target, strength=pairs["r"].abs())
    closest = pairs.sort_values(["with_target", "strength"], ascending=[True, False])
    # The sets take turns, so that a large one cannot crowd out the rest.
    turns = closest.groupby("set").cumcount()
    shown = pairs.loc[turns.nsmallest(MOST_ROWS).index.sort_values()]
    sheet.headline(
        _finding(closest, results["twins"], sheet.fitted),
        "Correlations on the fit rows that are complete in each set. The condition number is of",
        "the standardized columns: 1 if they are unrelated, and larger as they repeat each other.",
        not_shown(len(pairs), len(shown), "pairs"),
    )
    sheet.key(
        {
            "two columns": mark(theme.blue),
            f"a column and {sheet.fitted}": mark(theme.grey, fill=theme.paper),
        }
    )
    headings = {row.set: _heading(row) for row in results["twins"].itertuples()}
    others = shown["other"].mask(shown["with_target"], sheet.fitted)
    [strip] = sheet.table(
        [
            f"{shorten(a, NAME_ROOM)} and {shorten(b, NAME_ROOM)}"
            for a, b in zip(shown["column"], others, strict=True)
        ],
        Measure("Correlation", [_correlation(r) for r in shown["r"]]),
        groups=[headings[name] for name in shown["set"]],
    )
    strip.x_axis(span(0, 1, shown["r"], pad=0.03))
    strip.zero_line()
    strip.stems(
        0, shown["r"], [theme.grey if flag else theme.blue for flag in shown["with_target"]]
    )
    strip.dots(shown["r"].mask(shown["with_target"]), theme.blue)
    strip.dots(shown["r"].where(shown["with_target"]), theme.grey, hollow=True)


def _finding(closest: pd.DataFrame, sets: pd.DataFrame, fitted: str) -> str:
    pair = closest.iloc[0]
    first, r = shorten(pair["column"]), _correlation(pair["r"])
    if pair["with_target"]:
        return f"No set holds a pair; {first} correlates with {fitted} at {r}"
    if (exact := sets["exact"].sum()) and pair["strength"] < NEARLY_ONE:
        return (
            f"In {count(exact, 'set')} one column follows exactly from the others,"
            f" though the closest pair has a correlation of {r}"
        )
    return f"The closest pair, {first} and {shorten(pair['other'])}, has a correlation of {r}"


def _heading(twin_set: Any) -> str:
    state = f"condition {amount(twin_set.condition_standardized)}"
    state = "exactly dependent" if twin_set.exact else state
    return f"{shorten(twin_set.set, INNER - width(f': {state}', bold=True), bold=True)}: {state}"


def _correlation(r: float) -> str:
    """Never 1.000 for a pair that falls short of it."""
    if NEARLY_ONE <= abs(r) < 1 - 1e-12:
        return "> 0.999" if r > 0 else "< −0.999"
    return fixed(r, 3)
