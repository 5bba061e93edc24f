import itertools

import numpy as np
import pandas as pd
import pytest
import reference
import scipy.sparse
from sklearn.linear_model import lars_path
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks

from benchmarks.tables import real_table
from earnkeep import InputError, Selector, best_subsets, k_curve
from earnkeep.selection.selectors import SELECTORS


def planted(seed, rows=150, columns=9):
    random = np.random.default_rng(seed)
    X = random.normal(size=(rows + 60, columns)) @ (
        np.eye(columns) + 0.3 * random.normal(size=(columns,) * 2)
    )
    y = X[:, :3] @ [2, -1.5, 1] + random.normal(size=rows + 60)
    X = pd.DataFrame(X).add_prefix("c")
    return X[:rows], y[:rows], X[rows:], y[rows:]


@pytest.mark.parametrize("selector", ["kbest", "rfe", "rfe_standardized", "forward", "backward"])
@pytest.mark.parametrize("seed", range(3))
def test_curves_equal_a_refit_for_each_k(selector, seed):
    X, y, X_held, y_held = (np.asarray(part) for part in planted(seed))
    order = reference.order_of(selector, X, y, [[term] for term in range(9)])
    curve = k_curve(X, y, X_held, y_held, selector)
    assert curve["added"].tolist() == [f"x{term}" for (term,) in order]
    for k, row in enumerate(curve.itertuples(), 1):
        assert row.r2_fit == pytest.approx(reference.r2(X, y, order[:k]), abs=1e-10)
        expected = reference.r2(X, y, order[:k], X_held, y_held)
        assert row.r2_validation == pytest.approx(expected, abs=1e-10)


def test_rfe_on_more_terms_than_rows_follows_the_shortest_weights():
    X, y, X_held, y_held = (np.asarray(part) for part in planted(0, rows=15, columns=30))
    expected = [f"x{term}" for (term,) in reference.order_of("rfe", X, y)]
    assert k_curve(X, y, X_held, y_held, "rfe")["added"].tolist() == expected[:13]


@pytest.mark.parametrize("seed", range(4))
def test_lasso_refits_the_sets_on_scikit_learns_path(seed):
    X, y, X_held, y_held = (np.asarray(part) for part in planted(seed))
    knots = lars_path((X - X.mean(axis=0)) / X.std(axis=0), y - y.mean(), method="lasso")[2]
    sets = [np.flatnonzero(np.abs(weights) > 1e-12) for weights in knots.T]
    for row in k_curve(X, y, X_held, y_held, "lasso").itertuples():
        first = next(active for active in sets if len(active) == row.k)
        assert row.r2_validation == pytest.approx(reference.r2(X, y, [first], X_held, y_held))


@pytest.mark.parametrize("selector", sorted(set(SELECTORS) - {"rfe"}))  # rfe reads raw weights
@pytest.mark.parametrize("seed", range(4))
def test_scale_shift_and_column_order_change_nothing(selector, seed):
    X, y, X_held, y_held = planted(seed)
    X, X_held = (part.assign(copy_of_c0=part["c0"]) for part in (X, X_held))
    random = np.random.default_rng(seed)
    scale = 10.0 ** random.choice([-8, 0, 6], 10)
    shift = np.where((scale == 1) & (np.arange(10) % 9 > 0), 1.7e9, 0)
    order = random.permutation(X.columns)
    moved = [(part * scale + shift)[order] for part in (X, X_held)]
    before, after = (
        k_curve(X, y, X_held, y_held, selector),
        k_curve(moved[0], y, moved[1], y_held, selector),
    )
    np.testing.assert_allclose(after["r2_validation"], before["r2_validation"], atol=1e-6)
    if selector not in ("lasso", "rfe_standardized"):  # these split a weight between copies
        assert after["added"].tolist() == before["added"].tolist()
    kept = Selector().fit(X, y).get_feature_names_out()
    assert set(Selector().fit(moved[0], y).get_feature_names_out()) == set(kept)


