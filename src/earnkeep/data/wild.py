"""Wild values: the few that lie beyond a wide empty stretch, as typing errors do."""

import numpy as np

FEW, SHARE = 3, 0.01  # the most wild values at one end: the larger of the two
WILD = 3.0  # times as far from the median as the next value
ROWS_A_WILD_ONE = 8
USUAL_REACH = 1.5  # interquartile ranges, which count as reached whatever the rows happen to be


def most_wild(rows: int) -> int:
    return min(max(FEW, int(SHARE * rows)), rows // ROWS_A_WILD_ONE)


def fences(ordered: np.ndarray, ratio: float = WILD) -> tuple[np.ndarray, np.ndarray]:
    """The lowest and highest value that is not wild, for each sorted line with its gaps last."""
    present = np.count_nonzero(~np.isnan(ordered), axis=1)[:, None]
    last = np.maximum(present - 1, 0)

    def at(ranks: np.ndarray) -> np.ndarray:
        return np.take_along_axis(ordered, np.clip(ranks, 0, last), axis=1)

    median, usual = at(last // 2), USUAL_REACH * (at(last - last // 4) - at(last // 4))
    steps = np.arange(most_wild(ordered.shape[1]) + 1)

    def innermost(inwards: np.ndarray) -> np.ndarray:
        reach = np.abs(inwards - median)
        inner = np.maximum(reach[:, 1:], usual)
        leaps = (reach[:, :-1] > ratio * inner) & (inner > 0)
        wild = (steps[1:] * (leaps & (steps[1:] * ROWS_A_WILD_ONE <= present))).max(1, initial=0)
        return inwards[np.arange(len(wild)), wild]

    return innermost(at(steps + 0 * last)), innermost(at(last - steps))


def tamed(values: np.ndarray, offset: np.ndarray | None = None) -> np.ndarray:
    """`values`, with the wild ones moved to the nearest that is not.

    Given the logarithm of its exposure, a count is wild only if its rate is too.
    """
    low, high = fences(np.sort(values)[None])
    if offset is None or not np.ptp(offset):
        return np.clip(values, low, high)
    most = high * np.exp(offset - np.median(offset[values == high])).clip(1)
    return np.where(values > WILD * most, most, values)
