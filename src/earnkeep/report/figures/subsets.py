"""Subsets of the ladder by AIC: dots on stems, since AIC has no true zero."""

from earnkeep.names import count
from earnkeep.report.figures.scales import span
from earnkeep.report.figures.sheet import Results, Sheet
from earnkeep.report.figures.text import fixed, listed, not_shown, one_line, shorten, widest
from earnkeep.report.figures.tile import Measure

MOST_SUBSETS, MOST_CHANGES = 16, 3
ROOM = 175


def subsets(sheet: Sheet, results: Results) -> None:
    table, facts, theme = results["subsets"], results["facts"], sheet.theme
    shown = table[:MOST_SUBSETS]
    best = _members(shown["columns"].iloc[0])
    names = [one_line(columns) or "no column" for columns in shown["columns"]]
    abridged = widest(name[:ROOM] for name in names) > ROOM
    if abridged:
        names = [_change(best, _members(columns)) for columns in shown["columns"]]
    unproven = not table["proven"].all()
    sheet.headline(
        _finding(best, table["size"].iloc[0], table["size"].max(), facts, sheet.score),
        "Every subset" if facts["every_subset"] else "The best subset of each size",
        f"of the ladder, fitted to {sheet.fitted} on the training rows.",
        "Stems start at the lowest AIC.",
        f"The best is {listed(best, 12) or 'empty'}; the others are named by how they differ."
        * abridged,
        "The search stopped before it had proven every size." * unproven,
        not_shown(len(table), len(shown), "subsets, which rank lower"),
    )
    column = Measure("AIC (lower is better)", [fixed(aic, 1) for aic in shown["aic"]])
    [strip] = sheet.table(names, column)
    strip.x_axis(span(shown["aic"], pad=0.04))
    strip.stems(shown["aic"].iloc[0], shown["aic"], theme.grey)
    strip.dots(shown["aic"], [theme.orange] + [theme.blue] * (len(shown) - 1))


def _finding(best: list[str], size: int, most: int, facts: Results, score: str) -> str:
    choice = listed(best) if 0 < size <= 3 else count(size, "column") if size else "no column"
    start = f"Of {count(facts['models'], 'subset')}, AIC chooses {choice}"
    if facts["best_by_r2"] == facts["best_by_aic"]:
        return f"{start}, and {score} agrees"
    by_r2 = len(_members(facts["best_by_r2"]))
    return f"{start}, while {score} takes {'all ' * int(by_r2 == most > 1)}{by_r2:,}"


def _members(columns: str) -> list[str]:
    return columns.split(" + ") if columns else []


def _change(best: list[str], other: list[str]) -> str:
    if not other:
        return "no column"
    added = [name for name in other if name not in best]
    dropped = [name for name in best if name not in other]
    changes = [*(f"+ {name}" for name in added), *(f"− {name}" for name in dropped)]
    if len(changes) > MOST_CHANGES:
        return f"{len(added):,} added, {len(dropped):,} dropped"
    # Each is cut on its own, or several changes could pass for one.
    return " ".join(shorten(change, ROOM / len(changes) - 4) for change in changes) or "the best"
