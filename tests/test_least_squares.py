import doctest
import re

import numpy as np
import pytest
import threadpoolctl
from reference import regression

import earnkeep
from earnkeep import InputError, least_squares
from earnkeep.linear import problem
from earnkeep.linear.fit import ridge
from earnkeep.linear.threads import one_pool

NIST = ["Norris", "Pontius", "Longley", "Filip", *(f"Wampler{i}" for i in range(1, 6))]


@pytest.mark.parametrize("name", NIST)
def test_nist_weights_have_seven_digits(name, shared_data):
    lines = shared_data(f"nist/{name}.dat").read_text().splitlines()
    certified = [float(line.split()[1]) for line in lines[30:60] if re.match(r"\s*B\d", line)]
    data = np.loadtxt(lines[60:])
    X = data[:, 1:] if name == "Longley" else data[:, 1:] ** np.arange(1, len(certified))
    model = least_squares(X, data[:, 0])
    np.testing.assert_allclose([model.intercept, *model.weights], certified, rtol=1e-7)


@pytest.mark.parametrize("seed", range(12))
def test_dependent_and_wide_tables_get_the_shortest_weights(seed):
    random = np.random.default_rng(seed)
    rows, rank = random.integers(8, 60), random.integers(1, 12)
    X = random.normal(size=(rows, rank)) @ random.normal(size=(rank, rank + seed))
    y = random.normal(size=rows)
    model, expected = least_squares(X, y), regression().fit(X, y)
    assert model.rank == min(rank, rows - 1)
    np.testing.assert_allclose(model.weights, expected.coef_, atol=1e-8)
    assert model.intercept == pytest.approx(expected.intercept_, abs=1e-8)


def test_criteria_follow_their_formulas():
    random = np.random.default_rng(0)
    X, y = random.normal(size=(50, 3)), random.normal(size=50) * 7
    rss = np.square(y - regression().fit(X, y).predict(X)).sum()
    model = least_squares(np.column_stack([X, X[:, 0] + 2]), y)
    assert model.aic == pytest.approx(50 * np.log(rss / 50) + 2 * 5)
    assert model.bic == pytest.approx(50 * np.log(rss / 50) + np.log(50) * 5)
    assert model.adj_r2 == pytest.approx(1 - rss / 46 / y.var(ddof=1))


@pytest.mark.parametrize("gap", [0, 1e-7, 1e-3, 1])
def test_streaming_blocks_of_rows_gives_the_same_fit(gap, monkeypatch):
    """The gaps take the Gram route with and without a dependency, and the QR route."""
    random = np.random.default_rng(1)
    X = random.normal(size=(900, 4))
    X[:, 3] = X[:, 0] + gap * X[:, 3]
    y = X @ [1, 2, 3, 4] + random.normal(size=900)
    monkeypatch.setattr("earnkeep.linear.rows.BLOCK_CELLS", 500)
    model = least_squares(X, y)
    assert model.rank == (4 if gap else 3)
    np.testing.assert_allclose(model.weights, regression().fit(X, y).coef_, rtol=1e-6)


def test_unix_seconds_do_not_hide_a_flag():
    random = np.random.default_rng(2)
    flag, seconds = random.integers(2, size=500), 1.7e9 + random.uniform(0, 3e7, 500)
    model = least_squares(np.column_stack([seconds, flag]), 5 * flag + random.normal(0, 0.01, 500))
    assert model.r2 > 0.9999
    assert model.weights[1] == pytest.approx(5, abs=0.01)


@pytest.mark.parametrize("dtype", [np.uint8, np.float32])
def test_small_types_are_computed_in_float64(dtype):
    X = np.random.default_rng(3).integers(256, size=(80, 3))
    y = X @ [1.0, -2.0, 0.5] + 3
    np.testing.assert_allclose(least_squares(X.astype(dtype), y).weights, [1, -2, 0.5], rtol=1e-12)


def test_a_perfect_fit_has_finite_scores():
    model = least_squares(np.arange(20.0), 2 * np.arange(20.0) + 1)
    assert model.r2 == 1
    assert np.isfinite([model.aic, model.bic, model.adj_r2]).all()


def test_ridge_is_near_scikit_learns():
    from sklearn.linear_model import RidgeCV

    random = np.random.default_rng(4)
    X = random.normal(size=(200, 60))
    y = X @ random.normal(0, 0.1, 60) + random.normal(size=200)
    Z = (X - X.mean(axis=0)) / X.std(axis=0)
    expected = RidgeCV(alphas=np.logspace(-2, 5, 60)).fit(Z, y).predict(Z)
    weights, intercept = ridge(problem.Problem.of(X, y))
    assert np.std(X @ weights + intercept - expected) < 0.1 * np.std(expected)


@pytest.mark.parametrize(
    ("X", "y", "cause"),
    [
        ([[1], [np.nan], [3], [4]], [1, 2, 3, 5], "NaN"),
        ([[1], [np.inf], [3], [4]], [1, 2, 3, 5], "infinity"),
        ([[1], [2], [3]], [1, 1, 1], "constant"),
        ([[1], [2], [3]], ["a", "b", "c"], "numbers"),
        ([[1], [2], [3]], [1, 2], "shape"),
    ],
)
def test_bad_input_is_refused(X, y, cause):
    with pytest.raises(InputError, match=cause):
        least_squares(X, y)


@pytest.mark.parametrize("name", ["least_squares", "Selector"])
def test_docstring_examples_run(name):
    (example,) = [
        found
        for found in doctest.DocTestFinder(recurse=False).find(getattr(earnkeep, name))
        if found.examples
    ]
    assert doctest.DocTestRunner().run(example).failed == 0


def test_only_one_blas_keeps_its_threads_and_only_for_the_call():
    def threads():
        pools = threadpoolctl.threadpool_info()
        return [pool["num_threads"] for pool in pools if pool["user_api"] == "blas"]

    with threadpoolctl.threadpool_limits(2):
        with one_pool():
            assert threads().count(2) == 1
        assert set(threads()) == {2}
