"""`main` beside four peers on real tables with 100 noise columns added, ten splits each.

The tables were fixed before the first run, and none of them was used to choose `main`.
"""

import warnings
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import abess
import numpy as np
import pandas as pd
from sklearn.feature_selection import RFECV
from sklearn.linear_model import LassoCV, LinearRegression
from sklearn.metrics import r2_score

from benchmarks.functions import kbest_pipeline, loop_over_k
from benchmarks.tables import real_table
from earnkeep import analyze
from earnkeep.config import Decision
from earnkeep.data.column import Kind
from earnkeep.data.sample import Sample
from earnkeep.selection.decide import decide

SPLITS = 10
# package, table, target, and the columns that restate the target
TABLES = [
    ("modeldata", "Sacramento", "price", []),
    ("AER", "HousePrices", "price", []),
    ("wooldridge", "wage2", "wage", ["lwage"]),
    ("AER", "CASchools", "math", ["read"]),
    ("MASS", "birthwt", "bwt", ["low"]),
    ("ISLR", "Wage", "wage", ["logwage"]),
    ("openintro", "bdims", "wgt", []),
    ("wooldridge", "mlb1", "lsalary", ["salary"]),
    ("Ecdat", "Computers", "price", []),
    ("psych", "bfi", "age", []),
]
PEERS = ["SelectKBest", "RFECV", "LassoCV", "abess"]


def _peers(X: np.ndarray, y: np.ndarray, held: np.ndarray) -> Iterator[tuple[Any, np.ndarray]]:
    """Each of `PEERS`, fitted, with the terms that it keeps."""
    curve = loop_over_k(X[~held], y[~held], X[held], y[held])
    best = kbest_pipeline(1 + int(np.argmax(np.round(curve, 3)))).fit(X, y)
    yield best, best[0].get_support()
    rfe = RFECV(LinearRegression()).fit(X, y)
    yield rfe, rfe.support_
    for model in (LassoCV(), abess.LinearRegression()):
        yield model.fit(X, y), model.coef_ != 0


def _one_split(table: pd.DataFrame, target: str, seed: int) -> Iterator[tuple[str, float, int]]:
    case = analyze(table, target, split={"seed": seed}, noise={"seed": seed})
    test = Sample.of(case.test, case.schema).with_noise(case.noise(case.test_layout))
    main = decide(case.with_noise, Decision(), case.settings)[1]
    preparation = main.prepared.preparation
    is_noise = np.array(
        [preparation.columns[t.column].kind is Kind.NOISE for t in preparation.terms]
    )
    yield "main", r2_score(test.y, main.model.linear(test)), is_noise[main.pick.terms].sum()

    # The peers get the same terms, in the split's shuffled order so that their folds are random.
    fit, validation = case.with_noise.fit_rows(), case.with_noise.validation_rows()
    training = replace(fit, index=np.append(fit.index, validation.index))
    X, held = preparation.rows_of(training, fitting=True)[:], np.arange(len(training)) >= len(fit)
    for name, (model, kept) in zip(PEERS, _peers(X, training.y, held), strict=True):
        yield (
            name,
            r2_score(test.y, model.predict(preparation.rows_of(test)[:])),
            is_noise[kept].sum(),
        )


def report() -> Iterator[str]:
    yield f"| Table | Rows | `main` R² | {' | '.join(f'− {peer}' for peer in PEERS)} | Noise kept |"
    yield "|---" * (len(PEERS) + 4) + "|"
    everything = []
    for package, name, target, restating in TABLES:
        table = real_table(package, name).drop(columns=["rownames", *restating])
        with warnings.catch_warnings(action="ignore"):
            found = [(name, s, *row) for s in range(SPLITS) for row in _one_split(table, target, s)]
        everything += found
        yield _row(f"{package}/{name}", f"{len(table):,}", found)
    yield _row("**All**", "", everything)


def _row(label: str, rows: str, found: list[tuple]) -> str:
    runs = pd.DataFrame(found, columns=["table", "seed", "method", "r2", "noise"])
    r2 = runs.pivot(index=["table", "seed"], columns="method", values="r2")
    gaps = (f"{(r2['main'] - r2[peer]).median():+.3f}" for peer in PEERS)
    noise = " / ".join(f"{n:.1f}" for n in runs.groupby("method")["noise"].mean()[["main", *PEERS]])
    return f"| {label} | {rows} | {r2['main'].median():.3f} | {' | '.join(gaps)} | {noise} |"
