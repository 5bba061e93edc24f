"""Kinds, derived columns, splits and preparation."""

import numpy as np
import pandas as pd
import pytest

from earnkeep import InputError, analyze
from earnkeep.data.derived import evaluate
from earnkeep.data.resample import Structure
from earnkeep.model.saved import from_json
from earnkeep.selection.prepared import Prepared

ROWS = 200
RANDOM = np.random.default_rng(0)
X = RANDOM.normal(size=ROWS)
Y = X + RANDOM.normal(size=ROWS)


def table(**more):
    return pd.DataFrame({"x": X, "y": Y} | more)


def terms(case, rows=None):
    sample = case.training if rows is None else case.training.take(rows)
    return [term.name for term in Prepared.of(sample, case.settings).preparation.terms]


@pytest.mark.parametrize(
    ("name", "cells", "kind"),
    [
        ("", np.arange(1, ROWS + 1), "identifier"),
        ("Order", np.arange(1, ROWS + 1), "identifier"),
        ("parcel_no", RANDOM.choice(10**9, ROWS), "identifier"),
        ("owner", [f"P{i}" for i in range(ROWS)], "identifier"),
        ("remark", [f"a nice house, number {i} on the road" for i in range(ROWS)], "text"),
        ("dose", np.arange(1, ROWS + 1), "numeric"),
        ("customerid", np.arange(1, ROWS + 1), "identifier"),
        ("store", pd.Categorical(np.arange(ROWS) % 4), "nominal"),
        ("took", pd.to_timedelta(np.arange(ROWS), unit="s"), "numeric"),
        ("year", np.arange(1800, 1800 + ROWS), "numeric"),
        ("income", RANDOM.choice(10**9, ROWS), "numeric"),
        ("zip_code", np.resize([10115, 20095, 80331], ROWS), "nominal"),
        ("rate", np.full(ROWS, 14.62), "constant"),
        ("city", np.resize(["Ames", "AMES"], ROWS), "constant"),
        ("blank", np.full(ROWS, np.nan), "empty"),
        ("lift", np.resize(["Yes", "no", "Y", "FALSE"], ROWS), "yes/no"),
        ("sold", pd.date_range("2020-01-01", periods=ROWS), "date"),
    ],
)
def test_kinds_are_inferred(name, cells, kind):
    assert analyze(table(**{name: cells}), "y").schema.columns[1].kind == kind


def test_kinds_come_from_the_training_rows_alone():
    test_rows = analyze(table(), "y").test.index
    case = analyze(table(flag=np.isin(range(ROWS), test_rows) * 1.0), "y")
    assert case.schema.columns[1].kind == "constant"


def test_letter_case_of_names_and_levels_is_ignored_unless_asked():
    data = table(Gene=np.resize(["ACE", "Ace.", "ACE", "bb"], ROWS))
    assert terms(analyze(data, "Y", columns=["GENE"])) == ["Gene=ACE", "Gene=bb"]
    assert len(terms(analyze(data, "y", columns=["gene"], match_case=True))) == 3


@pytest.mark.parametrize(
    ("cells", "levels"),
    [(["AA", "Aa", "aa"], 3), (["mW", "MW", "kW"], 3), (["Downtown", "downtown", "Park"], 2)],
)
def test_letter_case_tells_symbols_apart_but_not_words(cells, levels):
    assert len(analyze(table(g=np.resize(cells, ROWS)), "y").schema.columns[1].levels) == levels


def test_no_weight_rests_on_a_handful_of_rows():
    roof, pool, gappy = np.resize(["tile", "slate"], ROWS), np.zeros(ROWS), X**3
    roof[:3], pool[:3], gappy[:3] = "clay", [5, 6, 7], np.nan
    data = table(roof=roof, pool=pool, gappy=gappy)
    assert terms(analyze(data, "y")) == ["x", "roof=slate", "roof=tile", "gappy"]
    assert {"roof=clay", "pool", "gappy=missing"} < set(terms(analyze(data, "y", min_level_rows=1)))


