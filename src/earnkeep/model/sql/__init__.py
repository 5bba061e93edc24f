"""A model as one SQL expression, in the words that SQLite, DuckDB and PostgreSQL share.

It has no subquery, so it can stand wherever a value can. The price is that nothing can be named,
and much of the care here goes into writing a long part few times.
"""

from collections.abc import Iterator

import numpy as np

from earnkeep.model.axes import Knots
from earnkeep.model.effect import Effect
from earnkeep.model.fitted import Model
from earnkeep.model.links import LARGEST_EXPONENT, SUREST_LOGIT
from earnkeep.model.listing import ROUNDING, listed, without_rounding
from earnkeep.model.sql.columns import Columns
from earnkeep.model.sql.lookups import lookup
from earnkeep.model.sql.syntax import case, double, identifier, indented, number, total

# How each link is undone, and the sums beyond which it stands still.
UNDONE = {
    "identity": ("{}", -np.inf, np.inf),
    "root": ("POWER({}, 2)", 0.0, np.inf),
    "log": ("EXP({})", -700.0, LARGEST_EXPONENT),  # PostgreSQL refuses to underflow
    "logit": ("1 / (1 + EXP(-{}))", -SUREST_LOGIT, SUREST_LOGIT),
}


def sql(model: Model) -> str:
    columns, effects = Columns(model), listed(model)
    terms = [term for effect in effects for term in _terms(effect, columns)]
    linear = total([number(model.intercept), *terms])
    text = _mean(model, linear, *_reach(model.intercept, effects))
    if model.exposure:
        text = f"{text} * {double(identifier(model.exposure))}"
    return f"({text})\n"


def _terms(effect: Effect, columns: Columns) -> Iterator[str]:
    """A pair's table has a low rank, so it is a few products of one lookup for each side."""
    if len(effect.axes) == 1:
        yield lookup(effect.axes[0], effect.values, columns)
        return
    left, sizes, right = np.linalg.svd(effect.values, full_matrices=False)
    for at in np.flatnonzero(sizes > ROUNDING * sizes[0]):
        factors = map(without_rounding, (left[:, at] * sizes[at], right[at]))
        sides = zip(effect.axes, factors, strict=True)
        yield "\n* ".join(lookup(axis, factor, columns) for axis, factor in sides)


def _reach(intercept: float, effects: list[Effect]) -> tuple[float, float]:
    """Bounds on the sum, for any row."""
    if any(isinstance(axis, Knots) and axis.goes_on for e in effects for axis in e.axes):
        return -np.inf, np.inf
    return (
        intercept + sum(effect.values.min() for effect in effects),
        intercept + sum(effect.values.max() for effect in effects),
    )


def _mean(model: Model, linear: str, least: float, most: float) -> str:
    """`Model.mean`. Each limit repeats the sum, so those that no row can reach are left out."""
    undone, low, high = UNDONE[model.link.name]
    with np.errstate(divide="ignore", invalid="ignore"):  # a limit that the link cannot reach
        if model.floored:
            low = np.fmax(low, model.link.forward(np.array(-model.lift)))
        if model.ceiling is not None:
            high = np.fmin(high, model.link.forward(np.array(model.ceiling - model.lift)))
    limits = [(f"{linear} < {number(low)}", number(low))] if least < low else []
    limits += [(f"{linear} > {number(high)}", number(high))] if most > high else []
    text = undone.format(f"(\n{indented(case(limits, linear))}\n)" if limits else linear)
    return f"({text} + {number(model.lift)})" if model.lift else text
