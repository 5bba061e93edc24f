"""Real tables on which a good R² hides a fault. Each is gone, or on the first screen."""

import numpy as np
import pandas as pd
import pytest
import yaml
from answers import warning

from benchmarks.tables import real_table
from earnkeep import Classifier, Regressor, analyze

QUICK = {"resamples": {"count": 2}, "cross_validation": {"repeats": 1}}


def following(found, beware):
    """The same table and target with a warning's config lines applied."""
    return analyze(
        found.intake.table, found.settings.target, **yaml.safe_load(beware.config), **QUICK
    )


def test_ames_keeps_few_columns_and_prices_no_level_from_one_house():
    found = analyze(real_table("openintro", "ames"), "price", drop=["Order", "PID"], **QUICK)
    assert len(found.answer.shortlist) <= len(found.kept) <= 20
    assert found.decision("main").facts["cross_validation"]["r2"] > 0.85  # with its odd sales
    parts = found.model.predict(found.frame, explain=True).filter(like="part: ")
    assert parts.abs().max(axis=None) < 300_000
    assert (found.verdicts["verdict"] == "covered").sum() >= 20


def test_diamonds_have_no_negative_price_and_a_mistyped_width_stays_sane():
    table = real_table("ggplot2", "diamonds").drop(columns="rownames")
    model = Regressor(keep=["y"]).fit(table.drop(columns="price"), table["price"]).model_
    priced = model.predict(table)
    assert priced[["prediction", "low"]].min(axis=None) > 0
    assert priced["prediction"].max() < 2 * table["price"].max()
    assert (
        priced["caution"][table["y"] > 30].str.contains("y is far outside").tolist() == [True] * 2
    )


@pytest.mark.parametrize(
    ("source", "target", "column", "shape", "at_least"),
    [
        (("modeldata", "concrete"), "compressive_strength", "age", "curve", 0.88),
        (("fpp2", "elecdaily"), "Demand", "Temperature", "curve", 0.8),
        (("lattice", "ethanol"), "NOx", "E", "curve", 0.9),
        (("lme4", "sleepstudy"), "Reaction", "Subject", "levels", 0.5),
    ],
)
def test_a_column_is_judged_in_its_best_form(source, target, column, shape, at_least):
    found = analyze(real_table(*source), target, **QUICK)
    assert shape in found.verdicts.set_index("column").at[column, "shape"]
    assert found.score["r2"] > at_least


def test_chicago_gets_its_weekday_and_is_told_to_test_on_its_latest_rows():
    table = real_table("modeldata", "Chicago")[["ridership", "date", "Clark_Lake", "temp"]]
    found = analyze(table, "ridership", **QUICK)
    assert "weekday" in found.verdicts.set_index("column").at["date", "shape"]
    assert following(found, warning(found, "latest rows")).score["r2"] < found.score["r2"] - 0.02


def test_insurance_claims_keep_age_and_group_and_their_exposure_is_no_leak():
    found = analyze(real_table("MASS", "Insurance"), "Claims", exposure="Holders", **QUICK)
    assert {"Age", "Group"} <= set(found.kept)
    assert found.verdicts_study.facts["leaks"] == []


def test_a_survey_gives_the_weighted_effect_of_seatbelts():
    import statsmodels.formula.api as smf
    from statsmodels.api import families

    table = real_table("DAAG", "nassCDS").query("weight > 0")
    X, died = table[["dvcat", "seatbelt", "frontal", "ageOFocc"]], table["dead"] == "dead"
    ours = Classifier(shapes=[]).fit(X, died, table["weight"])
    odds = ours.predict_proba(X.iloc[[0, 0]].assign(seatbelt=["belted", "none"])) @ [[0, 1], [1, 0]]
    expected = [
        smf.glm(
            f"died ~ {' + '.join(X)}",
            X.assign(died=died * 1),
            family=families.Binomial(),
            var_weights=weights,
        )
        .fit()
        .params["seatbelt[T.none]"]
        for weights in (table["weight"] / table["weight"].mean(), None)
    ]
    found = np.diff(np.log(odds[:, 0] / odds[:, 1]))[0]
    assert abs(found - expected[0]) < 0.05 < abs(expected[1] - expected[0]) / 3


def test_the_riskiest_debtors_are_predicted_near_their_rate():
    found = analyze(real_table("ISLR", "Default"), "default", **QUICK)
    riskiest = found.scored("main").test_predictions.nlargest(50, "prediction")
    assert riskiest["prediction"].mean() == pytest.approx(riskiest["actual"].mean(), abs=0.1)
    assert found.verdicts.set_index("column").at["student", "verdict"] in ("keep", "covered")


def test_saratogas_new_construction_reverses_its_sign():
    found = analyze(real_table("mosaicData", "SaratogaHouses"), "price", shapes=[], **QUICK)
    (reversal,) = (
        r for r in found.verdicts_study.facts["reversals"] if r["column"] == "newConstruction"
    )
    assert reversal["beside"] < -20_000 < 60_000 < reversal["alone"]
    assert warning(found, "sign of newConstruction")


def test_uscrime_columns_are_unproven_and_cross_validation_leads():
    found = analyze(real_table("MASS", "UScrime"), "y")
    assert "noise" not in set(found.verdicts["verdict"])
    assert found.verdicts.set_index("column").at["Ineq", "verdict"] in ("keep", "unproven")
    assert warning(found, "unproven")
    assert not found.answer.on_test_rows
    assert warning(found, "only 10 test rows")


def test_on_meats_ridge_does_better():
    found = analyze(real_table("modeldata", "meats"), "protein", **QUICK)
    assert warning(found, "Ridge on every column predicts better")


def test_a_plain_linear_table_gets_no_advice_and_no_warning():
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.uniform(1, 9, (1500, 5))).add_prefix("x")
    table["rooms"], table["day"] = (
        random.integers(1, 7, 1500),
        pd.date_range("2020-01-01", periods=1500),
    )
    found = analyze(
        table.assign(y=20 + table["x0"] + table["rooms"] + random.normal(size=1500)), "y"
    )
    assert set(found.answer.shortlist) == {"x0", "rooms"}
    assert found.answer.beware == []


def test_one_row_that_dominates_the_error_is_named():
    x, error = np.random.default_rng(0).normal(size=(2, 1000))
    table = pd.DataFrame({"x": x, "y": x + 0.1 * error})
    row = analyze(table, "y").test.index[0]
    table.loc[row, "x"] = 50
    assert warning(analyze(table, "y", **QUICK), f"Data row {row + 1} sways the score")


def test_a_target_that_is_a_sum_of_columns_is_called_out():
    assert warning(analyze(real_table("openintro", "satgpa"), "sat_sum"), "all but exactly")


def test_a_coarser_grouping_is_no_copy():
    found = analyze(
        real_table("datasets", "ChickWeight"),
        "weight",
        nominal=["Chick"],
        decisions={"main": {"rule": "noise"}},
        **QUICK,
    )
    assert (
        found.verdicts.set_index("column").at["Diet", "reason"] == "It follows exactly from Chick."
    )


def test_drifting_series_face_the_bar_that_is_shown_and_failing_ranges_are_called_out():
    found = analyze(real_table("ggplot2", "economics"), "unemploy", split={"order": "date"})
    judged = found.verdicts.set_index("column").query("verdict != 'unused'")
    assert judged.at["uempmed", "gain"] > 0.5
    assert ((judged["gain"] > judged["noise_bar"]) == (judged["verdict"] == "keep")).all()
    assert warning(found, "The 90% ranges hold only")
