"""What each column adds beside the kept ones, against the bar that noise sets."""

import pandas as pd

from earnkeep.names import count
from earnkeep.report.figures.panels import bar, mark
from earnkeep.report.figures.scales import gain_span
from earnkeep.report.figures.sheet import Results, Sheet
from earnkeep.report.figures.text import not_shown, shorten
from earnkeep.report.figures.tile import Measure
from earnkeep.words import r2

MOST_COLUMNS = 28
KEPT_PER_TURN = 6
HEADINGS = {
    "keep": "Keep",
    "curved": "Curved: of use, but not as a straight line",
    "unproven": "Unproven: these rows cannot rule it out",
    "twin": "Twin: mostly a copy of kept columns",
    "covered": "Covered: of use only without the kept ones",
    "noise": "Noise: adds next to nothing",
}


def verdicts(sheet: Sheet, results: Results) -> None:
    table, theme = results["verdicts"], sheet.theme
    judged = table[table["verdict"] != "unused"]
    if judged.empty:
        sheet.leave_out("no column could be used")
        return
    # The verdicts take turns, so that each is seen, and the kept columns most.
    turns = judged.groupby("verdict").cumcount() / judged["verdict"].map(
        {"keep": KEPT_PER_TURN}
    ).fillna(1)
    shown = judged.loc[turns.nsmallest(MOST_COLUMNS).index.sort_values()]
    unused = len(table) - len(judged)
    sheet.headline(
        _finding(judged),
        f"What each column adds to the {sheet.score} of {sheet.target} beside the kept columns,",
        "on the training rows. The noise bar is the gain that it needs to stand out from chance.",
        not_shown(len(judged), len(shown), "columns, which add least for their verdict"),
        f"Unused, and not counted: {count(unused, 'column')}." * bool(unused),
    )
    sheet.key(
        {
            "kept": mark(theme.blue),
            "dropped": mark(theme.quiet, fill=theme.paper),
            "could add up to (95%)": bar(theme.grey),
            "noise bar": mark(theme.orange, "|"),
        }
    )
    totals, kept = judged["verdict"].value_counts(), shown["verdict"] == "keep"
    [strip] = sheet.table(
        list(shown["column"]),
        Measure(f"Gain in {sheet.score} (log scale)", [r2(gain) for gain in shown["gain"]]),
        groups=[f"{HEADINGS[verdict]} ({totals[verdict]:,})" for verdict in shown["verdict"]],
    )
    strip.x_axis(gain_span(shown[["gain", "gain_high", "noise_bar"]]), log=True)
    strip.intervals(
        shown["gain"], shown["gain_high"], [theme.blue if k else theme.grey for k in kept]
    )
    strip.dots(shown["noise_bar"], theme.orange, "|")
    strip.dots(shown["gain"].where(kept), theme.blue)
    strip.dots(shown["gain"].mask(kept), theme.quiet, hollow=True)


def _finding(judged: pd.DataFrame) -> str:
    kept, columns = judged[judged["verdict"] == "keep"], count(len(judged), "column")
    if kept.empty:
        return f"Of {columns}, none earns its keep"
    first = shorten(kept.at[kept["gain"].idxmax(), "column"])
    if len(kept) == 1:
        return f"Of {columns}, only {first} earns its keep"
    return f"{len(kept):,} of {columns} earn their keep, and {first} adds the most"
