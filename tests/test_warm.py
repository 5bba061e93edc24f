"""Local jobs fork from a server that has done their imports."""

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


@pytest.mark.parametrize(
    ("ending", "message"),
    [
        ("sys.exit(1)", "exit status 1"),
        ("1 / 0", "exit status 1"),
        ("os.kill(os.getpid(), 9)", "was killed"),
        ("os.kill(os.getppid(), 9); import time; time.sleep(0.5); os._exit(1)", "was killed"),
    ],
)
def test_a_job_that_fails_or_is_killed_is_reported_and_spares_the_next(run, ending, message):
    with pytest.raises(Exception, match=message):
        run(ending)
    assert run("print('next', file=out)") == "next\n"


def test_the_workflow_starts_its_scripts_warm_and_says_when_one_is_killed(tmp_path):
    folder = Folder.new(tmp_path)
    source = "import os, sys\nprint('warm:', 'matplotlib' in sys.modules, flush=True)\n"
    (tmp_path / "workflow/scripts/split.py").write_text(source + "os.kill(os.getpid(), 9)")
    output = folder.run("-j2", succeeds=False)
    assert "warm: True" in output
    assert "split.py was killed. Did memory run out?" in output
