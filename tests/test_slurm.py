"""Against a real Slurm, with the profile as it is shipped. `make test-slurm` runs these."""

import os
import subprocess

import pandas as pd
import pytest
from runs import ROOT, Folder, differing, homes

from earnkeep import analyze

pytestmark = pytest.mark.slurm
PYTHON = os.getenv("EARNKEEP_SLURM_PYTHON", ROOT / ".venv-slurm/bin/python")
WITH_SLURM = ROOT / "tests/with-slurm"
TABLE, TARGET = "Owner's $homes.csv", 'price `touch ran` $(touch ran) "net"'


@pytest.fixture(autouse=True)
def a_node_with_two_processors(monkeypatch):
    monkeypatch.setenv("WITH_SLURM_CPUS", "2")


def on_slurm(folder, *arguments):
    """The output, then a line for each job that Slurm still remembers."""
    script = '"$@"; status=$?; squeue --states=all --noheader --format="job %i"; exit $status'
    command = [WITH_SLURM, "bash", "-c", script, "-", PYTHON, "-m", *arguments]
    output = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    return subprocess.run(command, cwd=folder, timeout=900, **output)


def snakemake(folder, *arguments):
    profile = ["--profile", "profiles/slurm", "--configfile", "mine.yaml"]
    return on_slurm(folder.path, "snakemake", *arguments, *profile)


def test_a_run_on_slurm_gives_the_same_bytes_as_a_local_one(built, tmp_path):
    folder = Folder.new(tmp_path)
    done = snakemake(folder, "--config", "repeats_per_job=1")
    assert done.returncode == 0, done.stdout
    # The config, which differs in `repeats_per_job`, is part of these two.
    changed = [n for n in differing(built.products(), folder.products()) if "/work/" not in n]
    assert changed == ["results/homes/provenance.json", "results/homes/report.html"]
    assert 0 < done.stdout.count("\njob ") <= 8


def test_slurm_shares_out_the_pass_over_a_tall_table_with_the_same_numbers(tmp_path):
    homes(90_000).round(3).to_csv(table := tmp_path / "tall.csv", index=False)
    asked = ["tall.csv", "--target", "price", "only_scores", "--config", "megabytes_per_job=3"]
    done = on_slurm(tmp_path, "earnkeep", "run", "--profile", "slurm", *asked)
    assert done.returncode == 0, done.stdout
    assert len(list(tmp_path.glob("results/tall/work/factors/factors/*.npz"))) == 2
    assert done.stdout.count("\njob ") == 6  # those two, table, studies, answer and score
    expected = analyze(table, "price").study("scores").tables["scores"]
    found = pd.read_csv(tmp_path / "results/tall/scores.csv")
    assert found["r"].tolist() == expected["r"].tolist()


def test_a_failing_job_is_reported_with_its_log(tmp_path):
    folder = Folder.new(tmp_path)
    with (tmp_path / "src/earnkeep/data/intake.py").open("a") as source:
        source.write("\ntake_in = None\n")
    done = snakemake(folder, "only_columns", "--retries", "0")
    assert done.returncode
    assert "results/homes/logs/table.log" in done.stdout
    assert "TypeError" in (tmp_path / "results/homes/logs/table.log").read_text()


@pytest.mark.parametrize("min_job_age", ["3600", "2"])
def test_users_text_stays_text_however_soon_slurm_forgets(tmp_path, monkeypatch, min_job_age):
    monkeypatch.setenv("WITH_SLURM_MIN_JOB_AGE", min_job_age)
    homes().rename(columns={"price": TARGET}).to_csv(tmp_path / TABLE, index=False)
    asked = [TABLE, "--target", TARGET, "only_columns", "--config", "derived={z: log(`area`)}"]
    done = on_slurm(tmp_path, "earnkeep", "run", "--profile", "slurm", *asked)
    assert done.returncode == 0, done.stdout
    assert "\nz," in (tmp_path / "results/Owner_s_homes/columns.csv").read_text()
    assert min_job_age == "2" or "\njob " in done.stdout
    assert not (tmp_path / "ran").exists()


def test_snakemakes_own_config_flag_takes_no_such_text_to_the_cluster(tmp_path):
    folder = Folder.new(tmp_path)
    homes().to_csv(tmp_path / TABLE, index=False)
    done = snakemake(folder, "--config", f"data={TABLE}", "target=price")
    assert "--config cannot take quotes" in done.stdout
    assert "\njob " not in done.stdout
