"""Copies, groups and gap codes: what is found, and what is left alone. All tables are synthetic."""

import json

import numpy as np
import pandas as pd
import pytest

from earnkeep import analyze
from earnkeep.data.gap_codes import find_gap_codes
from earnkeep.data.schema import Schema
from earnkeep.errors import InputError


@pytest.fixture
def random():
    return np.random.default_rng(0)


def normal(random, rows, columns, prefix="x"):
    return pd.DataFrame(random.normal(size=(rows, columns)).round(3)).add_prefix(prefix)


def flags(random, rows, columns, prefix="flag"):
    return pd.DataFrame(random.integers(2, size=(rows, columns))).add_prefix(prefix)


def with_target(random, table):
    return table.reset_index(drop=True).assign(y=random.normal(size=len(table)).round(3))


def parts_of(table, **settings):
    return analyze(table.reset_index(drop=True), "y", **settings).intake.parts


def five_times(random):
    """A table, and the original of each of its rows."""
    source = random.permutation(np.arange(400) % 80)
    return with_target(random, normal(random, 80, 5)).iloc[source].reset_index(drop=True), source


STAMPS = {
    "nothing": {},
    "loaded": {"loaded": pd.date_range("2024-01-01", periods=400, freq="min")},
    "day": {"day": np.resize(pd.date_range("2024-01-01", periods=7), 400)},
    "ticket": {"ticket": [f"T-{row}" for row in range(400)]},
    "order": {"order": 7 * np.arange(400) + 1000},
    "epoch": {"epoch": 1.7e9 + 1.25 * np.arange(400)},
}


@pytest.mark.parametrize("stamp", STAMPS)
def test_copies_share_a_part_and_a_fold_and_count_once(random, stamp):
    table, source = five_times(random)
    found = analyze(table.assign(**STAMPS[stamp]), "y")
    parts, training = found.intake.parts, found.training
    assert (parts.copies.repeats, parts.copies.originals) == (320, 80)
    assert parts.copies.differ_in == list(STAMPS[stamp])
    assert len(set(source[parts.copies.example])) == 1
    assert parts.table().groupby(source)["part"].nunique().max() == 1
    originals = source[training.positions]
    for fit, held in [*training.structure.folds(5, 2, 0), training.structure.scatter(0.5, 0)]:
        assert not set(originals[fit]) & set(originals[held])
    assert sorted(source[training.distinct().positions]) == sorted(set(originals))
    assert found.schema.groups is None


@pytest.mark.parametrize("split", [{"by": "ticket"}, {"by": "town"}, {"order": "loaded"}])
def test_copies_stay_together_beside_a_set_split(random, split):
    table, source = five_times(random)
    table = table.assign(town=source % 20, **STAMPS["ticket"], **STAMPS["loaded"])
    part = parts_of(table, split=split).table()["part"]
    assert part.groupby(source).nunique().max() == 1
    if "by" in split:
        assert part.groupby(table[split["by"]]).nunique().max() == 1
    else:
        first_seen = table["loaded"].groupby(source).transform("min")
        assert first_seen[part == "test"].min() > first_seen[part != "test"].max()


def test_one_row_repeated_more_often_than_all_the_rest(random):
    table = with_target(random, normal(random, 100, 3))
    parts = parts_of(pd.concat([table, table.iloc[[0] * 300]]))
    assert (parts.copies.repeats, parts.test["copy"].nunique()) == (300, 20)


def test_a_handful_of_repeats_or_independent_rows_leave_the_split_alone(random):
    table = with_target(random, normal(random, 400, 3))
    plain = parts_of(table).table()
    assert parts_of(pd.concat([table[:396], table[:4]])).table().equals(plain)
    assert parts_of(five_times(random)[0], split={"independent": True}).table().equals(plain)


@pytest.mark.parametrize("target", ["yes/no", "count", "rounded"])
@pytest.mark.parametrize(("columns", "correlation"), [(3, 0), (6, 0), (8, 0.9), (15, 0.98)])
def test_rows_alike_by_chance_are_no_copies_and_no_groups(random, target, columns, correlation):
    shared = random.normal(size=(2000, 1))
    hidden = correlation * shared + np.sqrt(1 - correlation**2) * random.normal(
        size=(2000, columns)
    )
    y = {
        "yes/no": shared[:, 0] + random.logistic(size=2000) > 1,
        "count": random.poisson(np.exp(shared[:, 0] / 2)),
        "rounded": random.normal(5 * shared[:, 0], 5).round(),
    }
    table = pd.DataFrame(hidden.round()).add_prefix("q").assign(y=y[target], id=range(2000))
    found = analyze(table, "y")
    assert (found.intake.parts.copies, found.schema.groups) == (None, None)


