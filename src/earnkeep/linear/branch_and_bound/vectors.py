"""Small loops that allocate nothing."""

import numpy as np

from earnkeep.linear.branch_and_bound.compiling import compiled


@compiled
def dot(left: np.ndarray, right: np.ndarray) -> float:
    total = 0.0
    for i in range(len(left)):
        total += left[i] * right[i]
    return total


@compiled
def subtract(vector: np.ndarray, multiple: float, other: np.ndarray) -> None:
    for i in range(len(vector)):
        vector[i] -= multiple * other[i]


@compiled
def copy_into(source: np.ndarray, destination: np.ndarray) -> None:
    for i in range(len(source)):
        destination[i] = source[i]


@compiled
def copy_rows(source: np.ndarray, destination: np.ndarray) -> None:
    for row in range(len(source)):
        copy_into(source[row], destination[row])


@compiled
def clear(vector: np.ndarray) -> None:
    for i in range(len(vector)):
        vector[i] = 0


@compiled
def remove(ascending: np.ndarray, value: int) -> None:
    for i in range(len(ascending) - 1):
        if ascending[i] >= value:
            ascending[i] = ascending[i + 1]


@compiled
def sum_smallest(values: np.ndarray, sums: np.ndarray) -> None:
    """Set sums[d] to the sum of the d smallest values, none of which is negative."""
    clear(sums)
    # Sorting by counting has no branches to mispredict. Equal values land on the same place.
    for value in values:
        place = 1
        for i in range(len(values)):
            place += values[i] < value
        sums[place] = value
    value = 0.0
    for count in range(1, len(values) + 1):
        value = max(value, sums[count])
        sums[count] = sums[count - 1] + value
