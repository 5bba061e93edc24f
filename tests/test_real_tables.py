"""Eight tables on which a good R² hides a fault. Each is gone, or on the first screen."""

import numpy as np
import pandas as pd
import pytest
import yaml
from answers import warning

from benchmarks.tables import real_table
from earnkeep import Model, analyze


def following(found, beware):
    """The same table and target with a warning's config lines applied."""
    return analyze(found.intake.table, found.settings.target, **yaml.safe_load(beware.config))


def test_ames_has_no_weight_on_one_house_and_a_shortlist():
    found = analyze(real_table("openintro", "ames"), "price", resamples={"count": 3})
    weights = found.decision("main").weights
    assert weights["rows"].min() >= 5
    assert not weights["term"].str.contains("ClyTile|Elev").any()
    assert weights["effect"].abs().max() < 150_000
    assert "MS.SubClass=20" in set(weights["term"])
    assert len(found.answer.shortlist) < 0.7 * len(found.answer.kept)
    assert (found.verdicts["verdict"] == "covered").sum() >= 20


def test_diamonds_negative_prices_come_with_a_remedy_that_works():
    found = analyze(real_table("ggplot2", "diamonds"), "price", resamples={"count": 2})
    after = following(found, warning(found, "get a negative price")).score
    assert found.score["impossible"] > 700
    assert after["impossible"] == 0
    assert after["r2"] - found.score["r2"] == pytest.approx(found.advice["gain"][0], abs=0.02)


def test_diamonds_a_mistyped_width_gets_a_caution():
    case = analyze(real_table("ggplot2", "diamonds"), "price", transform="log", keep=["y"])
    priced = Model.from_json(case.decision("main").model).predict(
        case.intake.table[case.intake.table["y"] > 30]
    )
    assert priced["caution"].str.contains("y is far outside").tolist() == [True, True]


def test_uscrime_columns_are_unproven_and_cross_validation_leads():
    found = analyze(real_table("MASS", "UScrime"), "y")
    assert "noise" not in set(found.verdicts["verdict"])
    assert "Ineq" in warning(found, "unproven").text
    assert not found.answer.on_test_rows
    assert warning(found, "only 10 test rows")


@pytest.mark.parametrize(
    ("source", "target", "words", "at_least"),
    [
        (("modeldata", "concrete"), "compressive_strength", "curve in age: its logarithm", 0.8),
        (("lme4", "sleepstudy"), "Reaction", "Subject as levels", 0.5),
        (("modeldata", "Chicago"), "ridership", "weekday of date", 0.88),
    ],
)
def test_a_missed_shape_is_advised_and_gives_the_stated_gain(source, target, words, at_least):
    found = analyze(real_table(*source), target, resamples={"count": 2})
    beware = warning(found, words)
    case = following(found, beware)
    outcome = case.decision("main")
    before, after = (o.facts["cross_validation"]["r2"] for o in (found.decision("main"), outcome))
    (stated,) = found.advice.loc[found.advice["config"] == beware.config, "gain"]
    assert after - before == pytest.approx(stated)
    assert case.score["r2"] > at_least


def test_chicago_is_told_to_test_on_its_latest_rows():
    found = analyze(real_table("modeldata", "Chicago"), "ridership", resamples={"count": 2})
    assert following(found, warning(found, "latest rows")).score["r2"] < found.score["r2"] - 0.05


def test_meats_is_unstable_and_ridge_does_better():
    found = analyze(real_table("modeldata", "meats"), "protein")
    assert warning(found, "The choice is unstable")
    assert warning(found, "Ridge on every column predicts better")


def test_saratogas_new_construction_reverses_its_sign():
    found = analyze(real_table("mosaicData", "SaratogaHouses"), "price", resamples={"count": 2})
    assert (
        "−38,374 for newConstruction=Yes in the model"
        in warning(found, "sign of newConstruction").text
    )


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


def test_advice_passes_over_a_curve_that_comes_out_constant():
    x, error = np.random.default_rng(0).normal(size=(2, 300))
    table = pd.DataFrame({"x": x, "capped": np.minimum(x, -0.5), "y": x + error})
    assert analyze(table, "y").advice.empty


def test_one_row_that_dominates_the_error_is_named():
    x, error = np.random.default_rng(0).normal(size=(2, 1000))
    table = pd.DataFrame({"x": x, "y": x + 0.1 * error})
    row = analyze(table, "y").test.index[0]
    table.loc[row, "x"] = 50
    assert "x is far outside" in warning(analyze(table, "y"), f"Data row {row + 1} makes").text


def test_a_curve_is_not_written_off_as_covered():
    found = analyze(real_table("ISLR", "Hitters").drop(columns="rownames"), "Salary")
    assert found.verdicts.set_index("column").at["Years", "verdict"] == "curved"


def test_a_target_that_is_a_sum_of_columns_is_called_out():
    assert warning(analyze(real_table("openintro", "satgpa"), "sat_sum"), "all but exactly")


def test_a_coarser_grouping_is_no_copy():
    found = analyze(real_table("datasets", "ChickWeight"), "weight", nominal=["Chick"])
    assert (
        found.verdicts.set_index("column").at["Diet", "reason"] == "It follows exactly from Chick."
    )


def test_drifting_series_face_the_bar_that_is_shown_and_failing_ranges_are_called_out():
    found = analyze(real_table("ggplot2", "economics"), "unemploy", split={"order": "date"})
    judged = found.verdicts.set_index("column").query("verdict != 'unused'")
    assert judged.at["uempmed", "gain"] > 0.5
    assert ((judged["gain"] > judged["noise_bar"]) == (judged["verdict"] == "keep")).all()
    assert warning(found, "The 90% ranges hold only")
