"""B3. Each term alone, beside what it adds to all the others."""

import pandas as pd

from earnkeep.names import count
from earnkeep.plots.panels import mark
from earnkeep.plots.scales import span
from earnkeep.plots.sheet import MOST_ROWS, Column, Results, Sheet
from earnkeep.plots.text import not_shown, shorten
from earnkeep.words import amount, r2

TOP = 5
NOTABLE = 0.005  # of R²


def scores(sheet: Sheet, results: Results) -> None:
    table, theme = results["scores"], sheet.theme
    finding, named = _finding(table)
    saturated = table["adds"].isna().all()
    needed = [] if saturated else table["adds"].nlargest(MOST_ROWS // 3).index
    telling = list(dict.fromkeys([*named, *needed, *table.index]))
    shown = table.loc[sorted(telling[:MOST_ROWS])]
    sheet.headline(
        finding,
        f"Terms ranked by F for {sheet.fitted}, on {count(results['facts']['rows'], 'fit row')}.",
        "The rows are too few to fit all the terms together."
        if saturated
        else "A term adds nothing if others repeat it, as the other levels of its column do.",
        not_shown(len(table), len(shown), "terms"),
    )
    columns = {"r2": Column("R² alone", [f"F {amount(round(f, 3))}" for f in shown["f"]])}
    if not saturated:
        columns["adds"] = Column("R² added to all the others", [r2(x) for x in shown["adds"]])
        whole = shown["column_adds"].where(shown["column_adds"] - shown["adds"] > NOTABLE / 5)
        if whole.notna().any():
            sheet.key(
                {
                    "the term": mark(theme.blue),
                    "its whole column": mark(theme.grey, fill=theme.paper),
                }
            )
    names = [f"{row.rank:,}. {row.term}" for row in shown.itertuples()]
    strips = sheet.table(names, *columns.values(), room=160)
    colours = [theme.orange if term in named else theme.blue for term in shown.index]
    for strip, measure in zip(strips, columns, strict=True):
        strip.x_axis(span(0, shown[measure], whole if measure == "adds" else 0))
        strip.stems(0, shown[measure], colours)
        strip.dots(shown[measure], colours)
    if not saturated:
        strips[1].dots(whole, theme.grey, hollow=True)


def _finding(table: pd.DataFrame) -> tuple[str, list[int]]:
    """The title, and the rows that it names."""

    def ranked(row: int) -> str:
        return f"{shorten(table.at[row, 'term'])} ranks {_ordinal(table.at[row, 'rank'])}"

    top, rest = table[:TOP], table[TOP:]
    echoes = top[(top["r2"] > 10 * NOTABLE) & (top["column_adds"] < NOTABLE / 5)]
    hidden = rest[rest["adds"] > 2 * rest["r2"] + NOTABLE].nlargest(1, "adds")
    named = [*echoes.index[:1], *hidden.index]
    if not named:
        score = r2(table["r2"].iloc[0])
        return f"Alone, {ranked(0)} of {count(len(table), 'term')}, with an R² of {score}", [0]
    claims = [
        f"{ranked(row)} {'yet adds' if row in hidden.index else 'but adds only'}"
        f" {r2(table.at[row, 'adds'])}"
        for row in named
    ]
    claims[0] += " of R² beside the others"
    return "Alone, " + "; ".join(claims), named


def _ordinal(rank: int) -> str:
    ending = (
        "th" if rank % 100 in (11, 12, 13) else {1: "st", 2: "nd", 3: "rd"}.get(rank % 10, "th")
    )
    return f"{rank:,}{ending}"
