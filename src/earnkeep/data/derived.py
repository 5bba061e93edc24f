"""Derived columns: arithmetic and a few named functions, a row at a time."""

import ast
import keyword
import re
from collections.abc import Callable, Collection, Mapping
from typing import Any

import numpy as np
import pandas as pd
from simpleeval import InvalidExpression, SimpleEval

from earnkeep import names
from earnkeep.errors import InputError

DAY = np.timedelta64(1, "D")
EPOCH = np.datetime64("1970-01-01")


def _calendar(part: str) -> Callable[[np.ndarray], np.ndarray]:
    return lambda days: getattr(pd.to_datetime(np.floor(days), unit="D"), part).to_numpy(float)


FUNCTIONS: dict[str, Callable[..., Any]] = {
    # Wrapped, since a further argument to a NumPy function is where it writes its result.
    "abs": lambda x: np.abs(x),
    "sqrt": lambda x: np.sqrt(x),
    "log": lambda x: np.log(x),
    "log1p": lambda x: np.log1p(x),
    "log10": lambda x: np.log10(x),
    "exp": lambda x: np.exp(x),
    "sin": lambda x: np.sin(x),
    "cos": lambda x: np.cos(x),
    "floor": lambda x: np.floor(x),
    "ceil": lambda x: np.ceil(x),
    "round": lambda x, digits=0: np.round(x, int(digits)),
    "min": lambda x, y: np.minimum(x, y),
    "max": lambda x, y: np.maximum(x, y),
    "year": _calendar("year"),
    "month": _calendar("month"),
    "weekday": _calendar("day_of_week"),
}
OPERATORS = {
    ast.Add: np.add,
    ast.Sub: np.subtract,
    ast.Mult: np.multiply,
    ast.Div: np.divide,
    ast.FloorDiv: np.floor_divide,
    ast.Mod: np.mod,
    ast.Pow: np.power,
    ast.USub: np.negative,
    ast.UAdd: np.positive,
}
SYNTAX = (ast.Name, ast.BinOp, ast.UnaryOp, ast.Call)
QUOTED = re.compile(r"`([^`]+)`")


def as_numbers(cells: pd.Series) -> np.ndarray:
    """A column of numbers as it is, and one of dates as days since 1970."""
    if cells.dtype.kind == "M":
        return (cells.to_numpy() - EPOCH) / DAY
    if cells.dtype.kind == "f":
        return cells.to_numpy()
    numbers = pd.to_numeric(cells, errors="coerce").to_numpy(float, na_value=np.nan)
    if (odd := cells[~np.isfinite(numbers) & cells.notna()]).size:
        raise InputError(
            f"column {cells.name!r} should hold numbers or dates,"
            f" but data row {odd.index[0] + 1} holds {odd.iloc[0]!r}"
        )
    return numbers


def quote(column: str) -> str:
    """A column's name as a formula spells it."""
    return column if column.isidentifier() and not keyword.iskeyword(column) else f"`{column}`"


def inputs(name: str, formula: str) -> list[str]:
    """The columns that a formula reads, as it spells them."""
    tree, quoted = parse(name, formula)
    called = {node.func for node in ast.walk(tree) if isinstance(node, ast.Call)}
    read = [node.id for node in ast.walk(tree) if isinstance(node, ast.Name) and node not in called]
    return list(dict.fromkeys(quoted.get(word, word) for word in read))


def behind(columns: Collection[str], formulas: Mapping[str, str]) -> dict[str, str]:
    """The formulas that `columns` depend on, in their order."""
    needed, found = set(columns), {}
    for name, formula in reversed(list(formulas.items())):
        if names.find(name, needed):
            found[name] = formula
            needed.update(inputs(name, formula))
    return dict(reversed(found.items()))


def with_derived(
    frame: pd.DataFrame, formulas: Mapping[str, str], others: Collection[str] = ()
) -> pd.DataFrame:
    """`frame` and a column for each formula. A result that is not finite is a gap.

    `others` names the table's columns, where `frame` has only those that are read.
    """
    for name, formula in formulas.items():
        for word in inputs(name, formula):
            names.resolve(word, dict.fromkeys([*others, *frame.columns]), f"derived.{name}")
        if name in frame or name in others:
            raise InputError(f"derived.{name}: the table already has a column of that name")
        frame = pd.concat([frame, evaluate(name, formula, frame).rename(name)], axis=1)
    return frame


def evaluate(name: str, formula: str, frame: pd.DataFrame) -> pd.Series:
    tree, quoted = parse(name, formula)

    def column(node: ast.Name) -> np.ndarray:
        wanted = quoted.get(node.id, node.id)
        return as_numbers(frame[names.resolve(wanted, frame.columns, f"derived.{name}")])

    evaluator = SimpleEval(operators=OPERATORS, functions=FUNCTIONS, names=column)
    evaluator.nodes = {kind: evaluator.nodes[kind] for kind in SYNTAX} | {ast.Constant: _number}
    try:
        with np.errstate(all="ignore"):
            values = evaluator.eval(formula, previously_parsed=tree)
    except InputError:
        raise
    except (InvalidExpression, TypeError, ValueError, OverflowError, RecursionError) as error:
        raise _refusal(name, formula) from error
    return pd.Series(np.where(np.isfinite(values), values, np.nan), index=frame.index, dtype=float)


def parse(name: str, formula: str) -> tuple[ast.expr, dict[str, str]]:
    """A formula's tree, and the column behind each name in it that was in backticks."""
    quoted: dict[str, str] = {}

    def stand_in(match: re.Match[str]) -> str:
        quoted[word := f"quoted__{len(quoted)}"] = match[1]
        return word

    try:
        return ast.parse(QUOTED.sub(stand_in, formula).strip(), mode="eval").body, quoted
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        raise _refusal(name, formula) from error


def _number(node: Any) -> np.float64:
    if type(node.value) not in (int, float):
        raise TypeError(node.value)
    return np.float64(node.value)


def _refusal(name: str, formula: str) -> InputError:
    return InputError(
        f"derived.{name}: cannot evaluate {formula!r}. A formula may hold numbers, columns"
        f" (in `backticks` if the name has dots or spaces), + - * / // % ** and the functions"
        f" {', '.join(FUNCTIONS)}."
    )
