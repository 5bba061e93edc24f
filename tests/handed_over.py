"""Predictions from what earnkeep hands over, by readers that share no code with it."""

import sqlite3
from contextlib import closing

import duckdb
import numpy as np
import pandas as pd
from scipy.interpolate import make_interp_spline

UNDO = {
    "identity": lambda total: total,
    "root": lambda total: np.maximum(total, 0) ** 2,
    "log": np.exp,
    "logit": lambda total: 1 / (1 + np.exp(-total)),
}


def in_sqlite(expression, table):
    with closing(sqlite3.connect(":memory:")) as database:
        table.to_sql("new", database, index=False)
        return np.array(database.execute(f"SELECT {expression} FROM new").fetchall(), float)[:, 0]


def in_duckdb(expression, table):
    with duckdb.connect(config={"threads": 1}) as database:
        database.register("new", table)
        return np.array(database.execute(f"SELECT {expression} FROM new").fetchall(), float)[:, 0]


def from_effects(path, table):
    """The rule of docs/model.md."""
    rows = pd.read_csv(path, dtype=str, keep_default_na=False).replace(
        r"^'(?='*[-=+@])", "", regex=True
    )
    whole, table = rows[rows["shape"] == ""], table.copy()
    for row in whole.itertuples():
        if row.kind == "gap code":
            table[row.column] = table[row.column].mask(table[row.column] == float(row.value))
        if row.kind == "formula":
            table[row.column] = table.eval(row.value)
    number = {row.kind: float(row.effect) for row in whole.itertuples() if row.effect}
    total = np.full(len(table), number["intercept"])
    effects = rows[rows["shape"] != ""].groupby(["column", "part", "other", "other_part"])
    for (column, part, other, other_part), own in effects:
        goes_on = own["beyond"].iloc[0] == "straight"
        share = shares(own["kind"], own["value"], cells_of(table[column], part), goes_on)
        if other:
            cells = cells_of(table[other], other_part)
            share *= shares(own["other_kind"], own["other_value"], cells, goes_on)
        total += share @ own["effect"].astype(float)
    mean = UNDO[rows["scale"][0]](total) + number.get("lift", 0)
    exposure = table[whole.loc[whole["kind"] == "exposure", "column"]].prod(axis=1)
    return np.clip(mean, number.get("floor"), number.get("ceiling")) * exposure.to_numpy()


def cells_of(cells, part):
    if cells.dtype.kind != "M":
        return cells
    if part == "weekday":
        return cells.dt.day_name()
    return {"": days(cells), "season": days(cells) % 365.2425, "hour": days(cells) % 1 * 24}[part]


def days(dates):
    return (pd.to_datetime(dates, format="ISO8601") - pd.Timestamp(0)) / pd.Timedelta(days=1)


def shares(kinds, values, cells, goes_on):
    """How much of each listed row each cell takes."""
    found, is_listed = np.zeros((len(cells), len(kinds))), (values != "").to_numpy()
    if kinds.iloc[0] == "level":
        names = cells.map(lambda cell: str(cell).removesuffix(".0").lower()).to_numpy()
        found[:, is_listed] = names[:, None] == values[is_listed].str.lower().to_numpy()
        found[:, kinds == "unseen"] = ~found.any(axis=1, keepdims=True)
    else:
        listed = values[is_listed]
        points = days(listed) if kinds.iloc[0] == "date" else listed.astype(float)
        knots, x = np.unique(points), cells.astype(float).fillna(0)
        hats = make_interp_spline(knots, points.to_numpy() == knots[:, None], k=1)
        found[:, is_listed] = hats(x if goes_on else x.clip(knots[0], knots[-1]))
    found[cells.isna()] = kinds == "gap"
    return found
