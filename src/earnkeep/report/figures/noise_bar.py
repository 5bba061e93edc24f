"""The gain of each ladder column, against the gains of random columns in its place."""

from typing import Any

import pandas as pd

from earnkeep.names import count
from earnkeep.report.figures.panels import bar, mark
from earnkeep.report.figures.scales import gain_span
from earnkeep.report.figures.sheet import Results, Sheet
from earnkeep.report.figures.text import fixed, not_shown, shorten
from earnkeep.words import r2

MOST_COLUMNS = 12
ADMITTED_BY = {"needed_adj_r2": "adjusted {}", "needed_aic": "AIC", "needed_bic": "BIC"}


def noise_bar(sheet: Sheet, results: Results) -> None:
    table, bins, draws = (
        results["noise_bar"],
        results["noise_bar_histogram"],
        results["facts"]["draws"],
    )
    closest = table.sort_values(["share_noise_better", "gain"], ascending=[False, True])
    weakest, shown = closest.iloc[0], closest[:MOST_COLUMNS]
    name, share = shorten(weakest["column"]), weakest["share_noise_better"]
    sheet.headline(
        f"{_share(share).capitalize()} of random columns add more to {sheet.score} than {name} does"
        if share
        else f"Every ladder column adds more to {sheet.score}"
        f" than any of {count(draws, 'random column')}",
        f"A column's gain is what it adds to the in-sample {sheet.score} of {sheet.fitted} beside",
        f"the other ladder columns. In each of {count(draws, 'draw')}, random numbers replace it.",
        not_shown(len(table), len(shown), "columns, which noise beats less often"),
    )
    _histogram(sheet, weakest, bins[bins["column"] == weakest["column"]])
    _every_column(sheet, shown.sort_values("gain", ascending=False, kind="stable"))


def _histogram(sheet: Sheet, column: Any, bins: pd.DataFrame) -> None:
    theme, name, gain = sheet.theme, shorten(column["column"]), column["gain"]
    [chart] = sheet.charts(
        (f"Random draws in place of {name}", f"Gain in {sheet.score}"), height=190
    )
    furthest = max(column["noise_max"], *column[list(ADMITTED_BY)])
    end = 1.05 * (max(furthest, gain) if gain < 2 * furthest else furthest) or 1
    chart.y_axis((0, 1.55 * bins["draws"].max()), whole=True)
    chart.x_axis((-0.01 * end, end))
    edges = [*bins["gain_from"], bins["gain_to"].iloc[-1]]
    chart.axes.stairs(bins["draws"], edges, fill=True, color=theme.grey, alpha=0.5, linewidth=0)
    beyond = ", off the scale →" if gain > end else ""
    median = column["noise_median"]
    chart.flags(
        [
            (min(gain, end), f"{shorten(name, 100)}: {fixed(gain, 6)}{beyond}", theme.orange),
            (median, f"median random column: {fixed(median, 6)}", theme.blue),
            *(
                (
                    column[key],
                    f"{score.format(sheet.score)} admits from {fixed(column[key], 6)}",
                    theme.quiet,
                )
                for key, score in ADMITTED_BY.items()
            ),
        ]
    )


def _every_column(sheet: Sheet, table: pd.DataFrame) -> None:
    theme = sheet.theme
    tile = sheet.tile(f"Gain in {sheet.score} (log scale), and the share of draws that beat it")
    tile.key(
        {
            "the column": mark(theme.orange),
            "median random column": mark(theme.blue, "|"),
            "up to the best random column": bar(theme.grey),
        }
    )
    values = [f"{r2(row.gain)} ({_share(row.share_noise_better)})" for row in table.itertuples()]
    strip = tile.strip(list(table["column"]), values)
    strip.x_axis(gain_span(table[["gain", "noise_median", "noise_max"]]), log=True)
    strip.intervals(strip.axes.get_xlim()[0], table["noise_max"], theme.grey)
    strip.dots(table["noise_median"], theme.blue, "|")
    strip.dots(table["gain"], theme.orange)


def _share(share: float) -> str:
    return f"{share:.1%}".replace(".0%", "%") if not 0 < share < 0.001 else "under 0.1%"
