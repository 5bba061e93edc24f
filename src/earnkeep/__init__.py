"""Which columns of a table earn their keep in a linear model."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from earnkeep.analysis import Analysis, analyze
    from earnkeep.api import best_subsets, k_curve, least_squares
    from earnkeep.errors import InputError
    from earnkeep.estimators.main import Classifier, Regressor
    from earnkeep.estimators.selector import Selector
    from earnkeep.model.fitted import Model

__all__ = [
    "Analysis",
    "Classifier",
    "InputError",
    "Model",
    "Regressor",
    "Selector",
    "analyze",
    "best_subsets",
    "k_curve",
    "least_squares",
]

# Loaded on first use, so that a job imports only what it needs.
_HOMES = {
    "Analysis": "analysis",
    "analyze": "analysis",
    "InputError": "errors",
    "Model": "model.fitted",
    "Classifier": "estimators.main",
    "Regressor": "estimators.main",
    "Selector": "estimators.selector",
}


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module 'earnkeep' has no attribute {name!r}")
    return getattr(import_module(f"earnkeep.{_HOMES.get(name, 'api')}"), name)
