"""Whole commands, each from a cold process in an empty folder."""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import chdir
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv
import yaml
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from threadpoolctl import threadpool_limits

from benchmarks.functions import kbest_pipeline, loop_over_k, planted
from benchmarks.timing import Comparison, best_time

ROOT = Path(__file__).parents[1]
SNAKEMAKE = [sys.executable, "-m", "snakemake", "-j8", "--snakefile"]
EARNKEEP = [sys.executable, "-m", "earnkeep"]
ROW_COUNTS, REPEATS, CHECKED_K = [400, 800, 1200, 1600], 20, 20


def run(*command: object) -> tuple[float, float]:
    """The wall time, and the peak memory in bytes of the largest process."""
    start = time.perf_counter()
    silent = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    process = subprocess.Popen(list(map(str, command)), **silent)
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0, command
    return time.perf_counter() - start, usage.ru_maxrss * 1024


def compare() -> Iterator[Comparison]:
    for benchmark in (_nothing_to_do, _planning, _tall, _sweep):
        with tempfile.TemporaryDirectory() as folder, chdir(folder):
            yield from benchmark()


def _nothing_to_do() -> Iterator[Comparison]:
    seconds, _ = run(*SNAKEMAKE, ROOT / "Snakefile")
    print(f"The default run from nothing: {seconds:.0f} s", file=sys.stderr)
    Path("empty.smk").write_text("rule all:\n    input: 'empty.smk'\n")
    ours, theirs = (
        min(run(*SNAKEMAKE, snakefile)[0] for _ in range(7))
        for snakefile in (ROOT / "Snakefile", "empty.smk")
    )
    yield Comparison("A run with nothing to do", "an empty workflow", ours, theirs)


def _planning() -> Iterator[Comparison]:
    sweep = ["run=[ames]", "repeats=400", "repeats_per_job=1"]  # of five row counts
    seconds, _ = run(*SNAKEMAKE, ROOT / "Snakefile", "-n", "--config", *sweep)
    yield Comparison("Planning 2,000 jobs", "the limit", seconds, 10)


def _sweep() -> Iterator[Comparison]:
    ames = {"path": str(ROOT / "data/ames.csv"), "target": "price", "drop": ["Order", "PID"]}
    ames |= {"numeric": ["MS.SubClass"], "min_level_rows": 1, "selectors": ["kbest"]}
    config = {"rows": ROW_COUNTS, "repeats": REPEATS, "datasets": {"ames": ames}}
    Path("sweep.yaml").write_text(yaml.safe_dump(config))
    ours, _ = run(*EARNKEEP, "run", "--configfile", "sweep.yaml", "-j8", "only_k_curve")
    samples = [(rows, repeat) for rows in ROW_COUNTS for repeat in range(REPEATS)]
    with ProcessPoolExecutor(2) as pool:
        theirs, checks = best_time(lambda: list(pool.map(_plain_curve, samples)))
    # By fit R²: on validation rows the two price an unseen level differently.
    found = pd.read_csv("results/ames/k_curve.csv").query(
        "noise_columns == 100 and k == @CHECKED_K"
    )
    np.testing.assert_allclose(found["r2_fit"], checks, atol=1e-8)
    work = "Sweep on Ames with noise, 4 row counts × 20 repeats"
    yield Comparison(work, "scikit-learn loop on both cores", ours, theirs)


def _plain_curve(sample: tuple[int, int]) -> float:
    """Scores every k on the validation rows, and returns the fit R² at one."""
    table = pd.read_csv(ROOT / "data/ames.csv").drop(columns=["Order", "PID"])
    noise = np.random.default_rng(42).standard_normal((len(table), 100))
    table = pd.concat([table, pd.DataFrame(noise).add_prefix("noise_")], axis=1)
    training = train_test_split(table, test_size=0.2, random_state=42)[0]
    fit, held = train_test_split(training, test_size=0.25, random_state=42)
    fit = fit.sample(sample[0], random_state=42 + sample[1])
    numbers = make_pipeline(SimpleImputer(strategy="median", add_indicator=True), StandardScaler())
    levels = OneHotEncoder(handle_unknown="ignore", sparse_output=False)
    preparation = make_column_transformer(
        (numbers, make_column_selector(dtype_include="number")), remainder=levels
    )
    y, y_held = fit.pop("price"), held.pop("price")
    with threadpool_limits(1):
        X = preparation.fit_transform(fit)
        loop_over_k(X, y, preparation.transform(held), y_held)
        return kbest_pipeline(CHECKED_K).fit(X, y).score(X, y)


def _tall() -> Iterator[Comparison]:
    for spelling, decimals in {"all digits": 17, "six decimals": 6}.items():
        ours, peak = _analyse_tall("tall", 1_000_000, decimals)
        theirs, _ = run(sys.executable, "-c", "import pandas; pandas.read_csv('tall.csv')")
        work = f"Whole command, 1,000,000 × 100, {spelling}"
        yield Comparison(work, "`pandas.read_csv` alone", ours, theirs)
    small, small_peak = _analyse_tall("tenth", 100_000, 6)
    print(f"Largest job: {peak / 8e8:.1f} × the table in float64,", file=sys.stderr, end=" ")
    print(f"{peak / small_peak:.1f} × that on a tenth of the rows", file=sys.stderr)
    yield Comparison("Ten times the rows", "ourselves on 100,000", ours, small)

    ours, _ = run(*EARNKEEP, "predict", "results/tenth/decisions/main/model.json", "tenth.csv")
    echo = "import pandas, sys; pandas.read_csv('tenth.csv').to_csv(sys.stdout)"
    theirs, _ = run(sys.executable, "-c", echo)
    yield Comparison("`earnkeep predict`, 100,000 × 100", "pandas, read and write", ours, theirs)


def _analyse_tall(name: str, rows: int, decimals: int) -> tuple[float, float]:
    with ProcessPoolExecutor(1) as pool:  # a child's peak memory starts from its parent's
        pool.submit(_write_tall, f"{name}.csv", rows, decimals).result()
    shutil.rmtree(f"results/{name}", ignore_errors=True)
    os.sync()
    return run(*EARNKEEP, "run", f"{name}.csv", "--target", "y")


def _write_tall(path: str, rows: int, decimals: int) -> None:
    X, y = planted(rows, 99)
    columns = {f"x{i}": values for i, values in enumerate(X.T)} | {"y": y}
    pyarrow.csv.write_csv(pa.table({k: v.round(decimals) for k, v in columns.items()}), path)
