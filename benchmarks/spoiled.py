"""What faults in the training rows cost `main` on clean test rows of real tables."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from benchmarks.accuracy import SPLITS, ours
from benchmarks.real_tables import TUNING, Split

Generator = np.random.Generator


def _strongest(split: Split) -> str:
    """The number with over ten values that is most correlated with the target."""
    numbers = split.X.select_dtypes("number")
    return str(numbers.loc[:, numbers.nunique() > 10].corrwith(split.y).abs().idxmax())


def clean(split: Split, random: Generator) -> Split:
    return split


def three_mistyped_cells(split: Split, random: Generator) -> Split:
    """Two cells of the strongest column and one target lose their decimal point."""
    name, rows = _strongest(split), random.choice(split.X.index, 3, replace=False)
    cells, y = split.X[name].astype(float), split.y.astype(float)
    cells[rows[:2]] *= [10, 100]
    y[rows[2]] *= 100
    return split._replace(X=split.X.assign(**{name: cells}), y=y)


def a_gap_code(split: Split, random: Generator) -> Split:
    """−999 in 5% of the strongest column."""
    cells = split.X[name := _strongest(split)]
    return split._replace(
        X=split.X.assign(**{name: cells.mask(random.random(len(cells)) < 0.05, -999)})
    )


def a_third_repeated(split: Split, random: Generator) -> Split:
    again = random.choice(split.X.index, len(split.X) // 3, replace=False)
    X, y = (pd.concat([part, part.loc[again]], ignore_index=True) for part in (split.X, split.y))
    return split._replace(X=X, y=y)


def report() -> Iterator[str]:
    yield "| Training rows | Mean test R² | Cost | Largest cost on a table |\n|---|---|---|---|"
    scores = {}
    for spoil in (clean, three_mistyped_cells, a_gap_code, a_third_repeated):
        random = np.random.default_rng(0)
        scores[spoil] = np.array(
            [ours(spoil(s, random) for s in t.splits(SPLITS))[0] for t in TUNING]
        )
        costs = scores[clean] - scores[spoil]
        worst = f"{costs.max():.3f} ({TUNING[costs.argmax()].name})" if costs.any() else ""
        name = spoil.__name__.replace("_", " ")
        yield f"| {name} | {scores[spoil].mean():.3f} | {costs.mean():.3f} | {worst} |"
