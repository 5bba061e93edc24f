"""Part B: every number against plain scikit-learn, and each effect that the lesson shows."""

import bundled
import numpy as np
import pandas as pd
import pytest
import reference
from sklearn.feature_selection import f_regression
from sklearn.model_selection import train_test_split

from earnkeep import analyze
from earnkeep.catalogue import Part
from earnkeep.config import Decision
from earnkeep.lessons.k_curve import k_curve
from earnkeep.lessons.leak import leak
from earnkeep.lessons.noise_cost import noise_cost
from earnkeep.lessons.scores import scores
from earnkeep.lessons.sweeps import sweep_part
from earnkeep.lessons.twins import twins

pytestmark = pytest.mark.xdist_group("second_lesson")
SELECTORS = ["kbest", "rfe", "rfe_standardized", "forward"]


def close(expected):
    return pytest.approx(expected, rel=1e-8, abs=1e-8)


@pytest.fixture(scope="module")
def case():
    return bundled.case("listings", selectors=SELECTORS)


@pytest.fixture(scope="module")
def lesson(case):
    return reference.Lesson(bundled.table("listings"), "price", case.settings.ordinal)


@pytest.fixture(scope="module")
def curves(case):
    parts = [Part(200, range(2)), Part(None, range(1)), Part(5000, range(1))]
    return k_curve([case.sweep_part(part)["k_curve"] for part in parts])


@pytest.fixture(scope="module")
def costs(case):
    parts = [case.sweep_part(Part(rows, range(1)))["noise_cost"] for rows in (200, None)]
    return noise_cost(parts, case.settings.base, 0.05)


@pytest.fixture(scope="module")
def pairs(case):
    return twins(case.training, case.settings).tables


@pytest.fixture(scope="module")
def outcomes(case):
    return {name: case.decision(name) for name in case.settings.decisions}


def curve_of(curves, rows, repeat, noise, selector):
    table = curves.tables["k_curve"].set_index(["rows", "repeat", "noise_columns", "selector"])
    return table.sort_index(kind="stable").loc[rows, repeat, noise, selector]


def test_the_split_and_the_noise_are_the_lessons(case, lesson):
    assert case.training.fit_rows().positions.tolist() == lesson.fit.index.tolist()
    assert (
        case.training.fit_rows().draw(200, 45).positions.tolist()
        == lesson.sample(200, 3).index.tolist()
    )
    assert set(case.test.index) == set(lesson.test.index)
    assert np.array_equal(np.vstack([*case.noise_blocks()]), lesson.table[lesson.noise])


@pytest.mark.parametrize(
    ("selector", "rows", "repeat", "noise"),
    [(selector, *sample, 0) for selector in SELECTORS for sample in [(200, 1), (None, 0)]]
    + [("kbest", None, 0, 100), ("kbest", 200, 0, 100), ("rfe", 200, 1, 100)],
)
def test_every_per_k_score(curves, lesson, selector, rows, repeat, noise):
    X, y, X_held, y_held, names = lesson.prepared(lesson.sample(rows, repeat), bool(noise))
    order = reference.order_of(selector, X, y, reference.blocks_of(names))
    ours = curve_of(curves, rows or 1800, repeat, noise, selector)
    sizes = range(1, len(order) + 1)
    assert ours["r2_validation"].tolist() == close(
        [reference.r2(X, y, order[:k], X_held, y_held) for k in sizes]
    )
    assert ours["r2_fit"].iloc[4] == close(reference.r2(X, y, order[:5]))
    is_noise = [names[block[0]].startswith("noise") for block in order]
    assert ours["noise_kept"].tolist() == np.cumsum(is_noise).tolist()


def test_a_row_count_above_the_fit_rows_is_left_out_and_said_so(curves):
    assert set(curves.tables["k_curve"]["rows"]) == {200, 1800}
    assert curves.facts["rows_left_out"] == ["row counts above the 1,800 fit rows that there are"]


