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


def best_time(
    function: Callable[[], Any], repeats: int = 1, clock: Callable[[], float] = time.perf_counter
) -> tuple[float, Any]:
    """The shortest time over `repeats` calls, and the last call's result."""
    times = []
    for _ in range(repeats):
        start = clock()
        result = function()
        times.append(clock() - start)
    return min(times), result
