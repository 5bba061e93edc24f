"""The weights of twins on random halves of the rows, together and alone."""

import numpy as np
import pandas as pd

from earnkeep.report.figures.panels import Strip, mark
from earnkeep.report.figures.sheet import MOST_ROWS, Results, Sheet
from earnkeep.report.figures.text import not_shown, shorten
from earnkeep.report.figures.tile import Measure
from earnkeep.words import amount

MOST_HALVES = 40
FITS = {"weight": ("Fitted with its set", ""), "weight_alone": ("Fitted alone", "alone_")}


def halves(sheet: Sheet, results: Results) -> None:
    terms, theme = results["twin_weights"], sheet.theme
    terms = terms.assign(
        minority=np.minimum(terms["negative"], terms["halves"] - terms["negative"])
    )
    shown = terms.loc[terms["minority"].nlargest(MOST_ROWS).index.sort_values()]
    total = terms["halves"].max()
    sheet.headline(
        _finding(terms),
        f"Each dot is a column's weight for {sheet.fitted}, per unit, on one of {total:,} random",
        "halves of the fit rows. Each row has its own scale, the same in both panels.",
        not_shown(len(terms), len(shown), "weights"),
        not_shown(total, MOST_HALVES, "halves, though the ranges count them"),
    )
    sheet.key({"positive": mark(theme.blue), "negative": mark(theme.orange)})
    strips = sheet.table(
        list(shown["term"]),
        *(Measure(label, _ranges(shown, prefix)) for label, prefix in FITS.values()),
        groups=list(shown["set"]),
    )
    each = results["halves"].groupby(["set", "term"])
    drawn = [each.get_group((row.set, row.term))[:MOST_HALVES] for row in shown.itertuples()]
    scale = shown[["low", "high", "alone_low", "alone_high"]].abs().max(axis=1).replace(0, 1)
    for strip, fit in zip(strips, FITS, strict=True):
        _swarm(strip, np.array([half[fit] for half in drawn]) / scale.to_numpy()[:, None])


def _swarm(strip: Strip, weights: np.ndarray) -> None:
    strip.x_axis((-1.1, 1.1), ticks={-1: "−", 0: "0", 1: "+"})
    strip.zero_line()
    places = strip.rows[:, None] + np.linspace(-0.22, 0.22, weights.shape[1])
    for side, colour in ((weights >= 0, strip.theme.blue), (weights < 0, strip.theme.orange)):
        strip.axes.plot(weights[side], places[side], "o", color=colour, ms=3.2, mew=0, alpha=0.7)


def _ranges(terms: pd.DataFrame, prefix: str) -> list[str]:
    ends = zip(terms[f"{prefix}low"], terms[f"{prefix}high"], strict=True)
    return [f"{amount(low)} to {amount(high)}" for low, high in ends]


def _finding(terms: pd.DataFrame) -> str:
    flipping, worst = np.count_nonzero(terms["minority"]), terms.loc[terms["minority"].idxmax()]
    if not flipping:
        return f"Fitted with its set, every weight keeps its sign on all {worst['halves']:,} halves"
    return (
        f"{flipping:,} of {len(terms):,} weights {'changes' if flipping == 1 else 'change'} sign"
        f" from half to half: that of {shorten(worst['term'])} is negative on"
        f" {worst['negative']:,} of {worst['halves']:,}"
    )
