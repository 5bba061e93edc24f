"""What each kept column and each pair does to the prediction, drawn from effects.csv."""

from calendar import month_abbr
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from earnkeep.model.axes import YEAR
from earnkeep.model.ranges import COVERAGE
from earnkeep.names import count
from earnkeep.report.figures.panels import LINE, Chart, bar, mark
from earnkeep.report.figures.scales import Ticks, date_ticks, days, round_ticks, span
from earnkeep.report.figures.sheet import Results, Sheet
from earnkeep.report.figures.text import not_shown, shorten
from earnkeep.report.figures.tile import Tile
from earnkeep.report.figures.units import Units
from earnkeep.words import exact, percent

MOST_TILES, MOST_LEVELS, MOST_LINES = 36, 12, 4
TAIL = 0.005  # of the rows at each end, whose long thin stretch would flatten the rest of a line
HEIGHT, HISTOGRAM = 140, 0.14  # in points, and its share of them
POINTS = 40  # on a line, which bends once it is in the reader's units
NUMBERS = ["effect", "low", "high"]
ALONG = ("number", "date")
MARKERS = {"gap": "(empty)", "unseen": "(any other)"}
PARTS = {
    "": "",
    "code": "",
    "season": ", by season",
    "weekday": ", by weekday",
    "hour": ", by hour",
}
MONTHS = {YEAR * month / 12: month_abbr[month + 1] for month in range(0, 12, 2)}


@dataclass(frozen=True)
class Side:
    """One of the columns of an effect, with an entry for each of the effect's rows."""

    name: str
    part: str
    kinds: pd.Series
    values: pd.Series

    @classmethod
    def of(cls, table: pd.DataFrame, column: str, prefix: str = "") -> Self:
        first, kinds = table.iloc[0], table[f"{prefix}kind"]
        return cls(first[column], first[f"{prefix}part"], kinds, table[f"{prefix}value"])

    @property
    def title(self) -> str:
        return shorten(self.name, 240) + PARTS[self.part]

    @property
    def is_along(self) -> bool:
        """Whether it has values between its points, which a column of 0 and 1 has not."""
        return self.kinds.iloc[0] in ALONG and not set(self.values) <= {"0", "1", ""}

    @property
    def slots(self) -> pd.Series:
        return self.kinds + " " + self.values

    def places(self, rows: pd.Index) -> np.ndarray:
        values = self.values[rows]
        return days(values) if self.kinds.iloc[0] == "date" else values.to_numpy(float)

    def label(self, row: int) -> str:
        kind, value = self.kinds[row], self.values[row]
        if kind == "number":
            return exact(float(f"{float(value):.4g}")).replace(",", "")  # it may be a year
        return value[:10] if kind == "date" else MARKERS.get(kind, value)

    def ticks(self, places: np.ndarray) -> Ticks:
        limits = places.min(), places.max()
        if self.part == "season":
            return {at: name for at, name in MONTHS.items() if limits[0] <= at <= limits[1]}
        if self.kinds.iloc[0] == "date":
            return date_ticks(limits)
        ticks = round_ticks(span(places, pad=0.02), 6, whole=not (places % 1).any())
        are_years = limits[0] >= 1000 and limits[1] < 2200
        return {at: label.replace(",", "") if are_years else label for at, label in ticks.items()}


def effects(sheet: Sheet, results: Results) -> None:
    table, theme = results["effects"], sheet.theme
    units = Units.of(sheet, table.at[0, "scale"], table.at[0, "effect"])
    table = table[table["shape"] != ""].astype({"rows": float})
    if table.empty:
        sheet.leave_out("no column is kept")
        return
    rank = {name: at for at, name in enumerate(results["shortlist"]["column"])}
    each = [
        rows for _, rows in table.groupby(["column", "part", "other", "other_part"], sort=False)
    ]
    each.sort(key=lambda rows: (_is_pair(rows), rank.get(rows["column"].iloc[0], len(rank))))
    pairs = sum(map(_is_pair, each))
    shown = each[: len(each) - pairs][: MOST_TILES - pairs] + each[len(each) - pairs :]
    sheet.headline(
        f"What each kept column does to {sheet.target}",
        f"Each panel gives {units.meaning}, against the average row and with the other columns",
        f"held fixed. Scales differ, and lines leave out the outermost {TAIL:.1%} of rows.",
        "A pair's effect comes on top of its columns' own." * bool(pairs),
        "These are associations, not causes. The bands take the choice of columns and shapes as",
        "given, and the rows as independent, so the truth is less certain than they look.",
        not_shown(len(each), len(shown), "effects, which add least"),
    )
    key = {"effect": {"color": theme.blue}, f"{percent(COVERAGE)} band": bar(theme.blue)}
    has_bands = table["low"].notna().any()
    sheet.key((key if has_bands else {}) | {"where the rows lie": mark(theme.grey, "s", alpha=0.5)})
    for rows in shown:
        (_pair if _is_pair(rows) else _single)(sheet, rows, units)


