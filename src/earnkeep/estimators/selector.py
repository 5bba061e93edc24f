"""The selectors as a scikit-learn transformer."""

import warnings
from numbers import Integral
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator
from sklearn.feature_selection import SelectorMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data

from earnkeep import names
from earnkeep.config import Decision, Method
from earnkeep.data.arrays import as_target, as_weights, check_aligned, plain
from earnkeep.data.sample import precedence
from earnkeep.errors import InputError
from earnkeep.estimators.copies import copies_as_weights
from earnkeep.linear.problem import Problem
from earnkeep.linear.threads import one_pool
from earnkeep.selection import rules
from earnkeep.selection.design import Design
from earnkeep.selection.selectors import select

DEFAULT_Q = Method.model_fields["noise_q"].default
NOTHING_KEPT = (
    "Selector kept no column, since none beats a random one at q={q}. A later step of a pipeline"
    " will find 0 features. Set k to keep a fixed number of columns whatever the evidence."
)


class Selector(SelectorMixin, BaseEstimator):
    """Keep the columns that earn their keep in a linear model.

    `method` names a selector. With `k=None` the columns that clear the noise bar at level `q`
    are kept, and at most `max_k` of them. The model is least squares on straight lines.

    After `fit`: `support_`, `k_`, and `path_`, the model of every size.

    >>> X = np.random.default_rng(0).normal(size=(200, 30))
    >>> y = X[:, 3] - X[:, 7] + np.random.default_rng(1).normal(size=200)
    >>> Selector().fit(X, y).get_feature_names_out().tolist()
    ['x3', 'x7']
    """

    def __init__(
        self,
        method: str = "forward",
        k: int | None = None,
        *,
        max_k: int | None = None,
        q: float = DEFAULT_Q,
    ) -> None:
        self.method = method
        self.k = k
        self.max_k = max_k
        self.q = q

    @one_pool()
    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        groups: ArrayLike | None = None,
        sample_weight: ArrayLike | None = None,
    ) -> Self:
        """`groups` labels rows that belong together, so that the noise bar allows for them.

        `sample_weight` says how much each row matters, not how often it was seen: its unit is
        of no account, and a row that is given twice counts as one of twice the weight.
        """
        self._check_options()
        check_aligned(X, y=y, groups=groups, sample_weight=sample_weight)
        matrix, target = validate_data(
            self, _numeric(X), plain(y, "y"), dtype=np.float64, y_numeric=True, ensure_min_samples=3
        )
        target = as_target(target, matrix)
        weights = None if sample_weight is None else as_weights(sample_weight, len(target))
        self._order = np.arange(matrix.shape[1])
        if hasattr(self, "feature_names_in_"):
            given = self.feature_names_in_
            self._order = np.array(sorted(self._order, key=lambda at: precedence(given[at])))
            matrix = matrix[:, self._order]
        if groups is not None and np.shape(groups) != target.shape:
            raise InputError("groups should hold one label for each row")
        labels = None if groups is None else pd.factorize(np.asarray(groups))[0]
        if labels is None and self.k is None:
            rows, weights = copies_as_weights(matrix, target, weights)
            matrix, target = matrix[rows], target[rows]
        design = Design.of(matrix, target, labels, weights=weights)
        if self.k is None:
            decision = Decision.model_construct(selectors=[self.method], max_k=self.max_k)
            pick = rules.in_sample(design, decision, self.q)
        else:
            pick = rules.pick_k(self.method, design, self.k, {})
        self.support_ = np.zeros(matrix.shape[1], dtype=bool)
        self.support_[self._order[pick.blocks]] = True
        self.k_ = len(pick.blocks)
        self._problem: Problem = design.problem
        if self.k is None and self.max_k != 0 and not self.k_:
            warnings.warn(NOTHING_KEPT.format(q=self.q), UserWarning, stacklevel=3)
        return self

    def transform(self, X: ArrayLike) -> Any:
        """The columns that were kept."""
        return super().transform(_numeric(X))

    @property
    @one_pool()
    def path_(self) -> pd.DataFrame:
        """`k`, `added`, `columns` and the fit scores of every size, read off the stored factor."""
        check_is_fitted(self)
        path = select(self.method, Design.without_rows(self._problem))
        given = getattr(self, "feature_names_in_", [f"x{i}" for i in range(len(self._order))])
        labels = np.asarray(given, dtype=object)[self._order]
        table = {
            "k": path.k,
            "added": [names.join(labels[new]) for new in path.added()],
            "columns": [names.join(labels[model]) for model in path.models],
        }
        return pd.DataFrame(table | path.criteria())[1:].reset_index(drop=True)

    def _check_options(self) -> None:
        for name, size in {"k": self.k, "max_k": self.max_k}.items():
            if size is not None and not (isinstance(size, Integral) and size >= 0):
                raise InputError(f"{name} should be None or a whole number from 0, not {size!r}")
        if self.k is not None and self.max_k is not None and self.k > self.max_k:
            raise InputError(f"k is {self.k}, but max_k is {self.max_k}")
        if not 0 < self.q < 1:
            raise InputError(f"q should lie between 0 and 1, not {self.q!r}")

    def _get_support_mask(self) -> np.ndarray:
        check_is_fitted(self)
        return self.support_

    def __sklearn_tags__(self) -> Tags:
        tags: Any = super().__sklearn_tags__()
        tags.target_tags.required = True
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags


def _numeric(X: Any) -> Any:
    """As `plain`, with dates as seconds too."""
    X = plain(X)
    if not isinstance(X, pd.DataFrame) or all(dtype.kind != "M" for dtype in X.dtypes):
        return X
    return X.apply(
        lambda c: (c - pd.Timestamp(0, tz=c.dt.tz)).dt.total_seconds() if c.dtype.kind == "M" else c
    )
