"""What Python callers pass gives the right result, or an error that names the cause."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from earnkeep import best_subsets, k_curve, least_squares

RANDOM = np.random.default_rng(0)
X = pd.DataFrame(RANDOM.normal(size=(40, 2)), columns=["a", "b"])
Y = 3 * X["a"] + RANDOM.normal(0, 0.01, 40)
FUNCTIONS = [least_squares, best_subsets, lambda X, y: k_curve(X, y, X, y)]


@pytest.mark.parametrize("function", FUNCTIONS)
@pytest.mark.parametrize(
    ("X", "y", "cause"),
    [
        (X, Y[::-1], "another order"),
        (np.ma.masked_greater(X.to_numpy(), 1), Y, "X has masked cells"),
        (X, np.ma.masked_greater(Y.to_numpy(), 1), "y has masked cells"),
        (sparse.csr_array(X), Y, "sparse"),
        (X, Y * 0, "constant"),
        (X, Y + 1j, "complex"),
    ],
)
def test_doubtful_input_is_refused(function, X, y, cause):
    with pytest.raises(ValueError, match=cause):
        function(X, y)


def test_other_labels_are_paired_by_position():
    assert least_squares(X, Y.set_axis(Y.index + 100)).weights[0] == pytest.approx(3, abs=0.01)


@pytest.mark.parametrize("unit", ["s", "ms", "ns"])
def test_durations_are_seconds(unit):
    took = pd.Series(pd.to_timedelta(np.arange(40), unit="min")).dt.as_unit(unit)
    for table in (took.to_frame(), took.to_numpy()):
        assert least_squares(table, np.arange(40)).weights == pytest.approx([1 / 60])


def test_periods_are_dates():
    table = X.assign(month=pd.period_range("2020-01", periods=40, freq="M"))
    best = best_subsets(table, np.arange(40)).iloc[1]
    assert (best["columns"], best["terms"]) == ("month", 1)
