import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV
from sklearn.utils.estimator_checks import parametrize_with_checks

import earnkeep
from earnkeep import Classifier, InputError, Regressor


@parametrize_with_checks([Regressor(), Classifier()])
def test_scikit_learns_checks(estimator, check):
    check(estimator)


def sales(rows=600, seed=0):
    """Synthetic, with text, a date and gaps as a table comes."""
    random = np.random.default_rng(seed)
    area, town = random.uniform(30, 200, rows), random.choice(["Ash", "Elm", "Oak"], rows)
    sold = pd.Timestamp("2024-01-01") + pd.to_timedelta(random.integers(700, size=rows), unit="D")
    price = (
        100 + area + 40 * (town == "Elm") + 30 * (sold.day_of_week == 5) + random.normal(0, 9, rows)
    )
    X = pd.DataFrame(
        {
            "area": np.where(random.random(rows) < 0.02, "n/a", [f"{a:.0f} m²" for a in area]),
            "town": town,
            "sold": sold.strftime("%d %b %Y"),
            "junk": random.normal(size=rows),
        }
    )
    return X, pd.Series(price, name="price")


def test_a_raw_table_is_taken_as_it_comes_and_new_rows_need_only_the_kept_columns(tmp_path):
    fitted, (X, y) = Regressor().fit(*sales()), sales(seed=1)
    assert sorted(fitted.columns_) == ["area", "sold", "town"]
    assert fitted.score(X[["town", "sold", "area"]], y) > 0.93
    fitted.model_.save(tmp_path / "model.json")
    again = earnkeep.Model.load(tmp_path / "model.json").predict(X)
    assert again["prediction"].tolist() == pytest.approx(fitted.predict(X))
    assert 0.86 < ((again["low"] <= y) & (y <= again["high"])).mean() < 0.94


def test_the_regressor_is_main():
    X, y = sales()
    main = earnkeep.analyze(X.assign(price=y), "price", split={"test": 0}).model
    assert Regressor().fit(X, y).predict(X) == pytest.approx(main.predict(X)["prediction"])


def test_settings_survive_cloning_and_a_grid_search():
    X, y = sales()
    assert clone(Regressor(transform="none", max_k=1)).fit(X, y).columns_ == ["area"]
    search = GridSearchCV(Regressor(), {"max_k": [1, 3]}, cv=2).fit(X, y)
    assert search.best_params_ == {"max_k": 3}
    with pytest.raises(InputError, match="shapes"):
        Regressor(shape=[]).fit(X, y)


@pytest.mark.parametrize("positive", [{}, {"positive": "dear"}])
def test_probabilities_follow_the_order_of_the_classes(positive):
    X, y = sales()
    outcome = np.where(y > 240, "dear", "fair")
    fitted = Classifier(**positive).fit(X, outcome)
    assert fitted.classes_.tolist() == ["dear", "fair"]
    assert fitted.predict_proba(X)[y > 290, 0].mean() > 0.95
    assert fitted.model_.outcomes[1] == positive.get("positive", "fair")


def test_labels_in_another_order_are_refused():
    X, y = sales()
    with pytest.raises(ValueError, match="another order"):
        Regressor().fit(X, y[::-1])
