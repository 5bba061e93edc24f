"""The functions that `import earnkeep` offers. X is an array or a DataFrame."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from earnkeep import names
from earnkeep.config import SUBSET_NODES, Columns, Method, Split
from earnkeep.data.arrays import as_matrix, as_target, plain
from earnkeep.data.excerpt import Excerpt
from earnkeep.data.in_memory import TARGET
from earnkeep.data.infer import infer
from earnkeep.data.sample import Sample, precedence
from earnkeep.data.target import Target
from earnkeep.errors import InputError
from earnkeep.linear.criteria import r2_score
from earnkeep.linear.fit import Fit, polished_fit
from earnkeep.linear.rows import Rows
from earnkeep.linear.threads import one_pool
from earnkeep.selection.design import Design
from earnkeep.selection.prepared import Prepared
from earnkeep.selection.response import Response
from earnkeep.selection.selectors import select
lazy from earnkeep.reading.read import parse_cells

type Table = ArrayLike | pd.DataFrame


@one_pool()
def least_squares(X: Table, y: ArrayLike) -> Fit:
    """Least squares with an intercept. Dependent columns get the shortest weights.

    >>> model = least_squares([[0], [1], [2], [3]], [1, 3, 5, 7])
    >>> model.weights.round(9), round(model.intercept, 9), model.rank
    (array([2.]), 1.0, 1)
    """
    matrix = as_matrix(X)
    design = _factored(matrix, as_target(y, X))
    return polished_fit(design.problem, matrix, design.y)


@one_pool()
def k_curve(
    X: Table, y: ArrayLike, X_validation: Table, y_validation: ArrayLike, selector: str = "kbest"
) -> pd.DataFrame:
    """For each k from 1: what `selector` adds, and R² on the fit and the validation rows."""
    offer = _offer(X, y)
    path = select(selector, offer.design)
    rows = offer.prepare(X_validation)
    target = as_target(y_validation, X_validation, "y_validation")
    errors = path.deviances(rows, Response(target))
    if not np.isfinite(errors).all():
        raise InputError("X_validation holds NaN or infinity")
    labels = offer.labels(path.design)
    curve = {
        "k": path.k[1:],
        "added": [names.join(labels[block] for block in new) for new in path.added()[1:]],
        "r2_fit": 1 - path.rss[1:],
        "r2_validation": r2_score(target, errors)[1:],
    }
    return pd.DataFrame(curve, copy=False)


@one_pool()
def best_subsets(
    X: Table,
    y: ArrayLike,
    *,
    keep: Sequence[str | int] = (),
    max_size: int | None = None,
    whole_columns: bool = True,
    nodes: int = SUBSET_NODES,
) -> pd.DataFrame:
    """The best model of each size. `proven` is false where `nodes` ran out first.

    `keep` lists the columns, by name or position, that are in every model.
    """
    offer = _offer(X, y)
    by_position: dict[str | int, str] = dict(enumerate(offer.given))
    asked = [keep] if isinstance(keep, str) else keep
    wanted = [str(c) if str(c) in offer.given else by_position.get(c, str(c)) for c in asked]
    columns = offer.labels(offer.design)
    kept = tuple(columns.index(name) for name in names.resolve_all(wanted, columns, "keep"))
    if max_size is not None and max_size < len(kept):
        raise InputError(f"max_size is {max_size}, but `keep` lists {len(kept)} columns")
    design = replace(offer.design, kept=kept)
    path = select(
        "best_subset", design.searching(max_k=max_size, whole_columns=whole_columns, nodes=nodes)
    )
    labels = offer.labels(path.design)
    place = {name: position for position, name in enumerate([*labels, *offer.given])}
    return pd.DataFrame(
        {
            "size": path.k,
            "columns": [
                names.join(sorted((labels[block] for block in model), key=place.__getitem__))
                for model in path.models
            ],
            "terms": path.rank,
            **path.criteria(),
            "proven": [k not in path.unproven for k in path.k],
        }
    )


class _Offer(NamedTuple):
    design: Design
    given: list[str]  # the columns in the caller's order
    labels: Callable[[Design], list[str]]
    prepare: Callable[[Table], Rows]


def _offer(X: Table, y: ArrayLike) -> _Offer:
    if not isinstance(X, pd.DataFrame):
        matrix = as_matrix(X)
        given = [f"x{position}" for position in range(matrix.shape[1])]
        design = _factored(matrix, as_target(y, X))
        return _Offer(design, given, lambda _: given, lambda new: _rows(new, len(given)))

    X, given = _typed(X), [str(name) for name in X.columns]
    if len(set(given)) < len(given):
        raise InputError("X has two columns of the same name")
    if any(dtype.kind not in "fiub" for dtype in X.dtypes) or X.isna().any(axis=None):
        return _offer_prepared(X, y, given)
    order = sorted(range(len(given)), key=lambda position: precedence(given[position]))
    labels = [given[position] for position in order]
    return _Offer(
        _factored(as_matrix(X)[:, order], as_target(y, X)),
        given,
        lambda _: labels,
        lambda new: _rows(_aligned(new, X.columns), len(given))[:, order],
    )


def _offer_prepared(X: pd.DataFrame, y: ArrayLike, given: list[str]) -> _Offer:
    """A table with levels, dates or gaps is prepared as the workflow prepares it."""
    levelled = [n for n, dtype in zip(given, X.dtypes, strict=True) if dtype.kind not in "fiubM"]
    numeric = [name for name in given if name not in levelled]

    def parsed(table: Table, target: Any) -> Excerpt:
        cells = _typed(pd.DataFrame(_aligned(table, X.columns))).set_axis(given, axis=1)
        cells = parse_cells(cells.reset_index(drop=True), as_text=levelled, as_values=numeric)
        return Excerpt.of(cells.assign(**{TARGET: target}))

    frame = parsed(X, as_target(y, X))
    settings = Columns(numeric=[*numeric, TARGET], nominal=levelled, split=Split(independent=True))
    schema = infer(frame, Target(TARGET), settings, pd.DataFrame(index=frame.index))
    prepared = Prepared.of(Sample.of(frame, schema), Method(min_level_rows=1))
    return _Offer(
        prepared.design,
        given,
        prepared.block_names,
        lambda new: prepared.held_out(Sample.of(parsed(new, np.nan), schema))[0],
    )


def _typed(table: pd.DataFrame) -> pd.DataFrame:
    """Numbers held as objects are numbers, and so are flags."""
    if all(dtype.kind in "fiu" for dtype in table.dtypes):
        return table
    table = plain(table.infer_objects())
    return table.apply(lambda c: c.astype(float) if c.dtype.kind == "b" else c)


def _aligned(table: Table, columns: pd.Index) -> Table:
    if not isinstance(table, pd.DataFrame) or table.columns.equals(columns):
        return table
    if (absent := columns.difference(table.columns)).size:
        raise InputError(f"X_validation has no column {absent[0]!r}")
    return table[columns]


def _rows(table: Table, width: int) -> np.ndarray:
    return as_matrix(table, "X_validation", width)


def _factored(X: np.ndarray, y: np.ndarray) -> Design:
    with np.errstate(invalid="ignore", over="ignore"):  # refused by Problem.of, in plain words
        return Design.of(X, y)
