"""What random columns do to the in-sample scores."""

from earnkeep.names import count
from earnkeep.report.figures.scales import span
from earnkeep.report.figures.sheet import Results, Sheet
from earnkeep.report.figures.text import fixed
from earnkeep.words import amount, r2

DECIMALS = {"r2": 5, "adj_r2": 5, "aic": 2}


def junk_r2(sheet: Sheet, results: Results) -> None:
    facts = results["facts"]
    rises = f"{facts['r2_rises']:,} of {count(facts['steps'], 'step')}"
    finding = f"{sheet.score} rises at {rises}, though each step adds only a random column"
    _curves(sheet, results, finding, f"Mean {sheet.score}", r2=sheet.theme.orange)


def junk_adj_r2(sheet: Sheet, results: Results) -> None:
    facts, theme = results["facts"], sheet.theme
    change = facts["adj_r2_change"]
    finding = (
        f"With {count(facts['steps'], 'random column')},"
        f" {sheet.score} gains {r2(facts['r2_change'])}"
        f" {'while' if change < 0 else 'and'} adjusted {sheet.score}"
        f" {'loses' if change < 0 else 'gains'} {r2(abs(change))}"
    )
    _curves(sheet, results, finding, "Mean score", r2=theme.orange, adj_r2=theme.blue)


def junk_aic(sheet: Sheet, results: Results) -> None:
    facts = results["facts"]
    change, added = facts["aic_change"], count(facts["steps"], "random column")
    finding = (
        f"AIC sees through {added}: it gets worse by {amount(change)}"
        if change > 0
        else f"AIC is fooled by {added}: it improves by {amount(abs(change))}"
    )
    _curves(sheet, results, finding, "Mean AIC (lower is better)", aic=sheet.theme.blue)


def _curves(sheet: Sheet, results: Results, finding: str, y_label: str, **colours: str) -> None:
    table = results["junk"]
    names = {"r2": sheet.score, "adj_r2": f"adjusted {sheet.score}", "aic": "AIC"}
    start, end = ({s: fixed(table[s].iloc[at], DECIMALS[s]) for s in colours} for at in (0, -1))
    sheet.headline(
        finding,
        f"Columns of random numbers are added to the whole ladder for {sheet.fitted}, and scored",
        f"on the rows that fit them. Means of {count(results['facts']['draws'], 'draw')}.",
        "With none, " + " and ".join(f"{names[s]} is {start[s]}" for s in colours) + ".",
    )
    ends = [*end.values(), *(names[score] for score in colours)]
    [chart] = sheet.charts((y_label, "Random columns added"), ends=ends)
    chart.y_axis(span(table[list(colours)]))
    chart.x_axis(span(table["junk_columns"], pad=0.02), whole=True)
    for score, colour in colours.items():
        chart.line(table["junk_columns"], table[score], colour)
    chart.label_ends(
        (table[score].iloc[-1], f"{names[score]}\n{end[score]}", colour)
        for score, colour in colours.items()
    )
