"""The one look of every figure. Sizes are in points."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

import matplotlib

TITLE, SMALL = 13.5, 10.0
FONTS = [
    "DejaVu Sans",
    "Verdana",
]  # Matplotlib brings the first; the second, as wide, is for browsers


class Theme(NamedTuple):
    paper: str
    ink: str
    quiet: str  # text of second rank
    grey: str  # marks of second rank
    faint: str  # rules
    series: tuple[str, ...]  # after Okabe and Ito, whose hues the colour-blind can tell apart

    @property
    def blue(self) -> str:
        return self.series[0]

    @property
    def orange(self) -> str:
        return self.series[1]


THEMES = {
    "light": Theme(
        paper="#ffffff",
        ink="#1c2128",
        quiet="#57606a",
        grey="#8c959f",
        faint="#e6e9ed",
        series=("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#1c2128"),
    ),
    "dark": Theme(
        paper="#14181d",
        ink="#e8ecf1",
        quiet="#a5aeb9",
        grey="#7d8792",
        faint="#2b323b",
        series=("#56b4e9", "#f5843c", "#1fb98e", "#dd8fbb", "#f0e442", "#4a7fe0", "#e8ecf1"),
    ),
}


@contextmanager
def house_style(theme: Theme) -> Iterator[None]:
    """Matplotlib's own defaults with ours on top, whatever the user's matplotlibrc says."""
    settings: Any = {k: v for k, v in matplotlib.rcParamsDefault.items() if k != "backend"}
    settings |= {
        "font.sans-serif": FONTS,
        "font.size": SMALL,
        "text.color": theme.ink,
        "text.hinting": "no_hinting",  # so that text is as wide as measured, at any resolution
        "text.parse_math": False,
        "figure.facecolor": theme.paper,
        "lines.linewidth": 1.7,
        "lines.markersize": 5.5,
        "svg.fonttype": "none",
        "svg.hashsalt": "earnkeep",
    }
    with matplotlib.rc_context(settings), warnings.catch_warnings():
        # Where no installed font has a letter, the PNG shows a box,
        # and the SVG leaves it to the browser's fonts.
        warnings.filterwarnings("ignore", "Glyph .* missing from|Matplotlib currently does not")
        yield
