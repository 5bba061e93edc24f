"""The two kinds of panel: a chart of y against x, and a strip with one named row for each value."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.transforms import offset_copy
from numpy.typing import ArrayLike

from earnkeep.plots import scales, text
from earnkeep.plots.scales import Span, Ticks
from earnkeep.plots.style import Theme

LINE = 11.5  # from one line of small text to the next
MOST_MARKERS = 20


@dataclass
class Panel:
    """Axes and their box, in points from the sheet's top left corner."""

    axes: Axes
    theme: Theme
    left: float
    top: float
    width: float
    height: float
    x_ticks: Ticks = field(default_factory=dict)

    def x_axis(
        self, limits: Span, log: bool = False, whole: bool = False, ticks: Ticks | None = None
    ) -> None:
        if log:
            self.axes.set_xscale("log")
        self.axes.set_xlim(limits)
        most = int(np.clip(self.width // 45, 3, 8))
        self.x_ticks = ticks or (
            scales.log_ticks(limits) if log else scales.round_ticks(limits, most, whole)
        )

    def across(self, x: float) -> float:
        """How many points `x` lies from the left edge."""
        return self.width * (self.axes.transScale + self.axes.transLimits).transform((x, 1))[0]

    def finish(self, sheet_width: float) -> None:
        """Keep the x ticks whose labels have room, from the right."""
        room, kept, taken = text.widest(self.x_ticks.values()) + 7, {}, np.inf
        for value, label in sorted(self.x_ticks.items(), reverse=True):
            place = self.left + self.across(value)
            if place + room <= taken and place + text.width(label) / 2 < sheet_width - 2:
                kept[value], taken = label, place
        scales.set_ticks(self.axes.xaxis, kept)

    def _beside(self, label: str, place: tuple[float, float], shift: float, **style: Any) -> None:
        """Text `shift` points right of a place that is given in fractions of the panel."""
        shifted = offset_copy(self.axes.transAxes, self.axes.figure, x=shift, units="points")  # type: ignore[arg-type]
        self.axes.text(*place, label, transform=shifted, va="center_baseline", **style)


class Chart(Panel):
    def y_axis(self, limits: Span, log: bool = False, whole: bool = False) -> None:
        """Call this first: the tick labels take their room from the chart's width."""
        ticks = scales.log_ticks(limits) if log else scales.round_ticks(limits, 6, whole)
        if log:
            self.axes.set_yscale("log")
        self.axes.set_ylim(limits)
        self.axes.grid(axis="y")
        scales.set_ticks(self.axes.yaxis, ticks)
        gutter = text.widest(ticks.values()) + 5
        self.left, self.width = self.left + gutter, self.width - gutter

    def x_counts(self, counts: Iterable[int], log: bool = False) -> None:
        """An axis with a tick at each count that was tried."""
        tried = sorted(set(counts))
        limits = scales.log_span(tried) if log else scales.span(tried, pad=0.04)
        self.x_axis(limits, log, ticks={count: f"{count:,}" for count in tried})

    def line(self, x: ArrayLike, y: ArrayLike, colour: str, **style: Any) -> None:
        marker = "o" if np.size(x) <= MOST_MARKERS else ""
        self.axes.plot(x, y, color=colour, **{"marker": marker, "markersize": 3.5} | style)

    def band(self, x: ArrayLike, low: ArrayLike, high: ArrayLike, colour: str) -> None:
        if np.size(x) == 1:
            self.axes.vlines(x, low, high, color=colour, alpha=0.3, linewidth=7)
        elif not np.array_equal(low, high):
            self.axes.fill_between(x, low, high, color=colour, alpha=0.16, linewidth=0)

    def zero_line(self) -> None:
        self.axes.axhline(0, color=self.theme.grey, linewidth=0.8, zorder=1)

    def label_ends(self, ends: Iterable[tuple[float, str, str]]) -> None:
        """Name lines in the margin on the right, each given as its last y, a label and a colour."""
        low, high = self.axes.get_ylim()
        ordered = sorted(end for end in ends if np.isfinite(end[0]))
        wanted = [max((y - low) / (high - low), 0.03) for y, _, _ in ordered]
        lines = max((label.count("\n") + 1 for _, label, _ in ordered), default=1)
        places = scales.spread(wanted, (LINE * lines + 1) / self.height, top=0.98)
        for place, (_, label, colour) in zip(places, ordered, strict=True):
            self._beside(label, (1, place), 4, color=colour, weight="bold")

    def flags(self, flags: Sequence[tuple[float, str, str]]) -> None:
        """Mark places on the x axis, each given as x, a label and a colour.

        The poles get shorter to the right, so that none crosses the label of another.
        """
        for order, (x, label, colour) in enumerate(sorted(flags)):
            top, place = 1 - order * (LINE + 1) / self.height, self.across(x)
            self.axes.axvline(x, ymax=top, color=colour, linewidth=1.1)
            fits = place + text.width(label) + 4 < self.width
            self._beside(
                label,
                (place / self.width, top - 5 / self.height),
                4 if fits else -4,
                color=colour,
                ha="left" if fits else "right",
                bbox={"facecolor": self.theme.paper, "linewidth": 0, "pad": 1},
            )


@dataclass
class Strip(Panel):
    """Each method takes one value for each row. Call `x_axis` first."""

    rows: np.ndarray = field(default_factory=lambda: np.empty(0))  # their places on the y axis

    def dots(
        self, x: ArrayLike, colour: str | Sequence[str], marker: str = "o", hollow: bool = False
    ) -> None:
        """A value that is off the scale becomes an arrowhead at the edge."""
        values, (low, high) = np.asarray(x, dtype=float), self.axes.get_xlim()
        colours = np.broadcast_to(colour, values.shape)
        markers = np.select([values < low, values > high], ["<", ">"], marker)
        for shade, shape in sorted(set(zip(colours, markers, strict=True))):
            these = (colours == shade) & (markers == shape)
            self.axes.plot(
                values[these].clip(low, high),
                self.rows[these],
                **mark(shade, shape, self.theme.paper if hollow else None),
                clip_on=False,
                zorder=2.5 if hollow else 3,
            )

    def stems(
        self, start: ArrayLike, end: ArrayLike, colour: str | Sequence[str], thick: bool = False
    ) -> None:
        ends = (np.clip(np.asarray(x, dtype=float), *self.axes.get_xlim()) for x in (start, end))
        weight, alpha = (5, 0.35) if thick else (1.2, 0.8)
        self.axes.hlines(self.rows, *ends, colors=colour, linewidth=weight, alpha=alpha)

    def zero_line(self) -> None:
        """Broken at headings, which may run across the strip."""
        self.axes.vlines(
            np.zeros(len(self.rows)), self.rows - 0.5, self.rows + 0.5, self.theme.grey, lw=0.7
        )


def mark(colour: str, marker: str = "o", fill: str | None = None) -> dict[str, Any]:
    """The style of a marker without a line, for a panel and its key alike."""
    size, edge = (9, 1.5) if marker == "|" else (5.5, 1)
    return {
        "color": colour,
        "marker": marker,
        "mfc": fill or colour,
        "ms": size,
        "mew": edge,
        "ls": "",
    }
