"""The time of one fit beside the readable peers: R's earth, and EBM."""

import subprocess
from collections.abc import Iterator

from interpret.glassbox import ExplainableBoostingRegressor

from benchmarks.real_tables import TUNING, Split
from benchmarks.subsets import is_installed
from benchmarks.timing import Comparison, best_time
from earnkeep import Regressor, analyze

BESIDE_EBM = {"MASS/Boston", "modeldata/concrete", "openintro/ames"}  # it takes minutes on each
EARTH = """
library(earth)
table <- read.csv(file("stdin"), stringsAsFactors = TRUE)
cat(min(replicate(2, system.time(earth(y ~ ., table, degree = 2))[["elapsed"]])))
"""


def _ours(split: Split) -> float:
    return best_time(lambda: Regressor().fit(split.X, split.y), repeats=2)[0]


def _earth(split: Split) -> float:
    """It takes no gaps, and no column of one level."""
    X = split.X.fillna(split.X.median(numeric_only=True)).fillna("missing")
    table = X.loc[:, X.nunique() > 1].assign(y=split.y).to_csv(index=False)
    return float(subprocess.check_output(["Rscript", "-e", EARTH], input=table, text=True))


def compare() -> Iterator[Comparison]:
    splits = {table.name: next(table.splits(1)) for table in TUNING}
    if is_installed("earth"):
        times = (sum(map(timed, splits.values())) / len(splits) for timed in (_ours, _earth))
        yield Comparison("`Regressor`, mean of the 19 tuning tables", "earth, `degree=2`", *times)
    for name in sorted(BESIDE_EBM):
        X, y, *_ = splits[name]
        theirs = best_time(lambda X=X, y=y: ExplainableBoostingRegressor().fit(X, y))[0]
        yield Comparison(
            f"`Regressor`, {name}", "EBM with its defaults", _ours(splits[name]), theirs
        )
    ours = best_time(lambda: analyze(X.assign(price=y), "price").verdicts)[0]
    yield Comparison(f"`analyze(…).verdicts`, {name}", "that one EBM fit", ours, theirs)
