"""Yes/no and count targets, weights and exposure: how they are read and divided."""

import numpy as np
import pandas as pd
import pytest

from earnkeep import analyze
from earnkeep.config import Columns
from earnkeep.data.in_memory import training_sample
from earnkeep.data.resample import Structure
from earnkeep.errors import InputError

ROWS = 400
RARE = np.random.default_rng(0).permutation(ROWS) < 40


def table(y, **more):
    return pd.DataFrame({"x": np.random.default_rng(1).normal(size=ROWS), "y": y, **more})


def with_cell(value, row=7):
    return np.where(np.arange(ROWS) == row, value, 1 + np.arange(ROWS) % 5)


@pytest.mark.parametrize(
    ("common", "rare", "settings", "outcomes", "rare_is"),
    [
        ("Yes", "No", {}, ["No", "Yes"], 0),
        (True, False, {}, ["false", "true"], 0),
        (0, 1, {}, ["0", "1"], 1),
        (10, 2, {}, ["2", "10"], 0),
        ("stayed", "left", {}, ["stayed", "left"], 1),
        ("F", "M", {}, ["F", "M"], 1),
        ("M", "F", {}, ["M", "F"], 1),
        ("stayed", "left", {"positive": "STAYED"}, ["left", "stayed"], 0),
        (1, 2, {"positive": 1.0}, ["2", "1"], 0),
    ],
)
def test_two_values_are_binary(common, rare, settings, outcomes, rare_is):
    case = analyze(table(np.where(RARE, rare, common)), "y", **settings)
    assert (case.schema.family, case.schema.outcomes) == ("binary", outcomes)
    assert case.intake.table["y"].tolist() == np.where(RARE, rare_is, 1 - rare_is).tolist()


def test_spellings_of_one_outcome_are_one():
    y = np.where(RARE, "left", np.resize(["Stayed on", "Stayed on", "stayed  ON"], ROWS))
    assert analyze(table(y), "y").schema.outcomes == ["Stayed on", "left"]


def test_family_normal_keeps_the_numbers_and_the_plain_split():
    case, plain = (
        analyze(table(RARE * 3), "y", family="normal"),
        analyze(table(np.arange(ROWS)), "y"),
    )
    assert (case.schema.family, set(case.intake.table["y"])) == ("normal", {0, 3})
    assert case.split_study.tables["splits"].equals(plain.split_study.tables["splits"])


@pytest.mark.parametrize("seed", range(5))
def test_every_division_keeps_the_rare_share(seed):
    case = analyze(table(RARE * 1), "y", split={"seed": seed})
    training, structure = case.training, case.training.structure
    assert (case.test["y"].sum(), training.validation_rows().y.sum()) == (8, 8)
    assert {training.y[held].sum() for _, held in structure.folds(4, 2, seed)} == {8}
    assert training.y[structure.draw(100, seed)].sum() == 10
    assert training.y[structure.scatter(0.25, seed)[1]].sum() == 8


def test_the_positive_level_does_not_move_the_split():
    first, second = (analyze(table(RARE * 1), "y", positive=level) for level in "01")
    assert first.split_study.tables["splits"].equals(second.split_study.tables["splits"])


def test_groups_stay_whole_and_share_out_the_rare_outcome():
    groups = np.arange(ROWS) // 4
    for seed in range(5):
        for fit, held in Structure(ROWS, groups, strata=groups < 5).folds(5, 1, seed):
            assert not set(groups[fit]) & set(groups[held])
            assert (groups[held] < 5).sum() == 4


def test_weights_and_exposure_reach_every_part_and_are_no_candidates():
    counts = np.arange(ROWS) % 7
    frame = table(counts, w=with_cell(0, row=3), years=with_cell(0))
    case = analyze(frame, "y", weight="w", exposure="years")
    assert (case.schema.family, case.schema.candidates) == ("count", ["x"])
    assert (case.split_study.facts["rows"], case.split_study.facts["weightless"]) == (ROWS - 2, 2)
    assert np.allclose(case.training.weights, case.frame["w"] / case.frame["w"].mean())
    assert np.allclose(case.training.offset, np.log(case.frame["years"]))
    assert case.test_layout["weight"].tolist() == case.test["w"].tolist()


@pytest.mark.parametrize(
    ("frame", "settings", "words"),
    [
        (table(np.resize(list("abc"), ROWS)), {}, "3 different values: 'a', 'b' and 'c'"),
        (table(np.arange(ROWS) < 4), {}, "'true' in 4 rows"),
        (table(np.arange(ROWS) > 390), {"split": {"order": "t"}}, "0 rows among the fit rows"),
        (table(np.full(ROWS, "yes")), {}, "constant"),
        (table(RARE), {"positive": "maybe"}, "not 'maybe'"),
        (table(RARE), {"family": "normal"}, "needs numbers"),
        (table(RARE + 1), {"transform": "log"}, "only with `family: normal`"),
        (table(with_cell(1)), {"family": "binary"}, "needs two values"),
        (table(with_cell(-1)), {"family": "count"}, "negative, but data row 8"),
        (table(RARE, w=with_cell(-2)), {"weight": "w"}, "weight: data row 8 of 'w' holds -2"),
        (table(RARE * 1, e=with_cell(np.nan)), {"exposure": "e"}, "row 8 of 'e' is empty"),
        (table(with_cell(2), e=with_cell(0)), {"exposure": "e"}, "must be 0, but data row 8"),
        (table(RARE, w=with_cell(1)), {"weight": "w", "keep": "w"}, "never a candidate"),
    ],
)
def test_refusals_name_the_cause(frame, settings, words):
    with pytest.raises(InputError, match=words):
        analyze(frame.assign(t=np.arange(ROWS)), "y", **settings).study("columns")


def test_a_sample_in_memory_needs_only_two_rows():
    typed = pd.DataFrame({"x": [1.0, 2.0, 4.0]}, index=[9, 9, 3])
    sample = training_sample(typed, ["no", "yes", "no"], Columns(), [1, 3, 0], ["a", "b", "b"])
    assert (sample.y.tolist(), sample.weights.tolist()) == ([0, 1], [0.5, 1.5])
    assert sample.structure.groups.tolist() == [0, 1]
    assert [column.name for column in sample.columns] == ["x"]
    assert list(typed) == ["x"]
