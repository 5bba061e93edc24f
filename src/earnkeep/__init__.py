"""Which columns of a table earn their keep in a linear model."""

lazy from earnkeep.analysis import Analysis, analyze
lazy from earnkeep.api import best_subsets, k_curve, least_squares
lazy from earnkeep.errors import InputError
lazy from earnkeep.estimators.main import Classifier, Regressor
lazy from earnkeep.estimators.selector import Selector
lazy from earnkeep.model.fitted import Model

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
