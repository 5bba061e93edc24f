"""Figures, drawn from result tables alone.

A figure is a function of a `Sheet` and its results. Its module is imported only when it is asked
for, so that editing one module redraws no figure of another.
"""

from importlib import import_module

from earnkeep.report.figures.sheet import Results, Sheet
from earnkeep.report.figures.style import THEMES, house_style
from earnkeep.report.subject import Subject


def draw(
    module: str, name: str, subject: Subject, results: Results, theme: str
) -> dict[str, bytes]:
    """The figure `name` of one of these modules. The same results give the same bytes."""
    with house_style(THEMES[theme]):
        sheet = Sheet(subject, THEMES[theme])
        if reason := results.get("facts", {}).get("left_out"):
            sheet.leave_out(reason)
        else:
            getattr(import_module(f"earnkeep.report.figures.{module}"), name)(sheet, results)
        return sheet.files()
