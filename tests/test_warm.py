"""Local jobs fork from a server that has done their imports."""

import subprocess
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest
from runs import Folder

from earnkeep.pipeline.warm import Server


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    server = Server()

    def run(source):
        script = tmp_path_factory.mktemp("job") / "job.py"
        script.write_text(f"import os, sys\nout = open(snakemake.output, 'w', 1)\n{source}\n")
        server.run(script, SimpleNamespace(threads=1, output=script.with_name("out")))
        return script.with_name("out").read_text()

    return run


def test_each_job_is_a_process_of_its_own(run):
    source = "print(hasattr(sys, 'mark'), os.getpid(), file=out); sys.mark = 1"
    with ThreadPoolExecutor(4) as pool:
        marks, processes = zip(*map(str.split, pool.map(run, [source] * 8)), strict=True)
    assert set(marks) == {"False"}
    assert len(set(processes)) == 8


@pytest.mark.parametrize("ending", ["sys.exit(1)", "1 / 0", "os.kill(os.getpid(), 9)"])
def test_a_job_that_fails_or_is_killed_is_reported_and_spares_the_next(run, ending):
    with pytest.raises(subprocess.CalledProcessError):
        run(ending)
    assert run("print('next', file=out)") == "next\n"


def test_the_workflow_starts_its_scripts_warm(tmp_path):
    folder = Folder.new(tmp_path)
    with (tmp_path / "workflow/scripts/check.py").open("a") as script:
        script.write("import sys; print('warm:', 'matplotlib' in sys.modules)\n")
    assert "warm: True" in folder.run("-j2", "results/homes/work/checked.json")
