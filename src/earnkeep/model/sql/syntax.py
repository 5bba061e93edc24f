"""The pieces of portable SQL. Users' names and levels enter it only through this module."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

LONGEST_SUM = 50  # each term deepens the tree, and databases stop at a depth of 1,000


class Value(NamedTuple):
    """A number for each row. It may be worked out only once no test in `gaps` holds, in order."""

    text: str
    gaps: tuple[str, ...] = ()
    stamp: str = ""  # of a column of dates: its cell as ISO text


def identifier(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def string(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def number(value: float) -> str:
    """Without an exponent it would be an integer or a DECIMAL, which truncate or overflow."""
    text = repr(float(value) + 0.0).removesuffix(".0")
    return text if "e" in text else f"{text}e0"


def double(text: str) -> str:
    return f"CAST({text} AS DOUBLE PRECISION)"


def case(branches: Iterable[tuple[str, str]], otherwise: str, subject: str = "") -> str:
    lines = [f"WHEN {when} THEN {then}" for when, then in branches]
    if not lines:
        return otherwise
    body = indented("\n".join([*lines, f"ELSE {otherwise}"]))
    return f"CASE{subject and ' '}{subject}\n{body}\nEND"


def total(terms: Sequence[str]) -> str:
    if len(terms) > LONGEST_SUM:
        starts = range(0, len(terms), LONGEST_SUM)
        return total([total(terms[start : start + LONGEST_SUM]) for start in starts])
    body = indented("\n+ ".join(terms))
    return f"(\n{body}\n)"


def indented(text: str) -> str:
    """The text is tidied on reading, so no name or level holds a line break."""
    return "  " + text.replace("\n", "\n  ")