def _is_pair(rows: pd.DataFrame) -> bool:
    return bool(rows["other"].iloc[0])


def _single(sheet: Sheet, rows: pd.DataFrame, units: Units) -> None:
    side, shape = Side.of(rows, "column"), rows["shape"].iloc[0]
    tile, line = sheet.tile(side.title), _occupied(rows[side.kinds.isin(ALONG)])
    if len(line) < 2 or shape == "gaps" or not side.is_along:
        _levels(tile, rows, side, units)
        return
    notes = [_slope(line, side, units)] if shape == "line" else []
    for gap in rows[(side.kinds == "gap") & (rows["rows"] > 0)].itertuples():
        if abs(gap.effect) > 1e-9 * line["effect"].abs().max():
            notes.append(f"{units.words(gap.effect)} if empty ({count(int(gap.rows), 'row')}).")
    tile.paragraph(" ".join(notes))
    _lines(tile.chart(height=HEIGHT + LINE * (not notes)), side, [line], line["rows"], units)


def _slope(line: pd.DataFrame, side: Side, units: Units) -> str:
    """For a round step, which is small beside the column's range."""
    reach, rise = np.ptp(side.places(line.index)), np.diff(line["effect"].iloc[[0, -1]])[0]
    if side.kinds.iloc[0] == "date":
        step, unit = (YEAR, "year") if reach > YEAR else (1.0, "day")
    else:
        step = 10.0 ** np.floor(np.log10(reach / 2)) if reach != 1 else 1
        unit = "unit" if step == 1 else exact(step)
    return f"{units.words(rise / reach * step)} per {unit}."


def _levels(tile: Tile, rows: pd.DataFrame, side: Side, units: Units) -> None:
    present = rows[rows["rows"] > 0]
    labels = {row: side.label(row) for row in present.index}
    if rows["shape"].iloc[0] == "gaps":  # all values that are there share one effect
        filled = present[side.kinds[present.index] != "gap"]
        present, labels = present.drop(filled.index[1:]), labels | {filled.index[0]: "(filled)"}
        present.loc[filled.index[0], "rows"] = filled["rows"].sum()
    weight = present["rows"] * present["effect"] ** 2
    shown = present.loc[weight.nlargest(MOST_LEVELS).index.sort_values()]
    # Grades, weekdays and a few numbers have an order of their own.
    if rows["shape"].iloc[0] == "levels" and (side.part != "code" or len(shown) < len(present)):
        shown = shown.sort_values("effect", ascending=False, kind="stable")
    if len(shown) < len(present):
        tile.paragraph(f"The {len(shown)} of {len(present):,} levels that matter most.")
    names = [labels[row] for row in shown.index]
    strip = tile.strip(names, [count(int(number), "row") for number in shown["rows"]])
    effect, low, high = units.convert(shown[NUMBERS].to_numpy()).T
    limits = units.limits([effect], [low, high])
    strip.x_axis(limits, units.is_ratio, ticks=units.ticks(limits, 4))
    strip.zero_line(units.none)
    strip.intervals(low, high, tile.theme.blue)
    strip.dots(effect, tile.theme.blue)