def test_replicates_with_a_coarse_outcome_and_days_of_zeros_are_no_copies(random):
    dose = np.repeat(np.arange(60), 5)
    response = 3 * dose + random.integers(3, size=300)
    assert (
        parts_of(pd.DataFrame({"dose": dose, "log": np.log1p(dose), "y": response})).copies is None
    )
    sales = with_target(random, normal(random, 400, 3))
    sales.iloc[::7] = 0
    assert parts_of(sales.assign(day=pd.date_range("2024-01-01", periods=400))).copies is None


def test_the_months_of_a_customer_are_no_copies(random):
    table = normal(random, 300, 3).iloc[np.repeat(np.arange(300), 6)]
    months = np.resize(pd.date_range("2024-01-01", periods=6, freq="MS"), 1800)
    assert parts_of(table.assign(month=months, y=random.random(1800) < 0.02)).copies is None


def stores(random, attributes, size=25, shuffle=True):
    store = np.repeat(np.arange(len(attributes)), size)
    store = random.permutation(store) if shuffle else store
    within = normal(random, len(store), 3).join(flags(random, len(store), 5, "sale"))
    return with_target(random, attributes.iloc[store].reset_index(drop=True).join(within)), store


@pytest.mark.parametrize("shuffle", [False, True])
@pytest.mark.parametrize(
    "attributes",
    [
        lambda random: normal(random, 40, 20, "a"),
        lambda random: normal(random, 40, 2, "a"),
        lambda random: normal(random, 10, 8, "a"),
        lambda random: normal(random, 100, 6, "a").round(1),
        lambda random: flags(random, 40, 14, "a"),
    ],
)
def test_groups_are_found_though_no_column_names_them(random, attributes, shuffle):
    constant = attributes(random)
    table, store = stores(random, constant, shuffle=shuffle)
    found = analyze(table, "y")
    groups, structure = found.schema.groups, found.training.structure
    assert (groups.named_by, groups.count) == (None, len(constant))
    assert set(groups.between) == set(constant)
    own = store[found.training.positions]
    assert len(set(zip(own, structure.clusters, strict=True))) == len(constant)
    for fit, held in structure.across_groups().folds(5, 1, 0):
        assert not set(own[fit]) & set(own[held])
    apart = analyze(table, "y", split={"independent": True})
    assert apart.schema.groups is None
    assert apart.layout.equals(found.layout)


def test_a_column_that_names_the_groups_is_told_from_those_that_describe_them(random):
    table, store = stores(random, normal(random, 40, 4, "a"))
    table = table.assign(outlet=[f"S{s}" for s in store], a0=table["a0"].mask(table["x0"] > 1))
    found = analyze(table, "y").schema
    assert (found.groups.named_by, found.groups.between) == ("outlet", ["a0", "a1", "a2", "a3"])
    assert Schema.from_json(json.loads(json.dumps(found.to_json()))) == found

    given = analyze(table, "y", split={"by": "outlet"})
    structure, own = given.training.structure, store[given.training.positions]
    assert (given.schema.groups.between, structure.clusters) == (found.groups.between, None)
    assert all(
        set(own[held]) <= set(own[fit]) for fit, held in structure.within_groups().folds(5, 1, 0)
    )


def test_a_subject_is_a_group_by_itself(random):
    table = pd.DataFrame(
        {"Days": np.tile(range(10), 18), "Subject": np.repeat(range(308, 344, 2), 10)}
    )
    groups = analyze(with_target(random, table), "y").schema.groups
    assert (groups.named_by, groups.count, groups.between) == ("Subject", 18, [])


def test_totals_and_answers_that_go_together_are_no_groups(random):
    items = flags(random, 3000, 6)
    spells = pd.DataFrame((random.random((3000, 30)) < 0.03).cumsum(axis=1) % 2).add_prefix("week")
    schooling = pd.DataFrame({"school": random.binomial(18, 0.6, 3000)})
    for table in (items.assign(total=items.sum(axis=1)), spells, schooling):
        assert analyze(with_target(random, table), "y").schema.groups is None


def test_small_groups_are_found_in_a_long_table(random):
    table, _ = stores(random, normal(random, 20_000, 6, "a").round(1), size=5, shuffle=False)
    assert analyze(table, "y").schema.groups.between == [f"a{j}" for j in range(6)]