@pytest.mark.parametrize("name", ["how_many", "vendor", "sellers_page"])
def test_each_decision(case, lesson, outcomes, name):
    asked, outcome = case.settings.decisions[name], outcomes[name]
    rows = lesson.sample(asked.rows)
    X, y, X_held, y_held, _ = lesson.prepared(rows, asked.noise)
    options = [
        (-round(reference.r2(X, y, order[:k], X_held, y_held), 3), k, position)
        for position, selector in enumerate(asked.selectors)
        for order in [reference.order_of(selector, X, y)]
        for k in asked.k or range(1, 27)
    ]
    _, k, position = min(options)
    assert (outcome.choice["selector"], outcome.choice["k"]) == (asked.selectors[position], k)

    refit = lesson.pipeline(
        asked.selectors[position], k, pd.concat([rows, lesson.validation]), asked.noise
    )
    kept = lesson.term_names(refit[0])[refit[1].get_support()]
    assert dict(outcome.weights[["term", "weight"]].to_numpy()) == close(
        dict(zip(kept, refit[-1].coef_, strict=True))
    )
    assert case.scored(name).test["r2"] == close(refit.score(lesson.test, lesson.test["price"]))
    examples = pd.DataFrame(
        [example | dict.fromkeys(lesson.noise, 0) for example in case.settings.examples]
    )
    assert outcome.examples["prediction"].tolist() == close(refit.predict(examples).tolist())


def test_the_cost_of_noise(costs, lesson):
    for row in costs.tables["noise_cost"].itertuples():
        fit = lesson.sample(row.rows)
        columns = ["area_sqm", "distance_km", *lesson.noise[: row.noise_columns]]
        X, X_held = (
            part[columns].fillna(fit[columns].median()) for part in (fit, lesson.validation)
        )
        model = reference.regression().fit(X, fit["price"])
        assert row.r2_fit == close(model.score(X, fit["price"]))
        assert row.r2_validation == close(model.score(X_held, lesson.validation["price"]))
        if row.noise_columns:
            assert row.noise_weight == close(np.abs(model.coef_[2:]).mean())
            assert row.chance_correlation == close(
                X[columns[2:]].corrwith(fit["price"]).abs().mean()
            )
            error = (row.rows - 4) / (row.rows - 4 - row.noise_columns) - 1
            assert row.cost_theory == close((1 - row.r2_validation - row.cost) * error)


def test_term_scores(case, lesson):
    X, y, *_, names = lesson.prepared(lesson.fit)
    ours = scores(case.training, case.settings).tables["scores"].set_index("term").loc[names]
    f, p = f_regression(X, y)
    np.testing.assert_allclose(ours[["f", "p"]].T, [f, p], rtol=1e-8)
    everything = reference.r2(X, y, [range(26)])
    without = [reference.r2(X, y, [np.delete(range(26), term)]) for term in range(26)]
    assert ours["adds"].tolist() == close((everything - np.array(without)).tolist())
    assert ours.at["distance_km", "rank"] > 15
    assert ours.at["distance_km", "adds"] > 0.03


def test_twins(case, lesson, pairs):
    area = lesson.fit["area_sqm"]
    fit = lesson.fit.assign(
        area_sqft=10.7639 * area,
        whole_sqft=(10.7639 * area).round(),
        sqm_per_room=area / lesson.fit["rooms"],
    )
    for name, columns in case.settings.twins.items():
        rows, ours = fit.dropna(subset=columns), pairs["twins"].set_index("set").loc[name]
        raw, scaled = (
            np.column_stack([np.ones(len(rows)), X])
            for X in (rows[columns], rows[columns].apply(lambda x: (x - x.mean()) / x.std(ddof=0)))
        )
        assert (ours["rows"], ours["rank"]) == (len(rows), np.linalg.matrix_rank(raw))
        if name != "exact":
            assert ours["condition_raw"] == close(np.linalg.cond(raw))
            assert ours["condition_standardized"] == close(np.linalg.cond(scaled))
        expected = [
            weight
            for seed in range(10)
            for half in train_test_split(rows, test_size=0.5, random_state=seed)
            for weight in reference.regression().fit(half[columns], half["price"]).coef_
        ]
        assert pairs["halves"].query("set == @name")["weight"].tolist() == close(expected)
        for pair in pairs["correlations"].query("set == @name").itertuples():
            assert pair.r == close(rows[pair.column].corr(rows[pair.other]))


def test_the_leak(case, lesson):
    part = case.sweep_part(Part(200, range(2)))["leak"]
    found = leak([part])
    rows = lesson.sample(200)
    inner, held = train_test_split(rows, test_size=0.25, random_state=42)
    before = lesson.pipeline("kbest", 20, rows, noise=True)[:-1]
    leaky = reference.regression().fit(before.transform(inner), inner["price"])
    first = found.tables["leak"].iloc[0]
    assert first["r2_leaky"] == close(leaky.score(before.transform(held), held["price"]))
    assert first["r2_honest"] == close(
        lesson.pipeline("kbest", 20, inner, True).score(held, held["price"])
    )


