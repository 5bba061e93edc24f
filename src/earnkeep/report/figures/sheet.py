"""The page of one figure: a headline, a key, tiles side by side, and the source.

The SVG names the key and each tile as a `<view>`, so that the report can set them out anew for
the width of the screen.
"""

from collections.abc import Mapping, Sequence
from io import BytesIO
from typing import Any

from matplotlib.figure import Figure

from earnkeep.report.figures import text
from earnkeep.report.figures.panels import Chart, Strip, Style
from earnkeep.report.figures.style import TITLE, Theme
from earnkeep.report.figures.tile import MARGIN, POINTS_AN_INCH, WIDTH, Measure, Tile
from earnkeep.report.subject import Subject
from earnkeep.words import capital

Results = Mapping[str, Any]

MOST_ROWS = 28  # of a table, before it stops being a figure
GAP = 8
PNG: dict[str, Any] = {"dpi": 160, "pil_kwargs": {"compress_level": 3}}  # twice as fast as 6
NO_PROVENANCE = dict.fromkeys(["Creator", "Date", "Format", "Type"])


class Sheet:
    def __init__(self, subject: Subject, theme: Theme) -> None:
        self.subject, self.theme, self.score = subject, theme, subject.score
        self.target = text.shorten(subject.target)
        self.fitted = f"log({self.target})" if subject.transform == "log" else self.target
        self.finding = self.method = ""
        self._figure = Figure()
        self._key, self._tiles = Tile(self._figure, theme), list[Tile]()

    def headline(self, finding: str, *method: str) -> None:
        self.finding, self.method = text.one_line(finding), text.one_line(" ".join(method))

    def leave_out(self, reason: str) -> None:
        self.headline("This figure is left out", f"The reason: {reason}.")

    def key(self, entries: Mapping[str, Style]) -> None:
        self._key.key(entries)

    def tile(self, title: str) -> Tile:
        self._tiles.append(tile := Tile(self._figure, self.theme))
        tile.paragraph(title, bold=True)
        return tile

    def charts(
        self, *labels: tuple[str, str], height: float = 190, ends: Sequence[str] = ()
    ) -> list[Chart]:
        """A tile for each chart, which is given as its y and x labels."""
        return [self.tile(capital(y)).chart(x, height, ends) for y, x in labels]

    def table(
        self, names: Sequence[str], *measures: Measure, groups: Sequence[str] = ()
    ) -> list[Strip]:
        """A tile for each measure, with a row for each name."""
        return [self.tile(capital(m.label)).strip(names, m.values, groups) for m in measures]

    def finish(self) -> Figure:
        count = len(self._tiles)
        across = 2 if count == 2 or 4 <= count <= 8 else min(count or 1, 3)
        head, foot = (Tile(self._figure, self.theme, across * WIDTH) for _ in range(2))
        head.paragraph(self.finding, TITLE, bold=True)
        head.height += 3
        head.paragraph(self.method)
        foot.paragraph(text.shorten(f"Data: {self.subject.source}", foot.width - 2 * MARGIN))
        grid = (self._tiles[first : first + across] for first in range(0, count, across))
        rows, y = [[head], [self._key], *grid, [foot]], float(MARGIN)
        for row in rows:
            for order, tile in enumerate(row):
                tile.left, tile.top = order * WIDTH, y
            y += max(tile.height + GAP * bool(tile.height) for tile in row)
        self._figure.set_size_inches(head.width / POINTS_AN_INCH, round(y) / POINTS_AN_INCH)
        for tile in (tile for row in rows for tile in row):
            tile.finish()
        return self._figure

    def files(self) -> dict[str, bytes]:
        figure, png, svg = self.finish(), BytesIO(), BytesIO()
        words = {"Title": self.finding, "Description": self.method}
        figure.savefig(svg, format="svg", metadata=NO_PROVENANCE | words)
        figure.savefig(png, format="png", metadata={"Software": None}, **PNG)
        parts = {"key": self._key} | {f"tile{at}": tile for at, tile in enumerate(self._tiles)}
        views = "".join(
            f' <view id="{name}" viewBox="{t.left:g} {t.top:g} {t.width:g} {t.height:g}"/>\n'
            for name, t in parts.items()
            if t.height
        )
        ending = f"{views}</svg>".encode()
        return {"png": png.getvalue(), "svg": svg.getvalue().replace(b"</svg>", ending)}
