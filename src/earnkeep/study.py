"""What every study returns."""

import math
from collections.abc import Callable, Mapping
from functools import wraps
from typing import Any, NamedTuple

lazy import pandas as pd

from earnkeep.errors import LeftOut


class Study(NamedTuple):
    tables: Mapping[str, Any]  # each a DataFrame, or its rows as dicts
    facts: dict[str, Any]


def study[**Arguments](
    **headers: str,
) -> Callable[[Callable[Arguments, Study]], Callable[Arguments, Study]]:
    """Give a study's tables these columns. If it is left out they are empty, and facts say why."""

    def decorate(compute: Callable[Arguments, Study]) -> Callable[Arguments, Study]:
        @wraps(compute)
        def run(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Study:
            try:
                tables, facts = compute(*args, **kwargs)
            except LeftOut as reason:
                tables, facts = {}, {"left_out": str(reason)}
            framed = {
                name: pd.DataFrame(tables.get(name), columns=header.split()).reset_index(drop=True)
                for name, header in headers.items()
            }
            return Study(framed, facts)

        return run

    return decorate


def plain(value: Any) -> Any:
    """NumPy's values as Python's, and null for what is not a number."""
    if isinstance(value, dict):
        return {str(key): plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    if hasattr(value, "tolist"):
        return plain(value.tolist())
    return None if isinstance(value, float) and not math.isfinite(value) else value
