"""Predictions, their ranges and cautions, and the saved file."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from benchmarks.tables import real_table
from earnkeep import InputError, Model, analyze
from earnkeep.cli import main
from earnkeep.pipeline import files

SAVED = Path(__file__).parent / "data/model_format_1.json"


def homes(rows, seed=0):
    random = np.random.default_rng(seed)
    area, town = (
        random.uniform(40, 200, rows),
        random.choice(["Ash", "Elm", "Oak"], rows, p=[0.5, 0.3, 0.2]),
    )
    price = 1000 * area + 30000 * (town == "Elm") + random.normal(size=rows) * 100 * area
    return pd.DataFrame(
        {"area": area, "town": town, "junk": random.normal(size=rows), "price": price}
    )


def fitted(table, target="price", **settings):
    return Model.from_json(
        json.loads(files.to_json(analyze(table, target, **settings).decision("main").model))
    )


@pytest.fixture(scope="module")
def model():
    return fitted(homes(1000))


def test_an_unseen_level_is_priced_as_the_average_level(model):
    new = pd.DataFrame({"Area": 100, "town": ["ash", "Elm ", "Oak", "Yew", None]})
    priced = model.predict(new)
    shares = analyze(homes(1000), "price").frame["town"].value_counts(normalize=True).sort_index()
    assert priced["prediction"][3:].tolist() == pytest.approx(
        [priced["prediction"][:3] @ shares.to_numpy()] * 2
    )
    assert priced["caution"].tolist() == ["", "", "", "town has an unseen level", "town is missing"]
    assert priced.attrs["counts"] == {"unseen_level": 1, "gap": 1}


def test_far_out_inputs_and_impossible_predictions_get_a_caution(model):
    cautions = model.predict(pd.DataFrame({"area": [210, 2000, -20], "town": "Ash"}))["caution"]
    assert cautions[0] == ""
    assert cautions[1].startswith("area is far outside")
    assert cautions[2] == "price was never below zero"


def test_a_missing_column_is_named(model):
    with pytest.raises(InputError, match=r"lacks: town$"):
        model.predict(pd.DataFrame({"area": [1.0]}))


def test_a_number_is_not_taken_for_a_date():
    table = homes(300).assign(sold=pd.date_range("2020-01-01", periods=300))
    model = fitted(table, derived={"w": "weekday(sold)"}, keep=["w"], drop=["sold"])
    new = pd.DataFrame({"area": [90], "town": "Ash"})
    spellings = [model.predict(new.assign(sold=day)) for day in ("2023-12-02", "2 Dec 2023")]
    pd.testing.assert_frame_equal(*spellings)
    with pytest.raises(InputError, match=r"'sold' should hold dates.*45262"):
        model.predict(new.assign(sold=45262))


def test_log_targets_and_derived_columns_come_back_in_the_users_units():
    table = homes(600).assign(price=lambda t: 3 * t["area"] ** 2)
    model = fitted(table, transform="log", derived={"z": "log(area)", "a": "2 * z"}, columns=["a"])
    assert model.inputs == ["area"]
    assert model.predict(pd.DataFrame({"area": [100]}))["prediction"][0] == pytest.approx(30000)


@pytest.mark.parametrize("transform", [None, "log"])
def test_ranges_cover_nine_fresh_rows_in_ten(transform):
    model, fresh = fitted(homes(3000), transform=transform), homes(20000, seed=1)
    priced = model.predict(fresh)
    inside = fresh["price"].between(priced["low"], priced["high"])
    assert 0.87 <= inside.mean() <= 0.93
    assert 0.85 <= inside[fresh["area"] > 150].mean() <= 0.95  # where errors are largest


@pytest.mark.parametrize(
    ("source", "target"), [(("ggplot2", "diamonds"), "price"), (("AER", "CPS1988"), "wage")]
)
def test_ranges_cover_nine_test_rows_in_ten_on_real_tables(source, target):
    assert 0.87 <= analyze(real_table(*source), target).score["coverage"] <= 0.93


def test_the_test_interval_covers_the_true_score():
    fresh, covered = homes(50000, seed=99), []
    for seed in range(40):
        case = analyze(homes(600, seed), "price", cross_validation={"repeats": 1})
        outcome = case.decision("main")
        errors = Model.from_json(outcome.model).predict(fresh)["prediction"] - fresh["price"]
        scores = case.score
        covered.append(
            scores["r2_low"] < 1 - np.mean(errors**2) / fresh["price"].var() < scores["r2_high"]
        )
    assert np.mean(covered) >= 0.85


def test_a_model_of_format_1_opens_whole():
    saved = json.loads(SAVED.read_text())
    model = Model.load(SAVED)
    assert json.loads(files.to_json(model.to_json())) == saved
    value, *levels = saved["preparation"]["terms"]
    weight, *level_weights = saved["weights"]
    elm = level_weights[[term["name"] for term in levels].index("town=Elm")]
    expected = saved["intercept"] + weight * (100 - value["centre"]) / value["scale"] + elm
    new = pd.DataFrame({"area": [100], "town": ["Elm"]})
    assert model.predict(new)["prediction"][0] == pytest.approx(expected)


@pytest.mark.parametrize(
    ("text", "cause"), [("{", "not a model"), ("[]", "not a model"), ('{"format": 99}', "upgrade")]
)
def test_other_files_are_refused(tmp_path, text, cause):
    (tmp_path / "model.json").write_text(text)
    with pytest.raises(InputError, match=cause):
        Model.load(tmp_path / "model.json")


@pytest.mark.parametrize("dialect", [",.", ";,", ";.", "\t,", "\t."])
def test_predict_prints_the_table_as_it_was_spelled_with_its_predictions(tmp_path, capfd, dialect):
    table = "note,AREA,town,low\n=1+1,100.5,Elm,007\n-2,,Yew,b\n"
    (tmp_path / "new.csv").write_text(table.translate(str.maketrans(",.", dialect)))
    main(["predict", str(SAVED), str(tmp_path / "new.csv")])
    out, err = capfd.readouterr()
    assert set(out) & set(",.;\t") <= {*dialect, ";"}  # cautions are joined with semicolons
    header, first, second = out.translate(str.maketrans(dialect, ",.")).splitlines()
    assert header == "note,AREA,town,low,prediction,predicted_low,high,caution"
    expected = Model.load(SAVED).predict(pd.DataFrame({"area": [100.5], "town": ["Elm"]}))
    assert first.startswith(f"'=1+1,100.5,Elm,007,{str(expected['prediction'][0])[:12]}")
    assert second.startswith("-2,,Yew,b,")
    assert "1 row with a gap" in err
    assert "1 row with an unseen level" in err


def test_an_example_may_name_a_column_as_the_results_do():
    table = homes(100).rename(columns={"area": "low", "junk": "example"})
    case = analyze(table, "price", examples=[{"low": 100, "example": 0, "town": "Ash"}])
    (row,) = case.decision("main").examples.to_dict("records")
    assert row["given_low"] == 100
    assert row["low"] < row["prediction"] == pytest.approx(1e5, rel=0.05)
