"""The lessons' procedure in plain scikit-learn. It imports nothing from earnkeep."""

import numpy as np
import pandas as pd
from sklearn.compose import ColumnTransformer
from sklearn.feature_selection import RFE, SelectKBest, f_regression
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, OrdinalEncoder, StandardScaler


def regression():
    return LinearRegression(tol=1e-11)  # the default cuts the rank too early


class Lesson:
    def __init__(self, table, target, ordinal, nominal=()):
        text = [c for c in table if c in nominal or not pd.api.types.is_numeric_dtype(table[c])]
        self.nominal = [c for c in text if c not in ordinal]
        self.numeric = [c for c in table if c not in text and c != target]
        self.ordinal, self.target = ordinal, target
        self.noise = [f"noise_{i}" for i in range(100)]
        noise = np.random.default_rng(42).standard_normal((len(table), 100))
        table = table.astype(dict.fromkeys([*self.numeric, target], float))
        for column in text:
            table[column] = table[column].astype("str").fillna("missing").astype(object)
        self.table = pd.concat([table, pd.DataFrame(noise, columns=self.noise)], axis=1)
        self.training, self.test = train_test_split(self.table, test_size=0.2, random_state=42)
        self.fit, self.validation = train_test_split(self.training, test_size=0.25, random_state=42)

    def sample(self, rows, repeat=0):
        return self.fit if rows is None else self.fit.sample(rows, random_state=42 + repeat)

    def preparation(self, noise=False):
        def imputer():
            return SimpleImputer(strategy="median", add_indicator=True)

        grades = OrdinalEncoder(
            categories=list(self.ordinal.values()),
            handle_unknown="use_encoded_value",
            unknown_value=np.nan,
        )
        return ColumnTransformer(
            [
                ("numeric", make_pipeline(imputer(), StandardScaler()), self.numeric),
                (
                    "nominal",
                    OneHotEncoder(sparse_output=False, handle_unknown="ignore"),
                    self.nominal,
                ),
                ("ordinal", make_pipeline(grades, imputer()), list(self.ordinal)),
                ("noise", "passthrough", self.noise if noise else []),
            ]
        )

    def term_names(self, preparation):
        """As earnkeep spells them."""
        spelled = []
        for name in preparation.get_feature_names_out():
            step, _, name = name.partition("__")
            if name.startswith("missingindicator_"):
                name = name.removeprefix("missingindicator_") + "=missing"
            elif step == "nominal":
                column = max((c for c in self.nominal if name.startswith(c + "_")), key=len)
                name = f"{column}={name[len(column) + 1 :]}"
            spelled.append(name)
        return np.array(spelled)

    def pipeline(self, selector, k, rows, noise=False):
        steps = {
            "kbest": [SelectKBest(f_regression, k=k)],
            "rfe": [RFE(regression(), n_features_to_select=k)],
        }[selector]
        return make_pipeline(self.preparation(noise), *steps, regression()).fit(
            rows, rows[self.target]
        )

    def prepared(self, rows, noise=False, held=None):
        """X, y, X_validation, y_validation and the names of the terms."""
        held = self.validation if held is None else held
        preparation = self.preparation(noise).fit(rows)
        X, X_held = preparation.transform(rows), preparation.transform(held)
        y, y_held = rows[self.target].to_numpy(), held[self.target].to_numpy()
        return X, y, X_held, y_held, self.term_names(preparation)


def order_of(selector, X, y, blocks=None):
    """The terms, or for `forward` the blocks of terms, in the order that they are kept."""
    if selector == "kbest":
        return [[term] for term in np.argsort(-f_regression(X, y)[0])]
    if selector.startswith("rfe"):
        X = StandardScaler().fit_transform(X) if selector == "rfe_standardized" else X
        return [
            [t] for t in np.argsort(RFE(regression(), n_features_to_select=1).fit(X, y).ranking_)
        ]
    waiting, order = list(blocks), []
    if selector == "forward":
        while waiting:
            order.append(max(waiting, key=lambda block: r2(X, y, [*order, block])))
            waiting.remove(order[-1])
        return order
    while waiting:
        order.insert(0, max(waiting, key=lambda b: r2(X, y, [o for o in waiting if o != b])))
        waiting.remove(order[0])
    return order


def r2(X, y, blocks, X_held=None, y_held=None):
    terms = [term for block in blocks for term in block]
    if not terms:
        return 0.0
    X_held, y_held = (X, y) if X_held is None else (X_held, y_held)
    return regression().fit(X[:, terms], y).score(X_held[:, terms], y_held)


def blocks_of(names):
    columns = np.array([name.split("=")[0] for name in names])
    return [np.flatnonzero(columns == column).tolist() for column in dict.fromkeys(columns)]
