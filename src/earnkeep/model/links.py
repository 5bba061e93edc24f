"""The scales on which effects add up, and the way back to the target's units."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

LARGEST_EXPONENT = 300.0
SUREST_LOGIT = 30.0  # beyond it a probability rounds to 0 or 1


@dataclass(frozen=True)
class Link:
    name: str
    forward: Callable[[np.ndarray], np.ndarray]
    inverse: Callable[[np.ndarray], np.ndarray]

    def __reduce__(self) -> str:
        """There is one of each, so a pickle holds only its name."""
        return self.name.upper()


IDENTITY = Link("identity", lambda mean: mean, lambda linear: linear)
ROOT = Link("root", np.sqrt, lambda linear: np.square(np.maximum(linear, 0)))
LOG = Link("log", np.log, lambda linear: np.exp(np.minimum(linear, LARGEST_EXPONENT)))
LOGIT = Link(
    "logit",
    lambda mean: np.log(mean / (1 - mean)),
    lambda linear: 1 / (1 + np.exp(-np.clip(linear, -SUREST_LOGIT, SUREST_LOGIT))),
)
LINKS = {link.name: link for link in (IDENTITY, ROOT, LOG, LOGIT)}
