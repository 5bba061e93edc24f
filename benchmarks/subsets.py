"""The best subset of every size, beside R's lmSubsets and leaps."""

import shutil
import subprocess
from collections.abc import Iterator
from functools import partial
from io import StringIO
from itertools import product
from typing import NamedTuple

import numpy as np

import earnkeep
from benchmarks.timing import Comparison, best_time


class Design(NamedTuple):
    name: str
    rows: int
    correlation: float  # between neighbouring columns
    weight: float  # of a quarter of the columns, beside noise of variance 1


class Peer(NamedTuple):
    package: str
    search: str  # R code, timed
    rss: str  # R code for the rss of each size from 1, given `fit`
    columns: tuple[int, ...]


DESIGNS = [Design("easy", 1000, 0.35, 1.0), Design("hard", 200, 0.8, 0.15)]
PEERS = [
    Peer("lmSubsets", "lmSubsets(x, y)", "deviance(fit)", (40, 50, 60)),
    Peer(
        "leaps",
        "regsubsets(x, y, nvmax = ncol(x), really.big = TRUE)",
        "summary(fit)$rss",
        (40,),
    ),
]
# Short searches are repeated, as ours are, so that neither side is timed cold.
R_SCRIPT = """
suppressMessages(library({package}))
table <- as.matrix(read.table(file("stdin")))
x <- table[, -1]
y <- table[, 1]
seconds <- c()
while (length(seconds) < 5 && sum(seconds) < 2)
    seconds <- c(seconds, system.time(fit <- {search})[["elapsed"]])
cat(format(c(min(seconds), {rss}), digits = 17))
"""


def compare() -> Iterator[Comparison]:
    peers = [peer for peer in PEERS if is_installed(peer.package)]
    for peer, design in product(peers, DESIGNS):
        for columns in peer.columns:
            x, y = _table(design, columns)
            ours_seconds, ours = best_time(partial(earnkeep.best_subsets, x, y), repeats=3)
            peer_seconds, peer_r2 = _run(peer, x, y)
            assert ours["proven"].all()
            np.testing.assert_allclose(ours["r2"].iloc[1:], peer_r2, rtol=0, atol=1e-9)
            work = f"Best subset of every size, {design.rows:,} × {columns}, {design.name}"
            yield Comparison(work, peer.package, ours_seconds, peer_seconds)


def _table(design: Design, columns: int) -> tuple[np.ndarray, np.ndarray]:
    rng = np.random.default_rng(0)
    x = rng.standard_normal((columns, design.rows))
    for j in range(1, columns):
        x[j] = design.correlation * x[j - 1] + np.sqrt(1 - design.correlation**2) * x[j]
    useful = rng.choice(columns, columns // 4, replace=False)
    return x.T, design.weight * x[useful].sum(axis=0) + rng.standard_normal(design.rows)


def is_installed(package: str) -> bool:
    if shutil.which("Rscript") is None:
        print(f"Skipping {package}: R is not installed")
        return False
    if subprocess.run(["Rscript", "-e", f"library({package})"], capture_output=True).returncode:
        print(f"Skipping {package}: that R package is not installed")
        return False
    return True


def _run(peer: Peer, x: np.ndarray, y: np.ndarray) -> tuple[float, np.ndarray]:
    """The seconds that the peer takes inside R, and its R² for each size from 1."""
    table = StringIO()
    np.savetxt(table, np.column_stack([y, x]))
    script = R_SCRIPT.format(**peer._asdict())
    output = subprocess.check_output(["Rscript", "-e", script], input=table.getvalue(), text=True)
    seconds, *rss = map(float, output.split())
    return seconds, 1 - np.array(rss) / (len(y) * y.var())
