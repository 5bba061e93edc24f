"""How much a selector flatters itself when it has seen the validation rows."""

import pandas as pd

from earnkeep.names import count
from earnkeep.report.figures import sweeps
from earnkeep.report.figures.panels import Style
from earnkeep.report.figures.scales import span
from earnkeep.report.figures.sheet import Results, Sheet
from earnkeep.report.figures.tile import Measure
from earnkeep.words import r2

VISIBLE = 0.0005  # of the score, at three decimals
LEAKY, HONEST = "selected before the split", "selected inside the pipeline"


def leak(sheet: Sheet, results: Results) -> None:
    summary = results["leak_summary"].dropna(subset="flattery")
    if summary.empty:
        sheet.leave_out(sweeps.NO_SCORE)
        return
    sheet.headline(
        _finding(summary, sheet.score),
        f"The best {count(results['facts']['k'], 'term')} for {sheet.fitted}, each judged alone,",
        "with any noise columns on offer.",
        "Each sample is split, and the selector sees either all of it or only the part to fit on.",
        sweeps.about_repeats(summary),
    )
    (_by_rows if len(summary) > 1 else _one_count)(sheet, summary)


def _by_rows(sheet: Sheet, summary: pd.DataFrame) -> None:
    theme, x_label = sheet.theme, "Rows in the sample (log scale)"
    styles: dict[str, Style] = {
        "r2_leaky": {"color": theme.orange, "marker": "s"},
        "r2_honest": {"color": theme.blue, "marker": "o"},
    }
    sheet.key(dict(zip((LEAKY, HONEST), styles.values(), strict=True)))
    scores, flattery = sheet.charts(
        (f"Validation {sheet.score}", x_label),
        ("Flattery: their difference in each sample", x_label),
    )
    # Medians always show; a band that plunges may leave the chart.
    scores.y_axis(span(summary[list(styles)], sweeps.with_band(summary, *styles).clip(lower=-1)))
    flattery.y_axis(span(0, summary["flattery"], sweeps.with_band(summary, "flattery").clip(-1, 2)))
    for chart in (scores, flattery):
        chart.x_counts(summary["rows"], log=True)
    for measure, style in styles.items():
        sweeps.median_and_band(scores, summary, "rows", measure, **style)
    flattery.zero_line()
    sweeps.median_and_band(flattery, summary, "rows", "flattery", theme.ink)


def _one_count(sheet: Sheet, summary: pd.DataFrame) -> None:
    median, low, high = (
        summary[[f"r2_leaky{end}", f"r2_honest{end}"]].iloc[0] for end in ("", "_low", "_high")
    )
    [strip] = sheet.table(
        [LEAKY, HONEST], Measure(f"Validation {sheet.score}", [r2(x) for x in median])
    )
    colours = [sheet.theme.orange, sheet.theme.blue]
    strip.x_axis(span(0, median, low.clip(lower=-1), high))
    strip.zero_line()
    strip.intervals(low, high, colours)
    strip.dots(median, colours)


def _finding(summary: pd.DataFrame, score: str) -> str:
    worst = summary["flattery"].idxmax()
    flattery, rows = summary.at[worst, "flattery"], count(summary.at[worst, "rows"], "row")
    if flattery < VISIBLE:
        return f"Selecting before the split does not flatter the validation {score} here"
    where = ", where the leak is largest" * (len(summary) > 1)
    return (
        f"Selecting before the split flatters the validation {score} by {r2(flattery)}"
        f" on {rows}{where}"
    )
