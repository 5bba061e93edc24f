"""A warning as data. Words are made from it last, and no logic reads them."""

from collections.abc import Iterable, Mapping, Sequence
from enum import StrEnum, auto
from typing import Any, NamedTuple, Self

MOST_ROWS = 100


class Concern(StrEnum):
    """The kinds of finding, the most harmful first."""

    LEAK = auto()
    NEARLY_EXACT = auto()
    NO_BETTER_THAN_MEAN = auto()
    DRIFT = auto()
    KNOWN_GROUPS = auto()  # the score would not hold for new ones
    FEW_ROWS_MAKE_SCORE = auto()
    DOMINANT_ROW = auto()
    COPIES = auto()
    ENCODING = auto()
    GAP_CODE = auto()
    WILD_VALUES = auto()
    GROUPS = auto()
    RANGES_TOO_NARROW = auto()
    IMPOSSIBLE = auto()
    BIAS = auto()
    ADVICE = auto()
    CURVED = auto()
    BOOSTING_BETTER = auto()
    RIDGE_BETTER = auto()
    UNSTABLE = auto()
    REVERSAL = auto()
    UNPROVEN = auto()
    SEARCH_CUT_SHORT = auto()
    ODD_CELLS = auto()
    LIMITS = auto()
    FLAGS = auto()
    SHORT_YEARS = auto()
    SUMMARY_ROWS = auto()
    NO_TARGET = auto()
    NO_WEIGHT = auto()
    GAP_MARKS = auto()
    REPEATED_HEADER = auto()
    ROW_NAMES = auto()
    FEW_TEST_ROWS = auto()  # so the cross-validated score leads


HARM = {kind: rank for rank, kind in enumerate(Concern)}
# earnkeep has dealt with these. The reader is told, and need not beware.
HANDLED = {Concern.COPIES, Concern.GAP_CODE, Concern.WILD_VALUES, Concern.GROUPS} | {
    kind for kind in Concern if HARM[kind] >= HARM[Concern.ODD_CELLS]
}


class Finding(NamedTuple):
    kind: Concern
    column: str  # or several, as result tables join them, or none
    rows: list[int]  # the first of them, as splits.csv numbers them
    figures: dict[str, Any]  # the arguments of its kind's wording

    @classmethod
    def of(cls, kind: Concern, column: str = "", rows: Sequence[int] = (), **figures: Any) -> Self:
        return cls(kind, column, list(rows[:MOST_ROWS]), figures)

    @classmethod
    def from_json(cls, saved: Mapping[str, Any]) -> Self:
        return cls(**{**saved, "kind": Concern(saved["kind"])})

    def to_json(self) -> dict[str, Any]:
        return self._asdict() | {"kind": self.kind.value}


def by_harm(findings: Iterable[Finding]) -> list[Finding]:
    return sorted(findings, key=lambda finding: HARM[finding.kind])


def together(findings: Iterable[Finding]) -> list[Finding]:
    """By harm, with what the reader did to a column's training and test cells as one finding."""
    found: dict[Any, Finding] = {}
    for position, finding in enumerate(findings):
        key = (finding.kind, finding.column) if "cells" in finding.figures else position
        if first := found.get(key):
            count = first.figures["count"] + finding.figures["count"]
            rows = sorted(first.rows + finding.rows)[:MOST_ROWS]
            finding = first._replace(rows=rows, figures=first.figures | {"count": count})
        found[key] = finding
    return by_harm(found.values())