def test_the_test_rows_bear_on_no_group_and_no_code(random):
    table, _ = stores(random, normal(random, 40, 4, "a"))
    found, scrambled = analyze(table, "y"), table.copy()
    rows = found.test.index
    scrambled.loc[rows, ["a0", "a1"]] = random.normal(size=(len(rows), 2))
    scrambled.loc[rows[:50], ["x0", "y"]] = -999
    assert analyze(scrambled, "y").schema == found.schema


def test_restatements_of_a_column_are_no_groups(random):
    age, grade, region = (random.integers(levels, size=3000) for levels in (50, 12, 9))
    table = pd.DataFrame({"age": age, "squared": (age - 20) ** 2, "log": np.log1p(age)})
    table = table.assign(band=age // 10, grade=grade, label=np.array([*"QWERTYUIOPAS"])[grade])
    table = table.join(pd.get_dummies(region, prefix="region")).join(normal(random, 3000, 2))
    assert analyze(with_target(random, table), "y").schema.groups is None


COLUMNS = {
    "rating": lambda random: random.integers(1, 6, 500),
    "age": lambda random: random.integers(18, 80, 500),
    "visits": lambda random: random.poisson(2, 500),
    "heat": lambda random: random.normal(20, 5, 500).round(1),
    "size": lambda random: random.lognormal(2, 0.5, 500),
}


def codes_in(values):
    return [code.value for code in find_gap_codes("x", np.asarray(values, float))]


@pytest.mark.parametrize("column", COLUMNS)
@pytest.mark.parametrize(
    "codes",
    [[], [-999], [-200], [-99], [-1], [99], [999], [9999], [98, 99], [-9, -8, 999], [-32768]],
)
def test_gap_codes_are_found(random, column, codes):
    assert codes_in(np.append(COLUMNS[column](random), np.repeat(codes, 25))) == codes


def test_a_mistyped_cell_does_not_hide_a_code(random):
    assert codes_in([*COLUMNS["heat"](random), *[999] * 20, 21_500]) == [999]


@pytest.mark.parametrize(
    "honest",
    [
        lambda random: np.where(random.random(500) < 0.3, 0, random.normal(1000, 10, 500)),
        lambda random: np.minimum(random.lognormal(5.5, 1, 500).round(), 999),
        lambda random: np.minimum(random.integers(18, 120, 500), 99),
        lambda random: random.pareto(1, 500).round(),
        lambda random: random.poisson(5, 500) - 1,
        lambda random: random.integers(-1, 2, 500),
        lambda random: random.integers(-1, 12, 500),
        lambda random: random.choice([0, 1, 3, 9], 500),
        lambda random: random.choice([1, 10, 100, 1000], 500),
        lambda random: np.maximum(random.normal(0, 60, 500), -100),
    ],
)
def test_zeros_caps_scales_and_long_tails_are_no_codes(honest):
    assert not any(codes_in(honest(np.random.default_rng(seed))) for seed in range(20))


def test_a_code_is_a_gap_in_its_column_and_in_formulas_unless_the_column_is_numeric(random):
    table = with_target(random, normal(random, 300, 2))
    table.loc[::10, "x0"] = -999
    found = analyze(table, "y", derived={"twice": "2 * x0"}, columns=["twice", "x1"], drop="x0")
    coded = found.training.positions % 10 == 0
    assert (np.isnan(found.training.cells["twice"]) == coded).all()
    plain = analyze(table, "y")
    assert (np.isnan(plain.training.cells["x0"]) == coded).all()
    assert [(c.column, c.value, c.rows) for c in plain.schema.codes] == [("x0", -999, coded.sum())]
    assert analyze(table, "y", numeric="x0").schema.codes == []


def test_a_code_in_the_target_is_refused_with_both_readings(random):
    table = with_target(random, normal(random, 300, 2))
    table.loc[::10, "y"] = -200
    with pytest.raises(InputError, match=r"add -200 to `read\.missing`.*'y' under `numeric`"):
        analyze(table, "y").study("columns")
    assert analyze(table, "y", read={"missing": [-200]}).training.y.min() > -200
    assert analyze(table, "y", numeric="y").training.y.min() == -200


def test_a_model_takes_a_code_in_new_rows_for_a_gap(random):
    table = with_target(random, normal(random, 300, 2))
    table["y"] += 5 * table["x0"]
    table.loc[::10, "x0"] = -999
    new = pd.DataFrame({"x0": [-999, np.nan, 1], "x1": 0})
    coded, gap, real = analyze(table, "y").model.predict(new)["prediction"]
    assert coded == gap
    assert real == pytest.approx(5, abs=0.5)
