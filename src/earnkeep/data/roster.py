"""The columns that a setting may name. Imports stay light: Snakemake's own process loads this."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from earnkeep import names
from earnkeep.errors import InputError

NAMING = ("base", "ladder", "twins", "offers", "examples")


class Roster(NamedTuple):
    target: str
    columns: dict[str, str | None]  # each with the reason why it is set aside, if it is

    def usable(self, wanted: list[str], setting: str) -> list[str]:
        """The columns that a setting names; any that was set aside is refused with the reason."""
        if any(names.find(name, [*self.columns, self.target]) == self.target for name in wanted):
            raise InputError(f"{setting}: {self.target!r} is the target")
        found = names.resolve_all(wanted, self.columns, setting)
        for name in found:
            if self.columns[name] and any(names.find(w, self.columns) == name for w in wanted):
                raise InputError(f"{setting}: {name!r} is set aside: {self.columns[name]}")
        return [name for name in found if not self.columns[name]]

    def check(self, settings: Mapping[str, Any]) -> None:
        """Refuse any name in the `NAMING` settings that fits no column."""
        for key in ("base", "ladder"):
            self.usable(settings[key] or [], key)
        for key in ("twins", "offers"):
            for name, wanted in (settings[key] or {}).items():
                self.usable(wanted, f"{key}.{name}")
        for example in settings["examples"]:
            names.resolve_all(example, [self.target, *self.columns], "examples")
