"""Eight tables on which a good R² hides a fault. Each is gone, or on the first screen."""

import analysis
import numpy as np
import pandas as pd
import pytest
import yaml
from analysis import Analysis

from benchmarks.tables import Case, real_table
from earnkeep import Model


def following(found, beware):
    """The same table and target with a warning's config lines applied."""
    return Case(found.case.table, found.case.settings.target, **yaml.safe_load(beware.config))


def test_ames_has_no_weight_on_one_house_and_a_shortlist():
    found = Analysis(real_table("openintro", "ames"), "price", resamples={"count": 3})
    weights = found.outcome.weights
    assert weights["rows"].min() >= 5
    assert not weights["term"].str.contains("ClyTile|Elev").any()
    assert weights["effect"].abs().max() < 150_000
    assert "MS.SubClass=20" in set(weights["term"])
    assert len(found.answer.shortlist) < 0.7 * len(found.answer.kept)
    assert (found.verdicts["verdict"] == "covered").sum() >= 20


def test_diamonds_negative_prices_come_with_a_remedy_that_works():
    found = Analysis(real_table("ggplot2", "diamonds"), "price", resamples={"count": 2})
    after = analysis.score_of(following(found, found.warning("get a negative price")))
    assert found.test["impossible"] > 700
    assert after["impossible"] == 0
    assert after["r2"] - found.test["r2"] == pytest.approx(found.advice["gain"][0], abs=0.02)


def test_diamonds_a_mistyped_width_gets_a_caution():
    case = Case(real_table("ggplot2", "diamonds"), "price", transform="log", keep=["y"])
    priced = Model.from_json(analysis.decide(case).model).predict(case.table[case.table["y"] > 30])
    assert priced["caution"].str.contains("y is far outside").tolist() == [True, True]


def test_uscrime_columns_are_unproven_and_cross_validation_leads():
    found = Analysis(real_table("MASS", "UScrime"), "y")
    assert "noise" not in set(found.verdicts["verdict"])
    assert "Ineq" in found.warning("unproven").text
    assert not found.answer.on_test_rows
    assert found.warning("only 10 test rows")


@pytest.mark.parametrize(
    ("source", "target", "words", "at_least"),
    [
        (("modeldata", "concrete"), "compressive_strength", "curve in age: its logarithm", 0.8),
        (("lme4", "sleepstudy"), "Reaction", "Subject as levels", 0.5),
        (("modeldata", "Chicago"), "ridership", "weekday of date", 0.88),
    ],
)
def test_a_missed_shape_is_advised_and_gives_the_stated_gain(source, target, words, at_least):
    found = Analysis(real_table(*source), target, resamples={"count": 2})
    beware = found.warning(words)
    case = following(found, beware)
    outcome = analysis.decide(case)
    before, after = (o.facts["cross_validation"]["r2"] for o in (found.outcome, outcome))
    (stated,) = found.advice.loc[found.advice["config"] == beware.config, "gain"]
    assert after - before == pytest.approx(stated)
    assert analysis.score_of(case, outcome)["r2"] > at_least


def test_chicago_is_told_to_test_on_its_latest_rows():
    found = Analysis(real_table("modeldata", "Chicago"), "ridership", resamples={"count": 2})
    assert (
        analysis.score_of(following(found, found.warning("latest rows")))["r2"]
        < found.test["r2"] - 0.05
    )


def test_meats_is_unstable_and_ridge_does_better():
    found = Analysis(real_table("modeldata", "meats"), "protein")
    assert found.warning("The choice is unstable")
    assert found.warning("Ridge on every column predicts better")


def test_saratogas_new_construction_reverses_its_sign():
    found = Analysis(real_table("mosaicData", "SaratogaHouses"), "price", resamples={"count": 2})
    assert (
        "−38,374 for newConstruction=Yes in the model"
        in found.warning("sign of newConstruction").text
    )


def test_a_plain_linear_table_gets_no_advice_and_no_warning():
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.uniform(1, 9, (1500, 5))).add_prefix("x")
    table["rooms"], table["day"] = (
        random.integers(1, 7, 1500),
        pd.date_range("2020-01-01", periods=1500),
    )
    found = Analysis(
        table.assign(y=20 + table["x0"] + table["rooms"] + random.normal(size=1500)), "y"
    )
    assert set(found.answer.shortlist) == {"x0", "rooms"}
    assert found.answer.beware == []


def test_advice_passes_over_a_curve_that_comes_out_constant():
    x, error = np.random.default_rng(0).normal(size=(2, 300))
    table = pd.DataFrame({"x": x, "capped": np.minimum(x, -0.5), "y": x + error})
    assert analysis.advise(Case(table, "y")).tables["advice"].empty


def test_one_row_that_dominates_the_error_is_named():
    x, error = np.random.default_rng(0).normal(size=(2, 1000))
    table = pd.DataFrame({"x": x, "y": x + 0.1 * error})
    row = Case(table, "y").test.index[0]
    table.loc[row, "x"] = 50
    assert "x is far outside" in Analysis(table, "y").warning(f"Data row {row + 1} makes").text


def test_a_curve_is_not_written_off_as_covered():
    found = Analysis(real_table("ISLR", "Hitters").drop(columns="rownames"), "Salary")
    assert found.verdicts.at["Years", "verdict"] == "curved"


def test_a_target_that_is_a_sum_of_columns_is_called_out():
    assert Analysis(real_table("openintro", "satgpa"), "sat_sum").warning("all but exactly")


def test_a_coarser_grouping_is_no_copy():
    found = Analysis(real_table("datasets", "ChickWeight"), "weight", nominal=["Chick"])
    assert found.verdicts.at["Diet", "reason"] == "It follows exactly from Chick."


def test_drifting_series_face_the_bar_that_is_shown_and_failing_ranges_are_called_out():
    found = Analysis(real_table("ggplot2", "economics"), "unemploy", split={"order": "date"})
    judged = found.verdicts.query("verdict != 'unused'")
    assert judged.at["uempmed", "gain"] > 0.5
    assert ((judged["gain"] > judged["noise_bar"]) == (judged["verdict"] == "keep")).all()
    assert found.warning("The 90% ranges hold only")
