"""Each term alone, beside what it adds to all the others."""

from typing import Any

import pandas as pd

from earnkeep.names import count
from earnkeep.report.figures.panels import mark
from earnkeep.report.figures.scales import SMALLEST_GAIN, span
from earnkeep.report.figures.sheet import MOST_ROWS, Results, Sheet
from earnkeep.report.figures.text import fixed, not_shown, shorten
from earnkeep.report.figures.tile import Measure
from earnkeep.words import amount, r2

TOP = 5
NOTABLE = 0.005  # of the score


def scores(sheet: Sheet, results: Results) -> None:
    table, theme = results["scores"], sheet.theme
    finding, named = _finding(table, sheet.score)
    saturated = table["adds"].isna().all()
    needed = [] if saturated else table["adds"].nlargest(MOST_ROWS // 3).index
    telling = list(dict.fromkeys([*named, *needed, *table.index]))
    shown = table.loc[sorted(telling[:MOST_ROWS])]
    sheet.headline(
        finding,
        f"Terms ranked by F for {sheet.fitted}, on {count(results['facts']['rows'], 'fit row')}.",
        "The terms are too many to fit all together."
        if saturated
        else "A term adds nothing if others repeat it, as the other levels of its column do.",
        not_shown(len(table), len(shown), "terms"),
    )
    columns = {
        "r2": Measure(
            f"{sheet.score} alone",
            [f"F {fixed(f, 1) if f < 100 else amount(f)}" for f in shown["f"]],
        )
    }
    if not saturated:
        columns["adds"] = Measure(
            f"{sheet.score} added to all the others", [r2(x) for x in shown["adds"]]
        )
        whole = shown["column_adds"].where(shown["column_adds"] - shown["adds"] > NOTABLE / 5)
        if whole.notna().any():
            sheet.key(
                {
                    "the term": mark(theme.blue),
                    "its whole column": mark(theme.grey, fill=theme.paper),
                }
            )
    names = [f"{row.rank:,}. {row.term}" for row in shown.itertuples()]
    strips = sheet.table(names, *columns.values())
    colours = [theme.orange if term in named else theme.blue for term in shown.index]
    for strip, measure in zip(strips, columns, strict=True):
        strip.x_axis(span(0, shown[measure], whole if measure == "adds" else 0))
        strip.stems(0, shown[measure], colours)
        strip.dots(shown[measure], colours)
    if not saturated:
        strips[1].dots(whole, theme.grey, hollow=True)


def _finding(table: pd.DataFrame, score: str) -> tuple[str, list[int]]:
    """The title, and the rows that it names."""

    top = min(TOP, (len(table) + 1) // 2)
    high, low = table[:top], table[top:]
    echoes = high[(high["r2"] > 10 * NOTABLE) & (high["column_adds"] < NOTABLE / 5)][:1]
    hidden = low[low["adds"] > 2 * low["r2"] + NOTABLE].nlargest(1, "adds")
    claims = [
        *(f"{_ranks(row)} alone but adds {_little(row.adds)}" for row in echoes.itertuples()),
        *(f"{_ranks(row)} alone yet adds {r2(row.adds)}" for row in hidden.itertuples()),
    ]
    if not claims:
        first = next(table.itertuples())
        return (
            f"Alone, {_ranks(first)} of {count(len(table), 'term')}, with {score} {r2(first.r2)}",
            [first.Index],
        )
    claims[0] += f" to the {score} of the others"
    return "; ".join(claims), [*echoes.index, *hidden.index]


def _ranks(row: Any) -> str:
    return f"{shorten(row.term)} ranks {_ordinal(row.rank)}"


def _little(gain: float) -> str:
    return f"only {r2(gain)}" if gain >= SMALLEST_GAIN else "nothing"


def _ordinal(rank: int) -> str:
    ending = (
        "th" if rank % 100 in (11, 12, 13) else {1: "st", 2: "nd", 3: "rd"}.get(rank % 10, "th")
    )
    return f"{rank:,}{ending}"
