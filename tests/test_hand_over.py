"""SQL, effects.csv, the formula and `explain` each give what `predict` gives."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from handed_over import from_effects, in_duckdb, in_sqlite

from benchmarks.tables import real_table
from earnkeep import Model, analyze
from earnkeep.answer.effects import effects
from earnkeep.data.column import Column, Kind
from earnkeep.data.derived import FUNCTIONS, OPERATORS
from earnkeep.model.axes import Knots, Levels
from earnkeep.model.cautions import Input
from earnkeep.model.effect import Effect
from earnkeep.model.families import FAMILIES
from earnkeep.model.links import IDENTITY, LINKS
from earnkeep.model.saved import from_json, to_json
from earnkeep.model.sql.columns import CALENDAR, OPERATIONS
from earnkeep.pipeline import files
from earnkeep.selection.decide import decide

PLAIN = {"decisions": {"main": {"rule": "bic"}}}
CUTS = {"cut": ["Fair", "Good", "Very Good", "Premium", "Ideal"]}
REAL = [
    ("modeldata/car_prices", "Price", PLAIN),
    ("ggplot2/diamonds", "price", {"ordinal": CUTS, "keep": ["cut"]}),
    ("modeldata/concrete", "compressive_strength", {"derived": {"ratio": "water / cement"}}),
    ("modeldata/Chicago", "ridership", {"columns": ["date", "temp", "Bulls_Home"]}),
    ("datasets/airquality", "Ozone", {"nominal": ["Month"], "keep": ["Month"]}),
    ("lme4/sleepstudy", "Reaction", {"transform": "log"}),
    ("modeldata/credit_data", "Status", {}),
    ("carData/TitanicSurvival", "survived", PLAIN),
    ("MASS/Insurance", "Claims", {"exposure": "Holders"}),
    ("AER/NMES1988", "visits", {"family": "count"}),
]


def fit(table, target, **settings):
    """A model with its effects, without the cost of cross-validation."""
    found = analyze(table, target, **settings)
    decision = found.settings.decisions["main"]
    sample = found.with_noise if decision.noise else found.training
    model = decide(sample, decision, found.settings).model
    model = from_json(to_json(model.spelled(found.settings.read, found.habits)))
    return model, effects(model, sample)


def roughened(table, spared, rows=150):
    """Some of its rows, with gaps, unseen levels and values far outside."""
    random = np.random.default_rng(0)
    new = table.sample(rows, replace=True, random_state=0, ignore_index=True)
    for name in new.columns.difference(spared):
        cells, odd = new[name], random.random(rows) < 0.1
        if cells.dtype.kind == "M":
            cells = cells + pd.to_timedelta(odd * random.integers(-4000, 4000, rows), "D")
        elif cells.dtype.kind in "fi":
            cells = cells * np.where(odd, random.choice([-1, 3], rows), 1)
        elif cells.dtype.kind != "b":
            cells = cells.astype("str").mask(odd, 'it\'s "new"')
        new[name] = cells.mask(random.random(rows) < 0.1)
    return new


def assert_sql_agrees(model, new):
    expected, expression = model.predict(new)["prediction"], model.sql()
    for database in (in_sqlite, in_duckdb):
        np.testing.assert_allclose(database(expression, new), expected, rtol=1e-9, atol=1e-9)


def assert_all_agree(model, listed, new, folder):
    explained = model.predict(new, explain=True)
    files.write(folder / "effects.csv", listed)
    for found in (explained.iloc[:, 4:].sum(axis=1), from_effects(folder / "effects.csv", new)):
        np.testing.assert_allclose(found, explained["prediction"], rtol=1e-9, atol=1e-9)
    assert_sql_agrees(model, new)
    assert all(name in model.formula() for name in model.columns)


@pytest.mark.parametrize(("source", "target", "settings"), REAL, ids=[row[0] for row in REAL])
def test_real_tables(source, target, settings, tmp_path):
    table = real_table(*source.split("/")).sample(frac=1, random_state=0).head(900).sort_index()
    spared = [target, settings.get("exposure", "")]
    for name in table.columns.difference(spared):
        if name == "date":
            table[name] = pd.to_datetime(table[name])
        elif table[name].dtype == "str" and name not in CUTS:
            table[name] = "='" + table[name] + '" --'
    free = [name for name in table if name not in repr((target, settings))]
    table = table.rename(columns={name: f'{name}\'s "x"; --' for name in free})
    model, listed = fit(table, target, **settings)
    assert model.columns
    assert_all_agree(model, listed, roughened(table, spared), tmp_path)


@pytest.fixture(scope="module")
def rides():
    """Synthetic, with a trend, cycles, a gap code, and levels that look like our markers."""
    random, rows = np.random.default_rng(0), 1500
    at = pd.Timestamp("1968-06-01") + pd.to_timedelta(random.integers(0, 10**11, rows), "ms")
    age, stop = random.integers(18, 80, rows), random.choice(["gap", "unseen", "(gap)"], rows)
    cycles = (1 + np.sin(at.hour / 4)) * (1 + (at.day_of_week > 4)) + np.cos(at.day_of_year / 58)
    y = cycles + (at - at.min()).days / 400 + age / 20 + (stop == "gap")
    age[:60] = -999
    return pd.DataFrame({"at": at, "age": age, "stop": stop, "y": y + random.normal(0, 0.2, rows)})


def test_dates_gap_codes_and_levels_named_like_markers(rides, tmp_path):
    model, listed = fit(rides, "y")
    assert {"weekday", "season", "hour"} <= set(listed["part"])
    assert {"date", "gap code"} <= set(listed["kind"])
    new = roughened(rides, ["y"])
    assert_all_agree(model, listed, new, tmp_path)
    assert_sql_agrees(model, new.assign(at=new["at"].dt.date))
    assert_sql_agrees(model, new.assign(at=new["at"].dt.strftime("%Y-%m-%dT%H:%M").fillna("")))


@pytest.mark.parametrize("decision", [{"max_k": 0}, {"rule": "aic", "noise": True}])
def test_models_of_no_column_and_of_noise_columns(rides, decision, tmp_path):
    model, listed = fit(rides.head(300), "y", decisions={"main": decision})
    assert model.noise if "noise" in decision else not model.columns
    assert_all_agree(model, listed, roughened(rides, ["y"]), tmp_path)


def test_ridge_on_every_column(rides):
    found = analyze(rides.head(300), "y", read={"missing": ["", "none"]})
    model = from_json(found.baselines.ridge)
    assert model.read["missing"] == ["", "none"]
    assert_sql_agrees(model, roughened(rides, ["y"]))


def test_effects_count_the_rows_and_give_a_line_its_band(rides):
    listed = fit(rides, "y", **PLAIN)[1]
    counted = listed[listed["shape"] != ""].groupby("column")["rows"].sum()
    assert set(counted) == {listed["rows"][0]}
    age = listed[(listed["column"] == "age") & (listed["kind"] == "number")]
    widths = (age["high"] - age["low"]).to_numpy()
    assert len(age) > 10
    assert widths[0] > 5 * widths.min() < widths[-1]


def test_a_formula_of_straight_lines_can_be_typed_into_a_calculator():
    cars = real_table("datasets", "mtcars")[["mpg", "wt", "hp"]]
    model = fit(cars, "mpg", split={"test": 0}, **PLAIN)[0]
    prediction, total = model.formula().split("\n\n")
    arithmetic = " ".join(re.sub("a gap adds.*|sum =", "", total).replace("×", "*").split())
    assert prediction == "mpg = sum"
    assert arithmetic.startswith("37.22727 ")  # R: lm(mpg ~ wt + hp, mtcars)
    np.testing.assert_allclose(cars.eval(arithmetic), model.predict(cars)["prediction"], 1e-6)


def by_hand(*parts, **fields):
    """A model of these columns, with an axis and values for each."""
    sources = [Input(column) for column, _, _ in parts]
    tables = [Effect("line", (axis,), np.array(values, float)) for _, axis, values in parts]
    model = Model("y", FAMILIES["normal"], IDENTITY, 0.0, tables, sources, never_negative=False)
    return replace(model, **fields)


def itself(name):
    """The column's value, or -7.5 for a gap."""
    return Column(name, Kind.NUMERIC), Knots(name, np.arange(2.0), goes_on=True), [0, 1, -7.5, 0]


