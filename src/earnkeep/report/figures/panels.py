"""The two kinds of panel: a chart of y against x, and a strip with one named row for each value."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from earnkeep.report.figures import scales, text
from earnkeep.report.figures.scales import Span, Ticks
from earnkeep.report.figures.style import Theme

Style = dict[str, Any]  # of a Matplotlib line
Colours = str | Sequence[str]  # one for all rows, or one for each

LINE = 13.5  # from one line of small text to the next
TICK_GAP = 7
MOST_MARKERS = 20


@dataclass
class Panel:
    """Axes and their box, in points from the tile's top left corner."""

    axes: Axes
    theme: Theme
    write: Callable[..., None]  # text, at a place in the tile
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
        self.x_ticks = ticks or (
            scales.log_ticks(limits) if log else self._round_ticks(limits, whole)
        )

    def across(self, x: float) -> float:
        """How many points `x` lies from the left edge."""
        return self.width * (self.axes.transScale + self.axes.transLimits).transform((x, 1))[0]

    def rules(self, heights: ArrayLike) -> None:
        """Faint lines from side to side."""
        y = np.repeat(heights, 3)
        self.axes.plot(
            np.resize([0, 1, np.nan], len(y)),
            y,
            color=self.theme.faint,
            linewidth=0.6,
            zorder=0,
            transform=self.axes.get_yaxis_transform(),
        )

    def finish(self, tile_width: float) -> None:
        """Draw the x axis, with the ticks whose labels have room, the two ends before any other."""
        values, taken = sorted(self.x_ticks), list[tuple[float, float]]()
        x, y = [0.0, 1.0], [0.0, 0.0]
        for value in [*values[:1], *reversed(values[1:])]:
            place, label = self.across(value), self.x_ticks[value]
            middle, half = self.left + place, (text.width(label) + TICK_GAP) / 2
            left, right = middle - half, middle + half
            if right < tile_width and all(right < a or b < left for a, b in taken):
                taken.append((left, right))
                x += [np.nan, place / self.width, place / self.width]
                y += [np.nan, 0, -3 / self.height]
                below = self.top + self.height + 11
                self.write(label, middle, below, ha="center", color=self.theme.quiet)
        self.axes.plot(
            x, y, color=self.theme.grey, lw=0.6, transform=self.axes.transAxes, clip_on=False
        )

    def _round_ticks(self, limits: Span, whole: bool) -> Ticks:
        for most in range(8, 1, -1):
            ticks = scales.round_ticks(limits, most, whole)
            if len(ticks) * (text.widest(ticks.values()) + 2 * TICK_GAP) <= self.width:
                break
        return ticks

    def _down(self, share: float) -> float:
        """The place in the tile that lies this share of the way up the panel."""
        return self.top + self.height * (1 - share)


