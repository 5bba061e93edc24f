"""What each offered block of columns adds on held-out rows."""

import numpy as np
import pandas as pd

from earnkeep.names import count
from earnkeep.report.figures.panels import mark
from earnkeep.report.figures.scales import span
from earnkeep.report.figures.sheet import MOST_ROWS, Results, Sheet
from earnkeep.report.figures.text import listed, not_shown
from earnkeep.report.figures.tile import Measure
from earnkeep.words import r2


def offers(sheet: Sheet, results: Results) -> None:
    table, theme = results["offers"], sheet.theme
    latest = table[table["rows"] == table["rows"].max()].sort_values("gain", ascending=False)
    shown = table.sort_values(["rows", "gain"], ascending=False)[:MOST_ROWS].sort_index()
    sheet.headline(
        _finding(latest),
        f"What each block adds to the validation {sheet.score} of {sheet.target}, beside the other",
        "columns that earn their keep: the mean over samples, with a 95% interval. A block",
        "pays if the whole interval is above zero.",
        not_shown(len(table), len(shown), "results, those on the fewest rows"),
    )
    sheet.key(
        {
            "pays": mark(theme.blue),
            "no clear gain": mark(theme.orange, fill=theme.paper),
            "as many noise columns": mark(theme.ink, "|"),
        }
    )
    [strip] = sheet.table(
        [count(rows, "fit row") for rows in shown["rows"]],
        Measure(
            f"Gain in validation {sheet.score}", [r2(gain, sign=True) for gain in shown["gain"]]
        ),
        groups=list(shown["offer"]),
    )
    # On few rows a block can cost far more than it could ever add.
    ends = ["gain_low", "gain_high", "noise_gain"]
    reach = 4 * latest[ends].abs().max(axis=None)
    strip.x_axis(span(0, latest[ends], shown[ends].clip(-reach, reach)))
    strip.zero_line()
    colours = np.where(shown["pays"], theme.blue, theme.orange).tolist()
    strip.intervals(shown["gain_low"], shown["gain_high"], colours)
    strip.dots(shown["noise_gain"], theme.ink, "|")
    strip.dots(shown["gain"].where(shown["pays"]), theme.blue)
    strip.dots(shown["gain"].mask(shown["pays"]), theme.orange, hollow=True)


def _finding(latest: pd.DataFrame) -> str:
    start = f"On {count(latest['rows'].iloc[0], 'row')}"
    paying, others = latest["offer"][latest["pays"]], latest["offer"][~latest["pays"]]
    if paying.empty:
        return f"{start}, no offer brings a clear gain"
    verdict = f"{start}, it pays to add {listed(paying)}"
    return verdict if others.empty else f"{verdict}, with no clear gain from {listed(others)}"
