"""The columns of a table as the studies know them."""

from dataclasses import asdict, dataclass, replace
from typing import Any, Self

from earnkeep import names
from earnkeep.errors import InputError
from earnkeep.table.column import USABLE, Column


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

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_json(cls, saved: dict[str, Any]) -> Self:
        schema = cls(**saved)
        return replace(schema, columns=[Column(**column) for column in saved["columns"]])

    def among_candidates(self, columns: list[str]) -> list[str]:
        """`columns` without any noise columns."""
        candidates = set(self.candidates)
        return [name for name in columns if name in candidates]

    def usable(self, wanted: list[str], setting: str) -> list[str]:
        """The columns that a setting names; any that was set aside is refused with the reason."""
        kinds = {column.name: column.kind for column in self.columns}
        if any(names.find(name, [*kinds, self.target]) == self.target for name in wanted):
            raise InputError(f"{setting}: {self.target!r} is the target")
        found = names.resolve_all(wanted, kinds, setting)
        for name in found:
            if kinds[name] not in USABLE and any(names.find(w, kinds) == name for w in wanted):
                raise InputError(f"{setting}: {name!r} is set aside: {self.notes[name]}")
        return [name for name in found if kinds[name] in USABLE]

    def check(self, settings: dict[str, Any]) -> dict[str, list[str]]:
        """The columns behind each study's setting; a name that fits none is refused."""
        lists = {key: settings[key] for key in ("base", "ladder") if settings[key]}
        for key in ("twins", "offers"):
            lists |= {f"{key}.{name}": wanted for name, wanted in (settings[key] or {}).items()}
        known = [self.target, *(column.name for column in self.columns)]
        for example in settings["examples"]:
            names.resolve_all(example, known, "examples")
        return {setting: self.usable(wanted, setting) for setting, wanted in lists.items()}