def _pair(sheet: Sheet, rows: pd.DataFrame, units: Units) -> None:
    """One column runs along the panel, and each colour is a value of the other."""
    sides = [Side.of(rows, "column"), Side.of(rows, "other", "other_")]
    tile = sheet.tile(" × ".join(side.title for side in sides))
    side, other = sorted(
        sides, key=lambda s: (not s.is_along, -s.slots[rows["rows"] > 0].nunique())
    )
    cuts = [cut for _, cut in rows.groupby(other.slots, sort=False) if cut["rows"].sum()]
    cuts = _telling(cuts, other)
    styles = [{"color": colour} for colour in sheet.theme.series[: len(cuts)]]
    labels = [shorten(other.label(cut.index[0]), 110) for cut in cuts]
    labels[0] = f"{shorten(other.name, 120)}: {labels[0]}"
    tile.height += 2
    tile.key(dict(zip(labels, styles, strict=True)))
    totals = rows["rows"].groupby(side.slots, sort=False).transform("sum")
    along = side.kinds.isin(ALONG) & side.is_along
    if len(everyone := _occupied(cuts[0].assign(rows=totals)[along[cuts[0].index]])) > 1:
        chart = tile.chart(side.title, HEIGHT - 16)
        inside = side.slots.isin(side.slots[everyone.index])
        lines = [_occupied(cut[inside[cut.index]]) for cut in cuts]
        _lines(chart, side, lines, everyone["rows"], units)
        return
    totals = totals[cuts[0].index]
    common = np.sort(
        np.argsort(-totals.to_numpy(), kind="stable")[: min(MOST_LEVELS, sum(totals > 0))]
    )
    shown = [cut.iloc[common] for cut in cuts]
    names = [side.label(row) for row in shown[0].index]
    strip = tile.strip(names, [count(int(number), "row") for number in totals.iloc[common]])
    values = [units.convert(cut["effect"].where(cut["rows"] > 0).to_numpy()) for cut in shown]
    limits = units.limits(values)
    strip.x_axis(limits, units.is_ratio, ticks=units.ticks(limits, 4))
    strip.zero_line(units.none)
    for effect, style in zip(values, styles, strict=True):
        strip.dots(effect, style["color"])


def _telling(cuts: list[pd.DataFrame], other: Side) -> list[pd.DataFrame]:
    """The commonest levels, or a low, a middling and a high number."""
    sizes = np.array([cut["rows"].sum() for cut in cuts])
    chosen = np.argsort(-sizes, kind="stable")[:MOST_LINES]
    if other.is_along and len(cuts) > MOST_LINES:
        spread = np.unique(np.searchsorted(sizes.cumsum() / sizes.sum(), [0.05, 0.5, 0.95]))
        chosen = spread if len(spread) > 1 else chosen
    return [cuts[at] for at in sorted(chosen)]


def _occupied(line: pd.DataFrame) -> pd.DataFrame:
    """From the first point with rows to the last, without thin tails if a line is left."""
    for share in TAIL, 0:
        few, counts = share * line["rows"].sum(), line["rows"]
        inside = line[(counts.cumsum() > few) & (counts[::-1].cumsum()[::-1] > few)]
        if len(inside) > 1:
            break
    return inside


def _lines(
    chart: Chart, side: Side, lines: list[pd.DataFrame], counts: pd.Series, units: Units
) -> None:
    curves = []
    for line in (line for line in lines if len(line)):
        knots = side.places(line.index)
        x = np.union1d(knots, np.linspace(knots[0], knots[-1], POINTS))
        curves.append([x, *(units.convert(np.interp(x, knots, line[n])) for n in NUMBERS)])
    limits = units.limits([curve[1] for curve in curves], [np.hstack(c[2:]) for c in curves])
    ticks, (low, high) = units.ticks(limits), limits
    room = HISTOGRAM / (1 - HISTOGRAM)  # below the lines
    floor = low * (low / high) ** room if units.is_ratio else low - room * (high - low)
    chart.y_axis((floor, high), units.is_ratio, ticks=ticks)
    places = side.places(counts.index)
    chart.x_axis(span(places, pad=0.02), ticks=side.ticks(places))
    chart.zero_line(units.none)
    chart.histogram(places, counts.to_numpy(), HISTOGRAM)
    colours = (colour for colour, line in zip(chart.theme.series, lines, strict=False) if len(line))
    for (x, effect, lower, upper), colour in zip(curves, colours, strict=True):
        chart.band(x, lower, upper, colour, 0.25 if len(lines) == 1 else 0.12)
        chart.line(x, effect, colour, marker="o" * (len(x) == 1))
