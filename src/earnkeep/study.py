"""What every study returns."""

from collections.abc import Callable
from functools import wraps
from typing import Any, NamedTuple, ParamSpec

import pandas as pd

from earnkeep.errors import LeftOut

Arguments = ParamSpec("Arguments")


class Study(NamedTuple):
    tables: dict[str, Any]  # each a DataFrame, or its rows as dicts
    facts: dict[str, Any]


def study(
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
                name: pd.DataFrame(tables.get(name), columns=header.split())
                for name, header in headers.items()
            }
            return Study(framed, facts)

        return run

    return decorate
