"""Whole commands, each from a cold process in an empty folder."""

import compileall
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor, wait
from contextlib import chdir, suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
import psutil
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet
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
RELEASE = "EARNKEEP_RELEASE_CHECKOUT"


class Cost(NamedTuple):
    seconds: float
    memory: float  # the most that one process held of its own, without the files that it maps


def run(*command: object, **environment: str) -> Cost:
    start, memory = time.perf_counter(), 0
    silent = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    process = subprocess.Popen(list(map(str, command)), env=os.environ | environment, **silent)
    with ThreadPoolExecutor(1) as pool:
        ended = pool.submit(lambda: (process.wait(), time.perf_counter()))
        while not wait([ended], timeout=0.2).done:
            with suppress(psutil.Error):
                top = psutil.Process(process.pid)
                held = (each.memory_info() for each in [top, *top.children(recursive=True)])
                memory = max(memory, *(each.rss - each.shared for each in held))
    status, end = ended.result()
    assert status == 0, command
    return Cost(end - start, memory)


def compare(*names: str) -> Iterator[Comparison]:
    if not BENCHMARKS.keys() >= set(names):
        sys.exit(f"choose from: {', '.join(BENCHMARKS)}")
    compileall.compile_dir(ROOT / "src", quiet=1)
    for name in names or BENCHMARKS:
        with tempfile.TemporaryDirectory() as folder, chdir(folder):
            yield from BENCHMARKS[name]()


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


def _small() -> Iterator[Comparison]:
    if not (release := os.getenv(RELEASE)):
        print(f"Skipped 500 rows: set {RELEASE} to a checkout of release 0.1.0", file=sys.stderr)
        return
    pyarrow.csv.write_csv(_numbers(500, 20), "small.csv")
    sources = [str(Path(checkout, "src")) for checkout in (ROOT, release)]
    compileall.compile_dir(sources[1], quiet=1)
    times = [[_analyse("small.csv", PYTHONPATH=s).seconds for s in sources] for _ in range(3)]
    yield Comparison("Whole command, 500 × 20", "release 0.1.0", *np.min(times, axis=0))


def _tall(spelling: str, decimals: int) -> Iterator[Comparison]:
    pyarrow.csv.write_csv(_numbers(1_000_000, 100, decimals), "tall.csv")
    ours, work = _analyse("tall.csv"), f"1,000,000 × 100, {spelling}"
    theirs = run(sys.executable, "-c", "import pandas; pandas.read_csv('tall.csv')").seconds
    yield Comparison(f"Whole command, {work}", "`pandas.read_csv` alone", ours.seconds, theirs)
    yield Comparison(f"Largest job, {work}", "the table as float64", ours.memory, 8e8, True)
    if decimals == 6:
        pyarrow.csv.write_csv(_numbers(100_000, 100), "tenth.csv")
        tenth = _analyse("tenth.csv").seconds
        yield Comparison("Ten times the rows", "ourselves on 100,000", ours.seconds, tenth)


def _levels() -> Iterator[Comparison]:
    random = np.random.default_rng(0)
    codes = random.integers(100, size=(40, 50_000))
    y = sum(random.normal(size=100)[line] for line in codes[:5]) + random.normal(size=50_000)
    columns = {f"c{i}": np.char.add("L", line.astype(str)) for i, line in enumerate(codes)}
    pd.DataFrame(columns | {"y": y.round(6)}).to_csv("levels.csv", index=False)
    ours, work = _analyse("levels.csv"), "50,000 × 40 columns of 100 levels"
    X = np.hstack([np.eye(100)[line] for line in codes])
    theirs, _ = best_time(lambda: X.T @ X)
    yield Comparison(f"Whole command, {work}", "one dense `X.T @ X`", ours.seconds, theirs)
    yield Comparison(f"Largest job, {work}", "the limit", ours.memory, 2e9, True)


def _parquet() -> Iterator[Comparison]:
    """A folder of twenty parts, beside one of two."""
    for name, parts in {"whole": 20, "tenth": 2}.items():
        Path(name).mkdir()
        for part in range(parts):
            pyarrow.parquet.write_table(
                _numbers(1_000_000, 30, seed=part), f"{name}/{part}.parquet"
            )
    tenth, ours, work = _analyse("tenth"), _analyse("whole"), "Parquet of 20,000,000 × 30"
    yield Comparison(f"Whole command, {work}", "ourselves on a tenth", ours.seconds, tenth.seconds)
    yield Comparison(f"Largest job, {work}", "the limit", ours.memory, 2e9, True)


