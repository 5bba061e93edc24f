"""The sample of a tall table tells what all its rows would."""

import re

import numpy as np
import pandas as pd
import pytest
from answers import finding, kinds

from earnkeep import analyze
from earnkeep.data.studied import studied

ROWS = 60_000
QUICK = {"study_rows": 3000, "resamples": {"count": 2}}


def table(seed=0):
    random = np.random.default_rng(seed)
    columns = random.normal(size=(ROWS, 4))
    return random, pd.DataFrame(columns, columns=["a", "b", "junk", "y"])


@pytest.mark.parametrize("weight", [None, "w"])
@pytest.mark.parametrize("rate", [0.002, 0.02])
def test_the_weights_give_back_the_share_of_a_rare_outcome(rate, weight):
    random, rows = table()
    rows = rows.assign(y=random.random(ROWS) < rate)
    rows["w"] = np.where(rows["y"], 1, 3)
    found = analyze(rows, "y", weight=weight, columns=["a"], **QUICK)
    whole, few = found.training, studied(found.training, found.settings)
    assert len(few) <= 3000
    assert few.y.sum() == min(whole.y.sum(), 750)
    share = np.average(whole.y, weights=whole.weights)
    assert np.average(few.y, weights=few.weights) == pytest.approx(share)


def test_a_normal_target_gets_no_weights():
    found = analyze(table()[1], "y", **QUICK)
    assert studied(found.training, found.settings).weights is None


@pytest.mark.parametrize("seed", range(3))
def test_a_rare_outcome_keeps_its_columns(seed):
    random, rows = table(seed)
    odds = np.exp(0.8 * rows["a"] + 0.5 * rows["b"] - 6)
    found = analyze(rows.assign(y=random.random(ROWS) < odds / (1 + odds)), "y", **QUICK)
    assert found.kept == ["a", "b"]
    assert found.score["baselines"]["boosting"]["score"] > -0.1  # it does not diverge


@pytest.mark.parametrize("seed", range(3))
def test_a_rare_flag_keeps_its_large_effect(seed):
    random, rows = table(seed)
    rows["flag"] = 1.0 * (random.permutation(ROWS) < 30)
    rows["y"] += rows["a"] + 100 * rows["flag"]
    model = analyze(rows, "y", **QUICK).model
    both = model.predict(pd.DataFrame({"a": 0.0, "flag": [0.0, 1.0]}))["prediction"]
    assert both.tolist() == pytest.approx([0, 100], abs=1)


@pytest.mark.parametrize("seed", range(3))
def test_a_line_holds_over_the_whole_of_a_long_tail(seed):
    random, rows = table(seed)
    rows["size"] = random.lognormal(0, 1.5, ROWS)
    rows["y"] += 3 * rows["size"]
    found = analyze(rows, "y", **QUICK)
    sizes = found.frame["size"].nlargest(20).iloc[5:]
    predicted = found.model.predict(sizes.to_frame())["prediction"]
    np.testing.assert_allclose(predicted, 3 * sizes, rtol=0.02)
    assert found.score["coverage"] == pytest.approx(0.9, abs=0.03)


@pytest.mark.parametrize(("rows", "said"), [(3000, "gets"), (5000, ", but only 3,000 rows, gets")])
def test_the_answer_says_when_boosting_saw_fewer_rows(rows, said):
    summary = " ".join(analyze(table()[1][:rows], "y", **QUICK).summary.split())
    assert re.search(f"boosting on every column ?{said}", summary)


def test_small_groups_come_whole_so_that_the_folds_know_them():
    random, rows = table()
    customer = np.arange(ROWS) // 10
    rows["customer"] = np.char.add("no. ", customer.astype(str))
    rows["y"] += rows["a"] + random.normal(size=ROWS)[customer]
    found = analyze(rows, "y", **QUICK)
    told = finding(found, "known_groups").figures
    assert (told["known"], told["new"]) == pytest.approx((found.score["r2"], 1 / 3), abs=0.05)


@pytest.mark.parametrize("rate", [0.005, 0.02])
def test_the_sample_does_not_make_random_groups_foretell_a_rare_outcome(rate):
    random, rows = table()
    rows["store"] = np.char.add("S", random.integers(1500, size=ROWS).astype(str))
    rows["y"] = random.random(ROWS) < rate * np.exp(rows["a"] - 0.5)
    found = analyze(rows, "y", **QUICK)
    assert found.schema.groups.named_by == "store"
    assert found.kept == ["a"]


def test_groups_that_the_sample_lacks_are_fitted_like_the_others():
    random, rows = table()
    store, level = random.integers(1500, size=ROWS), random.normal(0, 3, 1500)
    rows = rows.assign(store=np.char.add("S", store.astype(str)), y=rows["y"] + level[store])
    predicted = analyze(rows, "y", **QUICK).model.predict(rows)["prediction"]
    assert np.polyfit(level[store], predicted, 1)[0] == pytest.approx(1, abs=0.01)


def test_the_ranges_of_a_rare_sale_are_those_of_the_table_and_not_the_sample():
    random, rows = table()
    rows["y"] += rows["a"] + 100 * (random.random(ROWS) < 0.01)
    priced = analyze(rows, "y", **QUICK).model.predict(rows)
    assert rows["y"].between(priced["low"], priced["high"]).mean() < 0.96
    assert (priced["high"] - priced["low"]).median() < 6


def test_codes_are_found_that_repeat_less_in_the_sample():
    random, rows = table()
    rows["lot"] = random.integers(1000, size=ROWS)
    rows["y"] += random.normal(size=1000)[rows["lot"]]
    assert analyze(rows, "y", split={"independent": True}, **QUICK).kept == ["lot"]


def test_the_test_rows_show_what_too_small_a_sample_has_missed():
    random, rows = table()
    many = pd.DataFrame(random.normal(size=(ROWS, 20))).add_prefix("x")
    found = analyze(many.assign(y=rows["y"] + many.sum(axis=1) / 10), "y", study_rows=100)
    assert "ridge_better" not in found.warnings["kind"].tolist()
    assert "ridge_better" in kinds(found)
    assert "try a larger `study_rows`" in " ".join(found.test_warnings["text"])
