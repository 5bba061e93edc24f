"""What every benchmark shares: a stopwatch and the row that it reports."""

import time
from collections.abc import Callable
from typing import Any, NamedTuple


class Comparison(NamedTuple):
    work: str
    peer: str
    ours: float
    theirs: float
    in_bytes: bool = False  # or else in seconds


def best_time(function: Callable[[], Any], repeats: int = 1) -> tuple[float, Any]:
    """The shortest wall time over `repeats` calls, and the last call's result."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        result = function()
        times.append(time.perf_counter() - start)
    return min(times), result