def test_a_rare_level_does_not_prise_apart_levels_that_coincide():
    first, second = np.random.default_rng(1).choice(["a", "b"], (2, ROWS)).astype(object)
    first[:8] = second[:8] = "none"
    first[8] = "rare"
    data = table(first=first, second=second)
    data.loc[8, "y"] += 5
    case = analyze(data, "y", keep=["first", "second"], split={"test": 0})
    assert case.decision("main").weights["weight"].abs().max() < 5  # that row's own error


def test_no_column_explodes_with_levels():
    case = analyze(table(shop=[f"s{i % 25}" for i in range(ROWS)]), "y", max_levels=10)
    assert len(terms(case)) == 11


@pytest.mark.parametrize("decision", ["ridge", "all_columns", "plain"])
def test_the_levels_beyond_max_levels_are_priced_as_they_were_fitted(decision):
    random = np.random.default_rng(0)
    shop = np.append(np.repeat(np.arange(100), 30), random.integers(100, 900, 3000))
    rows = pd.DataFrame({"shop": [f"s{at}" for at in shop], "y": random.normal(5 * (shop < 100))})
    found = analyze(rows, "y", decisions={"plain": {"rule": "noise"}}, split={"test": 0})
    saved = found.baselines.models.get(decision) or found.decision(decision).model
    predicted = from_json(saved).predict(rows)["prediction"]
    expected = rows.groupby(shop.clip(max=100))["y"].transform("mean")
    np.testing.assert_allclose(predicted, expected, atol=0.1 if decision == "ridge" else 1e-9)


def test_a_column_blank_or_constant_in_one_sample_is_left_out_of_that_fit_only():
    case = analyze(
        table(
            late=np.where(np.arange(ROWS) < 100, np.nan, X**2),
            flat=np.maximum(np.arange(ROWS) / 7, 14.62),
        ),
        "y",
    )
    assert terms(case, np.arange(60)) == ["x"]
    assert terms(case) == ["x", "flat", "late", "late=missing"]


def test_terms_with_one_name_stay_two_terms():
    first, second = RANDOM.choice(["b=c", "d"], ROWS), RANDOM.choice(["c", "e"], ROWS)
    data = table(**{"a": first, "a=b": second})
    data["y"] += 5.0 * (first == "b=c") - 5.0 * (second == "c")
    weights = analyze(data, "y").decision("main").weights.query("term == 'a=b=c'")
    assert weights.set_index("column")["weight"].to_dict() == pytest.approx(
        {"a": 2.5, "a=b": -2.5}, abs=0.3
    )


def test_rows_without_a_target_are_counted():
    data = pd.concat([table()] * 2, ignore_index=True)
    data.loc[[0, 5], "y"] = np.nan
    case = analyze(data, "y", split={"by": ["x", "y"]})
    assert case.split_study.facts["without_target"] == 2
    assert case.split_study.tables["splits"]["row"][:5].tolist() == [1, 2, 3, 4, 6]
    assert not set(case.frame["x"]) & set(case.test["x"])
    assert terms(case) == ["x"]


@pytest.mark.parametrize(
    ("data", "settings", "cause"),
    [
        (table(y=1.0), {}, "constant"),
        (table(y=np.resize(["low", "mid", "high"], ROWS)), {}, "holds text"),
        (table()[:5], {}, "too few rows: 5"),
        (table(), {"transform": "log"}, "positive"),
        (table(x10=X), {"keep": ["x1"]}, "no column 'x1'.*nearest"),
        (table(), {"derived": {"z": "y * 2"}}, "leak"),
        (table(), {"derived": {"x": "1 + 1"}}, "already has"),
        (table(g=np.resize(["a", "b"], ROWS)), {"split": {"by": "g"}}, "too few groups"),
        (table(g=np.resize(["a", "b", "c"], ROWS)), {"ordinal": {"g": ["a", "b"]}}, "holds 'c'"),
        (table(t=[1] * 8 + [2] * 4 + [3] * 188), {"split": {"order": "t"}}, "most of the rows"),
        (table(), {"drop": ["x"]}, "no column to choose"),
    ],
)
def test_refusals_name_the_cause(data, settings, cause):
    with pytest.raises(InputError, match=cause):
        analyze(data, "y", **settings).study("columns")