@pytest.mark.parametrize("selector", SELECTORS)
def test_a_wide_path_stops_short_of_a_perfect_fit(selector):
    curve = k_curve(*planted(1, rows=10, columns=14), selector)
    assert curve["k"].max() == 8
    assert (curve["r2_fit"] < 1).all()


@pytest.mark.parametrize("selector", SELECTORS)
def test_a_constant_column_shifts_nothing(selector):
    X, y, X_held, y_held = planted(2)
    plain = k_curve(X, y, X_held, y_held, selector)
    padded = k_curve(X.assign(a=14.62), y, X_held.assign(a=14.62), y_held, selector)
    pd.testing.assert_frame_equal(padded[:9], plain)


def test_columns_whose_p_values_underflow_are_still_ranked():
    random = np.random.default_rng(0)
    y = random.normal(size=5000)
    X = y[:, None] + random.normal(size=(5000, 3)) * [1e-2, 1e-4, 1e-3]
    assert k_curve(X, y, X, y)["added"].tolist() == ["x1", "x2", "x0"]


def test_backward_keeps_nominal_columns_whole_though_they_share_a_level():
    random = np.random.default_rng(5)
    first, second = random.choice(list("abcd"), (2, 200))
    second[(first == "a") != (second == "a")] = "b"
    second[first == "a"] = "a"
    X = pd.DataFrame({"first": first, "second": second, "u": random.normal(size=200)})
    y = 2.0 * (first == "a") + 0.5 * (second == "c") + 0.4 * X["u"] + random.normal(size=200)
    dummies = pd.get_dummies(X, prefix_sep="=", dtype=float)
    order = reference.order_of("backward", dummies.to_numpy(), y, reference.blocks_of(dummies))
    expected = [dummies.columns[block[0]].split("=")[0] for block in order]
    assert k_curve(X, y, X, y, "backward")["added"].tolist() == expected


def test_best_subsets_gives_the_hitters_figures():
    table = real_table("ISLR", "Hitters").drop(columns="rownames").dropna()
    X, y = table.drop(columns="Salary"), table["Salary"]
    best = best_subsets(X, y).set_index("size")
    assert best.loc[[1, 6, 7], "r2"].round(5).tolist() == [0.32145, 0.50871, 0.51412]
    assert best["bic"].idxmin() == 6
    assert best.at[6, "columns"] == "AtBat + Hits + Walks + CRBI + Division + PutOuts"
    assert best["proven"].all()
    assert round(k_curve(X, y, X, y, "forward")["r2_fit"][6], 5) == 0.51323


@pytest.mark.parametrize("seed", range(5))
def test_best_subsets_equals_brute_force_with_levels_keep_and_a_sum(seed):
    random = np.random.default_rng(seed)
    X = pd.DataFrame(random.normal(size=(60, 4)), columns=["x1", "x10", "b", "c"])
    X = X.assign(total=X["b"] + X["c"], level=random.choice(list("pqrs"), 60))
    y = X["b"] + (X["level"] == "p") + random.normal(size=60)
    for row in best_subsets(X, y, keep=["x1"]).itertuples():
        scores = [
            reference.regression().fit(terms, y).score(terms, y)
            for rest in itertools.combinations(X.columns[1:], row.size - 1)
            for terms in [pd.get_dummies(X[["x1", *rest]], dtype=float)]
        ]
        assert row.r2 == pytest.approx(max(scores), abs=1e-10)
        assert "x1" in row.columns.split(" + ")


def test_the_dtype_of_a_dataframe_changes_nothing():
    X, y, *_ = planted(0, columns=4)
    flag = pd.array([True, False, None] * 50, dtype="boolean")
    plain = best_subsets(X.assign(flag=flag.to_numpy(float, na_value=np.nan)), y)
    pd.testing.assert_frame_equal(best_subsets(X.astype(object).assign(flag=flag), y), plain)
    assert best_subsets(X.set_axis([3, 2, 1, 0], axis=1), y, keep=[0])["columns"][0] == "0"