def numbered(name, levels, kind=Kind.NOMINAL, **more):
    axis = Levels(name, np.arange(len(levels), dtype=float))
    return Column(name, kind, levels, **more), axis, np.arange(axis.slots)


@pytest.mark.parametrize(
    "formula",
    [
        "a / b + a // 3 - a % -4",
        "-a ** 2 + +a ** b",
        "a ** 0.5 * sqrt(abs(b))",
        "log(a) + log1p(b) + log10(`a`) + exp(b) * sin(a) - cos(b)",
        "floor(a / 4) + ceil(a / 4) + round(a / 2) + round(a / 8, 2) + round(5 * a, -1)",
        "min(a, max(b, 2)) * 2000000000 * 2000000000",
        "year(d) + month(d) / 100 + weekday(d) / 10000",
        "year(d + a) + month(d + 30.5) / 100 + weekday(d - b) / 10000",
        "(d - inner) / 365",
    ],
)
def test_derived_formulas_over_integers_and_dates(formula):
    random, rows = np.random.default_rng(0), 4000
    new = pd.DataFrame({"a": random.integers(-9, 10, rows), "b": random.integers(-2, 4, rows)})
    new["d"] = pd.Timestamp("1890-01-01") + pd.to_timedelta(random.integers(0, 80000, rows), "D")
    formulas = {"inner": "1 / (a - 1)", "z": formula}
    model = by_hand(itself("z"), formulas=formulas, dates=["d"], gap_codes={"a": (-9.0,)})
    assert_sql_agrees(model, new)


