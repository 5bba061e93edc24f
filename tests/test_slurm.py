"""Against a real Slurm: `make test-slurm` runs these inside tests/with-slurm."""

import re
import subprocess

import pytest
from runs import ROOT, Folder, differing, homes

pytestmark = pytest.mark.slurm
PYTHON = ROOT / ".venv-slurm/bin/python"
ON_SLURM = ["--profile", "profiles/slurm", "--cores", "2"]


def test_a_run_on_slurm_gives_the_same_bytes_as_a_local_one(built, tmp_path):
    folder = Folder.new(tmp_path)
    output = folder.run(*ON_SLURM, "--config", "repeats_per_job=1", python=PYTHON)
    local, cluster = built.products(), folder.products()
    # The config, which differs in `repeats_per_job`, is part of these two.
    changed = [name for name in differing(local, cluster) if "/work/" not in name]
    assert changed == ["results/homes/provenance.json", "results/homes/report.html"]
    assert 0 < output.count("has been submitted with SLURM jobid") <= 8


def test_a_failing_job_is_reported_with_its_log(tmp_path):
    folder = Folder.new(tmp_path)
    with (tmp_path / "src/earnkeep/data/noise.py").open("a") as source:
        source.write("\nnoise_blocks = None\n")
    output = folder.run(
        "results/homes/noise.parquet", *ON_SLURM, "--retries", "0", python=PYTHON, succeeds=False
    )
    log = re.search(r"log: (results/homes/logs/noise\.log)", output)[1]
    assert "TypeError" in (tmp_path / log).read_text()


def test_earnkeep_run_reaches_the_profile(tmp_path):
    homes().to_csv(tmp_path / "my homes.csv", index=False)
    command = [PYTHON, "-m", "earnkeep", "run", "my homes.csv", "--target", "price", "only_columns"]
    done = subprocess.run(
        [*command, "--profile", "slurm", "--cores", "2"],
        cwd=tmp_path,
        capture_output=True,
        text=True,
    )
    assert "has been submitted with SLURM jobid" in done.stderr
    assert (tmp_path / "results/my_homes/columns.csv").exists(), done.stderr
