"""A model's columns as numbers in SQL: the table's own, and those that formulas derive."""

import ast
from collections.abc import Sequence

from earnkeep import names
from earnkeep.config import Read
from earnkeep.data import derived
from earnkeep.model.fitted import Model
from earnkeep.model.sql import dates
from earnkeep.model.sql.syntax import Value, double, identifier, number, string
from earnkeep.reading.spelling import PLAIN_NUMBER

# A cell of nothing but these is blank, NA, NULL, NaN or infinite. That is shorter than a list of
# the words, and DuckDB makes a join of each long IN.
IN_GAPS = " #-/AILNUafilntuy"
# Each operation, and when it has no finite result. Databases raise an error there.
OPERATIONS: dict[str | type, tuple[str, ...]] = {
    ast.Add: ("({0} + {1})",),
    ast.Sub: ("({0} - {1})",),
    ast.Mult: ("({0} * {1})",),
    ast.Div: ("({0} / {1})", "{1} = 0"),
    ast.FloorDiv: ("FLOOR({0} / {1})", "{1} = 0"),
    ast.Mod: ("({0} - {1} * FLOOR({0} / {1}))", "{1} = 0"),
    ast.Pow: ("POWER({0}, {1})", "{0} < 0 AND {1} <> FLOOR({1}) OR {0} = 0 AND {1} < 0"),
    ast.USub: ("(- {0})",),
    ast.UAdd: ("{0}",),
    "abs": ("ABS({0})",),
    "sqrt": ("SQRT({0})", "{0} < 0"),
    "log": ("LN({0})", "{0} <= 0"),
    "log1p": ("LN(1 + {0})", "{0} <= -1"),
    "log10": ("LOG10({0})", "{0} <= 0"),
    "exp": ("EXP({0})", "{0} > 709.78e0"),
    "sin": ("SIN({0})",),
    "cos": ("COS({0})",),
    "floor": ("FLOOR({0})",),
    "ceil": ("CEIL({0})",),
    # A half goes to the even number, as in NumPy. ROUND takes it away from zero.
    "round": (
        "CASE {0} - FLOOR({0}) WHEN 0.5e0 THEN 2 * FLOOR({0} / 2 + 0.5e0)"
        " ELSE FLOOR({0} + 0.5e0) END",
    ),
    "min": ("CASE WHEN {0} < {1} THEN {0} ELSE {1} END",),
    "max": ("CASE WHEN {0} > {1} THEN {0} ELSE {1} END",),
}
CALENDAR = {"year": dates.year, "month": dates.month, "weekday": dates.weekday}


class Columns:
    def __init__(self, model: Model) -> None:
        self.model = model
        self.missing = ["", *Read(**model.read).missing]

    def text(self, name: str) -> str:
        """Every type can be cast to text, so this is how the expression fits them all."""
        return f"CAST({identifier(name)} AS TEXT)"

    def value(self, name: str) -> Value:
        model = self.model
        name = names.find(name, [*model.formulas, *model.inputs]) or name
        codes = list(model.codes.get(name, ()))
        if name in model.noise:
            return Value(number(0))
        if name in model.formulas:
            value = self._translated(*derived.parse(name, model.formulas[name]))
        else:
            text, words = self.text(name), [word for word in self.missing if word.strip(IN_GAPS)]
            gaps = (
                f"COALESCE(LTRIM({text}, {string(IN_GAPS)}), '') = ''",
                *(f"{text} = {string(word)}" for word in words),
            )
            if names.find(name, model.dates):
                return Value(dates.days(text), gaps, stamp=text)
            value = Value(double(identifier(name)), gaps)
            codes += [float(word) for word in words if PLAIN_NUMBER.fullmatch(word)]
        return Value(value.text, (*value.gaps, *(f"{value.text} = {number(c)}" for c in codes)))

    def _translated(self, node: ast.expr, quoted: dict[str, str]) -> Value:
        def of(*nodes: ast.expr) -> list[Value]:
            return [self._translated(each, quoted) for each in nodes]

        match node:
            case ast.Name(id=word):
                return self.value(quoted.get(word, word))
            case ast.Constant(value=int() | float() as constant):
                return Value(number(constant))
            case ast.BinOp(left, operator, right):
                return _applied(type(operator), of(left, right))
            case ast.UnaryOp(operator, operand):
                return _applied(type(operator), of(operand))
            case ast.Call(ast.Name(id=function), arguments):
                return _called(function, of(*arguments))
        raise AssertionError("a model's formulas are checked when it is made or loaded")


def _called(function: str, values: list[Value]) -> Value:
    if function in CALENDAR:
        return Value(CALENDAR[function](values[0]), values[0].gaps)
    if function == "round" and len(values) == 2:
        unit = _applied(ast.Pow, [Value(number(10)), values[1]])
        whole = _applied("round", [_applied(ast.Mult, [values[0], unit])])
        return _applied(ast.Div, [whole, unit])
    return _applied(function, values)


def _applied(operation: str | type, values: Sequence[Value]) -> Value:
    text, *faults = (form.format(*(v.text for v in values)) for form in OPERATIONS[operation])
    return Value(text, tuple(dict.fromkeys([*(gap for v in values for gap in v.gaps), *faults])))
