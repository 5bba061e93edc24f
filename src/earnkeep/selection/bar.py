"""The noise bar: how often would a random column do as well as this one?

The F test answers that for normal, independent rows. With a skewed target and a rare level it
is far too eager, so the test is repeated on the normal scores of the residuals, which follow
the same law whatever the target. Grouped or time-ordered rows are whitened first. A column is
also tested without its rare levels, and without a row that dominates it. A p-value here is the
largest of them all.

Weighted rows, and yes/no and count targets, have a score test in place of the F tests.
"""

from functools import cached_property, lru_cache

import numpy as np
lazy from scipy.special import ndtri

from earnkeep.linear.additions import WORN
from earnkeep.linear.basis import Basis
from earnkeep.linear.criteria import PERFECT, p_value
from earnkeep.linear.rows import Rows, held_if_small, only, products, times
from earnkeep.selection.dependence import Dependence, Discount, dependences, discount
from earnkeep.selection.design import Design
from earnkeep.selection.sandwich import Sandwich


class Bar:
    """Tests of terms beside those in `basis`, which must not grow while this is in use."""

    def __init__(self, design: Design, basis: Basis, by_rank: bool = True) -> None:
        self.design, self.basis, self._by_rank = design, basis, by_rank
        self.rss = basis.rss()

    def p_value(self, terms: np.ndarray, level: float = 1.0) -> float:
        """Past `level` the exact value is of no interest, and any larger one may come back."""
        added, directions = self.basis.trial(terms)
        freedom = self.design.problem.rows - 1 - self.basis.rank - len(added)
        if not added or freedom < 1 or self.rss <= PERFECT:
            return 1.0
        if not self.design.response.is_ordinary:
            return self._by_score(added, self._pools(terms), level)
        gain = np.square(self.design.problem.target @ directions).sum()
        p = float(p_value(gain, self.rss - gain, len(added), freedom))
        if p <= level and (pools := self._pools(terms)):
            p = max(p, self._beyond(pools, directions, freedom))
        if p <= level and (row := self._dominant_row(added)) is not None:
            p = max(p, self._without(row, added, directions, freedom))
        if p > level:
            return p
        if not self._structures:
            return max(p, self._on_scores(added, directions, Discount(1, np.inf)))
        return max(p, *(self._whitened(added, structure) for structure in self._structures))

    def _by_score(self, added: list[int], pools: list[list[int]], level: float) -> float:
        design, problem = self.design, self.design.problem
        marks = np.empty((problem.rows, len(pools)))
        for mark, pool in zip(marks.T, pools, strict=True):
            mark[:] = self._columns(pool).sum(axis=1) / np.linalg.norm(problem.lengths[pool])
        columns = (self._columns(added) - problem.means[added]) / problem.lengths[added]
        new = self._sandwich.beside(columns, marks)
        p = self._sandwich.p_value(new)
        if p > level or not self._structures or not new.shape[1]:
            return p
        # The score is the plain product of these with the rows' weighted errors, so those take
        # the target's place. Their ranks would drown a rare outcome in ties.
        X = np.column_stack([self._columns(self.basis.independent), new])
        errors = Design.of(X, self._sandwich.scores, design.groups, design.times)
        old, tested = np.split(np.arange(X.shape[1]), [self.basis.rank])
        return max(p, Bar(errors, Basis(errors.problem, old), by_rank=False).p_value(tested, level))

    @cached_property
    def _sandwich(self) -> Sandwich:
        return Sandwich(self.design, self.basis)

    def _columns(self, terms: list[int]) -> np.ndarray:
        return only(self.design.X, np.array(terms, dtype=int))[:]

    @cached_property
    def _structures(self) -> list[Dependence]:
        return dependences(self.design.groups, self.design.times)

    @cached_property
    def _inverse(self) -> np.ndarray:
        return self.basis.triangle_inverse()

    @cached_property
    def _needed(self) -> tuple[np.ndarray | slice, Rows]:
        """The terms in the basis or, where copying those out would cost more, all of them."""
        X = self.design.X
        are_many = isinstance(X, np.ndarray) and 8 * self.basis.rank >= X.shape[1]
        terms = slice(None) if are_many else np.array(self.basis.independent, dtype=int)
        return terms, held_if_small(only(X, terms))

    @cached_property
    def _residual(self) -> np.ndarray:
        problem, weights = self.design.problem, np.zeros(self.design.X.shape[1])
        weights[self.basis.independent] = self._inverse @ (problem.target @ self.basis.directions)
        weights, intercept = problem.in_units(weights)
        terms, X = self._needed
        return self.design.y - times(X, weights[terms]) - intercept

    @cached_property
    def _scores(self) -> tuple[np.ndarray, np.ndarray]:
        """The residual's normal scores, and their part along each direction."""
        residual, (terms, X) = self._residual, self._needed
        scores = normal_scores(residual) if self._by_rank else residual / np.linalg.norm(residual)
        along = np.zeros(self.design.X.shape[1])
        along[terms] = products(scores, X)
        along /= self.design.problem.lengths
        return scores, along[self.basis.independent] @ self._inverse

    def _on_scores(self, added: list[int], directions: np.ndarray, allowance: Discount) -> float:
        problem, (scores, explained) = self.design.problem, self._scores
        new, rss = problem.terms[:, added].T, 1 - explained @ explained
        along = scores @ self._columns(added) / problem.lengths[added]
        left = along - new @ (self.basis.directions @ explained)
        gain = min(np.square(np.linalg.solve(new @ directions, left)).sum(), rss)
        rows_left = problem.rows - 1 - self.basis.rank - len(added)
        if rows_left < 1 or gain <= 0:
            return 1.0
        freedom = min(rows_left, allowance.freedom)
        scaled = gain * rows_left / freedom / allowance.inflation
        return float(p_value(scaled, rss - gain, len(added), freedom))

    def _pools(self, terms: np.ndarray) -> list[list[int]]:
        pools, offered = self.design.pools, set(terms.tolist())
        return [pools[term] for term in terms if term in pools and offered >= set(pools[term])]

    def _beyond(self, pools: list[list[int]], directions: np.ndarray, freedom: int) -> float:
        """The F test of the weighted levels alone. The rare ones' effect is in no prediction."""
        problem = self.design.problem
        marks = np.column_stack([problem.terms[:, pool] @ problem.lengths[pool] for pool in pools])
        within, sizes, _ = np.linalg.svd(directions.T @ marks, full_matrices=False)
        within = within[:, sizes**2 > WORN]
        along, tested = problem.target @ directions, directions.shape[1] - within.shape[1]
        gain = np.square(along - within @ (along @ within)).sum()
        return float(p_value(gain, self.rss - along @ along, tested, freedom)) if tested else 1.0

    def _dominant_row(self, added: list[int]) -> int | None:
        """A row that holds more of a new term's variation than all the others together."""
        problem = self.design.problem
        for term, values in zip(added, self._columns(added).T, strict=True):
            for row in (int(values.argmax()), int(values.argmin())):
                if 2 * (values[row] - problem.means[term]) ** 2 > problem.lengths[term] ** 2:
                    return row
        return None

    def _without(self, row: int, added: list[int], directions: np.ndarray, freedom: int) -> float:
        """The F test on the other rows: an RSS loses the row's squared error over 1 − leverage."""
        problem, old = self.design.problem, self.basis.directions
        cells = (self.design.X[row : row + 1][0] - problem.means) / problem.lengths
        new, inside = problem.terms[:, added].T, cells[self.basis.independent] @ self._inverse
        beyond = np.linalg.solve(new @ directions, cells[added] - new @ old @ inside)
        along, error = problem.target @ directions, self._residual[row] / problem.target_length
        rss = np.array([self.rss, self.rss - along @ along])  # before the new terms, and with them
        errors = error - np.array([0, beyond @ along])
        room = 1 - 1 / problem.rows - inside @ inside - np.array([0, beyond @ beyond])
        # A model that fits the row with a direction of its own loses that direction instead.
        is_shared = room > WORN
        before, after = rss - np.divide(errors**2, room, where=is_shared, out=np.zeros(2))
        tested, freedom = len(added) - is_shared[0] + is_shared[1], freedom - is_shared[1]
        if tested < 1 or freedom < 1:
            return 1.0
        return float(p_value(max(before - after, 0), after, tested, freedom))

    def _whitened(self, added: list[int], structure: Dependence) -> float:
        X, y = self._columns(self.basis.independent + added), self.design.y
        X = X - X.mean(axis=0)
        columns = np.column_stack([structure.background(X[:, -len(added) :]), X, y - y.mean()])
        kept, new = np.split(np.arange(columns.shape[1] - 1), [-len(added)])
        # The dependence is judged first without the new terms, whose spurious fit would hide it,
        # and then with them, so that a real trend is not taken for drift.
        residual = self._residual
        for _ in range(2):
            mixed = structure.whiten(columns, residual)
            white = Design.of(mixed[:, :-1], mixed[:, -1])
            both = Basis(white.problem, np.append(kept, new))
            weights = white.problem.in_units(both.nested_weights()[:, -1])[0]
            residual = columns[:, -1] - columns[:, :-1] @ weights
        bar = Bar(white, Basis(white.problem, kept), self._by_rank)
        added, directions = bar.basis.trial(new)
        if not added:
            return 1.0
        model = both.in_rows(white.matrix)
        left = white.y - white.y.mean()
        left -= model @ (left @ model)
        return bar._on_scores(added, directions, discount(structure, model, len(added), left))


