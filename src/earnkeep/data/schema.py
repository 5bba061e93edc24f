"""The columns of a table as the studies know them."""

from dataclasses import asdict, dataclass, field, replace
from typing import Any, Self

from earnkeep.data.column import USABLE, Column
from earnkeep.data.gap_codes import GapCode
from earnkeep.data.groups import Groups
from earnkeep.data.roster import Roster
from earnkeep.data.target import Target


@dataclass(frozen=True)
class Schema:
    target: str
    transform: str | None
    derived: dict[str, str]
    columns: list[Column]  # all but the target, in the table's order
    candidates: list[str]  # those on offer to the selectors, usable or not
    keep: list[str]
    dates: list[str]  # dropped ones too, since a formula may read them
    notes: dict[str, str]
    family: str = "normal"
    outcomes: list[str] | None = None  # of a yes/no target: the levels that 0 and 1 stand for
    weight: str | None = None
    exposure: str | None = None
    codes: list[GapCode] = field(default_factory=list)
    groups: Groups | None = None  # those of `split.by`, or else any that were found

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_json(cls, saved: dict[str, Any]) -> Self:
        return replace(
            cls(**saved),
            columns=[Column(**column) for column in saved["columns"]],
            codes=[GapCode(**code) for code in saved["codes"]],
            groups=saved["groups"] and Groups(**saved["groups"]),
        )

    @property
    def gap_codes(self) -> dict[str, tuple[float, ...]]:
        """As `without_codes` takes them. Dropped columns have them too, if a formula reads them."""
        return {column.name: column.gap_codes for column in self.columns if column.gap_codes}

    @property
    def predicted(self) -> Target:
        return Target(self.target, self.family, self.outcomes, self.weight, self.exposure)

    @property
    def roster(self) -> Roster:
        aside = {c.name: None if c.kind in USABLE else self.notes[c.name] for c in self.columns}
        return Roster(self.target, aside)
