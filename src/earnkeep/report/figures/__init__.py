"""Figures, drawn from result tables alone.

A figure is a function of a `Sheet` and its results. Its module is imported only when it is asked
for, so that editing one module redraws no figure of another.
"""

from importlib import import_module
from io import BytesIO

from matplotlib.figure import Figure

from earnkeep.report.figures.sheet import Results, Sheet
from earnkeep.report.figures.style import THEMES, house_style

PNG_DPI = 200
NO_PROVENANCE = dict.fromkeys(["Creator", "Date", "Format", "Type"])


def draw(
    *,
    module: str,
    name: str,
    source: str,
    target: str,
    transform: str | None,
    results: Results,
    theme: str,
) -> dict[str, bytes]:
    """The figure `name` of one of these modules. The same results give the same bytes."""
    with house_style(THEMES[theme]):
        sheet = Sheet(source, target, transform, THEMES[theme])
        if reason := results.get("facts", {}).get("left_out"):
            sheet.leave_out(reason)
        else:
            getattr(import_module(f"earnkeep.report.figures.{module}"), name)(sheet, results)
        return _save(sheet.finish())


def _save(figure: Figure) -> dict[str, bytes]:
    png, svg = BytesIO(), BytesIO()
    figure.savefig(svg, format="svg", metadata=NO_PROVENANCE | {"Title": figure.get_label()})
    figure.savefig(png, format="png", metadata={"Software": None}, dpi=PNG_DPI)
    return {"png": png.getvalue(), "svg": svg.getvalue()}