def test_sql_knows_all_that_a_formula_may_hold():
    assert {*OPERATIONS, *CALENDAR} == {*FUNCTIONS, *OPERATORS}


@pytest.mark.parametrize(
    ("levels", "more", "cells"),
    [
        (("no", "yes"), {"kind": Kind.YES_NO}, [True, False]),
        (("false", "true"), {"kind": Kind.YES_NO}, ["Yes", " n", "T", "0", "maybe", None]),
        (("N", "Y"), {"kind": Kind.YES_NO}, [1.0, 0.0, None]),
        (("false", "true"), {}, [True, False]),
        (("2.5", "07", "20"), {}, [20.0, 7.0, 2.5, 3.0, None]),
        (("07", "20"), {}, [20, 7, 3]),
        (("New York", "St.", "Élan"), {}, [" new   YORK ", "st", "élan", "ÉLAN", "NA", "", "x"]),
        (("AA", "Aa"), {"match_case": True}, ["AA", "Aa", "aa"]),
        (("a\\", "%s ? :x {0}", "."), {}, ["a\\", "%s ? :x {0}", ".", ""]),
    ],
)
def test_levels_however_a_database_stores_them(levels, more, cells):
    assert_sql_agrees(by_hand(numbered("c", levels, **more)), pd.DataFrame({"c": cells}))


def test_numbers_stored_as_text_with_blanks():
    assert_sql_agrees(by_hand(itself("x")), pd.DataFrame({"x": ["1.5", "", "NA", "-3"]}))


@pytest.mark.parametrize("link", LINKS)
@pytest.mark.parametrize("lift", [-0.2, 0.2])
def test_floor_ceiling_and_exposure_on_every_scale(link, lift):
    limits = {"floored": True, "ceiling": 0.7, "exposure": "n"}
    model = by_hand(itself("x"), link=LINKS[link], lift=lift, **limits)
    assert_sql_agrees(model, pd.DataFrame({"x": [-1e4, *np.linspace(-3, 3, 25), 1e4], "n": 3}))


def test_many_levels():
    model = by_hand(numbered("c", [f"l{at}" for at in range(2000)]))
    assert_sql_agrees(model, pd.DataFrame({"c": ["l0", "l1999", "?"]}))


def test_more_effects_than_sqlite_nests():
    model = by_hand(*[itself("x")] * 1100)
    assert in_sqlite(model.sql(), pd.DataFrame({"x": [2]})) == [2200]


def test_explain_has_one_part_for_each_column_whatever_its_name():
    model = by_hand(itself("base"), itself("x"), link=LINKS["log"], intercept=1.0)
    parts = model.predict(pd.DataFrame({"base": [2, 1], "x": [-2, 0]}), explain=True).iloc[:, 4:]
    assert list(parts) == ["base", "part: base", "part: x"]
    np.testing.assert_allclose(parts, np.e * np.array([[1, 2, -2], [1, np.e - 1, 0]]), 1e-6)