def normal_scores(values: np.ndarray) -> np.ndarray:
    """The normal quantile of each value's rank, scaled to length 1."""
    quantiles, shuffle = _ladder(len(values))
    # Rounded and shuffled, so that ties fall the same way whatever the units or the row order.
    rounded = np.round(values[shuffle] / (np.ptp(values) or 1), 11)
    scores = np.empty(len(values))
    scores[shuffle[np.argsort(rounded + np.linspace(0, 1e-12, len(values)))]] = quantiles
    return scores


@lru_cache(maxsize=2)
def _ladder(rows: int) -> tuple[np.ndarray, np.ndarray]:
    quantiles = ndtri((np.arange(rows) + 0.625) / (rows + 0.25))
    # A golden-ratio sequence spreads ties evenly over the file, and needs no seed.
    shuffle = np.argsort(np.arange(rows) * 0.6180339887498949 % 1)
    return quantiles / np.linalg.norm(quantiles), shuffle


def of_use_alone(design: Design, gains: np.ndarray, q: float) -> np.ndarray:
    """Which blocks beat random columns alone, at false-discovery rate q (Benjamini-Hochberg)."""
    bar = Bar(design, Basis(design.problem))
    # No calibrated p-value is below that of an F test on one degree of freedom.
    p = p_value(gains, 1 - gains, 1, max(design.problem.rows - 2, 1))
    level = largest_discovery(p, q)
    for block in np.flatnonzero(p <= level).tolist():
        p[block] = bar.p_value(design.blocks.terms([block]), level)
    return p <= largest_discovery(p, q)


def largest_discovery(p: np.ndarray, q: float) -> float:
    levels = q * np.arange(1, len(p) + 1) / max(len(p), 1)
    return float(levels[np.sort(p) <= levels].max(initial=-1))
