"""A part of a figure that is as wide as a phone, filled from the top.

Text is measured and placed once, in points, which costs a fraction of a layout engine's passes.
"""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.transforms import Affine2D, ScaledTranslation

from earnkeep.report.figures import text
from earnkeep.report.figures.panels import LINE, Chart, Panel, Strip, Style
from earnkeep.report.figures.style import SMALL, Theme

WIDTH, MARGIN = 360, 12
INNER = WIDTH - 2 * MARGIN
POINTS_AN_INCH = 72
NARROWEST_STRIP = 90


class Measure(NamedTuple):
    """What the axis of a strip measures, and the number to print on each row."""

    label: str
    values: Sequence[str]


class Tile:
    def __init__(self, figure: Figure, theme: Theme, width: float = WIDTH) -> None:
        self.theme, self.width = theme, width
        self.left = self.top = self.height = 0.0
        self._figure, self._corner, self._panels = figure, Affine2D(), list[Panel]()
        # Measured from the top, since the figure's height is known only at the end.
        self._points = (
            self._corner
            + Affine2D().scale(1 / POINTS_AN_INCH, -1 / POINTS_AN_INCH)
            + figure.dpi_scale_trans
            + ScaledTranslation(0, 1, figure.transFigure)  # type: ignore[arg-type]
        )

    def paragraph(self, words: str, size: float = SMALL, bold: bool = False) -> None:
        """In bold, or else in the colour of second rank."""
        wrap, colour = (text.wrap_evenly, None) if bold else (text.wrap, self.theme.quiet)
        for line in wrap(words, self.width - 2 * MARGIN, size, bold):
            self.write(line, MARGIN, self.height + 0.7 * size, size, bold, color=colour)
            self.height += 1.35 * size

    def key(self, entries: Mapping[str, Style]) -> None:
        """Labels, each after a sample of the line style that it maps to."""
        x: float = MARGIN
        for label, style in entries.items():
            sample = 8 if style.get("ls") == "" else 20
            needed = sample + 5 + text.width(label)
            if x + needed > WIDTH - MARGIN and x > MARGIN:
                x, self.height = MARGIN, self.height + LINE + 2
            middle = self.height + LINE / 2
            xs = np.linspace(x, x + sample, 3)
            line = Line2D(xs, [middle] * 3, transform=self._points, markevery=[1], **style)
            self._figure.add_artist(line)
            self.write(label, x + sample + 5, middle)
            x += needed + 12
        self.height += LINE + 4

    def chart(self, x_label: str = "", height: float = 170, ends: Sequence[str] = ()) -> Chart:
        """With room on the right to name the `ends` of lines."""
        width = INNER - max((text.width(end, bold=True) + 6 for end in ends), default=4)
        chart = Chart(self._axes(), self.theme, self.write, MARGIN, self.height + 9, width, height)
        self.height += height + 30
        if x_label:
            x_label = text.shorten(x_label, INNER - 30)
            self.write(x_label, MARGIN + INNER / 2 + 10, self.height + 6, ha="center")
            self.height += LINE + 2
        self._panels.append(chart)
        return chart

    def strip(
        self, names: Sequence[str], values: Sequence[str], groups: Sequence[str] = ()
    ) -> Strip:
        """A row for each name, under the heading of its group, with its value on the right."""
        start, numbers = MARGIN + (8 if len(groups) else 0), text.widest(values) + 10
        room = WIDTH - MARGIN - start - numbers - NARROWEST_STRIP - 10
        names = [text.shorten(name, room) for name in names]
        left = start + text.widest(names) + 10
        rows, headings = _stack(len(names), groups)
        pitch, top = float(np.clip(160 / (rows[-1] + 1), 14.5, 22)), self.height + 3
        for row, heading in headings.items():
            heading = text.shorten(heading, INNER, bold=True)
            self.write(
                heading, MARGIN, top + pitch * (row + 0.5), bold=True, color=self.theme.quiet
            )
        for name, value, y in zip(names, values, top + pitch * (rows + 0.5), strict=True):
            self.write(name, start, y)
            self.write(value, WIDTH - MARGIN, y, ha="right", color=self.theme.quiet)

        axes, size = self._axes(), (WIDTH - MARGIN - numbers - left, pitch * (rows[-1] + 1))
        axes.set_ylim(rows[-1] + 0.5, -0.5)
        strip = Strip(axes, self.theme, self.write, left, top, *size, rows=rows)
        strip.rules(rows)
        self.height = top + strip.height + 22
        self._panels.append(strip)
        return strip

    def write(
        self,
        words: str,
        x: float,
        middle: float,
        size: float = SMALL,
        bold: bool = False,
        **style: Any,
    ) -> None:
        font = text.font(words, size, bold)
        self._figure.text(
            x, middle + 0.35 * size, words, transform=self._points, font=font, **style
        )

    def finish(self) -> None:
        """Once its corner and the figure's size are known."""
        self._corner.translate(self.left, self.top)
        across, down = self._figure.get_size_inches() * POINTS_AN_INCH
        for panel in self._panels:
            left, bottom = self.left + panel.left, down - self.top - panel.top - panel.height
            box = left / across, bottom / down, panel.width / across, panel.height / down
            panel.axes.set_position(box)
            panel.finish(WIDTH)

    def _axes(self) -> Axes:
        """Without Matplotlib's own ticks, which take longer than all the rest of a figure."""
        axes = self._figure.add_axes((0, 0, 1, 1), autoscale_on=False)
        axes.set_axis_off()
        return axes


def _stack(count: int, groups: Sequence[str]) -> tuple[np.ndarray, dict[float, str]]:
    """The place of each row and of each group's heading, in rows from the top."""
    rows, headings = np.arange(count, dtype=float), dict[float, str]()
    for at, group in enumerate(groups):
        if at == 0 or group != groups[at - 1]:
            rows[at:] += 1.3 if at else 1
            headings[rows[at] - 1] = group
    return rows, headings
