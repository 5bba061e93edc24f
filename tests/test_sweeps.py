"""The sweeps' short cuts give the long way's numbers, and their bounds are stated."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm

from earnkeep import analyze
from earnkeep.catalogue import Part
from earnkeep.lessons.validation import FactoredScorer, Validation
from earnkeep.linear.moments import Counted, pass_over
from earnkeep.linear.problem import Problem
from earnkeep.model.prepare import Preparation
from earnkeep.selection.prepared import Prepared
from earnkeep.selection.selectors import select

SMALL = {"noise": {"columns": 5, "counts": [5]}, "leak": {"k": 2}, "repeats": 2}


def mixed(rows, levels=12, nominal=2):
    random = np.random.default_rng(0)
    x = random.normal(size=(3, rows))
    codes = random.geometric(3 / levels, (nominal, rows)) % levels
    table = pd.DataFrame(
        {f"n{i}": np.char.add("L", line.astype(str)) for i, line in enumerate(codes)}
    )
    return table.assign(
        seconds=1.7e9 + 1e3 * x[0],
        gappy=np.where(random.random(rows) < 0.2, np.nan, x[1]),
        grade=random.choice(["low", "mid", "top", None], rows),
        w=random.lognormal(size=rows),
        y=x[0] + x[1] + x[2] + codes[0] % 3,
    )


@pytest.mark.parametrize("weight", [None, "w"])
def test_the_validation_factor_scores_as_the_rows_do(weight):
    case = analyze(mixed(3000), "y", weight=weight, ordinal={"grade": ["low", "mid", "top"]})
    prepared = Prepared.of(case.training.fit_rows().draw(60, 0), case.settings)
    assert prepared.design.pools  # so that rare levels are scored too
    path, held = select("kbest", prepared.design), case.training.validation_rows()
    scorer = Validation(held).scorer(prepared.preparation)
    assert isinstance(scorer, FactoredScorer)
    errors = prepared.held_out(held)[0][:] @ path.weights + path.intercepts - held.y[:, None]
    spread = np.cov(held.y, aweights=held.weights, ddof=0)
    expected = 1 - np.average(errors**2, axis=0, weights=held.weights) / spread
    ours = scorer.explained(np.arange(len(path.weights)), path.weights, path.intercepts)
    np.testing.assert_allclose(ours, expected, atol=1e-10)


@pytest.mark.parametrize("weight", [None, "w"])
@pytest.mark.parametrize("near_twin", [False, True])
def test_counted_levels_give_the_factor_of_dense_ones(weight, near_twin, monkeypatch):
    monkeypatch.setattr("earnkeep.linear.rows.BLOCK_CELLS", 10**5)
    table = mixed(2500, levels=90, nominal=5)
    if near_twin:  # too near for a Gram matrix
        table["twin"] = table["seconds"] + 1e-3 * np.sin(np.arange(2500))
    case = analyze(table, "y", weight=weight)
    design = Prepared.of(case.training, case.settings).design
    assert isinstance(pass_over(design.X, design.y, design.weights), Counted)
    ours, dense = design.problem, Problem.of(design.X[:], design.y, design.weights)
    np.testing.assert_allclose(ours.terms.T @ ours.terms, dense.terms.T @ dense.terms, atol=1e-10)
    np.testing.assert_allclose(ours.correlations(), dense.correlations(), atol=1e-10)
    np.testing.assert_allclose([ours.means, ours.lengths], [dense.means, dense.lengths], atol=1e-10)


def claims(rows=900):
    random = np.random.default_rng(0)
    X, years = random.normal(size=(rows, 3)), random.uniform(0.5, 2, rows)
    y = random.poisson(years * np.exp(X @ [0.6, 0.3, 0]))
    return pd.DataFrame(X).add_prefix("x").assign(years=years, y=y)


def test_the_sweeps_of_a_count_hold_shares_of_deviance():
    case = analyze(claims(), "y", exposure="years", rows=["all"], base=["x0", "x1"], **SMALL)
    fit, held = case.training.fit_rows(), case.training.validation_rows()
    poisson = sm.families.Poisson()
    X, X_held = (sm.add_constant(rows.values(["x0", "x1"]).T) for rows in (fit, held))
    model = sm.GLM(fit.y, X, poisson, fit.offset).fit()
    left = poisson.deviance(held.y, model.predict(X_held, offset=held.offset))
    null = sm.GLM(held.y, X_held[:, 0], poisson, held.offset).fit().deviance
    expected = pytest.approx([1 - model.deviance / model.null_deviance, 1 - left / null], abs=1e-6)
    curves = case.study("k_curve").tables["k_curve"].query("k == 2")
    assert len(curves) == 4
    for row in [
        *curves.itertuples(),
        next(case.study("noise_cost").tables["noise_cost"].itertuples()),
    ]:
        assert [row.r2_fit, row.r2_validation] == expected
    assert case.study("leak").tables["leak"]["r2_honest"].between(0.2, 0.6).all()


def test_what_a_count_does_not_get_is_left_out_with_the_reason():
    settings = {"selectors": ["best_subset", "forward"], "curve_terms": 4, "study_rows": 300}
    case = analyze(claims(), "y", exposure="years", ladder=["x*"], rows="all", **SMALL | settings)
    for name in ("ladder", "junk", "noise_bar", "subsets", "scores", "twins"):
        assert "only for least squares" in case.study(name).facts["left_out"]
    curves = case.study("k_curve")
    assert curves.tables["k_curve"][["rows", "k"]].max().tolist() == [300, 4]
    said = "; ".join(curves.facts["rows_left_out"])
    assert all(name in said for name in ("best_subset", "curve_terms", "study_rows"))


def test_a_base_that_is_not_on_offer_costs_the_same():
    settings = {"base": ["gappy", "n0"], "rows": [200]} | SMALL
    costs = [
        analyze(mixed(600), "y", columns=columns, **settings).sweep_part(Part(200, range(2)))
        for columns in (None, ["seconds"])
    ]
    pd.testing.assert_frame_equal(*(cost["noise_cost"].tables["part"] for cost in costs))


def test_a_tall_column_has_the_median_and_range_of_a_short_one(monkeypatch):
    case = analyze(mixed(3001), "y", ordinal={"grade": ["low", "mid", "top"]})
    short = Preparation.fit(case.training, 5, 100).terms
    monkeypatch.setattr("earnkeep.model.prepare.CHUNK_CELLS", 100)
    tall = Preparation.fit(case.training, 5, 100).terms
    pd.testing.assert_frame_equal(pd.DataFrame(tall), pd.DataFrame(short), rtol=1e-12)
    assert next(t.fill for t in tall if t.name == "gappy") == case.frame["gappy"].median()
