"""A decision from start to end: choose, and fit what was chosen."""

from collections.abc import Iterator
from typing import Protocol

import numpy as np

from earnkeep.config import Decision, Method
from earnkeep.data.sample import Sample
from earnkeep.errors import InputError
from earnkeep.model.fitted import Model
from earnkeep.selection.plain import plain_choice
from earnkeep.selection.screened.shaped import Shaped


class Choice(Protocol):
    """Predictions are in the target's units."""

    @property
    def columns(self) -> list[str]: ...
    @property
    def tames(self) -> bool:
        """Whether wild targets are taken for slips, which should then decide no comparison."""

    @property
    def model(self) -> Model: ...
    def predict(self, held: Sample) -> np.ndarray: ...
    def shorter(self) -> Iterator[Choice]: ...


def decide(
    sample: Sample, decision: Decision, method: Method, parts: tuple[Sample, Sample] | None = None
) -> Choice:
    if not is_shaped(decision, method):
        return plain_choice(sample, decision, method, parts)
    if decision.max_k is not None and decision.max_k < (forced := len(sample.schema.keep)):
        raise InputError(f"max_k is {decision.max_k}, but `keep` alone takes {forced}")
    return Shaped.start(sample, as_decided(decision, method), decision.max_k).grown()


def check_kept(choice: Choice, sample: Sample, method: Method) -> None:
    if absent := [name for name in sample.schema.keep if name not in choice.columns]:
        raise InputError(
            f"keep: {absent[0]!r} cannot be in a model. It is constant or free text, or its weight"
            f" would rest on fewer than {method.min_level_rows} rows (`min_level_rows`)."
        )


def is_shaped(decision: Decision, method: Method) -> bool:
    """Shapes and shrinkage go with forward selection of whole columns, of any number."""
    is_forward = decision.selectors == ["forward"] and decision.k is None
    return decision.rule == "screened" and is_forward and as_decided(decision, method).whole_columns


def as_decided(decision: Decision, method: Method) -> Method:
    """With what the decision sets for itself."""
    own = decision.model_dump(include={"noise_q", "whole_columns", "shapes"}, exclude_none=True)
    return method.model_copy(update=own)
