"""Numbers and settings as a sentence gives them."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

lazy import yaml

from earnkeep.names import in_words

JOINERS = "\u200c\u200d"  # part of the spelling in Persian and Indian scripts


def r2(value: float, sign: bool = False) -> str:
    """Three decimals, or more where a small gain would otherwise read as zero."""
    if not math.isfinite(value):  # the rows that it was measured on share one target
        return "undefined"
    digits = 3 if abs(value) >= 0.001 or abs(value) < 1e-9 else min(1 - _magnitude(value), 6)
    return _minus(f"{value:{'+' * sign}z,.{digits}f}") if abs(value) < 1e6 else amount(value)


def score(value: float) -> str:
    """Unlike a gain, a score has no use for a fourth decimal."""
    return r2(round(value, 3))


def amount(value: float, sign: bool = False) -> str:
    """Three significant digits, or all of the whole part."""
    if value and not 1e-5 <= abs(value) < 1e13:
        return _minus(f"{value:{'+' * sign}.2e}")
    digits = max(2 - _magnitude(value), 0) if value else 0
    return _minus(f"{value:{'+' * sign},.{digits}f}")


def percent(share: float) -> str:
    """A whole percentage, but never 100% for what falls short of it."""
    if 0.995 <= share < 1:
        return f"{math.floor(share * 1000) / 10}%"
    return _minus(f"{share:z.0%}")


def interval(scores: Mapping[str, Any]) -> str:
    """The interval around a score, with a leading space; nothing if there is none."""
    if scores.get("score_low") is None:
        return ""
    return f" (95% interval {score(scores['score_low'])} to {score(scores['score_high'])})"


def exact(value: float) -> str:
    """A cell's number, so that it can be found in the table."""
    return _minus(f"{value:,.10g}")


def capital(text: str) -> str:
    """Unlike `str.capitalize`, this leaves the other letters alone."""
    return text[:1].upper() + text[1:]


def printable(text: str, instead: str = " ") -> str:
    """Without the control characters that a terminal would obey, and that an SVG may not hold."""
    return "".join(c if c.isprintable() or c in JOINERS else instead for c in text)


def first_of(named: Sequence[str], count: int, most: int = 4) -> str:
    """`a, b and 7 more`, where `named` are the first of `count`."""
    shown = list(named if count <= min(most, len(named)) else named[: most - 1])
    return in_words(shown + [f"{count - len(shown):,} more"] * (count > len(shown)), most)


def config_lines(settings: Mapping[str, Any]) -> str:
    """YAML with a line for each setting."""
    return "\n".join(f"{key}: {flow(value)}" for key, value in settings.items())


def flow(value: Any) -> str:
    """A value as YAML, on one line."""
    listed = yaml.safe_dump(
        [value], default_flow_style=True, allow_unicode=True, sort_keys=False, width=math.inf
    )
    return listed.strip()[1:-1]


def _magnitude(value: float) -> int:
    return math.floor(math.log10(abs(value)))


def _minus(text: str) -> str:
    return "−" + text[1:] if text.startswith("-") else text
