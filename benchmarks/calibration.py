"""How often `main` finds what is not there, on synthetic tables of 300 rows and 30 columns."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from earnkeep import Classifier, Model, Regressor

ROWS, COLUMNS, GROUPS = 300, 30, 25
TALL = 100_000
Generator = np.random.Generator


class Simulated(NamedTuple):
    X: Any
    y: np.ndarray
    settings: dict[str, Any] | None = None
    sample_weight: np.ndarray | None = None
    groups: np.ndarray | None = None

    def model(self) -> Model:
        kind = Classifier if self.y.dtype == bool else Regressor
        X = pd.DataFrame(self.X).rename(columns=lambda name: f"x{name}")
        return kind(**self.settings or {}).fit(X, self.y, self.sample_weight, self.groups).model_


def normal(random: Generator) -> Simulated:
    return Simulated(random.normal(size=(ROWS, COLUMNS)), random.normal(size=ROWS))


def lognormal(random: Generator) -> Simulated:
    """The columns are as skewed as the target."""
    return Simulated(random.lognormal(size=(ROWS, COLUMNS)), random.lognormal(0, 1.5, ROWS))


def rare_levels(random: Generator) -> Simulated:
    """Nominal columns with levels of about six rows, and a skewed target that has no logarithm."""
    X = random.choice([*"abcd"], (ROWS, COLUMNS), p=[0.94, 0.02, 0.02, 0.02])
    return Simulated(X, random.lognormal(0, 1.5, ROWS) - 1)


def spread_only(random: Generator) -> Simulated:
    """Two numbers and a level change the target's spread, and none its mean."""
    X = pd.DataFrame(random.normal(size=(ROWS, COLUMNS - 1)))
    X["kind"] = random.choice([*"abcd"], ROWS, p=[0.6, 0.2, 0.1, 0.1])
    spread = np.exp(0.7 * X[0]) * (0.3 + X[1].abs()) * np.where(X["kind"] == "d", 3, 1)
    return Simulated(X, spread.to_numpy() * random.normal(size=ROWS))


def wild_targets(random: Generator) -> Simulated:
    """Three targets are a hundred times too large, beside skewed columns."""
    y = random.normal(10, 2, ROWS) * np.where(np.arange(ROWS) < 3, 100, 1)
    return Simulated(random.lognormal(size=(ROWS, COLUMNS)), y)


def declared_groups(random: Generator) -> Simulated:
    """Groups of unequal size; each column is constant within a group, the target nearly so."""
    groups = random.choice(GROUPS, ROWS, p=random.dirichlet(np.full(GROUPS, 3)))
    y = random.normal(size=GROUPS)[groups] + 0.7 * random.normal(size=ROWS)
    return Simulated(random.normal(size=(GROUPS, COLUMNS))[groups], y, groups=groups)


def undeclared_groups(random: Generator) -> Simulated:
    return declared_groups(random)._replace(groups=None)


