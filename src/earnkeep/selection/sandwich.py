"""The score test for weighted rows, and for yes/no and count targets.

A score's variance is estimated twice: from the family, the weights and the dispersion, and from
each row's own residual. The first is too small where a few rows' errors are far out, the second
where a rare outcome happens not to occur. In every direction the larger one counts.
"""

import numpy as np
from scipy.linalg import lapack
lazy from scipy.special import chdtrc

from earnkeep.linear.basis import Basis
from earnkeep.linear.rows import Mapped, held_if_small, products, row_blocks, times
from earnkeep.selection import newton
from earnkeep.selection.design import Design

NO_INFORMATION = 1e-8  # in a direction of length 1
MOST_LEVERAGE = 0.99


class Sandwich:
    """Tests beside the fitted model of `basis`."""

    def __init__(self, design: Design, basis: Basis) -> None:
        response, linear = design.response, design.fitter.linear(basis)
        self._residual, self._information = response.working(linear)
        self.scores = self._residual * self._information
        self._is_spent = design.fitter.whole(basis).rss[0] <= design.fitter.perfect

        Z = newton.regressors(design.X, basis)
        factor = newton.information_factor(Z, self._information)
        inverse = lapack.dtrtri(factor, lower=True)[0]
        self._model = held_if_small(Mapped(Z, lambda block: block @ inverse.T, len(inverse)))
        squares = [np.square(self._model[rows]).sum(axis=1) for rows in row_blocks(Z)]
        self._leverage = self._information * np.concatenate(squares)
        inflation = len(linear) / max(len(linear) - len(inverse), 1)
        self._variance = response.score_variance(linear) * response.dispersion(linear) * inflation

    def beside(self, columns: np.ndarray, excused: np.ndarray) -> np.ndarray:
        """Directions that `columns` add to the model and to `excused`; all have length 1."""
        known = self._orthonormal(self._remainder(excused))
        left = self._remainder(columns)
        return self._orthonormal(left - known @ (known.T @ (left * self._information[:, None])))

    def p_value(self, directions: np.ndarray) -> float:
        if self._is_spent or not directions.shape[1]:
            return 1.0
        score = self.scores @ directions
        # Each row's error in the larger model, had the row been left out of its fit.
        leverage = self._leverage + self._information * np.square(directions).sum(axis=1)
        errors = (self._residual - directions @ score) / (1 - np.minimum(leverage, MOST_LEVERAGE))
        expected = directions * np.sqrt(self._variance)[:, None]
        observed = directions * (errors * self._information)[:, None]
        white = np.linalg.inv(np.linalg.qr(expected, mode="r"))
        ratios, axes = np.linalg.eigh(white.T @ (observed.T @ observed) @ white)
        statistic = np.square(score @ white @ axes) @ (1 / np.maximum(ratios, 1))
        return float(chdtrc(len(score), statistic))

    def _remainder(self, columns: np.ndarray) -> np.ndarray:
        along = products(columns.T * self._information, self._model)
        return columns - times(self._model, along.T)

    def _orthonormal(self, columns: np.ndarray) -> np.ndarray:
        sizes, axes = np.linalg.eigh(columns.T @ (columns * self._information[:, None]))
        is_real = sizes > NO_INFORMATION
        return columns @ (axes[:, is_real] / np.sqrt(sizes[is_real]))
