"""The folds of cross-validation."""

import math
from collections.abc import Iterator

from earnkeep.config import Method
from earnkeep.data.sample import Sample
from earnkeep.data.studied import studied


def folds(
    sample: Sample, method: Method, repeats: int | None = None
) -> Iterator[tuple[Sample, Sample]]:
    """(fit, held out) pairs. By default they repeat until `enough_rows` have been predicted."""
    settings = method.cross_validation
    sample = studied(sample.in_file_order(), method)
    repeats = repeats or min(settings.repeats, math.ceil(settings.enough_rows / len(sample)))
    for inner, held in sample.structure.folds(settings.folds, repeats, settings.seed):
        yield sample.take(inner), sample.take(held)
