"""The ways that only long or wide tables take give what the plain ways do."""

import tracemalloc

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import RidgeCV

from earnkeep import Regressor, analyze
from earnkeep.data.gap_codes import GapCode, find_gap_codes
from earnkeep.linear import problem
from earnkeep.model.saved import from_json
from earnkeep.reading import delimited
from earnkeep.reading.read import parse_cells, read_table


def test_a_gap_code_in_two_rows_of_a_long_column_is_found():
    cells = np.random.default_rng(0).normal(50, 5, 100_000)
    cells[::7] = np.nan
    assert find_gap_codes("x", cells) == []
    cells[[1, 77_778]] = -999
    assert find_gap_codes("x", cells) == [GapCode("x", -999, 2)]


def test_the_columns_of_a_tall_array_keep_their_values():
    X = np.random.default_rng(0).normal(size=(5000, 3))
    assert np.array_equal(parse_cells(pd.DataFrame(X, copy=False).add_prefix("x")), X)


def test_a_column_that_turns_to_words_in_a_late_block_is_read_whole(tmp_path, monkeypatch):
    monkeypatch.setattr(delimited, "_BLOCK", 1000)
    table = pd.DataFrame({"x": np.arange(9000) / 4, "kind": ["1"] * 3000 + ["a", "b"] * 3000})
    table.to_csv(tmp_path / "table.csv", index=False)
    pd.testing.assert_frame_equal(read_table(tmp_path / "table.csv"), table)


@pytest.mark.filterwarnings("error")
def test_a_wide_frame_of_mixed_columns_raises_no_warning():
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(40, 300))).add_prefix("x")
    table = table.astype(dict.fromkeys(table.columns[::2], "float32"))
    assert Regressor().fit(table, table["x1"], sample_weight=np.ones(40)).columns_ == ["x1"]


def test_beyond_the_bound_on_terms_ridge_is_the_same_and_is_fitted_once(monkeypatch):
    random = np.random.default_rng(0)
    codes = random.integers(10, size=(600, 4))
    table = pd.DataFrame(np.array(list("abcdefghij"))[codes]).add_prefix("c")
    table["y"] = codes.sum(axis=1) + random.normal(0, 4, 600)

    def predicted(found):
        return from_json(found.baselines.ridge).predict(table)["prediction"]

    usual = predicted(analyze(table, "y"))
    monkeypatch.setattr(problem, "LARGE", 20)
    bounded = analyze(table, "y")
    assert np.allclose(predicted(bounded), usual, atol=1e-9)
    assert "only once" in bounded.baselines.facts["left_out"]
    assert set(bounded.score["baselines"]) == {"ridge", "mean", "boosting"}

    X, rows = pd.get_dummies(table.drop(columns="y")), bounded.frame.index
    expected = RidgeCV(np.logspace(-2, 3, 30)).fit(X.loc[rows], table["y"][rows]).predict(X)
    assert np.std(usual - expected) < 0.05 * np.std(expected)


def test_a_row_of_gaps_costs_a_wide_model_no_more_than_its_cautions():
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(30, 500))).add_prefix("x")
    settings = {"cross_validation": {"repeats": 1}, "split": {"test": 0}}
    model = from_json(analyze(table, "x0", **settings).baselines.ridge)
    tracemalloc.start()
    caution = model.predict_typed(table[:1] * np.nan)["caution"][0]
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert caution.count(";") == 498
    assert peak < 200 * len(caution)
