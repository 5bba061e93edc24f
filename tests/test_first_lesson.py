"""Part A beyond the published figures, which tests/test_download.py takes from the workflow."""

import numpy as np
import pandas as pd
import pytest
from reference import r2

from earnkeep import analyze
from earnkeep.lessons.junk import junk
from earnkeep.lessons.ladder import ladder
from earnkeep.lessons.noise_bar import noise_bar
from earnkeep.lessons.subsets import subsets


def case(rows=80, numbers=2, **settings):
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.normal(size=(rows, numbers))).add_prefix("x")
    table["kind"] = random.choice(list("abcd"), rows)
    table["y"] = table["x0"] + (table["kind"] == "a") + random.normal(size=rows)
    return analyze(table, "y", split={"test": 0}, ladder=["*"], min_level_rows=1, **settings)


def test_junk_equals_a_fit_for_each_model():
    c = case(junk={"draws": 4, "columns": 3, "seed": 1})
    X, y = (
        pd.get_dummies(c.intake.table.drop(columns="y"), dtype=float).to_numpy(),
        c.intake.table["y"],
    )
    draws = np.random.default_rng(1).standard_normal((4, 3, 80))
    expected = [
        np.mean([r2(np.hstack([X, draw.T]), y, [range(6 + j)]) for draw in draws]) for j in range(4)
    ]
    assert junk(c.training, c.settings).tables["junk"]["r2"].tolist() == pytest.approx(expected)


def test_a_nominal_column_is_held_against_as_many_random_ones():
    c = case(noise_bar={"draws": 20, "seed": 1})
    X, y = c.intake.table[["x0", "x1"]].to_numpy(), c.intake.table["y"]
    before = r2(X, y, [range(2)])
    draws = np.random.default_rng(1).standard_normal((20, 3, 80))
    gains = [r2(np.hstack([X, draw.T]), y, [range(5)]) - before for draw in draws]
    kind = noise_bar(c.training, c.settings).tables["noise_bar"].iloc[2]
    assert kind["noise_median"] == pytest.approx(np.median(gains))
    assert kind["noise_expected"] == pytest.approx(3 * (1 - before) / 77)


def test_a_long_ladder_lists_the_best_of_each_size():
    c = case(numbers=13)
    table = subsets(c.training, c.settings).tables["subsets"]
    assert sorted(table["size"]) == list(range(15))
    assert table["aic"].is_monotonic_increasing
    assert table.set_index("size").at[2, "columns"] == "x0 + kind"


def test_studies_that_need_more_rows_are_left_out_with_the_reason():
    c = case(rows=14, numbers=12)
    assert len(ladder(c.training, c.settings).tables["ladder"]) == 12
    for study in (junk, noise_bar):
        found = study(c.training, c.settings)
        assert "rows" in found.facts["left_out"]
        assert all(table.empty and len(table.columns) for table in found.tables.values())
