"""The in-sample scores of the ladder, step by step."""

import pandas as pd

from earnkeep.names import count
from earnkeep.report.figures.scales import span
from earnkeep.report.figures.sheet import MOST_ROWS, Results, Sheet
from earnkeep.report.figures.text import fixed, not_shown, shorten
from earnkeep.report.figures.tile import Measure
from earnkeep.words import r2


def ladder(sheet: Sheet, results: Results) -> None:
    steps, facts, theme = results["ladder"], results["facts"], sheet.theme
    scores = {
        "r2": (sheet.score, 5),
        "adj_r2": (f"Adjusted {sheet.score}", 5),
        "aic": ("AIC (lower is better)", 2),
    }
    best = {score: steps["columns"] == facts[f"best_by_{score}"] for score in scores}
    gains = steps["r2"].diff().fillna(1).mask(pd.DataFrame(best).any(axis=1), 1)
    shown = steps.loc[gains.nlargest(MOST_ROWS).index.sort_values()]
    sheet.headline(
        _finding(steps, best["aic"].idxmax(), sheet.score),
        f"Least squares for {sheet.fitted} on {count(facts['rows'], 'training row')}, adding the",
        "columns from the top down and scoring on the same rows. Orange marks each score's choice.",
        not_shown(len(steps), len(shown), "steps, which add least"),
    )
    strips = sheet.table(
        [f"+ {name}" if step else name for step, name in shown["added"].items()],
        *(
            Measure(label, [fixed(value, decimals) for value in shown[score]])
            for score, (label, decimals) in scores.items()
        ),
    )
    for strip, score in zip(strips, scores, strict=True):
        strip.x_axis(span(shown[score]))
        strip.axes.plot(shown[score], strip.rows, color=theme.blue, linewidth=1)
        chosen = best[score][shown.index]
        strip.dots(shown[score].mask(chosen), theme.blue)
        strip.dots(shown[score].where(chosen), theme.orange, "D")


def _finding(steps: pd.DataFrame, best: int, score: str) -> str:
    last, later = shorten(steps.at[best, "added"]), len(steps) - 1 - best
    if len(steps) == 1:
        return f"Alone, {last} gives {score} {r2(steps.at[best, 'r2'])}"
    if not later:
        return f"AIC prefers the whole ladder of {len(steps):,} columns to any earlier step"
    rest = shorten(steps["added"].iloc[-1]) if later == 1 else f"the other {later:,} columns"
    gain = steps["r2"].iloc[-1] - steps.at[best, "r2"]
    return f"AIC stops the ladder at {last}: adding {rest} raises {score} by {r2(gain)}"
