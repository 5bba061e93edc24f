"""The peers' test scores. They take most of an hour, so each is kept on disk once it is known."""

import warnings
from typing import Any

import joblib
import numpy as np
import pandas as pd
from sklearn import ensemble, linear_model, metrics
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.feature_selection import RFECV, SelectKBest, VarianceThreshold, f_regression
from sklearn.impute import SimpleImputer
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from benchmarks.real_tables import NOISE, Split, Table

BOOSTING = {
    "learning_rate": 0.06,
    "max_iter": 500,
    "early_stopping": True,
    "max_leaf_nodes": 12,
    "min_samples_leaf": 10,
    "random_state": 0,
}


def _ebm() -> Any:
    from interpret.glassbox import ExplainableBoostingRegressor

    return ExplainableBoostingRegressor(outer_bags=2, n_jobs=1)


def _terms() -> Any:
    """A standardized column for each number, level and gap."""
    levels = OneHotEncoder(handle_unknown="ignore", sparse_output=False)
    columns = make_column_transformer(
        (levels, make_column_selector(dtype_include="category")),
        remainder=SimpleImputer(strategy="median", add_indicator=True),
    )
    return make_pipeline(columns, VarianceThreshold(), StandardScaler())


def _lasso_logistic() -> Any:
    lasso = linear_model.LogisticRegressionCV(
        Cs=np.logspace(-3, 1, 13), l1_ratios=[1], solver="liblinear", scoring="neg_log_loss"
    )
    return make_pipeline(_terms(), lasso)


PEERS = {
    "boosting": lambda: ensemble.HistGradientBoostingRegressor(**BOOSTING),
    "EBM": _ebm,
    "boosting (yes/no)": lambda: ensemble.HistGradientBoostingClassifier(**BOOSTING),
    "lasso (yes/no)": _lasso_logistic,
}


SELECTORS = ["SelectKBest", "RFECV", "LassoCV", "abess"]


def _selected(selector: str, X: np.ndarray, y: pd.Series) -> tuple[Any, np.ndarray]:
    """A fitted peer with its default settings, and which terms it keeps."""
    import abess

    if selector == "SelectKBest":
        steps = make_pipeline(SelectKBest(f_regression), linear_model.LinearRegression())
        sizes = np.unique(np.geomspace(1, X.shape[1], 20).round().astype(int))
        model = GridSearchCV(steps, {"selectkbest__k": sizes}).fit(X, y).best_estimator_
        return model, model[0].get_support()
    if selector == "RFECV":
        model = RFECV(linear_model.LinearRegression()).fit(X, y)
        return model, model.support_
    model = (linear_model.LassoCV() if selector == "LassoCV" else abess.LinearRegression()).fit(
        X, y
    )
    return model, model.coef_ != 0


def score(model: Any, split: Split) -> float:
    """Test R², or for a yes/no target the share of the test deviance explained."""
    if hasattr(model, "predict_proba"):
        return metrics.d2_log_loss_score(split.y_test, model.predict_proba(split.X_test))
    return metrics.r2_score(split.y_test, model.predict(split.X_test))


def with_categories(split: Split) -> Split:
    text = split.X.select_dtypes(exclude="number")
    types = {name: pd.CategoricalDtype(cells.dropna().unique()) for name, cells in text.items()}

    def typed(X: pd.DataFrame) -> pd.DataFrame:
        known = {name: X[name].where(X[name].isin(t.categories)) for name, t in types.items()}
        return X.assign(**known).astype(types)

    return split._replace(X=typed(split.X), X_test=typed(split.X_test))


@joblib.Memory(".benchmark_cache", verbose=0).cache
def peer_score(peer: str, table: Table, splits: int) -> float:
    with warnings.catch_warnings(action="ignore"):
        typed = map(with_categories, table.splits(splits))
        return float(np.mean([score(PEERS[peer]().fit(s.X, s.y), s) for s in typed]))


@joblib.Memory(".benchmark_cache", verbose=0).cache
def selector_score(selector: str, table: Table, splits: int) -> np.ndarray:
    """The mean test R², and the mean number of noise columns kept."""
    found = []
    with warnings.catch_warnings(action="ignore"):
        for split in map(with_categories, table.splits(splits)):
            terms = _terms().fit(split.X)
            model, is_kept = _selected(selector, terms.transform(split.X), split.y)
            kept = terms.get_feature_names_out()[is_kept]
            predicted = model.predict(terms.transform(split.X_test))
            found.append((metrics.r2_score(split.y_test, predicted), sum(NOISE in n for n in kept)))
    return np.mean(found, axis=0)
