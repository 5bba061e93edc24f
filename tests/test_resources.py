import numpy as np
import pandas as pd
from snakemake.iocontainers import Wildcards

from earnkeep.config import Dataset
from earnkeep.pipeline import files, paths
from earnkeep.pipeline.resources import guess, needs
from earnkeep.pipeline.steps import steps

DATASET = Dataset(path="t.csv", target="y")
FEW, MANY = (Wildcards(fromdict={"repeats": repeats}) for repeats in ("0-0", "0-99"))


def asks(step, table=None):
    return needs(
        "t", DATASET, guess(DATASET, table), next(s for s in steps(DATASET) if s.name == step)
    )


def gigabyte(path):
    with path.open("wb") as file:
        file.write((b"1.5," * 25 + b"\n") * 20_000)
        file.truncate(2**30)
    return path


def test_memory_and_time_follow_the_input_the_repeats_and_the_attempt(tmp_path):
    memory, minutes = asks("sweep_part").values()
    large = [str(gigabyte(tmp_path / "large"))]
    mapped = [str(gigabyte(tmp_path / "training.f64"))]
    assert memory(FEW, mapped, 1) == memory(FEW, [], 1) < 1100 < 2000 < memory(FEW, large, 1)
    assert minutes(FEW, [], 1) < minutes(FEW, large, 1) < minutes(MANY, large, 1)
    for ask in (memory, minutes):
        assert ask(FEW, large, 3) == 4 * ask(FEW, large, 1)


def test_only_the_job_that_reads_a_large_table_asks_for_room_for_it(tmp_path):
    table = gigabyte(tmp_path / "t.csv")
    reading, showing = (asks(step, table)["mem_mb"](FEW, [], 1) for step in ("table", "report"))
    assert showing < 1100 < 2000 < reading < 4000
    assert asks("table", gigabyte(tmp_path / "t.dta"))["mem_mb"](FEW, [], 1) > 10_000


def test_memory_follows_the_terms_of_a_small_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    files.write(paths.of("t", ("split_study",))["facts"], {"rows": 50_000})
    files.write(paths.of("t", ("columns_study",))["facts"], {"candidates": 100, "terms": 10_000})
    assert asks("report")["mem_mb"](FEW, [], 1) < 1100
    assert asks("studies")["mem_mb"](FEW, [], 1) > 6 * 8 * 10_000**2 / 2**20


def test_parquet_parts_count_by_their_cells_however_well_they_are_packed(tmp_path):
    for part in "ab":
        pd.DataFrame(np.zeros((2**17, 10))).add_prefix("x").to_parquet(tmp_path / f"{part}.parquet")
    (tmp_path / "damaged.parquet").touch()
    assert guess(DATASET, tmp_path) == (20 * 2**20, 2**18, 0)


def test_a_table_is_cut_into_jobs_by_its_size():
    def shards(size):
        return [step.name for step in steps(DATASET, size) if "factors" in step.name]

    assert shards(1e9) == []
    assert shards(1.5e9) == ["factors_1", "factors_2", "noise_factors_1", "noise_factors_2"]
