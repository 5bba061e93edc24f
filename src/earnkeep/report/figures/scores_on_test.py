"""Each decision and baseline on the test rows."""

import pandas as pd

from earnkeep.names import count
from earnkeep.report.figures.scales import score_span, span
from earnkeep.report.figures.sheet import MOST_ROWS, Results, Sheet
from earnkeep.report.figures.text import not_shown, shorten
from earnkeep.report.figures.tile import Measure
from earnkeep.report.subject import BASELINES
from earnkeep.words import r2

LOWEST_SHOWN = -2
SCORE = ["score", "score_low", "score_high"]


def test_scores(sheet: Sheet, results: Results) -> None:
    test, everyone, theme = results["test"], results["decisions_test"], sheet.theme
    if test["score"] is None:
        sheet.leave_out(f"there is no score, since {sheet.target} does not vary in the test rows")
        return
    decisions, baselines = everyone[:MOST_ROWS], test["baselines"]
    rivals = [name for name in BASELINES if name in baselines]
    rows = [
        (
            "Decisions",
            f"{shorten(d.decision, 100)} (k = {d.k:,})",
            theme.blue,
            d.score_test,
            d.score_test_low,
            d.score_test_high,
        )
        for d in decisions.itertuples()
    ] + [
        ("Baselines", BASELINES[name], theme.grey, *map(baselines[name].get, SCORE))
        for name in rivals
    ]
    table = pd.DataFrame(rows, columns=["group", "name", "colour", *SCORE])
    table = table.astype(dict.fromkeys(SCORE, float))
    sheet.headline(
        f"On {count(test['rows'], 'test row')} the model's {sheet.score} is {r2(test['score'])},"
        f" against {r2(baselines[rivals[0]]['score'])} for {BASELINES[rivals[0]]}",
        f"Scores for {sheet.target}, in its own units, on rows that played no part in any choice,",
        "with 95% bootstrap intervals. Picking a decision by them would spend the test rows.",
        not_shown(len(everyone), len(decisions), "decisions"),
    )
    measure = Measure(f"Test {sheet.score}", [r2(score) for score in table["score"]])
    [strip] = sheet.table(list(table["name"]), measure, groups=list(table["group"]))
    strip.x_axis(span(score_span(0, table[SCORE]), max(test["score"], LOWEST_SHOWN), pad=0.01))
    strip.zero_line()
    strip.intervals(table["score_low"], table["score_high"], list(table["colour"]))
    strip.dots(table["score"], list(table["colour"]))
