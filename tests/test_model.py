"""Predictions, their ranges and cautions, and the command that prints them."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from scipy.special import expit

from benchmarks.tables import real_table
from earnkeep import InputError, Model, analyze
from earnkeep.answer.score import score
from earnkeep.cli import main
from earnkeep.config import Read
from earnkeep.reading import delimited
from earnkeep.selection.decide import decide

SAVED = Path(__file__).parent / "data/model_format_1.json"
QUICK = {"decisions": {"main": {"rule": "bic"}}, "cross_validation": {"repeats": 1, "folds": 2}}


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
    return analyze(table, target, **settings).model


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
    new = pd.DataFrame({"area": [210, 2000, -20], "town": "Ash"})
    cautions = fitted(homes(300), decisions={"main": {"rule": "bic"}}).predict(new)["caution"]
    assert cautions[0] == ""
    assert cautions[1].startswith("area is far outside")
    assert cautions[2] == "price was never below zero"
    assert model.predict(new)["prediction"].min() >= 0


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
        case = analyze(homes(600, seed), "price", **QUICK)
        errors = case.model.predict(fresh)["prediction"] - fresh["price"]
        scores = score(case.model, case.test_sample, {}, case.settings.score)[0]
        covered.append(
            scores["r2_low"] < 1 - np.mean(errors**2) / fresh["price"].var() < scores["r2_high"]
        )
    assert np.mean(covered) >= 0.85


@pytest.mark.parametrize("family", ["normal", "binary", "count"])
@pytest.mark.parametrize("is_weighted", [False, True])
def test_a_plain_models_standard_errors_are_those_of_statsmodels(family, is_weighted):
    random, table = np.random.default_rng(1), homes(rows := 6000)
    linear = table["area"] / 60 - 2 + (table["town"] == "Elm")
    table["y"], reference = {
        "normal": (linear + random.normal(size=rows), sm.families.Gaussian()),
        "binary": ((random.logistic(size=rows) < linear) * 1, sm.families.Binomial()),
        "count": (3 * random.poisson(np.exp(linear)), sm.families.Poisson()),  # overdispersed
    }[family]
    table["w"] = random.choice([1, 6], rows) if is_weighted else 1.0
    settings = {"columns": ["area", "town"], "family": family, "split": {"test": 0}}
    found = analyze(table, "y", decisions={"main": {"rule": "bic"}}, weight="w", **settings)
    model = decide(found.training, found.settings.decisions["main"], found.settings).model

    glm = smf.glm("y ~ area + town", table, family=reference, var_weights=table["w"])
    fit = glm.fit(cov_type="HC0")
    covariance, mean = fit.cov_params().to_numpy(), fit.fittedvalues
    middle = np.average(glm.exog, axis=0, weights=table["w"] * reference.variance(mean))
    towns = np.eye(3)[:, 1:] - middle[1:3]
    area, town = sorted(model.effects, key=lambda effect: effect.name)
    ours = [area.errors[0] / np.diff(area.axes[0].points)[0], model.intercept_error]
    theirs = [covariance[3, 3], middle @ covariance @ middle]
    theirs += [*np.diag(towns @ covariance[1:3, 1:3] @ towns.T)]
    assert [*ours, *town.errors[:3]] == pytest.approx(np.sqrt(theirs), rel=0.06)
    assert model.intercept == pytest.approx(middle @ fit.params, rel=1e-5)


@pytest.mark.parametrize("rule", ["screened", "bic"])
def test_a_yes_no_range_holds_the_true_probability_nine_times_in_ten(rule):
    def linear(table):
        return table["area"] / 30 - 5 + 1.5 * (table["town"] == "Elm")

    fresh, covered = homes(500, seed=99), []
    for seed in range(40):
        table = homes(800, seed).drop(columns="price")
        table["y"] = np.random.default_rng(seed + 100).logistic(size=800) < linear(table)
        found = analyze(table, "y", decisions={"main": {"rule": rule}})
        model = decide(found.training, found.settings.decisions["main"], found.settings).model
        priced = model.predict(fresh)
        covered.append(expit(linear(fresh)).between(priced["low"], priced["high"]).mean())
    assert 0.84 <= np.mean(covered) <= 0.96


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


def printed(capfd, model, path, *flags):
    main(["predict", str(model), str(path), *flags])
    return capfd.readouterr()


def test_blocks_give_what_the_whole_file_gives(tmp_path, capfd, monkeypatch):
    table = homes(3000).assign(**{"": [None] * 2999 + ["late"]})
    table.loc[::7, "town"] = "Yew"
    table.to_csv(tmp_path / "new.csv", index=False)
    whole = printed(capfd, SAVED, tmp_path / "new.csv", "--explain")
    monkeypatch.setattr(delimited, "_BLOCK", 2**14)
    assert len(list(delimited.delimited_blocks(tmp_path / "new.csv", Read()))) > 3
    assert printed(capfd, SAVED, tmp_path / "new.csv", "--explain") == whole
    assert whole.out.partition("\n")[0].endswith("caution,base,part: area,part: town")


def test_a_later_block_cannot_change_the_order_of_day_and_month(tmp_path, capfd, monkeypatch):
    days = pd.date_range("2020-01-01", periods=300)
    model = fitted(pd.DataFrame({"day": days.strftime("%m/%d/%Y"), "y": range(300)}), "y")
    model.save(tmp_path / "model.json")
    (tmp_path / "new.csv").write_text("day,n\n" + "01/02/2020,1\n" * 5000 + "13/02/2020,1\n")
    monkeypatch.setattr(delimited, "_BLOCK", 2**14)
    with pytest.raises(SystemExit, match=r"stops after data row.*read\.day_first"):
        printed(capfd, tmp_path / "model.json", tmp_path / "new.csv")


def test_an_example_may_name_a_column_as_the_results_do():
    table = homes(100).rename(columns={"area": "low", "junk": "example"})
    case = analyze(table, "price", examples=[{"low": 100, "example": 0, "town": "Ash"}])
    (row,) = case.decision("main").examples.to_dict("records")
    assert row["given_low"] == 100
    assert row["low"] < row["prediction"] == pytest.approx(1e5, rel=0.05)