def test_a_column_that_cannot_be_kept_is_refused():
    with pytest.raises(InputError, match="keep: 'flag'"):
        analyze(table(flag=np.arange(ROWS) < 3), "y", keep=["flag"], min_level_rows=9).decision(
            "main"
        )


def test_columns_not_on_offer_are_still_parsed_but_never_refused():
    area, days = (
        [f"{x:.2f}".replace(".", ",") for x in np.exp(X)],
        pd.date_range("2020-01-01", periods=ROWS),
    )
    data = table(area=area, day=days.astype(str), agent_age=["about 70", *map(str, X[1:])])
    asked = {"derived": {"z": "log(area)"}, "keep": ["z"], "split": {"order": "day"}}
    for choice in ({"drop": ["a*", "day"]}, {"columns": ["x"]}):
        case = analyze(data, "y", **asked, **choice)
        assert terms(case) == ["x", "z"]
        assert case.test.index.min() == 160


def test_formulas_do_arithmetic():
    frame = pd.DataFrame(
        {"a": [4.0, 0.0], "Lot.Area": [2.0, 1.0], "day": pd.to_datetime(["2024-01-01", None])}
    )
    assert evaluate("z", "round(sqrt(a) ** 3 / `Lot.Area`) - -1", frame).tolist() == [5, 1]
    assert evaluate("z", "log(a)", frame).isna().tolist() == [False, True]
    assert evaluate("z", "weekday(day) + month(day)", frame)[0] == 1


@pytest.mark.parametrize(
    "formula",
    [
        "__import__('os')",
        "a.sum()",
        "a[0]",
        "'x' * 9",
        "lambda: 1",
        "a if a else a",
        "a > 1",
        "a +",
        "log(a, a)",
        "[a]",
    ],
)
def test_formulas_do_nothing_else(formula):
    with pytest.raises(InputError, match=r"derived\.z"):
        evaluate("z", formula, pd.DataFrame({"a": [1.0]}))


@pytest.mark.parametrize("seed", range(8))
def test_no_division_of_rows_parts_a_group_or_looks_ahead(seed):
    labels = np.random.default_rng(seed).integers(30, size=150)
    grouped, ordered = Structure(150, groups=labels), Structure(150, times=labels)
    halves = [grouped.scatter(0.5, seed), ordered.scatter(0.5, seed)]
    for first, second in [grouped.hold_out(0.2, seed), *halves, *grouped.folds(5, 2, seed)]:
        assert sorted([*first, *second]) == list(range(150))
        assert not set(labels[first]) & set(labels[second])
    for earlier, later in [ordered.hold_out(0.2, seed), *ordered.folds(5, 2, seed)]:
        assert labels[earlier].max() < labels[later].min()


def test_a_word_among_the_test_rows_does_not_change_a_columns_kind():
    table = pd.DataFrame({"beds": np.arange(ROWS) % 5 + 1, "y": RANDOM.normal(size=ROWS)})
    clean = analyze(table, "y")
    cells = table["beds"].astype(str).mask(table.index == clean.test.index[0], "many")
    worded = analyze(table.assign(beds=cells), "y")
    assert worded.schema == clean.schema
    np.testing.assert_array_equal(worded.test["beds"], [np.nan, *clean.test["beds"][1:]])
    coded = analyze(table.assign(beds=cells), "y", read={"missing": ["5.0"]})
    assert coded.test["beds"].max() == 4