def test_the_leak_finds_skill_in_pure_noise():
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(2000, 2)), columns=["x", "y"])
    case = analyze(table, "y", curve_terms=1)
    parts = [case.sweep_part(Part(n, range(10)))["leak"] for n in (200, 1200)]
    flattery = leak(parts).facts["flattery_by_rows"]
    assert flattery["200"] > 0.15 > flattery["1200"] > 0


def test_ames_agrees_where_terms_are_independent_and_levels_known():
    case = bundled.case("ames", min_level_rows=1, selectors=["kbest"], noise={"columns": 0})
    table = bundled.table("ames").drop(columns=["Order", "PID"])
    lesson = reference.Lesson(table, "price", case.settings.ordinal, ["MS.SubClass"])
    known = lesson.validation[lesson.nominal].isin(lesson.fit[lesson.nominal].to_dict("list"))
    held = lesson.validation[known.all(axis=1)]
    X, y, X_held, y_held, _ = lesson.prepared(lesson.fit, held=held)
    rows = np.flatnonzero(np.isin(case.training.positions, [*lesson.fit.index, *held.index]))
    ours = sweep_part(case.training.take(rows), Part(None, range(1)), [], case.settings)
    ours = ours["k_curve"].tables["part"]
    order = reference.order_of("kbest", X, y)
    independent = [
        k
        for k in range(1, 100)
        if np.linalg.matrix_rank(X[:, np.ravel(order[:k])] - X.mean(axis=0)[np.ravel(order[:k])])
        == k
    ]
    assert len(independent) > 30
    expected = [reference.r2(X, y, order[:k], X_held, y_held) for k in independent]
    assert ours.set_index("k").loc[independent, "r2_validation"].tolist() == close(expected)

    asked = Decision(selectors=["kbest"], rule="best", k=[5, 10, 25])
    case = bundled.case("ames", min_level_rows=1, decisions={"main": asked})
    outcome = case.decision("main")
    assert outcome.choice["k"] == max(asked.k, key=lambda k: expected[k - 1])
    refit = lesson.pipeline("kbest", outcome.choice["k"], lesson.training)
    assert sorted(outcome.weights["weight"]) == close(sorted(refit[-1].coef_))
    kept = [column for column in outcome.facts["columns"] if column in lesson.nominal]
    test = lesson.test[lesson.test[kept].isin(lesson.training[kept].to_dict("list")).all(axis=1)]
    predicted = case.scored("main").test_predictions.set_index("row").loc[test.index, "prediction"]
    assert predicted.tolist() == close(refit.predict(test).tolist())


def test_noise_ruins_200_rows_and_barely_hurts_1800(costs):
    assert costs.facts["cost_by_rows"]["200"] > 0.2
    assert costs.facts["cost_by_rows"]["1800"] < 0.04
    assert costs.facts["tolerable_from_rows"] == 1800


def test_twins_weights_swing_while_their_sum_holds(pairs):
    weights = pairs["twin_weights"].set_index(["set", "term"])
    for term in [("size", "rooms"), ("size", "bathrooms"), ("whole_feet", "whole_sqft")]:
        assert 0 < weights.at[term, "negative"] < 20
        assert weights.at[term, "alone_negative"] == 0
    assert (pairs["twin_pairs"]["high"] < 1.2 * pairs["twin_pairs"]["low"]).all()
    exact = pairs["twins"].set_index("set").loc["exact"]
    assert exact["condition_raw"] > 1e15
    assert exact["prediction_gap"] < 1e-6


def test_the_textbook_selector_prefers_twins_to_news(curves, outcomes):
    kbest, rfe, standardized = (curve_of(curves, 1800, 0, 0, name) for name in SELECTORS[:3])
    assert kbest["r2_validation"].iloc[4] < kbest["r2_validation"].iloc[0] + 0.002
    assert rfe["r2_validation"].iloc[4] > kbest["r2_validation"].iloc[4] + 0.15
    assert (rfe["added"].iloc[0], standardized["added"].iloc[0]) == (
        "neighborhood=Eastgate",
        "area_sqm",
    )
    assert outcomes["vendor"].choice["noise_kept"] >= 5
    alike = outcomes["sellers_page"].facts["priced_alike"]["neighborhood"]["no_term"]
    assert alike == ["Downtown", "Riverside", "Southgate"]


def test_main_gets_the_vendors_case_right():
    case = bundled.case("listings", decisions={"main": {"rows": 800, "noise": True}})
    choice = case.decision("main").choice
    assert {"area_sqm", "neighborhood", "distance_km"} <= set(choice["columns"])
    assert choice["noise_kept"] <= 1
