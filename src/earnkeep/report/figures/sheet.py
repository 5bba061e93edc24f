"""The page of one figure, filled from the top: headline, key, panels and source.

Text is measured and placed once, in points, which costs a fraction of a layout engine's passes.
"""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.transforms import Affine2D, ScaledTranslation

from earnkeep.report.figures import text
from earnkeep.report.figures.panels import LINE, Chart, Panel, Strip, Style
from earnkeep.report.figures.style import BODY, SMALL, TITLE, Theme

Results = Mapping[str, Any]

WIDTH, MARGIN, GAP = 548, 16, 20
INNER = WIDTH - 2 * MARGIN
POINTS_AN_INCH = 72
MOST_ROWS = 28  # of a table, before it stops being a figure


class Measure(NamedTuple):
    """One strip of a table: what its axis measures, and the number to print on each row."""

    label: str
    values: Sequence[str]


class Sheet:
    def __init__(self, source: str, target: str, transform: str | None, theme: Theme) -> None:
        self.theme = theme
        self.target = text.shorten(target)
        self.fitted = f"log({self.target})" if transform == "log" else self.target
        self._source = source
        self._figure = figure = Figure()
        self._panels: list[Panel] = []
        self._y: float = MARGIN
        # Measured from the top, since the height is known only at the end.
        self._points = (
            Affine2D().scale(1 / POINTS_AN_INCH, -1 / POINTS_AN_INCH)
            + figure.dpi_scale_trans
            + ScaledTranslation(0, 1, figure.transFigure)  # type: ignore[arg-type]
        )

    def headline(self, finding: str, *method: str) -> None:
        self._figure.set_label(text.printable(finding))
        self._paragraph(text.wrap_evenly(finding, INNER, TITLE, bold=True), TITLE, weight="bold")
        self._y += 3
        self._paragraph(text.wrap(" ".join(method), INNER, BODY), BODY, color=self.theme.quiet)
        self._y += 10

    def leave_out(self, reason: str) -> None:
        self.headline("This figure is left out", f"The reason: {reason}.")

    def key(self, entries: Mapping[str, Style]) -> None:
        """Labels, each after a sample of the line style that it maps to."""
        x: float = MARGIN
        for label, style in entries.items():
            sample = 8 if style.get("ls") == "" else 20
            needed = sample + 5 + text.width(label)
            if x + needed > WIDTH - MARGIN:
                x, self._y = MARGIN, self._y + LINE + 3
            xs, ys = np.linspace(x, x + sample, 3), [self._y + LINE / 2] * 3
            self._figure.add_artist(Line2D(xs, ys, transform=self._points, markevery=[1], **style))
            self._write(label, x + sample + 5, self._y + LINE / 2)
            x += needed + 14
        self._y += LINE + 10

    def charts(
        self, *labels: tuple[str, str], height: float = 200, ends: Sequence[str] = ()
    ) -> list[Chart]:
        """Charts side by side, each given as its y and x labels, with room to name line `ends`."""
        cell = (INNER - GAP * (len(labels) - 1)) / len(labels)
        margin = max((text.width(end, bold=True) + 6 for end in ends), default=4)
        top, charts = self._y + LINE + 8, []
        for order, (y_label, x_label) in enumerate(labels):
            left, width = MARGIN + order * (cell + GAP), cell - margin
            self._write(text.shorten(y_label, cell, bold=True), left, self._y + 5, weight="bold")
            x_label = text.shorten(x_label, width)
            self._write(x_label, left + width / 2 + 10, top + height + 27, ha="center")
            charts.append(
                Chart(self._figure.add_axes((0, 0, 1, 1)), self.theme, left, top, width, height)
            )
        self._panels += charts
        self._y = top + height + 44
        return charts

    def table(
        self, names: Sequence[str], *columns: Measure, groups: Sequence[str] = (), room: float = 170
    ) -> list[Strip]:
        """A row for each name, under the heading of its group, and a strip for each column."""
        indent = 8 if len(groups) else 0
        names = [text.shorten(name, room) for name in names]
        left = MARGIN + indent + text.widest(names) + 14
        numbers = [text.widest(column.values) + 10 for column in columns]
        between = GAP * (len(columns) - 1)
        width = (WIDTH - MARGIN - left - sum(numbers) - between) / len(columns)

        rows, headings = _stack(len(names), groups)
        pitch = float(np.clip(330 / (rows[-1] + 1), 14.5, 22))
        labels = [
            text.wrap(c.label, width + n, SMALL, True)
            for c, n in zip(columns, numbers, strict=True)
        ]
        top = self._y + LINE * max(map(len, labels)) + 4
        height, places = pitch * (rows[-1] + 1), top + pitch * (rows + 0.5)
        for row, heading in headings.items():
            heading = text.shorten(heading, INNER, bold=True)
            self._write(
                heading, MARGIN, top + pitch * (row + 0.5), weight="bold", color=self.theme.quiet
            )
        for name, y in zip(names, places, strict=True):
            self._write(name, MARGIN + indent, y)

        strips = []
        for column, lines, number in zip(columns, labels, numbers, strict=True):
            for order, line in enumerate(reversed(lines)):
                self._write(line, left, top - 10 - LINE * order, weight="bold")
            for value, y in zip(column.values, places, strict=True):
                self._write(value, left + width + number, y, ha="right", color=self.theme.quiet)
            axes = self._figure.add_axes((0, 0, 1, 1), ylim=(rows[-1] + 0.5, -0.5), yticks=[])
            axes.hlines(
                rows, 0, 1, self.theme.faint, lw=0.6, zorder=0, transform=axes.get_yaxis_transform()
            )
            strips.append(Strip(axes, self.theme, left, top, width, height, rows=rows))
            left += width + number + GAP
        self._panels += strips
        self._y = top + height + 28
        return strips

    def finish(self) -> Figure:
        source = text.shorten(f"Data: {self._source}", INNER)
        self._write(source, MARGIN, self._y + 2, color=self.theme.quiet)
        height = round(self._y + MARGIN + 4)
        self._figure.set_size_inches(WIDTH / POINTS_AN_INCH, height / POINTS_AN_INCH)
        for panel in self._panels:
            bottom = height - panel.top - panel.height
            panel.axes.set_position(
                (panel.left / WIDTH, bottom / height, panel.width / WIDTH, panel.height / height)
            )
            panel.finish(WIDTH)
        return self._figure

    def _paragraph(self, lines: list[str], size: float, **style: Any) -> None:
        for line in lines:
            self._write(line, MARGIN, self._y + size / 2, size, **style)
            self._y += 1.35 * size

    def _write(
        self, words: str, x: float, middle: float, size: float = SMALL, **style: Any
    ) -> None:
        baseline = middle + 0.35 * size
        self._figure.text(x, baseline, words, transform=self._points, size=size, **style)


def _stack(count: int, groups: Sequence[str]) -> tuple[np.ndarray, dict[float, str]]:
    """The place of each row and of each group's heading, in rows from the top."""
    rows, headings = np.arange(count, dtype=float), dict[float, str]()
    for at, group in enumerate(groups):
        if at == 0 or group != groups[at - 1]:
            rows[at:] += 1.3 if at else 1
            headings[rows[at] - 1] = group
    return rows, headings