def _orders() -> Iterator[Comparison]:
    """Each feature on a synthetic table as people keep them, beside the run without any."""
    random, rows = np.random.default_rng(1), 400_000
    X, shop = random.normal(size=(15, rows)), random.integers(2000, size=rows)
    seconds = np.sort(random.integers(10**8, size=rows)).astype("m8[s]")
    table = pd.DataFrame(X.T.round(4)).add_prefix("x").mask(random.random((rows, 15)) < 0.01)
    table = table.assign(
        order_id=np.char.add("N", np.arange(rows).astype(str)),
        time=np.datetime64("2021-01-01") + seconds,
        shop=np.char.add("S", shop.astype(str)),
        kind=np.char.add("k", (random.zipf(1.5, rows) % 30).astype(str)),
        price=np.char.add("$", random.lognormal(3, 1, rows).round(2).astype(str)),
    )
    signal = X[0] + np.abs(X[1]) + X[2] * X[3] / 2 + random.normal(0, 0.5, 2000)[shop]
    targets = {
        "yes_no": np.where(random.logistic(size=rows) < signal - 3, "yes", "no"),
        "count": random.poisson(np.exp(signal / 2 - 1)),
        "number": (signal + random.normal(size=rows)).round(4),
    }
    for name, y in targets.items():
        table.assign(y=y).to_csv(f"{name}.csv", index=False)
    plain, work = _analyse("number.csv").seconds, "400,000 orders with ids, times and prices"
    theirs = run(sys.executable, "-c", "import pandas; pandas.read_csv('number.csv')").seconds
    yield Comparison(f"Whole command, {work}", "`pandas.read_csv` alone", plain, theirs)
    for feature, file, *config in [
        ("a yes/no target", "yes_no.csv"),
        ("a count", "count.csv", "family=count"),
        ("`split.order`", "number.csv", "split={order: time}"),
        ("`split.by`", "number.csv", "split={by: shop}"),
        ("an offer", "number.csv", "offers={vendor: [x1, x2, kind]}"),
    ]:
        ours = _analyse(file, *["--config"] * len(config), *config).seconds
        yield Comparison(f"The same with {feature}", "ourselves without", ours, plain)


def _wide() -> Iterator[Comparison]:
    pyarrow.csv.write_csv(_numbers(40, 20_000), "wide.csv")
    ours = _analyse("wide.csv")
    print(f"40 × 20,000 takes {ours.seconds:.0f} s", file=sys.stderr)
    yield Comparison("Largest job, 40 × 20,000", "the limit", ours.memory, 1e9, True)


def _predict() -> Iterator[Comparison]:
    for rows, columns in [(100_000, 100), (2_000_000, 20)]:
        pyarrow.csv.write_csv(_numbers(2000, columns, seed=1), "known.csv")
        pyarrow.csv.write_csv(_numbers(rows, columns), "new.csv")
        model = "results/known/decisions/main/model.json"
        _analyse("known.csv", model)
        ours = run(*EARNKEEP, "predict", model, "new.csv")
        echo = "import pandas, sys; pandas.read_csv('new.csv').to_csv(sys.stdout)"
        theirs = run(sys.executable, "-c", echo).seconds
        work = f"`earnkeep predict`, {rows:,} × {columns}"
        yield Comparison(work, "pandas, read and write", ours.seconds, theirs)
        yield Comparison(f"Memory of {work}", "the limit", ours.memory, 5e8, True)


def _disk() -> Iterator[Comparison]:
    pyarrow.csv.write_csv(table := _numbers(200_000, 30), "table.csv")
    _analyse("table.csv")
    kept = (p for p in Path().rglob("*") if p.name not in ("table.csv", "noise.parquet"))
    size = sum(path.stat().st_size for path in kept if path.is_file())
    work = "Disk, 200,000 × 30, besides the noise table"
    yield Comparison(work, "the table as float64", size, table.nbytes, True)


def _analyse(table: str, *targets: str, **environment: str) -> Cost:
    for made in ("results", "figures", ".earnkeep", ".snakemake"):
        shutil.rmtree(made, ignore_errors=True)
    os.sync()
    return run(*EARNKEEP, "run", table, "--target", "y", *targets, **environment)


def _numbers(rows: int, columns: int, decimals: int = 6, seed: int = 0) -> pa.Table:
    """A synthetic table. Its last column is the target."""
    X, y = planted(rows, columns - 1, seed)
    named = {f"x{i}": values for i, values in enumerate(X.T)} | {"y": y}
    return pa.table({name: values.round(decimals) for name, values in named.items()})


BENCHMARKS: dict[str, Callable[[], Iterator[Comparison]]] = {
    "idle": _nothing_to_do,
    "planning": _planning,
    "small": _small,
    "tall": partial(_tall, "six decimals", 6),
    "tall_digits": partial(_tall, "all digits", 17),
    "levels": _levels,
    "parquet": _parquet,
    "orders": _orders,
    "wide": _wide,
    "predict": _predict,
    "disk": _disk,
    "sweep": _sweep,
}
