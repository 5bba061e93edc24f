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
    def model(self) -> Model: ...
    def predict(self, held: Sample) -> np.ndarray: ...
    def shorter(self) -> Iterator["Choice"]: ...
    def along_path(self, held: Sample) -> list[np.ndarray]: ...


def decide(
    sample: Sample, decision: Decision, method: Method, parts: tuple[Sample, Sample] | None = None
) -> Choice:
    if not is_shaped(decision, method):
        return plain_choice(sample, decision, method, parts)
    if decision.max_k is not None and decision.max_k < (forced := len(sample.schema.keep)):
        raise InputError(f"max_k is {decision.max_k}, but `keep` alone takes {forced}")
    return Shaped.start(sample, as_decided(decision, method), decision.max_k).grown()


def is_shaped(decision: Decision, method: Method) -> bool:
    """Shapes and shrinkage go with forward selection of whole columns, of any number."""
    is_forward = decision.selectors == ["forward"] and decision.k is None
    return decision.rule == "screened" and is_forward and as_decided(decision, method).whole_columns


def as_decided(decision: Decision, method: Method) -> Method:
    """With what the decision sets for itself."""
    own = decision.model_dump(include={"noise_q", "whole_columns", "shapes"}, exclude_none=True)
    return method.model_copy(update=own)
