"""The Python functions beside their peers, on the same arrays."""

from collections.abc import Iterator
from functools import partial

import abess
import numpy as np
import pandas as pd
from sklearn.ensemble import HistGradientBoostingRegressor
from sklearn.feature_selection import RFE, SelectKBest, SequentialFeatureSelector, f_regression
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.pipeline import Pipeline, make_pipeline

import earnkeep
from benchmarks.timing import Comparison, best_time
from earnkeep import Selector, analyze, k_curve
from earnkeep.lessons.junk import junk
from earnkeep.lessons.noise_bar import noise_bar

REAL = 10


def planted(rows: int, columns: int, seed: int = 0) -> tuple[np.ndarray, np.ndarray]:
    random = np.random.default_rng(seed)
    X = random.normal(size=(rows, columns))
    return X, X[:, :REAL] @ np.linspace(0.5, 1.5, REAL) + random.normal(size=rows)


def kbest_pipeline(k: int) -> Pipeline:
    return make_pipeline(SelectKBest(f_regression, k=k), LinearRegression())


def loop_over_k(
    X: np.ndarray, y: np.ndarray, X_held: np.ndarray, y_held: np.ndarray
) -> list[float]:
    return [kbest_pipeline(k).fit(X, y).score(X_held, y_held) for k in range(1, X.shape[1] + 1)]


def _tall_fit() -> Comparison:
    X, y = planted(1_000_000, 100)
    ours, model = best_time(lambda: earnkeep.Regressor().fit(X, y), 2)
    assert set(model.columns_) == {f"x{at}" for at in range(REAL)}
    theirs, _ = best_time(lambda: HistGradientBoostingRegressor().fit(X, y))
    return Comparison("`Regressor`, 1,000,000 × 100", "histogram boosting", ours, theirs)


def compare() -> Iterator[Comparison]:
    yield _tall_fit()
    yield _curve(1800, 126)
    yield _curve(20_000, 200)
    yield _forward()
    yield _rfe()
    yield _own_k(2400, 126)
    yield _own_k(500, 5000)
    yield from _yes_or_no()
    yield _random_columns()


def _curve(rows: int, columns: int) -> Comparison:
    arrays = *planted(rows, columns), *planted(rows // 3, columns, seed=1)
    ours, curve = best_time(partial(k_curve, *arrays), 30)
    theirs, scores = best_time(partial(loop_over_k, *arrays), 3 if rows < 5000 else 1)
    np.testing.assert_allclose(curve["r2_validation"], scores, atol=1e-8)
    work = f"Per-k curve, {rows:,} × {columns}"
    return Comparison(work, "scikit-learn pipeline for each k", ours, theirs)


def _forward() -> Comparison:
    X, y = planted(2400, 126)
    ours, chosen = best_time(partial(Selector("forward", REAL).fit, X, y), 30)
    peer = SequentialFeatureSelector(LinearRegression(), n_features_to_select=REAL)
    theirs, _ = best_time(partial(peer.fit, X, y))
    np.testing.assert_array_equal(chosen.transform(X), peer.transform(X))
    return Comparison("Forward, 10 of 126, 2,400 rows", "scikit-learn, 5 folds", ours, theirs)


def _rfe() -> Comparison:
    X, y = planted(2400, 126)
    ours, curve = best_time(partial(k_curve, X, y, X[:600], y[:600], "rfe"), 30)
    theirs, rfe = best_time(partial(RFE(LinearRegression(), n_features_to_select=1).fit, X, y), 3)
    assert curve["added"].tolist() == [f"x{term}" for term in np.argsort(rfe.ranking_)]
    return Comparison("RFE's full ranking, 2,400 × 126", "scikit-learn", ours, theirs)


def _own_k(rows: int, columns: int) -> Comparison:
    X, y = planted(rows, columns)
    ours, selector = best_time(partial(Selector().fit, X, y), 10)
    theirs, model = best_time(lambda: abess.LinearRegression().fit(X, y), 3)
    assert selector.support_[:REAL].all() and model.coef_[:REAL].all()
    return Comparison(f"`Selector()`, {rows:,} × {columns:,}", "abess", ours, theirs)


def _yes_or_no() -> Iterator[Comparison]:
    X, y = planted(2400, 126)
    y, real = y > 0, [f"x{column}" for column in range(REAL)]
    ours, model = best_time(partial(earnkeep.Classifier(shapes=[]).fit, X, y), 5)
    assert set(model.columns_) >= set(real)
    work = "`Classifier(shapes=[])`, 2,400 × 126"
    forward = SequentialFeatureSelector(LogisticRegression(), n_features_to_select=REAL)
    theirs, _ = best_time(partial(forward.fit, X, y))
    yield Comparison(work, "scikit-learn, 5 folds", ours, theirs)
    theirs, peer = best_time(lambda: abess.LogisticRegression().fit(X, y), 3)
    assert peer.coef_[:REAL].all()
    yield Comparison(work, "abess", ours, theirs)


def _random_columns() -> Comparison:
    X, y = planted(200, REAL)
    table = pd.DataFrame(X[:, :3]).add_prefix("x").assign(y=y)
    case = analyze(table, "y", split={"test": 0}, ladder=["*"])

    def r2(*columns: np.ndarray) -> float:
        return (
            1 - np.linalg.lstsq(np.column_stack([np.ones(200), *columns]), y)[1][0] / y.var() / 200
        )

    def plainly() -> tuple[list, list]:
        draws = np.random.default_rng(3).standard_normal((200, 15, 200))
        curve = [np.mean([r2(X[:, :3], draw[:j].T) for draw in draws]) for j in range(16)]
        rests = [np.delete(X[:, :3], column, axis=1) for column in range(3)]
        single = np.random.default_rng(11).standard_normal((500, 200))
        return curve, [np.mean([r2(rest, draw) for draw in single]) - r2(rest) for rest in rests]

    ours, found = best_time(
        lambda: [study(case.training, case.settings) for study in (junk, noise_bar)], 10
    )
    theirs, (curve, means) = best_time(plainly, 3)
    np.testing.assert_allclose(found[0].tables["junk"]["r2"], curve)
    np.testing.assert_allclose(found[1].tables["noise_bar"]["noise_mean"], means)
    return Comparison("Junk curve and noise bar, 200 rows", "one `lstsq` a model", ours, theirs)
