"""The processor time of one fit beside the readable peers: R's earth, and EBM."""

import subprocess
import time
from collections.abc import Callable, Iterator

from interpret.glassbox import ExplainableBoostingRegressor
from threadpoolctl import threadpool_limits

from benchmarks.real_tables import TUNING, Split
from benchmarks.subsets import is_installed
from benchmarks.timing import Comparison, best_time
from earnkeep import Regressor, analyze

BESIDE_EBM = {"MASS/Boston", "modeldata/concrete", "openintro/ames"}  # it takes minutes on each
EARTH = """
suppressMessages(library(earth))
table <- read.csv(file("stdin"), stringsAsFactors = TRUE)
cat(min(replicate(2, system.time(earth(y ~ ., table, degree = 2))[["user.self"]])))
"""


def _seconds(work: Callable[[], object], repeats: int = 1) -> float:
    with threadpool_limits(1):
        return best_time(work, repeats, time.process_time)[0]


def _ours(split: Split) -> float:
    return _seconds(lambda: Regressor().fit(split.X, split.y), repeats=2)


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
        theirs = _seconds(lambda X=X, y=y: ExplainableBoostingRegressor(n_jobs=1).fit(X, y))
        yield Comparison(
            f"`Regressor`, {name}", "EBM with its defaults", _ours(splits[name]), theirs
        )
    ours = _seconds(lambda: analyze(X.assign(price=y), "price").verdicts)
    yield Comparison(f"`analyze(…).verdicts`, {name}", "that one EBM fit", ours, theirs)