class Chart(Panel):
    def y_axis(
        self, limits: Span, log: bool = False, whole: bool = False, ticks: Ticks | None = None
    ) -> None:
        """Call this first: the tick labels take their room from the chart's width."""
        ticks = ticks or (scales.log_ticks(limits) if log else scales.round_ticks(limits, 6, whole))
        if log:
            self.axes.set_yscale("log")
        self.axes.set_ylim(limits)
        self.rules(list(ticks))
        gutter = text.widest(ticks.values()) + 5
        self.left, self.width = self.left + gutter, self.width - gutter
        for value, label in ticks.items():
            share = (self.axes.transScale + self.axes.transLimits).transform((1, value))[1]
            self.write(label, self.left - 5, self._down(share), ha="right", color=self.theme.quiet)

    def x_counts(self, counts: Iterable[int], log: bool = False) -> None:
        """An axis with a tick at each count that was tried."""
        tried = sorted(set(counts))
        limits = scales.log_span(tried) if log else scales.span(tried, pad=0.04)
        self.x_axis(limits, log, ticks={count: f"{count:,}" for count in tried})

    def line(self, x: ArrayLike, y: ArrayLike, colour: str, **style: Any) -> None:
        style = {"marker": "o" if np.size(x) <= MOST_MARKERS else "", "markersize": 3.5} | style
        self.axes.plot(x, y, color=colour, **style)

    def band(
        self, x: ArrayLike, low: ArrayLike, high: ArrayLike, colour: str, opacity: float
    ) -> None:
        if np.size(x) == 1:
            self.axes.vlines(x, low, high, **bar(colour))
        elif not np.array_equal(low, high):
            self.axes.fill_between(x, low, high, color=colour, alpha=opacity, linewidth=0)

    def histogram(self, places: np.ndarray, counts: np.ndarray, share: float) -> None:
        """Along the bottom `share` of the chart: the rows that are nearest to each place."""
        edges = np.concatenate([places[:1], (places[1:] + places[:-1]) / 2, places[-1:]])
        heights = np.sqrt(counts / np.diff(edges))  # so that a spike leaves the rest in sight
        self.axes.fill_between(
            np.repeat(edges, 2)[1:-1],
            np.repeat(share * heights / heights.max(), 2),
            transform=self.axes.get_xaxis_transform(),
            color=self.theme.grey,
            alpha=0.35,
            linewidth=0,
        )

    def zero_line(self, at: float = 0) -> None:
        self.axes.axhline(at, color=self.theme.grey, linewidth=0.8, zorder=1)

    def label_ends(self, ends: Iterable[tuple[float, str, str]]) -> None:
        """Name lines in the margin on the right, each given as its last y, a label and a colour."""
        low, high = self.axes.get_ylim()
        ordered = sorted(end for end in ends if np.isfinite(end[0]))
        wanted = [max((y - low) / (high - low), 0.03) for y, _, _ in ordered]
        lines = max((label.count("\n") + 1 for _, label, _ in ordered), default=1)
        places = scales.spread(wanted, (LINE * lines + 1) / self.height, top=0.98)
        for place, (_, label, colour) in zip(places, ordered, strict=True):
            first = self._down(place) - LINE * label.count("\n") / 2
            for order, line in enumerate(label.splitlines()):
                x, y = self.left + self.width + 4, first + LINE * order
                self.write(line, x, y, bold=True, color=colour)

    def flags(self, flags: Sequence[tuple[float, str, str]]) -> None:
        """Mark places on the x axis, each given as x, a label and a colour.

        The poles get shorter to the right, so that none crosses the label of another.
        """
        for order, (x, label, colour) in enumerate(sorted(flags)):
            top, place = 1 - order * (LINE + 1) / self.height, self.across(x)
            self.axes.axvline(x, ymax=top, color=colour, linewidth=1.1)
            # A label with no room on the right of its pole moves left as far as it must.
            self.write(
                label,
                self.left + min(place + 4, self.width - text.width(label)),
                self._down(top) + 5,
                color=colour,
                bbox={"facecolor": self.theme.paper, "linewidth": 0, "pad": 1},
            )


@dataclass
class Strip(Panel):
    """Each method takes one value for each row. Call `x_axis` first."""

    rows: np.ndarray = field(default_factory=lambda: np.empty(0))  # their places on the y axis

    def dots(self, x: ArrayLike, colour: Colours, marker: str = "o", hollow: bool = False) -> None:
        """A value that is off the scale becomes an arrowhead at the edge."""
        values, (low, high) = np.asarray(x, dtype=float), self.axes.get_xlim()
        colours = np.broadcast_to(colour, values.shape)
        markers = np.select([values < low, values > high], ["<", ">"], marker)
        for shade, shape in sorted(set(zip(colours, markers, strict=True))):
            these = (colours == shade) & (markers == shape)
            self.axes.plot(
                self._clipped(values)[these],
                self.rows[these],
                **mark(shade, shape, self.theme.paper if hollow else None),
                clip_on=False,
                zorder=2.5 if hollow else 3,
            )

    def stems(self, start: ArrayLike, end: ArrayLike, colour: Colours) -> None:
        start, end = self._clipped(start), self._clipped(end)
        self.axes.hlines(self.rows, start, end, color=colour, linewidth=1.2, alpha=0.8)

    def intervals(self, low: ArrayLike, high: ArrayLike, colour: Colours) -> None:
        """An arrowhead shows that an interval goes on beyond the edge."""
        self.axes.hlines(self.rows, self._clipped(low), self._clipped(high), **bar(colour))
        for end in (low, high):
            self.dots(
                np.where(end == self._clipped(end), np.nan, end), self.theme.grey, hollow=True
            )

    def zero_line(self, at: float = 0) -> None:
        """Broken at headings, which may run across the strip."""
        places = np.full(len(self.rows), at)
        self.axes.vlines(places, self.rows - 0.5, self.rows + 0.5, self.theme.grey, lw=0.7)

    def _clipped(self, x: ArrayLike) -> np.ndarray:
        return np.clip(np.full(self.rows.shape, x, dtype=float), *self.axes.get_xlim())


def bar(colour: Colours) -> Style:
    """The style of an interval, for a panel and its key alike."""
    return {"color": colour, "linewidth": 5, "alpha": 0.35}


def dashes(colour: str) -> Style:
    """The style of a line to compare with."""
    return {"color": colour, "lw": 1, "ls": "--", "marker": ""}


def mark(colour: str, marker: str = "o", fill: str | None = None, **changes: Any) -> Style:
    """The style of a marker without a line, for a panel and its key alike."""
    size, edge = (9, 1.5) if marker == "|" else (5.5, 1)
    return {
        "color": colour,
        "marker": marker,
        "mfc": fill or colour,
        "ms": size,
        "mew": edge,
        "ls": "",
    } | changes
