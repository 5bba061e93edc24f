"""However a run ends, the next one arrives at the same bytes as a clean run."""

import compileall
import os
import random
import resource
import signal
import time

import pytest
from runs import Folder, differing

pytestmark = pytest.mark.xdist_group("built")
KILLED_RUNS = int(os.getenv("EARNKEEP_KILLED_RUNS", "1"))
MANY_PARTS = ["rows=[900]", "repeats=12", "repeats_per_job=1"]  # each is left out, and so quick
NEVER_GATHERS = "\nimport time\n\ntime.sleep(60)\n"


def running(folder, seconds, *arguments, **options):
    """A run that has finished some steps and, after `seconds` more, is still going."""
    process = folder.start("-j4", *arguments, start_new_session=True, **options)
    next(line for line in process.stdout if line.endswith(" steps\n"))
    time.sleep(seconds)
    assert process.poll() is None
    return process


def limit_file_size():
    resource.setrlimit(resource.RLIMIT_FSIZE, (30_000, 30_000))


@pytest.mark.parametrize("seed", range(KILLED_RUNS))
def test_a_full_disk_and_a_kill_leave_nothing_behind(built, tmp_path, seed):
    clean, folder = built.products(), Folder.new(tmp_path)
    compileall.compile_dir(tmp_path / "src", quiet=1)  # Python would save its bytecode cut short
    assert "no room to write" in folder.run("-j2", succeeds=False, preexec_fn=limit_file_size)

    process = running(folder, random.Random(seed).uniform(0, 2))
    os.killpg(process.pid, signal.SIGKILL)  # the group that this test has just started
    assert "Keep" not in process.communicate()[0]
    whole = {name: content for name, content in folder.products().items() if "partial" not in name}
    assert whole.items() <= clean.items()
    if any((tmp_path / ".snakemake/locks").glob("*")):
        assert "--unlock" in folder.run("-j1", succeeds=False)
        folder.run("--unlock")
    folder.run("-j1" if seed == 0 else "-j4")
    assert differing(clean, folder.products()) == []


@pytest.mark.parametrize("seed", range(2 * KILLED_RUNS))
def test_sigterm_ends_the_run_and_its_jobs_within_seconds(folder, seed):
    with (folder.path / "src/earnkeep/lessons/k_curve.py").open("a") as source:
        source.write(NEVER_GATHERS)
    # A progress line comes just after a job has finished, when the scheduler is busy.
    process = running(folder, seed and random.Random(seed).uniform(0, 1), "--config", *MANY_PARTS)
    process.terminate()
    output = process.communicate(timeout=10)[0]  # which waits for each job that holds the pipe
    assert process.returncode
    assert output.endswith("earnkeep: interrupted. The same command goes on from here.\n")
    assert not any((folder.path / ".snakemake/locks").glob("*"))


def test_sigterm_before_the_first_job_gets_the_same_line(folder):
    with (folder.path / "src/earnkeep/pipeline/plan.py").open("a") as source:
        source.write(
            "\nimport signal\n\nPlan.start = lambda _: signal.raise_signal(signal.SIGTERM)\n"
        )
    output = folder.run("-j2", "--forceall", succeeds=False)
    assert output.endswith("earnkeep: interrupted. The same command goes on from here.\n")
    assert not any((folder.path / ".snakemake/locks").glob("*"))


def test_an_interruption_gets_one_plain_line(tmp_path):
    def as_in_a_terminal():
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    folder = Folder.new(tmp_path)
    slow = "import time; print('working', flush=True); time.sleep(60)"
    (tmp_path / "src/earnkeep/pipeline/job.py").write_text(slow)
    process = folder.start("-j2", start_new_session=True, preexec_fn=as_in_a_terminal)
    next(line for line in process.stdout if line == "working\n")
    os.killpg(process.pid, signal.SIGINT)  # the group that this test has just started
    output = process.communicate()[0]
    assert process.returncode
    assert output.endswith("earnkeep: interrupted. The same command goes on from here.\n")
    assert "Traceback" not in output


def test_a_second_run_in_the_folder_is_turned_away(built, folder):
    first = running(folder, 0, "--forcerun", "answer")
    first.send_signal(signal.SIGSTOP)
    try:
        assert "cannot be locked" in folder.run("-j2", "--config", "noise_q=0.5", succeeds=False)
    finally:
        first.send_signal(signal.SIGCONT)
    first.communicate()
    assert first.returncode == 0
    assert differing(built.products(), folder.products()) == []
