"""What a report is about, in the words that each part of it uses."""

from typing import NamedTuple

from earnkeep.model.families import FAMILIES, Family
lazy from earnkeep.data.target import Target

BASELINES = {
    "boosting": "gradient boosting",
    "all_columns": "lines in every column",
    "ridge": "ridge on every column",
    "mean": "the mean alone",
}


class Subject(NamedTuple):
    source: str
    target: str
    family: Family
    transform: str | None = None
    outcome: str | None = None  # of a yes/no target: the level whose probability is predicted
    exposure: str | None = None

    @classmethod
    def of(cls, name: str, target: Target, transform: str | None, is_synthetic: bool) -> Subject:
        source = f"{name} (synthetic data)" if is_synthetic else name
        outcome = target.outcomes[1] if target.outcomes else None
        family = FAMILIES[target.family]
        return cls(source, target.name, family, transform, outcome, target.exposure)

    @property
    def score(self) -> str:
        return self.family.score_name

    @property
    def predicted(self) -> str:
        """What follows "to predict"."""
        return self.target if self.outcome is None else f"whether {self.target} is {self.outcome}"
