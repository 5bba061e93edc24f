"""How often `main` keeps anything when the target is unrelated to every column."""

from collections.abc import Callable, Iterator

import numpy as np

from earnkeep.config import Decision, Method
from earnkeep.linear.blocks import Blocks
from earnkeep.linear.problem import Problem
from earnkeep.selection.design import Design
from earnkeep.selection.rules import in_sample

ROWS, COLUMNS, GROUPS = 300, 30, 25
Generator = np.random.Generator


def normal(random: Generator) -> Design:
    return Design.of(random.normal(size=(ROWS, COLUMNS)), random.normal(size=ROWS))


def lognormal(random: Generator) -> Design:
    """The columns are as skewed as the target."""
    return Design.of(random.lognormal(size=(ROWS, COLUMNS)), random.lognormal(0, 1.5, ROWS))


def rare_levels(random: Generator) -> Design:
    """Nominal columns with levels of about six rows, and a lognormal target."""
    codes = random.choice(4, (ROWS, COLUMNS), p=[0.94, 0.02, 0.02, 0.02])
    X, y = np.eye(4)[codes].reshape(ROWS, -1), random.lognormal(0, 1.5, ROWS)
    return Design(X, y, Problem.of(X, y), Blocks(np.arange(COLUMNS + 1) * 4))


def group_noise(random: Generator) -> Design:
    """Groups of unequal size; each column is constant within a group, the target nearly so."""
    groups = random.choice(GROUPS, ROWS, p=random.dirichlet(np.full(GROUPS, 3)))
    y = random.normal(size=GROUPS)[groups] + 0.7 * random.normal(size=ROWS)
    return Design.of(random.normal(size=(GROUPS, COLUMNS))[groups], y, groups=groups)


def identical_rows(random: Generator) -> Design:
    groups = random.integers(ROWS // 4, size=ROWS)
    table = random.normal(size=(ROWS // 4, COLUMNS + 1))[groups]
    return Design.of(table[:, 1:], table[:, 0], groups=groups)


def random_walks(random: Generator) -> Design:
    walks = random.normal(size=(ROWS, COLUMNS + 1)).cumsum(axis=0)
    return Design.of(walks[:, 1:], walks[:, 0], times=np.arange(ROWS))


def noisy_walks(random: Generator) -> Design:
    """The target is a random walk seen through noise."""
    walks = random.normal(size=(ROWS, COLUMNS + 1)).cumsum(axis=0)
    y = walks[:, 0] + 2 * random.normal(size=ROWS)
    return Design.of(walks[:, 1:], y, times=np.arange(ROWS))


NULLS = [normal, lognormal, rare_levels, group_noise, identical_rows, random_walks, noisy_walks]


def share_keeping_anything(null: Callable[[Generator], Design], runs: int) -> float:
    picks = (
        in_sample(null(np.random.default_rng(run)), Decision(), Method().noise_q)
        for run in range(runs)
    )
    return float(np.mean([len(pick.blocks) > 0 for pick in picks]))


def false_discovery_rate(rule: str, correlation: float, runs: int) -> float:
    """With 8 real columns among 100, each correlated with its neighbours."""
    shares = []
    for run in range(runs):
        random = np.random.default_rng(run)
        covariance = correlation ** np.abs(np.subtract.outer(range(100), range(100)))
        X = random.normal(size=(ROWS, 100)) @ np.linalg.cholesky(covariance).T
        real = np.arange(5, 100, 12)
        y = X[:, real] @ np.linspace(0.2, 0.6, len(real)) + random.normal(size=ROWS)
        kept = in_sample(
            Design.of(X, y), Decision.model_validate({"rule": rule}), Method().noise_q
        ).blocks
        shares.append(np.mean(~np.isin(kept, real)) if len(kept) else 0)
    return float(np.mean(shares))


def report() -> Iterator[str]:
    yield "| Unrelated target | Runs of 1,000 in which `main` keeps anything |\n|---|---|"
    for null in NULLS:
        yield f"| {null.__name__.replace('_', ' ')} | {share_keeping_anything(null, 1000):.1%} |"
    yield "\n| Rule | False-discovery rate, independent columns | Neighbours correlated 0.7 |"
    yield "|---|---|---|"
    for rule in ("noise", "screened"):
        rates = (f"{false_discovery_rate(rule, correlation, 500):.1%}" for correlation in (0, 0.7))
        yield f"| `{rule}` | {' | '.join(rates)} |"