def undeclared_copies(random: Generator) -> Simulated:
    table = random.normal(size=(ROWS // 4, COLUMNS + 1))[random.integers(ROWS // 4, size=ROWS)]
    return Simulated(table[:, 1:], table[:, 0])


def random_walks(random: Generator, noise: float = 0) -> Simulated:
    walks = pd.DataFrame(random.normal(size=(ROWS, COLUMNS + 1)).cumsum(axis=0))
    y = walks.pop(0).to_numpy() + noise * random.normal(size=ROWS)
    return Simulated(walks.assign(t=np.arange(ROWS)), y, {"split": {"order": "xt"}})


def noisy_walks(random: Generator) -> Simulated:
    """The target is a random walk seen through noise."""
    return random_walks(random, noise=2)


def rare_positives(random: Generator) -> Simulated:
    """2% of 1,000 rows, beside skewed columns."""
    return Simulated(random.lognormal(size=(1000, COLUMNS)), random.permutation(1000) < 20)


def overdispersed_counts(random: Generator) -> Simulated:
    X = pd.DataFrame(random.lognormal(size=(ROWS, COLUMNS))).assign(
        time=random.uniform(0.2, 2, ROWS)
    )
    y = random.poisson(X["time"] * random.gamma(0.5, 6, ROWS))
    return Simulated(X, y, {"exposure": "xtime"})


def lognormal_weights(random: Generator) -> Simulated:
    return normal(random)._replace(sample_weight=random.lognormal(0, 1.5, ROWS))


def weighted_yes_no(random: Generator) -> Simulated:
    return lognormal_weights(random)._replace(y=random.random(ROWS) < 0.2)


def tall_rare_positives(random: Generator) -> Simulated:
    """0.1% of 100,000 rows, which are drawn apart for the search."""
    X = random.lognormal(size=(TALL, COLUMNS))
    return Simulated(X, random.permutation(TALL) < TALL // 1000)


def tall_rare_positives_in_groups(random: Generator) -> Simulated:
    """1% of 100,000 rows, in 2,000 stores."""
    X = pd.DataFrame(random.normal(size=(TALL, 4)))
    X["_store"] = np.char.add("S", random.integers(2000, size=TALL).astype(str))
    return Simulated(X, random.permutation(TALL) < TALL // 100)


def tall_long_tail(random: Generator) -> Simulated:
    return Simulated(random.lognormal(size=(TALL, COLUMNS)), random.lognormal(0, 2, TALL) - 1)


NULLS = [
    normal,
    lognormal,
    rare_levels,
    spread_only,
    wild_targets,
    declared_groups,
    undeclared_groups,
    undeclared_copies,
    random_walks,
    noisy_walks,
    rare_positives,
    overdispersed_counts,
    lognormal_weights,
    weighted_yes_no,
    tall_rare_positives,
    tall_rare_positives_in_groups,
    tall_long_tail,
]


def share_keeping_anything(null: Callable[[Generator], Simulated], runs: int) -> float:
    models = (null(np.random.default_rng(run)).model() for run in range(runs))
    return float(np.mean([bool(model.columns) for model in models]))


class Planted(NamedTuple):
    false_discovery_rate: float
    found: float  # of the real columns
    with_a_shape: float  # of the tables
    coverage: float  # of the 90% ranges, on new rows


def planted(correlation: float, runs: int) -> Planted:
    """8 straight lines among 100 columns, each correlated with its neighbours."""
    real, found = np.arange(5, 100, 12), []
    mixing = np.linalg.cholesky(correlation ** np.abs(np.subtract.outer(range(100), range(100))))
    for run in range(runs):
        random = np.random.default_rng(run)
        X = random.normal(size=(2 * ROWS, 100)) @ mixing.T
        y = 20 + X[:, real] @ np.linspace(0.2, 0.6, len(real)) + random.normal(size=2 * ROWS)
        model = Simulated(X[:ROWS], y[:ROWS]).model()
        is_real = np.isin(model.columns, [f"x{at}" for at in real])
        new = model.predict(pd.DataFrame(X[ROWS:]).add_prefix("x"))
        found.append(
            (
                np.sum(~is_real) / max(len(is_real), 1),
                is_real.sum() / len(real),
                any(effect.shape != "line" for effect in model.effects),
                np.mean((new["low"] <= y[ROWS:]) & (y[ROWS:] <= new["high"])),
            )
        )
    return Planted(*np.mean(found, axis=0))


def report() -> Iterator[str]:
    yield "| Unrelated target | Runs of 500 in which `main` keeps anything |\n|---|---|"
    for null in NULLS:
        yield f"| {null.__name__.replace('_', ' ')} | {share_keeping_anything(null, 500):.1%} |"
    yield (
        "\n| Neighbours' correlation | False-discovery rate | Real columns found"
        " | Tables with a curve or pair | 90% ranges hold |\n|---|---|---|---|---|"
    )
    for correlation in (0, 0.7):
        shares = (f"{share:.1%}" for share in planted(correlation, 300))
        yield f"| {correlation} | {' | '.join(shares)} |"