def test_an_unknown_name_is_refused_with_the_nearest():
    X, y, *_ = planted(0)
    with pytest.raises(InputError, match=r"'c11'.*nearest is 'c1'"):
        best_subsets(X, y, keep=["c11"])


@pytest.mark.filterwarnings("ignore:No features were selected", "ignore:Selector kept no")
@parametrize_with_checks([Selector(), Selector("kbest", 1)])
def test_scikit_learn_accepts_the_selector(estimator, check):
    check(estimator)


def test_the_selector_works_in_a_grid_search_and_keeps_its_path():
    X, y, *_ = planted(0)
    pipeline = make_pipeline(Selector().set_output(transform="pandas"), reference.regression())
    grid = {"selector__k": [1, 3], "selector__method": ["forward", "kbest"]}
    selector = GridSearchCV(pipeline, grid).fit(X, y).best_estimator_[0]
    assert selector.transform(X).columns.tolist() == ["c0", "c1", "c2"]
    assert selector.path_["k"].tolist() == list(range(1, 10))
    assert set(selector.path_["added"][:3]) == {"c0", "c1", "c2"}


def test_a_pipeline_whose_selector_keeps_nothing_says_so():
    X, y, *_ = planted(0)
    pipeline = make_pipeline(Selector(), reference.regression())
    with pytest.warns(UserWarning) as said, pytest.raises(ValueError, match="0 feature"):
        pipeline.fit(X, np.random.default_rng(1).normal(size=len(y)))
    assert "kept no column" in str(said[0].message)


def test_rfe_passes_over_junk_that_its_tiny_unit_puts_first():
    X, y, *_ = planted(0)
    selector = Selector("rfe").fit(X.assign(junk=1e-6 * np.sin(np.arange(150))), y)
    assert selector.path_["added"][0] == "junk"
    assert selector.get_feature_names_out().tolist() == ["c0", "c1", "c2"]


def test_weights_decide_which_rows_the_selector_serves():
    X = np.random.default_rng(0).normal(size=(400, 5))
    is_first = np.arange(400) < 100
    y = np.where(is_first, X[:, 0], X[:, 1]) + X[:, 4][::-1] / 10
    assert Selector(k=1).fit(X, y).get_support(indices=True).tolist() == [1]
    weighted = Selector().fit(X, y, sample_weight=np.where(is_first, 1000, 1))
    assert weighted.get_support(indices=True).tolist() == [0]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda X, y: {"X": X, "y": y[::-1]}, "another order"),
        (lambda X, y: {"X": X, "y": y * 0}, "constant"),
        (lambda X, y: {"X": np.ma.masked_greater(X.to_numpy(), 2), "y": y}, "NaN"),
        (lambda X, y: {"X": scipy.sparse.csr_array(X), "y": y}, "sparse"),
        (lambda X, y: {"X": X, "y": y, "sample_weight": y}, "negative"),
    ],
)
def test_the_selector_names_the_cause_of_a_refusal(change, cause):
    X, y, *_ = planted(0)
    with pytest.raises(ValueError, match=cause):
        Selector().fit(**change(X, pd.Series(y)))


def test_the_selector_takes_durations_and_periods():
    X, y, *_ = planted(0)
    X = X.assign(
        c0=pd.to_timedelta(X["c0"], "D"), month=pd.period_range("2001", periods=150, freq="M")
    )
    selector = Selector().fit(X, y)
    assert selector.get_feature_names_out().tolist() == ["c0", "c1", "c2"]
    np.testing.assert_allclose(selector.transform(X)[:, 0], X["c0"].dt.total_seconds())


def test_copies_of_rows_are_no_evidence_but_coarse_rows_are():
    random = np.random.default_rng(0)
    X, y = random.normal(size=(60, 20)), random.normal(size=60)
    with pytest.warns(UserWarning, match="kept no column"):
        Selector().fit(X.repeat(10, axis=0), y.repeat(10))
    flags = random.integers(2, size=(600, 4))
    assert Selector().fit(flags, flags[:, 2] + random.integers(3, size=600)).support_[2]
