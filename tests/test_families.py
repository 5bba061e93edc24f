"""Weighted, logistic and Poisson models on straight lines, against statsmodels."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm

from earnkeep import InputError, analyze
from earnkeep.config import Decision
from earnkeep.linear.blocks import Blocks
from earnkeep.model.families import FAMILIES
from earnkeep.selection.decide import decide
from earnkeep.selection.design import Design
from earnkeep.selection.rules import in_sample
from earnkeep.selection.selectors import SELECTORS, select

THEIRS = {
    "normal": sm.families.Gaussian,
    "binary": sm.families.Binomial,
    "count": sm.families.Poisson,
}
KINDS = [("normal", True), *((name, w) for name in ("binary", "count") for w in (False, True))]


def planted(family, weighted=False, rows=400, columns=7, seed=0):
    random = np.random.default_rng(seed)
    X = random.normal(size=(rows, columns)) + 0.4 * random.normal(size=(rows, 1))
    linear = X[:, :3] @ [1.0, -0.8, 0.6] - 0.5
    offset = random.normal(0, 0.5, rows) if family == "count" else None
    y = {
        "normal": lambda: linear + random.normal(size=rows),
        "binary": lambda: random.random(rows) < 1 / (1 + np.exp(-1.5 * linear)),
        "count": lambda: random.poisson(np.exp(0.7 * linear + offset)),
    }[family]().astype(float)
    weights = random.lognormal(0, 0.5, rows) if weighted else None
    return Design.of(X, y, weights=weights, family=FAMILIES[family], offset=offset)


def theirs(design, terms):
    X = np.column_stack([np.ones(len(design.y)), design.X[:, list(terms)]])
    family = THEIRS[design.family.name]()
    return sm.GLM(design.y, X, family, design.offset, var_weights=design.weights).fit(tol=1e-13)


def like(design, X, **changes):
    given = {"weights": design.weights, "family": design.family, "offset": design.offset}
    return Design.of(X, design.y, **given | changes)


@pytest.mark.parametrize(("family", "weighted"), KINDS)
@pytest.mark.parametrize("block_cells", [2**21, 300])
def test_fits_and_paths_agree_with_statsmodels(family, weighted, block_cells, monkeypatch):
    monkeypatch.setattr("earnkeep.linear.rows.BLOCK_CELLS", block_cells)
    design = planted(family, weighted)
    weights, intercept = design.fitter.fit(np.arange(7))
    expected = theirs(design, range(7))
    np.testing.assert_allclose([intercept, *weights], expected.params, atol=1e-8)
    deviance = design.response.deviance(design.X @ weights + intercept)
    assert deviance == pytest.approx(expected.deviance, abs=1e-7)

    path = select("forward", design)
    refits = [theirs(design, model).deviance for model in path.models]
    np.testing.assert_allclose(path.rss * refits[0], refits, atol=1e-6)
    np.testing.assert_allclose(path.deviances(design.X, design.response), refits, atol=1e-6)


@pytest.mark.parametrize("family", ["binary", "count"])
def test_gains_are_score_tests_and_costs_are_walds(family):
    design, blocks = planted(family), Blocks(np.array([0, 1, 2, 5, 6, 7]))
    smaller = theirs(design, [0])
    scores = [
        smaller.score_test(exog_extra=design.X[:, blocks.terms([block])])[0].item()
        for block in range(1, 5)
    ]
    gains = design.fitter.additions(blocks, [0]).gains()[1:]
    np.testing.assert_allclose(gains / gains[0], np.divide(scores, scores[0]), rtol=1e-4)
    costs = design.fitter.removals(np.arange(7)).block_costs(Blocks.singles(7), np.arange(7))
    walds = theirs(design, range(7)).tvalues[1:] ** 2
    np.testing.assert_allclose(costs / costs[0], walds / walds[0], rtol=0.01)


@pytest.mark.parametrize("family", ["binary", "count"])
def test_the_criteria_differ_between_models_as_statsmodels_do(family):
    path = select("kbest", design := planted(family))
    fits = [theirs(design, model) for model in path.models]
    np.testing.assert_allclose(
        np.diff(path.criteria()["aic"]), np.diff([f.aic for f in fits]), 1e-5
    )
    np.testing.assert_allclose(
        np.diff(path.criteria()["bic"]), np.diff([f.bic_llf for f in fits]), 1e-5
    )


def test_the_lasso_orders_terms_as_a_penalised_logistic_fit_does():
    design = planted("binary", columns=5, seed=3)
    X = np.column_stack([np.ones(400), (design.X - design.X.mean(axis=0)) / design.X.std(axis=0)])
    model, sets = sm.Logit(design.y, X), []
    for alpha in np.geomspace(100, 0.2, 40):
        weights = model.fit_regularized(alpha=[0, *[alpha] * 5], disp=0, trim_mode="size").params
        sets.append(set(np.flatnonzero(weights[1:])))
    ours = [set(model) for model in select("lasso", design).models]
    assert all(active in ours for active in sets)


def test_dependent_terms_and_large_offsets_leave_the_predictions_alone():
    design = planted("binary")
    X = np.column_stack([design.X * 1e-6, design.X[:, 0] + design.X[:, 1], np.full(400, 14.62)])
    X[:, 2] = design.X[:, 2] + 1.7e7
    weights, intercept = like(design, X).fitter.fit(np.arange(9))
    expected = theirs(design, range(7)).predict(which="linear")
    np.testing.assert_allclose(X @ weights + intercept, expected, atol=1e-6)


@pytest.mark.parametrize("selector", sorted(set(SELECTORS) - {"best_subset"}))
@pytest.mark.parametrize("share", [1, 0.3])
def test_a_separating_column_is_kept_with_a_finite_weight(selector, share):
    design = planted("binary")
    tell = design.y * (np.arange(400) < 400 * share)
    design = like(design, np.column_stack([design.X, tell]))
    pick = in_sample(design, Decision(selectors=[selector], rule="noise"), 0.05)
    weights, intercept = design.fitter.fit(pick.terms)
    assert 7 in pick.terms
    assert np.abs([intercept, *weights]).max() < 60


@pytest.mark.parametrize("family", THEIRS)
def test_the_unit_of_the_weights_and_rows_of_weight_zero_change_nothing(family):
    design = planted(family, weighted=True)
    offset = None if design.offset is None else np.tile(design.offset, 2)
    other = Design.of(
        np.vstack([design.X, design.X[::-1]]),
        np.tile(design.y, 2),
        weights=np.append(design.weights * 1e7, np.zeros(400)),
        family=design.family,
        offset=offset,
    )
    for rule in ("noise", "aic"):
        ours, again = (in_sample(d, Decision(rule=rule), 0.05) for d in (design, other))
        assert ours.blocks.tolist() == again.blocks.tolist()
        assert ours.score["score"] == pytest.approx(again.score["score"])


def unrelated(kind, random, rows=400):
    X = np.column_stack([random.lognormal(size=(rows, 10)), random.random((rows, 10)) < 0.03])
    if kind == "rare":
        return Design.of(X, 1.0 * (random.random(rows) < 0.02), family=FAMILIES["binary"])
    if kind == "overdispersed":
        return Design.of(
            X, 1.0 * random.negative_binomial(0.3, 0.1, rows), family=FAMILIES["count"]
        )
    if kind == "unequal":
        return Design.of(X, random.normal(size=rows), weights=random.lognormal(0, 2, rows))
    groups = np.arange(rows) // 10
    y = random.random(rows) < random.beta(1, 2, rows // 10)[groups]
    X = random.normal(size=(rows // 10, 20))[groups]
    weights = random.lognormal(0, 0.5, rows)
    return Design.of(X, 1.0 * y, groups, weights=weights, family=FAMILIES["binary"])


@pytest.mark.parametrize("kind", ["rare", "overdispersed", "unequal", "grouped"])
def test_an_unrelated_target_seldom_gets_a_column(kind):
    random = np.random.default_rng(0)
    picks = [in_sample(unrelated(kind, random), Decision(rule="noise"), 0.05) for _ in range(100)]
    assert sum(pick.k > 0 for pick in picks) <= 8


def case_of(family, weighted, **settings):
    design = planted(family, weighted, rows=700, columns=5)
    table = pd.DataFrame(design.X).add_prefix("x").assign(y=design.y)
    table["level"] = np.resize(list("abc"), len(table))
    if weighted:
        table["w"], settings["weight"] = design.weights, "w"
    if design.offset is not None:
        table["years"], settings["exposure"] = np.exp(design.offset), "years"
    return analyze(table, "y", **settings)


@pytest.mark.parametrize(("family", "weighted"), KINDS[::2] + KINDS[1:2])
@pytest.mark.parametrize("selector", SELECTORS)
def test_every_rule_and_selector_finds_the_signal_or_refuses(family, weighted, selector):
    case = case_of(family, weighted, keep=["x4"], cross_validation={"repeats": 1, "folds": 3})
    for rule in ("screened", "noise", "best", "one_se", "aic", "bic"):
        decision = Decision(rule=rule, selectors=[selector], k=[4] if rule == "screened" else None)
        if selector == "best_subset" and family != "normal":
            with pytest.raises(InputError, match="only for least squares"):
                decide(case.training, decision, case.settings)
        else:
            kept = set(decide(case.training, decision, case.settings).columns)
            assert kept >= {"x0", "x1", "x4"} | (set() if rule == "one_se" else {"x2"}), rule
