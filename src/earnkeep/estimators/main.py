"""The decision `main` as scikit-learn estimators."""

from dataclasses import replace
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils import Tags
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_array, check_is_fitted, column_or_1d, validate_data

from earnkeep.answer.accuracy import Predictions
from earnkeep.answer.validation import with_ranges
from earnkeep.config import Dataset, Decision, validated
from earnkeep.data.arrays import as_target, as_weights, check_aligned, plain
from earnkeep.data.column import labels
from earnkeep.data.in_memory import TARGET, training_sample
from earnkeep.errors import InputError
from earnkeep.estimators.copies import copies_as_weights
from earnkeep.linear.threads import one_thread
from earnkeep.model.fitted import Model
from earnkeep.reading.read import as_frame
from earnkeep.reading.typed import Demands, Typed
from earnkeep.selection.decide import check_kept, decide
from earnkeep.selection.screened.shaped import Shaped

FEW_ROWS = 60  # in which the search for copies may find too few different ones to go by


class _Main(BaseEstimator):
    def __init__(self, **settings: Any) -> None:
        self._settings = settings

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """The settings that were given. They are no attributes: `transform` would be a method."""
        return dict(self._settings)

    def set_params(self, **settings: Any) -> Self:
        self._settings = self._settings | settings
        return self

    @one_thread()
    def _fit(
        self,
        X: pd.DataFrame,
        y: np.ndarray,
        sample_weight: ArrayLike | None,
        groups: ArrayLike | None,
        **fixed: Any,
    ) -> Model:
        given = self._settings | fixed
        budget = validated(Decision, {"max_k": given.pop("max_k", None)}).max_k
        settings = validated(Dataset, given | {"target": TARGET, "path": ""})
        decision = settings.decisions.get("main", Decision())
        if budget is not None:
            decision = decision.model_copy(update={"max_k": budget})
        weights = None if sample_weight is None else as_weights(sample_weight, len(y))
        is_plain = groups is None and settings.weight is None and not settings.split.independent
        if is_plain and len(y) <= FEW_ROWS and all(dtype.kind == "f" for dtype in X.dtypes):
            rows, weights = copies_as_weights(X.to_numpy(), y, weights)
            X, y = X.iloc[rows], y[rows]
        typed = Typed(X.reset_index(drop=True), settings.read, Demands(**settings.demands()))
        sample = training_sample(typed.table, y, settings, weights, groups)
        choice = decide(sample, decision, settings)
        check_kept(choice, sample, settings)
        model = choice.model.spelled(settings.read, typed.habits_as_json())
        if isinstance(choice, Shaped):
            model = with_ranges(model, Predictions.of(choice.fit.terms.sample, choice.left_out()))
        self.columns_ = model.columns
        return model

    def _frame(self, X: Any, *, reset: bool) -> pd.DataFrame:
        """An array's columns are called `x0`, `x1` and so on, or else as they were in `fit`."""
        if not reset:
            check_is_fitted(self)
        X = plain(as_frame(X) if hasattr(X, "__arrow_c_stream__") else X)
        if isinstance(X, pd.DataFrame) and all(isinstance(name, str) for name in X.columns):
            if reset or not hasattr(self, "feature_names_in_"):
                validate_data(self, X, reset=reset, skip_check_array=True)
            if reset or hasattr(self, "feature_names_in_"):
                return X  # new rows need only the kept columns, in any order
        if not isinstance(X, pd.DataFrame):
            X = pd.DataFrame(
                check_array(
                    X, dtype=None, ensure_all_finite="allow-nan", ensure_min_samples=1 + reset
                ),
                copy=False,
            )
        validate_data(
            self, X.set_axis(range(X.shape[1]), axis=1), reset=reset, skip_check_array=True
        )
        given = getattr(self, "feature_names_in_", [f"x{at}" for at in range(X.shape[1])])
        return X.set_axis(given, axis=1)

    def _means(self, X: Any) -> np.ndarray:
        frame = self._frame(X, reset=False)
        return self.model_.predict(frame)["prediction"].to_numpy(copy=True)

    def __sklearn_tags__(self) -> Tags:
        tags: Any = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = True
        return tags


class Regressor(RegressorMixin, _Main):
    """The few columns that earn their keep, each in its best form, for a number or a count.

    The settings are those of a dataset in the config, and `max_k`. X is a table as it comes,
    with text, dates and gaps, or an array. After `fit`: `columns_`, and the `Model` as `model_`.

    >>> random = np.random.default_rng(0)
    >>> X = random.normal(size=(500, 10))
    >>> y = X[:, 3] ** 2 + X[:, 7] + random.normal(size=500)
    >>> Regressor().fit(X, y).columns_
    ['x3', 'x7']
    """

    def fit(
        self,
        X: Any,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        groups: ArrayLike | None = None,
    ) -> Self:
        """`groups` labels rows that belong together, as `split.by` does."""
        check_aligned(X, y=y, sample_weight=sample_weight, groups=groups)
        frame, name = self._frame(X, reset=True), _name(y)
        target = as_target(_one_column(y), frame)
        family = self._settings.get("family") or (
            "count" if self._settings.get("exposure") else "normal"
        )
        self.model_ = replace(
            self._fit(frame, target, sample_weight, groups, family=family), target=name
        )
        return self

    def predict(self, X: Any) -> np.ndarray:
        return self._means(X)


class Classifier(ClassifierMixin, _Main):
    """As `Regressor`, for a target of two values. `model_` gives the probability of the second of
    `classes_`, or of the one named as `positive`."""

    def fit(
        self,
        X: Any,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        groups: ArrayLike | None = None,
    ) -> Self:
        check_aligned(X, y=y, sample_weight=sample_weight, groups=groups)
        frame, name, outcomes = self._frame(X, reset=True), _name(y), _one_column(y)
        if pd.isna(outcomes).any() or (outcomes.dtype.kind == "f" and np.isinf(outcomes).any()):
            raise InputError("y holds NaN or infinity")
        check_classification_targets(outcomes)
        self.classes_, codes = np.unique(outcomes, return_inverse=True)
        weights = None if sample_weight is None else as_weights(sample_weight, len(codes))
        if (count := np.count_nonzero(np.bincount(codes, weights))) != 2 or len(self.classes_) > 2:
            found = "one class" if count < 2 else f"{len(self.classes_)} classes"
            raise InputError(f"Only binary classification is supported. y has {found}.")
        levels = labels(self.classes_.tolist())
        positive = labels([self._settings.get("positive", levels[1])])[0]
        if positive not in levels:
            raise InputError(f"positive: y holds {levels[0]!r} and {levels[1]!r}, not {positive!r}")
        self._positive = levels.index(positive)
        is_positive = (codes == self._positive).astype(float)
        model = self._fit(frame, is_positive, sample_weight, groups, family="binary", positive=None)
        self.model_ = replace(model, target=name, outcomes=[levels[1 - self._positive], positive])
        return self

    def predict_proba(self, X: Any) -> np.ndarray:
        positive = self._means(X)
        return np.column_stack([1 - positive, positive][:: 1 if self._positive else -1])

    def predict(self, X: Any) -> np.ndarray:
        likelier = self.predict_proba(X).argmax(axis=1)
        return self.classes_[likelier]

    def __sklearn_tags__(self) -> Tags:
        tags: Any = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags


def _one_column(y: ArrayLike | None) -> np.ndarray:
    if y is None:
        raise InputError("this requires y to be passed, but the target y is None")
    return column_or_1d(plain(y, "y"), warn=True)


def _name(y: Any) -> str:
    return "y" if getattr(y, "name", None) is None else str(y.name)
